package render

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	batchv1ac "k8s.io/client-go/applyconfigurations/batch/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

const (
	// never is 31 February. A CronJob that someone resumes makes up for the last run that it has missed.
	never = "0 0 31 2 *"
	// backupDelay is how many seconds late a backup may start, and restoreDelay the least that Kubernetes can keep to.
	backupDelay, restoreDelay = 300, 10
)

func backups(in input) []object.Config {
	backup := ptr.Deref(in.App.Spec.Backup, appv1.Backup{})
	var configs []object.Config
	if backup.Save != nil {
		save := in.cronJob(appv1.TaskBackup, backup.Save)
		// A stopped app may be half restored, and must not overwrite a good backup.
		idle := in.App.Spec.Stopped || in.Plan.ScaledToZero
		save.Spec.WithSchedule(backup.Schedule).WithTimeZone(cmp.Or(backup.TimeZone, "UTC")).WithSuspend(idle)
		save.Spec.StartingDeadlineSeconds = workload.StartingDeadline(backup.Schedule, new(int64(backupDelay)))
		if in.App.Restoring {
			workload.FailAtOnce(save.Spec.JobTemplate.Spec)
		}
		switch pod := save.Spec.JobTemplate.Spec.Template.Spec; {
		case !in.main().TiedToNode || idle || in.main().CronJob != nil:
		case in.autoscaledToZero():
			// There is no pod to join, unless one comes before the backup starts.
			podAffinity(pod).WithPreferredDuringSchedulingIgnoredDuringExecution(
				corev1ac.WeightedPodAffinityTerm().WithWeight(100).WithPodAffinityTerm(in.besideTheApp()))
		default:
			podAffinity(pod).WithRequiredDuringSchedulingIgnoredDuringExecution(in.besideTheApp())
		}
		// A CronJob's own policy does not count the Jobs that people start from it.
		others := selecting(map[string]string{appv1.LabelName: in.App.Name}).WithMatchExpressions(metav1ac.LabelSelectorRequirement().
			WithKey(appv1.LabelTask).WithOperator(metav1.LabelSelectorOpIn).WithValues(appv1.TaskBackup, appv1.TaskRestore))
		configs = append(configs, neverBeside(save, others))
	}
	if backup.Restore != nil {
		// Only a template, from which a person starts a Job: GitOps would replay a declared restore.
		restore := in.cronJob(appv1.TaskRestore, backup.Restore)
		restore.Spec.WithSchedule(never).WithSuspend(true).WithStartingDeadlineSeconds(restoreDelay)
		// The operator resumes the Job once the app's pods are gone.
		restore.Spec.JobTemplate.Spec.WithSuspend(true)
		for _, selector := range in.Kept.PodSelectors(in.App) {
			neverBeside(restore, selecting(selector))
		}
		configs = append(configs, restore)
	}
	return configs
}

// autoscaledToZero reports whether an autoscaler such as KEDA has left the main process no pod.
func (in input) autoscaledToZero() bool {
	main := in.main()
	live := in.Kept.Workloads[main.Workload]
	return main.ScaledByOthers() && live != nil && live.Wanted == 0
}

func (in input) cronJob(purpose string, task *appv1.Task) *batchv1ac.CronJobApplyConfiguration {
	// The data belongs to the version that runs, not to one that a gate holds back.
	pod := revision.PodSpec(in.main())
	if in.Plan.Stable != nil {
		pod = object.Convert[corev1ac.PodSpecApplyConfiguration](in.Plan.Stable.Main().Spec)
	}
	return batchv1ac.CronJob(in.App.CronJobName(purpose), in.App.Namespace).WithSpec(batchv1ac.CronJobSpec().
		WithConcurrencyPolicy(batchv1.ForbidConcurrent).
		WithJobTemplate(batchv1ac.JobTemplateSpec().
			WithLabels(map[string]string{appv1.LabelName: in.App.Name, appv1.LabelTask: purpose, appv1.LabelVeleroExclude: "true"}).
			WithSpec(in.taskSpec(in.main(), pod, purpose, task, appv1.BackupTimeout))))
}

// neverBeside has the scheduler hold a CronJob's pod back while one of some others exists, and those while it does.
func neverBeside(cronJob *batchv1ac.CronJobApplyConfiguration, others *metav1ac.LabelSelectorApplyConfiguration) object.Config {
	pod := cronJob.Spec.JobTemplate.Spec.Template.Spec
	pod.Affinity = cmp.Or(pod.Affinity, corev1ac.Affinity())
	pod.Affinity.PodAntiAffinity = cmp.Or(pod.Affinity.PodAntiAffinity, corev1ac.PodAntiAffinity())
	// All the nodes that could run it have one operating system, so that spans the cluster.
	pod.Affinity.PodAntiAffinity.WithRequiredDuringSchedulingIgnoredDuringExecution(
		corev1ac.PodAffinityTerm().WithTopologyKey(corev1.LabelOSStable).WithLabelSelector(others))
	return cronJob
}

// Resumed returns the one field of a restore's Job that is the operator's.
func Resumed(job, namespace string) object.Config {
	return batchv1ac.Job(job, namespace).WithSpec(batchv1ac.JobSpec().WithSuspend(false))
}
