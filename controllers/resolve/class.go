package resolve

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ownership"
)

// WithDefaults returns a copy of an app in which a class's defaults fill what the spec
// leaves out. It is what the rest of a pass sees. The stored AppService is never edited.
//
// Maps and keyed lists merge by key, and the app wins. A list that has no key is one
// value, as it is for server-side apply.
func WithDefaults(app *appv1.AppService, defaults *appv1.ClassDefaults) *appv1.AppService {
	merged := *app
	merged.Spec = *app.Spec.DeepCopy()
	m := merger{app: app, spec: &merged.Spec, class: cmp.Or(defaults.DeepCopy(), &appv1.ClassDefaults{})}
	m.fillContainer()
	m.fillPod()
	m.fillProcessesAndTasks()
	m.fillIngresses()
	m.fillRoute()
	m.fillNetwork()
	m.fillMonitoring()
	m.fillBudget()
	m.fillRollout()
	if m.spec.Notify == nil || len(m.spec.Notify) > 0 {
		m.spec.Notify = mergeLists(m.spec.Notify, m.class.Notify, func(name string) string { return name })
	}
	m.spec.ChildLabels = mergeMaps(m.spec.ChildLabels, m.class.ChildLabels)
	m.spec.ChildAnnotations = mergeMaps(m.spec.ChildAnnotations, m.class.ChildAnnotations)
	return &merged
}

type merger struct {
	// app is as it is stored, and spec the copy that is being filled.
	app   *appv1.AppService
	spec  *appv1.AppServiceSpec
	class *appv1.ClassDefaults
}

func (m merger) fillContainer() {
	c := &m.spec.Container
	c.Env = mergeLists(c.Env, m.class.Env, envName)
	c.Resources = mergeResources(c.Resources, m.class.Resources)
	c.ImagePullPolicy = cmp.Or(c.ImagePullPolicy, m.class.ImagePullPolicy)
	if m.class.SecurityContext == nil {
		return
	}
	// A container's setting overrides its pod's, so the class must not give one that the app has set for the pod.
	class := *m.class.SecurityContext
	if pod := ptr.Deref(m.spec.Pod, appv1.Pod{}).SecurityContext; pod != nil {
		for field, value := range reflect.ValueOf(*pod).Fields() {
			if same := reflect.ValueOf(&class).Elem().FieldByName(field.Name); same.IsValid() && !value.IsZero() {
				same.SetZero()
			}
		}
	}
	c.SecurityContext = mergeFields(c.SecurityContext, &class)
	c.SecurityContext.Capabilities = mergeFields(c.SecurityContext.Capabilities, class.Capabilities)
}

func (m merger) fillPod() {
	class := m.class.Pod
	if class == nil {
		return
	}
	pod := cmp.Or(m.spec.Pod, &appv1.Pod{})
	m.spec.Pod = pod
	pod.Labels, pod.Annotations = mergeMaps(pod.Labels, class.Labels), mergeMaps(pod.Annotations, class.Annotations)
	pod.SecurityContext = mergeFields(pod.SecurityContext, class.SecurityContext)
	pod.AutomountServiceAccountToken = cmp.Or(pod.AutomountServiceAccountToken, class.AutomountServiceAccountToken)
	pod.EnableServiceLinks = cmp.Or(pod.EnableServiceLinks, class.EnableServiceLinks)
	pod.ImagePullSecrets = mergeLists(pod.ImagePullSecrets, class.ImagePullSecrets, func(s corev1.LocalObjectReference) string { return s.Name })
	pod.TerminationGracePeriodSeconds = cmp.Or(pod.TerminationGracePeriodSeconds, class.TerminationGracePeriodSeconds)
	pod.RuntimeClassName = cmp.Or(pod.RuntimeClassName, class.RuntimeClassName)
	fillUnlessGiven(m.app, &pod.PriorityClassName, class.PriorityClassName, "pod", "priorityClassName")
	fillUnlessGiven(m.app, &pod.SchedulerName, class.SchedulerName, "pod", "schedulerName")

	// An empty value is how an app says that it wants none of the class's placement.
	if pod.NodeSelector == nil || len(pod.NodeSelector) > 0 {
		pod.NodeSelector = mergeMaps(pod.NodeSelector, class.NodeSelector)
	}
	if pod.Affinity == nil || *pod.Affinity != (corev1.Affinity{}) {
		pod.Affinity = mergeFields(pod.Affinity, class.Affinity)
	}
	if pod.TopologySpreadConstraints == nil || len(pod.TopologySpreadConstraints) > 0 {
		pod.TopologySpreadConstraints = mergeLists(pod.TopologySpreadConstraints, class.TopologySpreadConstraints, spreadKey)
	}
	pod.Tolerations = ownList(pod.Tolerations, class.Tolerations)
}

