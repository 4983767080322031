package traffic

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// side is which of the main process's pods its Services select.
type side struct {
	// label is one more for their selectors. With none, they select the canary's pods too.
	label map[string]string
	// lingers is set if they stay as they are, on a canary that has ended.
	lingers bool
	// keepOldPods is set until they have moved from the stable Deployment's old pods to its new ones.
	keepOldPods bool
}

const revisionKey = appsv1.DefaultDeploymentUniqueLabelKey

func trackLabel(track string) map[string]string { return map[string]string{appv1.LabelTrack: track} }

// selects returns the value that the live Services' selectors have for a label, or "".
func (t planner) selects(key string) string {
	for _, service := range t.OwnServices() {
		if value := service.Spec.Selector[key]; value != "" {
			return value
		}
	}
	return ""
}

func (t planner) side() side {
	stable := t.Workload(t.App.Main().Workload)
	if t.plan.Exposure == release.All {
		return side{label: trackLabel(appv1.TrackCanary)}
	}
	swaps, keepOldPods := t.swap(stable)
	s := side{keepOldPods: keepOldPods}
	switch busiest := busiestRevision(t.lastingPods(stable), stable); {
	case t.lingers(stable, busiest):
		s.label, s.lingers = trackLabel(appv1.TrackCanary), true
	case t.plan.Exposure == release.Weighted && !swaps:
	case stable == nil || stable.Wanted == 0 || t.IsTracked() && !swaps:
		s.label = trackLabel(appv1.TrackStable)
	case busiest != nil:
		s.label = busiest
	case t.selects(revisionKey) != "":
		s.label = map[string]string{revisionKey: t.selects(revisionKey)}
	case t.IsTracked():
		s.label = trackLabel(appv1.TrackStable)
	}
	return s
}

// swap reports whether the stable pods are being replaced while the Services may select only one revision of them: with blue/green,
// or in an adopted Deployment beside a hidden canary. In a plain rolling update, neither the old nor the new pods would be enough.
func (t planner) swap(stable *workload.Workload) (swaps, keepOldPods bool) {
	if stable == nil || stable.MinAvailable == 0 || stable.Ready == 0 || t.App.Spec.Stopped || len(t.OwnServices()) == 0 {
		return false, false
	}
	blueGreen := t.App.Spec.BlueGreen() != nil
	if blueGreen && stable.Revision() != cmp.Or(t.plan.Stable, t.plan.Target).ID {
		return true, true
	}
	hasOldPods, pinned := !stable.Observed || stable.Replicas > stable.Updated, t.selects(revisionKey)
	swaps = hasOldPods && (stable.AwaitsSwitch || blueGreen && (t.plan.Promoting || pinned != ""))
	switched := pinned != "" && strings.HasSuffix(t.Pods[stable.UID].ReplicaSet, "-"+pinned)
	return swaps, swaps && !switched && (stable.Observed || stable.AwaitsSwitch)
}

// lastingPods leaves out the pods that wait for the Services, if yet another template overtakes those. Kubernetes
// stops them first, as they do not count as available.
func (t planner) lastingPods(stable *workload.Workload) []*corev1.Pod {
	if stable == nil || !stable.AwaitsSwitch {
		return t.podsOf(stable)
	}
	next, older := cmp.Or(t.plan.Stable, t.plan.Target), t.Pods[stable.UID].Older
	changes := stable.Revision() != next.ID || stable.Template.Annotations[appv1.AnnotationConfigHash] != revision.ConfigAnnotation(next.Main())
	ready := slices.DeleteFunc(slices.Clone(older), func(pod *corev1.Pod) bool { return !workload.IsReady(pod) })
	if (changes || !stable.Observed) && len(ready) >= int(stable.MinAvailable) {
		return older
	}
	return t.podsOf(stable)
}

// lingers reports whether a canary that has ended must go on serving, as no revision has enough stable pods yet.
func (t planner) lingers(stable *workload.Workload, busiest map[string]string) bool {
	canary := t.canary()
	if t.selects(appv1.LabelTrack) != appv1.TrackCanary || canary == nil || canary.Wanted == 0 || stable == nil || t.App.Spec.Stopped {
		return false
	}
	var ready int32
	for _, pod := range t.podsOf(stable) {
		if workload.IsReady(pod) && pod.Labels[revisionKey] == busiest[revisionKey] {
			ready++
		}
	}
	return !stable.RolledOut && ready < min(canary.Available, stable.MinAvailable)
}

// busiestRevision returns the label of the revision with most ready pods, or nil if no pod is active. The pods come oldest
// first, so the newest revision takes over once it has as many as any other, or as many as their workload should have.
func busiestRevision(pods []*corev1.Pod, of *workload.Workload) (label map[string]string) {
	ready, best := map[string]int32{}, ""
	for _, pod := range pods {
		key, hash := workload.RevisionLabel(pod)
		if workload.IsReady(pod) {
			ready[hash]++
		}
		if hash != "" && (workload.IsReady(pod) && ready[hash] >= min(ready[best], of.Wanted) || workload.IsActive(pod) && best == "") {
			label, best = map[string]string{key: hash}, hash
		}
	}
	return label
}
