package render

import (
	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

func claims(in Input) []object.Config {
	var configs []object.Config
	for _, storage := range in.App.Spec.Storage {
		name, size := in.App.ClaimName(storage), storage.Size
		spec := corev1ac.PersistentVolumeClaimSpec().WithAccessModes(storage.AccessModes...)
		spec.StorageClassName = storage.StorageClassName
		if len(storage.AccessModes) == 0 {
			spec.WithAccessModes(corev1.ReadWriteOnce)
		}
		if live := object.Get[*corev1.PersistentVolumeClaim](in.Live, name); live != nil {
			// A claim cannot shrink or lose its class, and asking would block every rollout.
			if grown := live.Spec.Resources.Requests[corev1.ResourceStorage]; grown.Cmp(size) > 0 {
				size = grown
			}
			if spec.StorageClassName == nil {
				spec.StorageClassName = live.Spec.StorageClassName
			}
		}
		spec.WithResources(corev1ac.VolumeResourceRequirements().WithRequests(corev1.ResourceList{corev1.ResourceStorage: size}))
		configs = append(configs, corev1ac.PersistentVolumeClaim(name, in.App.Namespace).WithSpec(spec))
	}
	return configs
}

func mountStorage(app *appv1.AppService, pod *corev1ac.PodSpecApplyConfiguration, main *corev1ac.ContainerApplyConfiguration) {
	for _, storage := range app.Spec.Storage {
		pod.WithVolumes(corev1ac.Volume().WithName(storage.Name).
			WithPersistentVolumeClaim(corev1ac.PersistentVolumeClaimVolumeSource().WithClaimName(app.ClaimName(storage))))
		if storage.MountPath != "" {
			main.WithVolumeMounts(corev1ac.VolumeMount().WithName(storage.Name).WithMountPath(storage.MountPath))
		}
	}
}
