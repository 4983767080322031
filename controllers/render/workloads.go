package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// workloads returns each process's workload, with the revision that the Plan gives it.
func workloads(in input) []object.Config {
	running := *cmp.Or(in.Plan.Stable, in.Plan.Target)
	if in.Plan.ScaledToZero {
		running.ID = workload.NotStarted
	}
	var configs []object.Config
	for _, p := range in.App.Processes {
		if !in.isReleased(p) {
			continue
		}
		p.Stopped = p.Stopped || in.Plan.ScaledToZero
		config := in.workload(p, in.Kept.Selector(p), in.Kept.OwnLabels(p), running.ID, running.Templates[p.Name])
		marks, inSpec := in.Plan.Target.Marks[p.Name]
		if !inSpec {
			marks = revision.StoredMarks(in.Kept, p)
		}
		object.Metadata(config).WithAnnotations(marks.Annotations(in.Kept.ConfigNamespace)).WithAnnotations(in.outcomes(p, config, running.ID)).
			WithAnnotations(in.origin(p, running.ID))
		if additional := slices.DeleteFunc(slices.Sorted(maps.Keys(running.Templates)), isMain); p.IsMain() && len(additional) > 0 {
			object.Metadata(config).WithAnnotations(map[string]string{appv1.AnnotationProcesses: strings.Join(additional, ",")})
		}
		if cause := in.App.Annotations[appv1.AnnotationChangeCause]; cause != "" && in.Plan.Stable == nil {
			object.Metadata(config).WithAnnotations(map[string]string{appv1.AnnotationChangeCause: cause})
		}
		configs = append(configs, config)
	}
	return configs
}

// outcomes returns the annotation that says which of the main Deployment's ReplicaSets a rollback may bring back.
func (in input) outcomes(p resolve.Process, config object.Config, id string) map[string]string {
	deployment, isDeployment := config.(*appsv1ac.DeploymentApplyConfiguration)
	live := in.Kept.Workloads[p.Workload]
	if !isDeployment || !p.IsMain() || live == nil {
		return nil
	}
	next := history.NextRollout{
		Revision: id, Runs: ptr.Deref(deployment.Spec.Replicas, live.Wanted) > 0, Good: in.Plan.Proven, Limit: p.Rollout.RevisionHistoryLimit,
		Restarts: live.RestartMark != in.restartMark(p), MayIdle: p.ScaledByOthers(),
	}
	if outcomes := history.NoteOutcome(live.Rollout, next); outcomes != "" {
		return map[string]string{appv1.AnnotationOutcomes: outcomes}
	}
	return nil
}

// origin returns the annotation by which the main Deployment's ReplicaSets say what has started them. Only a new revision changes it.
func (in input) origin(p resolve.Process, id string) map[string]string {
	origin := ptr.Deref(in.Kept.Workloads[p.Workload], workload.Preserved{}).Origin
	if p.IsMain() && id == in.Plan.Target.ID && !history.IsStored(in.App, in.Plan.Proven != nil) {
		origin = cmp.Or(in.Plan.Origin.Annotation(id), origin)
	}
	if origin == "" {
		return nil
	}
	return map[string]string{appv1.AnnotationOrigin: origin}
}

// canaries runs the target beside each process's stable pods, with the same labels but for the track.
func canaries(in input) (configs []object.Config) {
	plan := ptr.Deref(in.Plan.Canary, release.Canary{})
	for _, p := range in.App.Processes {
		replicas, labels, template := plan.Processes[p.Name], in.Kept.TrackLabels(p, appv1.TrackCanary), in.Plan.Target.Templates[p.Name]
		p.Workload = workload.ProcessCanaryOf(in.App.AppService, p.Name)
		// One that has ended is scaled to zero before it is pruned, since pruning can be held up.
		live := in.Kept.Workloads[p.Workload]
		ends := live != nil && live.IsCanary && live.Wanted > 0 && (in.Plan.EndCanary || in.Plan.Canary != nil)
		if p.IsMain() {
			replicas = plan.Replicas
		}
		if replicas == 0 && !ends || template == nil || p.CronJob != nil || p.IsMain() && in.Routing.Draining {
			continue
		}
		p.Replicas, p.Autoscaling = replicas, nil
		configs = append(configs, in.workload(p, &metav1.LabelSelector{MatchLabels: labels}, labels, in.Plan.Target.ID, template))
	}
	return configs
}

func isMain(process string) bool { return process == resolve.MainProcess }

// isReleased is false for a process that comes with a release which is still held.
func (in input) isReleased(p resolve.Process) bool {
	return in.Plan.Stable == nil || in.Plan.Stable.Templates[p.Name] != nil
}

// ofProcess gives a child the labels and annotations of the process that it belongs to. Its own win.
func ofProcess(p resolve.Process, child object.Config) object.Config {
	metadata := object.Metadata(child)
	metadata.Labels, metadata.Annotations = object.Merge(p.Labels, metadata.Labels), object.Merge(p.Annotations, metadata.Annotations)
	if !p.IsMain() {
		metadata.Labels[appv1.LabelProcess] = p.Name
	}
	return child
}

// workload has the process's driver render a workload around a pod template.
func (in input) workload(p resolve.Process, selector *metav1.LabelSelector, labels map[string]string, id string, template *revision.Template) object.Config {
	// An adopted workload that is made anew has a new selector, which its old template must match.
	matching := revision.CopyMetadata(template).WithLabels(labels)
	if mark := in.restartMark(p); mark != "" {
		matching.WithAnnotations(map[string]string{appv1.AnnotationRestart: mark})
	}
	desired := workload.Desired{
		Process: p, App: in.App.Name, Namespace: in.App.Namespace, Template: matching, Preserved: in.Kept.Workloads[p.Workload],
		LabelSelector: object.Convert[metav1ac.LabelSelectorApplyConfiguration](selector), NotStarted: in.Plan.ScaledToZero,
		AppIsStopped: in.App.Spec.Stopped, Restoring: in.App.Restoring, HistoryLimitIsImmutable: in.Kept.HistoryLimitIsImmutable,
	}
	if live := desired.Preserved; live != nil && p.Workload == in.main().Workload {
		replacesPods := live.Revision != id || live.TemplateConfigHash != revision.ConfigAnnotation(template) || live.RestartMark != in.restartMark(p)
		desired.KeepOldPods = in.Routing.KeepOldPods || in.Routing.PinsRevision && replacesPods
	}
	if p.Autoscaling.Managed() {
		desired.Autoscaled = min(in.Kept.Autoscaled[p.AutoscalerName()], p.Autoscaling.MaxReplicas)
	}
	config := workload.DriverFor(p.Workload.Kind).Render(desired)
	object.Metadata(config).WithAnnotations(map[string]string{appv1.AnnotationRevision: id})
	return ofProcess(p, config)
}

// restartMark returns the pod annotation by which a process restarts on command, or "". It
// is no part of a revision. Removing a command, as a GitOps tool may, restarts nothing.
func (in input) restartMark(p resolve.Process) string {
	last := ptr.Deref(in.Kept.Workloads[p.Workload], workload.Preserved{}).RestartMark
	commands := []string{in.App.Annotations[appv1.AnnotationRestart], in.App.Annotations[appv1.AnnotationRestart+"."+p.Name]}
	const separator = "\n"
	isNew := func(command string) bool {
		return command != "" && !strings.Contains(separator+last+separator, separator+command+separator)
	}
	if p.CronJob != nil || in.Plan.HoldsRestart || !slices.ContainsFunc(commands, isNew) {
		return last
	}
	return strings.Trim(strings.Join(commands, separator), separator)
}
