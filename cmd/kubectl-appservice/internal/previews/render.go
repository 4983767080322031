// Package previews holds render and diff, which say what a spec would do.
package previews

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/files"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/advice"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Commands returns them.
func Commands(p *connection.Plugin) []*cobra.Command {
	return []*cobra.Command{renderCommand(p), diffCommand(p)}
}

func renderCommand(p *connection.Plugin) *cobra.Command {
	var input files.Flags
	var output terminal.Format
	command := &cobra.Command{
		Use:   "render (-f FILE | -k DIR)",
		Short: "Check AppServices and print their children, with no cluster",
		Example: "  kubectl appservice render -f shop.yaml\n  kubectl appservice render -R -f apps/ > /dev/null    # a check for CI\n" +
			"  kubectl appservice render -f shop.yaml -f class.yaml",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			written, err := files.Read(command.Context(), p, input, func(manifest.Object) bool { return false })
			if err != nil {
				return err
			}
			children, err := renderAll(p, written)
			if err != nil {
				return err
			}
			return terminal.PrintObjects(p.Out, output, children)
		},
	}
	input.AddFlags(command)
	output.AddFlag(command)
	return command
}

func renderAll(p *connection.Plugin, input files.Written) ([]object.Config, error) {
	apps, peers := input.Apps, map[types.NamespacedName]*appv1.AppService{}
	for i := range apps {
		file, name := &apps[i], apps[i].App.Spec.AppServiceClassName
		if at := slices.IndexFunc(input.Classes, func(c files.Class) bool { return c.Name == name }); at >= 0 {
			file.App = resolve.WithDefaults(file.App, input.Classes[at].Class.Spec.Defaults)
		} else if name != "" {
			return nil, fmt.Errorf("%s: its class %s is not in the input: add the class's file with -f, or save it with: kubectl get appserviceclass %[2]s -o yaml", file.Object, name)
		}
		file.App.Namespace = cmp.Or(file.App.Namespace, *p.Flags.Namespace)
		peers[client.ObjectKeyFromObject(file.App)] = file.App
	}
	var children []object.Config
	for _, file := range apps {
		for _, warning := range advice.All(file.App) {
			p.Remark("Warning: %s: %s", file.Object, warning)
		}
		app := resolve.Resolve(file.App, nil)
		if app.Invalid != nil {
			return nil, fmt.Errorf("%s: %w", file.Object, app.Invalid)
		}
		// The installer may have named more.
		if unknown := app.WithMetrics(promql.DefaultMetrics).BadChecks; unknown != nil {
			p.Remark("Warning: %s: with the chart's default metrics: %v", file.Object, unknown)
		}
		own, _ := preview.Render(app, nil, peers)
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
