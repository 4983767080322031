package connection

import (
	"cmp"
	"context"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/watch"
	"nebula.io/appservice-operator/controllers/workload"
)

// PodOwners returns an app's workloads and Jobs.
func (s *Session) PodOwners(ctx context.Context, app resolve.App) (object.Set, error) {
	return s.Children(ctx, app, kinds.Workloads("Job"))
}

// Jobs returns those that have an app's label, and any further labels.
func (s *Session) Jobs(ctx context.Context, app string, further ...client.ListOption) ([]*batchv1.Job, error) {
	return watch.List[*batchv1.Job](ctx, s, &batchv1.JobList{}, append(further, client.InNamespace(s.Namespace), client.MatchingLabels{appv1.LabelName: app})...)
}

// OldestFirst orders pods.
func OldestFirst(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }

// RunsOf returns the Jobs of a scheduled process's CronJob, and nothing for any other child.
func (s *Session) RunsOf(ctx context.Context, child client.Object) ([]*batchv1.Job, error) {
	if w := workload.Of(child); w == nil || w.Selector != nil {
		return nil, nil
	}
	jobs, err := s.Jobs(ctx, child.GetLabels()[appv1.LabelName])
	return slices.DeleteFunc(jobs, func(job *batchv1.Job) bool { return !metav1.IsControlledBy(job, child) }), err
}

// PodsBelow returns a child's own pods, or those of its Jobs.
func (s *Session) PodsBelow(ctx context.Context, child client.Object) ([]corev1.Pod, error) {
	runs, err := s.RunsOf(ctx, child)
	all, errs := s.PodsOf(ctx, child)
	for _, run := range runs {
		pods, err := s.PodsOf(ctx, run)
		all, errs = append(all, pods...), cmp.Or(errs, err)
	}
	return all, cmp.Or(err, errs)
}

// PodsOf returns the pods that a child runs.
func (s *Session) PodsOf(ctx context.Context, child client.Object) ([]corev1.Pod, error) {
	var selects *metav1.LabelSelector
	if job, isJob := child.(*batchv1.Job); isJob {
		selects = job.Spec.Selector
	} else if w := workload.Of(child); w != nil && w.Selector != nil {
		selects = w.Selector
	} else {
		return nil, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(selects)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	err = s.List(ctx, &pods, client.InNamespace(child.GetNamespace()), client.MatchingLabelsSelector{Selector: selector})
	// An adopted Deployment's selector may be wide enough to match other apps' pods.
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return workload.ControllerOf(&pod) != object.LiveRef(child) }), err
}

// JobFrom returns a Job to create from a CronJob, as `kubectl create job --from` does. The
// CronJob owns the Job, so its history limits apply.
func JobFrom(cronJob *batchv1.CronJob) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: cronJob.Spec.JobTemplate.ObjectMeta, Spec: cronJob.Spec.JobTemplate.Spec}
	job.Namespace, job.GenerateName = cronJob.Namespace, cronJob.Name+"-now-"
	metav1.SetMetaDataAnnotation(&job.ObjectMeta, "cronjob.kubernetes.io/instantiate", "manual")
	job.OwnerReferences = []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "CronJob", Name: cronJob.Name, UID: cronJob.UID, Controller: new(true)}}
	return job
}
