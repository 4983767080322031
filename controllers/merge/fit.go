package merge

import (
	"cmp"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// A class cannot know its apps. So each gets only what it can have, and what would expose it only if it asks.

// fitted returns the part of a class that is merged with an app as it is. monitored says that an option asks for monitoring.
func fitted(class *appv1.AppServiceSpec, app *appv1.AppService, monitored bool) *appv1.AppServiceSpec {
	class, own, kind := class.DeepCopy(), &app.Spec, app.Spec.WorkloadKind()
	if class.Ingress, class.Route = nil, nil; class.Rollout != nil {
		class.Rollout.Strategy, class.Rollout.Canary, class.Rollout.BlueGreen = nil, nil, nil
	}
	if !own.Monitoring.Enabled() && (!monitored || own.Monitoring != nil) {
		class.Monitoring = nil
	}
	if kind != appv1.WorkloadDeployment && kind != appv1.WorkloadStatefulSet {
		class.Autoscaling, class.DisruptionBudget, class.Replicas = nil, nil, nil
	}
	keepIf(&class.SelfHealing, kind == appv1.WorkloadDeployment && (class.SelfHealing.Enabled() || own.SelfHealing != nil))
	keepIf(&class.StatefulSet, kind == appv1.WorkloadStatefulSet)
	keepIf(&class.DaemonSet, kind == appv1.WorkloadDaemonSet)
	if keepIf(&class.CronJob, kind == appv1.WorkloadCronJob); kind == appv1.WorkloadCronJob {
		dropServing(class)
		keepIf(&class.Monitoring, own.Monitoring != nil || len(own.Processes) > 0)
	}
	class.DependsOn = slices.DeleteFunc(class.DependsOn, func(d appv1.Dependency) bool { return d.Name == app.Name })

	// A block that would do nothing by itself only fills one that the app has.
	keepIf(&class.DisruptionBudget, class.DisruptionBudget.Enabled())
	keepIf(&class.Autoscaling, class.Autoscaling.Enabled() || own.Autoscaling != nil)
	keepIf(&class.VerticalAutoscaling, class.VerticalAutoscaling.Enabled() || own.VerticalAutoscaling != nil)
	keepIf(&class.ServiceAccount, ptr.Deref(class.ServiceAccount, appv1.ServiceAccount{}).Create || own.ServiceAccount != nil)
	for i, task := range tasks(class) {
		keepIf(task, *task != nil && ((*task).Image != "" || len((*task).Command)+len((*task).Args) > 0) || *tasks(own)[i] != nil)
	}
	if backup := class.Backup; backup != nil && backup.Save == nil && ptr.Deref(own.Backup, appv1.Backup{}).Save == nil {
		backup.Schedule, backup.TimeZone = "", ""
	}
	return class
}

func keepIf[T any](block **T, fits bool) {
	if !fits {
		*block = nil
	}
}

// dropServing leaves out what a scheduled app has no use for. An ordinary sidecar would keep its Jobs from ever ending.
func dropServing(class *appv1.AppServiceSpec) {
	class.Port, class.Ports, class.Service, class.ExtraServices, class.Lifecycle = nil, nil, nil, nil, nil
	class.ReadinessProbe, class.LivenessProbe, class.StartupProbe = nil, nil, nil
	if class.Pod == nil {
		return
	}
	sidecars := object.Names(class.Pod.ExtraContainers, func(c corev1.Container) string { return c.Name })
	files := class.ConfigFiles
	class.Pod.ExtraContainers, class.ConfigFiles = nil, nil
	for _, file := range files {
		named := len(file.Containers) > 0
		if file.Containers = object.Without(file.Containers, sidecars, func(name string) string { return name }); !named || len(file.Containers) > 0 {
			class.ConfigFiles = append(class.ConfigFiles, file)
		}
	}
}

// givesReplicas tells a 1 that someone has written from the CRD's default. An apply owns only what it
// has sent. Any other request that creates the app owns the defaults too, spec.defaults among them.
func givesReplicas(app *appv1.AppService) bool {
	var applied appv1.AppService
	_ = json.Unmarshal([]byte(app.Annotations[corev1.LastAppliedConfigAnnotation]), &applied)
	return ptr.Deref(app.Spec.Replicas, 1) != 1 || applied.Spec.Replicas != nil || slices.ContainsFunc(app.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		fields := ownership.Of(entry)
		return fields.Has("spec", "replicas") && (entry.Operation == metav1.ManagedFieldsOperationApply || !fields.Has("spec", "defaults"))
	})
}

// fillExposure fills the Ingresses and the route that the app asks for.
func fillExposure(spec, class *appv1.AppServiceSpec) {
	fill := func(own *appv1.Ingress) *appv1.Ingress {
		defaults := *class.Ingress
		if len(own.Rules) > 0 || own.TLS != nil {
			defaults.TLSSecretName = ""
		}
		if own != spec.Ingress || len(own.Rules) > 0 {
			defaults.Hosts = nil
		}
		return over(&defaults, own, ownership.Fields{})
	}
	if class.Ingress != nil {
		for i := range spec.ExtraIngresses {
			spec.ExtraIngresses[i] = *fill(&spec.ExtraIngresses[i])
		}
		if spec.Ingress.Enabled() {
			spec.Ingress = fill(spec.Ingress)
		}
	}
	if route := spec.Route; class.Route != nil && route.IsAskedFor() {
		if len(route.ParentRefs) == 0 {
			route.ParentRefs = nil
		}
		spec.Route = over(class.Route, route, ownership.Fields{})
	}
}

