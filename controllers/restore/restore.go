// Package restore decides when a restore's Job may start, and for how long it keeps the app down. It is pure.
//
// The Job is made suspended. Once no pod of the app is left, the pass stores a Record and resumes the
// Job. From then on the data may be half restored, whatever becomes of the Job, so the app stays
// down until a restore has succeeded or a person abandons it.
package restore

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// Record names the last restore that has begun, and is not known to have succeeded. Users' clusters store it.
type Record struct {
	Job string
	UID types.UID
}

// Data returns the data of the record's ConfigMap.
func (r Record) Data() map[string]string {
	return map[string]string{"job": r.Job, "uid": string(r.UID)}
}

// RecordOf returns the Record of a Job.
func RecordOf(job *batchv1.Job) Record { return Record{job.Name, job.UID} }

// State says how an app's restores stand. The zero State is that of an app that may run.
type State struct {
	// Job names the restore that keeps the app down. It is Running, or has Failed, or else is Next.
	Job             string
	Running, Failed bool
	// Next is the Job to resume once no pod is left, or nil.
	Next *batchv1.Job
	// Record is what should be stored, or zero.
	Record Record
}

// Of returns the State, given any of the app's Jobs and pods.
func Of(app resolve.App, children object.Set, jobs []*batchv1.Job, pods []*corev1.Pod) State {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *batchv1.Job) bool { return job.Labels[appv1.LabelTask] != appv1.TaskRestore })
	slices.SortStableFunc(jobs, func(a, b *batchv1.Job) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	state := State{Record: unsettled(app, children, jobs)}
	for _, job := range jobs {
		switch {
		case workload.JobEnd(job) != nil:
		case !ptr.Deref(job.Spec.Suspend, false):
			return State{Job: job.Name, Running: true, Record: RecordOf(job)}
		case job.DeletionTimestamp == nil:
			state.Next = cmp.Or(state.Next, job)
		}
	}
	for _, pod := range pods {
		// The Job is deleted or has run out of time, and its pod has yet to stop.
		if pod.Labels[appv1.LabelTask] == appv1.TaskRestore && !workload.HasEnded(pod) {
			return State{Job: pod.Labels[batchv1.JobNameLabel], Running: true, Record: state.Record}
		}
	}
	if state.Next != nil {
		state.Job = state.Next.Name
	} else {
		state.Job, state.Failed = state.Record.Job, state.Record.Job != ""
	}
	return state
}

// unsettled returns the Record of a restore that has begun, unless one has succeeded since or a person has abandoned it. jobs are oldest first.
func unsettled(app resolve.App, children object.Set, jobs []*batchv1.Job) (r Record) {
	if stored := object.Get[*corev1.ConfigMap](children, app.RestoreRecordName()); stored != nil {
		r = Record{stored.Data["job"], types.UID(stored.Data["uid"])}
		mended := func(job *batchv1.Job) bool {
			return workload.JobEndedAs(job, batchv1.JobComplete) && (job.UID == r.UID || job.CreationTimestamp.After(workload.LastApplied(stored)))
		}
		if slices.ContainsFunc(jobs, mended) {
			return Record{}
		}
	} else if len(jobs) > 0 && hasFailedUnseen(jobs[len(jobs)-1], children) {
		r = RecordOf(jobs[len(jobs)-1])
	}
	if r.UID != "" && app.Annotations[appv1.AnnotationAbandonRestore] == string(r.UID) {
		return Record{}
	}
	return r
}

// hasFailedUnseen reports whether a Job that we did not resume has failed, and the app has been down ever since.
func hasFailedUnseen(job *batchv1.Job, children object.Set) bool {
	return workload.JobEndedAs(job, batchv1.JobFailed) && !slices.ContainsFunc(workload.All(children), func(w *workload.Workload) bool {
		return w.Runs() || workload.LastApplied(w.Object).After(workload.JobEnd(job).LastTransitionTime.Time)
	})
}

// Obstacle names something of the app that may still use its data, or returns "" once a restore may start.
func Obstacle(children object.Set, jobs []*batchv1.Job, pods []*corev1.Pod) string {
	for _, pod := range pods {
		if !workload.HasEnded(pod) && !workload.IsGated(&pod.Spec) {
			return "pod " + pod.Name
		}
	}
	for _, w := range workload.All(children) {
		if !w.Observed || w.Runs() && !w.Gated {
			return w.String()
		}
	}
	for _, job := range jobs {
		if workload.JobEnd(job) == nil && !ptr.Deref(job.Spec.Suspend, false) && !workload.IsGated(&job.Spec.Template.Spec) {
			return "Job " + job.Name
		}
	}
	return ""
}
