package integration

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/outbox"
	"nebula.io/appservice-operator/tests/kit"
)

const notifies = ", notify: [team]"

// told waits for exactly so many messages of a type, and returns the last.
func told(s *kit.Space, kind outbox.Type, count int) outbox.Details {
	s.T.Helper()
	s.Eventually(func() []kit.Notification { return receiver.In(s, kind) }).Should(HaveLen(count))
	return receiver.In(s, kind)[count-1].Data.Details
}

func TestATeamIsToldOfEachTurnOfARelease(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string {
		return canaried(image, "steps: [{weight: 50}]") + ", notify: [hung, tema, team]"
	}
	s.Expect(s.ReadyApp("web", spec("web:1")).Status.Warnings).To(ContainElement(And(
		HaveField("Reason", appv1.WarningNotNotified), HaveField("Message", ContainSubstring(`no destination "tema": give one of [team, hung]`)))))
	told(s, outbox.Succeeded, 1)

	s.App("web", spec("web:2"))
	s.Expect(told(s, outbox.Waiting, 1)).To(And(HaveField("Image", "web:2"), HaveField("By", "user"), HaveField("Next", "kubectl appservice promote web, or abort")))
	s.As("edit").Plugin("abort", "web")
	failure := told(s, outbox.Failed, 1)
	s.Expect(failure.EndedBy).To(Equal("system:serviceaccount:" + s.Name + ":edit"))
	s.Expect(s.Plugin("status", "web")).To(ContainSubstring("Cause: %s: %s\nNext:  %s", failure.Reason, failure.Cause, failure.Next))

	s.App("web", spec("web:3"))
	told(s, outbox.Waiting, 2)
	s.Plugin("promote", "web")
	s.Expect(told(s, outbox.Succeeded, 2).Image).To(Equal("web:3"))
	s.Plugin("rollback", "web")
	told(s, outbox.RolledBack, 1)
	s.Expect(receiver.In(s)).To(HaveLen(9), "three starts, and the six above")
	s.Expect(operator.Logs() + s.Kubectl("get", "appservices,configmaps,events", "-o", "yaml")).NotTo(ContainSubstring(kit.Credential))

	s.App("web", canaried("web:3", "steps: [{weight: 50}]"))
	kit.Gone[*corev1.ConfigMap](s, "web.notifications")
}

func TestAnOutageAndItsEndAreToldEvenWhilePaused(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", single+notifies)
	s.App("web", single+notifies+", paused: true")
	s.Await("web", appv1.ReasonPaused)
	crashAll(s)
	s.Expect(told(s, outbox.Down, 1).Cause).To(ContainSubstring("exit code 7"))
	kit.Delete[*corev1.Pod](s, s.Pods()[0].Name)
	told(s, outbox.Back, 1)
}

func TestAFailedBackupAndAStuckRolloutAreTold(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", backedUp("crash:1", "restore:1")+notifies)
	s.ReadyApp("plain", single+notifies)
	s.App("plain", "image: crash:2, port: 80, rollout: {progressDeadlineSeconds: 2}"+notifies)
	s.Plugin("backup", "web", "--wait=false")
	s.Expect(told(s, outbox.BackupFailed, 1).Cause).To(ContainSubstring("exit code 1"))
	s.Expect(told(s, outbox.Failed, 1)).To(And(HaveField("Reason", appv1.ReasonCrashLoopBackOff), HaveField("Next", "kubectl appservice logs plain --previous")))
}

func TestAClasssEditIsOneMessageAtMost(t *testing.T) {
	s := parallel(t)
	const apps = 6
	class := func(defaults string) string {
		return "rollout: {maxConcurrent: 3}, defaults: {notify: [team], rollout: {autoRollback: true, progressDeadlineSeconds: 8, minReadySeconds: 0}, " + defaults + "}"
	}
	s.Class(class(zone("a")))
	for i := range apps {
		s.App(fmt.Sprint("web", i), s.OfClass(single))
	}
	told(s, outbox.Succeeded, apps)
	s.Class(class(zone("b")))
	s.Expect(waitFor(s, "appserviceclass/"+s.Name)).To(exitsWith(0, "Done: 6 of 6 apps are updated"))

	s.Class(class("pod: {nodeSelector: {no: such-node}}"))
	s.Expect(waitFor(s, "class/"+s.Name)).To(exitsWith(1, "has failed\nCause: Halted: Halted by .*\nNext:  kubectl appservice status web"))
	s.Expect(told(s, outbox.ClassHalted, 1)).To(And(HaveField("Class", s.Name), HaveField("Cause", ContainSubstring("cannot be scheduled"))))
	for i := range 3 {
		s.Await(fmt.Sprint("web", i), appv1.ReasonRolledBack)
		s.AwaitEmptyOutbox(fmt.Sprint("web", i))
	}
	s.Expect(receiver.In(s)).To(HaveLen(2*apps+1), "each app's install has had two")
	s.Expect(s.Plugin("status", "appserviceclass/"+s.Name)).To(MatchRegexp(`Halted  0/6\n(?s:.*)failed:  ` + s.Name + "/web"))
	s.Expect(s.Plugin("list")).To(MatchRegexp(`CLASS .*\n.* ` + s.Name + " "))
}

func TestFailuresOutlastADeadReceiverAndACrash(t *testing.T) {
	s := alone(t)
	s.ReadyApp("web", hooked("web:1", "migrate:1")+notifies)
	told(s, outbox.Succeeded, 1)
	s.AwaitEmptyOutbox("web")
	receiver.SetDown(true)
	defer receiver.SetDown(false)
	for _, image := range []string{"web:2", "web:3"} {
		s.App("web", hooked(image, "crash:1")+notifies)
		s.Await("web", appv1.ReasonHookFailed)
	}
	operator.Kill()
	s.App("web", hooked("web:4", "migrate:1")+notifies)
	receiver.SetDown(false)
	s.Expect(startOperator(t.Context())).To(Succeed())
	told(s, outbox.Succeeded, 2)
	s.Expect(receiver.In(s, outbox.Failed)).To(HaveExactElements(HaveField("Data.Image", "web:2"), HaveField("Data.Image", "web:3")))
	s.Expect(told(s, outbox.Failed, 2).Cause).To(ContainSubstring("exit code 1"))
}