// fillProcesses gives each process the defaults, which may be nil. It also fills what a process or
// a task would otherwise replace of the app's, and so lose the class's part of. The rest is inherited.
func fillProcesses(spec, class *appv1.AppServiceSpec, defaults *appv1.Process) {
	below := ptr.Deref(class.Pod, appv1.Pod{})
	for i := range spec.Processes {
		p := overProcess(fittedToProcess(defaults, &spec.Processes[i]), &spec.Processes[i], ownership.Fields{})
		own := (*appv1.Pod)(cmp.Or(p.Pod, &appv1.ProcessPod{}))
		security := class.SecurityContext.DeepCopy()
		yieldSecurity(security, cmp.Or(own.SecurityContext, ptr.Deref(spec.Pod, appv1.Pod{}).SecurityContext))
		p.Resources, p.SecurityContext = fillGaps(class.Resources, p.Resources), fillGaps(security, p.SecurityContext)

		lower := appv1.Pod{NodeSelector: below.NodeSelector, Affinity: below.Affinity, TopologySpreadConstraints: below.TopologySpreadConstraints}
		yieldPod(&lower, own)
		own.Affinity, own.SecurityContext = fillGaps(lower.Affinity, own.Affinity), fillGaps(below.SecurityContext, own.SecurityContext)
		if len(own.TopologySpreadConstraints) > 0 {
			own.TopologySpreadConstraints = append(lower.TopologySpreadConstraints, own.TopologySpreadConstraints...)
		}
		dropEmptyProbes(&p.ReadinessProbe, &p.LivenessProbe, &p.StartupProbe)
		spec.Processes[i] = *p
	}
	for _, task := range tasks(spec) {
		if *task != nil {
			(*task).Resources = fillGaps(class.Resources, (*task).Resources)
		}
	}
}

func fillGaps[T any](class, own *T) *T {
	if own == nil {
		return nil
	}
	return over(class, own, ownership.Fields{})
}

func fittedToProcess(defaults, own *appv1.Process) *appv1.Process {
	if defaults == nil {
		return nil
	}
	p := defaults.DeepCopy()
	omit(p, ptr.Deref(own.Omit, appv1.Omit{}))
	keepIf(&p.CronJob, own.CronJob != nil)
	keepIf(&p.Autoscaling, p.Autoscaling.Enabled() || own.Autoscaling != nil)
	if own.CronJob != nil || own.Hook != nil {
		p.Port, p.Ports, p.ReadinessProbe, p.LivenessProbe, p.StartupProbe, p.Lifecycle = nil, nil, nil, nil, nil, nil
		if p.Replicas, p.Autoscaling, p.DisruptionBudget, p.Service, p.Rollout = nil, nil, nil, nil, nil; p.Pod != nil {
			p.Pod.ExtraContainers = nil
		}
	}
	return p
}

// omit takes from the defaults what a process leaves out of all that it inherits.
func omit(p *appv1.Process, omit appv1.Omit) {
	pod := cmp.Or(p.Pod, &appv1.ProcessPod{})
	named := func(c corev1.Container) bool { return slices.Contains(omit.Containers, c.Name) }
	pod.InitContainers, pod.ExtraContainers = slices.DeleteFunc(pod.InitContainers, named), slices.DeleteFunc(pod.ExtraContainers, named)
	pod.Volumes = slices.DeleteFunc(pod.Volumes, func(v corev1.Volume) bool { return slices.Contains(omit.Volumes, v.Name) })
	p.Env = slices.DeleteFunc(p.Env, func(env corev1.EnvVar) bool { return slices.Contains(omit.Env, env.Name) })
	p.VolumeMounts = slices.DeleteFunc(p.VolumeMounts, func(m corev1.VolumeMount) bool {
		return slices.Contains(omit.Volumes, m.Name) || slices.Contains(omit.Mounts, m.MountPath)
	})
	for _, path := range omit.Fields {
		if field := object.Field(p, pod, path); field.IsValid() {
			field.SetZero()
		}
	}
	if omit.EnvFrom {
		p.EnvFrom = nil
	}
	if slices.Contains(omit.Fields, "ports") {
		p.Port = nil
	}
}

// fillTrial fills what runs old and new pods side by side, which not every app can.
func fillTrial(app *appv1.AppService, class *appv1.Rollout) {
	own := app.Spec.Rollout
	if class == nil || app.Spec.WorkloadKind() != appv1.WorkloadDeployment || app.Spec.IsTiedToNode() {
		return
	}
	if own.Strategy = cmp.Or(own.Strategy, class.Strategy); own.BlueGreen != nil || recreates(own.Strategy) {
		return
	}
	if own.Canary == nil {
		own.BlueGreen = class.BlueGreen
	}
	// An app that names only a header or processes takes the class's steps and checks.
	canary := class.Canary
	if canary == nil || own.Canary != nil && (len(own.Canary.Steps) > 0 || own.Canary.Header == nil && len(own.Canary.Processes) == 0) {
		return
	}
	keepIf(&canary.Header, app.RoutesToMainService())
	canary.Processes = slices.DeleteFunc(canary.Processes, func(name string) bool {
		return !slices.ContainsFunc(app.Spec.Processes, func(p appv1.Process) bool {
			return p.Name == name && p.CronJob == nil && p.Hook == nil && !recreates(ptr.Deref(p.Rollout, appv1.ProcessRollout{}).Strategy)
		})
	})
	object.Override(canary, ptr.Deref(own.Canary, appv1.Canary{}))
	own.Canary = canary
}

func recreates(strategy *appsv1.DeploymentStrategy) bool {
	return strategy != nil && strategy.Type == appsv1.RecreateDeploymentStrategyType
}
