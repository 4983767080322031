// Package workload holds all that differs between kinds of workload: how one is
// rendered around a pod template, how it is stopped, which pods are its own and how
// far its rollout has come. Each kind has a Driver. The package is pure.
package workload

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// NotStarted is the revision of a workload that has never been allowed a pod.
const NotStarted = "none"

// Drivers has a Driver for each kind of workload.
var Drivers = []Driver{deploymentDriver{}, statefulSetDriver{}, daemonSetDriver{}, cronJobDriver{}}

// Driver is all that the operator knows of one kind of workload.
type Driver interface {
	// Kind returns the kind that it drives.
	Kind() schema.GroupVersionKind
	// Render returns the workload's apply configuration.
	Render(desired Desired) object.Config

	// read describes a live object, or returns nil if that is of another kind.
	read(live client.Object) *Workload
	// appliedTemplate returns the operator's own fields of the pod template, or nil.
	appliedTemplate(w *Workload) *corev1ac.PodTemplateSpecApplyConfiguration
	// pods finds the workload's pods.
	pods(w *Workload, dependents Dependents) Group
	// deadline returns when its rollout runs out of time, or zero if that is not known.
	deadline(w *Workload, pods Group) time.Time
}

// Desired is a workload as it should be.
type Desired struct {
	// Process gives the name and the settings. If it is Stopped, no pod runs.
	resolve.Process
	// App is the AppService's name.
	App, Namespace string
	LabelSelector  *metav1ac.LabelSelectorApplyConfiguration
	Template       *corev1ac.PodTemplateSpecApplyConfiguration
	// Preserved is nil if the workload does not exist.
	Preserved *Preserved
	// Autoscaled is the count that its autoscaler last asked for, with which a lost workload is made again.
	Autoscaled int32
	// NotStarted is set, along with Stopped, while the app waits for its first release.
	NotStarted bool
	// AppIsStopped is set if it is Stopped because the spec says so, and not only until its first release.
	AppIsStopped bool
	// Restoring is set, along with Stopped, while a restore keeps the app down.
	Restoring bool
	// KeepOldPods has a Deployment start all its new pods, and stop no old one for them yet.
	KeepOldPods bool
	// HistoryLimitIsImmutable has a StatefulSet keep its revisionHistoryLimit.
	HistoryLimitIsImmutable bool
}

// Workload describes a live workload of any kind.
type Workload struct {
	object.Ref
	UID    types.UID
	Object client.Object

	// Selector is nil for a CronJob.
	Selector *metav1.LabelSelector
	// Template is without a gate. Gated is set if it has one, so that no new pod can start.
	Template *corev1.PodTemplateSpec
	Gated    bool
	// Wanted is how many pods it should have. The others count its pods: all, those
	// of the current template, the ready ones and the available ones.
	Wanted, Replicas, Updated, Ready, Available int32
	// Started is set once its controller has seen it, and Observed while its status
	// describes its current spec.
	Started, Observed bool
	// RolledOut is set when every pod is of the current template and available.
	RolledOut bool
	// Partition, unless it is 0, is that of a StatefulSet whose rollout has come to rest at it.
	Partition int32
	// NoNodes is set for a DaemonSet that should run, and fits no node.
	NoNodes bool
	// CompletedAt is when its controller last found its rollout complete, if that still stands.
	CompletedAt time.Time
	// GaveUp is set while a Deployment says that this rollout, or an earlier one, has passed its deadline.
	GaveUp bool
	// Paused is set after `kubectl rollout pause`.
	Paused bool
	// KeepsOldPods is set when its rollout stops no old pod until a new one is available.
	KeepsOldPods bool
	// MinAvailable is how many pods a Deployment's strategy leaves it in a rollout.
	MinAvailable int32
	// AwaitsSwitch is set while a Deployment has been told to KeepOldPods.
	AwaitsSwitch bool
	// MayRecreate is set for a kind that can be told to stop all old pods before it starts a new one.
	MayRecreate bool
	// Refusal says why its pods cannot be created.
	Refusal string
	// TemplateRefusal says why a Deployment's ReplicaSet could not be created. Just after an
	// apply it may be about the template before.
	TemplateRefusal string
	// RefusalIsAnEvent is set for a kind that says so only in an Event.
	RefusalIsAnEvent bool
	// OnDelete is set if a pod gets the new template only once someone deletes it.
	OnDelete bool
	// Replacing is set while a StatefulSet or a DaemonSet has pods to replace, and does so by itself.
	Replacing bool
	// Scheduled is set for a CronJob that is not suspended, and ActiveJobs counts its running Jobs.
	Scheduled  bool
	ActiveJobs int

	driver Driver
}

// DriverFor returns the Driver of a kind, or nil.
func DriverFor(kind string) Driver {
	if i := slices.IndexFunc(Drivers, func(d Driver) bool { return d.Kind().Kind == kind }); i >= 0 {
		return Drivers[i]
	}
	return nil
}

