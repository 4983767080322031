// Package resolve turns an AppService into its processes, each with complete
// settings. It is pure. All defaulting and inheriting happens here, so that the
// operator, the webhook and the plugin agree on what a spec means.
package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// MainProcess is the name of the process that the top of the spec describes.
const MainProcess = "main"

// Process is one workload of an app, and what selects its pods. It shares memory
// with the AppService: never change one.
type Process struct {
	Name string
	// Entry is its entry of spec.processes. It is zero for the main process.
	Entry appv1.Process
	// Workload is the kind and the name of the object that runs its pods.
	Workload object.Ref
	// Selector is the labels that select its pods, on any track.
	Selector map[string]string
	// SelectorIsDefault is set when the spec names no selector, so that an adopted
	// workload's own takes its place.
	SelectorIsDefault bool

	// ContainerName, Image and Container are its main container, with the default
	// probe and with the mounts of configFiles and storage.
	ContainerName, Image string
	Container            appv1.Container
	// ContainerIndex is its place among the extra containers.
	ContainerIndex int
	// Pod has the volumes of configFiles and storage, and the ServiceAccount's name.
	Pod appv1.Pod
	// Storage are the entries of spec.storage that its pods have as volumes.
	Storage []appv1.Storage
	// TiedToNode is set when its pods may write a claim that only one node can mount.
	TiedToNode bool

	Defaults         appv1.Defaults
	Replicas         int32
	Stopped          bool
	Autoscaling      *appv1.Autoscaling
	DisruptionBudget *appv1.DisruptionBudget
	Rollout          appv1.Rollout
	// Services are those that should exist, the main one first.
	Services []Service
	// Labels and Annotations are put on its own children.
	Labels, Annotations map[string]string

	// StatefulSet and CronJob are set for those kinds. DaemonSet is set only if the spec has it.
	StatefulSet *appv1.StatefulSet
	DaemonSet   *appv1.DaemonSet
	CronJob     *appv1.CronJob
}

// Processes are an app's processes. The main process is the first.
type Processes []Process

// App is an AppService with all that it means spelled out. No later step fills in a default.
type App struct {
	// AppService has its class's defaults. It may share memory with the cache: never change it.
	*appv1.AppService
	Processes Processes
	// Hooks are the entries of spec.processes that are hooks, and so not among Processes.
	Hooks Processes
	// Invalid joins a *FieldError for each fault of the spec. The processes are then
	// good only for reporting on what already runs, and for stopping it.
	Invalid error
	// Restoring is set while a restore keeps the app stopped.
	Restoring bool
	// Own is the AppService without its class, and Class the revision that it has of that, or nil.
	Own   *appv1.AppService
	Class *appv1.AppServiceClassSpec
	// Companions are those of its class. They are shared: never change one.
	Companions []*object.Untyped

	// Checks are those of a canary or a preview, and BadChecks joins a *FieldError for each that cannot
	// be asked. That holds only releases. WithMetrics sets both.
	Checks    []Check
	BadChecks error
	// Freeze is nil unless FrozenAt has found one.
	Freeze *Freeze
}

// Resolve returns an app with its processes, and with its class unless that is nil.
func Resolve(app *appv1.AppService, class *appv1.AppServiceClassSpec) App {
	if class != nil {
		return withClass(app, class)
	}
	all, hooks := Processes{mainProcess(app)}, Processes(nil)
	for _, entry := range app.Spec.Processes {
		if p := Additional(app, all[0], entry); entry.Hook == nil {
			all = append(all, p)
		} else {
			hooks = append(hooks, p)
		}
	}
	// Not sooner, as the other processes inherit the main one's rollout.
	if all[0].Rollout.AutoRollback && all[0].CronJob == nil {
		all[0].awaitEarlyCrashes()
	}
	if app.Spec.AppServiceClassName != "" {
		for i := range all {
			all[i].spreadOwnPods()
		}
	}
	return App{AppService: app, Processes: all, Hooks: hooks, Invalid: validate(app, all, hooks), Own: app}
}

// StoppedIf returns the app as if its spec said stopped, which is how a restore holds it.
func (app App) StoppedIf(stopped bool) App {
	if stopped {
		app.AppService, app.Processes = new(*app.AppService), slices.Clone(app.Processes)
		app.Spec.Stopped, app.Restoring = true, true
		for i := range app.Processes {
			app.Processes[i].Stopped = true
		}
	}
	return app
}

// Commander returns who has given a command: the user that the client has named, or else the annotation's field manager.
func (app App) Commander(annotation string) string {
	const room = 256
	return fmt.Sprintf("%.*s", room, cmp.Or(appv1.Signer(app.Annotations, annotation), ownership.LastManager(app, "metadata", "annotations", annotation)))
}

// Main returns the main process.
func (app App) Main() Process { return app.Processes[0] }

// RestoreCronJob names the CronJob from which a restore's Job is made.
func (app App) RestoreCronJob() object.Ref {
	return object.Ref{Kind: "CronJob", Name: app.CronJobName(appv1.TaskRestore)}
}

