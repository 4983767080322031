package v1

import (
	corev1 "k8s.io/api/core/v1"
)

// Pod is the pod around the main container. Beside labels, annotations and
// extraContainers, its fields are those of a core/v1 PodSpec.
//
// +kubebuilder:validation:XValidation:rule="!has(self.extraContainers) || !has(self.initContainers) || self.extraContainers.all(c, self.initContainers.all(i, i.name != c.name))",message="an init container and an extra container have the same name: rename one",fieldPath=".extraContainers"
type Pod struct {
	// labels are added to the selector's labels on each pod.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('app.nebula.io/'))",message="keys under app.nebula.io/ are the operator's own: use another prefix"
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are put on each pod.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('app.nebula.io/'))",message="keys under app.nebula.io/ are the operator's own: use another prefix"
	Annotations map[string]string `json:"annotations,omitempty"`

	// extraContainers run beside the main container, and are listed after it. One with no image has its process's.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	ExtraContainers []corev1.Container `json:"extraContainers,omitempty"`

	// initContainers run in order before the main container starts. One with no image has its process's.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	InitContainers []corev1.Container `json:"initContainers,omitempty"`

	// volumes can be mounted by any of the containers.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	Volumes []corev1.Volume `json:"volumes,omitempty"`

	// serviceAccountName is the identity that the pods run as.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// automountServiceAccountToken says whether the pods get a token for the
	// Kubernetes API.
	// +optional
	AutomountServiceAccountToken *bool `json:"automountServiceAccountToken,omitempty"`

	// securityContext holds the user, groups and other privileges of all the
	// containers.
	// +optional
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`

	// imagePullSecrets hold the credentials for pulling images.
	// +optional
	// +listType=map
	// +listMapKey=name
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// terminationGracePeriodSeconds is how long a pod may take to stop, the
	// preStop sleep included. At 5 or less there is no default sleep.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`

	// nodeSelector limits the pods to nodes with these labels.
	// +optional
	// +mapType=atomic
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// nodeName binds the pods to one node, past the scheduler.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	NodeName string `json:"nodeName,omitempty"`

	// affinity draws the pods to, or keeps them from, nodes and other pods.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// tolerations let the pods run on tainted nodes.
	// +optional
	// +listType=atomic
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// topologySpreadConstraints spread the pods over zones or nodes.
	// +optional
	// +listType=map
	// +listMapKey=topologyKey
	// +listMapKey=whenUnsatisfiable
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// schedulerName names the scheduler that places the pods.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	SchedulerName string `json:"schedulerName,omitempty"`

	// schedulingGates hold each pod until some controller removes them.
	// +optional
	// +listType=map
	// +listMapKey=name
	SchedulingGates []corev1.PodSchedulingGate `json:"schedulingGates,omitempty"`

	// schedulingGroup names the group with which the pods are scheduled.
	// +optional
	SchedulingGroup *corev1.PodSchedulingGroup `json:"schedulingGroup,omitempty"`

	// priorityClassName names the pods' PriorityClass.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// priority must, if given, equal the PriorityClass's value.
	// +optional
	Priority *int32 `json:"priority,omitempty"`

	// preemptionPolicy says whether the pods may displace those of lower priority.
	// +optional
	PreemptionPolicy *corev1.PreemptionPolicy `json:"preemptionPolicy,omitempty"`

	// evictionResponders name the controllers that handle a request to evict a
	// pod.
	// +optional
	// +listType=map
	// +listMapKey=name
	EvictionResponders []corev1.EvictionResponder `json:"evictionResponders,omitempty"`

	// runtimeClassName names the pods' RuntimeClass.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	RuntimeClassName *string `json:"runtimeClassName,omitempty"`

	// overhead must, if given, equal the RuntimeClass's overhead.
	// +optional
	Overhead corev1.ResourceList `json:"overhead,omitempty"`

	// os names the operating system that the containers need.
	// +optional
	OS *corev1.PodOS `json:"os,omitempty"`

	// resources are requests and limits for the pod as a whole.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// resourceClaims ask for devices by dynamic resource allocation.
	// +optional
	// +listType=map
	// +listMapKey=name
	ResourceClaims []corev1.PodResourceClaim `json:"resourceClaims,omitempty"`

	// readinessGates are further conditions that a pod needs in order to be ready.
	// +optional
	// +listType=atomic
	ReadinessGates []corev1.PodReadinessGate `json:"readinessGates,omitempty"`

	// dnsPolicy says where the pods' DNS settings come from.
	// +optional
	// +kubebuilder:validation:Enum=ClusterFirst;ClusterFirstWithHostNet;Default;None
	DNSPolicy corev1.DNSPolicy `json:"dnsPolicy,omitempty"`

	// dnsConfig adds name servers, search domains and resolver options.
	// +optional
	DNSConfig *corev1.PodDNSConfig `json:"dnsConfig,omitempty"`

	// hostAliases are added to /etc/hosts.
	// +optional
	// +listType=map
	// +listMapKey=ip
	HostAliases []corev1.HostAlias `json:"hostAliases,omitempty"`

	// hostname is each pod's host name.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Hostname string `json:"hostname,omitempty"`

	// hostnameOverride is the host name that a pod sees, whatever its name in DNS.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	HostnameOverride *string `json:"hostnameOverride,omitempty"`

	// subdomain names the headless Service under which the pods appear in DNS.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Subdomain string `json:"subdomain,omitempty"`

	// setHostnameAsFQDN makes the host name the fully qualified one.
	// +optional
	SetHostnameAsFQDN *bool `json:"setHostnameAsFQDN,omitempty"`

	// enableServiceLinks says whether the namespace's Services appear as
	// environment variables.
	// +optional
	EnableServiceLinks *bool `json:"enableServiceLinks,omitempty"`

	// hostNetwork shares the node's network.
	// +optional
	HostNetwork *bool `json:"hostNetwork,omitempty"`

	// hostPID shares the node's process IDs.
	// +optional
	HostPID *bool `json:"hostPID,omitempty"`

	// hostIPC shares the node's IPC namespace.
	// +optional
	HostIPC *bool `json:"hostIPC,omitempty"`

	// hostUsers shares the node's user IDs; false gives each pod its own.
	// +optional
	HostUsers *bool `json:"hostUsers,omitempty"`

	// shareProcessNamespace lets the containers see each other's processes.
	// +optional
	ShareProcessNamespace *bool `json:"shareProcessNamespace,omitempty"`
}

// WritesClaim reports whether the pod's own volumes include a writable claim.
func (p Pod) WritesClaim() bool {
	for _, volume := range p.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil && !claim.ReadOnly {
			return true
		}
	}
	return false
}

// ServiceAccount gives the app an identity of its own.
//
// +kubebuilder:validation:XValidation:rule="!has(self.annotations) || has(self.create) && self.create",message="annotations need a ServiceAccount to go on: set create to true",fieldPath=".create"
type ServiceAccount struct {
	// create makes a ServiceAccount and runs the pods as it. It is named
	// pod.serviceAccountName, or else like the app.
	// +optional
	Create bool `json:"create,omitempty"`

	// annotations are put on the ServiceAccount, to bind a cloud identity for
	// example.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('app.nebula.io/'))",message="keys under app.nebula.io/ are the operator's own: use another prefix"
	Annotations map[string]string `json:"annotations,omitempty"`
}
