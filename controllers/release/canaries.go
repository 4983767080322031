package release

import (
	"slices"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

const (
	// maxWeightByPods bounds the canary at four times the stable pods. These never
	// shrink, so a share of 100% would take endless pods.
	maxWeightByPods = 80
	// maxWeightByRoute needs only as many pods as stable has: they can take all the traffic.
	maxWeightByRoute = 50
	// maxWeightOfProcess at most doubles a worker, whose queue or database may not bear more.
	maxWeightOfProcess = 50
)

// trial is one process's canary at the current step.
type trial struct {
	process  resolve.Process
	replicas int32
	// live is nil unless its Deployment runs the target.
	live *workload.Workload
}

// trials returns the main process's canary, and then those of the further processes. These take
// real work, so they run only while the main one gets users' requests, and end with the last step.
func trials(v *view, r *record.Record) []trial {
	all := []trial{{v.App.Main(), canaryReplicas(v, r), v.targetCanary(r)}}
	if r.Stage != record.Canary || hidesCanary(v, r) {
		return all
	}
	for _, p := range triedProcesses(v, r) {
		replicas := share(v.Workload(p.Workload), min(v.steps[r.Step.Index-1].Weight, maxWeightOfProcess))
		all = append(all, trial{p, replicas, v.runningTarget(r, workload.ProcessCanaryOf(v.App.AppService, p.Name))})
	}
	return all
}

// triedProcesses returns those of canary.processes that the release changes, and that are to have pods.
func triedProcesses(v *view, r *record.Record) []resolve.Process {
	return slices.DeleteFunc(slices.Clone(v.App.Processes[1:]), func(p resolve.Process) bool {
		return !slices.Contains(v.App.Spec.Trial().Processes, p.Name) || p.Stopped || p.Replicas == 0 && !p.Autoscaling.Enabled() || !changes(v, r, p.Name)
	})
}

// changes reports whether the target gives a process another pod template than the good revision does.
func changes(v *view, r *record.Record, process string) bool {
	return r.Good == nil ||
		object.Hash(v.Want.Stamped(r.Config.Target).Templates[process]) != object.Hash(r.Good.Stamped(r.Config.Good).Templates[process])
}

// canaryIsDue is false for a first install, and for a release that changes only processes that have no
// canary. One that is promoted in full still has it for a verify hook to test, or for blue/green to switch to.
func canaryIsDue(v *view, r *record.Record) bool {
	switch {
	case len(v.steps) == 0, isPromotedFully(v, r) && !verifyIsDue(v, r) && v.App.Spec.BlueGreen() == nil:
		return false
	case r.Good == nil:
		return v.stable.HasStarted()
	}
	return len(v.Want.Templates)+len(r.Good.Templates) == 2 || changes(v, r, resolve.MainProcess) || len(triedProcesses(v, r)) > 0
}

// hidesCanary reports whether the canary's pods must get no user's request yet.
func hidesCanary(v *view, r *record.Record) bool {
	return v.App.Spec.BlueGreen() != nil || awaitsVerify(v, r) || hasNoWeight(v, r)
}

// awaitsVerify reports whether the verify hook has yet to test the canary.
func awaitsVerify(v *view, r *record.Record) bool {
	return len(v.steps) > 0 && verifyIsDue(v, r) && r.Step.Began.IsZero() && r.Step.Index <= 1
}

// hasNoWeight reports whether the release is at a step of weight 0, has failed at one, or will begin with one.
func hasNoWeight(v *view, r *record.Record) bool {
	return len(v.steps) > 0 && !r.Stage.Traits().Promoted && v.steps[min(max(r.Step.Index, 1), len(v.steps))-1].Weight == 0
}

// canaryReplicas sizes the main process's canary. It follows the stable Deployment's count, and so any autoscaler.
func canaryReplicas(v *view, r *record.Record) int32 {
	weight, limit := v.steps[r.Step.Index-1].Weight, int32(maxWeightByPods)
	if v.App.Spec.BlueGreen() != nil || v.network.Splits() {
		limit = maxWeightByRoute
	}
	return max(share(v.stable, min(weight, limit)), int32((int64(stableFloor(v, r))*int64(weight)+99)/100))
}

// share returns the fewest pods, and at least one, that are a share of all beside a workload's. That may be nil.
func share(stable *workload.Workload, percent int32) int32 {
	pods, weight := int64(1), int64(percent)
	if stable != nil {
		pods = max(1, int64(stable.Wanted))
	}
	return int32(max(1, (pods*weight+99-weight)/(100-weight)))
}

// stableFloor returns the stable count from before the release, if an autoscaler would shrink that side
// as it loses its traffic, and otherwise 0. Neither side may then go by the present count alone.
func stableFloor(v *view, r *record.Record) int32 {
	if v.App.Spec.Autoscaling.Enabled() && (v.network.Splits() || v.App.Spec.BlueGreen() != nil) {
		return r.Step.Replicas
	}
	return 0
}

// isPromotedFully reports whether a person has waived this attempt's steps and checks.
func isPromotedFully(v *view, r *record.Record) bool {
	return v.App.Annotations[appv1.AnnotationPromote] == r.Name()+"/"+appv1.PromoteFull
}
