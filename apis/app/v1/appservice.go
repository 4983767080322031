package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AppService describes one application. The operator creates what the
// application needs, keeps it so, and reports whether it is ready.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=appsvc
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Replicas,type=string,JSONPath=`.status.replicaSummary`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Image,type=string,JSONPath=`.spec.image`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Reason,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=URL,type=string,priority=1,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name also names the Service: use at most 63 lower-case letters, digits and '-', starting with a letter and not ending with '-'"
type AppService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is the application as it should be.
	// +required
	Spec AppServiceSpec `json:"spec"`

	// status is the application as the operator last saw it.
	// +optional
	// +kubebuilder:default={}
	Status AppServiceStatus `json:"status,omitzero"`
}

// AppServiceList is a list of AppServices.
//
// +kubebuilder:object:root=true
type AppServiceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []AppService `json:"items"`
}

// AppServiceSpec is the application as it should be.
type AppServiceSpec struct {
	// image is the main container's image, such as nginx:1.25.
	// +required
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^[^[:space:]]+$')",message="must name an image, with no spaces, such as nginx:1.25"
	Image string `json:"image"`

	// replicas is the number of pods. `kubectl scale appservice` sets it.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Maximum=2147483647
	// +kubebuilder:validation:XValidation:rule="self >= 1",message="must be at least 1; to run no pods, set spec.stopped to true"
	Replicas *int32 `json:"replicas,omitempty"`

	// port is the TCP port that the app listens on. It is named "http" and
	// exposed by a Service. An app with no port is a worker and has no Service.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port *int32 `json:"port,omitempty"`

	// defaults chooses what the operator fills in. V1 gives an app whose first
	// port is TCP a readiness probe, a 5 second preStop sleep and
	// maxUnavailable 0, so that a rollout drops no request. None adds nothing.
	// +optional
	// +kubebuilder:default=V1
	Defaults Defaults `json:"defaults,omitempty"`
}

// Defaults names a set of defaults. A set never changes once released, as that
// would restart every app that uses it.
//
// +kubebuilder:validation:Enum=V1;None
type Defaults string

// The sets of defaults.
const (
	DefaultsV1   Defaults = "V1"
	DefaultsNone Defaults = "None"
)
