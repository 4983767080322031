package resolve

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// task is a hook, a backup or a restore, and its field below spec.
type task struct {
	*appv1.Task
	field string
}

const (
	preDeleteField = "hooks.preDelete"
	restoreField   = "backup.restore"
)

func tasksOf(app *appv1.AppService) []task {
	hooks, backup := ptr.Deref(app.Spec.Hooks, appv1.Hooks{}), ptr.Deref(app.Spec.Backup, appv1.Backup{})
	return slices.DeleteFunc([]task{
		{hooks.PreDeploy, "hooks.preDeploy"}, {hooks.Verify, "hooks.verify"}, {hooks.PostDeploy, "hooks.postDeploy"},
		{hooks.PreDelete, preDeleteField}, {backup.Save, "backup.save"}, {backup.Restore, restoreField},
	}, func(t task) bool { return t.Task == nil })
}

// ExclusiveVolume returns a ReadWriteOncePod entry of storage that a task would mount, or "". Such a
// task cannot start while the process has a pod.
func (p Process) ExclusiveVolume(omitted []string) string {
	for _, storage := range p.Storage {
		if storage.SinglePod() && !slices.Contains(omitted, storage.Name) && Mounts(storage.Name, p.taskContainers()...) {
			return storage.Name
		}
	}
	return ""
}

// BlockedTaskError is a task that cannot start while the app has a pod.
type BlockedTaskError struct {
	FieldError
	// Always is set if the app has a pod whenever the task is due.
	Always bool
}

// BlockedTasks leaves out a restore, for which the app is stopped.
func BlockedTasks(app *appv1.AppService, main Process) (blocked []BlockedTaskError) {
	hasPods := main.CronJob == nil && (main.Autoscaling.Managed() || main.Replicas > 0 && !main.Autoscaling.Enabled())
	for _, t := range tasksOf(app) {
		if volume := main.ExclusiveVolume(t.OmittedVolumes()); volume != "" && t.field != restoreField {
			fix := fmt.Sprintf("only one pod can mount the ReadWriteOncePod claim of storage %[1]s, so the task cannot start while the app has a pod: "+
				"add %[1]s here if the task can do without it, or move the data to a ReadWriteOnce claim", volume)
			// A foreground deletion removes the pods while preDelete waits.
			blocked = append(blocked, BlockedTaskError{FieldError{"spec." + t.field + ".omit.volumes", fix}, hasPods && t.field != preDeleteField})
		}
	}
	return blocked
}

func (v *validator) checkTasks() {
	main := v.all[0]
	for _, t := range tasksOf(v.app) {
		for _, name := range t.OmittedVolumes() {
			if !slices.Contains(main.VolumeNames(), name) && v.app.Spec.AppServiceClassName == "" {
				v.refuse(0, t.field+".omit.volumes", nothingToOmit, name)
			}
		}
	}
	for _, blocked := range BlockedTasks(v.app, main) {
		if blocked.Always {
			v.faults = append(v.faults, &blocked.FieldError)
		}
	}
}

// taskContainers returns the main container and the init containers, with at least their names, ports and mounts.
func (p Process) taskContainers() []corev1.Container {
	main := corev1.Container{Name: p.ContainerName, Ports: p.Container.Ports, VolumeMounts: p.Container.VolumeMounts, VolumeDevices: p.Container.VolumeDevices}
	return append([]corev1.Container{main}, p.Pod.InitContainers...)
}

// Containers returns all of a process's containers, with at least their names, ports and mounts.
func (p Process) Containers() []corev1.Container {
	return append(p.taskContainers(), p.Pod.ExtraContainers...)
}
