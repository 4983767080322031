package v1

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Autoscaling hands the number of pods to an autoscaler; replicas is then
// ignored. The count carries over, so turning it on stops no pod.
//
// +kubebuilder:validation:XValidation:rule="!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas <= self.maxReplicas",message="is over maxReplicas: lower it, or raise maxReplicas",fieldPath=".minReplicas"
// +kubebuilder:validation:XValidation:rule="has(self.maxReplicas) || has(self.external) && self.external || !(has(self.minReplicas) || has(self.targetCPUUtilization) || has(self.targetMemoryUtilization) || has(self.metrics) || has(self.behavior))",message="is required: give the most pods that the app may have",fieldPath=".maxReplicas"
// +kubebuilder:validation:XValidation:rule="!has(self.external) || !self.external || !(has(self.maxReplicas) || has(self.minReplicas) || has(self.targetCPUUtilization) || has(self.targetMemoryUtilization) || has(self.metrics) || has(self.behavior))",message="leaves the bounds and targets to your own autoscaler: remove them, or remove external",fieldPath=".external"
type Autoscaling struct {
	// name is the HorizontalPodAutoscaler's name, to adopt one; by default the workload's.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// external says that KEDA or your own HorizontalPodAutoscaler scales the
	// workload. The operator makes none, and uses replicas only to start the
	// app.
	// +optional
	External bool `json:"external,omitempty"`

	// minReplicas is the fewest pods; by default 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MinReplicas *int32 `json:"minReplicas,omitempty"`

	// maxReplicas is the most pods.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxReplicas int32 `json:"maxReplicas,omitempty"`

	// targetCPUUtilization is the average CPU use to aim for, in percent of the
	// request. With no target and no metrics it is 80.
	// +optional
	// +kubebuilder:validation:Minimum=1
	TargetCPUUtilization *int32 `json:"targetCPUUtilization,omitempty"`

	// targetMemoryUtilization is the average memory use to aim for, in percent of
	// the request.
	// +optional
	// +kubebuilder:validation:Minimum=1
	TargetMemoryUtilization *int32 `json:"targetMemoryUtilization,omitempty"`

	// metrics are further metrics to scale by.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Metrics []autoscalingv2.MetricSpec `json:"metrics,omitempty"`

	// behavior limits how fast the count rises and falls.
	// +optional
	Behavior *autoscalingv2.HorizontalPodAutoscalerBehavior `json:"behavior,omitempty"`
}

// Managed reports whether the operator makes a HorizontalPodAutoscaler.
func (a *Autoscaling) Managed() bool { return a != nil && a.MaxReplicas > 0 }

// Enabled reports whether an autoscaler, of any maker, decides the number of pods.
func (a *Autoscaling) Enabled() bool { return a.Managed() || a != nil && a.External }

// AutoscalingStatus is the HorizontalPodAutoscaler's view.
type AutoscalingStatus struct {
	// desiredReplicas is the number of pods that it last asked for.
	// +optional
	DesiredReplicas int32 `json:"desiredReplicas,omitempty"`

	// message says why it cannot scale, if it cannot.
	// +optional
	Message string `json:"message,omitempty"`
}

// DisruptionBudget limits how many pods a node drain may evict at once. Pods
// that are not ready can always be evicted. A DaemonSet takes only a number in minAvailable.
//
// +kubebuilder:validation:XValidation:rule="!has(self.maxUnavailable) || !has(self.minAvailable)",message="give maxUnavailable or minAvailable, not both"
type DisruptionBudget struct {
	// name is the PodDisruptionBudget's name, to adopt one; by default the workload's.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// maxUnavailable is how many pods may be down, as a number or a percentage.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// minAvailable is how many pods must stay up, as a number or a percentage. A DaemonSet's budget can only be a number
	// here, as Kubernetes cannot work out the other forms for it.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$`
	MinAvailable *intstr.IntOrString `json:"minAvailable,omitempty"`
}

// Enabled reports whether there is a budget. An empty block asks for none.
func (b *DisruptionBudget) Enabled() bool {
	return b != nil && (b.MaxUnavailable != nil || b.MinAvailable != nil)
}
