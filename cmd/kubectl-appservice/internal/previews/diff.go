package previews

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/files"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

// errDiffers is the exit code for differences.
const errDiffers connection.ExitError = 1

const diffHelp = `Show what applying AppServices would change once any release has finished, and which processes would
restart. It makes server-side dry runs, as you. It exits with 0 if nothing would change, 1 if
something would, and 2 on an error.

For a ConfigMap or a Secret, it names the keys that would change and the apps that would restart,
whether or not those are in the input. For an AppServiceClass, it says how many of its apps would
change, and how many would restart, migrate or wait.

The spec is compared as it would be applied, so a field that others have set, such as replicas after
kubectl scale, stays. The dry run depends on the live object:
  - If it has kubectl's last applied configuration, a client-side apply.
  - If it was applied server-side, such an apply by the same field manager. A conflict is forced,
    with a remark.
  - If Helm made it client-side, a merge that removes what Helm has set and the file lacks.
  - Otherwise, a merge that removes nothing.`

func diffCommand(p *connection.Plugin) *cobra.Command {
	var input files.Flags
	command := &cobra.Command{
		Use:     "diff (-f FILE | -k DIR)",
		Short:   "Show what applying AppServices would change, and whether pods would restart",
		Long:    diffHelp,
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
	d := &diff{Plugin: p, session: s}
	for _, config := range configs {
		d.addConfig(config)
	}
	for _, file := range written.Classes {
		d.fail(file.Object, d.class(ctx, file))
	}
	var compared []client.ObjectKey
	for _, file := range written.Apps {
		d.fail(file.Object, d.app(ctx, file))
		compared = append(compared, client.ObjectKeyFromObject(file.App))
	}
	err = d.otherUsers(ctx, compared)
	if err = errors.Join(append(d.errs, err)...); err != nil {
		return err
	}
	for _, file := range d.configFiles {
		if !file.used {
			p.Remark("Skipped: %s %s, as no app refers to it", file.Kind, file.Name)
		}
	}
	return d.outcome
}

// diff is one run of the command.
type diff struct {
	*connection.Plugin
	session     *connection.Session
	configFiles []*configFile
	errs        []error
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
		if kind, _ := kinds.Children.Of(change.Ref); (kind.Optional || change.IsCompanion()) && connection.LackingRight(change.Err) != "" {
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
	app, err := preview.WithClass(ctx, d.session, after)
	if after.Spec.Paused {
		// It takes nothing from its class, which need not exist.
		app, err = resolve.Resolve(after, nil), nil
	}
	if err != nil {
		return err
	}
	digests, err := d.changedConfig(ctx, app, changes)
	if err != nil {
		return err
	}
	return d.printEffects(ctx, app, changes, digests)
}

func (d *diff) printEffects(ctx context.Context, app resolve.App, changes object.Results, digests map[object.Ref]*revision.Data) error {
	effects, err := readEffects(ctx, d.session, app, changes, digests)
	for _, effect := range effects {
		d.Remark("%s: %s", app.Name, effect)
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

// hideValues leaves of a Secret's values only whether they change. Either document may be nil.
func hideValues(before, after any) {
	dataOf := func(document any) map[string]any {
		fields, _ := document.(map[string]any)
		data, _ := fields["data"].(map[string]any)
		return data
	}
	old, next := dataOf(before), dataOf(after)
	for key, value := range next {
		if next[key] = "***"; old[key] != value {
			next[key] = "*** (new)"
		}
	}
	for key := range old {
		old[key] = "***"
	}
}

func (d *diff) print(change object.Result) {
	name, before, after := change.PlainKind()+"/"+change.Name, withoutBookkeeping(change.Before), withoutBookkeeping(change.Live)
	if change.PlainKind() == "Secret" {
		hideValues(before, after)
	}
	if d.PrintUnified("live/"+name, before, "new/"+name, after) {
		d.outcome = errDiffers
	}
}
