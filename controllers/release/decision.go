package release

import (
	"fmt"
	"strings"
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

// decision is what an event or a stage returns. It either moves the release to a stage, which
// then acts in the same pass, or says what goes on meanwhile. The zero decision is to stay, and do nothing.
type decision struct {
	// to is the next stage. With the present one, that acts again.
	to record.Stage
	// reason and message are those of the move's Event, and outcome is set if the move ends the release.
	reason, message, outcome string

	wait *Wait
	// job is the hook's Job that should run.
	job *Hook
	// canary is set if the canary should run, at the size of the record's step.
	canary bool
	checks []appv1.CheckStatus
	// requeueAt holds the times at which the stage may decide otherwise, with no change in the cluster.
	requeueAt []time.Time
}

func stay() decision                     { return decision{} }
func moveTo(stage record.Stage) decision { return decision{to: stage} }

// saying gives a move an Event.
func (d decision) saying(reason, format string, args ...any) decision {
	d.reason, d.message = reason, fmt.Sprintf(format, args...)
	return d
}

// waitFor stays, and says why in status.
func waitFor(reason, format string, args ...any) decision {
	return decision{wait: &Wait{Reason: reason, Message: fmt.Sprintf(format, args...)}}
}

// stalled says that only a person can end the wait.
func (d decision) stalled() decision {
	d.wait.Stalled = true
	return d
}

func (d decision) until(at time.Time) decision {
	d.requeueAt = append(d.requeueAt, at)
	return d
}

func (d decision) withCanary() decision {
	d.canary = true
	return d
}

// fail moves to Failed, and records why.
func fail(v *view, r *record.Record, reason, format string, args ...any) decision {
	return failWith(r, failureOf(v, r, reason, fmt.Sprintf(format, args...)))
}

func failureOf(v *view, r *record.Record, reason, why string) record.Failure {
	message := fmt.Sprintf("Revision %s (%s) failed: %s", r.Name(), v.App.Spec.Image, strings.TrimSpace(why))
	return record.Failure{Stage: r.Stage, Reason: reason, Message: message, At: v.Now}
}

// by names, for a message, whoever has given a command.
func by(v *view, command string) string {
	if who := v.App.Commander(command); who != "" {
		return " (asked by " + who + ")"
	}
	return ""
}

func failWith(r *record.Record, failure record.Failure) decision {
	r.Failure = &failure
	return decision{to: record.Failed, reason: appv1.EventReleaseFailed, message: failure.Cause(), outcome: failure.Reason}
}

// view is the Input, with what most stages look at. Nothing changes it.
type view struct {
	Input
	Hold    hold.Hold
	network snapshot.Network
	// stable is the main process's workload, or nil.
	stable *workload.Workload
	// steps are the canary's, or the one step of a blue/green release.
	steps []appv1.CanaryStep
}

func newView(in Input, held hold.Hold) *view {
	return &view{
		Input: in, Hold: held, network: snapshot.Network{Snapshot: in.Snapshot, App: in.App, Endpoints: in.Signals.Endpoints},
		stable: in.Workload(in.App.Main().Workload), steps: in.App.Spec.Trial().Steps,
	}
}

// holdOf returns what holds a release.
func (v *view) holdOf(r *record.Record) hold.Hold {
	if v.Hold.Waivable && passesFreeze(v, r) {
		return hold.Hold{}
	}
	return v.Hold
}

// passesFreeze is true of a way back, of what a person has let through, and of a release of Secrets alone.
func passesFreeze(v *view, r *record.Record) bool {
	switch {
	case r.SkipGates || isPromotedFully(v, r):
		return true
	case r.Good == nil:
		// A freeze that has begun during a bad rollout has a record with no good revision.
		return r.Target.ID == history.LastSucceeded(v.History.Stored, v.stable)
	}
	return r.Good.Code == r.Target.Code && r.Config.Target.HasConfigMapsOf(r.Config.Good)
}

// isAhead reports whether a time has yet to come.
func (v *view) isAhead(at time.Time) bool { return v.Now.Before(at) }

// readyPods names those of a workload's current template. The workload may be nil.
func (v *view) readyPods(w *workload.Workload) (names []string) {
	if w == nil {
		return nil
	}
	for _, pod := range v.Pods[w.UID].Pods {
		if workload.IsReady(pod) {
			names = append(names, pod.Name)
		}
	}
	return names
}

// targetCanary returns the main process's canary, if it runs the target.
func (v *view) targetCanary(r *record.Record) *workload.Workload {
	return v.runningTarget(r, workload.CanaryOf(v.App.AppService))
}

func (v *view) runningTarget(r *record.Record, ref object.Ref) *workload.Workload {
	live := v.Workload(ref)
	if live == nil || live.Revision() != r.Target.ID || live.Object.GetDeletionTimestamp() != nil {
		return nil
	}
	return live
}
