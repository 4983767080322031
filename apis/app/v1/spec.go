package v1

// AppServiceSpec is the application as it should be.
//
// +kubebuilder:validation:XValidation:rule="!has(self.port) || !has(self.ports)",message="give port or ports, not both",fieldPath=".port"
// +kubebuilder:validation:XValidation:rule="has(self.selectorLabels) == has(oldSelf.selectorLabels) && (!has(self.selectorLabels) || self.selectorLabels == oldSelf.selectorLabels)",message="cannot be changed, added or removed, as a Deployment's selector cannot: create a new AppService, or use pod.labels",fieldPath=".selectorLabels"
// +kubebuilder:validation:XValidation:rule="!has(self.selectorLabels) || !has(self.pod) || !has(self.pod.labels) || self.selectorLabels.all(key, !(key in self.pod.labels) || self.pod.labels[key] == self.selectorLabels[key])",message="a label has another value in selectorLabels: remove it here",fieldPath=".pod.labels"
// +kubebuilder:validation:XValidation:rule="!has(self.ingress) || !(has(self.ingress.hosts) || has(self.ingress.paths) || has(self.ingress.className) || has(self.ingress.tlsSecretName) || has(self.ingress.annotations)) || ((has(self.port) || has(self.ports) && self.ports.size() > 0) || has(self.service) && has(self.service.ports)) && (!has(self.service) || !has(self.service.enabled) || self.service.enabled) || has(self.ingress.rules) || has(self.ingress.defaultBackend) || has(self.appServiceClassName)",message="needs a Service to lead to: set spec.port, and leave the Service enabled",fieldPath=".ingress"
// +kubebuilder:validation:XValidation:rule="!has(self.route) || !has(self.route.parentRefs) || ((has(self.port) || has(self.ports) && self.ports.size() > 0) || has(self.service) && has(self.service.ports)) && (!has(self.service) || !has(self.service.enabled) || self.service.enabled) || has(self.route.rules) || has(self.appServiceClassName)",message="needs a Service to lead to: set spec.port, and leave the Service enabled",fieldPath=".route"
// +kubebuilder:validation:XValidation:rule="!has(self.extraServices) || (has(self.port) || has(self.ports) && self.ports.size() > 0) || self.extraServices.all(s, has(s.ports) || has(s.clusterIP) && s.clusterIP == 'None') || has(self.appServiceClassName)",message="one has no port: give it ports, or set spec.port",fieldPath=".extraServices"
// +kubebuilder:validation:XValidation:rule="!has(self.service) || !has(self.service.type) || self.service.type == 'ClusterIP' || has(self.service.ports) || (has(self.port) || has(self.ports) && self.ports.size() > 0) || has(self.appServiceClassName)",message="has no port: give it ports, or set spec.port",fieldPath=".service"
// +kubebuilder:validation:XValidation:rule="!has(self.storage) || !has(self.pod) || !has(self.pod.volumes) || self.storage.all(s, self.pod.volumes.all(v, v.name != s.name))",message="a name is also in pod.volumes: remove it there, as storage declares the volume itself",fieldPath=".storage"
// +kubebuilder:validation:XValidation:rule="!has(self.storage) || !has(self.volumeMounts) || self.storage.all(s, !has(s.mountPath) || self.volumeMounts.all(m, m.mountPath != s.mountPath))",message="a mountPath is also in volumeMounts: use each path once",fieldPath=".storage"
// +kubebuilder:validation:XValidation:rule="!has(self.configFiles) || !has(self.volumeMounts) || self.configFiles.all(f, self.volumeMounts.all(m, m.mountPath != f.path))",message="a path is also in volumeMounts: use each path once",fieldPath=".configFiles"
// +kubebuilder:validation:XValidation:rule="!has(self.configFiles) || !has(self.storage) || self.configFiles.all(f, self.storage.all(s, !has(s.mountPath) || s.mountPath != f.path))",message="a path is also a mountPath in storage: use each path once",fieldPath=".configFiles"
// +kubebuilder:validation:XValidation:rule="!has(self.configFiles) || (!has(self.storage) || self.storage.all(s, s.name != 'config-files')) && (!has(self.pod) || !has(self.pod.volumes) || self.pod.volumes.all(v, v.name != 'config-files'))",message="need the volume name config-files: rename your own volume",fieldPath=".configFiles"
// +kubebuilder:validation:XValidation:rule="!has(self.rollout) || !has(self.rollout.canary) || !has(self.rollout.canary.steps) || !has(self.storage) || self.storage.all(s, has(s.accessModes) && s.accessModes.exists(m, m == 'ReadWriteMany' || m == 'ReadOnlyMany'))",message="canary pods could not share a ReadWriteOnce claim with the stable ones: use ReadWriteMany, or autoRollback instead",fieldPath=".rollout.canary"
// +kubebuilder:validation:XValidation:rule="!has(self.verticalAutoscaling) || !has(self.verticalAutoscaling.mode) || self.verticalAutoscaling.mode != 'Apply' || !has(self.autoscaling) || !has(self.autoscaling.maxReplicas) || !['cpu', 'memory'].exists(r, (!has(self.verticalAutoscaling.controlledResources) || r in self.verticalAutoscaling.controlledResources) && (r == 'cpu' && (has(self.autoscaling.targetCPUUtilization) || !has(self.autoscaling.targetMemoryUtilization) && (!has(self.autoscaling.metrics) || self.autoscaling.metrics.size() == 0)) || r == 'memory' && has(self.autoscaling.targetMemoryUtilization) || has(self.autoscaling.metrics) && self.autoscaling.metrics.exists(m, has(m.resource) && m.resource.name == r || has(m.containerResource) && m.containerResource.name == r)))",message="Apply would fight autoscaling over the same resource: use Recommend, or leave that resource out of controlledResources",fieldPath=".verticalAutoscaling.mode"
// +kubebuilder:validation:XValidation:rule="!has(self.monitoring) || !(has(self.monitoring.port) || has(self.monitoring.path) || has(self.monitoring.interval)) || (has(self.port) || has(self.ports) && self.ports.size() > 0 || has(self.service) && has(self.service.ports)) && (!has(self.service) || !has(self.service.enabled) || self.service.enabled) || has(self.processes) || has(self.appServiceClassName)",message="needs a Service to scrape: set spec.port, and leave the Service enabled",fieldPath=".monitoring"
// +kubebuilder:validation:XValidation:rule="!has(self.workload) || self.workload == (has(oldSelf.workload) ? oldSelf.workload : has(oldSelf.cronJob) ? 'CronJob' : 'Deployment')",message="cannot be changed, as the new workload would replace every pod: create a new AppService",fieldPath=".workload"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.workload) || has(self.workload) || oldSelf.workload == (has(self.workload) ? self.workload : has(self.cronJob) ? 'CronJob' : 'Deployment')",message="cannot be changed, as the new workload would replace every pod: create a new AppService",fieldPath=".workload"
// +kubebuilder:validation:XValidation:rule="!has(self.workloadName) || has(oldSelf.workloadName) && self.workloadName == oldSelf.workloadName",message="cannot be changed, as the new workload would replace every pod: create a new AppService",fieldPath=".workloadName"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.workloadName) || has(self.workloadName)",message="cannot be removed, as the new workload would replace every pod: create a new AppService",fieldPath=".workloadName"
// +kubebuilder:validation:XValidation:rule="!has(self.cronJob) || has(oldSelf.cronJob)",message="cannot be added, as that changes the kind of workload: create a new AppService, or add a scheduled process to processes",fieldPath=".cronJob"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.cronJob) || has(self.cronJob)",message="cannot be removed, as that changes the kind of workload: create a new AppService, or set stopped",fieldPath=".cronJob"
// +kubebuilder:validation:XValidation:rule="!has(self.workload) || (self.workload == 'CronJob') == has(self.cronJob)",message="goes with workload CronJob, and only with that: correct one of the two",fieldPath=".cronJob"
// +kubebuilder:validation:XValidation:rule="!has(self.statefulSet) || has(self.workload) && self.workload == 'StatefulSet'",message="needs workload: StatefulSet",fieldPath=".statefulSet"
// +kubebuilder:validation:XValidation:rule="!has(self.daemonSet) || has(self.workload) && self.workload == 'DaemonSet'",message="needs workload: DaemonSet",fieldPath=".daemonSet"
// +kubebuilder:validation:XValidation:rule="!has(self.workload) || self.workload == 'Deployment' || !(has(self.rollout) && has(self.rollout.canary) && has(self.rollout.canary.steps))",message="only a Deployment can run two revisions side by side: remove it, and use autoRollback",fieldPath=".rollout.canary"
// +kubebuilder:validation:XValidation:rule="!has(self.workload) || self.workload == 'Deployment' || !(has(self.selfHealing) && has(self.selfHealing.checks))",message="only a Deployment replaces a pod that is taken out of service: remove it",fieldPath=".selfHealing"
// +kubebuilder:validation:XValidation:rule="!has(self.workload) || self.workload == 'Deployment' || !(has(self.rollout) && has(self.rollout.strategy))",message="is a Deployment's: use statefulSet.updateStrategy or daemonSet.updateStrategy",fieldPath=".rollout.strategy"
// +kubebuilder:validation:XValidation:rule="!has(self.workload) || self.workload != 'DaemonSet' || !(self.replicas > 1 || has(self.autoscaling))",message="a DaemonSet runs one pod on each node: remove replicas and autoscaling",fieldPath=".workload"
// +kubebuilder:validation:XValidation:rule="!has(self.cronJob) || !(self.replicas > 1 || has(self.autoscaling) || has(self.rollout) && has(self.rollout.canary) && has(self.rollout.canary.steps) || has(self.selfHealing) && has(self.selfHealing.checks) || has(self.rollout) && has(self.rollout.strategy) || has(self.disruptionBudget))",message="a scheduled app has no replicas, autoscaling, canary, selfHealing, strategy or disruptionBudget: remove them",fieldPath=".cronJob"
// +kubebuilder:validation:XValidation:rule="!has(self.workload) || self.workload != 'StatefulSet' || (has(self.statefulSet) && has(self.statefulSet.serviceName) ? self.statefulSet.serviceName : '-') == (has(oldSelf.statefulSet) && has(oldSelf.statefulSet.serviceName) ? oldSelf.statefulSet.serviceName : '-')",message="cannot be changed, as a StatefulSet's cannot: create a new AppService",fieldPath=".statefulSet.serviceName"
// +kubebuilder:validation:XValidation:rule="!has(self.workload) || self.workload != 'StatefulSet' || (has(self.statefulSet) && has(self.statefulSet.podManagementPolicy) ? self.statefulSet.podManagementPolicy : 'OrderedReady') == (has(oldSelf.statefulSet) && has(oldSelf.statefulSet.podManagementPolicy) ? oldSelf.statefulSet.podManagementPolicy : 'OrderedReady')",message="cannot be changed, as a StatefulSet's cannot: create a new AppService",fieldPath=".statefulSet.podManagementPolicy"
// +kubebuilder:validation:XValidation:rule="!has(self.workload) || self.workload != 'StatefulSet' || sets.equivalent((has(self.storage) ? self.storage.filter(s, has(s.perPod) && s.perPod).map(s, s.name) : []), (has(oldSelf.storage) ? oldSelf.storage.filter(s, has(s.perPod) && s.perPod).map(s, s.name) : []))",message="perPod entries cannot be added, renamed or removed, as a StatefulSet's claim templates cannot: create a new AppService",fieldPath=".storage"
// +kubebuilder:validation:XValidation:rule="!has(self.storage) || self.storage.all(s, !has(s.perPod) || !s.perPod || has(self.workload) && self.workload == 'StatefulSet')",message="perPod needs workload: StatefulSet",fieldPath=".storage"
// +kubebuilder:validation:XValidation:rule="!has(self.rollout) || !has(self.rollout.blueGreen) || !has(self.storage) || self.storage.all(s, has(s.accessModes) && s.accessModes.exists(m, m == 'ReadWriteMany' || m == 'ReadOnlyMany'))",message="new pods could not share a ReadWriteOnce claim with the old: use ReadWriteMany, or the Recreate strategy instead",fieldPath=".rollout.blueGreen"
// +kubebuilder:validation:XValidation:rule="!has(self.rollout) || !has(self.rollout.blueGreen) || !has(self.cronJob) && (!has(self.workload) || self.workload == 'Deployment')",message="only a Deployment can run two revisions side by side: remove it",fieldPath=".rollout.blueGreen"
// +kubebuilder:validation:XValidation:rule="!has(self.route) || has(self.route.parentRefs) && self.route.parentRefs.size() > 0 || !has(self.route.hostnames) && !has(self.route.paths) || has(self.appServiceClassName)",message="name a Gateway, such as parentRefs: [{name: public}]",fieldPath=".route.parentRefs"
// +kubebuilder:validation:XValidation:rule="!has(self.network) || has(self.network.profile) && self.network.profile != 'Open' || !has(self.network.allowFrom) && !has(self.network.allowTo) || has(self.appServiceClassName)",message="allowFrom and allowTo are exceptions to a profile: set it to Namespace or Isolated",fieldPath=".network.profile"
// +kubebuilder:validation:XValidation:rule="!has(self.classOptions) || self.classOptions.size() == 0 || has(self.appServiceClassName)",message="needs a class: set appServiceClassName, or remove it",fieldPath=".classOptions"
// +kubebuilder:validation:XValidation:rule="!has(self.classParameters) || self.classParameters.size() == 0 || has(self.appServiceClassName)",message="needs a class: set appServiceClassName, or remove it",fieldPath=".classParameters"
type AppServiceSpec struct {
	// image is the main container's image, such as nginx:1.25.
	// +required
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^[^[:space:]]+$')",message="must name an image, with no spaces, such as nginx:1.25"
	Image string `json:"image"`

	// replicas is the number of pods, at least 1; for none, set stopped.
	// `kubectl scale appservice` sets it.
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

	// appServiceClassName names the AppServiceClass that fills what this spec leaves out.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<lower_case_letters_digits_dots_and_hyphens>[a-z0-9]([-.a-z0-9]*[a-z0-9])?)$`
	AppServiceClassName string `json:"appServiceClassName,omitempty"`

	// classOptions turn options of the class on or off, by name. Naming an option or a parameter that only the class's
	// newest revision has takes that revision at once, unless the class is halted.
	// +optional
	// +kubebuilder:validation:MaxProperties=128
	ClassOptions map[string]bool `json:"classOptions,omitempty"`

	// classParameters give parameters of the class their values, by name. A value is only ever text.
	// +optional
	ClassParameters map[string]string `json:"classParameters,omitempty"`

	// defaults chooses what the operator fills in. V1 gives an app whose first port is TCP a readiness probe, a 5
	// second preStop sleep and, unless maxSurge is 0, maxUnavailable 0, so that a rollout drops no request. With a
	// claim in storage that only one node can mount, the strategy is Recreate instead. None adds nothing.
	// +optional
	// +kubebuilder:default=V1
	Defaults Defaults `json:"defaults,omitempty"`

	// containerName is the main container's name; by default the app's.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	ContainerName string `json:"containerName,omitempty"`

	// containerIndex is the main container's place among pod.extraContainers, to adopt
	// a workload in which it is not the first.
	// +optional
	// +kubebuilder:validation:Minimum=0
	ContainerIndex int32 `json:"containerIndex,omitempty"`

	Container `json:",inline"`

	// workload is the kind of object that runs the main process: Deployment, StatefulSet,
	// DaemonSet or CronJob. By default it is CronJob with a cronJob, and otherwise
	// Deployment. It cannot be changed.
	// +optional
	Workload WorkloadKind `json:"workload,omitempty"`

	// workloadName names the main process's workload, to adopt one whose name the app
	// cannot have. It cannot be changed.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^(?<lower_case_letters_digits_dots_and_hyphens>[a-z0-9]([-.a-z0-9]*[a-z0-9])?)$`
	WorkloadName string `json:"workloadName,omitempty"`

	// statefulSet holds the settings of workload StatefulSet. The operator counts its progress deadline, anew whenever
	// it changes the workload or a new pod becomes ready. Before Kubernetes 1.34, revisionHistoryLimit cannot change.
	// +optional
	StatefulSet *StatefulSet `json:"statefulSet,omitempty"`

	// daemonSet holds the settings of workload DaemonSet. Its progress deadline is counted as a StatefulSet's is. A
	// revision that fits no node has failed (NoNodes), unless it asks for the same nodes as one that has run; its
	// release then ends when nodes come.
	// +optional
	DaemonSet *DaemonSet `json:"daemonSet,omitempty"`

	// cronJob runs the main process on a schedule.
	// +optional
	CronJob *CronJob `json:"cronJob,omitempty"`

	// processes are further workloads, such as workers and scheduled jobs, that are released with the app. Their pods
	// are selected by app.nebula.io/name and app.nebula.io/process, and lack the main pods' selector labels, so no
	// Service, budget or autoscaler of another process matches them.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Processes []Process `json:"processes,omitempty"`

	// pod is the pod around the main container.
	// +optional
	Pod *Pod `json:"pod,omitempty"`

	// selectorLabels replace app: <name> as the labels of the pods and the
	// selector of every child. They cannot be changed, added or removed later.
	// +optional
	// +kubebuilder:validation:MinProperties=1
	// +mapType=atomic
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('app.nebula.io/'))",message="keys under app.nebula.io/ are the operator's own: use another prefix"
	SelectorLabels map[string]string `json:"selectorLabels,omitempty"`

	// childLabels are put on every child's own metadata. They never restart pods.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('app.nebula.io/'))",message="keys under app.nebula.io/ are the operator's own: use another prefix"
	ChildLabels map[string]string `json:"childLabels,omitempty"`

	// childAnnotations are put on every child's own metadata. They never restart
	// pods.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('app.nebula.io/'))",message="keys under app.nebula.io/ are the operator's own: use another prefix"
	ChildAnnotations map[string]string `json:"childAnnotations,omitempty"`

	// serviceAccount gives the app an identity of its own.
	// +optional
	ServiceAccount *ServiceAccount `json:"serviceAccount,omitempty"`

	// service changes the main Service. A new port or type keeps the cluster IP, and the node port of each port that
	// keeps its name.
	// +optional
	Service *Service `json:"service,omitempty"`

	// extraServices are further Services for the same pods.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	ExtraServices []ExtraService `json:"extraServices,omitempty"`

	// configFiles are files in the app's containers. A change rolls the app.
	// +optional
	// +listType=map
	// +listMapKey=path
	// +kubebuilder:validation:MaxItems=128
	ConfigFiles []ConfigFile `json:"configFiles,omitempty"`

	// generatedSecrets are Secrets with a random value, each made once. One that you have made yourself is used as it
	// is. A missing one is not made (SecretLost) if the annotation app.nebula.io/generated-secrets records it, if
	// Velero has restored the app, or if a claim of storage or a companion claim is older than the app. A claim that
	// only pod.volumes names does not count.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	GeneratedSecrets []GeneratedSecret `json:"generatedSecrets,omitempty"`

	// restartOnConfigChange rolls the app when the data changes in a ConfigMap or Secret that its containers or
	// volumes refer to; by default true. Creating or deleting an optional one counts, and changing labels or
	// annotations does not. Nor does making a Secret again with the same data, unless the operator is down at the
	// time.
	// +optional
	RestartOnConfigChange *bool `json:"restartOnConfigChange,omitempty"`

	// ingress exposes the app through an Ingress.
	// +optional
	Ingress *Ingress `json:"ingress,omitempty"`

	// extraIngresses are further Ingresses, with the fields of ingress. Each needs a name.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:XValidation:rule="has(self.name)",message="give each of extraIngresses a name",fieldPath=".name"
	ExtraIngresses []Ingress `json:"extraIngresses,omitempty"`

	// route exposes the app through a Gateway API HTTPRoute.
	// +optional
	Route *Route `json:"route,omitempty"`

	// autoscaling hands the number of pods to an autoscaler.
	// +optional
	Autoscaling *Autoscaling `json:"autoscaling,omitempty"`

	// verticalAutoscaling has a VerticalPodAutoscaler size the main container. Without its CRDs the pods run, but the
	// app is not Ready (APIMissing).
	// +optional
	VerticalAutoscaling *VerticalAutoscaling `json:"verticalAutoscaling,omitempty"`

	// disruptionBudget limits how many pods a node drain may evict at once.
	// +optional
	DisruptionBudget *DisruptionBudget `json:"disruptionBudget,omitempty"`

	// network limits the app's traffic, by one NetworkPolicy for the main pods and another, <app>.aside, for those of
	// Jobs and further processes.
	// +optional
	Network *Network `json:"network,omitempty"`

	// storage are volumes that outlive the app.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:XValidation:rule="self.all(s, !has(s.mountPath) || self.exists_one(t, has(t.mountPath) && t.mountPath == s.mountPath))",message="two have the same mountPath: use each path once"
	Storage []Storage `json:"storage,omitempty"`

	// dependsOn holds the app's first start until these AppServices are Available. After that they no longer matter, as the
	// annotation app.nebula.io/started notes.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	DependsOn []Dependency `json:"dependsOn,omitempty"`

	// hooks are Jobs that run during a release and before the deletion, with the main container's new image, env and mounts,
	// and its pod's init containers, identity and placement. The latest Job is kept, and the last that failed.
	// +optional
	Hooks *Hooks `json:"hooks,omitempty"`

	// rollout says how a new pod template replaces the old.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`

	// notify names the destinations that are told of releases, outages and failed backups.
	// Whoever installs the operator defines them.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=63
	Notify []string `json:"notify,omitempty"`

	// monitoring has prometheus-operator scrape the app, and alert on it. Without its CRDs the pods run, but the app
	// is not Ready (APIMissing).
	// +optional
	Monitoring *Monitoring `json:"monitoring,omitempty"`

	// selfHealing replaces a pod that is ready but fails a check of the app's business.
	// +optional
	SelfHealing *SelfHealing `json:"selfHealing,omitempty"`

	// backup saves the app's data on a schedule.
	// +optional
	Backup *Backup `json:"backup,omitempty"`

	// paused makes the operator leave the children of all processes alone. Status still follows them.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// stopped runs no pods of any process. Everything else stays. The pod template gets the scheduling gate
	// app.nebula.io/stopped, so no pod starts if someone scales the workload, unless that had no replicas already or
	// has a partition. A DaemonSet gets a node selector that no node matches.
	// +optional
	Stopped bool `json:"stopped,omitempty"`

	// adoptionPolicy says whether objects that have a child's name and no
	// controller are taken over: Never (the default), or IfUnowned.
	// +optional
	AdoptionPolicy AdoptionPolicy `json:"adoptionPolicy,omitempty"`

	// deletionPolicy says what deleting the AppService does to its children: Delete (the default), or Orphan, which
	// leaves the app running. Under Orphan the children have no owner reference, so they also stay if you change back
	// to Delete and delete the app before the operator has seen that.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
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

// AdoptionPolicy says whether an app may take over objects that others made.
//
// +kubebuilder:validation:Enum=Never;IfUnowned
type AdoptionPolicy string

// The adoption policies.
const (
	AdoptNever     AdoptionPolicy = "Never"
	AdoptIfUnowned AdoptionPolicy = "IfUnowned"
)

// DeletionPolicy says what deleting an AppService does to its children.
//
// +kubebuilder:validation:Enum=Delete;Orphan
type DeletionPolicy string

// The deletion policies.
const (
	DeletionDelete DeletionPolicy = "Delete"
	DeletionOrphan DeletionPolicy = "Orphan"
)
