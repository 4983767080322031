package integration

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/workload"
	"nebula.io/appservice-operator/tests/kit"
)

// imagesBehind returns the images of the ready pods that a Service selects, each once.
func imagesBehind(s *kit.Space, service string) []string {
	var images []string
	for _, pod := range s.Pods(client.MatchingLabels(kit.Get[*corev1.Service](s, service).Spec.Selector)) {
		if workload.IsReady(&pod) {
			images = append(images, pod.Spec.Containers[0].Image)
		}
	}
	slices.Sort(images)
	return slices.Compact(images)
}

func blueGreen(image, settings string) string {
	return fmt.Sprintf("image: %q, replicas: 2, port: 80, extraServices: [{name: inner}], rollout: {blueGreen: {%s}}", image, settings)
}

func TestBlueGreenMovesEveryServiceAtOnce(t *testing.T) {
	t.Parallel()
	for _, adopted := range []bool{false, true} {
		t.Run(fmt.Sprint("adopted ", adopted), func(t *testing.T) {
			s := parallel(t)
			const adopts = ", adoptionPolicy: IfUnowned"
			if adopted {
				s.Kubectl("create", "deployment", "web", "--image=web:1", "--replicas=2")
				s.Kubectl("rollout", "status", "deployment/web")
			} else {
				s.ReadyApp("web", blueGreen("web:1", ""))
			}
			s.App("web", blueGreen("web:2", "")+adopts)
			s.Expect(atStep(s, 1, appv1.ReasonAwaitingPromotion).Status.Release.Traffic).To(HavePrefix("none yet"))
			s.Expect(servingImages(s)).To(ConsistOf("web:1", "web:1", "web:2", "web:2"))
			for service, image := range map[string]string{"web": "web:1", "inner": "web:1", "web-canary": "web:2"} {
				s.Expect(imagesBehind(s, service)).To(ConsistOf(image), service)
			}

			s.Plugin("promote", "web")
			s.Eventually(func() []string { return imagesBehind(s, "web") }).Should(ConsistOf("web:2"))
			s.Expect(servingImages(s)).To(ConsistOf("web:1", "web:1", "web:2", "web:2"), "the old pods outlive the switch")
			s.Eventually(func() bool {
				s.Expect(imagesBehind(s, "web")).To(ConsistOf("web:2"))
				return kit.Exists[*appsv1.Deployment](s, "web-canary")
			}).Should(BeFalse())
			s.Await("web", appv1.ReasonRolledOut)
			kit.Until(s, "web", func(g Gomega, service *corev1.Service) {
				g.Expect(service.Spec.Selector).To(Equal(map[string]string{"app": "web"}))
			})
		})
	}
}

func TestAFailedCheckKeepsBlueGreenOnTheOldPods(t *testing.T) {
	s := parallel(t)
	prometheus.Answer(s, kit.Value("0.5"))
	s.ReadyApp("web", blueGreen("web:1", "hold: 0s, "+errorCheck))
	pods := s.PodUIDs()
	s.App("web", blueGreen("web:2", "hold: 0s, "+errorCheck))
	kit.Until(s, "web", hasCause(appv1.ReasonReleaseAborted, "in its blue/green preview, check errors was 0.5"))
	s.Eventually(s.PodUIDs).Should(Equal(pods))
	s.Expect(s.Events(appv1.EventTrafficSwitched)).To(BeEmpty())
}

func TestBlueGreenIsRefusedWhereTwoSetsOfPodsCannotRun(t *testing.T) {
	s := parallel(t)
	for spec, says := range map[string]string{
		"rollout: {blueGreen: {}, canary: {steps: [{weight: 1}]}}":                 "remove one",
		"rollout: {blueGreen: {}}, storage: [{name: a, size: 1Gi, mountPath: /a}]": "ReadWriteOnce",
		"rollout: {blueGreen: {}}, workload: StatefulSet":                          "only a Deployment",
	} {
		s.Expect(s.TryApplyAs("user", kit.Manifest("web", "image: 'web:1', "+spec))).To(MatchError(ContainSubstring(says)))
	}
}

func atStage(s *kit.Space, stage appv1.ReleaseStage) (job string) {
	s.T.Helper()
	return kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
		hasCause(appv1.ReasonHookRunning, "")(g, app)
		g.Expect(app.Status.Release).To(HaveField("Stage", stage))
	}).Status.Release.Job
}