// RestoreRecord returns the ConfigMap that says that a restore has begun.
func (app App) RestoreRecord() object.Ref {
	return object.Ref{Kind: "ConfigMap", Name: app.RestoreRecordName()}
}

// MainWorkload returns the kind and the name of the main process's workload.
func MainWorkload(app *appv1.AppService) object.Ref {
	return object.Ref{Kind: string(app.Spec.WorkloadKind()), Name: app.WorkloadName()}
}

// Named returns the process with a name, if there is one.
func (all Processes) Named(name string) (Process, bool) {
	if i := slices.IndexFunc(all, func(p Process) bool { return p.Name == name }); i >= 0 {
		return all[i], true
	}
	return Process{}, false
}

// Entries returns the entries of spec.processes that the processes come from.
func (all Processes) Entries() (entries []appv1.Process) {
	for _, p := range all[1:] {
		entries = append(entries, p.Entry)
	}
	return entries
}

// RunsJobs reports whether the process is scheduled or a hook, so that its pods must end.
func (p Process) RunsJobs() bool { return p.CronJob != nil || p.Entry.Hook != nil }

// IsMain reports whether p is the main process.
func (p Process) IsMain() bool { return p.Name == MainProcess }

// AutoscalerName returns the name of the process's HorizontalPodAutoscaler.
func (p Process) AutoscalerName() string {
	return cmp.Or(ptr.Deref(p.Autoscaling, appv1.Autoscaling{}).Name, p.Workload.Name)
}

// BudgetName returns the name of the process's PodDisruptionBudget.
func (p Process) BudgetName() string {
	return cmp.Or(ptr.Deref(p.DisruptionBudget, appv1.DisruptionBudget{}).Name, p.Workload.Name)
}

// SelectsByName reports whether the process has the operator's own selector, which includes the app's name.
func (p Process) SelectsByName() bool { return p.Selector[appv1.LabelName] != "" }

func mainProcess(app *appv1.AppService) Process {
	spec := &app.Spec
	p := Process{
		Name: MainProcess, Workload: MainWorkload(app), Selector: spec.SelectorLabels,
		ContainerName: app.MainContainerName(), Image: spec.Image, Container: spec.Container, Pod: ptr.Deref(spec.Pod, appv1.Pod{}),
		Storage: spec.Storage, Defaults: spec.Defaults, Replicas: ptr.Deref(spec.Replicas, 1), Stopped: spec.Stopped,
		Autoscaling: spec.Autoscaling, DisruptionBudget: spec.DisruptionBudget, Rollout: ptr.Deref(spec.Rollout, appv1.Rollout{}),
		ContainerIndex: int(spec.ContainerIndex), DaemonSet: spec.DaemonSet, CronJob: spec.CronJob,
	}
	if len(p.Selector) == 0 {
		p.Selector, p.SelectorIsDefault = map[string]string{appv1.LabelApp: app.Name}, true
	}
	if spec.ServiceAccount != nil && spec.ServiceAccount.Create {
		p.Pod.ServiceAccountName = cmp.Or(p.Pod.ServiceAccountName, app.Name)
	}
	p.TiedToNode = spec.IsTiedToNode()
	p.Container.Ports = appv1.Ports(spec.Port, spec.Ports)
	p.Container.Env = append(generatedEnv(app), spec.Env...)
	p.mountFiles(app)
	p.mountStorage(app)
	p.addDefaults()
	main := appv1.ExtraService{Name: app.ServiceName(), ServiceSettings: ptr.Deref(spec.Service, appv1.Service{}).ServiceSettings}
	p.addServices(append([]appv1.ExtraService{main}, spec.ExtraServices...))
	if spec.WorkloadKind() == appv1.WorkloadStatefulSet {
		p.StatefulSet = new(ptr.Deref(spec.StatefulSet, appv1.StatefulSet{}))
		p.StatefulSet.ServiceName = cmp.Or(p.StatefulSet.ServiceName, p.headlessService(), app.ServiceName())
	}
	return p
}

// Dependencies returns the apps that an app's first start waits for.
func Dependencies(app *appv1.AppService) []types.NamespacedName {
	var keys []types.NamespacedName
	for _, dependency := range app.Spec.DependsOn {
		keys = append(keys, types.NamespacedName{Namespace: app.Namespace, Name: dependency.Name})
	}
	return keys
}

// IsAvailable reports whether those that depend on an app may start.
func IsAvailable(app *appv1.AppService) bool {
	return meta.IsStatusConditionTrue(app.Status.Conditions, appv1.ConditionAvailable)
}

// Peers returns the apps that the network rules name.
func (app App) Peers() []types.NamespacedName {
	var keys []types.NamespacedName
	network := ptr.Deref(app.Spec.Network, appv1.Network{})
	for _, peer := range slices.Concat(network.AllowFrom, network.AllowTo) {
		if peer.App != "" {
			keys = append(keys, app.PeerKey(peer))
		}
	}
	return keys
}

// PeerKey returns the app that a network rule names.
func (app App) PeerKey(peer appv1.Peer) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(peer.Namespace, app.Namespace), Name: peer.App}
}
