package resolve

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the image has no zone files

	"github.com/robfig/cron/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// FieldError is a fault in a spec that the CRD's own rules cannot find.
type FieldError struct {
	Field, Fix string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Fix }

// maxGeneratedName leaves room for what Kubernetes appends to a StatefulSet's or a CronJob's name.
const maxGeneratedName = 52

// validator collects the faults of one spec.
type validator struct {
	app    *appv1.AppService
	all    Processes
	hooks  Processes
	faults []error
}

func validate(app *appv1.AppService, all, hooks Processes) error {
	v := &validator{app: app, all: all, hooks: hooks}
	for i, p := range all {
		v.checkWorkload(i, p)
	}
	for _, p := range slices.Concat(all[1:], hooks) {
		v.checkInheritance(p)
		v.checkOwnKeys(p)
	}
	for _, p := range hooks {
		v.checkHook(p)
	}
	if canary := app.Spec.Canary(); len(all) > 1 || canary != nil && app.Spec.HasPreview() {
		v.checkNames()
	}
	if len(all) > 1 {
		v.checkSelectors()
	}
	v.checkBudget()
	v.checkTasks()
	v.checkFiles()
	v.checkGeneratedSecrets()
	v.checkMonitoring()
	v.checkIngresses()
	v.checkRoute()
	v.checkCanary()
	v.checkSelfHealing()
	v.checkFilled()
	return errors.Join(v.faults...)
}

// refuse notes a fault in a field of the i-th process.
func (v *validator) refuse(i int, field, format string, args ...any) {
	v.refuseIn(v.all[i], field, format, args...)
}

func (v *validator) refuseIn(p Process, field, format string, args ...any) {
	path := "spec."
	if !p.IsMain() {
		path = fmt.Sprintf("spec.processes[%s].", p.Name)
	}
	v.faults = append(v.faults, &FieldError{Field: path + field, Fix: fmt.Sprintf(format, args...)})
}

func (v *validator) checkWorkload(i int, p Process) {
	if (p.CronJob != nil || p.StatefulSet != nil) && len(p.Workload.Name) > maxGeneratedName {
		v.refuse(i, map[bool]string{true: "workload", false: "workloadName"}[i == 0],
			"the name of a %s can have at most %d characters: shorten %s", p.Workload.Kind, maxGeneratedName, p.Workload.Name)
	}
	if p.ContainerIndex > len(p.Pod.ExtraContainers) {
		v.refuse(i, "containerIndex", "is past the end: give at most %d, the number of pod.extraContainers", len(p.Pod.ExtraContainers))
	}
	if p.CronJob == nil {
		return
	}
	if _, err := cron.ParseStandard(p.CronJob.Schedule); err != nil {
		v.refuse(i, "cronJob.schedule", "%v; give five cron fields, such as '0 3 * * *'", err)
	}
	if _, err := time.LoadLocation(p.CronJob.TimeZone); err != nil || strings.EqualFold(p.CronJob.TimeZone, "Local") {
		v.refuse(i, "cronJob.timeZone", "%q is not a time zone: give one such as Europe/Paris", p.CronJob.TimeZone)
	}
}

// checkBudget finds a budget that needs the scale subresource, which a DaemonSet lacks. It would allow no eviction.
func (v *validator) checkBudget() {
	const fix = "Kubernetes cannot work this out for a DaemonSet: give a number in minAvailable, or remove the budget, as a drain leaves a DaemonSet's pods alone"
	switch budget := v.all[0].DisruptionBudget; {
	case v.app.Spec.WorkloadKind() != appv1.WorkloadDaemonSet || !budget.Enabled():
	case budget.MaxUnavailable != nil:
		v.refuse(0, "disruptionBudget.maxUnavailable", fix)
	case budget.MinAvailable.Type == intstr.String:
		v.refuse(0, "disruptionBudget.minAvailable", fix)
	}
}

const nothingToOmit = "the app has no %s to leave out: correct the name, or remove it"

