package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubectl/pkg/cmd/attach"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/follow"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/workload"
)

const (
	// outageLimit is how long a Job's output may be out of reach before the command gives up.
	outageLimit = time.Minute
	// exitDelay is how long a kubelet may take to report that a container has ended.
	exitDelay = 15 * time.Second
)

// jobStream connects the plugin's streams to a Job. Output comes from the log, because
// an attachment misses what was written before it. Only a terminal's comes from the attachment.
type jobStream struct {
	*connection.Plugin
	session   *connection.Session
	job       *batchv1.Job
	container string
	options   runOptions

	// logs has an entry for each pod whose command has started.
	logs map[string]*logCursor
	// cause is the last thing that was seen to hold a pod back.
	cause string
	// hungUp is when the terminal's session ended.
	hungUp time.Time
}

func (j *jobStream) run(ctx context.Context) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	began, outage := time.Now(), time.Time{}
	err := follow.Until(ctx, j.session, j.job, follow.Poll/2, func(ctx context.Context, _ client.Object) (bool, error) {
		done, err := j.step(ctx, abort)
		if err == nil {
			outage = time.Time{}
		} else if outage.IsZero() {
			outage = time.Now()
		}
		switch {
		case done || err != nil:
			return done || time.Since(outage) > outageLimit, err
		case len(j.logs) == 0 && time.Since(began) > j.options.startTimeout:
			return true, fmt.Errorf("the command has not started after %s. %s", j.options.startTimeout, j.cause)
		case !j.hungUp.IsZero() && time.Since(j.hungUp) > exitDelay:
			return true, errors.New("the terminal's session has ended, but the command has not")
		}
		return false, nil
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// step copies what output there is. Once done, its error is the command's outcome.
func (j *jobStream) step(ctx context.Context, abort context.CancelCauseFunc) (done bool, err error) {
	if err := j.session.Get(ctx, client.ObjectKeyFromObject(j.job), j.job); err != nil {
		return apierrors.IsNotFound(err), err
	}
	pods, err := j.session.PodsOf(ctx, j.job)
	if err != nil {
		return false, err
	}
	if len(pods) == 0 {
		j.noteRefusal(ctx)
	}
	slices.SortStableFunc(pods, connection.OldestFirst)
	var exit *corev1.ContainerStateTerminated
	var group workload.Group
	for _, pod := range pods {
		group.Pods = append(group.Pods, &pod)
		main := j.mainContainer(&pod)
		if main.State.Running == nil && main.State.Terminated == nil {
			if cause := diagnose.Pod(&pod); cause != nil && cause.Phase == appv1.PhaseDegraded {
				j.noteCause(cause.Message)
			}
			continue
		}
		if err := j.copyOutput(ctx, &pod, main, abort); err != nil {
			return false, err
		}
		exit = main.State.Terminated
	}
	end := workload.JobEnd(j.job)
	switch isOneOff := len(j.options.command) > 0; {
	case j.isOutOfTime():
		return true, fmt.Errorf("job %s ran out of time after %ds; --timeout gives it longer", j.job.Name, *j.job.Spec.ActiveDeadlineSeconds)
	case end == nil && (!isOneOff || exit == nil):
		// A one-off has one pod, and need not wait for a sidecar that someone has injected.
		return false, nil
	case end != nil && end.Type == batchv1.JobComplete, end == nil && exit.ExitCode == 0:
		return true, nil
	case exit == nil || exit.ExitCode == 0:
		return true, fmt.Errorf("job %s failed: %s", j.job.Name, terminal.Plain(diagnose.HowJobFailed(j.job, group)))
	case exit.Reason != "Error":
		j.Remark("%s", strings.TrimSuffix(terminal.Plain(exit.Reason+": "+exit.Message), ": "))
	}
	return true, connection.ExitError(exit.ExitCode)
}

// isOutOfTime does not wait for the Job to fail, which it does only after its pod has been killed.
func (j *jobStream) isOutOfTime() bool {
	return slices.ContainsFunc(j.job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Reason == batchv1.JobReasonDeadlineExceeded })
}

func (j *jobStream) mainContainer(pod *corev1.Pod) corev1.ContainerStatus {
	name, own := j.container, j.job.Spec.Template.Spec.Containers
	if !slices.ContainsFunc(own, func(c corev1.Container) bool { return c.Name == name }) {
		name = own[0].Name
	}
	for _, container := range pod.Status.ContainerStatuses {
		if container.Name == name {
			return container
		}
	}
	return corev1.ContainerStatus{}
}

func (j *jobStream) noteCause(cause string) {
	if cause != j.cause {
		j.cause = cause
		j.Remark("Waiting: %s", terminal.Plain(cause))
	}
}

// noteRefusal reads why a Job's pod cannot be created, which only an Event says.
func (j *jobStream) noteRefusal(ctx context.Context) {
	var events corev1.EventList
	about := client.MatchingFields{"involvedObject.uid": string(j.job.UID), "reason": "FailedCreate"}
	if j.cause == "" && j.session.List(ctx, &events, client.InNamespace(j.job.Namespace), about) == nil && len(events.Items) > 0 {
		j.noteCause(events.Items[0].Message)
	}
}

// copyOutput returns when the container's output has ended, or its stream has.
func (j *jobStream) copyOutput(ctx context.Context, pod *corev1.Pod, main corev1.ContainerStatus, abort context.CancelCauseFunc) error {
	log, known := j.logs[pod.Name]
	if !known {
		log = &logCursor{session: j.session, pod: pod.Name, container: main.Name, out: j.Raw.Out}
		j.logs[pod.Name] = log
	}
	running := main.State.Running != nil
	switch {
	case log.complete || !j.hungUp.IsZero():
		return nil
	case !known && running && j.options.tty:
		if err := log.copy(ctx, false); err != nil {
			return connection.FinalError{Err: err}
		}
		j.Remark("If you see no prompt, press Enter.")
		err := j.attach(ctx, pod, main.Name, j.Raw.Out)
		if err == nil {
			j.hungUp = time.Now()
		}
		return j.unlessEnded(ctx, pod, err)
	case !known && running && j.options.stdin:
		go func() {
			if err := j.unlessEnded(ctx, pod, j.attach(ctx, pod, main.Name, io.Discard)); err != nil {
				abort(err)
			}
		}()
	}
	err := log.copy(ctx, running)
	log.complete = err == nil && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed)
	return err
}

