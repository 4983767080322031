// Package cli puts the plugin's commands together, and turns their errors into exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/backups"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/inspect"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/moving"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/previews"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/releases"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/remote"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
)

// Run runs one command line, and returns the exit code.
func Run(ctx context.Context, version string, args []string, streams genericiooptions.IOStreams) int {
	log.SetLogger(logr.Discard())
	p := &connection.Plugin{Terminal: terminal.New(streams), Flags: genericclioptions.NewConfigFlags(true)}
	root := &cobra.Command{
		Use:         "kubectl-appservice",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl appservice"},
		Short:       "Move applications into AppServices, ship them, and explain them",
		Version:     version, SilenceUsage: true, SilenceErrors: true,
	}
	p.Flags.AddFlags(root.PersistentFlags())
	root.AddCommand(slices.Concat(moving.Commands(p), previews.Commands(p), inspect.Commands(p), releases.Commands(p), backups.Commands(p), remote.Commands(p))...)
	root.SetArgs(args)
	root.SetIn(p.In)
	root.SetOut(p.Out)
	root.SetErr(p.ErrOut)

	command, err := root.ExecuteContextC(ctx)
	exit, hasCode := errors.AsType[connection.ExitError](err)
	switch {
	case err == nil:
		return 0
	case hasCode:
		return int(exit)
	case meta.IsNoMatchError(err):
		err = fmt.Errorf("%w; is the operator installed in this cluster?", err)
	}
	p.Remark("error: %v", err)
	if right := connection.LackingRight(err); right != "" {
		p.Remark("You lack the right to %s.", right)
	}
	if command.Name() == "diff" {
		return 2
	}
	return 1
}