func (v *validator) checkInheritance(p Process) {
	main, omit := v.all[0], ptr.Deref(p.Entry.Omit, appv1.Omit{})
	for _, storage := range p.Storage {
		// A hook's pod joins the app's on their node.
		if storage.SinglePod() || storage.SingleNode() && p.Entry.Hook == nil {
			v.refuseIn(p, "omit.volumes", "the process would share the ReadWriteOnce claim of storage %[1]s, which only one node can mount: "+
				"add %[1]s here, or make the claim ReadWriteMany", storage.Name)
		}
	}
	for _, name := range omit.Fields {
		if !object.Field(&p.Container, &p.Pod, name).IsValid() {
			v.refuseIn(p, "omit.fields", "there is no field %s: name one of the main container or the pod, such as workingDir or pod.serviceAccountName", name)
		}
	}
	for _, list := range []struct {
		field              string
		omitted, inherited []string
	}{
		{"containers", omit.Containers, object.Names(slices.Concat(main.Pod.InitContainers, main.Pod.ExtraContainers), containerName)},
		{"volumes", omit.Volumes, main.VolumeNames()},
		{"env", omit.Env, object.Names(main.Container.Env, envName)},
		{"mounts", omit.Mounts, object.Names(main.Container.VolumeMounts, mountPath)},
		{"podLabels", omit.PodLabels, slices.Collect(maps.Keys(main.Pod.Labels))},
		{"podAnnotations", omit.PodAnnotations, slices.Collect(maps.Keys(main.Pod.Annotations))},
	} {
		// A class may stop giving what a process leaves out, and that must not break the app.
		if v.app.Spec.AppServiceClassName != "" {
			break
		}
		for _, name := range list.omitted {
			if !slices.Contains(list.inherited, name) {
				v.refuseIn(p, "omit."+list.field, nothingToOmit, name)
			}
		}
	}
	own := object.Names(p.Pod.Volumes, volumeName)
	for _, mount := range p.Entry.VolumeMounts {
		if !slices.Contains(own, mount.Name) {
			v.refuseIn(p, "volumeMounts", "it has no volume %s: declare that in its own pod.volumes or the app's, and do not omit it", mount.Name)
		}
	}
	for _, name := range object.Names(p.Pod.InitContainers, containerName) {
		if slices.Contains(object.Names(p.Pod.ExtraContainers, containerName), name) {
			v.refuseIn(p, "pod.initContainers", "an extra container is named %s too: rename one", name)
		}
	}
	if slices.Contains(object.Names(slices.Concat(p.Pod.InitContainers, p.Pod.ExtraContainers), containerName), p.ContainerName) {
		v.refuseIn(p, "containerName", "another of its containers is named %s too: choose another name, or omit that container", p.ContainerName)
	}
}

func (v *validator) checkOwnKeys(p Process) {
	pod, job := ptr.Deref(p.Entry.Pod, appv1.ProcessPod{}), ptr.Deref(p.Entry.CronJob, appv1.CronJob{})
	for _, given := range []struct {
		field string
		keys  map[string]string
	}{
		{"selectorLabels", p.Entry.SelectorLabels}, {"childLabels", p.Entry.ChildLabels}, {"childAnnotations", p.Entry.ChildAnnotations},
		{"pod.labels", pod.Labels}, {"pod.annotations", pod.Annotations}, {"cronJob.jobLabels", job.JobLabels},
	} {
		if HasReservedKey(given.keys) {
			v.refuseIn(p, given.field, ReservedKeyFault)
		}
	}
}

// ReservedKeyFault is what to say of labels or annotations that have a reserved key.
const ReservedKeyFault = "keys under app.nebula.io/ are the operator's own: use another prefix"

// HasReservedKey reports whether labels or annotations have a key that only the operator may set.
func HasReservedKey(keys map[string]string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(keys)), func(key string) bool { return strings.HasPrefix(key, "app.nebula.io/") })
}

