package integration

import (
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/tests/kit"
)

func TestABadImageIsNeverReadyWhileTheOldPodsServe(t *testing.T) {
	t.Parallel()
	for image, want := range map[string]struct{ reason, message string }{
		"nginx:typo":  {appv1.ReasonImagePullBackOff, "nginx:typo"},
		"crash:1":     {appv1.ReasonCrashLoopBackOff, "exit code 1"},
		"oom:1":       {appv1.ReasonOOMKilled, "exit code 137"},
		"unready:1.0": {appv1.ReasonPodsNotReady, "readiness probe"},
	} {
		t.Run(want.reason, func(t *testing.T) {
			s := parallel(t)
			s.ReadyApp("web", web)
			s.App("web", "replicas: 2, port: 80, image: "+image)

			app := s.Await("web", want.reason)
			s.Expect(app.Status.Message).To(ContainSubstring(want.message))
			s.Expect(app.Status.CurrentImage).To(Equal("nginx:1.25"))
			s.Expect(kit.Kstatus(app)).To(Equal(kstatus.InProgressStatus))
			_, err := s.TryKubectl("", "wait", "--for=condition=Ready", "appservice/web", "--timeout=1s")
			s.Expect(err).To(HaveOccurred())
			for _, version := range history.In(s.Name) {
				if version.Status.ObservedGeneration == 2 {
					s.Expect(kit.Is(version, appv1.ConditionReady)).To(BeFalse())
					s.Expect(kit.Is(version, appv1.ConditionAvailable)).To(BeTrue())
				}
			}
		})
	}
}

func TestARefusedChildIsExplainedInAWholeStatus(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web)
	var lifted atomic.Bool
	s.Admit("services", func(admission.Request) admission.Response {
		return admission.ValidationResponse(lifted.Load(), "not today "+strings.Repeat("é", 20_000))
	})
	s.App("web", "image: nginx:1.25, replicas: 2, port: 81")

	app := s.Await("web", appv1.ReasonChildRejected)
	s.Expect(app.Status.Message).To(And(HavePrefix("Service web: "), ContainSubstring("not today")))
	s.Expect(len(app.Status.Message)).To(BeNumerically("<=", status.MaxMessage))
	s.Expect(app.Status.Selector).NotTo(BeEmpty())
	s.Expect(app.Status.CurrentImage).To(Equal("nginx:1.25"))
	s.Expect(kit.Is(app, appv1.ConditionAvailable)).To(BeTrue())
	s.Expect(kit.Kstatus(app)).To(Equal(kstatus.FailedStatus))
	s.Eventually(s.Events).WithArguments(appv1.ReasonChildRejected).Should(ContainSubstring("not today"))

	lifted.Store(true)
	s.Await("web", appv1.ReasonRolledOut)
}

func TestAnAppThatTheOperatorHasNotSeenIsNotHealthy(t *testing.T) {
	s := alone(t)
	s.Expect(operator.Stop()).To(Succeed())
	s.App("web", web)

	app := kit.Get[*appv1.AppService](s, "web")
	s.Expect(app.Status.ObservedGeneration).To(BeEquivalentTo(-1))
	s.Expect(kit.Kstatus(app)).To(Equal(kstatus.InProgressStatus))
}

func TestAPausedDeploymentIsNotReady(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web)
	s.Kubectl("rollout", "pause", "deployment/web")
	s.App("web", "image: nginx:1.26, replicas: 2, port: 80")
	s.Await("web", appv1.ReasonDeploymentPaused)

	s.Kubectl("rollout", "resume", "deployment/web")
	s.Expect(s.Await("web", appv1.ReasonRolledOut).Status.CurrentImage).To(Equal("nginx:1.26"))
}

// A Deployment shows an old ProgressDeadlineExceeded for a while after its template is fixed.
func TestAnOldDeadlineDoesNotStallTheFix(t *testing.T) {
	s := parallel(t)
	s.App("web", "image: nginx:typo, port: 80")
	kit.Edit(s, "web", func(d *appsv1.Deployment) { d.Spec.ProgressDeadlineSeconds = new(int32(5)) })
	app := kit.Until(s, "web", func(g Gomega, app *appv1.AppService) { g.Expect(kit.Is(app, appv1.ConditionStalled)).To(BeTrue()) })
	s.Expect(kit.Condition(app, appv1.ConditionReady).Reason).To(Equal(appv1.ReasonImagePullBackOff))

	s.ReadyApp("web", "image: nginx:1.25, port: 80")
	for _, version := range history.In(s.Name) {
		s.Expect(version.Status.ObservedGeneration == 2 && kit.Is(version, appv1.ConditionStalled)).To(BeFalse(), version.Status.Message)
	}
}

