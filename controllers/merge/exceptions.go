package merge

import (
	"cmp"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// Each function here takes from the lower layer what the upper one rules out, and leaves the rest to over.

// overSpec changes both specs.
func overSpec(lower, upper *appv1.AppServiceSpec, given ownership.Fields) *appv1.AppServiceSpec {
	yieldCommand(&lower.Command, &lower.Args, upper.Command)
	yieldPorts(&lower.Port, &lower.Ports, &upper.Port, &upper.Ports)
	upper.EnvFrom = joinEnvFrom(lower.EnvFrom, upper.EnvFrom)
	// The upper layer's variables come last, so that they can refer to the others.
	lower.Env = notIn(lower.Env, upper.Env, func(env corev1.EnvVar) string { return env.Name })
	lower.Notify = unlessEmptied(notIn(lower.Notify, upper.Notify, func(name string) string { return name }), upper.Notify)
	if lower.Pod != nil && upper.Pod != nil {
		yieldPod(lower.Pod, upper.Pod)
	}
	if lower.Pod != nil {
		lower.Pod.Volumes = slices.DeleteFunc(lower.Pod.Volumes, func(v corev1.Volume) bool {
			return slices.ContainsFunc(upper.Storage, func(s appv1.Storage) bool { return s.Name == v.Name })
		})
	}
	for i, secret := range lower.GeneratedSecrets {
		if slices.ContainsFunc(upper.Env, func(env corev1.EnvVar) bool { return env.Name == secret.Env }) {
			lower.GeneratedSecrets[i].Env = ""
		}
	}
	yieldSecurity(lower.SecurityContext, ptr.Deref(upper.Pod, appv1.Pod{}).SecurityContext)
	for i, task := range tasks(lower) {
		if own := tasks(upper)[i]; *task != nil && *own != nil {
			yieldCommand(&(*task).Command, &(*task).Args, (*own).Command)
		}
	}
	for i := range upper.Processes {
		own := &upper.Processes[i]
		if j := slices.IndexFunc(lower.Processes, func(p appv1.Process) bool { return p.Name == own.Name }); j >= 0 {
			yieldProcess(&lower.Processes[j], own)
		}
	}

	if upper.Network != nil && upper.Network.Profile == appv1.NetworkOpen {
		lower.Network = nil
	}
	if upper.DisruptionBudget.Enabled() {
		lower.DisruptionBudget = nil
	}
	if upper.Pod != nil && upper.Pod.ServiceAccountName != "" && upper.ServiceAccount == nil {
		lower.ServiceAccount = nil
	}
	if own := upper.Rollout; own != nil && lower.Rollout != nil && (own.Canary != nil || own.BlueGreen != nil) {
		lower.Rollout.Canary, lower.Rollout.BlueGreen = nil, nil
	}
	yieldAutoscaling(&lower.Autoscaling, upper.Autoscaling)
	turnOff(lower, upper, "Lifecycle", "Hooks", "Backup", "VerticalAutoscaling", "SelfHealing", "ServiceAccount")
	return over(lower, upper, given)
}

// overProcess changes neither process. Either may be nil.
func overProcess(lower, upper *appv1.Process, given ownership.Fields) *appv1.Process {
	if lower, upper = lower.DeepCopy(), upper.DeepCopy(); lower != nil && upper != nil {
		yieldProcess(lower, upper)
	}
	return over(lower, upper, given)
}

func yieldProcess(lower, upper *appv1.Process) {
	yieldCommand(&lower.Command, &lower.Args, upper.Command)
	own := appv1.Ports(upper.Port, upper.Ports)
	// What a process listens on comes before what all of them have, such as a port for metrics.
	if yieldPorts(&lower.Port, &lower.Ports, &upper.Port, &upper.Ports); len(own) > 0 && len(upper.Ports) > len(own) {
		upper.Ports = slices.Concat(own, slices.DeleteFunc(upper.Ports, func(port corev1.ContainerPort) bool { return slices.Contains(own, port) }))
	}
	upper.EnvFrom = joinEnvFrom(lower.EnvFrom, upper.EnvFrom)
	yieldAutoscaling(&lower.Autoscaling, upper.Autoscaling)
	if upper.DisruptionBudget != nil {
		lower.DisruptionBudget = nil
	}
	turnOff(lower, upper, "Lifecycle")
}

// turnOff lets an empty block say that a layer wants none of a feature.
func turnOff[T any](lower, upper *T, fields ...string) {
	for _, name := range fields {
		below, own := reflect.ValueOf(lower).Elem().FieldByName(name), reflect.ValueOf(upper).Elem().FieldByName(name)
		if !below.IsNil() && !own.IsNil() && own.Elem().IsZero() {
			below.SetZero()
			own.SetZero()
		}
	}
}

// dropEmptyProbes does the same for a probe, which has replaced the one below it.
func dropEmptyProbes(probes ...**corev1.Probe) {
	for _, probe := range probes {
		keepIf(probe, *probe != nil && **probe != corev1.Probe{})
	}
}

// yieldCommand drops args along with the command that they were for.
func yieldCommand(command, args *[]string, own []string) {
	if own != nil {
		*command, *args = nil, nil
	}
}

// joinEnvFrom adds to a list that has no key, as a layer that needs one more Secret still needs the others.
func joinEnvFrom(lower, upper []corev1.EnvFromSource) []corev1.EnvFromSource {
	if len(upper) == 0 {
		return upper
	}
	return append(slices.DeleteFunc(slices.Clone(lower), func(source corev1.EnvFromSource) bool {
		return slices.ContainsFunc(upper, func(own corev1.EnvFromSource) bool { return equality.Semantic.DeepEqual(own, source) })
	}), upper...)
}

// yieldPorts moves all the ports to the upper layer. One replaces another of its name or number, and http comes first, as traffic goes to the first.
func yieldPorts(port **int32, ports *[]corev1.ContainerPort, ownPort **int32, ownPorts *[]corev1.ContainerPort) {
	if *port == nil && *ports == nil || *ownPort == nil && *ownPorts == nil {
		return
	}
	all, own := appv1.Ports(*port, *ports), appv1.Ports(*ownPort, *ownPorts)
	all = slices.DeleteFunc(unlessEmptied(all, own), func(p corev1.ContainerPort) bool {
		return slices.ContainsFunc(own, func(q corev1.ContainerPort) bool {
			return p.Name != "" && p.Name == q.Name || p.ContainerPort == q.ContainerPort && p.Protocol == q.Protocol
		})
	})
	all = append(all, own...)
	if i := slices.IndexFunc(all, func(p corev1.ContainerPort) bool { return p.Name == "http" }); i > 0 {
		all = slices.Concat(all[i:i+1], all[:i], all[i+1:])
	}
	*port, *ports, *ownPort, *ownPorts = nil, nil, nil, all
}

// yieldAutoscaling keeps the settings of the operator's autoscaler apart from an external one.
func yieldAutoscaling(lower **appv1.Autoscaling, own *appv1.Autoscaling) {
	if own != nil && (own.External || *lower != nil && (*lower).External || reflect.ValueOf(*own).IsZero()) {
		*lower = nil
	}
}

// yieldPod lets an empty value say that a layer wants none of the placement below it.
func yieldPod(lower, upper *appv1.Pod) {
	if len(upper.NodeSelector) > 0 {
		upper.NodeSelector = object.Merge(lower.NodeSelector, upper.NodeSelector)
	}
	if upper.Affinity != nil && *upper.Affinity == (corev1.Affinity{}) {
		lower.Affinity = nil
	}
	spread := func(c corev1.TopologySpreadConstraint) string {
		return c.TopologyKey + " " + string(c.WhenUnsatisfiable)
	}
	lower.TopologySpreadConstraints = unlessEmptied(notIn(lower.TopologySpreadConstraints, upper.TopologySpreadConstraints, spread), upper.TopologySpreadConstraints)
	lower.ImagePullSecrets = notIn(lower.ImagePullSecrets, upper.ImagePullSecrets, func(s corev1.LocalObjectReference) string { return s.Name })
}

// yieldSecurity drops what an upper layer has set for the pod, as a container's setting would override that. Either may be nil.
func yieldSecurity(container *corev1.SecurityContext, pod *corev1.PodSecurityContext) {
	for field, value := range reflect.ValueOf(*cmp.Or(pod, &corev1.PodSecurityContext{})).Fields() {
		if container == nil || value.IsZero() {
			continue
		}
		if same := reflect.ValueOf(container).Elem().FieldByName(field.Name); same.IsValid() {
			same.SetZero()
		}
	}
}

// tasks points to each task's place in a spec, in a fixed order. The place of one whose block is missing leads nowhere.
func tasks(spec *appv1.AppServiceSpec) []**appv1.Task {
	hooks, backup := cmp.Or(spec.Hooks, &appv1.Hooks{}), cmp.Or(spec.Backup, &appv1.Backup{})
	return []**appv1.Task{&hooks.PreDeploy, &hooks.Verify, &hooks.PostDeploy, &hooks.PreDelete, &backup.Save, &backup.Restore}
}

// notIn returns the items whose key own lacks.
func notIn[T any](items, own []T, key func(T) string) []T {
	return object.Without(items, object.Names(own, key), key)
}

func unlessEmptied[T any](items, own []T) []T {
	if own != nil && len(own) == 0 {
		return nil
	}
	return items
}
