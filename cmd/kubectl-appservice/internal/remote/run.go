// Package remote holds run and exec, which run a command in an app.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/kubectl/pkg/util/term"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// Commands returns them.
func Commands(p *connection.Plugin) []*cobra.Command {
	return []*cobra.Command{runCommand(p), execCommand(p)}
}

const (
	// runTTL bounds a Job that the plugin does not live to delete.
	runTTL = time.Hour
	// cleanUpTimeout limits the requests that must be made even after Ctrl-C.
	cleanUpTimeout = 20 * time.Second
)

type runOptions struct {
	remoteOptions
	detach                bool
	omit                  []string
	timeout, startTimeout time.Duration
}

const runHelp = `Run a command as a one-off Job, with the image, env, mounts and identity of the revision that
serves. Like a hook, it has no probes, ports or extra containers, gets no traffic, and is under the
app's network policy. The command replaces the image's entrypoint, and its words are passed as
typed. The plugin exits with the command's exit code, and deletes the Job.

With --process and no command, start a scheduled process now, and keep the finished Job. Unless
concurrencyPolicy is Allow, that is refused while another run is under way, though a scheduled run
can still start during this one.

Ctrl-C, SIGTERM and SIGHUP delete the Job, with exit code 130. If the plugin is killed outright, the
Job runs until its deadline at most, and is deleted an hour after its end.

Output is read from the container's log, so a quick command loses none. That has its costs:
  - Standard error is mixed in, and a line appears only once it ends.
  - All of it reaches whatever collects the cluster's logs.
  - Large output can be cut, so use exec for a dump. The kubelet rotates a large log, and on
    containerd 1.6.20 a command that wrote 100 KiB and exited at once has lost the end.
  - With -t, what is written just before the terminal attaches can be missed.`

func runCommand(p *connection.Plugin) *cobra.Command {
	var o runOptions
	command := remoteCommand(p, &cobra.Command{
		Use:     "run NAME [--process PROCESS] [-- COMMAND]",
		Short:   "Run a command as a one-off Job, or a scheduled process now",
		Long:    runHelp,
		Example: "  kubectl appservice run shop -- shop reindex\n  kubectl appservice run shop -it -- sh\n  kubectl appservice run shop --process report",
	}, &o.remoteOptions, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		if o.tty && !(term.TTY{In: p.In}).IsTerminalIn() {
			p.Remark("Standard input is no terminal, so the command gets none")
			o.tty = false
		}
		process, err := connection.ProcessNamed(app, o.process)
		if err != nil {
			return err
		}
		job, err := newRun(ctx, s, app, process, o)
		if err != nil {
			return err
		}
		return runJob(ctx, p, s, job, process, o)
	})
	command.Flags().BoolVarP(&o.detach, "detach", "d", false, "Print the Job's name, and leave it running.")
	command.Flags().DurationVar(&o.timeout, "timeout", 0, "The Job's deadline; by default a scheduled process's own, or else 1h.")
	command.Flags().DurationVar(&o.startTimeout, "pod-running-timeout", 5*time.Minute, "Give up if the command has not started after this long.")
	command.Flags().StringSliceVar(&o.omit, "omit-volume", nil, "A volume that the command's pod does without, such as a ReadWriteOncePod claim that the app holds.")
	command.MarkFlagsMutuallyExclusive("detach", "stdin")
	return command
}

// newRun returns the Job to create.
func newRun(ctx context.Context, s *connection.Session, app resolve.App, process resolve.Process, o runOptions) (*batchv1.Job, error) {
	switch {
	case o.timeout != 0 && o.timeout < time.Second:
		return nil, errors.New("--timeout must be at least 1s")
	case len(o.command) == 0 && process.CronJob == nil:
		return nil, fmt.Errorf("process %s of %s has no schedule, so give a command: kubectl appservice run %[2]s -- COMMAND", process.Name, app.Name)
	case len(o.command) == 0 && o.stdin:
		return nil, errors.New("-i needs a command")
	case len(o.command) == 0 && len(o.omit) > 0:
		return nil, errors.New("--omit-volume needs a command")
	}
	if err := refuseDuringRestore(ctx, s, app); err != nil {
		return nil, err
	}
	children, err := s.PodOwners(ctx, app)
	if err != nil {
		return nil, err
	}
	if children[process.Workload] == nil {
		return nil, fmt.Errorf("the operator has not made %s; see: kubectl appservice status %s", process.Workload, app.Name)
	}
	var job *batchv1.Job
	if len(o.command) > 0 {
		if err := refuseVolumes(app, process, workload.Of(children[process.Workload]), o.omit); err != nil {
			return nil, err
		}
		job = oneOffJob(app, children, process, o)
	} else {
		cronJob := object.Get[*batchv1.CronJob](children, process.Workload.Name)
		if err := refuseOverlap(ctx, s, cronJob); err != nil {
			return nil, err
		}
		job = connection.JobFrom(cronJob)
	}
	if o.timeout > 0 || job.Spec.ActiveDeadlineSeconds == nil {
		job.Spec.ActiveDeadlineSeconds = new(int64(cmp.Or(o.timeout, render.RunTimeout).Seconds()))
	}
	// A shorter time could take the log away before it is read.
	if ttl, least := job.Spec.TTLSecondsAfterFinished, int32(runTTL.Seconds()); ttl == nil || *ttl < least {
		job.Spec.TTLSecondsAfterFinished = &least
	}
	return job, nil
}

