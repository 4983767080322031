package release

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// Plan says what runs now. The zero Plan is that of a pass that writes nothing.
type Plan struct {
	// Processes are the spec's, and those of Stable that the spec has dropped.
	Processes resolve.Processes
	// Target is the revision that the spec asks for, under its release's name.
	Target *revision.Revision
	// Origin says what has started the Target's release.
	Origin history.Origin
	// Good is the revision to go back to, if there is one.
	Good *revision.Revision
	// Proven names the revision that has earned being good, or is empty. It is nil for an app with no record.
	Proven *string
	// Stable, if set, is what the stable pods run instead of the target.
	Stable *revision.Revision
	// ScaledToZero keeps the workloads of an app that has never started at zero replicas.
	ScaledToZero bool
	// Job is the hook's Job that should run, or nil.
	Job *Hook

	// Canary is the canary that should run, or nil. EndCanary then has one that still has
	// pods scaled to zero before it is pruned, since pruning can be held up.
	Canary    *Canary
	EndCanary bool
	Exposure  Exposure
	// Promoting is set while the stable pods are being replaced by the target's.
	Promoting bool
	// HoldsRestart puts off a restart, as no new pod could start.
	HoldsRestart bool
	// FailedAt is when the release failed, if it has. StableBefore is then how many stable pods there
	// were before the canary, if an autoscaler may have taken some away since.
	FailedAt     time.Time
	StableBefore int32
	// Wait says why the target is not rolling out, if it is not.
	Wait *Wait
	// Checks are the verdicts at the current step.
	Checks []appv1.CheckStatus
	// Ahead are the gates that the release has yet to pass, in order.
	Ahead []record.Stage
	Keep  object.Keep
}

// Canary is the main process's canary Deployment, which runs the target.
type Canary struct {
	Replicas int32
	// Weight is its share of the gateway's traffic, if that is split.
	Weight int32
	// StableReplicas, if not 0, is the fewest pods that an autoscaler may leave the stable
	// side, which must be able to take all the traffic back.
	StableReplicas int32
	// ByHeader is set once the route can give it the requests that have the header.
	ByHeader bool
	// Processes holds the replicas of each further process's canary, by the process's name.
	Processes map[string]int32
}

// Exposure says which requests reach the canary's pods.
type Exposure int

// The exposures.
const (
	// Weighted gives them their share of the pods behind each Service.
	Weighted Exposure = iota
	// Routed gives them their weight in the route, and keeps them out of the other Services.
	Routed
	// Hidden gives them only the requests to their own Service.
	Hidden
	// All gives them every request.
	All
)

// Wait is why a release is not going on.
type Wait struct {
	Reason, Message string
	// Stalled is set when only a person can end it.
	Stalled bool
}

func waitOf(held hold.Hold) *Wait {
	if held.Reason == "" {
		return nil
	}
	return &Wait{held.Reason, held.Message, held.Stalled}
}

// Released returns the Plan of an app that runs a revision, with no release under way.
func Released(app resolve.App, target revision.Revision) Plan {
	return Plan{Processes: app.Processes, Target: &target}
}

// planWithoutGates is for an app that needs no record. Only its first start can be held.
func planWithoutGates(v *view) Plan {
	p := Released(v.App, v.Want)
	p.Wait, p.Keep, p.Origin = waitOf(v.Hold), keepMigrations(v), origin(v, p)
	p.ScaledToZero = !v.stable.HasStarted() && (v.Hold.Level >= hold.NoAdvance || v.App.Spec.Stopped)
	return p
}

