package importer

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
)

// asProcessOf describes the workload by how it differs from an app's main process. What
// a process cannot override is left as it is, for the comparison to find.
func (c *conversion) asProcessOf(app *appv1.AppService) appv1.Process {
	main, own := &app.Spec, &c.app.Spec
	p := appv1.Process{
		Name: processName(app, c.workload.Name), Port: own.Port, Ports: own.Ports, Lifecycle: own.Lifecycle,
		ReadinessProbe: own.ReadinessProbe, LivenessProbe: own.LivenessProbe, StartupProbe: own.StartupProbe,
		Replicas: own.Replicas, Stopped: own.Stopped, Autoscaling: own.Autoscaling, DisruptionBudget: own.DisruptionBudget, CronJob: own.CronJob,
		ChildAnnotations: without(own.ChildAnnotations, main.ChildAnnotations), Omit: &appv1.Omit{},
	}
	inherited := merged(map[string]string{appv1.LabelApp: app.Name}, main.ChildLabels)
	p.ChildLabels = without(own.ChildLabels, inherited)
	if label, had := c.workload.typed.GetLabels()[appv1.LabelApp]; had {
		p.ChildLabels = without(merged(own.ChildLabels, map[string]string{appv1.LabelApp: label}), inherited)
	}
	if name := c.app.MainContainerName(); name != app.MainContainerName() {
		p.ContainerName = name
	}
	defaultName := app.CronJobName(p.Name)
	if !c.isScheduled() {
		defaultName = app.ProcessName(p.Name)
		p.SelectorLabels, p.Rollout = c.selector(), ownRollout(ptr.Deref(main.Rollout, appv1.Rollout{}), ptr.Deref(own.Rollout, appv1.Rollout{}))
		p.Service = c.processService(merged(inherited, p.ChildLabels))
	}
	if c.workload.Name != defaultName {
		p.WorkloadName = c.workload.Name
	}
	c.overridePod(&p, app)
	overrideContainer(&p, main, own.Container)
	p.Omit = nilIfEmpty(p.Omit)
	return p
}

func (c *conversion) processService(inheritedLabels map[string]string) *appv1.Service {
	service := ptr.Deref(c.app.Spec.Service, appv1.Service{})
	if i := slices.IndexFunc(c.services, func(s *source[*corev1.Service]) bool { return s.Name == c.app.ServiceName() }); i >= 0 {
		service.Name = c.ownName(c.services[i].entry)
		// As an app of its own it inherited this label, which something may select it by.
		if label, had := c.services[i].typed.Labels[appv1.LabelApp]; had {
			service.Labels = without(merged(service.Labels, map[string]string{appv1.LabelApp: label}), inheritedLabels)
		}
	}
	return nilIfEmpty(&service)
}

// ownRollout spells out Kubernetes' default wherever the main process has another value.
func ownRollout(main, own appv1.Rollout) *appv1.ProcessRollout {
	return nilIfEmpty(&appv1.ProcessRollout{
		Strategy:                override(main.Strategy, own.Strategy, appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType}),
		MinReadySeconds:         override(main.MinReadySeconds, own.MinReadySeconds, 0),
		ProgressDeadlineSeconds: override(main.ProgressDeadlineSeconds, own.ProgressDeadlineSeconds, 600),
		RevisionHistoryLimit:    override(main.RevisionHistoryLimit, own.RevisionHistoryLimit, 10),
	})
}

// override returns nil if a process may inherit a value, and otherwise its own, or unset in place of none.
func override[T any](main, own *T, unset T) *T {
	if same(main, own) {
		return nil
	}
	return cmp.Or(own, &unset)
}

func same(a, b any) bool { return len(differences("", a, b)) == 0 }

