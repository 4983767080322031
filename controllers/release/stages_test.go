package release

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/revision"
)

// The gates, as parts of a spec.
const (
	preDeployHook    = "hooks: {preDeploy: {command: [migrate]}}, "
	verifyHook       = "hooks: {verify: {command: [test]}}, "
	postDeployHook   = "hooks: {postDeploy: {command: [tell]}}, "
	twoSteps         = "rollout: {canary: {steps: [{weight: 10, hold: 5m}, {weight: 50}]}}, "
	oneStep          = "rollout: {canary: {steps: [{weight: 10, hold: 5m}]}}, "
	preview          = "rollout: {canary: {steps: [{weight: 0}, {weight: 50}]}}, "
	headed           = "route: {parentRefs: [{name: g}]}, rollout: {canary: {header: {name: X, value: v}, steps: [{weight: 0}]}}, "
	triedWorker      = "processes: [{name: worker, command: [work], replicas: 4}], rollout: {canary: {processes: [worker], steps: [{weight: 20}]}}, "
	blueGreen        = "rollout: {blueGreen: {}}, "
	checkedBlueGreen = "rollout: {blueGreen: {hold: 0s, checks: [{name: c, query: 'q{pod=~$pods}', max: 1}]}}, "
	worker           = "processes: [{name: worker, command: [work], stopped: true}], "
	external         = "autoscaling: {external: true}, "
	autoRollback     = "rollout: {autoRollback: true}, "
)

var (
	succeeds      = jobEnds(batchv1.JobComplete)
	fails         = jobEnds(batchv1.JobFailed)
	aborts        = annotated(appv1.AnnotationAbort, "new")
	promotedFully = annotated(appv1.AnnotationPromote, "new/full")
)

type row struct {
	name  string
	spec  string
	alter func(*scene)
	// want is as describe returns it.
	want string
}

