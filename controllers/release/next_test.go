package release

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/record"
)

func TestAStepEndsOnlyWhenItsTimeIsUpAndItsChecksHavePassedSince(t *testing.T) {
	answer := func(age time.Duration, values ...float64) *promql.Answer {
		a := &promql.Answer{At: now.Add(-age)}
		for _, value := range values {
			a.Samples = append(a.Samples, promql.Sample{Value: value})
		}
		return a
	}
	const minute = time.Minute
	for name, test := range map[string]struct {
		began, stuck time.Duration
		answer       *promql.Answer
		promote      string
		step         int
		reason       string
	}{
		"during the hold":            {1 * minute, 0, answer(0, 0), "", 1, appv1.ReasonCanaryRunning},
		"after it":                   {6 * minute, 0, answer(0, 0), "", 2, appv1.ReasonCanaryStarting},
		"a pass from before its end": {6 * minute, 0, answer(2*minute, 0), "", 1, appv1.ReasonCanaryRunning},
		"no answer yet":              {6 * minute, 0, nil, "", 1, appv1.ReasonCanaryRunning},
		"a failure":                  {1 * minute, 0, answer(0, 2), "", 1, appv1.ReasonReleaseAborted},
		"a failure of an older step": {1 * minute, 0, answer(2*minute, 2), "", 1, appv1.ReasonCanaryRunning},
		"no data":                    {20 * minute, 9 * minute, answer(0), "", 1, appv1.ReasonCheckUnknown},
		"no data past the deadline":  {20 * minute, 10 * minute, answer(0), "", 1, appv1.ReasonReleaseAborted},
		"no Prometheus, for ever":    {99 * minute, 0, &promql.Answer{At: now, Problem: "none", Lasting: true}, "new/1", 1, appv1.ReasonCheckUnknown},
		"promoted":                   {1 * minute, 0, answer(0, 0), "new/1", 2, appv1.ReasonCanaryStarting},
		"a stale promotion":          {1 * minute, 0, answer(0, 0), "old/1", 1, appv1.ReasonCanaryRunning},
	} {
		s := newScene(t, record.Canary, "rollout: {canary: {steps: [{weight: 10, hold: 5m}, {weight: 50}], checks: [{name: c, query: 'q{pod=~$pods}', max: 1}]}}")
		all(begunAgo(test.began), annotated(appv1.AnnotationPromote, test.promote))(s)
		if s.Signals.Answers = map[string]*promql.Answer{`q{pod=~"(a)"}`: test.answer}; test.stuck > 0 {
			s.Record.Step.StuckSince = now.Add(-test.stuck)
		}
		NewWithT(t).Expect(Reads(s.App, s.Snapshot, s.held).Queries).To(ConsistOf(`q{pod=~"(a)"}`))
		NewWithT(t).Expect(s.next()).To(And(HaveField("Record.Step.Index", test.step), HaveField("Plan.Wait.Reason", test.reason), HaveField("Plan.Stable.ID", "old")), name)
	}
}

func TestTheCanaryIsItsShareOfPodsRoundedUp(t *testing.T) {
	const route = ", route: {parentRefs: [{name: g}]}"
	for _, test := range []struct {
		route                string
		stable, weight, want int32
	}{{"", 9, 10, 1}, {"", 10, 10, 2}, {"", 2, 1, 1}, {"", 4, 50, 4}, {"", 2, 100, 8}, {"", 0, 50, 1}, {route, 4, 100, 4}, {route, 4, 1, 1}} {
		s := newScene(t, record.Canary, fmt.Sprintf("rollout: {canary: {steps: [{weight: %d}]}}%s", test.weight, test.route))
		s.run("web", "old", test.stable)
		NewWithT(t).Expect(s.next().Plan.Canary.Replicas).To(Equal(test.want), "%+v", test)
	}
}

func TestWhatAGateHoldsWhenSomePodsAreDown(t *testing.T) {
	for name, test := range map[string]struct {
		recorded         bool
		available, newer int32
		stable           string
	}{
		"no record, one down":         {false, 9, 10, "new"},
		"no record, all down":         {false, 0, 10, "new"},
		"all but one pod finished":    {true, 9, 10, "new"},
		"stuck half way, so not good": {true, 9, 5, "old"},
	} {
		s := newScene(t, record.Promoting, oneStep)
		stable := s.run("web", "new", 10)
		stable.Status.AvailableReplicas, stable.Status.UpdatedReplicas = test.available, test.newer
		if s.edit("web:3", oneStep); !test.recorded {
			s.Record = nil
		}
		NewWithT(t).Expect(s.next()).To(And(HaveField("Plan.Stable.ID", test.stable), HaveField("Record.Step.Index", 1)), name)
	}
}

