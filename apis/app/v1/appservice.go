package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AppService describes one application. The operator creates what the
// application needs, keeps it so, and reports whether it is ready.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=appsvc,categories=all
// +kubebuilder:selectablefield:JSONPath=`.status.phase`
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:metadata:annotations="argocd.argoproj.io/sync-options=ServerSideApply=true"
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Replicas,type=string,JSONPath=`.status.replicaSummary`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Image,type=string,JSONPath=`.spec.image`
// +kubebuilder:printcolumn:name=Serving,type=string,JSONPath=`.status.currentImage`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Reason,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=URL,type=string,priority=1,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name=Processes,type=string,priority=1,JSONPath=`.status.processSummary`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$')",message="metadata.name also names the Service: use at most 63 lower-case letters, digits and '-', starting with a letter and not ending with '-'"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.pod) || !has(self.spec.pod.extraContainers) || self.spec.pod.extraContainers.all(c, c.name != (has(self.spec.containerName) ? self.spec.containerName : self.metadata.name))",message="one has the main container's name: rename it, or set spec.containerName",fieldPath=".spec.pod.extraContainers"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.pod) || !has(self.spec.pod.initContainers) || self.spec.pod.initContainers.all(c, c.name != (has(self.spec.containerName) ? self.spec.containerName : self.metadata.name))",message="one has the main container's name: rename it, or set spec.containerName",fieldPath=".spec.pod.initContainers"
// +kubebuilder:validation:XValidation:rule="has(self.spec.selectorLabels) || !has(self.spec.pod) || !has(self.spec.pod.labels) || !('app' in self.spec.pod.labels) || self.spec.pod.labels['app'] == self.metadata.name",message="the label app selects the pods and must be the app's name: remove it, or set spec.selectorLabels",fieldPath=".spec.pod.labels"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.extraServices) || self.spec.extraServices.all(s, s.name != (has(self.spec.service) && has(self.spec.service.name) ? self.spec.service.name : self.metadata.name))",message="one has the main Service's name: rename it, or describe it under spec.service",fieldPath=".spec.extraServices"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.dependsOn) || self.spec.dependsOn.all(d, d.name != self.metadata.name)",message="an app cannot wait for itself: remove its own name",fieldPath=".spec.dependsOn"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.rollout) || !has(self.spec.rollout.canary) || !has(self.spec.route) || !has(self.spec.extraServices) || self.spec.extraServices.all(s, !(s.name.endsWith('-stable') || s.name.endsWith('-canary')) || s.name.substring(0, s.name.size() - 7) != self.metadata.name)",message="a canary with a route needs the names <app>-stable and <app>-canary: rename yours",fieldPath=".spec.extraServices"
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