// fillProcessesAndTasks fills what would otherwise replace the app's, and so lose the class's part. The rest is inherited.
func (m merger) fillProcessesAndTasks() {
	class := ptr.Deref(m.class.Pod, appv1.ClassPod{})
	for i := range m.spec.Processes {
		process := &m.spec.Processes[i]
		if process.Resources != nil {
			process.Resources = mergeResources(process.Resources, m.class.Resources)
		}
		pod := cmp.Or(process.Pod, &appv1.ProcessPod{})
		if len(pod.NodeSelector) > 0 {
			pod.NodeSelector = mergeMaps(pod.NodeSelector, class.NodeSelector)
		}
		if pod.Affinity != nil && *pod.Affinity != (corev1.Affinity{}) {
			pod.Affinity = mergeFields(pod.Affinity, class.Affinity)
		}
		if len(pod.TopologySpreadConstraints) > 0 {
			pod.TopologySpreadConstraints = mergeLists(pod.TopologySpreadConstraints, class.TopologySpreadConstraints, spreadKey)
		}
	}
	hooks, backup := ptr.Deref(m.spec.Hooks, appv1.Hooks{}), ptr.Deref(m.spec.Backup, appv1.Backup{})
	for _, task := range []*appv1.Task{hooks.PreDeploy, hooks.Verify, hooks.PostDeploy, hooks.PreDelete, backup.Save, backup.Restore} {
		if task != nil && task.Resources != nil {
			task.Resources = mergeResources(task.Resources, m.class.Resources)
		}
	}
}

func (m merger) fillIngresses() {
	class := m.class.Ingress
	if class == nil {
		return
	}
	fill := func(ingress *appv1.Ingress) {
		ingress.ClassName = cmp.Or(ingress.ClassName, class.ClassName)
		ingress.Labels, ingress.Annotations = mergeMaps(ingress.Labels, class.Labels), mergeMaps(ingress.Annotations, class.Annotations)
		if len(ingress.Rules) == 0 && ingress.TLS == nil {
			ingress.TLSSecretName = cmp.Or(ingress.TLSSecretName, class.TLSSecretName)
		}
	}
	if m.spec.Ingress.Enabled() {
		fill(m.spec.Ingress)
	}
	for i := range m.spec.ExtraIngresses {
		fill(&m.spec.ExtraIngresses[i])
	}
}

func (m merger) fillRoute() {
	route, class := m.spec.Route, m.class.Route
	if class == nil || !asksForRoute(route) {
		return
	}
	if len(route.ParentRefs) == 0 {
		route.ParentRefs = class.ParentRefs
	}
	route.Labels, route.Annotations = mergeMaps(route.Labels, class.Labels), mergeMaps(route.Annotations, class.Annotations)
}

func asksForRoute(route *appv1.Route) bool {
	return route != nil &&
		len(route.Name)+len(route.Labels)+len(route.Annotations)+len(route.ParentRefs)+len(route.Hostnames)+len(route.Paths)+len(route.Rules) > 0
}

func (m merger) fillNetwork() {
	if own := m.spec.Network; own == nil || own.Profile != appv1.NetworkOpen {
		m.spec.Network = mergeFields(own, m.class.Network)
	}
}

func (m merger) fillMonitoring() {
	own, class := m.spec.Monitoring, m.class.Monitoring
	if class == nil || !own.Enabled() {
		return
	}
	own.Port, own.Path, own.Interval = cmp.Or(own.Port, class.Port), cmp.Or(own.Path, class.Path), cmp.Or(own.Interval, class.Interval)
	fillUnlessGiven(m.app, &own.Alerts, class.Alerts, "monitoring", "alerts")
}