// stageRows has a row for each line of the comment in a stage's file, and for the events that matter in that stage.
var stageRows = map[record.Stage][]row{
	record.Waiting: {
		{"stopped", twoSteps, stopped, "stays; runs old"},
		{"held", twoSteps, held, "stays; runs old"},
		{"known to be good", preDeployHook, func(s *scene) { s.Record.SkipGates = true }, "Promoting; runs new"},
		{"an earlier migration runs", preDeployHook, func(s *scene) { s.job("earlier", appv1.TaskPostDeploy, "") }, "stays; runs old; HookRunning"},
		{"an earlier migration's pod has yet to stop", preDeployHook, hookPodStops, "stays; runs old; HookRunning"},
		{"preDeploy is due", preDeployHook + twoSteps, nil, "PreDeploy; runs old, web-deploy-new; HookRunning"},
		{"no gate", autoRollback, nil, "Promoting; runs new"},
		{"a canary is due", twoSteps, nil, "Canary; runs old, canary 1; CanaryStarting"},
		{"a first install", twoSteps, func(s *scene) { s.Record.Good, s.Children = nil, object.Set{} }, "Promoting; runs new"},
		{"a first install's hook", preDeployHook, func(s *scene) { s.Record.Good, s.Children = nil, object.Set{} }, "PreDeploy; runs nothing, web-deploy-new; HookRunning"},
		{"aborted", twoSteps, aborts, "Failed; runs old; ReleaseAborted"},
		{"frozen", preDeployHook, frozen, "stays; runs old; Frozen"},
		{"frozen, with no gate", "", frozen, "stays; runs old; Frozen"},
		{"frozen, with nothing running", twoSteps, all(func(s *scene) { s.Record.Good, s.Children = nil, object.Set{} }, frozen), "Promoting; runs new"},
		{"frozen, but known to be good", preDeployHook, all(frozen, func(s *scene) { s.Record.SkipGates = true }), "Promoting; runs new"},
		{"frozen, and the good code is back", twoSteps, all(edited("web:1", twoSteps), frozen), "Promoting, Complete; runs old"},
		{"frozen, and promoted in full", twoSteps, all(frozen, promotedFully), "Promoting; runs new"},
		{"promoted in full, with a hook", preDeployHook + twoSteps, all(frozen, promotedFully), "PreDeploy; runs old, web-deploy-new; HookRunning"},
		{"promoted in full, with verify", verifyHook + twoSteps, promotedFully, "Canary; runs old, hidden canary 1; CanaryStarting"},
		{"promoted in full, but held", twoSteps, all(held, promotedFully), "stays; runs old"},
		{"another revision is promoted in full", twoSteps, annotated(appv1.AnnotationPromote, "other/full"), "Canary; runs old, canary 1; CanaryStarting"},
		{"only a worker with a canary has changed", triedWorker, onlyTheWorkerChanges(triedWorker), "Canary; runs old, canary 1, worker 1; CanaryStarting"},
		{"only a worker with none has", worker + twoSteps, onlyTheWorkerChanges(worker + twoSteps), "Promoting; runs new"},
	},
	record.PreDeploy: {
		{"running", preDeployHook, nil, "stays; runs old, web-deploy-new; HookRunning"},
		{"held", preDeployHook, all(held, succeeds), "stays; runs old"},
		{"succeeded in a freeze", preDeployHook, all(frozen, succeeds), "Waiting; runs old; Frozen"},
		{"failed in a freeze", preDeployHook, all(frozen, fails), "Failed; runs old; HookFailed"},
		{"succeeded", preDeployHook, succeeds, "Waiting, Promoting; runs new"},
		{"succeeded, with a canary", preDeployHook + twoSteps, succeeds, "Waiting, Canary; runs old, canary 1; CanaryStarting"},
		{"its Job is deleted, and the pod has yet to stop", preDeployHook, hookPodStops, "stays; runs old; HookRunning"},
		{"failed", preDeployHook, fails, "Failed; runs old; HookFailed"},
		{"marked as passed by hand, and removed", preDeployHook + autoRollback,
			all(func(s *scene) { s.Record.Passed.PreDeploy = true }, edited("web:2", autoRollback)), "Waiting, Promoting; runs new"},
		{"edited", preDeployHook, edited("web:2", "hooks: {preDeploy: {command: [other]}}"), "Waiting, PreDeploy; runs old, web-deploy-new-2; HookRunning"},
		{"removed", preDeployHook + autoRollback, edited("web:2", autoRollback), "Waiting, Promoting; runs new"},
	},
	record.Canary: {
		{"stopped", twoSteps, all(begunAgo(time.Hour), stopped), "stays; runs old"},
		{"the pods are ready", twoSteps, nil, "stays; runs old, canary 1; CanaryRunning"},
		{"verify is due", verifyHook + twoSteps, nil, "VerifyCanary; runs old, hidden canary 1, web-verify-new; HookRunning"},
		{"a container has restarted", twoSteps, all(begunAgo(time.Minute), restartsAContainer), "Failed; runs old; ReleaseAborted"},
		{"a pod is lost", twoSteps, all(begunAgo(time.Hour), losesAPod(0)), "stays; runs old, canary 1; CanaryRunning"},
		{"a third is lost", twoSteps, all(begunAgo(time.Minute), losesAPod(2)), "Failed; runs old; ReleaseAborted"},
		{"the hold is over", twoSteps, begunAgo(time.Hour), "Canary; runs old, canary 4; CanaryStarting"},
		{"the hold is over, but the app is held", twoSteps, all(begunAgo(time.Hour), held), "stays; runs old, canary 1; CanaryRunning"},
		{"the last step is over", oneStep, begunAgo(time.Hour), "Promoting; runs new, canary 1"},
		{"a preview", blueGreen, nil, "stays; runs old, hidden canary 4; AwaitingPromotion"},
		{"a preview is promoted", blueGreen, all(hasAService, annotated(appv1.AnnotationPromote, "new/1")), "Switching; runs old, only canary 4; CanaryRunning"},
		{"a preview's check has no data", checkedBlueGreen, all(hasAService, begunAgo(time.Hour), answered(math.NaN())), "Switching; runs old, only canary 4; CanaryRunning"},
		{"the steps are edited", twoSteps, edited("web:2", oneStep), "Waiting, Canary; runs old, canary 1; CanaryRunning"},
		{"new code", twoSteps, edited("web:3", twoSteps), "Waiting, Canary; runs old, canary 1; CanaryStarting"},
		{"the good code", twoSteps, edited("web:1", twoSteps), "Promoting, Complete; runs old"},
		{"the hold is over in a freeze", twoSteps, all(begunAgo(time.Hour), frozen), "stays; runs old, canary 1; Frozen"},
		{"the first step has yet to begin in a freeze", triedWorker, frozen, "Waiting; runs old; Frozen"},
		{"so has the second", twoSteps, all(atSecondStep, frozen), "Canary; runs old, canary 1; Frozen"},
		{"a step begins again in a freeze", twoSteps, all(begunAgo(time.Minute), func(s *scene) { restartStep(s.Record) }, frozen), "stays; runs old, canary 1; Frozen"},
		{"a container restarts in a freeze", twoSteps, all(begunAgo(time.Minute), frozen, restartsAContainer), "Failed; runs old; ReleaseAborted"},
		{"promoted in full", twoSteps, all(frozen, promotedFully), "Promoting; runs new, canary 1"},
		{"promoted in full before verify", verifyHook + twoSteps, promotedFully, "VerifyCanary; runs old, hidden canary 1, web-verify-new; HookRunning"},
		{"a preview is promoted in full", checkedBlueGreen, all(hasAService, promotedFully), "Switching; runs old, only canary 4; CanaryRunning"},
		{"weight 0", preview, nil, "stays; runs old, hidden canary 1; AwaitingPromotion"},
		{"weight 0 is promoted", preview, annotated(appv1.AnnotationPromote, "new/1"), "Canary; runs old, canary 4; CanaryStarting"},
		{"the route lacks the header", headed, hasARoute, "stays; runs old, hidden canary 1 by header; CanaryStarting"},
		{"a worker's canary has yet to start", triedWorker, nil, "stays; runs old, canary 1, worker 1; CanaryStarting"},
		{"it is ready", triedWorker, runsTheWorkersCanary, "stays; runs old, canary 1, worker 1; AwaitingPromotion"},
		{"it crashes before the step begins", triedWorker, all(runsTheWorkersCanary, crashes("web-worker-canary")), "Failed; runs old; ReleaseAborted"},
		{"it ends with the last step", triedWorker, all(runsTheWorkersCanary, annotated(appv1.AnnotationPromote, "new/1")), "Promoting; runs new, canary 1"},
		{"aborted while held", twoSteps, all(held, aborts), "Failed; runs old; ReleaseAborted"},
	},
	record.VerifyCanary: {
		{"running", verifyHook + twoSteps, nil, "stays; runs old, hidden canary 1, web-verify-new; HookRunning"},
		{"stopped", verifyHook + twoSteps, stopped, "stays; runs old"},
		{"succeeded", verifyHook + twoSteps, succeeds, "Canary; runs old, canary 1; CanaryRunning"},
		{"succeeded in a freeze", verifyHook + twoSteps, all(frozen, succeeds), "Canary, Waiting; runs old; Frozen"},
		{"removed", verifyHook + twoSteps, edited("web:2", twoSteps), "Canary; runs old, canary 1; CanaryRunning"},
		{"failed", verifyHook + twoSteps, fails, "Failed; runs old; VerifyFailed"},
	},
	record.Switching: {
		{"stopped", blueGreen, stopped, "stays; runs old"},
		{"a Service has yet to switch", blueGreen, hasAService, "stays; runs old, only canary 4; CanaryRunning"},
		{"none has", blueGreen, nil, "Promoting; runs new, only canary 4"},
		{"a check has yet to pass on real traffic", checkedBlueGreen, all(begunAgo(time.Hour), answered()), "stays; runs old, only canary 4; CheckUnknown"},
		{"it passes", checkedBlueGreen, all(begunAgo(time.Hour), answered(0)), "Promoting; runs new, only canary 4"},
		{"it fails", checkedBlueGreen, all(begunAgo(time.Hour), answered(2)), "Failed; runs old; ReleaseAborted"},
		{"the canary is lost", blueGreen, func(s *scene) { s.run("web-canary", "new", 4).Status.AvailableReplicas = 0 }, "Failed; runs old; ReleaseAborted"},
	},
	record.Promoting: {
		{"rolling out", autoRollback, rollingOut, "stays; runs new"},
		{"rolled out", autoRollback, nil, "Complete; runs new"},
		{"verify is due", verifyHook, nil, "VerifyStable; runs new, web-verify-new; HookRunning"},
		{"postDeploy is due", postDeployHook, nil, "PostDeploy, PostDeploy; runs new, web-post-deploy-new; HookRunning"},
		{"postDeploy is skipped", postDeployHook, func(s *scene) { s.Record.SkipGates = true }, "Complete; runs new"},
		{"the main process is idle", external + autoRollback, idle, "Complete; runs new"},
		{"it is stopped", autoRollback, all(idle, stopped), "stays; runs new"},
		{"it has yet to start again", autoRollback, idle, "stays; runs new"},
		{"only the canary has pods", external + blueGreen, all(idle, switched), "stays; runs new, only canary 4; AwaitingScaleUp"},
		{"a worker has failed, and is stopped", worker + preDeployHook, workerHasFailed, "stays; runs new; ProcessFailed"},
		{"the same, with autoRollback", worker + autoRollback, workerHasFailed, "Failed; runs old; RolledBack"},
		{"out of time", preDeployHook, timedOut, "stays; runs new"},
		{"out of time, with autoRollback", autoRollback, timedOut, "Failed; runs old; RolledBack"},
		{"rolled out as new code comes", twoSteps, edited("web:3", twoSteps), "Complete, Waiting, Canary; runs new, canary 1; CanaryStarting"},
		{"aborted", autoRollback, all(rollingOut, aborts), "Failed; runs old; RolledBack"},
		{"aborted, with nothing to go back to", autoRollback, all(rollingOut, aborts, func(s *scene) { s.Record.Good = nil }), "stays; runs new"},
	},
	record.VerifyStable: {
		{"running", verifyHook, nil, "stays; runs new, web-verify-new; HookRunning"},
		{"the pods go down", verifyHook, func(s *scene) { s.run("web", "new", 4).Status.AvailableReplicas = 0 }, "stays; runs new, web-verify-new; HookRunning"},
		{"stopped", verifyHook, stopped, "stays; runs new"},
		{"succeeded", verifyHook, succeeds, "Promoting, Complete; runs new"},
		{"removed", verifyHook + autoRollback, edited("web:2", autoRollback), "Complete; runs new"},
		{"failed", verifyHook, fails, "Failed; runs old; VerifyFailed"},
		{"out of time, with autoRollback", verifyHook + autoRollback, timedOut, "Failed; runs old; RolledBack"},
	},
	record.PostDeploy: {
		{"running", postDeployHook, nil, "stays; runs new, web-post-deploy-new; HookRunning"},
		{"stopped", postDeployHook, stopped, "stays; runs new"},
		{"succeeded", postDeployHook, succeeds, "Complete; runs new"},
		{"removed", postDeployHook + autoRollback, edited("web:2", autoRollback), "Complete; runs new"},
		{"failed", postDeployHook, fails, "PostDeploy; runs new; HookFailed"},
		{"retried", postDeployHook, all(fails, func(s *scene) { s.Record = s.next().Record }, annotated(appv1.AnnotationRetry, "1")),
			"PostDeploy, PostDeploy; runs new, web-post-deploy-new-2; HookRunning"},
	},
	record.Complete: {
		{"nothing", twoSteps, nil, "stays; runs new"},
		{"its pods crash past the deadline", autoRollback, timedOut, "stays; runs new"},
		{"too late to abort", twoSteps, aborts, "stays; runs new"},
		{"new code", preDeployHook, all(edited("web:3", preDeployHook), held), "Waiting; runs new"},
		{"new code in a stopped app", preDeployHook, all(edited("web:3", preDeployHook), stopped), "Waiting; runs new"},
		{"a rollback to an unknown revision", twoSteps, annotated(appv1.AnnotationRollback, "new/other"), "Complete; runs new"},
	},
	record.Failed: {
		{"nothing", twoSteps, nil, "stays; runs old; ReleaseAborted"},
		{"the steps are edited", twoSteps, edited("web:2", oneStep), "stays; runs old; ReleaseAborted"},
		{"retried", twoSteps, annotated(appv1.AnnotationRetry, "1"), "Waiting, Canary; runs old, canary 1; CanaryStarting"},
		{"rolled back", twoSteps, annotated(appv1.AnnotationRollback, "new/old"), "Failed; runs old; RolledBack"},
		{"the rollback is taken back", autoRollback, func(s *scene) { s.Record.Failure.Manual, s.Record.Seen.Rollback = true, "new/old" }, "Waiting, Promoting; runs new"},
	},
}

