// Package files reads the AppServices and the classes in the files that a command is given.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Flags are the -f, -R and -k flags.
type Flags struct {
	Paths         []string
	Kustomization string
	recursive     bool
}

// AddFlags adds them to a command.
func (f *Flags) AddFlags(command *cobra.Command) {
	command.Flags().StringArrayVarP(&f.Paths, "filename", "f", nil, "File or folder to read, or - for standard input.")
	command.Flags().BoolVarP(&f.recursive, "recursive", "R", false, "Read folders within folders too.")
	command.Flags().StringVarP(&f.Kustomization, "kustomize", "k", "", "Folder with a kustomization to build, in place of -f.")
}

// Given reports whether they name any input.
func (f *Flags) Given() bool { return len(f.Paths) > 0 || f.Kustomization != "" }

func (f *Flags) load(stdin io.Reader) ([]manifest.Object, error) {
	switch {
	case f.Kustomization == "":
		return manifest.Load(f.Paths, f.recursive, stdin)
	case len(f.Paths) > 0 || f.recursive:
		return nil, errors.New("-k cannot be used with -f or -R")
	}
	return manifest.Kustomize(f.Kustomization)
}

// Load reads the objects in files, and prints their warnings.
func Load(p *connection.Plugin, f Flags) ([]manifest.Object, error) {
	objects, err := f.load(p.In)
	for _, object := range objects {
		if object.Warning != "" {
			p.Remark("Warning: %s", object.Warning)
		}
	}
	return objects, err
}

// App is an AppService as written, and as the API server would store it.
type App struct {
	manifest.Object
	App *appv1.AppService
}

// Class is the same for an AppServiceClass.
type Class struct {
	manifest.Object
	Class *appv1.AppServiceClass
}

// Written are the objects of our two kinds in a command's input.
type Written struct {
	Apps    []App
	Classes []Class
}

var errNoApp = errors.New("the input has no AppService; `kubectl appservice import` makes them from Deployments")

// Read returns the AppServices and the classes in files, or every reason why one is invalid.
// It offers each other object to take, and says so if that does not want it.
func Read(ctx context.Context, p *connection.Plugin, f Flags, take func(manifest.Object) bool) (Written, error) {
	var found Written
	if !f.Given() {
		return found, errors.New("name the AppServices' file with -f, or their kustomization with -k")
	}
	objects, err := Load(p, f)
	if err != nil {
		return found, err
	}
	var errs []error
	skipped := 0
	for _, object := range objects {
		var err error
		if object.Kind == appv1.Kind || object.Kind == appv1.ClassKind {
			err = found.add(ctx, object)
		} else if err = checkOtherKind(object); err == nil && !take(object) {
			p.Remark("Skipped: %s %s", object.Kind, object.Name)
			skipped++
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", object, err))
		}
	}
	if skipped == len(objects) {
		return found, errNoApp
	}
	return found, errors.Join(errs...)
}

func (w *Written) add(ctx context.Context, object manifest.Object) error {
	if object.APIVersion != appv1.SchemeGroupVersion.String() {
		return fmt.Errorf("apiVersion: must be %s", appv1.SchemeGroupVersion)
	}
	if object.Kind == appv1.Kind {
		app, err := schema.Admit(ctx, object.JSON)
		if w.Apps = append(w.Apps, App{object, app}); err != nil {
			return err
		}
		return errors.Join(checkFreeze(app.Annotations), resolve.ValidateQueries("spec", app.Spec.Rollout))
	}
	admitted, err := schema.AdmitClass(ctx, object.JSON)
	if err != nil {
		return err
	}
	w.Classes = append(w.Classes, Class{object, admitted})
	return errors.Join(checkFreeze(admitted.Annotations), class.Validate(admitted, isClusterScoped))
}

// isClusterScoped knows only Kubernetes' own kinds.
func isClusterScoped(kind runtimeschema.GroupVersionKind) bool {
	return openapi.IsCertainlyClusterScoped(yaml.TypeMeta{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind})
}

func checkFreeze(annotations map[string]string) error {
	if freeze := resolve.FreezeOf(annotations[appv1.AnnotationFrozenUntil], time.Now()); freeze != nil && freeze.Fault != nil {
		return freeze.Fault
	}
	return nil
}

// checkOtherKind returns an error for an object that is not of our kinds but was meant
// to be. Skipping it would let a check pass on a file that kubectl refuses.
func checkOtherKind(object manifest.Object) error {
	want := appv1.SchemeGroupVersion.WithKind(appv1.Kind)
	if strings.HasSuffix(strings.ToLower(object.Kind), "class") {
		want.Kind = appv1.ClassKind
	}
	if object.Group() == want.Group || strings.EqualFold(object.Kind, want.Kind) {
		return object.NotKind(want)
	}
	return object.CheckSpelling(want)
}
