package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// AppServiceClass holds defaults for the apps that name it. An edit of the
// defaults reaches those apps a few at a time, and halts at the first that it breaks.
//
// +genclient
// +genclient:nonNamespaced
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=appsvcclass
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:metadata:annotations="argocd.argoproj.io/sync-options=ServerSideApply=true"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Apps,type=integer,JSONPath=`.status.apps`
// +kubebuilder:printcolumn:name=Updated,type=integer,JSONPath=`.status.updated`
// +kubebuilder:printcolumn:name=Failed,type=integer,JSONPath=`.status.failed`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Skipped,type=integer,priority=1,JSONPath=`.status.skipped`
// +kubebuilder:printcolumn:name=Revision,type=string,priority=1,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name is also a label's value: use at most 63 characters"
type AppServiceClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is the defaults, and how an edit of them is rolled out.
	// +optional
	Spec AppServiceClassSpec `json:"spec,omitzero"`

	// status is how far the current defaults have come.
	// +optional
	// +kubebuilder:default={}
	Status AppServiceClassStatus `json:"status,omitzero"`
}

// AppServiceClassList is a list of AppServiceClasses.
//
// +kubebuilder:object:root=true
type AppServiceClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []AppServiceClass `json:"items"`
}

// AppServiceClassSpec is the defaults, and how an edit of them is rolled out.
type AppServiceClassSpec struct {
	// defaults fill the fields of the same names in each app's spec. The app's own value wins.
	// +optional
	Defaults *ClassDefaults `json:"defaults,omitempty"`

	// rollout says how an edit of the defaults reaches the apps.
	// +optional
	Rollout *ClassRollout `json:"rollout,omitempty"`
}

// ClassDefaults are the fields of an AppService's spec that a class can fill.
type ClassDefaults struct {
	// env comes before the app's own variables, which can refer to it.
	// +optional
	// +listType=map
	// +listMapKey=name
	Env []corev1.EnvVar `json:"env,omitempty"`

	// resources fill each request and limit that the main container, a process or a task lacks.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// securityContext fills the main container's, field by field.
	// +optional
	SecurityContext *corev1.SecurityContext `json:"securityContext,omitempty"`

	// imagePullPolicy says when the image is pulled.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// pod fills the pod around the main container.
	// +optional
	Pod *ClassPod `json:"pod,omitempty"`

	// childLabels are put on every child's own metadata. They never restart pods.
	// +optional
	ChildLabels map[string]string `json:"childLabels,omitempty"`

	// childAnnotations are put on every child's own metadata. They never restart pods.
	// +optional
	ChildAnnotations map[string]string `json:"childAnnotations,omitempty"`

	// ingress fills each Ingress that an app asks for. It never makes one.
	// +optional
	Ingress *ClassIngress `json:"ingress,omitempty"`

	// route fills the route of an app that asks for one. It never makes one.
	// +optional
	Route *ClassRoute `json:"route,omitempty"`

	// network limits the traffic of every app. An app leaves it by setting its profile to Open.
	// +optional
	Network *Network `json:"network,omitempty"`

	// monitoring fills the monitoring of an app that asks for it. It never turns it on.
	// +optional
	Monitoring *Monitoring `json:"monitoring,omitempty"`

	// disruptionBudget is the main process's, in a Deployment or a StatefulSet that has none of its own.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!has(self.name)",message="a class cannot name each app's budget: remove it",fieldPath=".name"
	DisruptionBudget *DisruptionBudget `json:"disruptionBudget,omitempty"`

	// rollout says how each app replaces its pods. Its strategy, canary and blueGreen
	// reach only Deployments that have no ReadWriteOnce claim.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`

	// notify is added to each app's destinations, unless the app gives an empty list.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=63
	Notify []string `json:"notify,omitempty"`
}

// ClassPod is the fields of an app's pod that a class can fill.
type ClassPod struct {
	// labels are added to each pod.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are added to each pod.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// securityContext fills the pod's, field by field.
	// +optional
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`

	// automountServiceAccountToken says whether the pods get a token for the Kubernetes API.
	// +optional
	AutomountServiceAccountToken *bool `json:"automountServiceAccountToken,omitempty"`

	// enableServiceLinks says whether the namespace's Services appear as environment variables.
	// +optional
	EnableServiceLinks *bool `json:"enableServiceLinks,omitempty"`

	// imagePullSecrets are added to the app's. Each app's namespace must have them.
	// +optional
	// +listType=map
	// +listMapKey=name
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// terminationGracePeriodSeconds is how long a pod may take to stop.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`

	// nodeSelector limits the pods to nodes with these labels.
	// +optional
	// +mapType=atomic
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// affinity fills each of nodeAffinity, podAffinity and podAntiAffinity that the app lacks.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// tolerations are those of an app that lists none of its own.
	// +optional
	// +listType=atomic
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// topologySpreadConstraints spread the pods over zones or nodes.
	// +optional
	// +listType=map
	// +listMapKey=topologyKey
	// +listMapKey=whenUnsatisfiable
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// priorityClassName names the pods' PriorityClass.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// runtimeClassName names the pods' RuntimeClass.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	RuntimeClassName *string `json:"runtimeClassName,omitempty"`

	// schedulerName names the scheduler that places the pods.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	SchedulerName string `json:"schedulerName,omitempty"`
}

// ClassIngress is the fields of an app's Ingresses that a class can fill.
type ClassIngress struct {
	// className names the IngressClass.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ClassName string `json:"className,omitempty"`

	// labels are put on each Ingress.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are put on each Ingress.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// tlsSecretName turns TLS on for each Ingress that has neither rules nor tls.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	TLSSecretName string `json:"tlsSecretName,omitempty"`
}

// ClassRoute is the fields of an app's route that a class can fill.
type ClassRoute struct {
	// parentRefs name the Gateways, for a route that names none.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	ParentRefs []gatewayv1.ParentReference `json:"parentRefs,omitempty"`

	// labels are put on the HTTPRoute.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are put on the HTTPRoute.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ClassRollout says how an edit of a class's defaults reaches its apps.
type ClassRollout struct {
	// maxConcurrent is how many apps may be changing at once: a number, or a percentage
	// of the class's apps, which is rounded up. By default it is 10%.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$`
	// +kubebuilder:validation:XValidation:rule="self != 0 && self != '0%' && self != '00%'",message="would never move an app: give at least 1, or set paused"
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`

	// waves order the apps. Each belongs to the first wave that selects it, and the
	// rest come last. A wave begins when those before it have ended.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Waves []ClassWave `json:"waves,omitempty"`

	// paused lets no further app begin to change. Those that have begun go on.
	// +optional
	Paused bool `json:"paused,omitempty"`
}

// ClassWave is a group of apps that change before those of later waves.
type ClassWave struct {
	// selector selects apps by the AppService's own labels.
	// +required
	Selector metav1.LabelSelector `json:"selector"`
}
