// Package previews holds render and diff, which say what a spec would do.
package previews

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/files"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/advice"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Commands returns them.
func Commands(p *connection.Plugin) []*cobra.Command {
	return []*cobra.Command{renderCommand(p), diffCommand(p)}
}

const renderHelp = `Check AppServices with the CRD's own rules and print their children, with no cluster. It cannot find
what only the API server refuses, such as a mount with no volume; diff can.

An app that names a class needs that class in the input too, and is printed with its companions. No
generated Secret is printed.`

func renderCommand(p *connection.Plugin) *cobra.Command {
	var input files.Flags
	var output terminal.Format
	var hooks bool
	command := &cobra.Command{
		Use:   "render (-f FILE | -k DIR)",
		Short: "Check AppServices and print their children, with no cluster",
		Long:  renderHelp,
		Example: "  kubectl appservice render -f shop.yaml\n  kubectl appservice render -R -f apps/ > /dev/null    # a check for CI\n" +
			"  kubectl appservice render -f shop.yaml -f class.yaml",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			written, err := files.Read(command.Context(), p, input, func(manifest.Object) bool { return false })
			if err != nil {
				return err
			}
			children, err := renderAll(p, written, hooks)
			if err != nil {
				return err
			}
			return terminal.PrintObjects(p.Out, output, children)
		},
	}
	input.AddFlags(command)
	output.AddFlag(command)
	command.Flags().BoolVar(&hooks, "hooks", false, "Also print the Jobs that a release would run.")
	return command
}

// resolveFile returns an app with its class, which must be in the input.
func resolveFile(p *connection.Plugin, file files.App, classes []files.Class) (resolve.App, error) {
	file.App.Namespace = cmp.Or(file.App.Namespace, *p.Flags.Namespace)
	name := file.App.Spec.AppServiceClassName
	if name == "" {
		return resolve.Resolve(file.App, nil), nil
	}
	at := slices.IndexFunc(classes, func(c files.Class) bool { return c.Name == name })
	if at < 0 {
		return resolve.App{}, fmt.Errorf("its class %s is not in the input: add the class's file with -f, or save it with: kubectl get appserviceclass %[1]s -o yaml", name)
	}
	revision := class.RevisionOf(classes[at].Class.Spec)
	if file.App.Namespace == "" && strings.Contains(revision.JSON+revision.Extras, "$(app.namespace)") {
		file.App.Namespace = metav1.NamespaceDefault
		p.Remark("Warning: %s: its class has $(app.namespace), so it is rendered for namespace default; give -n for another", file.Object)
	}
	return resolve.Resolve(file.App, revision.Spec()), nil
}

func renderAll(p *connection.Plugin, input files.Written, hooks bool) ([]object.Config, error) {
	apps, peers := make([]resolve.App, len(input.Apps)), map[types.NamespacedName]*appv1.AppService{}
	for i, file := range input.Apps {
		app, err := resolveFile(p, file, input.Classes)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Object, err)
		}
		apps[i], peers[client.ObjectKeyFromObject(app)] = app, app.AppService
	}
	var children []object.Config
	makers := makers{}
	for i, app := range apps {
		file := input.Apps[i]
		if app.Invalid != nil {
			return nil, fmt.Errorf("%s: %w", file.Object, app.Invalid)
		}
		for _, warning := range advice.All(app.AppService) {
			p.Remark("Warning: %s: %s", file.Object, warning)
		}
		// The installer may have named more.
		if unknown := app.WithMetrics(promql.DefaultMetrics).BadChecks; unknown != nil {
			p.Remark("Warning: %s: with the chart's default metrics: %v", file.Object, unknown)
		}
		own, routing := preview.Render(app, nil, peers)
		if hooks {
			own = append(own, render.Hooks(app, routing)...)
		}
		if err := cmp.Or(makers.claim(app, own), checkCompanionFields(app)); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Object, err)
		}
		children = append(children, own...)
	}
	for _, child := range children {
		// An owner reference needs the UID that only a cluster gives.
		metadata := object.Metadata(child)
		metadata.OwnerReferences = nil
		if *metadata.Namespace == "" {
			metadata.Namespace = nil
		}
	}
	return children, nil
}
