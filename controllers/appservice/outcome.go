package appservice

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/outbox"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/controllers/traffic"
)

// Outcome is what a pass leaves for its caller to do.
type Outcome struct {
	// App is the app as the pass saw it.
	App resolve.App
	// Status is nil if none is to be applied.
	Status *appv1ac.AppServiceStatusApplyConfiguration
	// Transitions are those of the release and of the preDelete hook, and Events are all else that people are told.
	Transitions []record.Transition
	Events      []Event
	// Notifications are those of the app's outbox, to be sent.
	Notifications []outbox.Pending
	// Failures are the children's, and then the pass's own. Postponed is set if status says that a write had to wait.
	Failures  []error
	Postponed bool
	// ClassFault says what is wrong with the app's class.
	ClassFault *class.UnusableError
	// Stepwise is set for an app that goes a step at a time, so that each of its writes calls for another pass.
	Stepwise bool
	// FollowsPods is set if the app's traffic depends on each pod, so that no change of one may wait for its pass.
	FollowsPods bool
	// RequeueAt is when time alone calls for another pass.
	RequeueAt time.Time
	Memory    Memory
}

// Event is something that a pass has done, or failed to do, about one object.
type Event struct {
	Reason, Message string
	About           client.Object
}

// Memory is what one pass of an app leaves for the next. It is lost when the operator
// restarts, so what a release depends on is in the record, whenever that can be written.
type Memory struct {
	// image is the one that was last seen fully rolled out.
	image string
	// healing says since when each pod has failed a check.
	healing       *appv1.SelfHealingStatus
	pendingRecord *record.Record
	changes       hold.Changes
	class         *classMemory
	outbox        *unsavedOutbox
	// annotated says that the app's own metadata has been applied.
	annotated bool
}

// values are those that the steps of a pass have returned.
type values struct {
	pass                          Pass
	pin                           pinned
	app                           resolve.App
	snap                          snapshot.Snapshot
	own                           ownMetadata
	held                          hold.Hold
	in                            snapshot.Signals
	changes                       hold.Changes
	rel                           release.Result
	net                           traffic.Routing
	restored                      restoring
	past                          history.Change
	unused                        unused
	live                          object.Set
	recorded, done, saved, pruned object.Results
	pods                          tended
}

func (v *values) observation() status.Observation {
	running := v.app
	if v.rel.Plan.Processes != nil {
		running.Processes = v.rel.Plan.Processes
	}
	return status.Observation{
		App: running, Class: v.pin.status(), Warnings: slices.Concat(v.pin.warnings(), v.pass.companionWarnings(v.app), v.pass.notifyWarnings(v.app)),
		Children: v.live, Dependents: v.pods.Dependents,
		Record: cmp.Or(v.rel.Record, v.snap.Record), Plan: v.rel.Plan, Routing: v.net, PreDeleteJob: v.own.preDelete.Job,
		Healing: v.pods.healing, Restore: v.snap.Restore, RestoreObstacle: v.restored.obstacle, MissingConfig: v.in.Missing(v.app),
		History: v.snap.History.Stored, Preserved: v.snap.Preserved,
		LastImage: v.pass.Memory.image, Failure: explainAll(v.failures(), v.postponed()), Now: v.snap.Now,
	}
}

func (v *values) outcome(computed status.Computed, told notified) Outcome {
	out := Outcome{
		App: v.app, Transitions: slices.Concat(v.own.preDelete.Transitions, v.rel.Transitions), Events: v.pods.events, Notifications: told.pending,
		Failures: v.failures(), Postponed: v.postponed() != nil, ClassFault: v.pin.fault, FollowsPods: v.net.FollowsPods,
		Stepwise: v.rel.Record != nil || len(v.app.Spec.DependsOn) > 0 || v.app.DeletionTimestamp != nil,
		RequeueAt: object.NextTime(v.snap.Now, v.snap.RequeueAt, v.own.preDelete.Deadline, v.held.Until, v.in.RequeueAt,
			v.rel.RequeueAt, v.net.RequeueAt, v.restored.requeueAt, v.unused.requeueAt, v.pods.RequeueAt, computed.RequeueAt, told.requeueAt),
		Memory: Memory{v.pass.Memory.image, v.pods.remembered, v.rel.PendingRecord, v.changes, v.pin.memory, told.unsaved, v.pass.Memory.annotated || v.own.applied},
	}
	if v.held.Level < hold.NoStatus && v.pods.Err == nil {
		out.Status, out.Memory.image = computed.Status, ptr.Deref(computed.Status.CurrentImage, "")
	}
	// A history that cannot be written, as under a quota of ConfigMaps, draws a warning and holds nothing back.
	for _, failure := range v.saved.Failures() {
		out.Events = append(out.Events, Event{appv1.EventHistoryNotSaved, failure.Error(), v.live[record.RefOf(v.app)]})
	}
	return out
}

func (v *values) failures() []error {
	all := slices.Concat(v.done.Failures(), v.pass.Failures, v.in.Problems, []error{v.held.Err, v.restored.err, v.unused.err}, v.pruned.Failures(), v.pods.problems, []error{v.pods.Err})
	return slices.DeleteFunc(all, func(failure error) bool { return failure == nil })
}

// postponed returns the first write that was left for the next pass, or nil. It does not count if the app was ready with
// this spec, and still has all its children: a restarted operator applies those again, and that must not make the app unready.
func (v *values) postponed() *object.Result {
	was := v.app.Status
	onlyRepeats := was.ObservedGeneration == v.app.Generation && was.Phase == appv1.PhaseReady && ptr.Equal(was.Class, v.pin.status()) &&
		!slices.ContainsFunc(v.done, func(result object.Result) bool { return result.Live == nil })
	if first := v.done.First(object.Postponed); first != nil && !onlyRepeats {
		return first
	}
	return v.pruned.First(object.Postponed)
}
