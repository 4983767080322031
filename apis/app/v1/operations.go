package v1

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Monitoring has prometheus-operator scrape the app, and alert on it.
type Monitoring struct {
	// port is the name or number of the port that serves metrics; by default the Service's first. If it is given, each
	// process that has a port of the same name is scraped too, by the ServiceMonitor <app>.processes. One whose
	// Service lacks the port gets the headless Service <app>-<process>-scrape.
	// +optional
	Port *intstr.IntOrString `json:"port,omitempty"`

	// path is where metrics are served; by default /metrics.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.startsWith('/')",message="must start with /"
	Path string `json:"path,omitempty"`

	// interval is the time between scrapes, such as 30s; by default Prometheus's.
	// +optional
	Interval *metav1.Duration `json:"interval,omitempty"`

	// alerts adds rules for an app that is down or not ready for long, a failed release, a
	// failed run and an overdue backup. They need Prometheus to scrape the operator.
	// +optional
	Alerts bool `json:"alerts,omitempty"`
}

// Enabled reports whether the app is monitored. An empty block asks for nothing.
func (m *Monitoring) Enabled() bool { return m != nil && *m != Monitoring{} }

// Backup saves the app's data on a schedule, by tasks of your own.
//
// +kubebuilder:validation:XValidation:rule="has(self.schedule) == has(self.save)",message="schedule and save go together: give both"
// +kubebuilder:validation:XValidation:rule="has(self.schedule) || !has(self.timeZone)",message="timeZone needs a schedule"
type Backup struct {
	// schedule is in cron's form, such as "0 3 * * *" or "@daily". No backup is scheduled while the app is stopped,
	// and two never run at once. One that is over five minutes late is skipped, unless the schedule is an interval
	// such as "@every 6h".
	// +optional
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="self.matches('^ *(@[a-z]+( [0-9a-z.]+)?|[^ =]+( +[^ =]+){4}) *$')",message="must be five cron fields, such as '0 3 * * *', or a word such as @daily"
	Schedule string `json:"schedule,omitempty"`

	// timeZone is the schedule's, such as Europe/Paris; by default UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// save runs on the schedule, beside the running app and with its volumes. With a ReadWriteOnce claim in storage,
	// it runs on the app's node.
	// +optional
	Save *Task `json:"save,omitempty"`

	// restore runs only on `kubectl appservice restore`, or as a Job that you make from the CronJob <app>-restore,
	// whose date never comes. The Job is suspended until no pod or other Job of the app is left. Two commands at once
	// share one Job, which the annotation app.nebula.io/restore names. After an interruption the command waits for
	// that Job, or only starts the app if it has succeeded.
	// +optional
	Restore *Task `json:"restore,omitempty"`
}

// BackupTimeout is the default time limit of a backup and of a restore.
const BackupTimeout = time.Hour

// BackupStatus is how the app's backups have gone.
type BackupStatus struct {
	// lastSuccess is when the last good backup ended.
	// +optional
	LastSuccess *metav1.Time `json:"lastSuccess,omitempty"`

	// lastFailure is when the last failed backup ended.
	// +optional
	LastFailure *metav1.Time `json:"lastFailure,omitempty"`

	// failure says how it failed, and which Job to read.
	// +optional
	Failure string `json:"failure,omitempty"`

	// running names the backup or restore Job that is under way.
	// +optional
	Running string `json:"running,omitempty"`

	// overdueAfter is the first scheduled time after the last good backup, plus the time limit.
	// +optional
	OverdueAfter *metav1.Time `json:"overdueAfter,omitempty"`
}

// SelfHealing replaces a pod that is ready but fails a check of the app's business.
// The operator must have been installed with selfHealing.enabled.
//
// +kubebuilder:validation:XValidation:rule="has(self.checks) || !has(self.__for__) && !has(self.keep)",message="give at least one check",fieldPath=".checks"
type SelfHealing struct {
	// checks each give one series per pod, with the label pod.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	Checks []Check `json:"checks,omitempty"`

	// for is how long a pod must keep failing; by default 1m.
	// +optional
	For *metav1.Duration `json:"for,omitempty"`

	// keep is how long an isolated pod stays, to be looked at; by default 1h. It stays under the app's network policy,
	// and the AppService becomes its controller, so a drain needs no --force and it is deleted with the app. A pod
	// that would go on working is deleted at once: one with a hostPort or hostNetwork, with no Service, or with only
	// ports named like metrics or http-metrics.
	// +optional
	Keep *metav1.Duration `json:"keep,omitempty"`
}

// Enabled reports whether pods are checked. An empty block asks for nothing.
func (s *SelfHealing) Enabled() bool { return s != nil && len(s.Checks) > 0 }

// SelfHealingStatus is what the checks have found.
type SelfHealingStatus struct {
	// message says what self-healing is doing, or why it holds back.
	// +optional
	Message string `json:"message,omitempty"`

	// failing are the pods that fail a check now. Their times survive a restart of the operator.
	// +optional
	// +listType=map
	// +listMapKey=pod
	Failing []FailingPod `json:"failing,omitempty"`

	// isolated names the pod that is being kept.
	// +optional
	Isolated string `json:"isolated,omitempty"`
}

// FailingPod is a pod that fails a check.
type FailingPod struct {
	// pod is its name.
	// +required
	Pod string `json:"pod"`

	// since is when it was first seen to fail.
	// +required
	Since metav1.Time `json:"since"`
}

// VerticalAutoscaling has a VerticalPodAutoscaler size the main container.
//
// +kubebuilder:validation:XValidation:rule="has(self.mode) || !has(self.minAllowed) && !has(self.maxAllowed) && !has(self.controlledResources)",message="is required: Recommend or Apply",fieldPath=".mode"
type VerticalAutoscaling struct {
	// mode is Recommend, which only reports, or Apply, which evicts pods to resize them.
	// +optional
	Mode VerticalMode `json:"mode,omitempty"`

	// minAllowed is the least that it may recommend. Write 500m here, not 0.5.
	// +optional
	MinAllowed corev1.ResourceList `json:"minAllowed,omitempty"`

	// maxAllowed is the most that it may recommend, written like minAllowed.
	// +optional
	MaxAllowed corev1.ResourceList `json:"maxAllowed,omitempty"`

	// controlledResources are those that it sizes; by default cpu and memory.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:items:Enum=cpu;memory
	ControlledResources []corev1.ResourceName `json:"controlledResources,omitempty"`
}

// Enabled reports whether there is a VerticalPodAutoscaler. An empty block asks for none.
func (v *VerticalAutoscaling) Enabled() bool { return v != nil && v.Mode != "" }

// VerticalMode says whether recommendations are acted on.
//
// +kubebuilder:validation:Enum=Recommend;Apply
type VerticalMode string

// The modes of vertical autoscaling.
const (
	VerticalRecommend VerticalMode = "Recommend"
	VerticalApply     VerticalMode = "Apply"
)

// VerticalAutoscalingStatus sets the recommendation beside the spec.
type VerticalAutoscalingStatus struct {
	// requests are the main container's, in the spec.
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`

	// recommended is what the VerticalPodAutoscaler would request.
	// +optional
	Recommended corev1.ResourceList `json:"recommended,omitempty"`

	// message says why there is no recommendation.
	// +optional
	Message string `json:"message,omitempty"`
}
