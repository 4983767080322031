package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/workload"
	"nebula.io/appservice-operator/tests/kit"
)

const rollsBack = ", port: 80, rollout: {autoRollback: true, progressDeadlineSeconds: 6}"

// crashAll has the running pods start to crash, as they might a day later.
func crashAll(s *kit.Space) {
	for _, pod := range s.Pods() {
		crash(s, pod.Name)
	}
}

func crash(s *kit.Space, pod string) {
	container := kit.Get[*corev1.Pod](s, pod).Spec.Containers[0].Name
	s.Kubectl("patch", "pod", pod, "--subresource=status", "--type=merge", "-p", `{"status": {
			"conditions": [{"type": "Ready", "status": "False"}],
			"containerStatuses": [{"name": "`+container+`", "image": "web", "imageID": "", "ready": false, "restartCount": 3,
				"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": 7}}}]}}`)
}

func TestAnUnfinishedRevisionIsRolledBackAndTheFixIsNot(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", "image: 'web:1', configFiles: [{path: /a, content: old}]"+rollsBack)
	good, pods := kit.Get[*appsv1.Deployment](s, "web").Spec.Template, s.PodUIDs()

	s.App("web", "image: 'web:typo', configFiles: [{path: /a, content: new}]"+rollsBack)
	app := kit.Until(s, "web", hasCause(appv1.ReasonRolledBack, "cannot pull its image"))
	s.Expect(app.Spec.Image).To(Equal("web:typo"))
	s.Expect(kit.Get[*appsv1.Deployment](s, "web").Spec.Template).To(Equal(good))
	s.Eventually(s.PodUIDs).Should(Equal(pods))

	s.Plugin("retry", "web")
	s.Await("web", appv1.ReasonImagePullBackOff)
	s.Await("web", appv1.ReasonRolledBack)
	s.Expect(s.ReadyApp("web", "image: 'web:2'"+rollsBack).Status.CurrentImage).To(Equal("web:2"))
}

// Kubernetes sets no deadline here, as the template's ReplicaSet is there already.
func TestARetryUnderRecreateIsRolledBackAgain(t *testing.T) {
	s := parallel(t)
	const recreates = ", port: 80, rollout: {autoRollback: true, progressDeadlineSeconds: 6, strategy: {type: Recreate}}"
	s.ReadyApp("web", "image: 'web:1'"+recreates)
	s.App("web", "image: 'web:typo'"+recreates)
	s.Await("web", appv1.ReasonRolledBack)
	kit.Until(s, "web", func(g Gomega, d *appsv1.Deployment) { g.Expect(workload.Of(d).RolledOut).To(BeTrue()) })

	s.Plugin("retry", "web")
	kit.Until(s, "web", hasCause(appv1.ReasonRolledBack, "-2 (web:typo) failed"))
	awaitImages(s, "web:1")
}
