package v1

import (
	networkingv1 "k8s.io/api/networking/v1"
)

// Network limits the app's traffic with a NetworkPolicy. The cluster's network
// plugin must enforce policies.
type Network struct {
	// profile is Open (the default: no policy), Namespace (only the app's namespace may call it) or Isolated (nothing
	// in or out, but for DNS and the app's own pods). DNS is port 53 on any address.
	// +optional
	Profile NetworkProfile `json:"profile,omitempty"`

	// allowFrom may call the app as well.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	AllowFrom []Peer `json:"allowFrom,omitempty"`

	// allowTo may be called by the app as well. Under Namespace, giving any limits
	// the app to these, DNS and its own namespace.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	AllowTo []Peer `json:"allowTo,omitempty"`
}

// Enabled reports whether there is a policy.
func (n *Network) Enabled() bool { return n != nil && n.Profile != "" && n.Profile != NetworkOpen }

// NetworkProfile says what traffic is allowed before any exception.
//
// +kubebuilder:validation:Enum=Open;Namespace;Isolated
type NetworkProfile string

// The network profiles.
const (
	NetworkOpen      NetworkProfile = "Open"
	NetworkNamespace NetworkProfile = "Namespace"
	NetworkIsolated  NetworkProfile = "Isolated"
)

// Peer is the other end of allowed traffic. With only ports, it is anyone.
//
// +kubebuilder:validation:XValidation:rule="!has(self.cidr) || !has(self.app) && !has(self.__namespace__)",message="cidr cannot be combined with app or namespace: make them separate entries"
// +kubebuilder:validation:XValidation:rule="has(self.app) || has(self.__namespace__) || has(self.cidr) || has(self.ports) && self.ports.size() > 0 || has(self.podLabels) || has(self.namespaceLabels)",message="give an app, a namespace, a cidr or ports, or podLabels or namespaceLabels"
// +kubebuilder:validation:XValidation:rule="!has(self.podLabels) || !(has(self.app) || has(self.cidr))",message="podLabels cannot be combined with app or cidr: make them separate entries"
// +kubebuilder:validation:XValidation:rule="!has(self.namespaceLabels) || !(has(self.app) || has(self.cidr) || has(self.__namespace__))",message="namespaceLabels cannot be combined with app, namespace or cidr: make them separate entries"
type Peer struct {
	// app names an AppService, in this app's namespace unless namespace is given. Its pods are selected by its
	// selectorLabels or, if the operator cannot see it, by app: <name>.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	App string `json:"app,omitempty"`

	// namespace stands for all of its pods, unless app or podLabels is given.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	Namespace string `json:"namespace,omitempty"`

	// podLabels select any pods, in this app's namespace unless namespace or namespaceLabels is given.
	// +optional
	// +mapType=atomic
	// +kubebuilder:validation:MinProperties=1
	PodLabels map[string]string `json:"podLabels,omitempty"`

	// namespaceLabels select namespaces, and all of their pods unless podLabels is given.
	// +optional
	// +mapType=atomic
	// +kubebuilder:validation:MinProperties=1
	NamespaceLabels map[string]string `json:"namespaceLabels,omitempty"`

	// cidr is a range of addresses, such as 192.0.2.0/24.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Format=cidr
	CIDR string `json:"cidr,omitempty"`

	// ports limit the traffic to these ports of the pod that is called; by default
	// any.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Ports []networkingv1.NetworkPolicyPort `json:"ports,omitempty"`
}
