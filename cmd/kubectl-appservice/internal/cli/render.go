package cli

import (
	"cmp"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/advice"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/render"
)

func (p *plugin) renderCommand() *cobra.Command {
	var input files
	var output format
	command := &cobra.Command{
		Use:     "render -f FILE",
		Short:   "Check AppServices and print their children, with no cluster",
		Example: "  kubectl appservice render -f shop.yaml\n  kubectl appservice render -R -f apps/ > /dev/null    # a check for CI",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			apps, err := p.readApps(command.Context(), input)
			if err != nil {
				return err
			}
			return printObjects(p.Out, output, p.renderAll(apps))
		},
	}
	input.addFlags(command)
	output.addFlag(command)
	return command
}

func (p *plugin) renderAll(apps []appFile) []object.Config {
	peers := map[types.NamespacedName]*appv1.AppService{}
	for _, file := range apps {
		file.app.Namespace = cmp.Or(file.app.Namespace, *p.flags.Namespace)
		peers[client.ObjectKeyFromObject(file.app)] = file.app
	}
	var children []object.Config
	for _, file := range apps {
		for _, warning := range advice.All(file.app) {
			p.remark("Warning: %s: %s", file.Object, warning)
		}
		children = append(children, render.Objects(render.Input{App: file.app, Peers: peers})...)
	}
	for _, child := range children {
		// An owner reference needs the UID that only a cluster gives.
		metadata := object.Metadata(child)
		metadata.OwnerReferences = nil
		if *metadata.Namespace == "" {
			metadata.Namespace = nil
		}
	}
	return children
}