func TestAReleaseThatChangesOnlyAWorkerHasNoCanary(t *testing.T) {
	worker := func(command string) string {
		return twoSteps + "processes: [{name: worker, command: [" + command + "]}]"
	}
	s := newScene(t, record.Complete, worker("a"))
	s.edit("web:2", worker("b"))
	NewWithT(t).Expect(s.next()).To(And(HaveField("Record.Stage", record.Promoting), HaveField("Plan.Ahead", BeEmpty())))
}

func TestAReleaseThatEndsAsTheNextBeginsKeepsItsOwnNameAndTime(t *testing.T) {
	s := newScene(t, record.Promoting, twoSteps)
	s.edit("web:3", twoSteps)
	NewWithT(t).Expect(s.next().Transitions).To(HaveExactElements(
		And(HaveField("Release", "new"), HaveField("Outcome", record.Succeeded), HaveField("Started", now.Add(-time.Hour)), HaveField("At", now)),
		And(HaveField("Release", s.Want.ID), HaveField("Reason", appv1.EventReleaseStarted), HaveField("Started", now)),
		HaveField("Reason", appv1.EventCanaryStep)))
}

func TestWhatAHoldLeavesOfAResult(t *testing.T) {
	for name, test := range map[string]struct {
		held                     hold.Hold
		planned, written, recall bool
	}{
		"none":             {hold.Hold{}, true, true, false},
		"a refused write":  {hold.Hold{Level: hold.NoAdvance, Refused: true}, true, true, true},
		"only a stop":      {hold.Hold{Level: hold.StopOnly, Refused: true}, true, false, false},
		"no write, at all": {hold.Hold{Level: hold.NoWrites}, false, false, false},
	} {
		s := newScene(t, record.Canary, twoSteps)
		aborts(s)
		s.held = test.held
		result := s.next()
		NewWithT(t).Expect([]bool{result.Plan.Target != nil, result.Record != nil, len(result.Transitions) > 0, result.PendingRecord != nil}).
			To(Equal([]bool{test.planned, test.written, test.written, test.recall}), name)
	}
}

func TestASettledAppReadsNothingThatCostsARequest(t *testing.T) {
	s := newScene(t, record.Complete, "hooks: {preDeploy: {command: [a]}, verify: {command: [b]}}, "+twoSteps)
	NewWithT(t).Expect(Reads(s.App, s.Snapshot, s.held)).To(And(HaveField("Uncached", BeEmpty()), HaveField("Endpoints", BeEmpty()), HaveField("Queries", BeEmpty())))
}

func TestASecretThatAnotherManagerHasAddedToThePodsIsNotRead(t *testing.T) {
	s := newScene(t, record.Complete, autoRollback)
	d := s.run("web", "new", 1)
	d.Spec.Template.Spec.Volumes = []corev1.Volume{
		{Name: "ours", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "earlier"}}},
		{Name: "theirs", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "injected"}}},
	}
	d.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: appv1.FieldManager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(
		`{"f:spec": {"f:template": {"f:spec": {"f:volumes": {"k:{\"name\":\"ours\"}": {"f:name": {}, "f:secret": {"f:secretName": {}}}}}}}}`)}}
	NewWithT(t).Expect(Reads(s.App, s.Snapshot, s.held).Config.Sorted()).To(ConsistOf(HaveField("Name", "earlier")))
}

func TestAFirstRevisionThatFailsVerifyNeverBecomesGood(t *testing.T) {
	s := newScene(t, record.VerifyStable, verifyHook+blueGreen)
	s.Record.Good = nil
	for attempt := range 2 {
		fails(s)
		s.Record = s.next().Record
		NewWithT(t).Expect(s.next().Record).To(And(HaveField("Failure.Reason", appv1.ReasonVerifyFailed), HaveField("Target.Attempt", attempt+1), HaveField("Good", BeNil())))

		// The pods serve for want of others, so the retry has a canary to verify.
		annotated(appv1.AnnotationRetry, fmt.Sprint(attempt))(s)
		s.run("web-canary", "new", 4)
		s.Record = s.next().Record
		NewWithT(t).Expect(s.Record).To(And(HaveField("Stage", record.VerifyCanary), HaveField("Good", BeNil())))
	}
}