// checkNames finds two children that would have one name.
func (v *validator) checkNames() {
	app := v.app
	taken := map[object.Ref]string{
		{Kind: "Deployment", Name: app.TrackName(appv1.TrackCanary)}: "the canary",
		{Kind: "CronJob", Name: app.CronJobName(appv1.TaskBackup)}:   "the backup",
		{Kind: "CronJob", Name: app.CronJobName(appv1.TaskRestore)}:  "the restore",
	}
	if len(app.Spec.Trial().Steps) > 0 {
		taken[object.Ref{Kind: "Service", Name: app.TrackName(appv1.TrackStable)}] = "the canary"
		taken[object.Ref{Kind: "Service", Name: app.TrackName(appv1.TrackCanary)}] = "the canary"
	}
	for _, process := range app.Spec.Trial().Processes {
		taken[object.Ref{Kind: "Deployment", Name: app.ProcessCanaryName(process)}] = "the canary of process " + process
	}
	isPreview := func(s Service) bool { return s.Name == app.TrackName(appv1.TrackCanary) }
	if app.Spec.HasPreview() && slices.ContainsFunc(v.all[0].Services, isPreview) {
		v.refuse(0, "extraServices", "the name %s is needed for the new pods of a release: choose another", app.TrackName(appv1.TrackCanary))
	}
	for i, p := range v.all {
		take := func(ref object.Ref, field string) {
			if holder, found := taken[ref]; found && i > 0 {
				v.refuse(i, field, "%s already belongs to %s: choose another name", ref, holder)
			}
			taken[ref] = "process " + p.Name
		}
		take(p.Workload, "name")
		for _, service := range p.Services {
			take(object.Ref{Kind: "Service", Name: service.Name}, "service.name")
		}
		if p.Autoscaling.Managed() {
			take(object.Ref{Kind: "HorizontalPodAutoscaler", Name: p.AutoscalerName()}, "autoscaling.name")
		}
		if p.DisruptionBudget.Enabled() {
			take(object.Ref{Kind: "PodDisruptionBudget", Name: p.BudgetName()}, "disruptionBudget.name")
		}
	}
}

// checkSelectors finds a process that would select another's pods. No controller goes by
// the selectorLabels of a scheduled one, so an adopted CronJob may keep the labels of the app's pods.
func (v *validator) checkSelectors() {
	isAdoptedSchedule := func(p Process) bool { return p.CronJob != nil && len(p.Entry.SelectorLabels) > 0 }
	for i, p := range v.all {
		own := labels.Merge(p.Pod.Labels, p.Selector)
		for j, other := range v.all {
			if i != j && !isAdoptedSchedule(p) && !isAdoptedSchedule(other) && labels.SelectorFromValidatedSet(other.Selector).Matches(own) {
				v.refuse(max(i, j), "selectorLabels", "process %s selects %s, which the pods of process %s have too: give each a label that the other lacks",
					other.Name, labels.Set(other.Selector), p.Name)
				return
			}
		}
	}
}

// checkFilled holds an app with a class to those rules of the CRD that depend on what the class gives.
func (v *validator) checkFilled() {
	spec := &v.app.Spec
	if spec.AppServiceClassName == "" {
		return
	}
	if network := ptr.Deref(spec.Network, appv1.Network{}); !network.Enabled() && len(network.AllowFrom)+len(network.AllowTo) > 0 {
		v.refuse(0, "network.profile", "allowFrom and allowTo are exceptions to a profile: set it to Namespace or Isolated, here or in class %s", spec.AppServiceClassName)
	}
	if spec.Route.Enabled() && len(spec.Route.Rules) == 0 {
		v.checkBackend("route", appv1.Backend{})
	}
	for i, p := range v.all {
		resources := ptr.Deref(p.Container.Resources, corev1.ResourceRequirements{})
		for _, name := range slices.Sorted(maps.Keys(resources.Limits)) {
			if request, limit := resources.Requests[name], resources.Limits[name]; request.Cmp(limit) > 0 && (i == 0 || p.Entry.Resources != nil) {
				v.refuse(i, "resources", "with class %s, the request of %s (%s) is over its limit (%s): give both", spec.AppServiceClassName, name, &request, &limit)
			}
		}
	}
	for _, service := range spec.ExtraServices {
		isTrack := service.Name == v.app.TrackName(appv1.TrackStable) || service.Name == v.app.TrackName(appv1.TrackCanary)
		if isTrack && (spec.Canary() != nil && spec.Route.Enabled() || spec.BlueGreen() != nil) {
			v.refuse(0, "extraServices", "a release needs the name %s: rename yours", service.Name)
		}
	}
}
