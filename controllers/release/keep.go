package release

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// keep returns the children that a release still needs, though the spec may no longer have them.
func keep(v *view, r *record.Record, p Plan) object.Keep {
	kept := keepMigrations(v)
	if v.IsRecorded(v.App) {
		kept.Add("it is the release record", record.RefOf(v.App))
	}
	var lastFailed *batchv1.Job
	passed := slices.Collect(maps.Values(r.Passed.Jobs))
	for _, job := range object.All[*batchv1.Job](v.Children) {
		end := workload.JobEnd(job)
		if end != nil && (job.Name == r.Job.Name || job.Name == r.LastPreDeploy || slices.Contains(passed, job.Name)) {
			kept.Add("it has the last hook's log", object.LiveRef(job))
		}
		if end != nil && end.Type == batchv1.JobFailed && HookNames[job.Labels[appv1.LabelTask]] != "" &&
			(lastFailed == nil || !job.CreationTimestamp.Before(&lastFailed.CreationTimestamp)) {
			lastFailed = job
		}
	}
	if lastFailed != nil {
		kept.Add("it has the last failed hook's log", object.LiveRef(lastFailed))
	}
	// Good, if there is one, is also the Stable revision, if there is one.
	if serving := cmp.Or(p.Good, p.Stable); serving != nil {
		kept.Add("the good revision needs it", object.Ref{Kind: "ConfigMap", Name: serving.FilesConfigMap(v.App)},
			object.Ref{Kind: "ServiceAccount", Name: ptr.Deref(serving.Main().Spec.ServiceAccountName, "")})
	}
	if p.Stable == nil {
		return kept
	}
	for _, w := range workload.All(v.Children) {
		// A revision that was read from the running workloads cannot render a process that the spec has dropped.
		if w.Revision() == p.Stable.ID && w.Process() != resolve.MainProcess && !w.IsCanary() && !v.App.Spec.Stopped {
			kept.Add("it runs the serving revision", w.Ref)
		}
	}
	hasPorts := func(c corev1ac.ContainerApplyConfiguration) bool { return len(c.Ports) > 0 }
	if len(v.App.Main().Container.Ports) == 0 && slices.ContainsFunc(p.Stable.Main().Spec.Containers, hasPorts) {
		for service := range p.Stable.Ports {
			kept.Add("the serving revision has its ports", object.Ref{Kind: "Service", Name: service})
		}
	}
	return kept
}

// keepMigrations lets a migration finish, with its files and its identity, whatever has become of its
// revision. One whose pods cannot start has done nothing, and is pruned before it can.
func keepMigrations(v *view) object.Keep {
	kept := object.Keep{}
	for _, job := range runningMigrations(v) {
		pods := v.Pods[job.UID]
		started := slices.ContainsFunc(pods.Pods, func(pod *corev1.Pod) bool { return pod.Status.Phase != corev1.PodPending })
		if started || diagnose.Fault(nil, pods) == nil {
			kept.Add("a migration is running", append(v.App.Prerequisites(&job.Spec.Template.Spec), object.LiveRef(job))...)
		}
	}
	return kept
}

// IsTransient reports whether a child serves a release, rather than the app as it is once released.
func IsTransient(app resolve.App, ref object.Ref) bool {
	stored := []string{app.RecordName(), app.ClassPinName(), app.RestoreRecordName(), app.OutboxName()}
	return ref.Kind == "Job" || ref.Kind == "ConfigMap" && (slices.Contains(stored, ref.Name) || strings.HasPrefix(ref.Name, app.RevisionName(""))) ||
		slices.ContainsFunc(app.Processes, func(p resolve.Process) bool {
			_, isOwn := app.Processes.Named(p.Name + "-" + appv1.TrackCanary)
			return ref == workload.ProcessCanaryOf(app.AppService, p.Name) && !isOwn
		})
}
