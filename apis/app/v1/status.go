package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AppServiceStatus is the application as the operator last saw it. All of it
// can be worked out again from the cluster.
type AppServiceStatus struct {
	// observedGeneration is the metadata.generation that this status describes,
	// or -1 before the operator has seen the app.
	// +optional
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// phase sums up the conditions in a word: Pending, Progressing, Ready,
	// Degraded, Paused, Stopped or Terminating.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// message is the Ready condition's message: the root cause, when not ready.
	// +optional
	Message string `json:"message,omitempty"`

	// replicas counts the main Deployment's pods, old and new. Neither it nor the
	// other counts include canary pods.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`

	// readyReplicas counts the pods that pass their readiness probes.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`

	// availableReplicas counts the pods that have been ready for long enough.
	// +optional
	AvailableReplicas int32 `json:"availableReplicas,omitempty"`

	// updatedReplicas counts the pods that run the main Deployment's template,
	// which is the last good one while a release is held or has failed.
	// +optional
	UpdatedReplicas int32 `json:"updatedReplicas,omitempty"`

	// replicaSummary is ready and wanted pods, such as "2/3", for display.
	// +optional
	ReplicaSummary string `json:"replicaSummary,omitempty"`

	// selector selects the app's pods, in the form that `kubectl get -l` takes.
	// +optional
	Selector string `json:"selector,omitempty"`

	// url is where the app is reached: through its Ingress, else its route, else
	// its Service.
	// +optional
	URL string `json:"url,omitempty"`

	// currentImage is the image that was last fully rolled out.
	// +optional
	CurrentImage string `json:"currentImage,omitempty"`

	// release is how far the current pod template has come, in an app with a
	// preDeploy hook, a canary or autoRollback.
	// +optional
	Release *ReleaseStatus `json:"release,omitempty"`

	// autoscaling is the HorizontalPodAutoscaler's view, while the operator keeps
	// one.
	// +optional
	Autoscaling *AutoscalingStatus `json:"autoscaling,omitempty"`

	// verticalAutoscaling sets the recommended requests beside those in the spec.
	// +optional
	VerticalAutoscaling *VerticalAutoscalingStatus `json:"verticalAutoscaling,omitempty"`

	// selfHealing is what the checks of the pods have found.
	// +optional
	SelfHealing *SelfHealingStatus `json:"selfHealing,omitempty"`

	// backup is how the app's backups have gone.
	// +optional
	Backup *BackupStatus `json:"backup,omitempty"`

	// storage is the state of each claim.
	// +optional
	// +listType=map
	// +listMapKey=name
	Storage []StorageStatus `json:"storage,omitempty"`

	// conditions are Ready, Available, Reconciling and Stalled.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Phase sums up an app's conditions in a word.
type Phase string

// The phases of an app.
const (
	PhasePending     Phase = "Pending"
	PhaseProgressing Phase = "Progressing"
	PhaseReady       Phase = "Ready"
	PhaseDegraded    Phase = "Degraded"
	PhasePaused      Phase = "Paused"
	PhaseStopped     Phase = "Stopped"
	PhaseTerminating Phase = "Terminating"
)
