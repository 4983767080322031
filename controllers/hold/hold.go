// Package hold says what keeps a pass from doing all that the spec asks for. It is pure.
//
// spec.stopped and a restore are no hold: they only take the replicas to zero, and a step's clock restarts.
package hold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

// Level says how much a Hold holds back of the rest of a pass. Each includes the ones before it.
type Level int

// The levels.
const (
	None Level = iota
	// NoAdvance opens no gate and ends no step. A running canary is still judged, and abort and rollback work.
	NoAdvance
	// StopOnly writes nothing but the workloads that exist, to take them to zero replicas.
	StopOnly
	// NoWrites writes nothing but status. That shows the stored stage, and a step's clock runs on.
	NoWrites
	// NoStatus writes nothing, as another pass is about to follow.
	NoStatus
)

// Hold is why a pass holds back. The zero Hold is none.
type Hold struct {
	Level Level
	// Reason and Message say what a release waits for, unless status has a deeper cause to show. Stalled
	// is set if only a person can end that wait.
	Reason, Message string
	Stalled         bool
	// Refused is set if what the target needs is not there, or the record cannot be written. Then not even an
	// app with no gates gets its new revision, and what is decided may not last.
	Refused bool
	// Waivable is set if it does not hold code that is known to be good, nor a release that a person promotes in full.
	Waivable bool
	// Err is the cause, if that is a fault.
	Err error
	// Until is when time alone may end it.
	Until time.Time
}

// veleroRecheck is for the deletion of restored pods, which we may not be watching.
const veleroRecheck = 15 * time.Second

// Of returns what holds a whole app. noClass says why it lacks the defaults of its class, and
// failure why the pass cannot go on; either may be nil.
func Of(app resolve.App, snap snapshot.Snapshot, noClass, failure error) Hold {
	// A stop waits for nothing.
	stuck := Hold{Level: NoWrites, Refused: true}
	if app.Spec.Stopped {
		stuck.Level = StopOnly
	}
	switch err := cmp.Or(snap.Err, failure); {
	case err != nil, app.DeletionTimestamp != nil, app.Spec.Paused:
		return Hold{Level: NoWrites, Err: err}
	case len(snap.Unrestored) > 0:
		stuck.Reason, stuck.Until = appv1.ReasonWaitingForVelero, snap.Now.Add(veleroRecheck)
		stuck.Message = fmt.Sprintf("Waiting for Velero to restore %s, whose pods it has restored. To make a new one instead: kubectl label appservice %s %s-",
			snap.Unrestored[0], app.Name, appv1.LabelVeleroRestore)
		return stuck
	case noClass != nil, app.Invalid != nil:
		stuck.Err = cmp.Or(noClass, app.Invalid)
		return stuck
	}
	return Hold{}
}

// OfRelease returns what holds the revision that the spec asks for. prerequisites are the results of applying those.
func OfRelease(app resolve.App, snap snapshot.Snapshot, in snapshot.Signals, want revision.Revision, prerequisites object.Results) Hold {
	r := cmp.Or(snap.Record, &record.Record{})
	isFirst := r.Good == nil && !snap.Workload(app.Main().Workload).HasStarted()
	switch {
	case in.Outdated, prerequisites.First(object.Conflict) != nil:
		return Hold{Level: NoStatus}
	case in.Err != nil:
		return Hold{Level: NoWrites, Err: in.Err}
	case snap.Unreadable != nil, slices.ContainsFunc(prerequisites, func(result object.Result) bool { return result.Live == nil }):
		return Hold{Level: NoAdvance, Refused: true, Err: snap.Unreadable}
	case isFirst && !HasRun(app, snap.Children):
		if held := ofDependencies(app.AppService, in.Apps); held.Level > None {
			return held
		}
	}
	if !snap.IsRecorded(app) {
		// No new pod could take the place of one that the rollout stops.
		if !isFirst && lacksConfig(app, in) && slices.ContainsFunc(app.Processes, workload.StopsOldPodsFirst) {
			return Hold{Level: NoAdvance, Refused: true}
		}
		return Hold{}
	}
	if why := want.TooLarge(); why != "" {
		return Hold{Level: NoAdvance, Reason: appv1.ReasonRevisionTooLarge, Stalled: true,
			Message: "This revision cannot be recorded, and so is not released: " + why + "; move large values of env into a ConfigMap"}
	}
	// Missing config does not hold a first start that has no hook left to fail, since pods wait for it by themselves.
	hookIsDue := app.Spec.HasHook(appv1.HookPreDeploy) && (!r.Passed.PreDeploy || r.Target.Code != want.Code)
	if (!isFirst || hookIsDue) && lacksConfig(app, in) {
		return Hold{Level: NoAdvance}
	}
	return ofNewCode(app, isFirst)
}

// ofNewCode returns what holds a release that could otherwise run. A freeze lets an
// app start, as a cluster that is rebuilt during one would otherwise stay empty.
func ofNewCode(app resolve.App, isFirst bool) Hold {
	switch freeze := app.Freeze; {
	case app.BadChecks != nil:
		return Hold{Level: NoAdvance, Waivable: true, Reason: appv1.ReasonInvalidSpec, Stalled: true, Message: strings.ReplaceAll(app.BadChecks.Error(), "\n", "; ")}
	case freeze != nil && !isFirst:
		return Hold{Level: NoAdvance, Waivable: true, Reason: appv1.ReasonFrozen, Stalled: freeze.Fault != nil, Until: freeze.Until,
			Message: fmt.Sprintf("%s; to release this one now: kubectl appservice promote %s --full", freeze, app.Name)}
	}
	return Hold{}
}

// lacksConfig reports whether new pods would wait for ever for their config. A Secret may
// yet be created by a CSI driver, when a pod first mounts the driver's volume.
func lacksConfig(app resolve.App, in snapshot.Signals) bool {
	mountsCSI := slices.ContainsFunc(app.Processes, func(process resolve.Process) bool {
		return slices.ContainsFunc(process.Pod.Volumes, func(volume corev1.Volume) bool { return volume.CSI != nil })
	})
	return slices.ContainsFunc(in.Missing(app), func(missing revision.Missing) bool { return missing.Kind != "Secret" || !mountsCSI })
}

// OfRecord returns the Hold of a release whose record was not accepted.
func OfRecord(results object.Results) Hold {
	return OfConflict(results).Or(Hold{Level: NoAdvance, Refused: results.First(object.Conflict) == nil})
}

// OfConflict ends a pass that must begin again.
func OfConflict(results object.Results) Hold {
	if results.First(object.Conflict) != nil {
		return Hold{Level: NoStatus}
	}
	return Hold{}
}

// Or returns the Hold with the highest level, and of equal ones the first. A refusal in any of them counts.
func (h Hold) Or(others ...Hold) Hold {
	for _, other := range others {
		refused := h.Refused || other.Refused
		if other.Level > h.Level {
			h = other
		}
		h.Refused, h.Waivable = refused, h.Waivable && !refused
	}
	return h
}

// Permit returns those of the desired objects that may be applied.
func (h Hold) Permit(desired []object.Config, snap snapshot.Snapshot) []object.Config {
	if h.Level < StopOnly {
		return desired
	}
	return slices.DeleteFunc(slices.Clone(desired), func(config object.Config) bool {
		return h.Level > StopOnly || snap.Workload(object.RefOf(config)) == nil
	})
}