// Kubernetes sets no deadline here, as the Deployment was complete with no pods.
func TestAStartFromZeroHasADeadlineToo(t *testing.T) {
	s := parallel(t)
	const spec = "image: 'unready:1', port: 80, rollout: {progressDeadlineSeconds: 3}"
	s.App("web", spec+", stopped: true")
	kit.Until(s, "web", func(g Gomega, d *appsv1.Deployment) {
		g.Expect(d.Status.Conditions).To(ContainElement(HaveField("Reason", "NewReplicaSetAvailable")))
	})
	s.App("web", spec)
	app := kit.Until(s, "web", hasCause(appv1.ReasonProgressDeadlineExceeded, "readiness probe"))
	s.Expect(kit.Is(app, appv1.ConditionStalled)).To(BeTrue())
}

func TestRefusedPodsAreQuoted(t *testing.T) {
	t.Parallel()
	t.Run("Pod Security", func(t *testing.T) {
		s := parallel(t)
		s.Kubectl("label", "namespace", s.Name, "pod-security.kubernetes.io/enforce=restricted")
		s.App("web", web)
		kit.Until(s, "web", hasCause(appv1.ReasonPodsRefused, "violates PodSecurity"))
	})
	t.Run("quota", func(t *testing.T) {
		s := parallel(t)
		s.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {pods: 1}}}`)
		kit.Until(s, "small", func(g Gomega, quota *corev1.ResourceQuota) { g.Expect(quota.Status.Used).NotTo(BeEmpty()) })
		s.App("web", web)
		kit.Until(s, "web", hasCause(appv1.ReasonPodsRefused, "exceeded quota: small"))
	})
}

// A Deployment whose ReplicaSet is refused leaves its observedGeneration behind for good.
func TestARefusedReplicaSetIsQuotedAndRunsOutOfTime(t *testing.T) {
	t.Parallel()
	allowReplicaSets := func(s *kit.Space, count string) {
		s.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {count/replicasets.apps: ` + count + `}}}`)
		kit.Until(s, "small", func(g Gomega, quota *corev1.ResourceQuota) { g.Expect(quota.Status.Used).NotTo(BeEmpty()) })
	}
	t.Run("at the first install", func(t *testing.T) {
		s := parallel(t)
		allowReplicaSets(s, "0")
		s.App("web", web+", rollout: {progressDeadlineSeconds: 8}")
		kit.Until(s, "web", hasCause(appv1.ReasonPodsRefused, "exceeded quota: small"))
		app := kit.Until(s, "web", hasCause(appv1.ReasonPodsRefused, "The progress deadline has passed"))
		s.Expect(kit.Is(app, appv1.ConditionStalled)).To(BeTrue())
	})
	t.Run("with autoRollback", func(t *testing.T) {
		s := parallel(t)
		s.ReadyApp("web", "image: web:1, rollout: {autoRollback: true}")
		pods := s.PodUIDs()
		allowReplicaSets(s, "1")
		s.App("web", "image: web:2, rollout: {autoRollback: true, progressDeadlineSeconds: 8}")
		kit.Until(s, "web", hasCause(appv1.ReasonRolledBack, "exceeded quota: small"))
		s.Expect(s.PodUIDs()).To(Equal(pods))
	})
}

func hasCause(reason, message string) func(Gomega, *appv1.AppService) {
	return func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status.ObservedGeneration).To(Equal(app.Generation))
		g.Expect(kit.Condition(app, appv1.ConditionReady)).To(And(HaveField("Reason", reason), HaveField("Message", ContainSubstring(message))))
	}
}

func TestARefusalWordedDifferentlyEachTimeIsNoHotLoop(t *testing.T) {
	s := parallel(t)
	s.Admit("services", func(request admission.Request) admission.Response { return admission.Denied(string(request.UID)) })
	s.App("web", web)
	s.Await("web", appv1.ReasonChildRejected)
	s.AwaitSilence()
}

// Delays that double from 0.1 s come to 13 s. Were each write of status to count as a failure too, they would come to minutes.
func TestARefusalWordedDifferentlyEachTimeIsRetriedAsOftenAsAnother(t *testing.T) {
	s := parallel(t)
	var refusals atomic.Int64
	s.Admit("services", func(request admission.Request) admission.Response {
		if refusals.Add(1) > 7 {
			return admission.Allowed("")
		}
		return admission.Denied(string(request.UID))
	})
	s.App("web", "image: web:1, port: 80, stopped: true")
	kit.Until(s, "web", func(Gomega, *corev1.Service) {})
	s.Expect(refusals.Load()).To(BeNumerically(">", 7))
}
