// Package cli is the plugin's commands, a file each. Results go to standard
// output, and remarks to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/appservice"
)

// plugin is what all the commands share.
type plugin struct {
	genericiooptions.IOStreams
	flags *genericclioptions.ConfigFlags
}

// Run runs one command line, and returns the exit code.
func Run(ctx context.Context, version string, args []string, streams genericiooptions.IOStreams) int {
	log.SetLogger(logr.Discard())
	p := &plugin{IOStreams: streams, flags: genericclioptions.NewConfigFlags(true)}
	root := &cobra.Command{
		Use:         "kubectl-appservice",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl appservice"},
		Short:       "Move applications into AppServices, and explain them",
		Version:     version, SilenceUsage: true, SilenceErrors: true,
	}
	p.flags.AddFlags(root.PersistentFlags())
	root.AddCommand(p.importCommand(), p.renderCommand(), p.diffCommand(), p.exportCommand(),
		p.statusCommand(), p.ownersCommand(), p.logsCommand(), p.backupCommand(), p.restoreCommand())
	for _, how := range steers {
		root.AddCommand(p.steerCommand(how))
	}
	root.SetArgs(args)
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errDiffers):
		return 1
	case meta.IsNoMatchError(err):
		err = fmt.Errorf("%w; is the operator installed in this cluster?", err)
	}
	p.remark("error: %v", err)
	if command.Name() == "diff" {
		return 2
	}
	return 1
}

func (p *plugin) remark(format string, args ...any) {
	_, _ = fmt.Fprintf(p.ErrOut, format+"\n", args...)
}

// session is a connection to the cluster, in the namespace that the flags choose.
type session struct {
	client.Client
	config    *rest.Config
	namespace string
}

func (p *plugin) connect() (*session, error) {
	config, err := p.flags.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	namespace, _, err := p.flags.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return nil, err
	}
	config.WarningHandler = rest.NewWarningWriter(p.ErrOut, rest.WarningWriterOptions{Deduplicate: true})
	c, err := client.New(config, client.Options{Scheme: appservice.NewScheme(), FieldOwner: "kubectl-appservice"})
	return &session{c, config, namespace}, err
}

func (s *session) app(ctx context.Context, name string) (*appv1.AppService, error) {
	app := &appv1.AppService{}
	err := s.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: name}, app)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("there is no AppService %s in namespace %s", name, s.namespace)
	}
	return app, err
}

// onApp completes a command that takes one AppService's name.
func (p *plugin) onApp(command *cobra.Command, run func(context.Context, *session, *appv1.AppService) error) *cobra.Command {
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("name one AppService: kubectl appservice %s", command.Use)
		}
		return nil
	}
	command.ValidArgsFunction = p.completeApp
	command.RunE = func(command *cobra.Command, args []string) error {
		s, err := p.connect()
		if err != nil {
			return err
		}
		app, err := s.app(command.Context(), args[0])
		if err != nil {
			return err
		}
		return run(command.Context(), s, app)
	}
	return command
}

func (p *plugin) completeApp(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var apps appv1.AppServiceList
	var names []string
	if s, err := p.connect(); err == nil && len(args) == 0 && s.List(command.Context(), &apps, client.InNamespace(s.namespace)) == nil {
		for _, app := range apps.Items {
			names = append(names, app.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
