// Package release decides which revision runs where. It is a pure state machine: Next
// applies the events to the stored record, and then lets its stage act until that waits.
//
// Each stage has a file, stage_<name>.go, which says all that can happen in it besides the
// events. docs/architecture.md has an overview, and says how to add one.
//
// The pass writes the record before it acts on the Plan. A crash at any point thus repeats
// nothing that was recorded, and skips nothing.
package release

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
)

// Input is all that a release depends on.
type Input struct {
	App resolve.App
	snapshot.Snapshot
	Signals snapshot.Signals
	// Want is the revision that the spec asks for.
	Want revision.Revision
	// PendingRecord is that of the last Result.
	PendingRecord *record.Record
}

// Result is what Next has decided.
type Result struct {
	// Record must be written before anything acts on the Plan. It is nil if none is to be written.
	Record *record.Record
	// PendingRecord is what a refused release could not store, for the next pass to recall. With
	// it a deleted workload can be made again, and a failed revision is not.
	PendingRecord *record.Record
	Plan          Plan
	// Transitions are new in Record. They count only once that is written.
	Transitions []record.Transition
	// RequeueAt is when time alone may change the Result.
	RequeueAt time.Time
}

// Next returns what should run now. If nothing has happened, its Record is as stored.
func Next(in Input, held hold.Hold) Result {
	if held.Level >= hold.NoWrites {
		return Result{PendingRecord: in.PendingRecord, Plan: Plan{Wait: waitOf(held)}}
	}
	v := newView(in, held)
	if !in.IsRecorded(in.App) && !held.Refused {
		return Result{Plan: planWithoutGates(v)}
	}
	r := open(v)
	transitions, d := advance(v, r, nil)
	// A retry comes last, as it may be of a failure that the stored record does not have yet.
	if retry := retried(v, r); retry.to != "" {
		transitions, d = advance(v, r, append(transitions, enter(v, r, retry)))
	}
	result := Result{Record: r, Transitions: transitions}
	result.Plan, result.RequeueAt = plan(v, r, d)
	return result.asFarAsStored(v)
}

// advance applies the events, and then lets the stages act until one stays. It adds each move to transitions.
func advance(v *view, r *record.Record, transitions []record.Transition) ([]record.Transition, decision) {
	for _, event := range events {
		if d := event(v, r); d.to != "" {
			transitions = append(transitions, enter(v, r, d))
		}
	}
	d := act(v, r)
	for ; d.to != ""; d = act(v, r) {
		transitions = append(transitions, enter(v, r, d))
	}
	return transitions, d
}

// act lets the record's stage decide.
func act(v *view, r *record.Record) decision {
	switch r.Stage {
	case record.Waiting:
		return waiting(v, r)
	case record.PreDeploy:
		return preDeploy(v, r)
	case record.Canary:
		return canary(v, r)
	case record.VerifyCanary:
		return verifyCanary(v, r)
	case record.Switching:
		return switching(v, r)
	case record.Promoting:
		return promoting(v, r)
	case record.VerifyStable:
		return verifyStable(v, r)
	case record.PostDeploy:
		return postDeploy(v, r)
	case record.Complete:
		return complete()
	case record.Failed:
		return failed(r)
	}
	panic("no case for the stage " + r.Stage)
}

// enter moves the record to the stage that was decided on. Nothing else sets its Stage.
func enter(v *view, r *record.Record, d decision) record.Transition {
	t := record.Transition{
		From: r.Stage, To: d.to, Release: r.Name(), Started: r.Target.Started, Reason: d.reason, Message: d.message, Outcome: d.outcome, At: v.Now,
	}
	if d.to == record.Failed && d.outcome != "" {
		if t.Failure = r.Failure; len(v.App.Spec.Notify) > 0 {
			r.LastFailure = &record.FailedRelease{Release: r.Name(), Image: v.App.Spec.Image, Failure: *r.Failure}
		}
	}
	if r.Stage = d.to; !d.to.Traits().InStep {
		r.Step.Pods = nil
	}
	return t
}

// open returns a record that Next may change: a copy of the stored one or of the pending one, or else an empty one.
func open(v *view) *record.Record {
	r := *cmp.Or(v.Record, v.PendingRecord, &record.Record{Seen: record.Seen{Retry: v.App.Annotations[appv1.AnnotationRetry]}})
	if r.Good != nil {
		r.Good = new(*r.Good)
	}
	upgrade(v, &r)
	return &r
}

// asFarAsStored leaves out of a Result what is not to be written, and notes what must be remembered instead.
func (result Result) asFarAsStored(v *view) Result {
	r := result.Record
	// A person's rollback needs no remembering, as its annotation stays.
	failureIsNew := r.Stage == record.Failed && !r.Failure.Manual && v.Record != nil && v.Record.Stage != record.Failed && v.Record.Name() == r.Name()
	switch {
	case v.Hold.Level == hold.StopOnly:
		return Result{PendingRecord: v.PendingRecord, Plan: result.Plan}
	case v.Hold.Refused && (v.Record == nil || failureIsNew):
		result.PendingRecord = r
	case v.Hold.Refused && v.PendingRecord != nil && v.PendingRecord.Name() == v.Record.Name() && v.Record.Stage != record.Failed:
		// A retry has overtaken a failure, and neither is stored.
		result.PendingRecord = v.PendingRecord
	}
	if !v.IsRecorded(v.App) || v.Unreadable != nil {
		result.Record, result.Transitions = nil, nil
	}
	return result
}

// Unwritten returns the Result of a pass whose Record was not accepted, so that its Transitions do not count.
func (result Result) Unwritten() Result {
	result.Transitions = nil
	return result
}

// ForHistory returns what the history is told.
func (result Result) ForHistory(app resolve.App, snap snapshot.Snapshot) history.Release {
	told := history.Release{Recorded: snap.IsRecorded(app), Pods: snap.Pods, Origin: result.Plan.Origin}
	told.Last = history.Last(app, snap.History.Stored, snap.Workload(app.Main().Workload))
	switch r, plan := result.Record, result.Plan; {
	case r != nil:
		told.Transitions, told.Target = append(slices.Clip(result.Transitions), r.Standing()), plan.Target
		if told.RetriedBy = r.Target.RetriedBy; strings.HasPrefix(app.Annotations[appv1.AnnotationPromote], r.Name()+"/") {
			told.Promotion = history.Promotion{By: app.Commander(appv1.AnnotationPromote), Full: strings.HasSuffix(app.Annotations[appv1.AnnotationPromote], appv1.PromoteFull)}
		}
		if r.Provisional == nil {
			told.Good = plan.Good
		}
		if r.Failing.Revision == r.Target.ID {
			told.Failing = r.Failing.Processes
		}
	case plan.Stable == nil && !plan.ScaledToZero:
		told.Target = plan.Target
	}
	return told
}
