//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestLogsPrintsEveryPodAndFollowsNewOnes(t *testing.T) {
	s := parallel(t)
	const spec, started = "image: " + welcomeV1 + ", port: 8088, replicas: ", "v1 greets stranger"
	line := func(pod corev1.Pod, text string) OmegaMatcher {
		return MatchRegexp(`(?m)^\[%s/%s\] .*%s$`, pod.Name, pod.Spec.Containers[0].Name, text)
	}
	s.ReadyApp("welcome", spec+"2")
	first := s.Pods()
	s.Expect(s.Plugin("logs", "welcome")).To(And(line(first[0], started), line(first[1], started)))

	output := gbytes.NewBuffer()
	follow := s.PluginCommand("logs", "welcome", "-f")
	follow.Stdout, follow.Stderr = output, output
	s.Expect(follow.Start()).To(Succeed())
	s.Eventually(output.Contents).Should(And(line(first[0], started), line(first[1], started)))

	s.ReadyApp("welcome", spec+"3")
	s.Expect(s.Pods()).To(HaveLen(3))
	for _, pod := range s.Pods() {
		s.Eventually(output.Contents).Should(line(pod, started))
	}
	breakPod(s, first[0])
	s.Eventually(output.Contents).Should(line(first[0], "broken from now on"))
	awaitAnswer(s, broken("v1"), viaPod(first[0]))
	awaitAnswer(s, greeting("stranger", "v1"), viaPod(first[1]).at("/burn?for=1ms"))

	s.Expect(follow.Process.Signal(os.Interrupt)).To(Succeed())
	s.Expect(follow.Wait()).To(Succeed(), "%s", output.Contents())
}

const plainWelcome = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: welcome}
spec:
  replicas: 2
  selector: {matchLabels: {app: welcome}}
  template:
    metadata: {labels: {app: welcome}}
    spec:
      containers:
        - {name: web, image: %s, ports: [{containerPort: 8088}], readinessProbe: {httpGet: {path: /healthz, port: 8088}, periodSeconds: 1}}
---
{apiVersion: v1, kind: Service, metadata: {name: welcome}, spec: {selector: {app: welcome}, ports: [{port: 80, targetPort: 8088}]}}
`

func TestARunningDeploymentMovesInUnderLoad(t *testing.T) {
	s := parallel(t)
	apply := func(manifest string) {
		_, err := s.TryKubectl(manifest, "apply", "-f", "-")
		s.Expect(err).NotTo(HaveOccurred())
	}
	apply(fmt.Sprintf(plainWelcome, welcomeV1))
	s.Kubectl("rollout", "status", "deployment/welcome", "--timeout", kit.Patience.String())
	pods, service, hello := s.PodUIDs(), viaService(s, "welcome"), greeting("stranger", "v1")
	awaitAnswer(s, hello, service)
	traffic := startLoad(s, service)
	traffic.await(s, hello, requestsPerSecond)

	apply(s.Plugin("import", "deploy/welcome"))
	app := s.Await("welcome", appv1.ReasonRolledOut)
	s.Expect(metav1.IsControlledBy(kit.Get[*appsv1.Deployment](s, "welcome"), app)).To(BeTrue())
	s.Expect(metav1.IsControlledBy(kit.Get[*corev1.Service](s, "welcome"), app)).To(BeTrue())

	traffic.await(s, hello, 3*requestsPerSecond)
	answers := traffic.stop()
	t.Log(answers)
	s.Expect(answers.failed()).To(BeZero())
	s.Expect(s.PodUIDs()).To(Equal(pods))
	s.Expect(s.ReplicaSets()).To(HaveLen(1))
	s.Expect(s.Pods()).To(HaveEach(HaveField("Status.ContainerStatuses", HaveEach(HaveField("RestartCount", BeZero())))))
}
