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
			continue
		}
		name, spec := in.App.ClaimName(storage), workload.ClaimSpec(storage)
		live := in.Kept.Claims[name]
		if live.Spec != nil && spec.StorageClassName == nil {
			// A claim cannot lose its class.
			spec.StorageClassName = live.Spec.StorageClassName
		}
		configs = append(configs, corev1ac.PersistentVolumeClaim(name, in.App.Namespace).
			WithLabels(storage.Labels).WithAnnotations(storage.Annotations).WithSpec(sized(spec, live.Request(storage.Size))))
	}
	if set := in.Kept.Workloads[in.main().Workload]; set != nil {
		for _, template := range workload.ClaimTemplates(in.main(), set) {
			configs = append(configs, in.podClaims(set, template)...)
		}
	}
	return configs
}

func sized(spec *corev1ac.PersistentVolumeClaimSpecApplyConfiguration, size resource.Quantity) *corev1ac.PersistentVolumeClaimSpecApplyConfiguration {
	return spec.WithResources(corev1ac.VolumeResourceRequirements().WithRequests(corev1.ResourceList{corev1.ResourceStorage: size}))
}

// podClaims returns the claims that a StatefulSet has made from a template. The template
// cannot change, so a larger size is applied to each of them. The first pod's claim is
// made ahead of the pod if a task needs it.
func (in input) podClaims(set *workload.Preserved, template *corev1ac.PersistentVolumeClaimApplyConfiguration) []object.Config {
	// Of an adopted template that the spec does not list, only the claims that are children are applied, at their own size.
	storage, names := appv1.Storage{Name: *template.Name, PerPod: true}, map[string]bool{}
	if i := slices.IndexFunc(in.App.Spec.Storage, func(s appv1.Storage) bool { return s.PerPod && s.Name == storage.Name }); i >= 0 {
		storage = in.App.Spec.Storage[i]
		for ordinal := range int(set.Replicas) {
			names[in.App.PodClaimName(storage, ordinal)] = true
		}
		if hasTasks(in.App) {
			names[in.App.PodClaimName(storage, 0)] = true
		}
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
		spec, live := object.Convert[corev1ac.PersistentVolumeClaimSpecApplyConfiguration](template.Spec), in.Kept.Claims[name]
		if live.Spec != nil {
			spec = object.Convert[corev1ac.PersistentVolumeClaimSpecApplyConfiguration](live.Spec)
			spec.VolumeName = nil
		}
		configs = append(configs, corev1ac.PersistentVolumeClaim(name, in.App.Namespace).
			WithLabels(object.Merge(template.Labels, set.Selector.MatchLabels)).WithAnnotations(template.Annotations).WithSpec(sized(spec, live.Request(storage.Size))))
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