func (m merger) fillBudget() {
	own, class := m.spec.DisruptionBudget, m.class.DisruptionBudget
	// A budget counts against a number of replicas, which the other kinds lack.
	hasReplicas := slices.Contains([]appv1.WorkloadKind{appv1.WorkloadDeployment, appv1.WorkloadStatefulSet}, m.spec.WorkloadKind())
	if hasReplicas && class.Enabled() && !own.Enabled() {
		m.spec.DisruptionBudget = mergeFields(own, class)
	}
}

func (m merger) fillRollout() {
	class := m.class.Rollout
	if class == nil {
		return
	}
	own := cmp.Or(m.spec.Rollout, &appv1.Rollout{})
	m.spec.Rollout = own
	own.MinReadySeconds = cmp.Or(own.MinReadySeconds, class.MinReadySeconds)
	own.ProgressDeadlineSeconds = cmp.Or(own.ProgressDeadlineSeconds, class.ProgressDeadlineSeconds)
	own.RevisionHistoryLimit = cmp.Or(own.RevisionHistoryLimit, class.RevisionHistoryLimit)
	own.TrafficDelaySeconds = cmp.Or(own.TrafficDelaySeconds, class.TrafficDelaySeconds)
	own.OnConfigChange = cmp.Or(own.OnConfigChange, class.OnConfigChange)
	fillUnlessGiven(m.app, &own.AutoRollback, class.AutoRollback, "rollout", "autoRollback")
	fillUnlessGiven(m.app, &own.RollbackWindow, class.RollbackWindow, "rollout", "rollbackWindow")

	// The rest runs old and new pods side by side, which not every app can.
	if m.spec.WorkloadKind() != appv1.WorkloadDeployment || isTiedToNode(m.spec) {
		return
	}
	own.Strategy = cmp.Or(own.Strategy, class.Strategy)
	if own.BlueGreen != nil || recreates(own.Strategy) {
		return
	}
	if own.Canary == nil {
		own.BlueGreen = class.BlueGreen
	}
	own.Canary = m.fillCanary(class.Canary)
}

// fillUnlessGiven fills a field whose Go type cannot tell false, 0 or "" from a value that
// was left out. The app's managedFields can: they list every field that anyone has set.
func fillUnlessGiven[T comparable](app *appv1.AppService, own *T, class T, block, field string) {
	var unset T
	if *own == unset && class != unset && !ownership.IsSet(app, "spec", block, field) {
		*own = class
	}
}

// mergeFields gives each field of own that is nil or empty text the class's value.
func mergeFields[T any](own, class *T) *T {
	if class == nil {
		return own
	}
	merged := ptr.Deref(own, *new(T))
	for field, value := range reflect.ValueOf(&merged).Elem().Fields() {
		if value.IsZero() {
			value.Set(reflect.ValueOf(*class).FieldByIndex(field.Index))
		}
	}
	return &merged
}

func mergeMaps[M ~map[K]V, K comparable, V any](own, class M) M {
	if len(class) == 0 {
		return own
	}
	merged := maps.Clone(class)
	maps.Copy(merged, own)
	return merged
}

// mergeLists puts the class's items first, so that $(NAME) in the app's env can refer to them.
func mergeLists[T any](own, class []T, key func(T) string) []T {
	if len(class) == 0 {
		return own
	}
	return append(without(class, names(own, key), key), own...)
}

func ownList[T any](own, class []T) []T {
	if own == nil {
		return class
	}
	return own
}

func mergeResources(own, class *corev1.ResourceRequirements) *corev1.ResourceRequirements {
	if class == nil {
		return own
	}
	merged := ptr.Deref(own, corev1.ResourceRequirements{})
	merged.Requests, merged.Limits = mergeMaps(merged.Requests, class.Requests), mergeMaps(merged.Limits, class.Limits)
	return &merged
}

func spreadKey(constraint corev1.TopologySpreadConstraint) string {
	return constraint.TopologyKey + " " + string(constraint.WhenUnsatisfiable)
}

// spreadOwnPods gives the process's selector to each spread constraint that has none, as a class cannot know it.
func (p *Process) spreadOwnPods() {
	p.Pod.TopologySpreadConstraints = slices.Clone(p.Pod.TopologySpreadConstraints)
	for i := range p.Pod.TopologySpreadConstraints {
		constraint := &p.Pod.TopologySpreadConstraints[i]
		constraint.LabelSelector = cmp.Or(constraint.LabelSelector, &metav1.LabelSelector{MatchLabels: p.Selector})
	}
}
