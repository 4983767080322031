package v1

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Container is the main container. Its fields are those of a core/v1 Container,
// and stand directly in the spec.
type Container struct {
	// ports are the ports that the app listens on, instead of port. The Service
	// exposes them all; the Ingress, the route and the default probe use the
	// first.
	// +optional
	// +listType=map
	// +listMapKey=containerPort
	// +listMapKey=protocol
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:XValidation:rule="self.all(p, p.containerPort >= 1 && p.containerPort <= 65535)",message="each containerPort must be from 1 to 65535"
	// +kubebuilder:validation:XValidation:rule="self.all(p, !has(p.name) || p.name == '' || self.exists_one(q, has(q.name) && q.name == p.name))",message="two ports have the same name: rename one, or leave its name out"
	Ports []corev1.ContainerPort `json:"ports,omitempty"`

	// command replaces the image's entrypoint.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`

	// args replace the image's arguments.
	// +optional
	// +listType=atomic
	Args []string `json:"args,omitempty"`

	// workingDir replaces the image's working directory.
	// +optional
	WorkingDir string `json:"workingDir,omitempty"`

	// env are environment variables. They keep their order, so that $(NAME) can
	// refer to an earlier one.
	// +optional
	// +listType=map
	// +listMapKey=name
	Env []corev1.EnvVar `json:"env,omitempty"`

	// envFrom turns whole ConfigMaps and Secrets into environment variables.
	// +optional
	// +listType=atomic
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// resources are the requests and limits of CPU, memory and other resources.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// resizePolicy says whether resizing a resource in place restarts the
	// container.
	// +optional
	// +listType=atomic
	ResizePolicy []corev1.ContainerResizePolicy `json:"resizePolicy,omitempty"`

	// restartPolicy overrides the pod's restart policy for this container.
	// +optional
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy,omitempty"`

	// restartPolicyRules decide by exit code whether the container restarts.
	// +optional
	// +listType=atomic
	RestartPolicyRules []corev1.ContainerRestartRule `json:"restartPolicyRules,omitempty"`

	// volumeMounts mount volumes that pod.volumes or storage declare.
	// +optional
	// +listType=map
	// +listMapKey=mountPath
	// +kubebuilder:validation:MaxItems=128
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	// volumeDevices attach block volumes as devices.
	// +optional
	// +listType=map
	// +listMapKey=devicePath
	VolumeDevices []corev1.VolumeDevice `json:"volumeDevices,omitempty"`

	// readinessProbe decides whether a pod gets traffic. It replaces the default
	// TCP probe.
	// +optional
	ReadinessProbe *corev1.Probe `json:"readinessProbe,omitempty"`

	// livenessProbe restarts the container when it fails.
	// +optional
	LivenessProbe *corev1.Probe `json:"livenessProbe,omitempty"`

	// startupProbe holds the other probes back until it passes.
	// +optional
	StartupProbe *corev1.Probe `json:"startupProbe,omitempty"`

	// lifecycle runs actions after the start and before the stop. Its preStop
	// replaces the default sleep.
	// +optional
	Lifecycle *corev1.Lifecycle `json:"lifecycle,omitempty"`

	// terminationMessagePath is the file to which the container may write why it
	// ended.
	// +optional
	TerminationMessagePath string `json:"terminationMessagePath,omitempty"`

	// terminationMessagePolicy says whether the log's end stands in for that file.
	// +optional
	// +kubebuilder:validation:Enum=File;FallbackToLogsOnError
	TerminationMessagePolicy corev1.TerminationMessagePolicy `json:"terminationMessagePolicy,omitempty"`

	// imagePullPolicy says when the image is pulled.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// securityContext holds the container's user, capabilities and other
	// privileges.
	// +optional
	SecurityContext *corev1.SecurityContext `json:"securityContext,omitempty"`

	// stdin keeps standard input open.
	// +optional
	Stdin *bool `json:"stdin,omitempty"`

	// stdinOnce closes standard input after the first attach.
	// +optional
	StdinOnce *bool `json:"stdinOnce,omitempty"`

	// tty gives the container a terminal.
	// +optional
	TTY *bool `json:"tty,omitempty"`
}

// ConfigFile is a read-only file in the app's containers.
type ConfigFile struct {
	// path is where the file appears. Other files in its folder stay.
	// +required
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self.startsWith('/') && !self.endsWith('/')",message="must be a file's absolute path, such as /etc/app/app.conf"
	Path string `json:"path"`

	// content is the file's text. All files together must fit in a ConfigMap,
	// which holds 1 MiB.
	// +required
	// +kubebuilder:validation:MaxLength=1048576
	Content string `json:"content"`

	// containers name those that get the file, init containers too; by default the main container.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=63
	Containers []string `json:"containers,omitempty"`
}

// Ports returns a container's ports, given as one number or as a list, each with its protocol.
func Ports(port *int32, list []corev1.ContainerPort) []corev1.ContainerPort {
	if port != nil {
		return []corev1.ContainerPort{{Name: "http", ContainerPort: *port, Protocol: corev1.ProtocolTCP}}
	}
	ports := slices.Clone(list)
	for i := range ports {
		ports[i].Protocol = cmp.Or(ports[i].Protocol, corev1.ProtocolTCP)
	}
	return ports
}
