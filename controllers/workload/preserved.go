package workload

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ownership"
)

// Preserved is what a live workload dictates to its next apply: what cannot change, and what is not ours to choose afresh.
type Preserved struct {
	// Selector is nil for a CronJob.
	Selector *metav1.LabelSelector
	// Wanted is how many pods it should have, and Replicas how many it has.
	Wanted, Replicas int32
	// RestartMark is the mark that the last restart left in its pod template.
	RestartMark string
	// ConfigBaseline, ConfigHash and ConfigMark are its annotations of those names, and TemplateConfigHash its pod template's.
	ConfigBaseline, ConfigHash, ConfigMark, TemplateConfigHash string
	// Origin is its annotation of that name.
	Origin   string
	IsCanary bool
	// Revision is the one that it has been given, and Rollout how far a Deployment's has come.
	Revision string
	Rollout  Rollout
	// applied is our managedFields entry, or nil if it is yet to be adopted.
	applied              *metav1.ManagedFieldsEntry
	hasReplicaSet, gated bool
	statefulSet          *appsv1.StatefulSetSpec
	cronJob              *batchv1.CronJob
	now                  time.Time
}

// Preserved returns what it dictates.
func (w *Workload) Preserved(now time.Time) *Preserved {
	annotations := w.Object.GetAnnotations()
	preserved := &Preserved{
		Selector: w.Selector, Wanted: w.Wanted, Replicas: w.Replicas, RestartMark: w.Template.Annotations[appv1.AnnotationRestart],
		ConfigBaseline: annotations[appv1.AnnotationConfigBaseline], ConfigHash: annotations[appv1.AnnotationConfigHash],
		ConfigMark: annotations[appv1.AnnotationConfigMark], TemplateConfigHash: w.Template.Annotations[appv1.AnnotationConfigHash],
		Origin: annotations[appv1.AnnotationOrigin], IsCanary: w.IsCanary(), Revision: w.Revision(), Rollout: w.Rollout(), gated: w.Gated, now: now,
		applied: ownership.Applied(w.Object, appv1.FieldManager, ""), hasReplicaSet: annotations[RevisionAnnotation] != "",
	}
	if set, ok := w.Object.(*appsv1.StatefulSet); ok {
		preserved.statefulSet = &set.Spec
	}
	preserved.cronJob, _ = w.Object.(*batchv1.CronJob)
	return preserved
}

// Rollout is what a Deployment shows of its newest ReplicaSet, and remembers of the earlier ones.
type Rollout struct {
	// Name is the newest one's revision or, until the Deployment is adopted, its number.
	Name string
	// Outcomes is the annotation of that name.
	Outcomes string
	// Runs is set if it should have pods, and Available if it has one. Completed is set if
	// its controller has found its rollout complete, which it also does with no pods.
	Runs, Available, Completed bool
	// Probed is set if a pod must pass a readiness probe. One that need not is ready for a moment even if it crashes.
	Probed bool
}

// Rollout returns that of a Deployment.
func (w *Workload) Rollout() Rollout {
	annotations := w.Object.GetAnnotations()
	return Rollout{
		Name: cmp.Or(w.Revision(), annotations[RevisionAnnotation]), Outcomes: annotations[appv1.AnnotationOutcomes],
		Runs: w.Runs() && !w.Gated, Available: w.Available > 0, Completed: w.RolledOut || !w.CompletedAt.IsZero(),
		Probed: slices.ContainsFunc(w.Template.Spec.Containers, func(c corev1.Container) bool { return c.ReadinessProbe != nil }),
	}
}
func (p *Preserved) replicasAreOurs() bool {
	return p.applied != nil && ownership.Of(*p.applied).Has("spec", "replicas")
}

// replicas returns spec.replicas for a kind that has it, or nil to leave the field to an autoscaler.
func (d Desired) replicas() *int32 {
	start := new(d.Replicas)
	if d.Autoscaling.Managed() {
		start = new(ptr.Deref(d.Autoscaling.MinReplicas, 1))
	}
	switch {
	case d.gated() && d.Preserved != nil && !d.Preserved.replicasAreOurs():
		return nil
	case d.Stopped:
		return new(int32(0))
	case d.Preserved == nil:
		return new(max(*start, d.Autoscaled))
	case !d.Autoscaling.Enabled():
		return start
	}
	ours, adopting := d.Preserved.replicasAreOurs(), d.Preserved.applied == nil
	switch {
	case d.Preserved.Wanted == 0 && (ours || d.Autoscaling.Managed()):
		// A HorizontalPodAutoscaler never scales up from 0.
		return start
	case ours || adopting:
		// A field that its only owner drops is reset, here to 1. So repeat the
		// count until the autoscaler's first write makes the field its own.
		return new(d.Preserved.Wanted)
	default:
		return nil
	}
}
