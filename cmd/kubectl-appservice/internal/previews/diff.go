package previews

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/files"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
)

// errDiffers is the exit code for differences.
const errDiffers connection.ExitError = 1

func diffCommand(p *connection.Plugin) *cobra.Command {
	var input files.Flags
	command := &cobra.Command{
		Use:   "diff -f FILE",
		Short: "Show what applying AppServices would change, and whether pods would restart",
		Long: "Show what applying AppServices would change, by server-side dry runs, and whether pods would restart.\n" +
			"For an AppServiceClass, it says how many of its apps would change, and how many would restart.\n" +
			"It exits with 0 if nothing would change, 1 if something would, and 2 on an error.",
		Example: "  kubectl appservice diff -f shop.yaml\n  kubectl appservice import deploy/shop | kubectl appservice diff -f -",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return runDiff(command.Context(), p, input) },
	}
	input.AddFlags(command)
	return command
}

func runDiff(ctx context.Context, p *connection.Plugin, input files.Flags) error {
	var configs []manifest.Object
	written, err := files.Read(ctx, p, input, func(other manifest.Object) bool {
		if isConfig(other) {
			configs = append(configs, other)
		}
		return isConfig(other)
	})
	if err != nil {
		return err
	}
	s, err := p.Connect()
	if err != nil {
		return err
	}
	for _, config := range configs {
		if !slices.ContainsFunc(written.Apps, func(file files.App) bool { return refersTo(s, file.App, config) }) {
			p.Remark("Skipped: %s %s", config.Kind, config.Name)
		}
	}
	d := &diff{Plugin: p, session: s, configs: configs}
	for _, file := range written.Classes {
		d.fail(file.Object, d.class(ctx, file))
	}
	for _, file := range written.Apps {
		d.fail(file.Object, d.app(ctx, file))
	}
	return cmp.Or(errors.Join(d.errs...), d.outcome)
}

// diff is one run of the command.
type diff struct {
	*connection.Plugin
	session *connection.Session
	// configs are the ConfigMaps and Secrets in the input.
	configs []manifest.Object
	errs    []error
	// outcome is errDiffers once something does.
	outcome error
}

func (d *diff) fail(file manifest.Object, err error) {
	if err != nil {
		d.errs = append(d.errs, fmt.Errorf("%s: %w", file, err))
	}
}

// app shows how an AppService and its children would change. Of its config it names keys, and never values.
func (d *diff) app(ctx context.Context, file files.App) error {
	file.App.Namespace = cmp.Or(file.App.Namespace, d.session.Namespace)
	after, own, err := dryRunApply(ctx, d.session, file.App, file.JSON)
	if err != nil {
		return err
	}
	var changes object.Results
	if d.print(own); !after.Spec.Paused {
		changes, err = preview.Changes(ctx, d.session, after)
	}
	for _, change := range changes {
		// The built-in edit role does not cover other projects' kinds.
		if kind, _ := kinds.Children.Of(change.Ref); kind.Optional && connection.LackingRight(change.Err) != "" {
			d.Remark("Not compared: %s; you lack the right to %s", change.Ref, connection.LackingRight(change.Err))
		} else if change.Err != nil {
			d.fail(file.Object, &object.ChildError{Ref: change.Ref, Err: change.Err})
		} else {
			d.print(change)
		}
	}
	if err != nil {
		return err
	}
	digests, err := d.config(ctx, file.App)
	if err != nil {
		return err
	}
	effects, err := readEffects(ctx, d.session, after, changes, digests)
	for _, effect := range effects {
		d.Remark("%s: %s", file.Name, effect)
	}
	return err
}

// withoutBookkeeping returns an object without its status, and without the metadata that the API server maintains.
func withoutBookkeeping(live client.Object) any {
	if live == nil {
		return nil
	}
	document := *object.Convert[map[string]any](live)
	metadata, _ := document["metadata"].(map[string]any)
	for _, field := range []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp"} {
		delete(metadata, field)
	}
	for _, field := range []string{"apiVersion", "kind", "status"} {
		delete(document, field)
	}
	return document
}

func (d *diff) print(change object.Result) {
	name := change.Kind + "/" + change.Name
	if d.PrintUnified("live/"+name, withoutBookkeeping(change.Before), "new/"+name, withoutBookkeeping(change.Live)) {
		d.outcome = errDiffers
	}
}

// dryRunApply returns an object as a client-side `kubectl apply` of its file would leave it. That is a
// three-way merge, which keeps the spec fields that others have set.
func dryRunApply[T client.Object](ctx context.Context, s *connection.Session, written T, file []byte) (after T, change object.Result, err error) {
	kind := appv1.SchemeGroupVersion.WithKind(object.LiveRef(written).Kind)
	live := kinds.New(kind)
	if err := s.Get(ctx, client.ObjectKeyFromObject(written), live); apierrors.IsNotFound(err) {
		after, _ = written.DeepCopyObject().(T)
		after.SetResourceVersion("")
		after.SetManagedFields(nil)
		err = s.Create(ctx, after, client.DryRunAll)
		// The Go type has dropped any false that the file gives, and these still tell of it.
		after.SetManagedFields(written.GetManagedFields())
		return after, object.Result{Ref: object.LiveRef(after), Live: after}, err
	} else if err != nil {
		return after, change, err
	}
	earlier := []byte(cmp.Or(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation], string(object.Encode(live))))
	if !json.Valid(earlier) {
		return after, change, fmt.Errorf("the live object's %s is not JSON", corev1.LastAppliedConfigAnnotation)
	}
	type intent struct {
		Spec json.RawMessage `json:"spec"`
	}
	specOf := func(document []byte) []byte { return object.Encode(object.Convert[intent](json.RawMessage(document))) }
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(specOf(earlier), specOf(file), specOf(object.Encode(live)))
	if after, _ = kinds.New(kind).(T); err == nil {
		after.SetNamespace(live.GetNamespace())
		after.SetName(live.GetName())
		err = s.Patch(ctx, after, client.RawPatch(types.MergePatchType, patch), client.DryRunAll)
	}
	return after, object.Result{Ref: object.LiveRef(live), Before: live, Live: after}, err
}
