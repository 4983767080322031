package v1

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// Process is a further workload that is released with the app. It inherits the
// app's image, env, config, mounts, identity, security and placement, but never
// its ports, probes, lifecycle, scaling or exposure.
//
// +kubebuilder:validation:XValidation:rule="!(self.name in ['main', 'canary', 'stable', 'backup', 'restore'])",message="main, canary, stable, backup and restore name other parts of the app: choose another name",fieldPath=".name"
// +kubebuilder:validation:XValidation:rule="!has(self.port) || !has(self.ports)",message="give port or ports, not both",fieldPath=".port"
// +kubebuilder:validation:XValidation:rule="!has(self.cronJob) || !(has(self.replicas) || has(self.autoscaling) || has(self.disruptionBudget) || has(self.service) || has(self.rollout))",message="a scheduled process has no replicas, autoscaling, disruptionBudget, service or rollout: remove them, or remove cronJob",fieldPath=".cronJob"
// +kubebuilder:validation:XValidation:rule="!has(self.hook) || !(has(self.cronJob) || has(self.replicas) || has(self.autoscaling) || has(self.disruptionBudget) || has(self.service) || has(self.rollout) || has(self.workloadName) || has(self.selectorLabels) || has(self.port) || has(self.ports) || has(self.readinessProbe) || has(self.livenessProbe) || has(self.startupProbe) || has(self.lifecycle))",message="a hook has no cronJob, replicas, autoscaling, disruptionBudget, service, rollout, workloadName, selectorLabels, ports, probes or lifecycle: remove them, or remove hook",fieldPath=".hook"
// +kubebuilder:validation:XValidation:rule="has(self.selectorLabels) == has(oldSelf.selectorLabels) && (!has(self.selectorLabels) || self.selectorLabels == oldSelf.selectorLabels)",message="cannot be changed, added or removed, as a Deployment's selector cannot: give the process a new name, or use pod.labels",fieldPath=".selectorLabels"
type Process struct {
	// name names the process, and its workload <app>-<name>.
	// +required
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	Name string `json:"name"`

	// image replaces the app's.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^(?<an_image_with_no_spaces>\S+)$`
	Image string `json:"image,omitempty"`

	// command replaces the app's command and args.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`

	// args replace the app's.
	// +optional
	// +listType=atomic
	Args []string `json:"args,omitempty"`

	// env is added to the app's, and wins over it.
	// +optional
	// +listType=map
	// +listMapKey=name
	Env []corev1.EnvVar `json:"env,omitempty"`

	// envFrom is added after the app's.
	// +optional
	// +listType=atomic
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// resources replace the app's.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// port is a TCP port named "http", which gives the process a Service.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port *int32 `json:"port,omitempty"`

	// ports are the ports that it listens on, instead of port.
	// +optional
	// +listType=map
	// +listMapKey=containerPort
	// +listMapKey=protocol
	// +kubebuilder:validation:MaxItems=100
	Ports []corev1.ContainerPort `json:"ports,omitempty"`

	// readinessProbe is its own. With a port, it replaces the default TCP probe.
	// +optional
	ReadinessProbe *corev1.Probe `json:"readinessProbe,omitempty"`

	// livenessProbe is its own.
	// +optional
	LivenessProbe *corev1.Probe `json:"livenessProbe,omitempty"`

	// startupProbe is its own.
	// +optional
	StartupProbe *corev1.Probe `json:"startupProbe,omitempty"`

	// lifecycle is its own.
	// +optional
	Lifecycle *corev1.Lifecycle `json:"lifecycle,omitempty"`

	// volumeMounts are added to the app's, and win at the same mountPath.
	// +optional
	// +listType=map
	// +listMapKey=mountPath
	// +kubebuilder:validation:MaxItems=128
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	ProcessContainer `json:",inline"`

	// pod has what its pods do not share with the app's. Labels, annotations, volumes and containers are added to the
	// app's, and win at the same name. Each other field replaces the app's.
	// +optional
	Pod *ProcessPod `json:"pod,omitempty"`

	// omit leaves out, by name, what it would inherit.
	// +optional
	Omit *Omit `json:"omit,omitempty"`

	// replicas is the number of its pods; by default 1.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`

	// autoscaling hands the number of its pods to an autoscaler.
	// +optional
	Autoscaling *Autoscaling `json:"autoscaling,omitempty"`

	// disruptionBudget limits how many of its pods a node drain may evict at once.
	// +optional
	DisruptionBudget *DisruptionBudget `json:"disruptionBudget,omitempty"`

	// service changes its Service, which is by default named like its workload.
	// +optional
	Service *Service `json:"service,omitempty"`

	// rollout overrides how its Deployment replaces pods.
	// +optional
	Rollout *ProcessRollout `json:"rollout,omitempty"`

	// cronJob runs it on a schedule, without the app's extraContainers.
	// +optional
	CronJob *CronJob `json:"cronJob,omitempty"`

	// hook runs it once in each release, as the Job <app>-<name>-<revision>, without the app's extraContainers. Its
	// name can then have 30 characters. A release waits for its ConfigMaps and Secrets. Editing it starts no release.
	// +optional
	Hook *ProcessHook `json:"hook,omitempty"`

	// stopped runs none of its pods, and skips a hook. A process that has no pods on purpose holds no release up,
	// unless it had already failed on that revision (ProcessFailed).
	// +optional
	Stopped bool `json:"stopped,omitempty"`

	// workloadName names its workload instead, to adopt one.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	WorkloadName string `json:"workloadName,omitempty"`

	// containerName is its main container's name; by default the app's main container's.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	ContainerName string `json:"containerName,omitempty"`

	// containerIndex is its main container's place among its extra containers; by default the app's.
	// +optional
	// +kubebuilder:validation:Minimum=0
	ContainerIndex *int32 `json:"containerIndex,omitempty"`

	// selectorLabels select its pods instead of the operator's labels, to adopt a
	// workload. They cannot be changed, added or removed later.
	// +optional
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=32
	// +mapType=atomic
	SelectorLabels map[string]string `json:"selectorLabels,omitempty"`

	// childLabels are put on its workload, Service, autoscaler and budget, over the app's.
	// +optional
	ChildLabels map[string]string `json:"childLabels,omitempty"`

	// childAnnotations are put on the same children, over the app's.
	// +optional
	ChildAnnotations map[string]string `json:"childAnnotations,omitempty"`
}