func TestWhatHappensNextInEachStage(t *testing.T) {
	NewWithT(t).Expect(slices.Sorted(maps.Keys(stageRows))).To(Equal(slices.Sorted(maps.Keys(record.Stages))), "each stage needs rows")
	for stage, rows := range stageRows {
		for _, row := range rows {
			t.Run(fmt.Sprint(stage, "/", row.name), func(t *testing.T) {
				g, s := NewWithT(t), newScene(t, stage, row.spec)
				if row.alter != nil {
					row.alter(s)
				}
				result := s.next()
				g.Expect(describe(result)).To(Equal(row.want))

				// With nothing new, the next pass decides the same, and has nothing to write.
				s.Record = result.Record
				again := s.next()
				g.Expect(again.Transitions).To(BeEmpty())
				g.Expect(object.Encode(again.Record)).To(MatchJSON(object.Encode(result.Record)))
			})
		}
	}
}

// describe lists the stages that a release has entered, what runs then, and what it waits for.
func describe(result Result) string {
	var entered []string
	for _, t := range result.Transitions {
		entered = append(entered, string(t.To))
	}
	plan := result.Plan
	runs := []string{cmp.Or(plan.Stable, plan.Target).ID}
	if plan.ScaledToZero {
		runs[0] = "nothing"
	}
	if plan.Canary != nil {
		runs = append(runs, fmt.Sprint(map[Exposure]string{Hidden: "hidden ", All: "only "}[plan.Exposure], "canary ", plan.Canary.Replicas, map[bool]string{true: " by header"}[plan.Canary.ByHeader]))
		for process, replicas := range plan.Canary.Processes {
			runs = append(runs, fmt.Sprint(process, " ", replicas))
		}
	}
	if plan.Job != nil {
		runs = append(runs, plan.Job.Job)
	}
	text := cmp.Or(strings.Join(entered, ", "), "stays") + "; runs " + strings.Join(runs, ", ")
	if plan.Wait != nil {
		text += "; " + plan.Wait.Reason
	}
	return text
}

