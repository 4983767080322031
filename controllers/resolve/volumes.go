package resolve

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

const filesVolume = "config-files"

// FilesData returns an app's configFiles as the data of a ConfigMap.
func FilesData(app *appv1.AppService) map[string]string {
	data := map[string]string{}
	for _, file := range app.Spec.ConfigFiles {
		data[fileKey(file)] = file.Content
	}
	return data
}

// FilesConfigMap returns the name of the ConfigMap of configFiles among a pod's volumes, or "".
func FilesConfigMap(app *appv1.AppService, volumes []corev1.Volume) string {
	for _, volume := range volumes {
		if volume.Name == filesVolume && volume.ConfigMap != nil && strings.HasPrefix(volume.ConfigMap.Name, app.Name+"-files-") {
			return volume.ConfigMap.Name
		}
	}
	return ""
}

// Prerequisites returns the children that a pod needs in order to start again: its files and its ServiceAccount.
func (app App) Prerequisites(pod *corev1.PodSpec) []object.Ref {
	return []object.Ref{{Kind: "ConfigMap", Name: FilesConfigMap(app.AppService, pod.Volumes)}, {Kind: "ServiceAccount", Name: pod.ServiceAccountName}}
}

// Borrowed returns the claims and the ServiceAccount that a process's pods cannot start without, and that the app does not make.
func (app App) Borrowed(p Process) (refs []object.Ref) {
	if name := p.Pod.ServiceAccountName; name != "" && (!ptr.Deref(app.Spec.ServiceAccount, appv1.ServiceAccount{}).Create || name != app.Main().Pod.ServiceAccountName) {
		refs = append(refs, object.Ref{Kind: "ServiceAccount", Name: name})
	}
	for _, volume := range p.Pod.Volumes {
		claim := volume.PersistentVolumeClaim
		if claim != nil && !slices.ContainsFunc(app.Spec.Storage, func(own appv1.Storage) bool { return app.ClaimName(own) == claim.ClaimName }) {
			refs = append(refs, object.Ref{Kind: "PersistentVolumeClaim", Name: claim.ClaimName})
		}
	}
	return refs
}

// fileKey stands in for a path, which a ConfigMap's key cannot hold.
func fileKey(file appv1.ConfigFile) string { return "file-" + object.ShortHash([]byte(file.Path)) }

// mountFiles mounts a ConfigMap that is named after its content. New content thus
// makes a new pod template, while old pods keep the files that they had.
func (p *Process) mountFiles(app *appv1.AppService) {
	if len(app.Spec.ConfigFiles) == 0 {
		return
	}
	source := &corev1.ConfigMapVolumeSource{}
	source.Name = app.Name + "-files-" + object.ShortHash(object.Digest(FilesData(app)))
	p.addVolume(filesVolume, corev1.VolumeSource{ConfigMap: source})
	for _, file := range app.Spec.ConfigFiles {
		if len(file.Containers) == 0 {
			p.addMount(fileMount(file))
		}
	}
	p.mountFilesInNamed(app, nil)
}

// mountFilesInNamed gives each file to the containers that it names, unless they have a mount at its path.
// omitted are the paths that the main container goes without.
func (p *Process) mountFilesInNamed(app *appv1.AppService, omitted []string) {
	if !slices.Contains(p.VolumeNames(), filesVolume) {
		return
	}
	mount := func(container string, mounts *[]corev1.VolumeMount, omitted []string) {
		for _, file := range app.Spec.ConfigFiles {
			if slices.Contains(file.Containers, container) && !slices.Contains(append(object.Names(*mounts, mountPath), omitted...), file.Path) {
				*mounts = append(slices.Clip(*mounts), fileMount(file))
			}
		}
	}
	mount(p.ContainerName, &p.Container.VolumeMounts, omitted)
	p.Pod.InitContainers, p.Pod.ExtraContainers = slices.Clone(p.Pod.InitContainers), slices.Clone(p.Pod.ExtraContainers)
	for _, containers := range [][]corev1.Container{p.Pod.InitContainers, p.Pod.ExtraContainers} {
		for i := range containers {
			mount(containers[i].Name, &containers[i].VolumeMounts, nil)
		}
	}
}

// dropUnmountedFiles keeps an edit of a sidecar's files from restarting a process that has no such sidecar.
func (p *Process) dropUnmountedFiles(app *appv1.AppService) {
	namesContainers := func(file appv1.ConfigFile) bool { return len(file.Containers) > 0 }
	if slices.ContainsFunc(app.Spec.ConfigFiles, namesContainers) && !Mounts(filesVolume, p.Containers()...) {
		p.Pod.Volumes = object.Without(p.Pod.Volumes, []string{filesVolume}, volumeName)
	}
}

func fileMount(file appv1.ConfigFile) corev1.VolumeMount {
	return corev1.VolumeMount{Name: filesVolume, MountPath: file.Path, SubPath: fileKey(file), ReadOnly: true}
}

// checkFiles finds a file that a container which it names would not get.
func (v *validator) checkFiles() {
	var known []string
	for _, p := range slices.Concat(v.all, v.hooks) {
		for _, container := range p.Containers() {
			known = append(known, container.Name)
			for _, file := range v.app.Spec.ConfigFiles {
				isOther := func(m corev1.VolumeMount) bool { return m.MountPath == file.Path && m.Name != filesVolume }
				if p.IsMain() && slices.Contains(file.Containers, container.Name) && slices.ContainsFunc(container.VolumeMounts, isOther) {
					v.refuse(0, "configFiles["+file.Path+"].containers", "container %s mounts a volume at that path: use each path once", container.Name)
				}
			}
		}
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	for _, file := range v.app.Spec.ConfigFiles {
		for _, name := range file.Containers {
			if !slices.Contains(known, name) {
				v.refuse(0, "configFiles["+file.Path+"].containers", "the app has no container %s: name one of %s", name, strings.Join(known, ", "))
			}
		}
	}
}

func (p *Process) mountStorage(app *appv1.AppService) {
	for _, storage := range p.Storage {
		// A StatefulSet adds the volume of a claim template by itself.
		if !storage.PerPod {
			p.addVolume(storage.Name, corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: app.ClaimName(storage)}})
		}
		if storage.MountPath != "" {
			p.addMount(corev1.VolumeMount{Name: storage.Name, MountPath: storage.MountPath})
		}
	}
}

// These clip before they append, so as not to write into the AppService's own arrays.

func (p *Process) addVolume(name string, source corev1.VolumeSource) {
	p.Pod.Volumes = append(slices.Clip(p.Pod.Volumes), corev1.Volume{Name: name, VolumeSource: source})
}

func (p *Process) addMount(mount corev1.VolumeMount) {
	p.Container.VolumeMounts = append(slices.Clip(p.Container.VolumeMounts), mount)
}

// VolumeNames returns the names of the process's volumes, with those that a StatefulSet adds.
func (p Process) VolumeNames() []string {
	return append(object.Names(p.Storage, func(s appv1.Storage) string { return s.Name }), object.Names(p.Pod.Volumes, volumeName)...)
}

// Mounts reports whether one of the containers has a volume, as a mount or as a device.
func Mounts(volume string, containers ...corev1.Container) bool {
	return slices.ContainsFunc(containers, func(c corev1.Container) bool {
		return slices.Contains(object.Names(c.VolumeMounts, mountName), volume) || slices.Contains(object.Names(c.VolumeDevices, deviceName), volume)
	})
}
