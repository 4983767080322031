package status

import (
	"cmp"
	"fmt"
	_ "time/tzdata" // the image has no zone files

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// backup starts from the earlier status, as Jobs are cleaned up before long.
func (o Observation) backup() *appv1ac.BackupStatusApplyConfiguration {
	cronJob := object.Get[*batchv1.CronJob](o.Children, o.App.CronJobName(appv1.TaskBackup))
	if cronJob == nil || ptr.Deref(o.App.Spec.Backup, appv1.Backup{}).Save == nil {
		return nil
	}
	status := ptr.Deref(o.App.Status.Backup, appv1.BackupStatus{})
	status.Running, status.OverdueAfter = "", nil
	status.LastSuccess = later(status.LastSuccess, cronJob.Status.LastSuccessfulTime)
	for _, job := range o.BackupJobs {
		switch end := workload.JobEnd(job); {
		case end == nil:
			status.Running = job.Name
		case job.Labels[appv1.LabelTask] != appv1.TaskBackup:
		case end.Type == batchv1.JobComplete:
			status.LastSuccess = later(status.LastSuccess, job.Status.CompletionTime)
		case status.LastFailure == nil || !end.LastTransitionTime.Before(status.LastFailure):
			status.LastFailure = &end.LastTransitionTime
			status.Failure = Truncate(fmt.Sprintf("%s; read: kubectl logs job/%s", HowJobFailed(job, o.Pods[job.UID]), job.Name))
		}
	}
	schedule, err := cron.ParseStandard("TZ=" + ptr.Deref(cronJob.Spec.TimeZone, "UTC") + " " + cronJob.Spec.Schedule)
	if err == nil && !ptr.Deref(cronJob.Spec.Suspend, false) {
		// A date that never comes, such as 31 February, has no next time.
		if next := schedule.Next(cmp.Or(status.LastSuccess, &cronJob.CreationTimestamp).Time); !next.IsZero() {
			status.OverdueAfter = new(metav1.NewTime(next.Add(o.App.Spec.Backup.Save.Timeout(appv1.BackupTimeout))))
		}
	}
	if status == (appv1.BackupStatus{}) {
		return nil
	}
	return object.Convert[appv1ac.BackupStatusApplyConfiguration](status)
}

func later(a, b *metav1.Time) *metav1.Time {
	if a == nil || a.Before(b) {
		return b
	}
	return a
}
