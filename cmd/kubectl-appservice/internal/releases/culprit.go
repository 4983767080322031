package releases

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/controllers/workload"
)

// maxLogBytes bounds the last lines of a log, any of which may be huge.
const maxLogBytes = 256 << 10

// culprit is the container that best explains why an app is not ready, and the end of its log.
type culprit struct {
	pod, container string
	// crashed is set if it has exited with an error, and previous if that was its run before the current one.
	crashed, previous bool
	log               string
	err               error
}

// podInMessage finds the pod that a cause is about. A controller gives each of its pods a name with a hyphen.
var podInMessage = regexp.MustCompile(`\b[Pp]od ([a-z0-9][-a-z0-9.]*-[a-z0-9]+)\b`)

// blamedPod returns the pod that Ready names, or "".
func blamedPod(ready *metav1.Condition) string {
	if match := podInMessage.FindStringSubmatch(ready.Message); match != nil {
		return match[1]
	}
	return ""
}

// explains reports whether there is a culprit, and the cause names no other pod.
func (c *culprit) explains(ready *metav1.Condition) bool {
	blamed := blamedPod(ready)
	return c != nil && (blamed == "" || c.pod == "" || c.pod == blamed)
}

// noteCulprit reads the log while there is one. A rollback deletes the pods, as does a Job's deadline.
func (f *follower) noteCulprit(ctx context.Context) {
	ready := currentReady(f.app)
	if f.options.tail == 0 || ready == nil {
		f.culprit = nil
		return
	}
	pods, err := f.suspects(ctx, ready)
	if err != nil {
		if f.culprit == nil && ctx.Err() == nil {
			f.culprit = &culprit{err: err}
		}
		return
	}
	var found *culprit
	for _, pod := range pods {
		c := f.blame(&pod, pod.Name == blamedPod(ready))
		if c.explains(ready) && (found == nil || c.crashed || !found.crashed) {
			found = c
		}
		if recovered := c == nil && pod.DeletionTimestamp == nil && (workload.IsReady(&pod) || pod.Status.Phase == corev1.PodSucceeded); recovered &&
			f.culprit != nil && f.culprit.pod == pod.Name {
			f.culprit = nil
		}
	}
	if found == nil {
		return
	}
	log, err := f.session.Core.Pods(f.app.Namespace).GetLogs(found.pod, &corev1.PodLogOptions{
		Container: found.container, Previous: found.previous, TailLines: &f.options.tail, LimitBytes: new(int64(maxLogBytes)),
	}).Do(ctx).Raw()
	// A kubelet that has lost a container's log says so in place of the log.
	lost := err != nil || strings.HasPrefix(string(log), "unable to retrieve container logs")
	if found.log, found.err = string(log), err; !lost || !f.culprit.explains(ready) {
		f.culprit = found
	}
}

// suspects returns the pods of the workloads and of the newest hook, oldest first. If Ready names a process or a Job, they are its pods alone.
func (f *follower) suspects(ctx context.Context, ready *metav1.Condition) ([]corev1.Pod, error) {
	children, err := f.session.PodOwners(ctx, resolve.App{AppService: f.app})
	if err != nil {
		return nil, err
	}
	var all, named []corev1.Pod
	for ref, child := range children {
		if ref.Kind == "CronJob" || ref.Kind == "Job" && !f.isCurrentHook(object.Get[*batchv1.Job](children, ref.Name)) {
			continue
		}
		pods, err := f.session.PodsOf(ctx, child)
		if err != nil {
			return nil, err
		}
		all = append(all, pods...)
		if w := workload.Of(child); w != nil && status.IsAboutProcess(ready, w.Process()) || w == nil && strings.Contains(ready.Message, ref.Name) {
			named = append(named, pods...)
		}
	}
	if len(named) > 0 {
		all = named
	}
	slices.SortFunc(all, connection.OldestFirst)
	return all, nil
}

// isCurrentHook leaves out the Jobs of earlier releases, which are kept for their logs.
func (f *follower) isCurrentHook(job *batchv1.Job) bool {
	release := f.app.Status.Release
	return release != nil && strings.HasSuffix(job.Name, "-"+release.Revision)
}

// blame returns the container that keeps a pod from being ready or from ending well, or nil. isNamed says that Ready names the pod.
func (f *follower) blame(pod *corev1.Pod, isNamed bool) *culprit {
	isHook, leaving := pod.Labels[appv1.LabelTask] != "", pod.DeletionTimestamp != nil
	// Once a release has failed, the pods that are starting are the good revision's.
	goingBack := !isNamed && ptr.Deref(f.app.Status.Release, appv1.ReleaseStatus{}).Stage == appv1.StageFailed
	var slow *culprit
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		c := &culprit{pod: pod.Name, container: container.Name}
		switch now, last := container.State, container.LastTerminationState.Terminated; {
		case now.Terminated != nil && now.Terminated.ExitCode != 0 && (isHook || !leaving):
			c.crashed = true
			return c
		case !container.Ready && !leaving && now.Terminated == nil && last != nil:
			c.crashed, c.previous = true, true
			return c
		case now.Running != nil && (isHook || !container.Ready && !leaving && !goingBack):
			slow = c
		}
	}
	return slow
}

func (c *culprit) String() string {
	switch {
	case c.err != nil:
		return fmt.Sprintf("Log:   cannot be read: %s\n", terminal.Plain(c.err.Error()))
	case c.log == "":
		return fmt.Sprintf("Log:   container %s of pod %s wrote nothing\n", c.container, c.pod)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Log:   container %s of pod %s\n", c.container, c.pod)
	for line := range strings.Lines(c.log) {
		fmt.Fprintf(&text, "  | %s\n", strings.TrimRight(terminal.Plain(line), " "))
	}
	return text.String()
}
