package history

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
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
	if !slices.ContainsFunc(stored, func(e Entry) bool { return e.WasGood() && runs(e) }) {
		return label != completed || runs(stored[i])
	}
	// After a failure, pods are made from the good revision again.
	hadFailed := stored[i].HasFailed() && !stored[i].Finished.Truncate(time.Second).After(pod.CreationTimestamp.Time)
	return label != completed && runs(stored[i]) && !hadFailed
}

// PlacementHasRun reports whether a DaemonSet has had pods with the placement of a revision. If that fits no node, it is the nodes that have gone.
func PlacementHasRun(stored []Entry, id string) bool {
	own := Find(stored, id)
	return own != nil && slices.ContainsFunc(stored, func(e Entry) bool {
		return e.Proven() && (e.Revision == id || e.Placement != "" && e.Placement == own.Placement)
	})
}

// placementOf returns a hash of what chooses the nodes of a revision's DaemonSet, or "" for an app that is none.
func placementOf(app resolve.App, of revision.Revision) string {
	if app.Spec.WorkloadKind() != appv1.WorkloadDaemonSet || of.Main() == nil {
		return ""
	}
	pod := of.Main().Spec
	return object.Hash([]any{pod.NodeSelector, pod.Affinity, pod.Tolerations, pod.RuntimeClassName})
}

// MarkUnproven returns the pods with a mark on those of each workload whose revision has never rolled out, or whose nodes may be yet to come.
func MarkUnproven(app resolve.App, stored []Entry, children object.Set, pods workload.Pods) workload.Pods {
	if app.Spec.Autoscaling.Enabled() {
		// Its first pod may come at any time.
		return pods
	}
	marked := maps.Clone(pods)
	for _, w := range workload.All(children) {
		// Where people replace the pods, a rollout takes as long as they like.
		group, found := pods[w.UID]
		if w.Kind == string(appv1.WorkloadDaemonSet) && found && PlacementHasRun(stored, w.Revision()) {
			group.AwaitsNodes = w.NoNodes
			marked[w.UID] = group
		} else if entry := Find(stored, w.Revision()); found && entry != nil && !entry.WasGood() && len(group.Older) == 0 && !w.OnDelete &&
			!slices.ContainsFunc(group.Pods, workload.IsReady) {
			group.Unproven = true
			marked[w.UID] = group
		}
	}
	return marked
}
