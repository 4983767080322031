package integration

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

const podCheck = "checks: [{name: errors, query: 'errors{namespace=$namespace, pod=~$pods}', max: 0.5}]"

func TestAnUnhealthyPodThatNoServiceFeedsIsDeleted(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("worker", "image: 'worker:1', replicas: 3, selfHealing: {for: 1s, "+podCheck+"}")
	bad := failFirst(s)
	s.Eventually(s.Events).WithArguments(appv1.EventPodIsolated).Should(ContainSubstring(bad + " out of service: check errors was 1"))
	kit.Gone[*corev1.Pod](s, bad)
	s.Eventually(s.Pods).Should(HaveLen(3))
}

func TestSelfHealingsClocksGoOnAfterARestart(t *testing.T) {
	s := alone(t)
	s.ReadyApp("web", "image: 'web:1', replicas: 4, port: 80, selfHealing: {for: 1h, "+podCheck+"}")
	pods := s.Pods()
	fail := func(count int) []appv1.FailingPod {
		values := map[string]string{}
		for i, pod := range pods {
			if values[pod.Name] = "0"; i < count {
				values[pod.Name] = "1"
			}
		}
		prometheus.Answer(s, kit.Series(values))
		return kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
			g.Expect(app.Status.SelfHealing.Failing).To(HaveLen(count))
		}).Status.SelfHealing.Failing
	}
	before := fail(1)[0]
	// Status has whole seconds, so a clock that started again sooner would look the same.
	s.Eventually(time.Now).Should(BeTemporally(">", before.Since.Add(time.Second)))
	restartOperator(s)
	// A second failure shows that the new operator has judged the pods.
	s.Expect(fail(2)).To(ContainElement(before))
}
