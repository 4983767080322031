package release

import (
	"testing"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/revision"
)

func TestUsersStayOnARevisionThatOnlyAWorkerKeepsFromFinishing(t *testing.T) {
	const spec = preDeployHook + "processes: [{name: worker, command: [work]}], "
	g, s := NewWithT(t), newScene(t, record.Promoting, spec)
	slow := s.run("web-worker", "new", 2)
	slow.Labels, slow.Status.UpdatedReplicas = map[string]string{appv1.LabelProcess: "worker"}, 1
	s.edit("web:3", spec)
	result := s.next()
	g.Expect(result).To(And(HaveField("Plan.Stable.ID", "new"), HaveField("Record.Provisional.Shown", "old")))
	g.Expect(result.ForHistory(s.App, s.Snapshot).Good).To(BeNil())

	s.Record, slow.Status.UpdatedReplicas = result.Record, 2
	g.Expect(s.next()).To(And(HaveField("Record.Good.ID", "new"), HaveField("Record.Provisional", BeNil())))
}

func TestAFailedPostDeployHookStandsWhenItsRevisionIsPutBack(t *testing.T) {
	const spec = "hooks: {preDeploy: {command: [migrate]}, postDeploy: {command: [tell]}}"
	s := newScene(t, record.PostDeploy, spec)
	for _, alter := range []func(*scene){fails, edited("web:3", spec), fails, edited("web:2", spec)} {
		alter(s)
		s.Record = s.next().Record
	}
	NewWithT(t).Expect(describe(s.next())).To(Equal("stays; runs new; HookFailed"))
}

func TestARevisionThatFailedVerifyIsVerifiedAgainWhenItIsPutBack(t *testing.T) {
	s := newScene(t, record.VerifyStable, verifyHook+blueGreen)
	s.Record.Good = nil
	canaryFails := func(s *scene) {
		s.run("web-canary", s.Record.Target.ID, 4)
		s.Record = s.next().Record
		fails(s)
	}
	for _, alter := range []func(*scene){fails, edited("web:3", verifyHook+blueGreen), canaryFails, edited("web:2", verifyHook+blueGreen)} {
		alter(s)
		s.Record = s.next().Record
	}
	NewWithT(t).Expect(s.next()).To(And(HaveField("Record.Good", BeNil()), HaveField("Plan.Ahead", ContainElement(record.VerifyStable))))
}

func TestAFailureOutlivesItsRecord(t *testing.T) {
	for name, alter := range map[string]func(*scene){
		"by the history": func(s *scene) {
			s.History.Stored = []history.Entry{{Revision: s.Want.ID, Code: s.Want.Code, Attempt: 2, Outcome: appv1.ReasonHookFailed, Message: "why"}}
		},
		"by the abort alone": func(s *scene) { annotated(appv1.AnnotationAbort, s.Want.ID+"-2")(s) },
	} {
		s := newScene(t, record.Failed, preDeployHook)
		s.Record = nil
		alter(s)
		result := s.next()
		NewWithT(t).Expect([]string{string(result.Record.Stage), result.Record.Name(), result.Plan.Stable.ID}).To(Equal([]string{"Failed", s.Want.ID + "-2", "old"}), name)
	}
}

func TestARetryOfAFailureThatCouldNotBeRecordedActsOnceItCan(t *testing.T) {
	for name, restarts := range map[string]bool{"the operator remembers": false, "it has restarted": true} {
		s := newScene(t, record.Canary, twoSteps)
		s.held = hold.Hold{Level: hold.NoAdvance, Refused: true}
		for _, alter := range []func(*scene){aborts, annotated(appv1.AnnotationRetry, "1"), all()} {
			alter(s)
			s.PendingRecord = s.next().PendingRecord
		}
		if s.held = (hold.Hold{}); restarts {
			s.PendingRecord = nil
		}
		NewWithT(t).Expect(s.next().Record).To(And(HaveField("Stage", record.Canary), HaveField("Target.Attempt", 2)), name)
	}
}

func TestWhichChangeOfConfigIsARelease(t *testing.T) {
	const spec = preDeployHook + "envFrom: [{secretRef: {name: c}}, {configMapRef: {name: c}}], "
	for _, test := range []struct{ policy, kind, want string }{
		{"", "Secret", "stays; runs new"},
		{"", "ConfigMap", "Waiting, PreDeploy"},
		{"rollout: {onConfigChange: Release}", "Secret", "Waiting, PreDeploy"},
		{"rollout: {onConfigChange: Restart}", "ConfigMap", "stays; runs new"},
	} {
		g, s := NewWithT(t), newScene(t, record.Complete, spec+test.policy)
		set := func(kind, value string) {
			s.Signals.Config.Data[object.Ref{Kind: kind, Name: "c"}] = &revision.Data{Digest: []byte(value), Tag: value}
			s.Want = revision.Of(s.App, preserved.Values{}, s.Signals.Config)
		}
		s.Signals.Config.Data = map[object.Ref]*revision.Data{}
		set("Secret", "a")
		set("ConfigMap", "a")
		s.Record = s.next().Record
		set(test.kind, "b")
		result := s.next()
		g.Expect(describe(result)).To(HavePrefix(test.want), "%+v", test)
		g.Expect(revision.ConfigAnnotation(result.Plan.Target.Main())).NotTo(BeEmpty(), "%+v", test)
	}
}

func TestASecretReachesTheGoodPodsThoughItCameWithNewCode(t *testing.T) {
	const spec = preDeployHook + "envFrom: [{secretRef: {name: c}}], "
	s := newScene(t, record.Complete, spec)
	for _, next := range []struct{ image, password string }{{"web:2", "a"}, {"web:3", "b"}} {
		s.edit(next.image, spec)
		s.Signals.Config.Data = map[object.Ref]*revision.Data{{Kind: "Secret", Name: "c"}: {Tag: next.password}}
		s.Want = revision.Of(s.App, preserved.Values{}, s.Signals.Config)
		s.Record = s.next().Record
	}
	NewWithT(t).Expect(revision.ConfigAnnotation(s.next().Plan.Stable.Main())).To(HaveSuffix(".b"))
}

func TestStatusGivesACanarysRealShare(t *testing.T) {
	s := newScene(t, record.Canary, twoSteps)
	s.run("web", "old", 2)
	NewWithT(t).Expect(s.next().Plan.Wait.Message).To(ContainSubstring("weight 10 (really 33%"))
}
