package v1

import (
	appsv1 "k8s.io/api/apps/v1"
)

// Rollout says how a new pod template replaces the old.
//
// +kubebuilder:validation:XValidation:rule="!has(self.minReadySeconds) || self.minReadySeconds < (has(self.progressDeadlineSeconds) ? self.progressDeadlineSeconds : 600)",message="must be under progressDeadlineSeconds (by default 600): raise that",fieldPath=".minReadySeconds"
// +kubebuilder:validation:XValidation:rule="!has(self.blueGreen) || !has(self.canary) || !has(self.canary.steps)",message="a canary serves two versions at once, and blueGreen never does: remove one",fieldPath=".blueGreen"
type Rollout struct {
	// strategy is RollingUpdate or Recreate, as on a Deployment.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!has(self.type) || self.type in ['RollingUpdate', 'Recreate']",message="type must be RollingUpdate or Recreate"
	// +kubebuilder:validation:XValidation:rule="!has(self.rollingUpdate) || !has(self.type) || self.type != 'Recreate'",message="Recreate takes no rollingUpdate: remove one of the two"
	// +kubebuilder:validation:XValidation:rule="!has(self.rollingUpdate) || !has(self.rollingUpdate.maxSurge) || !has(self.rollingUpdate.maxUnavailable) || ![self.rollingUpdate.maxSurge, self.rollingUpdate.maxUnavailable].all(n, n == 0 || n == '0%')",message="maxSurge and maxUnavailable cannot both be 0: raise one"
	Strategy *appsv1.DeploymentStrategy `json:"strategy,omitempty"`

	// minReadySeconds is how long a pod must be ready before it counts as available. With autoRollback and no readiness
	// probe it is by default 5, or a third of the progress deadline if that is less, except under defaults None.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MinReadySeconds *int32 `json:"minReadySeconds,omitempty"`

	// progressDeadlineSeconds is how long a rollout may make no progress before it
	// is Stalled; by default 600.
	// +optional
	// +kubebuilder:validation:Minimum=1
	ProgressDeadlineSeconds *int32 `json:"progressDeadlineSeconds,omitempty"`

	// revisionHistoryLimit is how many old ReplicaSets are kept; by default 10.
	// +optional
	// +kubebuilder:validation:Minimum=0
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`

	// autoRollback goes back to the last good pod template when a new one passes its progress deadline. The spec stays as it
	// is. The app is RolledBack until the template changes or is retried. It does not act if a template crashes after it was
	// fully rolled out, or if only a promoted canary's pods serve.
	// +optional
	AutoRollback bool `json:"autoRollback,omitempty"`

	// canary tries each new pod template on a share of the traffic first. A first install has none. Canary pods cannot share a
	// ReadWriteOnce claim.
	// +optional
	Canary *Canary `json:"canary,omitempty"`

	// blueGreen moves all traffic at once, for an app that cannot serve two versions side by side. It needs a Deployment
	// with no canary or ReadWriteOnce claim. A rollback starts a full set of the earlier pods in the stable Deployment. Once
	// all are ready, the Services move to them at once, even with a route, and the others stop.
	// +optional
	BlueGreen *BlueGreen `json:"blueGreen,omitempty"`

	// rollbackWindow lets the spec return to one of so many earlier good revisions with no hook or canary.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=9
	RollbackWindow int32 `json:"rollbackWindow,omitempty"`

	// onConfigChange says how changed data of a ConfigMap or Secret reaches the pods. Release passes it through the hooks
	// and the canary, and Restart just rolls the pods. By default a ConfigMap's is a release, and a Secret's a restart. In a
	// freeze, with Release, a Secret's waits if a ConfigMap's is waiting too.
	// +optional
	OnConfigChange ConfigChangePolicy `json:"onConfigChange,omitempty"`

	// trafficDelaySeconds is how long the gateway or load balancer takes to follow a change of endpoints or of the route. A
	// release waits so long at each such change, so that no request gets a 503. By default a canary joins the route once it
	// has been ready for 3 seconds, and the other waits, such as before its pods stop, take 5.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=3600
	TrafficDelaySeconds *int32 `json:"trafficDelaySeconds,omitempty"`
}

// ConfigChangePolicy says how changed data of a ConfigMap or Secret reaches the pods.
//
// +kubebuilder:validation:Enum=Release;Restart
type ConfigChangePolicy string

// The policies for a change of config.
const (
	ConfigChangeRelease ConfigChangePolicy = "Release"
	ConfigChangeRestart ConfigChangePolicy = "Restart"
)
