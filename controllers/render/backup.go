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
)

func backups(in input) []object.Config {
	backup := ptr.Deref(in.App.Spec.Backup, appv1.Backup{})
	var configs []object.Config
	if backup.Save != nil {
		save := in.cronJob(appv1.TaskBackup, backup.Save)
		// A stopped app may be half restored, and must not overwrite a good backup.
		idle := in.App.Spec.Stopped || in.Plan.ScaledToZero
		save.Spec.WithSchedule(backup.Schedule).WithTimeZone(cmp.Or(backup.TimeZone, "UTC")).WithSuspend(idle)
		switch pod := save.Spec.JobTemplate.Spec.Template.Spec; {
		case !in.main().TiedToNode || idle || in.main().CronJob != nil:
		case in.autoscaledToZero():
			// There is no pod to join, unless one comes before the backup starts.
			podAffinity(pod).WithPreferredDuringSchedulingIgnoredDuringExecution(
				corev1ac.WeightedPodAffinityTerm().WithWeight(100).WithPodAffinityTerm(in.besideTheApp()))
		default:
			podAffinity(pod).WithRequiredDuringSchedulingIgnoredDuringExecution(in.besideTheApp())
		}
		configs = append(configs, in.oneAtATime(save))
	}
	if backup.Restore != nil {
		// Only a template, from which a person starts a Job: GitOps would replay a declared restore.
		restore := in.cronJob(appv1.TaskRestore, backup.Restore)
		restore.Spec.WithSchedule("@yearly").WithSuspend(true)
		configs = append(configs, in.oneAtATime(restore))
	}
	return configs
}

// autoscaledToZero reports whether an autoscaler such as KEDA has left the main process no pod.
func (in input) autoscaledToZero() bool {
	main := in.main()
	live := in.Kept.Workloads[main.Workload]
	return main.Autoscaling != nil && main.Autoscaling.External && live != nil && live.Wanted == 0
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
			WithSpec(in.taskSpec(pod, purpose, task, appv1.BackupTimeout))))
}

// oneAtATime has the scheduler hold a backup or a restore back while another runs.
// A CronJob's own policy does not count the Jobs that people start from it.
func (in input) oneAtATime(cronJob *batchv1ac.CronJobApplyConfiguration) object.Config {
	others := selecting(map[string]string{appv1.LabelName: in.App.Name}).WithMatchExpressions(metav1ac.LabelSelectorRequirement().
		WithKey(appv1.LabelTask).WithOperator(metav1.LabelSelectorOpIn).WithValues(appv1.TaskBackup, appv1.TaskRestore))
	pod := cronJob.Spec.JobTemplate.Spec.Template.Spec
	pod.Affinity = cmp.Or(pod.Affinity, corev1ac.Affinity())
	pod.Affinity.PodAntiAffinity = cmp.Or(pod.Affinity.PodAntiAffinity, corev1ac.PodAntiAffinity())
	// All the nodes that could run it have one operating system, so that spans the cluster.
	pod.Affinity.PodAntiAffinity.WithRequiredDuringSchedulingIgnoredDuringExecution(
		corev1ac.PodAffinityTerm().WithTopologyKey(corev1.LabelOSStable).WithLabelSelector(others))
	return cronJob
}