func atSecondStep(s *scene) { s.Record.Step.Index = 2 }

func TestACanaryThatUsersCouldNotReachStaysHiddenAsItGoes(t *testing.T) {
	for name, alter := range map[string]func(*scene){
		"its whole commit is reverted": edited("web:1", ""),
		"a freeze ends it":             all(edited("web:2", twoSteps), frozen),
	} {
		s := newScene(t, record.Canary, preview)
		all(hasAService, alter)(s)
		NewWithT(t).Expect(s.next().Plan).To(And(HaveField("EndCanary", true), HaveField("Exposure", Hidden)), name)
	}
}

// What is noted as pending never restarts the good pods, and a failed release would never bring it to them.
func TestAConfigMapsEditAfterAFailedReleaseIsLeftForTheEndOfAFreeze(t *testing.T) {
	s := newScene(t, record.Failed, twoSteps)
	s.Record.Config.Target, s.Want.ConfigHashes = revision.Stamps{"main": {Hash: "old"}}, map[string]string{"main": "new"}
	frozen(s)
	NewWithT(t).Expect(s.next().Record.Config.Target).To(Equal(s.Record.Config.Target))
}

func hasAService(s *scene) {
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: corev1.ServiceSpec{Selector: map[string]string{appv1.LabelTrack: appv1.TrackStable}}}
	s.Children[object.LiveRef(service)] = service
}

