package resolve

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// Additional returns an entry of spec.processes as a Process, with all that it inherits from main.
func Additional(app *appv1.AppService, main Process, entry appv1.Process) Process {
	p := Process{
		Name: entry.Name, Entry: entry, Workload: workloadOf(app, entry), Selector: entry.SelectorLabels,
		ContainerName: cmp.Or(entry.ContainerName, main.ContainerName), Image: cmp.Or(entry.Image, main.Image),
		Container: main.Container, Pod: main.Pod, Defaults: main.Defaults, Rollout: main.Rollout,
		Replicas: ptr.Deref(entry.Replicas, 1), Stopped: entry.Stopped || app.Spec.Stopped,
		Autoscaling: entry.Autoscaling, DisruptionBudget: entry.DisruptionBudget, CronJob: entry.CronJob,
		Labels: entry.ChildLabels, Annotations: entry.ChildAnnotations,
	}
	if len(p.Selector) == 0 {
		p.Selector = map[string]string{appv1.LabelName: app.Name, appv1.LabelProcess: entry.Name}
	}
	p.inherit(main, ptr.Deref(entry.Omit, appv1.Omit{}))
	p.overrideContainer(entry)
	p.overridePod(ptr.Deref(entry.Pod, appv1.ProcessPod{}))
	if rollout := entry.Rollout; rollout != nil {
		p.Rollout.Strategy = cmp.Or(rollout.Strategy, p.Rollout.Strategy)
		p.Rollout.MinReadySeconds = cmp.Or(rollout.MinReadySeconds, p.Rollout.MinReadySeconds)
		p.Rollout.ProgressDeadlineSeconds = cmp.Or(rollout.ProgressDeadlineSeconds, p.Rollout.ProgressDeadlineSeconds)
		p.Rollout.RevisionHistoryLimit = cmp.Or(rollout.RevisionHistoryLimit, p.Rollout.RevisionHistoryLimit)
	}
	p.mountFilesInNamed(app, ptr.Deref(entry.Omit, appv1.Omit{}).Mounts)
	p.dropUnmountedFiles(app)
	p.ContainerIndex = int(ptr.Deref(entry.ContainerIndex, int32(min(main.ContainerIndex, len(p.Pod.ExtraContainers)))))
	if entry.Hook != nil {
		p.TiedToNode = slices.ContainsFunc(p.Storage, appv1.Storage.SingleNode) || p.Pod.WritesClaim()
	}
	if !p.RunsJobs() {
		p.addDefaults()
		p.awaitEarlyCrashes()
		service := ptr.Deref(entry.Service, appv1.Service{})
		p.addServices([]appv1.ExtraService{{Name: cmp.Or(service.Name, p.Workload.Name), ServiceSettings: service.ServiceSettings}})
		p.addMonitoring(app, main)
	}
	return p
}

func workloadOf(app *appv1.AppService, entry appv1.Process) object.Ref {
	if entry.CronJob != nil {
		return object.Ref{Kind: string(appv1.WorkloadCronJob), Name: cmp.Or(entry.WorkloadName, app.CronJobName(entry.Name))}
	}
	return object.Ref{Kind: string(appv1.WorkloadDeployment), Name: cmp.Or(entry.WorkloadName, app.ProcessName(entry.Name))}
}