func (c *conversion) overridePod(p *appv1.Process, app *appv1.AppService) {
	main, own := ptr.Deref(app.Spec.Pod, appv1.Pod{}), ptr.Deref(c.app.Spec.Pod, appv1.Pod{})
	containerName := func(c corev1.Container) string { return c.Name }
	p.Omit.Containers = lacking(main.InitContainers, own.InitContainers, containerName)
	if !c.isScheduled() {
		p.Omit.Containers = append(p.Omit.Containers, lacking(main.ExtraContainers, own.ExtraContainers, containerName)...)
	}
	p.Omit.Volumes = lacking(main.Volumes, own.Volumes, func(v corev1.Volume) string { return v.Name })

	// Which labels a process inherits is the operator's to say.
	alone := *app
	alone.Spec.Processes = nil
	inherited, wanted := resolve.Additional(app, resolve.Resolve(&alone, nil).Main(), *p).Pod, c.template()
	p.Omit.PodLabels, p.Omit.PodAnnotations = lackingKeys(inherited.Labels, wanted.Labels), lackingKeys(inherited.Annotations, wanted.Annotations)
	pod := &appv1.ProcessPod{
		Labels:      without(without(wanted.Labels, inherited.Labels), c.selectedLabels()),
		Annotations: without(wanted.Annotations, inherited.Annotations),
		Affinity:    override(main.Affinity, own.Affinity, corev1.Affinity{}),

		TerminationGracePeriodSeconds: override(main.TerminationGracePeriodSeconds, own.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds),
	}
	if c.isScheduled() {
		pod.Labels = without(wanted.Labels, inherited.Labels)
	}
	pod.NodeSelector = ifOther(main.NodeSelector, own.NodeSelector)
	pod.Tolerations = ifOther(main.Tolerations, own.Tolerations)
	pod.TopologySpreadConstraints = ifOther(main.TopologySpreadConstraints, own.TopologySpreadConstraints)
	pod.PriorityClassName = ifOther(main.PriorityClassName, own.PriorityClassName)
	p.Pod = nilIfEmpty(pod)
}

// ifOther returns a process's own value, unless it is the one that it would inherit.
func ifOther[T any](main, own T) T {
	if same(main, own) {
		return *new(T)
	}
	return own
}

func overrideContainer(p *appv1.Process, main *appv1.AppServiceSpec, own appv1.Container) {
	switch sameCommand := slices.Equal(main.Command, own.Command); {
	case sameCommand && slices.Equal(main.Args, own.Args):
	case sameCommand && len(own.Args) > 0:
		p.Args = own.Args
	default:
		p.Command, p.Args, p.Omit.Command = own.Command, own.Args, len(own.Command) == 0
	}
	p.Resources = override(main.Resources, own.Resources, corev1.ResourceRequirements{})
	p.Env, p.Omit.Env = overlayFor(main.Env, own.Env, func(env corev1.EnvVar) string { return env.Name })

	gone := sets.New(p.Omit.Volumes...)
	for _, storage := range main.Storage {
		gone.Insert(storage.Name)
	}
	mounts := slices.DeleteFunc(slices.Clone(main.VolumeMounts), func(mount corev1.VolumeMount) bool { return gone.Has(mount.Name) })
	p.VolumeMounts, p.Omit.Mounts = overlayFor(mounts, own.VolumeMounts, func(mount corev1.VolumeMount) string { return mount.MountPath })

	if shared := len(main.EnvFrom); shared == 0 || len(own.EnvFrom) >= shared && same(main.EnvFrom, own.EnvFrom[:shared]) {
		p.EnvFrom = own.EnvFrom[shared:]
	} else {
		p.EnvFrom, p.Omit.EnvFrom = own.EnvFrom, true
	}
}

// overlayFor returns what to add to a list, and what to omit from it, to get another in
// its exact order. An added item replaces the one with its key, or else goes last.
func overlayFor[T any](inherited, wanted []T, key func(T) string) (added []T, omitted []string) {
	places := map[string]int{}
	for i, item := range inherited {
		places[key(item)] = i
	}
	inPlace, last := 0, -1
	for _, item := range wanted {
		place, found := places[key(item)]
		if !found || place < last {
			break
		}
		if inPlace, last = inPlace+1, place; !same(item, inherited[place]) {
			added = append(added, item)
		}
	}
	return append(added, wanted[inPlace:]...), lacking(inherited, wanted[:inPlace], key)
}

// lacking returns the keys of the inherited items that own does not have.
func lacking[T any](inherited, own []T, key func(T) string) []string {
	has := sets.New[string]()
	for _, item := range own {
		has.Insert(key(item))
	}
	var keys []string
	for _, item := range inherited {
		if !has.Has(key(item)) {
			keys = append(keys, key(item))
		}
	}
	return keys
}

func lackingKeys(inherited, own map[string]string) []string {
	return lacking(slices.Sorted(maps.Keys(inherited)), slices.Collect(maps.Keys(own)), func(key string) string { return key })
}
