package remote

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	utilexec "k8s.io/client-go/util/exec"
	"k8s.io/kubectl/pkg/cmd/exec"
	"k8s.io/kubectl/pkg/util/interrupt"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// remoteOptions are what `exec` and `run` share.
type remoteOptions struct {
	process    string
	stdin, tty bool
	command    []string
}

// remoteCommand is AppCommand for one that takes NAME -- COMMAND.
func remoteCommand(p *connection.Plugin, command *cobra.Command, o *remoteOptions, run func(context.Context, *connection.Session, resolve.App) error) *cobra.Command {
	p.AppCommand(command, run).Args = func(command *cobra.Command, args []string) error {
		dash := command.ArgsLenAtDash()
		if dash < 0 {
			dash = len(args)
		}
		if names, err := connection.AppNames(args[:dash]); err != nil || len(names) != 1 {
			return fmt.Errorf("name one AppService, and put the command after --: kubectl appservice %s", command.Use)
		}
		if o.command = args[dash:]; o.tty && !o.stdin {
			return errors.New("-t needs -i")
		}
		return nil
	}
	command.Flags().StringVar(&o.process, "process", "", "Use this process in place of the main one.")
	command.Flags().BoolVarP(&o.stdin, "stdin", "i", false, "Pass standard input to the command.")
	command.Flags().BoolVarP(&o.tty, "tty", "t", false, "Give the command a terminal.")
	return command
}

const execHelp = `Run a command in one of an app's pods, and exit with its exit code.
It uses the process's oldest ready pod, or else any running one, but never a canary's.`

func execCommand(p *connection.Plugin) *cobra.Command {
	var o remoteOptions
	var container string
	command := remoteCommand(p, &cobra.Command{
		Use: "exec NAME -- COMMAND", Short: "Run a command in one of an app's pods",
		Long:    execHelp,
		Example: "  kubectl appservice exec shop -it -- sh\n  kubectl appservice exec shop --process worker -- env",
	}, &o, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		if len(o.command) == 0 {
			return fmt.Errorf("give a command: kubectl appservice exec %s -it -- sh", app.Name)
		}
		process, err := connection.ProcessNamed(app, o.process)
		if err != nil {
			return err
		}
		pod, err := runningPod(ctx, s, app, process)
		if err != nil {
			return err
		}
		options := exec.ExecOptions{
			StreamOptions: streamOptions(p, pod, o), Command: o.command, Executor: &exec.DefaultRemoteExecutor{}, PodClient: s.Core, Config: streamConfig(s),
		}
		// The pod may be of a revision whose main container had another name.
		if container == "" && slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == process.ContainerName }) {
			container = process.ContainerName
		}
		options.ContainerName = container
		err = untilInterrupted(ctx, options.Run)
		if exit, exited := errors.AsType[utilexec.ExitError](err); exited {
			return connection.ExitError(exit.ExitStatus())
		}
		return err
	})
	command.Flags().StringVarP(&container, "container", "c", "", "Use this container in place of the main one.")
	return command
}

// runningPod prefers a ready pod, and of those the oldest, which is the surest to be of the serving revision.
func runningPod(ctx context.Context, s *connection.Session, app resolve.App, process resolve.Process) (*corev1.Pod, error) {
	children, err := s.PodOwners(ctx, app)
	if err != nil {
		return nil, err
	}
	pods, err := s.PodsBelow(ctx, children[process.Workload])
	if err != nil {
		return nil, err
	}
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !workload.IsActive(&pod) || pod.Status.Phase != corev1.PodRunning })
	if len(pods) == 0 {
		return nil, fmt.Errorf("process %s of %s has no running pod; `kubectl appservice run` starts one", process.Name, app.Name)
	}
	slices.SortStableFunc(pods, connection.OldestFirst)
	return &pods[max(0, slices.IndexFunc(pods, func(pod corev1.Pod) bool { return workload.IsReady(&pod) }))], nil
}

func streamOptions(p *connection.Plugin, pod *corev1.Pod, o remoteOptions) exec.StreamOptions {
	return exec.StreamOptions{
		Namespace: pod.Namespace, PodName: pod.Name, Stdin: o.stdin, TTY: o.tty, IOStreams: p.Raw,
		// On a signal kubectl's library restores the terminal, and by default exits before we can clean up.
		InterruptParent: interrupt.New(func(os.Signal) {}),
	}
}

// streamConfig returns the config from which kubectl's libraries make their own client for pods.
func streamConfig(s *connection.Session) *rest.Config {
	config := rest.CopyConfig(s.Config)
	config.APIPath, config.GroupVersion, config.NegotiatedSerializer = "/api", &corev1.SchemeGroupVersion, scheme.Codecs.WithoutConversion()
	return config
}

// untilInterrupted runs one of kubectl's streams, which take no context.
func untilInterrupted(ctx context.Context, stream func() error) error {
	ended := make(chan error, 1)
	go func() { ended <- stream() }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return connection.ErrInterrupted
	}
}
