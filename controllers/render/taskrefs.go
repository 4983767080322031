package render

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// A task's pod lacks the app's sidecars, ports and selecting labels, and the volumes that it
// omits. The functions in this file remove what still refers to those.

// omitVolumes removes volumes with their mounts.
func omitVolumes(pod *corev1ac.PodSpecApplyConfiguration, names []string) {
	omitted := func(name *string) bool { return slices.Contains(names, ptr.Deref(name, "")) }
	pod.Volumes = slices.DeleteFunc(pod.Volumes, func(v corev1ac.VolumeApplyConfiguration) bool { return omitted(v.Name) })
	for _, containers := range [][]corev1ac.ContainerApplyConfiguration{pod.InitContainers, pod.Containers} {
		for i := range containers {
			c := &containers[i]
			c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1ac.VolumeMountApplyConfiguration) bool { return omitted(m.Name) })
			c.VolumeDevices = slices.DeleteFunc(c.VolumeDevices, func(d corev1ac.VolumeDeviceApplyConfiguration) bool { return omitted(d.Name) })
		}
	}
}

// unmountedExclusiveClaims returns the ReadWriteOncePod volumes that only a sidecar had. The scheduler would wait for them all the same.
func (in input) unmountedExclusiveClaims(pod *corev1ac.PodSpecApplyConfiguration) (names []string) {
	for _, storage := range in.App.Spec.Storage {
		if storage.SinglePod() && !resolve.Mounts(storage.Name, *object.Convert[[]corev1.Container](slices.Concat(pod.InitContainers, pod.Containers))...) {
			names = append(names, storage.Name)
		}
	}
	return names
}

// forgetSidecars removes the references to containers that the pod no longer has.
func forgetSidecars(pod *corev1ac.PodSpecApplyConfiguration, sidecars []corev1ac.ContainerApplyConfiguration) {
	for _, ref := range resourceFieldRefs(pod) {
		// The kubelet would not start the pod, and the program may need some value.
		if ref != nil && hasContainer(sidecars, ptr.Deref(ref.ContainerName, "")) {
			ref.ContainerName = pod.Containers[0].Name
		}
	}
	// A device is allocated to a pod even if none of its containers uses it.
	kept := slices.Concat(pod.InitContainers, pod.Containers)
	pod.ResourceClaims = slices.DeleteFunc(pod.ResourceClaims, func(claim corev1ac.PodResourceClaimApplyConfiguration) bool {
		return usesDevice(sidecars, claim) && !usesDevice(kept, claim)
	})
}

func hasContainer(containers []corev1ac.ContainerApplyConfiguration, name string) bool {
	return slices.ContainsFunc(containers, func(c corev1ac.ContainerApplyConfiguration) bool { return ptr.Deref(c.Name, "") == name })
}

func usesDevice(containers []corev1ac.ContainerApplyConfiguration, claim corev1ac.PodResourceClaimApplyConfiguration) bool {
	return slices.ContainsFunc(containers, func(c corev1ac.ContainerApplyConfiguration) bool {
		return c.Resources != nil && slices.ContainsFunc(c.Resources.Claims, func(used corev1ac.ResourceClaimApplyConfiguration) bool {
			return ptr.Equal(used.Name, claim.Name)
		})
	})
}

// resourceFieldRefs returns those of env and of volumes. Some may be nil.
func resourceFieldRefs(pod *corev1ac.PodSpecApplyConfiguration) []*corev1ac.ResourceFieldSelectorApplyConfiguration {
	var refs []*corev1ac.ResourceFieldSelectorApplyConfiguration
	for _, env := range indirectEnv(pod) {
		refs = append(refs, env.ValueFrom.ResourceFieldRef)
	}
	var files []corev1ac.DownwardAPIVolumeFileApplyConfiguration
	for _, volume := range pod.Volumes {
		if volume.DownwardAPI != nil {
			files = append(files, volume.DownwardAPI.Items...)
		}
		for _, source := range ptr.Deref(volume.Projected, corev1ac.ProjectedVolumeSourceApplyConfiguration{}).Sources {
			if source.DownwardAPI != nil {
				files = append(files, source.DownwardAPI.Items...)
			}
		}
	}
	for _, file := range files {
		refs = append(refs, file.ResourceFieldRef)
	}
	return refs
}

// indirectEnv points to each variable that has valueFrom.
func indirectEnv(pod *corev1ac.PodSpecApplyConfiguration) []*corev1ac.EnvVarApplyConfiguration {
	var all []*corev1ac.EnvVarApplyConfiguration
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for i, env := range container.Env {
			if env.ValueFrom != nil {
				all = append(all, &container.Env[i])
			}
		}
	}
	return all
}

// inlineDroppedLabels gives a variable the value of a label that the task's pod lacks. It would otherwise be empty.
func (in input) inlineDroppedLabels(pod *corev1ac.PodSpecApplyConfiguration, kept map[string]string) {
	serving := in.servingLabels()
	for _, env := range indirectEnv(pod) {
		if env.ValueFrom.FieldRef == nil {
			continue
		}
		key, isLabel := strings.CutPrefix(ptr.Deref(env.ValueFrom.FieldRef.FieldPath, ""), "metadata.labels['")
		if key = strings.TrimSuffix(key, "']"); isLabel && serving[key] != "" && kept[key] == "" {
			env.WithValue(serving[key]).ValueFrom = nil
		}
	}
}

// taskAnnotations leaves out the annotations that name a sidecar, and those that ask for a port to be scraped.
func taskAnnotations(annotations map[string]string, sidecars []corev1ac.ContainerApplyConfiguration) map[string]string {
	kept := maps.Clone(annotations)
	maps.DeleteFunc(kept, func(key, value string) bool {
		prefix, name, _ := strings.Cut(key, "/")
		switch {
		case prefix == "prometheus.io", key == "k8s.grafana.com/scrape":
			return true
		case key == "kubectl.kubernetes.io/default-container", key == "kubectl.kubernetes.io/default-logs-container":
			return hasContainer(sidecars, value)
		case strings.HasPrefix(prefix, "container."), prefix == "ad.datadoghq.com":
			// AppArmor's and seccomp's keys end in the container's name, and Datadog's add a suffix.
			container, _, _ := strings.Cut(name, ".")
			return hasContainer(sidecars, container)
		}
		return false
	})
	return kept
}
