package v1

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// WorkloadKind is a kind of object that runs pods.
//
// +kubebuilder:validation:Enum=Deployment;StatefulSet;DaemonSet;CronJob
type WorkloadKind string

// The kinds of workload.
const (
	WorkloadDeployment  WorkloadKind = "Deployment"
	WorkloadStatefulSet WorkloadKind = "StatefulSet"
	WorkloadDaemonSet   WorkloadKind = "DaemonSet"
	WorkloadCronJob     WorkloadKind = "CronJob"
)

// WorkloadKind returns the kind of the main process's workload.
func (s *AppServiceSpec) WorkloadKind() WorkloadKind {
	switch {
	case s.Workload != "":
		return s.Workload
	case s.CronJob != nil:
		return WorkloadCronJob
	default:
		return WorkloadDeployment
	}
}

// StatefulSet holds the settings that only a StatefulSet has.
type StatefulSet struct {
	// serviceName names the headless Service under which each pod has a name in DNS; by
	// default the app's first headless Service, or else its main one. The app need not
	// own it. It cannot be changed.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	ServiceName string `json:"serviceName,omitempty"`

	// podManagementPolicy is OrderedReady (the default) or Parallel. It cannot be changed.
	// +optional
	// +kubebuilder:validation:Enum=OrderedReady;Parallel
	PodManagementPolicy appsv1.PodManagementPolicyType `json:"podManagementPolicy,omitempty"`

	// updateStrategy is RollingUpdate or OnDelete, as on a StatefulSet. With a partition, the app is Ready
	// (Partitioned) once the pods above it are updated, but the revision is good only when all are.
	// +optional
	UpdateStrategy *appsv1.StatefulSetUpdateStrategy `json:"updateStrategy,omitempty"`
}

// DaemonSet holds the settings that only a DaemonSet has.
type DaemonSet struct {
	// updateStrategy is RollingUpdate or OnDelete, as on a DaemonSet.
	// +optional
	UpdateStrategy *appsv1.DaemonSetUpdateStrategy `json:"updateStrategy,omitempty"`
}

// CronJob runs a process on a schedule. A failed run shows in status, but does not
// make the app unready. What is left out has Kubernetes' default.
type CronJob struct {
	// schedule is in cron's form, such as "0 3 * * *" or "@daily". An interval such as "@every 6h" misses no run: once
	// it has passed, the run starts.
	// +required
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^(?<five_cron_fields_or_a_word_such_as_daily> *(@[a-z]+( [0-9a-z.]+)?|[^ =]+( +[^ =]+){4}) *)$`
	Schedule string `json:"schedule"`

	// timeZone is the schedule's, such as Europe/Paris; by default the control plane's.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// concurrencyPolicy says what happens when a run is due beside the last: Allow, Forbid or Replace.
	// +optional
	// +kubebuilder:validation:Enum=Allow;Forbid;Replace
	ConcurrencyPolicy batchv1.ConcurrencyPolicy `json:"concurrencyPolicy,omitempty"`

	// timeoutSeconds limits each run.
	// +optional
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds *int64 `json:"timeoutSeconds,omitempty"`

	// backoffLimit is how often a run's failed pod is tried again.
	// +optional
	// +kubebuilder:validation:Minimum=0
	BackoffLimit *int32 `json:"backoffLimit,omitempty"`

	// restartPolicy is the pods': Never (the default) or OnFailure.
	// +optional
	// +kubebuilder:validation:Enum=Never;OnFailure
	RestartPolicy corev1.RestartPolicy `json:"restartPolicy,omitempty"`

	// startingDeadlineSeconds is how late a run may still start. Without it, a run that fell due while the process was
	// stopped is skipped, unless that was in the last ten seconds; with no timeZone, this is worked out in UTC. It is
	// left out if it is no longer than an @every interval, as no run would start.
	// +optional
	// +kubebuilder:validation:Minimum=0
	StartingDeadlineSeconds *int64 `json:"startingDeadlineSeconds,omitempty"`

	// successfulJobsHistoryLimit is how many successful Jobs are kept.
	// +optional
	// +kubebuilder:validation:Minimum=0
	SuccessfulJobsHistoryLimit *int32 `json:"successfulJobsHistoryLimit,omitempty"`

	// failedJobsHistoryLimit is how many failed Jobs are kept. Status knows only of those.
	// +optional
	// +kubebuilder:validation:Minimum=0
	FailedJobsHistoryLimit *int32 `json:"failedJobsHistoryLimit,omitempty"`

	// ttlSecondsAfterFinished is how long a Job is kept once it has ended.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`

	// parallelism is how many pods of a run work at once.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Parallelism *int32 `json:"parallelism,omitempty"`

	// completions is how many pods of a run must succeed.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Completions *int32 `json:"completions,omitempty"`

	// jobLabels are put on each run's Job.
	// +optional
	JobLabels map[string]string `json:"jobLabels,omitempty"`

	// jobAnnotations are put on each run's Job.
	// +optional
	JobAnnotations map[string]string `json:"jobAnnotations,omitempty"`
}