// refuseVolumes spares a command the wait for a claim that the process's own pod holds.
func refuseVolumes(app resolve.App, process resolve.Process, live *workload.Workload, omit []string) error {
	for _, name := range omit {
		if !slices.Contains(process.VolumeNames(), name) {
			return fmt.Errorf("--omit-volume: process %s of %s has no volume %s", process.Name, app.Name, name)
		}
	}
	if volume := process.ExclusiveVolume(omit); volume != "" && live.Replicas > 0 {
		return fmt.Errorf("a pod of %s holds the ReadWriteOncePod claim of storage %s; add --omit-volume %[2]s, or use: kubectl appservice exec %[1]s", app.Name, volume)
	}
	return nil
}

// refuseOverlap keeps to a CronJob's concurrencyPolicy, which its controller applies only to the Jobs that it starts.
func refuseOverlap(ctx context.Context, s *connection.Session, cronJob *batchv1.CronJob) error {
	runs, err := s.RunsOf(ctx, cronJob)
	for _, job := range runs {
		if workload.JobEnd(job) == nil && cronJob.Spec.ConcurrencyPolicy != batchv1.AllowConcurrent {
			return fmt.Errorf("job %s is still running, and the concurrencyPolicy is %s; wait for it", job.Name, cronJob.Spec.ConcurrencyPolicy)
		}
	}
	return err
}

func refuseDuringRestore(ctx context.Context, s *connection.Session, app resolve.App) error {
	jobs, err := s.Jobs(ctx, app.Name, client.MatchingLabels{appv1.LabelTask: appv1.TaskRestore})
	// The annotation comes before its Job, while the pods stop. It stays after a failure, when a console is of use.
	unfinished := ""
	if app.Spec.Stopped {
		unfinished = app.Annotations[appv1.AnnotationRestore]
	}
	for _, job := range jobs {
		if workload.JobEnd(job) == nil {
			unfinished = job.Name
		} else if job.Name == unfinished {
			unfinished = ""
		}
	}
	if unfinished != "" {
		return fmt.Errorf("the data of %s is being restored, by Job %s; nothing was started", app.Name, unfinished)
	}
	return err
}

func oneOffJob(app resolve.App, children object.Set, process resolve.Process, o runOptions) *batchv1.Job {
	command := make([]string, len(o.command))
	for i, word := range o.command {
		// The kubelet would expand $(NAME), and turn $$ into $.
		command[i] = strings.ReplaceAll(word, "$", "$$")
	}
	live, serving := workload.Of(children[process.Workload]), workload.Of(children[app.Main().Workload])
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Name: app.JobName("run-" + rand.String(5)), Namespace: app.Namespace,
			Labels: map[string]string{appv1.LabelName: app.Name, appv1.LabelTask: render.TaskRun, appv1.LabelVeleroExclude: "true"},
			// It goes with the app. The operator prunes only what it has applied itself.
			OwnerReferences: []metav1.OwnerReference{{APIVersion: appv1.SchemeGroupVersion.String(), Kind: appv1.Kind, Name: app.Name, UID: app.UID}},
		},
		Spec: *object.Convert[batchv1.JobSpec](render.OneOff(app, preserved.From(app, children, "", time.Now()), process, live.Template, serving != nil && serving.Available > 0, command, o.omit...)),
	}
	main := &job.Spec.Template.Spec.Containers[0]
	main.Stdin, main.StdinOnce, main.TTY = o.stdin, o.stdin, o.tty
	return job
}

func runJob(ctx context.Context, p *connection.Plugin, s *connection.Session, job *batchv1.Job, process resolve.Process, o runOptions) error {
	// A closed pipe, as after `| head`, must be an error that we clean up after.
	signal.Ignore(syscall.SIGPIPE)
	// Ctrl-C during the request would leave it open whether the Job exists.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	if err := s.Create(creating, job); err != nil {
		return err
	}
	if o.detach {
		_, err := fmt.Fprintln(p.Out, "job/"+job.Name)
		return err
	}
	p.Remark("Started Job %s", job.Name)
	err := (&jobStream{Plugin: p, session: s, job: job, container: process.ContainerName, options: o, logs: map[string]*logCursor{}}).run(ctx)
	if ctx.Err() != nil {
		err = connection.ErrInterrupted
	}
	// A scheduled process's finished Job is part of its CronJob's history.
	if len(o.command) == 0 && workload.JobEnd(job) != nil {
		return err
	}
	deleting, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	if failure := client.IgnoreNotFound(s.Delete(deleting, job, client.PropagationPolicy(metav1.DeletePropagationBackground))); failure != nil {
		p.Remark("Job %s could not be deleted, and may run until its deadline: %v", job.Name, failure)
	} else if ctx.Err() != nil {
		p.Remark("Deleted Job %s", job.Name)
	}
	return err
}
