package v1

import (
	corev1 "k8s.io/api/core/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// ClassDefaults are the fields of an AppService's spec that a class can fill.
type ClassDefaults struct {
	// env comes before the app's own variables, which can refer to it. It wins over an app's envFrom.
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

	// pod fills the pod around the main container. A spread constraint with no labelSelector gets each process's own.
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

	// network limits the traffic of every app. An app leaves it by setting its profile to Open. An app's allowFrom or
	// allowTo replaces the class's.
	// +optional
	Network *Network `json:"network,omitempty"`

	// monitoring fills the monitoring of an app that asks for it. Only an option's turns it on.
	// +optional
	Monitoring *Monitoring `json:"monitoring,omitempty"`

	// disruptionBudget is the main process's, in a Deployment or a StatefulSet that has none of its own.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!has(self.name)",message="a class cannot name each app's budget: remove it",fieldPath=".name"
	DisruptionBudget *DisruptionBudget `json:"disruptionBudget,omitempty"`

	// rollout says how each app replaces its pods. Its strategy, canary and blueGreen reach only Deployments that have no
	// ReadWriteOnce claim, and the last two none whose strategy is Recreate. An app gets the canary's header and processes
	// if it can have them. One that gives only those takes the class's steps and checks.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`

	// notify is added to each app's destinations, unless the app gives an empty list.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=63
	Notify []string `json:"notify,omitempty"`

	// replicas is that of each Deployment or StatefulSet app that gives none. With a tool that uses neither server-side
	// apply nor kubectl apply, such as Helm 3, a 1 counts as none: scale the app to 2 and back.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Replicas *int32 `json:"replicas,omitempty"`

	// port is short for an entry of ports named http.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port *int32 `json:"port,omitempty"`

	// containerName is the main container's name.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	ContainerName string `json:"containerName,omitempty"`

	// ports are merged with the app's, which replace those of the same name or number. The one named http comes first, as do
	// a process's own.
	// +optional
	// +listType=map
	// +listMapKey=containerPort
	// +listMapKey=protocol
	// +kubebuilder:validation:MaxItems=100
	Ports []corev1.ContainerPort `json:"ports,omitempty"`

	// command is that of an app that gives none.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`

	// args are those of an app that gives neither command nor args.
	// +optional
	// +listType=atomic
	Args []string `json:"args,omitempty"`

	// workingDir is that of an app that gives none.
	// +optional
	WorkingDir string `json:"workingDir,omitempty"`

	// envFrom comes before the app's own.
	// +optional
	// +listType=atomic
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// resizePolicy is that of an app that gives none.
	// +optional
	// +listType=atomic
	ResizePolicy []corev1.ContainerResizePolicy `json:"resizePolicy,omitempty"`

	// restartPolicy is that of an app that gives none.
	// +optional
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy,omitempty"`

	// restartPolicyRules is that of an app that gives none.
	// +optional
	// +listType=atomic
	RestartPolicyRules []corev1.ContainerRestartRule `json:"restartPolicyRules,omitempty"`

	// volumeMounts are merged with the app's, by mountPath.
	// +optional
	// +listType=map
	// +listMapKey=mountPath
	// +kubebuilder:validation:MaxItems=128
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	// volumeDevices are merged with the app's, by devicePath.
	// +optional
	// +listType=map
	// +listMapKey=devicePath
	VolumeDevices []corev1.VolumeDevice `json:"volumeDevices,omitempty"`

	// readinessProbe is that of an app that gives none.
	// +optional
	ReadinessProbe *corev1.Probe `json:"readinessProbe,omitempty"`

	// livenessProbe is that of an app that gives none.
	// +optional
	LivenessProbe *corev1.Probe `json:"livenessProbe,omitempty"`

	// startupProbe is that of an app that gives none.
	// +optional
	StartupProbe *corev1.Probe `json:"startupProbe,omitempty"`

	// lifecycle fills each of postStart and preStop that the app lacks.
	// +optional
	Lifecycle *corev1.Lifecycle `json:"lifecycle,omitempty"`

	// terminationMessagePath is that of an app that gives none.
	// +optional
	TerminationMessagePath string `json:"terminationMessagePath,omitempty"`

	// terminationMessagePolicy is that of an app that gives none.
	// +optional
	// +kubebuilder:validation:Enum=File;FallbackToLogsOnError
	TerminationMessagePolicy corev1.TerminationMessagePolicy `json:"terminationMessagePolicy,omitempty"`

	// stdin is that of an app that gives none.
	// +optional
	Stdin *bool `json:"stdin,omitempty"`

	// stdinOnce is that of an app that gives none.
	// +optional
	StdinOnce *bool `json:"stdinOnce,omitempty"`

	// tty is that of an app that gives none.
	// +optional
	TTY *bool `json:"tty,omitempty"`

	// statefulSet fills that of an app whose workload is StatefulSet.
	// +optional
	StatefulSet *StatefulSet `json:"statefulSet,omitempty"`

	// daemonSet fills that of an app whose workload is DaemonSet.
	// +optional
	DaemonSet *DaemonSet `json:"daemonSet,omitempty"`

	// cronJob fills that of an app that runs on a schedule.
	// +optional
	CronJob *CronJob `json:"cronJob,omitempty"`

	// processes are merged with the app's, by name.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Processes []Process `json:"processes,omitempty"`

	// serviceAccount gives each app an identity of its own.
	// +optional
	ServiceAccount *ServiceAccount `json:"serviceAccount,omitempty"`

	// service fills the main Service. It cannot be a NodePort or a LoadBalancer.
	// +optional
	Service *Service `json:"service,omitempty"`

	// extraServices are merged with the app's, by name.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	ExtraServices []ExtraService `json:"extraServices,omitempty"`

	// configFiles are merged with the app's, by path.
	// +optional
	// +listType=map
	// +listMapKey=path
	// +kubebuilder:validation:MaxItems=128
	ConfigFiles []ConfigFile `json:"configFiles,omitempty"`

	// generatedSecrets are merged with the app's, by name.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	GeneratedSecrets []GeneratedSecret `json:"generatedSecrets,omitempty"`

	// restartOnConfigChange is that of an app that gives none.
	// +optional
	RestartOnConfigChange *bool `json:"restartOnConfigChange,omitempty"`

	// autoscaling reaches the main process of a Deployment or a StatefulSet.
	// +optional
	Autoscaling *Autoscaling `json:"autoscaling,omitempty"`

	// verticalAutoscaling fills the app's.
	// +optional
	VerticalAutoscaling *VerticalAutoscaling `json:"verticalAutoscaling,omitempty"`

	// storage is merged with the app's, by name.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Storage []Storage `json:"storage,omitempty"`

	// dependsOn is added to the app's.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	DependsOn []Dependency `json:"dependsOn,omitempty"`

	// hooks fill the app's. One with no command, args or image only fills an app's own.
	// +optional
	Hooks *Hooks `json:"hooks,omitempty"`

	// selfHealing reaches apps whose workload is Deployment.
	// +optional
	SelfHealing *SelfHealing `json:"selfHealing,omitempty"`

	// backup fills the app's.
	// +optional
	Backup *Backup `json:"backup,omitempty"`
}

// ClassPod fills the pod around an app's main container.
type ClassPod Pod

// ClassIngress is the fields of an app's Ingresses that a class can fill.
type ClassIngress struct {
	// className names the IngressClass.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ClassName string `json:"className,omitempty"`

	// hosts are those of an app's ingress that has neither hosts nor rules.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Hosts []string `json:"hosts,omitempty"`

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

	// hostnames are those of a route that has none.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Hostnames []string `json:"hostnames,omitempty"`

	// labels are put on the HTTPRoute.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are put on the HTTPRoute.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ProcessDefaults are the fields of an entry of processes that a class can fill.
type ProcessDefaults struct {
	// env fills that of each process.
	// +optional
	// +listType=map
	// +listMapKey=name
	Env []corev1.EnvVar `json:"env,omitempty"`

	// envFrom fills that of each process.
	// +optional
	// +listType=atomic
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// resources fills that of each process.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// port fills that of each process that is neither scheduled nor a hook.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port *int32 `json:"port,omitempty"`

	// ports fills that of each process that is neither scheduled nor a hook.
	// +optional
	// +listType=map
	// +listMapKey=containerPort
	// +listMapKey=protocol
	// +kubebuilder:validation:MaxItems=100
	Ports []corev1.ContainerPort `json:"ports,omitempty"`

	// readinessProbe fills that of each process that is neither scheduled nor a hook.
	// +optional
	ReadinessProbe *corev1.Probe `json:"readinessProbe,omitempty"`

	// livenessProbe fills that of each process that is neither scheduled nor a hook.
	// +optional
	LivenessProbe *corev1.Probe `json:"livenessProbe,omitempty"`

	// startupProbe fills that of each process that is neither scheduled nor a hook.
	// +optional
	StartupProbe *corev1.Probe `json:"startupProbe,omitempty"`

	// lifecycle fills that of each process that is neither scheduled nor a hook.
	// +optional
	Lifecycle *corev1.Lifecycle `json:"lifecycle,omitempty"`

	// volumeMounts fills that of each process.
	// +optional
	// +listType=map
	// +listMapKey=mountPath
	// +kubebuilder:validation:MaxItems=128
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	ProcessContainer `json:",inline"`

	// pod fills that of each process.
	// +optional
	Pod *ProcessPod `json:"pod,omitempty"`

	// omit is added to that of each process, which also leaves things out of these defaults.
	// +optional
	Omit *Omit `json:"omit,omitempty"`

	// replicas fills that of each process that is neither scheduled nor a hook.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`

	// autoscaling fills that of each process that is neither scheduled nor a hook.
	// +optional
	Autoscaling *Autoscaling `json:"autoscaling,omitempty"`

	// disruptionBudget fills that of each process that is neither scheduled nor a hook.
	// +optional
	DisruptionBudget *DisruptionBudget `json:"disruptionBudget,omitempty"`

	// service fills that of each process that is neither scheduled nor a hook.
	// +optional
	Service *Service `json:"service,omitempty"`

	// rollout fills that of each process that is neither scheduled nor a hook.
	// +optional
	Rollout *ProcessRollout `json:"rollout,omitempty"`

	// cronJob fills that of each scheduled process.
	// +optional
	CronJob *CronJob `json:"cronJob,omitempty"`

	// containerName fills that of each process.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	ContainerName string `json:"containerName,omitempty"`

	// childLabels fills that of each process.
	// +optional
	ChildLabels map[string]string `json:"childLabels,omitempty"`

	// childAnnotations fills that of each process.
	// +optional
	ChildAnnotations map[string]string `json:"childAnnotations,omitempty"`
}