func TestVerifyPassesBeforeNewPodsGetTraffic(t *testing.T) {
	t.Parallel()
	for name, rollout := range map[string]string{"canary": "canary: {steps: [{weight: 50}]}", "blueGreen": "blueGreen: {}"} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			spec := func(image, hook string) string {
				return fmt.Sprintf("image: %q, port: 80, rollout: {%s}, hooks: {verify: {image: %q}}", image, rollout, hook)
			}
			s.ReadyApp("web", spec("web:1", "smoke:1"))
			s.App("web", spec("web:2", "crash:1"))
			kit.Until(s, "web", hasCause(appv1.ReasonVerifyFailed, "exit code 1"))
			s.Expect(imagesBehind(s, "web")).To(ConsistOf("web:1"))
			awaitImages(s, "web:1")

			// A corrected hook is run afresh.
			s.App("web", spec("web:2", "unready:1"))
			job := atStage(s, appv1.StageVerify)
			s.Expect(kit.Get[*batchv1.Job](s, job).Spec.Template.Spec.Containers[0].Env).To(
				ContainElement(corev1.EnvVar{Name: "VERIFY_URL", Value: "http://web-canary." + s.Name + ".svc:80"}))
			s.Expect(imagesBehind(s, "web")).To(ConsistOf("web:1"))
			s.Expect(imagesBehind(s, "web-canary")).To(ConsistOf("web:2"))

			finishJob(s, job)
			atStep(s, 1, appv1.ReasonAwaitingPromotion)
			if name == "canary" {
				s.Expect(imagesBehind(s, "web")).To(ConsistOf("web:1", "web:2"))
			}
		})
	}
}

func TestWithNoCanaryAFailedVerifyGoesBack(t *testing.T) {
	s := parallel(t)
	good := releaseOf(s, "image: 'web:1', port: 80, hooks: {verify: {image: 'smoke:1'}}")
	s.App("web", "image: 'web:2', port: 80, hooks: {verify: {image: 'crash:1'}}")
	s.Expect(s.Await("web", appv1.ReasonVerifyFailed).Status.Release.GoodRevision).To(Equal(good))
	awaitImages(s, "web:1")
	s.ReadyApp("web", "image: 'web:1', port: 80, hooks: {verify: {image: 'crash:1'}}")
	s.Expect(jobsCreated(s)).To(Equal(2))
}

func TestAFailedPostDeployUndoesNothingAndCanBeRetried(t *testing.T) {
	s := parallel(t)
	spec := func(image, hook string) string {
		return fmt.Sprintf("image: %q, hooks: {postDeploy: {image: %q}}", image, hook)
	}
	s.App("web", spec("web:1", "unready:1"))
	job := atStage(s, appv1.StagePostDeploy)
	s.Expect(servingImages(s)).To(ConsistOf("web:1"))
	finishJob(s, job)
	s.Await("web", appv1.ReasonRolledOut)

	s.App("web", spec("web:2", "crash:1"))
	app := kit.Until(s, "web", hasCause(appv1.ReasonHookFailed, "is released, but its postDeploy hook"))
	s.Expect(app.Status.Release.GoodRevision).To(Equal(app.Status.Release.Revision))
	s.Plugin("retry", "web")
	kit.Until(s, "web", hasCause(appv1.ReasonHookFailed, app.Status.Release.Job+"-2"))

	s.ReadyApp("web", spec("web:2", "announce:1"))
	s.Expect(jobsCreated(s)).To(Equal(4))
	s.Expect(s.ReplicaSets()).To(HaveLen(2))
}

func TestARollbackOfBlueGreenKeepsEveryPodBehindTheService(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string {
		return "image: '" + image + "', replicas: 8, port: 80, rollout: {blueGreen: {hold: 0s}, trafficDelaySeconds: 1}"
	}
	s.ReadyApp("web", spec("web:1"))
	s.ReadyApp("web", spec("web:2"))
	kit.Gone[*appsv1.Deployment](s, "web-canary")
	s.Plugin("rollback", "web", "--wait=false")
	s.Eventually(func() []string {
		selector := kit.Get[*corev1.Service](s, "web").Spec.Selector
		ready := slices.DeleteFunc(s.Pods(client.MatchingLabels(selector)), func(pod corev1.Pod) bool { return !workload.IsReady(&pod) })
		if maps.Equal(selector, kit.Get[*corev1.Service](s, "web").Spec.Selector) {
			s.Expect(len(ready)).To(BeNumerically(">=", 8), "behind %v", selector)
		}
		return servingImages(s)
	}).WithPolling(10 * time.Millisecond).Should(And(HaveLen(8), HaveEach("web:1")))
	kit.Until(s, "web", func(g Gomega, d *appsv1.Deployment) {
		g.Expect(d.Spec.MinReadySeconds).To(BeZero())
		g.Expect(workload.Of(d).RolledOut).To(BeTrue())
	})
}