// inherit takes away what a process never inherits, and what it omits.
func (p *Process) inherit(main Process, omit appv1.Omit) {
	// Each pod of a StatefulSet has a claim of its own, so there is none to inherit.
	omittedVolumes := slices.Clone(omit.Volumes)
	for _, storage := range main.Storage {
		if storage.PerPod {
			omittedVolumes = append(omittedVolumes, storage.Name)
		} else if !slices.Contains(omit.Volumes, storage.Name) {
			p.Storage = append(p.Storage, storage)
		}
	}
	containers := func(all []corev1.Container) []corev1.Container {
		kept := object.Without(all, omit.Containers, containerName)
		for i := range kept {
			kept[i].VolumeMounts = object.Without(kept[i].VolumeMounts, omittedVolumes, mountName)
			kept[i].VolumeDevices = object.Without(kept[i].VolumeDevices, omittedVolumes, deviceName)
		}
		return kept
	}
	pod, container := &p.Pod, &p.Container
	pod.InitContainers, pod.ExtraContainers = containers(pod.InitContainers), containers(pod.ExtraContainers)
	pod.Volumes = object.Without(pod.Volumes, omittedVolumes, volumeName)
	container.VolumeMounts = object.Without(container.VolumeMounts, omittedVolumes, mountName)
	container.VolumeDevices = object.Without(container.VolumeDevices, omittedVolumes, deviceName)
	container.Env = object.Without(container.Env, omit.Env, envName)
	container.VolumeMounts = object.Without(container.VolumeMounts, omit.Mounts, mountPath)
	if omit.Command {
		container.Command, container.Args = nil, nil
	}
	if omit.EnvFrom {
		container.EnvFrom = nil
	}
	for _, name := range omit.Fields {
		if field := object.Field(&p.Container, &p.Pod, name); field.IsValid() {
			field.SetZero()
		}
	}

	// With none of the labels that select the main pods, it gets none of their traffic.
	pod.Labels = object.WithoutKeys(pod.Labels, append(main.SelectingKeys(), omit.PodLabels...))
	pod.Annotations = object.WithoutKeys(pod.Annotations, omit.PodAnnotations)
	pod.ReadinessGates, pod.Hostname, pod.Subdomain = nil, "", ""
	if p.RunsJobs() {
		// An ordinary sidecar would keep each Job from ever ending.
		pod.ExtraContainers = nil
	}
}

func (p *Process) overrideContainer(entry appv1.Process) {
	c := &p.Container
	c.Ports, c.Lifecycle = appv1.Ports(entry.Port, entry.Ports), entry.Lifecycle
	c.ReadinessProbe, c.LivenessProbe, c.StartupProbe = entry.ReadinessProbe, entry.LivenessProbe, entry.StartupProbe
	if len(entry.Command) > 0 {
		c.Command, c.Args = entry.Command, nil
	}
	if len(entry.Args) > 0 {
		c.Args = entry.Args
	}
	c.Resources = cmp.Or(entry.Resources, c.Resources)
	c.Env = overlay(c.Env, entry.Env, envName)
	c.EnvFrom = slices.Concat(c.EnvFrom, entry.EnvFrom)
	c.VolumeMounts = overlay(c.VolumeMounts, entry.VolumeMounts, mountPath)
	object.Override(c, entry.ProcessContainer)
}

func (p *Process) overridePod(own appv1.ProcessPod) {
	pod, inherited := &p.Pod, p.Pod
	object.Override(pod, own)
	pod.Labels, pod.Annotations = object.Merge(inherited.Labels, own.Labels), object.Merge(inherited.Annotations, own.Annotations)
	pod.Volumes = overlay(inherited.Volumes, own.Volumes, volumeName)
	pod.InitContainers = overlay(inherited.InitContainers, own.InitContainers, containerName)
	pod.ExtraContainers = overlay(inherited.ExtraContainers, own.ExtraContainers, containerName)
	// With the inherited one omitted, an empty one stays as it is, which an adopted pod template may need.
	omitted := slices.Contains(ptr.Deref(p.Entry.Omit, appv1.Omit{}).Fields, "pod.affinity")
	if own.Affinity != nil && *own.Affinity == (corev1.Affinity{}) && !omitted {
		pod.Affinity = nil
	}
}

func containerName(c corev1.Container) string   { return c.Name }
func volumeName(volume corev1.Volume) string    { return volume.Name }
func envName(env corev1.EnvVar) string          { return env.Name }
func mountName(mount corev1.VolumeMount) string { return mount.Name }
func mountPath(mount corev1.VolumeMount) string { return mount.MountPath }
func deviceName(dev corev1.VolumeDevice) string { return dev.Name }

// SelectingKeys returns the label keys by which its workload or its Services select its pods.
func (p Process) SelectingKeys() []string {
	selecting := p.Selector
	for _, service := range p.Services {
		selecting = object.Merge(selecting, service.Selector)
	}
	return slices.Sorted(maps.Keys(selecting))
}

// overlay replaces items in place, so that $(NAME) in env keeps working, and appends the new ones.
func overlay[T any](items, own []T, key func(T) string) []T {
	items = slices.Clone(items)
	for _, item := range own {
		if i := slices.IndexFunc(items, func(other T) bool { return key(other) == key(item) }); i >= 0 {
			items[i] = item
		} else {
			items = append(items, item)
		}
	}
	return items
}

// ScaledByOthers reports whether it has an autoscaler that is not the operator's, which may also scale it to zero and back.
func (p Process) ScaledByOthers() bool { return p.Autoscaling != nil && p.Autoscaling.External }
