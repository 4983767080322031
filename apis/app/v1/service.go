package v1

import (
	corev1 "k8s.io/api/core/v1"
)

// Service is the app's main Service, to which the Ingress and the route lead.
type Service struct {
	// name is the Service's name; by default the app's.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",message="use lower-case letters, digits and '-', starting with a letter and not ending with '-'"
	Name string `json:"name,omitempty"`

	ServiceSettings `json:",inline"`
}

// ExtraService is a further Service of the app.
type ExtraService struct {
	// name is the Service's name.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",message="use lower-case letters, digits and '-', starting with a letter and not ending with '-'"
	Name string `json:"name"`

	ServiceSettings `json:",inline"`
}

// ServiceSettings describe a Service. Beside enabled, labels and annotations,
// they are the fields of a core/v1 ServiceSpec.
//
// +kubebuilder:validation:XValidation:rule="!has(self.clusterIP) || self.clusterIP != 'None' || !has(self.type) || self.type == 'ClusterIP'",message="a headless Service must be of type ClusterIP: remove type or clusterIP",fieldPath=".clusterIP"
type ServiceSettings struct {
	// enabled can be false, which leaves the Service out. Otherwise it exists if it has a
	// port or is headless.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// labels are put on the Service, over childLabels.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('app.nebula.io/'))",message="keys under app.nebula.io/ are the operator's own: use another prefix"
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are put on the Service, over childAnnotations.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('app.nebula.io/'))",message="keys under app.nebula.io/ are the operator's own: use another prefix"
	Annotations map[string]string `json:"annotations,omitempty"`

	// type says from where the Service can be reached; by default ClusterIP.
	// +optional
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`

	// clusterIP is None for a headless Service, or a fixed address. Turning None
	// on or off replaces the Service.
	// +optional
	// +kubebuilder:validation:MaxLength=45
	// +kubebuilder:validation:Pattern=`^(?<None_or_an_IP_address>None|[0-9a-fA-F]*[.:][0-9a-fA-F.:]+|)$`
	ClusterIP string `json:"clusterIP,omitempty"`

	// ports are exposed instead of the main container's ports.
	// +optional
	// +listType=map
	// +listMapKey=port
	// +listMapKey=protocol
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(p, p.port >= 1 && p.port <= 65535)",message="each port must be from 1 to 65535"
	// +kubebuilder:validation:XValidation:rule="self.size() < 2 || self.all(p, has(p.name))",message="a Service with several ports needs a name for each"
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:XValidation:rule="self.all(p, !has(p.name) || self.exists_one(q, has(q.name) && q.name == p.name))",message="two ports have the same name: rename one"
	Ports []corev1.ServicePort `json:"ports,omitempty"`

	// selector selects the pods, instead of the app's selector labels.
	// +optional
	// +mapType=atomic
	Selector map[string]string `json:"selector,omitempty"`

	// sessionAffinity can be ClientIP, which sends each client to one pod.
	// +optional
	// +kubebuilder:validation:Enum=None;ClientIP
	SessionAffinity corev1.ServiceAffinity `json:"sessionAffinity,omitempty"`

	// sessionAffinityConfig says for how long.
	// +optional
	SessionAffinityConfig *corev1.SessionAffinityConfig `json:"sessionAffinityConfig,omitempty"`

	// publishNotReadyAddresses includes pods that are not ready.
	// +optional
	PublishNotReadyAddresses *bool `json:"publishNotReadyAddresses,omitempty"`

	// internalTrafficPolicy can be Local, which keeps traffic from inside the
	// cluster on its node.
	// +optional
	// +kubebuilder:validation:Enum=Cluster;Local
	InternalTrafficPolicy *corev1.ServiceInternalTrafficPolicy `json:"internalTrafficPolicy,omitempty"`

	// externalTrafficPolicy can be Local, which keeps traffic from outside on its
	// node, and with it the client's address.
	// +optional
	// +kubebuilder:validation:Enum=Cluster;Local
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`

	// trafficDistribution prefers nearby pods, as with PreferClose.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	TrafficDistribution *string `json:"trafficDistribution,omitempty"`

	// ipFamilies lists IPv4, IPv6 or both, in order.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2
	IPFamilies []corev1.IPFamily `json:"ipFamilies,omitempty"`

	// ipFamilyPolicy says whether the Service is dual-stack.
	// +optional
	// +kubebuilder:validation:Enum=SingleStack;PreferDualStack;RequireDualStack
	IPFamilyPolicy *corev1.IPFamilyPolicy `json:"ipFamilyPolicy,omitempty"`

	// externalIPs are further addresses on which nodes accept its traffic.
	// +optional
	// +listType=atomic
	ExternalIPs []string `json:"externalIPs,omitempty"`

	// loadBalancerClass chooses the load balancer implementation.
	// +optional
	// +kubebuilder:validation:MaxLength=317
	LoadBalancerClass *string `json:"loadBalancerClass,omitempty"`

	// loadBalancerIP asks the load balancer for an address.
	// +optional
	// +kubebuilder:validation:MaxLength=45
	LoadBalancerIP string `json:"loadBalancerIP,omitempty"`

	// loadBalancerSourceRanges limit who may reach the load balancer.
	// +optional
	// +listType=atomic
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges,omitempty"`

	// allocateLoadBalancerNodePorts can be false, which gives a load balancer no
	// node ports.
	// +optional
	AllocateLoadBalancerNodePorts *bool `json:"allocateLoadBalancerNodePorts,omitempty"`

	// healthCheckNodePort is the node port on which a load balancer checks for
	// local pods.
	// +optional
	HealthCheckNodePort *int32 `json:"healthCheckNodePort,omitempty"`
}
