package inspect

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/follow"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

var hookTasks = []string{appv1.TaskPreDeploy, appv1.TaskVerify, appv1.TaskPostDeploy, appv1.TaskPreDelete}

type logOptions struct {
	corev1.PodLogOptions
	tail    int64
	since   time.Duration
	process string
	hook    bool
}

const logsHelp = `Print the logs of all an app's pods, each line after its pod and container.
That includes the pods of scheduled runs. --process main includes the canary, but no hook.`

func logsCommand(p *connection.Plugin) *cobra.Command {
	var o logOptions
	command := p.AppCommand(&cobra.Command{
		Use:     "logs NAME",
		Short:   "Print the logs of all an app's pods, each line after its pod and container",
		Long:    logsHelp,
		Example: "  kubectl appservice logs shop --tail 20\n  kubectl appservice logs shop --process worker\n  kubectl appservice logs shop -f    # takes in new pods as they start",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		if err := checkProcess(app, o.process); err != nil {
			return err
		}
		if o.tail >= 0 {
			o.TailLines = &o.tail
		}
		if o.since > 0 {
			o.SinceSeconds = new(max(1, int64(o.since.Seconds())))
		}
		return (&logReader{Plugin: p, session: s, options: o.PodLogOptions, process: o.process, hook: o.hook, started: map[string]bool{}}).run(ctx, app)
	})
	flags := command.Flags()
	flags.BoolVarP(&o.Follow, "follow", "f", false, "Keep printing, until Ctrl-C.")
	flags.BoolVarP(&o.Previous, "previous", "p", false, "Print the logs of containers that have since restarted.")
	flags.StringVarP(&o.Container, "container", "c", "", "Print only this container's.")
	flags.StringVar(&o.process, "process", "", "Print only this process's, such as main.")
	flags.BoolVar(&o.Timestamps, "timestamps", false, "Start each line with its time.")
	flags.Int64Var(&o.tail, "tail", -1, "Lines to print from the end of each log; by default all.")
	flags.DurationVar(&o.since, "since", 0, "Print only what is newer than this, such as 10m.")
	flags.BoolVar(&o.hook, "hook", false, "Print only those of the hooks' Jobs.")
	command.MarkFlagsMutuallyExclusive("process", "hook")
	return command
}

// checkProcess accepts a process that the spec has, or that still runs from an earlier one.
func checkProcess(app resolve.App, name string) error {
	known := sets.New(resolve.MainProcess)
	for _, process := range app.Spec.Processes {
		known.Insert(process.Name)
	}
	for _, process := range app.Status.Processes {
		known.Insert(process.Name)
	}
	if name != "" && !known.Has(name) {
		return fmt.Errorf("%s has no process %s; give --process one of: %s", app.Name, name, strings.Join(sets.List(known), ", "))
	}
	return nil
}

type logReader struct {
	*connection.Plugin
	session *connection.Session
	options corev1.PodLogOptions
	process string
	hook    bool
	// started records the logs that have been opened, by pod UID, container and restart
	// count.
	started map[string]bool
	output  sync.Mutex
}

func (l *logReader) run(ctx context.Context, app resolve.App) error {
	ctx, stop := context.WithCancel(ctx)
	var following sync.WaitGroup
	defer following.Wait()
	defer stop()
	if !l.options.Follow {
		logs, err := l.newLogs(ctx, app)
		if err == nil && len(logs) == 0 {
			return fmt.Errorf("no container of %s has such a log; `kubectl appservice status %[1]s` shows its pods", app.Name)
		}
		for _, log := range logs {
			err = errors.Join(err, l.print(ctx, log))
		}
		return err
	}
	err := follow.Until(ctx, l.session, app.AppService, refreshEvery, func(context.Context, client.Object) (bool, error) {
		logs, err := l.newLogs(ctx, app)
		for _, log := range logs {
			following.Go(func() {
				if err := l.print(ctx, log); err != nil && ctx.Err() == nil {
					l.Remark("%v", err)
				}
			})
		}
		return false, err
	})
	if ctx.Err() != nil {
		return nil // Ctrl-C is how it ends.
	}
	return err
}

type containerLog struct{ namespace, pod, container string }

func (l *logReader) newLogs(ctx context.Context, app resolve.App) ([]containerLog, error) {
	children, err := l.session.PodOwners(ctx, app)
	if err != nil {
		return nil, err
	}
	var logs []containerLog
	for _, child := range children {
		if l.hook && !slices.Contains(hookTasks, child.GetLabels()[appv1.LabelTask]) {
			continue
		}
		process := child.GetLabels()[appv1.LabelProcess]
		if w := workload.Of(child); w != nil {
			process = w.Process()
		}
		if l.process != "" && process != l.process {
			continue
		}
		pods, err := l.session.PodsBelow(ctx, child)
		if err != nil {
			return logs, err
		}
		for _, pod := range pods {
			for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
				if run := fmt.Sprint(pod.UID, container.Name, container.RestartCount); l.wants(container) && !l.started[run] {
					l.started[run], logs = true, append(logs, containerLog{pod.Namespace, pod.Name, container.Name})
				}
			}
		}
	}
	slices.SortStableFunc(logs, func(a, b containerLog) int { return strings.Compare(a.pod, b.pod) })
	return logs, nil
}

func (l *logReader) wants(container corev1.ContainerStatus) bool {
	hasLog := container.LastTerminationState.Terminated != nil || !l.options.Previous && container.State.Waiting == nil
	return hasLog && (l.options.Container == "" || l.options.Container == container.Name)
}

func (l *logReader) print(ctx context.Context, log containerLog) error {
	options, prefix := l.options, "["+log.pod+"/"+log.container+"]"
	options.Container = log.container
	stream, err := l.session.Core.Pods(log.namespace).GetLogs(log.pod, &options).Stream(ctx)
	if err != nil {
		return fmt.Errorf("%s %w", prefix, err)
	}
	defer stream.Close()
	coloured := l.Colourize(terminal.Cyan, prefix)
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadString('\n')
		if line != "" {
			l.output.Lock()
			_, _ = fmt.Fprint(l.Out, coloured+" ")
			_, _ = fmt.Fprintln(l.Raw.Out, strings.TrimSuffix(line, "\n"))
			l.output.Unlock()
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s %w", prefix, err)
		}
	}
}