// plan turns a stage's decision to stay into what runs meanwhile. It also returns when to decide again.
func plan(v *view, r *record.Record, d decision) (Plan, time.Time) {
	p := Released(v.App, v.Want.Stamped(r.Config.Target))
	p.Target.ID, p.Job, p.Wait, p.Checks, p.Ahead = r.Target.ID, d.job, d.wait, d.checks, gatesAhead(v, r)
	if r.Good != nil {
		p.Good = new(r.Good.Stamped(r.Config.Good))
	}
	if v.IsRecorded(v.App) {
		if p.Proven = new(""); r.Good != nil && r.Provisional == nil {
			p.Proven = &p.Good.ID
		}
	}
	// A rollback that could not be recorded must not be undone by the next pass.
	heldBack := v.Hold.Refused && canGoBack(r) && (v.stable == nil || v.stable.Revision() != r.Target.ID)
	switch {
	case r.Stage.Traits().Promoted && !heldBack:
	case r.Good != nil:
		p.Stable = p.Good
	case !v.stable.HasStarted():
		p.ScaledToZero = true
	default:
		found, stamps := running(v, r)
		p.Stable = new(found.Stamped(followSecrets(v, stamps, *found)))
	}
	if p.EndCanary = !d.canary; d.canary {
		var routableAt time.Time
		p.Canary, routableAt = planCanary(v, r)
		d = d.until(routableAt)
	}
	if p.Wait != nil {
		p.Wait.Message += describeConfigRelease(v, r)
	}
	p.FailedAt, p.Processes = ptr.Deref(r.Failure, record.Failure{}).At, servingProcesses(v.App, p.Stable)
	p.Promoting = r.Stage == record.Promoting && v.stable != nil && !v.stable.RolledOut
	p.HoldsRestart = v.App.Commands() != "" && len(v.Signals.Config.Missing(cmp.Or(p.Stable, p.Target).Refs(v.App))) > 0
	if r.Stage == record.Failed {
		p.StableBefore = stableFloor(v, r)
	}
	p.Exposure, p.Keep, p.Origin = exposure(v, r, p), keep(v, r, p), origin(v, p)
	return p, object.NextTime(v.Now, d.requeueAt...)
}

func origin(v *view, p Plan) history.Origin {
	return history.OriginOf(v.App, history.Last(v.App, v.History.Stored, v.stable), *p.Target, v.Signals.Config, v.IsRecorded(v.App))
}

// planCanary sizes the canary for the step. Traffic follows only once its pods are there, and the route can lead to them.
func planCanary(v *view, r *record.Record) (_ *Canary, routableAt time.Time) {
	canaries := trials(v, r)
	c, live, begun := &Canary{Replicas: canaries[0].replicas, StableReplicas: stableFloor(v, r), Processes: map[string]int32{}}, canaries[0].live, r.Step.Index
	for _, t := range canaries[1:] {
		c.Processes[t.process.Name] = t.replicas
	}
	if live == nil || live.Available == 0 {
		return c, time.Time{}
	}
	if r.Step.Began.IsZero() {
		begun--
	}
	if routableAt = v.network.RoutableAt(); begun > 0 && !v.isAhead(routableAt) {
		c.Weight = v.steps[begun-1].Weight
	}
	c.ByHeader = v.App.Spec.Trial().Header != nil && !v.isAhead(routableAt) && !awaitsVerify(v, r)
	return c, routableAt
}

func exposure(v *view, r *record.Record, p Plan) Exposure {
	live, exists := v.targetCanary(r), v.Children[workload.CanaryOf(v.App.AppService)] != nil
	switch {
	case v.App.Spec.BlueGreen() != nil && r.Step.Switched && p.Canary != nil && live != nil && live.Available > 0:
		return All
	case hidesCanary(v, r) && (r.Stage.Traits().InStep || exists):
		return Hidden
	case v.network.Splits() && (r.Stage.Traits().InStep || exists && !r.Stage.Traits().Promoted):
		return Routed
	case exists && p.Canary == nil && v.network.HidesCanary():
		// One that is on its way out stays hidden, whatever the spec says by now.
		return Hidden
	}
	return Weighted
}

// servingProcesses keeps each process of the serving revision that the spec has dropped,
// or has given another workload, until the target is promoted.
func servingProcesses(app resolve.App, stable *revision.Revision) resolve.Processes {
	if stable == nil {
		return app.Processes
	}
	all := slices.Clone(app.Processes)
	for _, entry := range stable.Processes {
		serving := resolve.Additional(app.AppService, app.Main(), entry)
		if i := slices.IndexFunc(all, func(p resolve.Process) bool { return p.Name == entry.Name }); i < 0 {
			all = append(all, serving)
		} else if all[i].Workload != serving.Workload {
			all[i] = serving
		}
	}
	return all
}

// gatesAhead asks what the stages ask as they choose the next. Canary stands for blue/green too, and VerifyStable for both of that hook's stages.
func gatesAhead(v *view, r *record.Record) (gates []record.Stage) {
	if !r.UnderWay() || r.SkipGates {
		return nil
	}
	promoted := r.Stage.Traits().Promoted
	add := func(gate record.Stage, isDue bool) {
		if isDue {
			gates = append(gates, gate)
		}
	}
	add(record.PreDeploy, !promoted && preDeployIsDue(v, r))
	add(record.VerifyStable, verifyIsDue(v, r))
	add(record.Canary, !promoted && canaryIsDue(v, r))
	add(record.PostDeploy, v.App.Spec.HasHook(appv1.HookPostDeploy))
	return gates
}
