package render

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

func claims(in input) []object.Config {
	var configs []object.Config
	for _, storage := range in.App.Spec.Storage {
		if storage.PerPod {
			configs = append(configs, in.podClaims(storage)...)
			continue
		}
		name, spec := in.App.ClaimName(storage), workload.ClaimSpec(storage)
		live := in.Kept.Claims[name].Spec
		if live != nil && spec.StorageClassName == nil {
			// A claim cannot lose its class.
			spec.StorageClassName = live.StorageClassName
		}
		configs = append(configs, corev1ac.PersistentVolumeClaim(name, in.App.Namespace).
			WithLabels(storage.Labels).WithAnnotations(storage.Annotations).WithSpec(sized(spec, storage.Size, live)))
	}
	return configs
}

// sized asks for a size, or for what a live claim has been grown to: a claim cannot shrink.
func sized(spec *corev1ac.PersistentVolumeClaimSpecApplyConfiguration, size resource.Quantity, live *corev1.PersistentVolumeClaimSpec) *corev1ac.PersistentVolumeClaimSpecApplyConfiguration {
	if live != nil && live.Resources.Requests.Storage().Cmp(size) > 0 {
		size = *live.Resources.Requests.Storage()
	}
	return spec.WithResources(corev1ac.VolumeResourceRequirements().WithRequests(corev1.ResourceList{corev1.ResourceStorage: size}))
}

// podClaims returns the claims that a StatefulSet has made from a template. The template
// cannot change, so a larger size is applied to each of them. The first pod's claim is
// made ahead of the pod if a task needs it.
func (in input) podClaims(storage appv1.Storage) []object.Config {
	set := in.Kept.Workloads[in.main().Workload]
	if set == nil {
		return nil
	}
	templates := workload.ClaimTemplates(in.main(), set)
	i := slices.IndexFunc(templates, func(t *corev1ac.PersistentVolumeClaimApplyConfiguration) bool { return *t.Name == storage.Name })
	if i < 0 {
		return nil
	}
	names := map[string]bool{}
	for ordinal := range int(set.Replicas) {
		names[in.App.PodClaimName(storage, ordinal)] = true
	}
	if hasTasks(in.App) {
		names[in.App.PodClaimName(storage, 0)] = true
	}
	for name, claim := range in.Kept.Claims {
		// Someone deletes a claim in order to have its pod start afresh, or after scaling down.
		if in.App.IsPodClaim(storage, name) {
			names[name] = !claim.Terminating
		}
	}
	var configs []object.Config
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if !names[name] {
			continue
		}
		spec, live := new(*templates[i].Spec), in.Kept.Claims[name].Spec
		if live != nil {
			spec = object.Convert[corev1ac.PersistentVolumeClaimSpecApplyConfiguration](live)
			spec.VolumeName = nil
		}
		configs = append(configs, corev1ac.PersistentVolumeClaim(name, in.App.Namespace).
			WithLabels(object.Merge(templates[i].Labels, set.Selector.MatchLabels)).WithAnnotations(templates[i].Annotations).WithSpec(sized(spec, storage.Size, live)))
	}
	return configs
}

// mountFirstPodsClaims gives a task the volumes that a StatefulSet gives its first pod.
func (in input) mountFirstPodsClaims(pod *corev1ac.PodSpecApplyConfiguration) {
	for _, storage := range in.App.Spec.Storage {
		if storage.PerPod {
			pod.WithVolumes(corev1ac.Volume().WithName(storage.Name).
				WithPersistentVolumeClaim(corev1ac.PersistentVolumeClaimVolumeSource().WithClaimName(in.App.PodClaimName(storage, 0))))
		}
	}
}
