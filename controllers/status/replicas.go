package status

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

func (o Observation) addReplicas(status *appv1ac.AppServiceStatusApplyConfiguration, ready bool) {
	main, old := o.main(), int32(0)
	if main == nil {
		main = &workload.Workload{Wanted: ptr.Deref(o.App.Spec.Replicas, 1)}
	} else {
		status.WithSelector(o.selector(main))
	}
	if !ready && main.Ready > 0 {
		old = o.readyOnAnotherImage(main)
	}
	status.WithReplicas(main.Replicas).
		WithReadyReplicas(main.Ready).
		WithAvailableReplicas(main.Available).
		WithUpdatedReplicas(main.Updated).
		WithReplicaSummary(o.summary(main, old))
}

// selector is that of the scale subresource, by which a VerticalPodAutoscaler finds the pods to size: a canary's and a CronJob's too.
func (o Observation) selector(main *workload.Workload) string {
	selector := cmp.Or(main.Selector, o.Preserved.Selector(o.App.Main())).DeepCopy()
	if len(o.App.Spec.Trial().Steps) > 0 {
		delete(selector.MatchLabels, appv1.LabelTrack)
	}
	return metav1.FormatLabelSelector(selector)
}

// summary stands beside spec.image in `kubectl get`, so its first number counts only pods of that image.
func (o Observation) summary(main *workload.Workload, old int32) string {
	summary := fmt.Sprintf("%d/%d", main.Ready-old, main.Wanted)
	switch canary := o.canary(); {
	case old == 0:
		return summary
	case canary != nil && canary.Ready > 0:
		return fmt.Sprintf("%s (+%d old, %d canary)", summary, old, canary.Ready)
	default:
		return fmt.Sprintf("%s (+%d old)", summary, old)
	}
}

func (o Observation) readyOnAnotherImage(w *workload.Workload) int32 {
	image, pods := o.App.Spec.Image, o.Pods[w.UID]
	if o.mainImage(&w.Template.Spec) != image || !w.Observed && o.LastImage != "" && o.LastImage != image {
		return w.Ready
	}
	if len(pods.Pods) > 0 {
		// An admission webhook may rewrite the images of pods, to those of a mirror.
		image = o.mainImage(&pods.Pods[0].Spec)
	}
	var old int32
	for _, pod := range pods.Older {
		if workload.IsReady(pod) && o.mainImage(&pod.Spec) != image {
			old++
		}
	}
	return min(old, w.Ready)
}

// currentImage returns the image that was last fully rolled out, or "" if nothing says which that was.
func (o Observation) currentImage() string {
	main := o.main()
	if main != nil && main.RolledOut && main.Runs() {
		return o.mainImage(&main.Template.Spec)
	}
	if o.LastImage != "" || main == nil {
		return o.LastImage
	}
	// The operator has restarted, so work it out from what is left in the cluster.
	if o.Record != nil && o.Record.Good != nil {
		return o.mainImage(object.Convert[corev1.PodSpec](o.Record.Good.Main().Spec))
	}
	pods := o.Pods[main.UID]
	if len(pods.Older) > 0 {
		oldest := slices.MinFunc(pods.Older, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
		if workload.IsReady(oldest) {
			return o.mainImage(&oldest.Spec)
		}
	}
	// A rollout to zero replicas completes too, so look for a pod that was part of it.
	tookPart := func(pod *corev1.Pod) bool { return pod.CreationTimestamp.Time.Before(main.CompletedAt) }
	if !main.CompletedAt.IsZero() && main.Revision() != workload.NotStarted && (main.Wanted == 0 || slices.ContainsFunc(pods.Pods, tookPart)) {
		return o.mainImage(&main.Template.Spec)
	}
	return ""
}

func (o Observation) mainImage(pod *corev1.PodSpec) string {
	for _, container := range pod.Containers {
		if container.Name == o.App.MainContainerName() {
			return container.Image
		}
	}
	return ""
}
