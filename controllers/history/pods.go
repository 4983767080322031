package history

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// NeverWorked reports whether a StatefulSet's pod is known to be of a revision that has never rolled out. current is the
// StatefulSet's revision, and completed the label of its last complete rollout, which it also gives its very first template.
func NeverWorked(stored []Entry, current string, pod *corev1.Pod, completed string) bool {
	i := slices.IndexFunc(stored, func(e Entry) bool {
		return e.Revision != current && !e.Started.Truncate(time.Second).After(pod.CreationTimestamp.Time)
	})
	if i < 0 || stored[i].WasGood() {
		return false
	}
	runs := func(e Entry) bool {
		return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Image == e.Images[resolve.MainProcess] })
	}
	_, label := workload.RevisionLabel(pod)
	return label != completed || runs(stored[i]) && !slices.ContainsFunc(stored, func(e Entry) bool { return e.WasGood() && runs(e) })
}

// MarkUnproven returns the pods with a mark on those of each workload whose revision has never rolled out.
func MarkUnproven(app resolve.App, stored []Entry, children object.Set, pods workload.Pods) workload.Pods {
	if app.Spec.Autoscaling.Enabled() {
		// Its first pod may come at any time.
		return pods
	}
	marked := maps.Clone(pods)
	for _, w := range workload.All(children) {
		// Where people replace the pods, a rollout takes as long as they like.
		group, found := pods[w.UID]
		if entry := Find(stored, w.Revision()); found && entry != nil && !entry.WasGood() && len(group.Older) == 0 && !w.OnDelete &&
			!slices.ContainsFunc(group.Pods, workload.IsReady) {
			group.Unproven = true
			marked[w.UID] = group
		}
	}
	return marked
}
