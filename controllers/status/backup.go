package status

import (
	"cmp"
	"fmt"
	"slices"
	_ "time/tzdata" // the image has no zone files

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

func (o Observation) backup() *appv1ac.BackupStatusApplyConfiguration {
	if status := o.backupStatus(); status != (appv1.BackupStatus{}) {
		return object.Convert[appv1ac.BackupStatusApplyConfiguration](status)
	}
	return nil
}

// backupStatus reads the CronJob and its Jobs, of which Kubernetes keeps the last failed one.
func (o Observation) backupStatus() appv1.BackupStatus {
	cronJob := object.Get[*batchv1.CronJob](o.Children, o.App.CronJobName(appv1.TaskBackup))
	if cronJob == nil || ptr.Deref(o.App.Spec.Backup, appv1.Backup{}).Save == nil {
		return appv1.BackupStatus{}
	}
	ended := o.endedRuns(cronJob, o.BackupJobs, func(job *batchv1.Job) bool { return job.Labels[appv1.LabelTask] == appv1.TaskBackup })
	status := appv1.BackupStatus{LastSuccess: ended.lastSuccess, LastFailure: ended.lastFailure, Failure: Truncate(ended.failure)}
	for _, job := range o.BackupJobs {
		if workload.JobEnd(job) == nil {
			status.Running = job.Name
		}
	}
	schedule, err := cron.ParseStandard("TZ=" + ptr.Deref(cronJob.Spec.TimeZone, "UTC") + " " + cronJob.Spec.Schedule)
	if err == nil && !ptr.Deref(cronJob.Spec.Suspend, false) {
		// A date that never comes, such as 31 February, has no next time.
		if next := schedule.Next(cmp.Or(status.LastSuccess, &cronJob.CreationTimestamp).Time); !next.IsZero() {
			status.OverdueAfter = new(metav1.NewTime(next.Add(o.App.Spec.Backup.Save.Timeout(appv1.BackupTimeout))))
		}
	}
	return status
}

// backupFindings are never faults: the app serves as well without a backup.
func (o Observation) backupFindings(cronJob *batchv1.CronJob) []finding {
	if cronJob.Name != o.App.CronJobName(appv1.TaskBackup) || ptr.Deref(o.App.Spec.Backup, appv1.Backup{}).Save == nil {
		return nil
	}
	for _, job := range o.BackupJobs {
		if cause := diagnose.Fault(nil, o.Pods[job.UID]); workload.JobEnd(job) == nil && cause != nil {
			return warn(appv1.WarningBackupFailing, "has a Job that cannot run. %s", cause.Message)
		}
	}
	switch status := o.backupStatus(); {
	case status.LastFailure != nil && (status.LastSuccess == nil || status.LastSuccess.Before(status.LastFailure)):
		return warn(appv1.WarningBackupFailing, "failed in its last run: %s", status.Failure)
	case ptr.Deref(cronJob.Spec.Suspend, false):
		return nil
	case status.OverdueAfter == nil:
		return warn(appv1.WarningBackupFailing, "has a schedule that never comes; correct spec.backup.schedule")
	case !o.Now.Before(status.OverdueAfter.Time):
		return warn(appv1.WarningBackupFailing, "is overdue; read: kubectl describe cronjob/%s", cronJob.Name)
	}
	return nil
}

// notRestoring comes before notStopped, since a restore stops an app whatever its spec says.
func notRestoring(o Observation) *Cause {
	switch r := o.Restore; {
	case r.Job == "":
		return nil
	case r.Failed:
		return &Cause{Phase: appv1.PhaseDegraded, Reason: appv1.ReasonRestoreFailed, Stalled: true, Message: fmt.Sprintf(
			"Job %s did not finish restoring the data, so no pod and no backup runs. To try again: kubectl appservice restore %s; "+
				"to start on the data as it is, add --abandon", r.Job, o.App.Name)}
	case o.RestoreObstacle != "":
		return diagnose.Progressing(appv1.ReasonRestoring, "Job "+r.Job+" restores the data once "+o.RestoreObstacle+" has stopped")
	}
	cause := &Cause{Phase: appv1.PhaseStopped, Reason: appv1.ReasonRestoring,
		Message: "Job " + o.Restore.Job + " is restoring the data, so no pods run until it has succeeded"}
	if slices.ContainsFunc(workload.All(o.Children), func(w *workload.Workload) bool { return w.Replicas > 0 }) {
		cause.Phase = appv1.PhaseProgressing
	}
	return cause
}