func hasARoute(s *scene) {
	route := &gatewayv1.HTTPRoute{ObjectMeta: metav1.ObjectMeta{Name: "web"}}
	s.Children[object.LiveRef(route)] = route
}

var restartsAContainer = crashes("web-canary")

func crashes(deployment types.UID) func(*scene) {
	exit := &corev1.ContainerStateTerminated{ExitCode: 1, FinishedAt: metav1.NewTime(now)}
	return func(s *scene) {
		s.Pods[deployment].Pods[0].Status.ContainerStatuses = []corev1.ContainerStatus{{LastTerminationState: corev1.ContainerState{Terminated: exit}}}
	}
}

func runsTheWorkersCanary(s *scene) {
	s.run("web-worker-canary", "new", 1)
	s.Pods["web-worker-canary"].Pods[0].Name = "w"
}

func onlyTheWorkerChanges(spec string) func(*scene) {
	return func(s *scene) {
		s.edit("web:1", strings.Replace(spec, "[work]", "[other]", 1))
		s.Record.Target.Code = s.Want.Code
	}
}

func frozen(s *scene) {
	s.App.Annotations[appv1.AnnotationFrozenUntil] = now.Add(time.Hour).Format(time.RFC3339)
	s.App = s.App.FrozenAt(now, "")
	s.held = hold.OfRelease(s.App, s.Snapshot, s.Signals, s.Want, nil)
}

