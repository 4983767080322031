package upgrade

import (
	"net/http"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// app is the name of each scenario's AppService.
const app = "web"

func imagesOf(s *kit.Space, labels client.MatchingLabels) []string {
	s.T.Helper()
	var images []string
	for _, pod := range s.Pods(labels) {
		images = append(images, pod.Spec.Containers[0].Image)
	}
	return images
}

// awaitImages waits until the app's stable and canary pods run exactly these images.
func awaitImages(s *kit.Space, images ...string) {
	s.T.Helper()
	s.Eventually(func() []string { return imagesOf(s, client.MatchingLabels{"app": app}) }).Should(ConsistOf(images))
}

func awaitRolledOut(s *kit.Space, image string) {
	s.T.Helper()
	s.Expect(s.Await(app, appv1.ReasonRolledOut).Status.CurrentImage).To(Equal(image))
}

// awaitStep waits until a canary step's pods are ready, and returns the release's status.
func awaitStep(s *kit.Space, step int32) *appv1.ReleaseStatus {
	s.T.Helper()
	return kit.Until(s, app, func(g Gomega, current *appv1.AppService) {
		g.Expect(kit.Condition(current, appv1.ConditionReady).Reason).To(
			BeElementOf(appv1.ReasonAwaitingPromotion, appv1.ReasonCanaryRunning), current.Status.Message)
		g.Expect(current.Status.Release).To(HaveField("Step", step))
	}).Status.Release
}

// promoteFirstStep and abortFirstStep set annotations, as today's plugin need not work with the released operator.
func promoteFirstStep(s *kit.Space) {
	s.T.Helper()
	s.Kubectl("annotate", "--overwrite", "appservice", app, "app.nebula.io/promote="+awaitStep(s, 1).Revision+"/1")
}

func abortFirstStep(s *kit.Space) {
	s.T.Helper()
	s.Kubectl("annotate", "--overwrite", "appservice", app, "app.nebula.io/abort="+awaitStep(s, 1).Revision)
	s.Await(app, appv1.ReasonReleaseAborted)
	awaitNoCanary(s)
}

func awaitNoCanary(s *kit.Space) {
	s.T.Helper()
	kit.Gone[*appsv1.Deployment](s, app+"-canary")
	s.Eventually(s.ReplicaSets).ShouldNot(ContainElement(HaveField("Name", HavePrefix(app+"-canary-"))))
}

// promoteToTheEnd finishes a release that waits at its last step, and checks that it replaces every pod.
func promoteToTheEnd(s *kit.Space, image string) {
	s.T.Helper()
	pods := s.PodUIDs(client.MatchingLabels{"app": app})
	s.Plugin("promote", app)
	awaitRolledOut(s, image)
	s.Eventually(s.PodUIDs).ShouldNot(ContainElement(BeElementOf(pods)))
}

// retryToTheEnd finishes an aborted release that has one step.
func retryToTheEnd(s *kit.Space, image string) {
	s.T.Helper()
	s.Plugin("retry", app)
	awaitStep(s, 1)
	promoteToTheEnd(s, image)
}

func setSecret(s *kit.Space, value string) {
	s.T.Helper()
	s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {token: ` + value + `}}`)
}

// awaitHookPod waits until the pod of a stage's hook runs, and returns its name.
func awaitHookPod(s *kit.Space, stage appv1.ReleaseStage) string {
	s.T.Helper()
	job := kit.Until(s, app, func(g Gomega, current *appv1.AppService) {
		g.Expect(current.Status.ObservedGeneration).To(Equal(current.Generation))
		g.Expect(kit.Condition(current, appv1.ConditionReady).Reason).To(Equal(appv1.ReasonHookRunning), current.Status.Message)
		g.Expect(current.Status.Release).To(HaveField("Stage", stage))
	}).Status.Release.Job
	var pods []corev1.Pod
	s.Eventually(func() []corev1.Pod {
		pods = s.Pods(client.MatchingLabels{batchv1.JobNameLabel: job})
		return pods
	}).Should(ConsistOf(HaveField("Status.Phase", corev1.PodRunning)))
	return pods[0].Name
}

// finishHook has the running hook of a stage succeed.
func finishHook(s *kit.Space, stage appv1.ReleaseStage) {
	s.T.Helper()
	s.Kubectl("patch", "pod", awaitHookPod(s, stage), "--subresource=status", "--type=merge", "-p", `{"status": {"phase": "Succeeded"}}`)
}

// imagesBehind returns the image of each pod that a Service selects.
func imagesBehind(s *kit.Space, service string) []string {
	s.T.Helper()
	return imagesOf(s, kit.Get[*corev1.Service](s, service).Spec.Selector)
}

// jobsCreated counts the Jobs that either operator has created.
func jobsCreated(s *kit.Space) (count int) {
	for _, write := range s.Writes() {
		if write.Resource == "jobs" && write.Code == http.StatusCreated {
			count++
		}
	}
	return count
}
