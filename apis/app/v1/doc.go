// Package v1 is the AppService API.
//
// +groupName=app.nebula.io
// +kubebuilder:object:generate=true
// +kubebuilder:ac:generate=true
// +kubebuilder:ac:output:package="../../../applyconfig"
package v1