// ProcessContainer is the further fields of a process's main container. Each replaces the app's.
type ProcessContainer struct {
	// securityContext replaces the app's.
	// +optional
	SecurityContext *corev1.SecurityContext `json:"securityContext,omitempty"`

	// workingDir replaces the app's.
	// +optional
	WorkingDir string `json:"workingDir,omitempty"`

	// imagePullPolicy replaces the app's.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// volumeDevices replaces the app's.
	// +optional
	// +listType=map
	// +listMapKey=devicePath
	VolumeDevices []corev1.VolumeDevice `json:"volumeDevices,omitempty"`

	// resizePolicy replaces the app's.
	// +optional
	// +listType=atomic
	ResizePolicy []corev1.ContainerResizePolicy `json:"resizePolicy,omitempty"`

	// terminationMessagePath replaces the app's.
	// +optional
	TerminationMessagePath string `json:"terminationMessagePath,omitempty"`

	// terminationMessagePolicy replaces the app's.
	// +optional
	// +kubebuilder:validation:Enum=File;FallbackToLogsOnError
	TerminationMessagePolicy corev1.TerminationMessagePolicy `json:"terminationMessagePolicy,omitempty"`

	// stdin replaces the app's.
	// +optional
	Stdin *bool `json:"stdin,omitempty"`

	// stdinOnce replaces the app's.
	// +optional
	StdinOnce *bool `json:"stdinOnce,omitempty"`

	// tty replaces the app's.
	// +optional
	TTY *bool `json:"tty,omitempty"`
}

// ProcessPod is what a process changes of the app's pod. Labels and annotations are added to the app's. So
// are volumes and containers, which replace one of the same name. Each other field replaces the app's.
type ProcessPod Pod

// ProcessHook makes a process a hook: a Job that each release runs.
type ProcessHook struct {
	// phase is PreDeploy or PostDeploy. A phase's processes run one by one, in order, after that entry of hooks.
	// +required
	Phase HookPhase `json:"phase"`

	// timeoutSeconds limits the Job with all its tries; by default 600.
	// +optional
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds *int32 `json:"timeoutSeconds,omitempty"`

	// backoffLimit is how often a failed pod is tried again; by default 0.
	// +optional
	// +kubebuilder:validation:Minimum=0
	BackoffLimit *int32 `json:"backoffLimit,omitempty"`
}

// HookPhase says when in a release a hook runs.
//
// +kubebuilder:validation:Enum=PreDeploy;PostDeploy
type HookPhase string

// The phases in which a process can be a hook.
const (
	HookPreDeploy  HookPhase = "PreDeploy"
	HookPostDeploy HookPhase = "PostDeploy"
)

// Omit names what a process does not inherit.
type Omit struct {
	// containers are names in pod.initContainers and pod.extraContainers.
	// +optional
	// +listType=set
	Containers []string `json:"containers,omitempty"`

	// volumes are names in pod.volumes and storage, or config-files. Their mounts go too.
	// +optional
	// +listType=set
	Volumes []string `json:"volumes,omitempty"`

	// env are names of variables.
	// +optional
	// +listType=set
	Env []string `json:"env,omitempty"`

	// mounts are mountPaths of the main container.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	Mounts []string `json:"mounts,omitempty"`

	// command leaves out the app's command and args, so that the image's apply.
	// +optional
	Command bool `json:"command,omitempty"`

	// envFrom leaves out all of the app's envFrom.
	// +optional
	EnvFrom bool `json:"envFrom,omitempty"`

	// podLabels are keys of pod.labels.
	// +optional
	// +listType=set
	PodLabels []string `json:"podLabels,omitempty"`

	// podAnnotations are keys of pod.annotations.
	// +optional
	// +listType=set
	PodAnnotations []string `json:"podAnnotations,omitempty"`

	// fields are any further fields of the main container or the pod. For example, [command, args, env, envFrom,
	// volumeMounts, pod.volumes, pod.serviceAccountName] keeps the app's secrets from a cache. With pod.affinity here,
	// an empty affinity of its own is kept as it is.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=63
	Fields []string `json:"fields,omitempty"`
}

// ProcessRollout is what a process can change of the app's rollout.
type ProcessRollout struct {
	// strategy is RollingUpdate or Recreate, as on a Deployment.
	// +optional
	Strategy *appsv1.DeploymentStrategy `json:"strategy,omitempty"`

	// minReadySeconds is how long a pod must be ready before it counts as available. A pod with no readiness probe is ready
	// as soon as it runs, so this is then by default 5, or a third of the progress deadline if that is less, except under
	// defaults None.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MinReadySeconds *int32 `json:"minReadySeconds,omitempty"`

	// progressDeadlineSeconds is how long its rollout may make no progress.
	// +optional
	// +kubebuilder:validation:Minimum=1
	ProgressDeadlineSeconds *int32 `json:"progressDeadlineSeconds,omitempty"`

	// revisionHistoryLimit is how many old ReplicaSets are kept.
	// +optional
	// +kubebuilder:validation:Minimum=0
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`
}