func (j *jobStream) attach(ctx context.Context, pod *corev1.Pod, container string, out io.Writer) error {
	o := attach.NewAttachOptions(j.Raw)
	o.StreamOptions = streamOptions(j.Plugin, pod, j.options.remoteOptions)
	o.Pod, o.ContainerName, o.Config, o.Quiet = pod, container, streamConfig(j.session), true
	o.Out, o.ErrOut = out, out
	return untilInterrupted(ctx, o.Run)
}

// unlessEnded forgives an attachment that failed because the command was quicker.
func (j *jobStream) unlessEnded(ctx context.Context, pod *corev1.Pod, err error) error {
	if err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, exitDelay)
	defer cancel()
	if connection.LackingRight(err) == "" && follow.Until(ctx, j.session, pod, follow.Poll, func(ctx context.Context, _ client.Object) (bool, error) {
		now, failure := j.session.Core.Pods(pod.Namespace).Get(ctx, pod.Name, metav1.GetOptions{})
		return failure == nil && slices.ContainsFunc(now.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Terminated != nil }), nil
	}) == nil {
		return nil
	}
	return connection.FinalError{Err: fmt.Errorf("attaching to pod %s: %w", pod.Name, err)}
}

// logCursor copies a container's log, and each time goes on from where it was.
type logCursor struct {
	session        *connection.Session
	pod, container string
	out            io.Writer
	// at is the time of the last line that was copied.
	at       time.Time
	complete bool
}

func (l *logCursor) copy(ctx context.Context, follow bool) error {
	options := &corev1.PodLogOptions{Container: l.container, Follow: follow, Timestamps: true}
	if !l.at.IsZero() {
		options.SinceTime = &metav1.Time{Time: l.at}
	}
	stream, err := l.session.Core.Pods(l.session.Namespace).GetLogs(l.pod, options).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	for lines, copied := bufio.NewReader(stream), l.at; ; {
		line, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		stamp, text, _ := strings.Cut(line, " ")
		at, unstamped := time.Parse(time.RFC3339Nano, stamp)
		if unstamped != nil && line != "" {
			// The kubelet reports its own trouble in the stream.
			return fmt.Errorf("reading the log of pod %s: %s", l.pod, terminal.Plain(line))
		}
		// SinceTime has whole seconds only, so some lines come again.
		if at.After(copied) {
			if _, err := io.WriteString(l.out, text); err != nil {
				return connection.FinalError{Err: err}
			}
			// Standard output and standard error are stamped apart, so times can step back.
			l.at = slices.MaxFunc([]time.Time{l.at, at}, time.Time.Compare)
		}
		if err != nil {
			return nil // It is the end of the log.
		}
	}
}
