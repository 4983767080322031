package release

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// Hook is a hook's Job.
type Hook struct {
	// Task is a value of appv1.LabelTask.
	Job, Task string
	// Index is its place among the hooks with that label.
	Index int
	// Service leads to the pods that a verify hook tests. It is empty for an app with no Service.
	Service string
}

// HookNames are the hooks of a release, by their Jobs' task label.
var HookNames = map[string]string{appv1.TaskPreDeploy: "preDeploy", appv1.TaskVerify: "verify", appv1.TaskPostDeploy: "postDeploy"}

// startHook moves to a stage that runs a hook, and names its Job.
func startHook(v *view, r *record.Record, stage record.Stage) decision {
	task := stage.Traits().Hook
	r.Job = record.Job{Name: r.DueJob(v.App, task)}
	return moveTo(stage).saying(appv1.EventHookStarted, "Running the %s hook as Job %s", HookNames[task], r.Job.Name)
}

// jobOutcome returns JobComplete or JobFailed once the stage's Job has ended, and until then "".
func jobOutcome(v *view, r *record.Record) batchv1.JobConditionType {
	if job := object.Get[*batchv1.Job](v.Children, r.Job.Name); job != nil && workload.JobEnd(job) != nil {
		return workload.JobEnd(job).Type
	}
	return ""
}

// runJob stays, and has the stage's Job run once no other of its kind is left.
func runJob(v *view, r *record.Record) decision {
	task := r.Stage.Traits().Hook
	if v.Children[object.Ref{Kind: "Job", Name: r.Job.Name}] == nil {
		if d, waits := awaitEarlierHook(v, r, task); waits {
			return d
		}
	}
	d := waitFor(appv1.ReasonHookRunning, "Waiting for the %s hook, Job %s", HookNames[task], r.Job.Name)
	d.job = &Hook{Job: r.Job.Name, Task: task, Index: slices.IndexFunc(v.App.HooksOf(task), func(h resolve.Hook) bool { return r.Passed.Jobs[h.Name] == "" })}
	return d
}

// passHook notes that the stage's Job has succeeded, if its hook is not the phase's last.
func passHook(v *view, r *record.Record) (isLast bool) {
	due := r.DueHooks(v.App, r.Stage.Traits().Hook)
	if len(due) > 1 {
		r.Passed.Jobs = object.Merge(r.Passed.Jobs, map[string]string{due[0].Name: r.Job.Name})
	}
	return len(due) == 1
}

func jobSucceeded(r *record.Record, next record.Stage) decision {
	return moveTo(next).saying(appv1.EventHookSucceeded, "Job %s succeeded", r.Job.Name)
}

// hookFailed fails the release, whose stage's Job has.
func hookFailed(v *view, r *record.Record, reason string) decision {
	job := object.Get[*batchv1.Job](v.Children, r.Job.Name)
	failure := failureOf(v, r, reason, fmt.Sprintf("its %s hook did not succeed; read: kubectl logs job/%s", HookNames[r.Stage.Traits().Hook], job.Name))
	failure.Detail = diagnose.HowJobFailed(job, v.Pods[job.UID])
	return failWith(r, failure)
}

// runningMigrations returns the preDeploy and postDeploy Jobs that have not ended, of any revision.
func runningMigrations(v *view) []*batchv1.Job {
	return slices.DeleteFunc(object.All[*batchv1.Job](v.Children), func(job *batchv1.Job) bool {
		return !isMigration(job.Labels[appv1.LabelTask]) || workload.JobEnd(job) != nil
	})
}

func isMigration(task string) bool {
	return task == appv1.TaskPreDeploy || task == appv1.TaskPostDeploy
}

// awaitEarlierHook keeps a hook from running beside itself, and one migration beside another. It goes by the pods
// too, which take their time to stop once their Job is deleted or has run out of time.
func awaitEarlierHook(v *view, r *record.Record, task string) (_ decision, waits bool) {
	own := object.Get[*batchv1.Job](v.Children, r.DueJob(v.App, task))
	for _, job := range runningMigrations(v) {
		if job != own && isMigration(task) {
			return waitFor(appv1.ReasonHookRunning, "Waiting for Job %s, of an earlier revision, to end", job.Name), true
		}
	}
	for _, pod := range v.TaskPods {
		other := pod.Labels[appv1.LabelTask]
		if (other == task || isMigration(other) && isMigration(task)) && !workload.HasEnded(pod) && (own == nil || !metav1.IsControlledBy(pod, own)) {
			return waitFor(appv1.ReasonHookRunning, "Waiting for pod %s, of an earlier %s hook, to stop", pod.Name, HookNames[other]), true
		}
	}
	return stay(), false
}

func verifyIsDue(v *view, r *record.Record) bool {
	return v.App.Spec.Verify() != nil && !r.Passed.Verify && (!r.SkipGates || owesVerify(v, r) && r.Good.ID == r.Target.ID)
}

// verifiedService returns the Service through which a stage's verify hook reaches the new pods, or "" if the app has none.
func verifiedService(app resolve.App, stage record.Stage) string {
	if main, exists := app.Main().MainService(); !exists || len(main.Ports) == 0 {
		return ""
	}
	if stage == record.VerifyCanary {
		return app.TrackName(appv1.TrackCanary)
	}
	return app.ServiceName()
}

// startVerify moves to VerifyCanary or VerifyStable, once the hook can reach the pods.
func startVerify(v *view, r *record.Record, stage record.Stage) decision {
	if service := verifiedService(v.App, stage); service != "" && v.isAhead(v.network.ReachableAt(service)) {
		if stage == record.VerifyStable && v.stable.IsIdle(v.App.Main()) {
			return waitFor(appv1.ReasonAwaitingScaleUp, "The verify hook waits for %s to be scaled up, as it has no pod to test", v.stable.Ref)
		}
		return waitFor(appv1.ReasonHookRunning, "The verify hook waits for Service %s to have endpoints", service).until(v.network.ReachableAt(service))
	}
	return startHook(v, r, stage)
}

// runVerify is what VerifyCanary and VerifyStable share. It moves back once the hook has passed, or is no longer in the spec.
func runVerify(v *view, r *record.Record, back record.Stage) decision {
	if !verifyIsDue(v, r) {
		return moveTo(back)
	}
	r.Job.Hash = object.Hash(v.App.Spec.Verify())
	switch jobOutcome(v, r) {
	case batchv1.JobComplete:
		r.Passed.Verify = true
		return jobSucceeded(r, back)
	case batchv1.JobFailed:
		if owesVerify(v, r) && r.Good.ID == r.Target.ID {
			dropProvisional(v, r)
		}
		return hookFailed(v, r, appv1.ReasonVerifyFailed)
	}
	d := runJob(v, r)
	if d.job != nil {
		d.job.Service = verifiedService(v.App, r.Stage)
	}
	return d
}