func losesAPod(earlierLosses int) func(*scene) {
	return func(s *scene) { s.Record.Step.Pods, s.Record.Step.Losses = []string{"gone"}, earlierLosses }
}

func hookPodStops(s *scene) {
	s.TaskPods = []*corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "earlier", Labels: map[string]string{appv1.LabelTask: appv1.TaskPreDeploy}}}}
}

func answered(values ...float64) func(*scene) {
	answer := &promql.Answer{At: now}
	for _, value := range values {
		answer.Samples = append(answer.Samples, promql.Sample{Value: value})
	}
	return func(s *scene) { s.Signals.Answers = map[string]*promql.Answer{`q{pod=~"(a|b|c|d)"}`: answer} }
}

// idle leaves the main Deployment as another manager has scaled it to zero.
func idle(s *scene) {
	s.run("web", "new", 0).ManagedFields = []metav1.ManagedFieldsEntry{{Manager: appv1.FieldManager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1("{}")}}
}

func switched(s *scene) {
	s.Record.Step = record.Step{Index: 1, Replicas: 4, Switched: true}
	s.run("web-canary", "new", 4)
}

func workerHasFailed(s *scene) {
	s.run("web-worker", "new", 0).Labels = map[string]string{appv1.LabelProcess: "worker"}
	s.Record.Failing = record.Failing{Revision: "new", Processes: []string{"worker"}}
}
