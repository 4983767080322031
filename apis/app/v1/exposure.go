package v1

import (
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// Ingress leads HTTP traffic to the main Service's first port.
type Ingress struct {
	// className names the IngressClass; by default the cluster's.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ClassName string `json:"className,omitempty"`

	// annotations are put on the Ingress, over childAnnotations.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('app.nebula.io/'))",message="keys under app.nebula.io/ are the operator's own: use another prefix"
	Annotations map[string]string `json:"annotations,omitempty"`

	// hosts are the host names to answer for; by default any.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^(?<a_lower_case_host_such_as_shop_example_com>(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$`
	Hosts []string `json:"hosts,omitempty"`

	// paths are the path prefixes to answer for; by default /.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.all(path, path.startsWith('/'))",message="each path must start with /"
	Paths []string `json:"paths,omitempty"`

	// tlsSecretName turns TLS on, with this Secret's certificate for all the
	// hosts.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	TLSSecretName string `json:"tlsSecretName,omitempty"`
}

// Route is a Gateway API HTTPRoute to the main Service's first port.
//
// +kubebuilder:validation:XValidation:rule="has(self.parentRefs) && self.parentRefs.size() > 0 || !has(self.hostnames) && !has(self.paths)",message="name a Gateway, such as parentRefs: [{name: public}]",fieldPath=".parentRefs"
type Route struct {
	// parentRefs name the Gateways to attach to.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	ParentRefs []gatewayv1.ParentReference `json:"parentRefs,omitempty"`

	// hostnames are the host names to answer for; by default the Gateway's.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^(?<a_lower_case_host_such_as_shop_example_com>(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$`
	Hostnames []string `json:"hostnames,omitempty"`

	// paths are the path prefixes to answer for; by default /.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.all(path, path.startsWith('/'))",message="each path must start with /"
	Paths []string `json:"paths,omitempty"`
}

// Enabled reports whether there is an Ingress. An empty block asks for none.
func (i *Ingress) Enabled() bool {
	return i != nil && (i.ClassName != "" || i.TLSSecretName != "" || len(i.Annotations)+len(i.Hosts)+len(i.Paths) > 0)
}

// Enabled reports whether there is a route. An empty block asks for none.
func (r *Route) Enabled() bool { return r != nil && len(r.ParentRefs) > 0 }
