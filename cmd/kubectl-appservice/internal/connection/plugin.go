// Package connection holds what the plugin's commands share: the flags, the connection to the cluster, and ways to read an app.
package connection

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/resolve"
)

// fieldManager does not begin with "kubectl", as Flux removes the fields of managers that do.
const fieldManager = "appservice-plugin"

// Plugin is the standard streams, and kubectl's flags.
type Plugin struct {
	terminal.Terminal
	Flags *genericclioptions.ConfigFlags
}

// Session is a connection to the cluster, in the namespace that the flags choose.
type Session struct {
	client.WithWatch
	// Core reads logs, which that client cannot.
	Core      corev1client.CoreV1Interface
	Config    *rest.Config
	Namespace string
	// Terminal is where a command that waits says that it is trying again.
	Terminal terminal.Terminal
}

// Connect makes no request.
func (p *Plugin) Connect() (*Session, error) {
	config, err := p.Flags.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	namespace, _, err := p.Flags.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return nil, err
	}
	config.WarningHandler = rest.NewWarningWriter(p.ErrOut, rest.WarningWriterOptions{Deduplicate: true})
	c, err := client.NewWithWatch(config, client.Options{Scheme: kinds.Scheme, FieldOwner: fieldManager})
	if err != nil {
		return nil, err
	}
	core, err := corev1client.NewForConfig(config)
	return &Session{c, core, config, namespace, p.Terminal}, err
}

// AppCommand sets up a command whose one argument is an AppService's name. It connects to
// the cluster and gets that AppService before it calls run.
func (p *Plugin) AppCommand(command *cobra.Command, run func(context.Context, *Session, resolve.App) error) *cobra.Command {
	command.Args = func(_ *cobra.Command, args []string) error {
		names, err := AppNames(args)
		if err == nil && len(names) != 1 {
			return fmt.Errorf("name one AppService: kubectl appservice %s", command.Use)
		}
		return err
	}
	command.ValidArgsFunction = p.CompleteApp
	command.RunE = func(command *cobra.Command, args []string) error {
		if dash := command.ArgsLenAtDash(); dash > 0 {
			args = args[:dash]
		}
		names, err := AppNames(args)
		if err != nil {
			return err
		}
		s, err := p.Connect()
		if err != nil {
			return err
		}
		app, err := s.App(command.Context(), names[0])
		if err != nil {
			return err
		}
		return run(command.Context(), s, app)
	}
	return command
}

// CompleteApp completes the name of an AppService.
func (p *Plugin) CompleteApp(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if s, err := p.Connect(); err == nil && len(args) == 0 {
		apps, _ := s.ListApps(command.Context(), "")
		for _, app := range apps {
			names = append(names, app.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
