package render

import (
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

const filesVolume = "config-files"

// configMaps holds the config files in a ConfigMap named after its content. New
// content thus makes a new pod template, while old pods keep the files they had.
func configMaps(in Input) []object.Config {
	if len(in.App.Spec.ConfigFiles) == 0 {
		return nil
	}
	name, data := filesConfigMap(in.App)
	return []object.Config{corev1ac.ConfigMap(name, in.App.Namespace).WithImmutable(true).WithData(data)}
}

func filesConfigMap(app *appv1.AppService) (name string, data map[string]string) {
	data = map[string]string{}
	for _, file := range app.Spec.ConfigFiles {
		data[fileKey(file)] = file.Content
	}
	return app.Name + "-files-" + object.ShortHash(object.Digest(data)), data
}

// fileKey stands in for a path, which a ConfigMap's key cannot hold.
func fileKey(file appv1.ConfigFile) string { return "file-" + object.ShortHash([]byte(file.Path)) }

func mountConfigFiles(app *appv1.AppService, pod *corev1ac.PodSpecApplyConfiguration, main *corev1ac.ContainerApplyConfiguration) {
	if len(app.Spec.ConfigFiles) == 0 {
		return
	}
	name, _ := filesConfigMap(app)
	pod.WithVolumes(corev1ac.Volume().WithName(filesVolume).WithConfigMap(corev1ac.ConfigMapVolumeSource().WithName(name)))
	for _, file := range app.Spec.ConfigFiles {
		main.WithVolumeMounts(corev1ac.VolumeMount().WithName(filesVolume).WithMountPath(file.Path).WithSubPath(fileKey(file)).WithReadOnly(true))
	}
}
