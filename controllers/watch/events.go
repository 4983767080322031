package watch

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"nebula.io/appservice-operator/controllers/workload"
)

// Some causes are told only in an Event. Events are not watched, but read once something has waited for long.

const (
	// rememberedEvents is how many pods' last Event is held, so that a burst of passes reads it once.
	rememberedEvents = 4096
	maxEvents        = 100
	failedCreate     = "FailedCreate"
)

// OfJob returns a Job's pods, or why it has none.
func (l *Lookup) OfJob(job *batchv1.Job) workload.Group {
	group := workload.Group{Pods: l.Pods(job.UID)}
	if workload.LacksPods(job) && time.Since(job.CreationTimestamp.Time) >= RefusalDelay {
		group.Refusal = l.lastEvent(job, client.MatchingFields{"reason": failedCreate}, time.Time{}).Message
	}
	return group
}

// withRefusal adds why a workload lacks pods, once it has made no progress for a while.
func (l *Lookup) withRefusal(w *workload.Workload, group workload.Group) workload.Group {
	last, reason := w.LastProgress(group), failedCreate
	if w.TemplateRefusal != "" {
		// The condition keeps the message of the first refusal, so an Event may know better.
		reason = workload.ReplicaSetCreateError
	}
	if w.MayBeRefused() && time.Since(last) >= RefusalDelay {
		group.Refusal = cmp.Or(l.lastEvent(w.Object, client.MatchingFields{"reason": reason}, last).Message, w.TemplateRefusal)
	}
	return group
}

// explainSlowStart replaces the first pod that is slow to start with a copy that says why. The
// kubelet reports a failed mount or sandbox only in an Event, so the copy has that Event's reason
// and message in its PodReadyToStartContainers condition.
func (l *Lookup) explainSlowStart(pods []*corev1.Pod) {
	i := slices.IndexFunc(pods, func(pod *corev1.Pod) bool {
		return workload.AwaitsSandbox(pod) && time.Since(pod.CreationTimestamp.Time) >= workload.Patience
	})
	if i < 0 {
		return
	}
	known, found := l.pods.events.Get(pods[i].UID)
	if !found {
		// Status can go without it, so a failure is only logged.
		optional := l.pods.For(l.ctx, l.app)
		known = optional.lastEvent(pods[i], client.MatchingFields{}, time.Time{})
		if l.pods.events.Add(pods[i].UID, known, workload.Patience/2); optional.Err != nil {
			log.FromContext(l.ctx).Error(optional.Err, "Status goes without the Events of a pod that is slow to start", "pod", pods[i].Name)
		}
	}
	if event, _ := known.(corev1.Event); event.Type == corev1.EventTypeWarning {
		pod := pods[i].DeepCopy()
		pod.Status.Conditions = slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReadyToStartContainers })
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
			Type: corev1.PodReadyToStartContainers, Status: corev1.ConditionFalse, Reason: event.Reason, Message: event.Message,
		})
		pods[i] = pod
	}
}

// lastEvent returns the latest Event about an object, if that is not older than since. The scheduler's do not count.
func (l *Lookup) lastEvent(about client.Object, matching client.MatchingFields, since time.Time) (last corev1.Event) {
	matching["involvedObject.uid"] = string(about.GetUID())
	for _, event := range list[*corev1.Event](l, &corev1.EventList{}, client.Limit(maxEvents), matching) {
		if event.Reason != "Scheduled" && event.Reason != "FailedScheduling" && !event.LastTimestamp.Time.Before(since) {
			last, since = corev1.Event{Type: event.Type, Reason: event.Reason, Message: event.Message}, event.LastTimestamp.Time
		}
	}
	return last
}
