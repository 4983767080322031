package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/watch"
)

// App returns an AppService as the operator sees it, with the defaults of its class.
func (s *Session) App(ctx context.Context, name string) (resolve.App, error) {
	stored, err := s.StoredApp(ctx, name)
	if err != nil {
		return resolve.App{}, err
	}
	return s.Resolved(ctx, stored)
}

// Resolved returns a stored app with the defaults that its class pin holds, and with any freeze.
func (s *Session) Resolved(ctx context.Context, stored *appv1.AppService) (resolve.App, error) {
	pin, err := preview.ReadClassPin(ctx, s, stored)
	return pin.Resolve(stored, time.Now()), err
}

// StoredApp returns an AppService as it is stored.
func (s *Session) StoredApp(ctx context.Context, name string) (*appv1.AppService, error) {
	app := &appv1.AppService{}
	if err := s.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: name}, app); !apierrors.IsNotFound(err) {
		return app, err
	}
	message := fmt.Sprintf("there is no AppService %s in namespace %s", name, s.Namespace)
	if apps, err := s.ListApps(ctx, ""); err == nil {
		message += "; it has " + terminal.ListOf(apps, (*appv1.AppService).GetName)
	}
	return nil, FinalError{Err: errors.New(message)}
}

// In returns the session in another namespace.
func (s Session) In(namespace string) *Session {
	s.Namespace = namespace
	return &s
}

// ListApps lists those that a label selector matches. With no namespace, the session has them all.
func (s *Session) ListApps(ctx context.Context, selector string) ([]*appv1.AppService, error) {
	parsed, err := labels.Parse(selector)
	if err != nil {
		return nil, fmt.Errorf("--selector: %w", err)
	}
	return watch.List[*appv1.AppService](ctx, s, &appv1.AppServiceList{}, client.InNamespace(s.Namespace), client.MatchingLabelsSelector{Selector: parsed})
}

// Children returns those of an app that are of some kinds.
func (s *Session) Children(ctx context.Context, app resolve.App, of object.Kinds) (object.Set, error) {
	o, err := preview.Observe(ctx, s, app.AppService, of)
	if err != nil {
		return nil, err
	}
	return o.Children, nil
}

// ProcessNamed returns one of an app's processes, by default the main one.
func ProcessNamed(app resolve.App, name string) (resolve.Process, error) {
	if process, found := app.Processes.Named(cmp.Or(name, resolve.MainProcess)); found {
		return process, nil
	}
	return resolve.Process{}, fmt.Errorf("%s has no process %s; it has %s", app.Name, name, terminal.ListOf(app.Processes, func(p resolve.Process) string { return p.Name }))
}
