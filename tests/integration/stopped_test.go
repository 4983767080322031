package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestAnAppThatIsCreatedStoppedHasItsGate(t *testing.T) {
	s := parallel(t)
	s.App("web", single+", stopped: true")
	s.Await("web", appv1.ReasonStopped)
	s.Expect(kit.Get[*appsv1.Deployment](s, "web").Spec.Template.Spec.SchedulingGates).To(HaveLen(1))
	s.ReadyApp("web", single)
}

func TestAnAppStopsThoughItsGatedReplicaSetIsRefused(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", single)
	s.Kubectl("create", "quota", "full", "--hard=count/replicasets.apps=1")
	s.Kubectl("wait", "quota/full", `--for=jsonpath={.status.used.count/replicasets\.apps}=1`)
	s.App("web", single+", stopped: true")
	s.Expect(kit.Is(s.Await("web", appv1.ReasonStopped), appv1.ConditionAvailable)).To(BeFalse())
	s.Eventually(s.Pods).Should(BeEmpty())
	s.ReadyApp("web", single)
}