// Of describes a live object, or returns nil if it is absent or no workload.
func Of(live client.Object) *Workload {
	for _, driver := range Drivers {
		if w := driver.read(live); w != nil {
			w.Ref, w.UID, w.Object, w.driver = object.LiveRef(live), live.GetUID(), live, driver
			w.Gated, w.Template = IsGated(&w.Template.Spec), WithoutStop(w.Template)
			return w
		}
	}
	return nil
}

// All returns the workloads among live objects, by name.
func All(live object.Set) []*Workload {
	var all []*Workload
	for _, child := range live {
		if w := Of(child); w != nil {
			all = append(all, w)
		}
	}
	slices.SortFunc(all, func(a, b *Workload) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind)) })
	return all
}

// CanaryOf names the workload that tries a new revision beside an app's main process.
func CanaryOf(app *appv1.AppService) object.Ref {
	return object.Ref{Kind: deploymentDriver{}.Kind().Kind, Name: app.TrackName(appv1.TrackCanary)}
}

// ProcessCanaryOf names the workload that tries a new revision beside one of an app's processes.
func ProcessCanaryOf(app *appv1.AppService, process string) object.Ref {
	ref := CanaryOf(app)
	if process != resolve.MainProcess {
		ref.Name = app.ProcessCanaryName(process)
	}
	return ref
}

// IsCanary reports whether it tries a new revision beside a process.
func (w *Workload) IsCanary() bool { return w.Track() == appv1.TrackCanary }

// Runs reports whether it should have pods, now or on a schedule.
func (w *Workload) Runs() bool { return w.Wanted > 0 || w.Scheduled }

// RunsWell reports whether it should have pods, and they are all rolled out.
func (w *Workload) RunsWell() bool { return w.RolledOut && w.Runs() }

// IsIdle reports whether it has no pods because its process, or that one's autoscaler, asks for none.
func (w *Workload) IsIdle(p resolve.Process) bool {
	if w.Runs() || p.Stopped || w.NoNodes || !w.HasStarted() {
		return !w.Runs() && p.Stopped
	}
	scalable := p.Workload.Kind == "Deployment" || p.Workload.Kind == "StatefulSet"
	return scalable && ptr.Deref(Desired{Process: p, Preserved: w.Preserved(time.Time{})}.replicas(), 0) == 0
}

// Serves reports whether it has an available pod, or runs on a schedule.
func (w *Workload) Serves() bool { return w.Available > 0 || w.Scheduled }

// MayBeRefused reports whether it lacks pods for a cause that, if it lasts, an Event will give.
func (w *Workload) MayBeRefused() bool {
	return w.TemplateRefusal != "" || w.RefusalIsAnEvent && w.Observed && w.Replicas < w.Wanted && w.Ready == w.Replicas
}

// Revision returns the revision that the operator gave it, or "" if it is yet to be adopted.
func (w *Workload) Revision() string { return w.Object.GetAnnotations()[appv1.AnnotationRevision] }

// HasStarted reports whether it exists and has been allowed pods.
func (w *Workload) HasStarted() bool { return w != nil && w.Revision() != NotStarted }

// Process returns the name of the process that it runs, or is the canary of.
func (w *Workload) Process() string {
	return cmp.Or(w.Object.GetLabels()[appv1.LabelProcess], resolve.MainProcess)
}

// Track returns its pods' track label. An adopted workload's pods have none.
func (w *Workload) Track() string { return w.Template.Labels[appv1.LabelTrack] }

// AppliedTemplate returns the operator's own fields of its pod template, or all the
// fields if it is yet to be adopted.
func (w *Workload) AppliedTemplate() *corev1ac.PodTemplateSpecApplyConfiguration {
	if ours := w.driver.appliedTemplate(w); w.Revision() != "" && ours != nil && ours.Spec != nil {
		removeStop(ours.Spec)
		return ours
	}
	return object.Convert[corev1ac.PodTemplateSpecApplyConfiguration](w.Template)
}

// Pods finds its pods. Until its controller has seen its spec, none is known to be of the current template.
func (w *Workload) Pods(dependents Dependents) Group {
	group := w.driver.pods(w, dependents)
	if !w.Observed {
		group = Group{Older: group.All()}
	}
	sortByName(group.Older)
	return group
}

// Deadline returns when its rollout runs out of time, or zero if that is not known.
func (w *Workload) Deadline(pods Group) time.Time { return w.driver.deadline(w, pods) }

// TimedOut reports whether its rollout has passed the progress deadline.
func (w *Workload) TimedOut(pods Group, now time.Time) bool {
	deadline := w.Deadline(pods)
	return !deadline.IsZero() && !now.Before(deadline)
}

func countsAgree(w *Workload, live metav1.Object) bool {
	return w.Observed && live.GetDeletionTimestamp() == nil && w.Replicas == w.Wanted && w.Updated == w.Wanted && w.Available == w.Wanted
}
