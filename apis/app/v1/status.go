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

	// observedCommands is a hash of the annotations, such as app.nebula.io/retry, that this status has seen.
	// +optional
	ObservedCommands string `json:"observedCommands,omitempty"`

	// phase sums up the conditions in a word: Pending, Progressing, Ready,
	// Degraded, Paused, Stopped or Terminating.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// message is the Ready condition's message: the root cause, when not ready.
	// +optional
	Message string `json:"message,omitempty"`

	// replicas counts the main workload's pods, old and new. Neither it nor the
	// other counts include canary pods.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`

	// readyReplicas counts the pods that pass their readiness probes.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`

	// availableReplicas counts the pods that have been ready for long enough.
	// +optional
	AvailableReplicas int32 `json:"availableReplicas,omitempty"`

	// updatedReplicas counts the pods that run the main workload's template,
	// which is the last good one while a release is held or has failed.
	// +optional
	UpdatedReplicas int32 `json:"updatedReplicas,omitempty"`

	// replicaSummary is ready and wanted pods, such as "2/3", for the column REPLICAS. Ready pods that run another image
	// than spec.image are counted apart: "0/3 (+3 old)".
	// +optional
	ReplicaSummary string `json:"replicaSummary,omitempty"`

	// selector selects the app's pods, in the form that `kubectl get -l` takes.
	// +optional
	Selector string `json:"selector,omitempty"`

	// url is where the app is reached: through its Ingress, else its route, else its Service. A route counts as https
	// if its sectionName starts with https or its port is 443. A Service's address starts with tcp:// unless its port
	// is known to speak HTTP: by its name or appProtocol or, for spec.port, by an HTTP probe, an Ingress, a route or a
	// customary number such as 80 or 8080.
	// +optional
	URL string `json:"url,omitempty"`

	// currentImage is the image that was last fully rolled out, which the column SERVING shows.
	// +optional
	CurrentImage string `json:"currentImage,omitempty"`

	// processes has a line for each process, the main one first, in an app that has
	// further processes or is a CronJob.
	// +optional
	// +listType=map
	// +listMapKey=name
	Processes []ProcessStatus `json:"processes,omitempty"`

	// processSummary is ready and wanted processes, such as "2/3", for display.
	// +optional
	ProcessSummary string `json:"processSummary,omitempty"`

	// class is the revision of spec.appServiceClassName that the app has.
	// +optional
	Class *ClassPin `json:"class,omitempty"`

	// companions has a line for each companion that the class gives the app.
	// +optional
	// +listType=atomic
	Companions []CompanionStatus `json:"companions,omitempty"`

	// frozenUntil is when the freeze of the app, or of its class, ends.
	// +optional
	FrozenUntil *metav1.Time `json:"frozenUntil,omitempty"`

	// release is how far the current pod template has come, in an app with a
	// hook, a canary, blueGreen, autoRollback, notify or a freeze.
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

	// warnings are what is missing or wrong besides the root cause, such as a load balancer with no address yet. A Ready app
	// can have them, as a cluster may have no load balancer, gateway or metrics server at all.
	// +optional
	// +listType=atomic
	Warnings []Warning `json:"warnings,omitempty"`

	// conditions are Ready, Available, Reconciling and Stalled.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ProcessStatus is how one process is doing.
type ProcessStatus struct {
	// name is the process's name, or main.
	// +required
	Name string `json:"name"`

	// workload is the kind and the name of what runs it, such as Deployment/shop-worker.
	// +required
	Workload string `json:"workload"`

	// ready is true if its workload is rolled out and not stopped. A failed run leaves it true.
	// +required
	Ready bool `json:"ready"`

	// replicas is how many pods it should have, unless it is scheduled.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`

	// readyReplicas counts its pods that pass their readiness probes.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`

	// image is that of its workload, which is the last good one while a release is held.
	// +optional
	Image string `json:"image,omitempty"`

	// reason says in one word why it is not ready.
	// +optional
	Reason string `json:"reason,omitempty"`

	// message says why it is not ready.
	// +optional
	Message string `json:"message,omitempty"`

	// lastSuccess is when a scheduled process last ended well.
	// +optional
	LastSuccess *metav1.Time `json:"lastSuccess,omitempty"`

	// lastFailure is when its last failed Job ended.
	// +optional
	LastFailure *metav1.Time `json:"lastFailure,omitempty"`

	// failedJob names a Job that cannot run, or that failed with no success since.
	// +optional
	FailedJob string `json:"failedJob,omitempty"`

	// failure says what is wrong with that Job.
	// +optional
	Failure string `json:"failure,omitempty"`
}

// CompanionStatus is how one companion is doing.
type CompanionStatus struct {
	// kind is its kind.
	// +required
	Kind string `json:"kind"`

	// name is its name.
	// +required
	Name string `json:"name"`

	// ready is true if it exists, and kstatus calls it current.
	// +required
	Ready bool `json:"ready"`

	// message says why it is not ready.
	// +optional
	Message string `json:"message,omitempty"`
}

// Warning is one thing that is missing or wrong in an app or in one of its objects.
type Warning struct {
	// kind is the kind of the object that it is about.
	// +required
	Kind string `json:"kind"`

	// name is that object's name.
	// +required
	Name string `json:"name"`

	// reason is the cause in one word, such as NoAddress.
	// +required
	Reason string `json:"reason"`

	// message says what is wrong and, where that is known, what to do.
	// +required
	Message string `json:"message"`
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
