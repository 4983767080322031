//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// witness starts an app under load. The returned check proves that an operator is at work,
// and that the app has neither restarted nor failed a request.
func witness(s *kit.Space) (check func(after string)) {
	s.T.Helper()
	const spec = "image: " + welcomeV1 + ", port: 8088, env: [{name: NAME, value: Ada}], configFiles: [{path: /etc/motd, content: hello}]"
	app := s.ReadyApp("welcome", spec)
	pods, service := s.PodUIDs(), viaService(s, "welcome")
	awaitAnswer(s, greeting("Ada", "v1"), service)
	traffic := startLoad(s, service)

	return func(after string) {
		s.T.Helper()
		// childAnnotations need a whole pass of the operator, and are no reason to restart a pod.
		s.Expect(s.ReadyApp("welcome", fmt.Sprintf("%s, childAnnotations: {after: %q}", spec, after)).UID).To(Equal(app.UID), after)
		s.Expect(kit.Get[*corev1.Service](s, "welcome").Annotations).To(HaveKeyWithValue("after", after))
		s.Expect(s.ReplicaSets()).To(HaveLen(1), after)
		s.Expect(s.PodUIDs()).To(Equal(pods), after)
		s.Expect(s.Pods()[0].Status.ContainerStatuses[0].RestartCount).To(BeZero(), after)
		answers := traffic.soFar()
		s.Expect(answers.failed()).To(BeZero(), "after %s: %s", after, answers)
	}
}

func TestTheOtherReplicaTakesOverFromAKilledLeader(t *testing.T) {
	s := alone(t)
	system := operatorSpace(s)
	s.Expect(installOperator(t.Context(), "replicas=2")).To(Succeed())
	check := witness(s)
	leader := awaitLeader(s)
	var standby corev1.Pod
	s.Expect(system.Pods()).To(ContainElement(Not(HaveField("Name", leader.Name)), &standby))

	// With the leader's pod deleted and no place for a new one, only the standby can take over.
	s.Kubectl("cordon", leader.Spec.NodeName)
	t.Cleanup(func() {
		_, err := env.Kubectl(context.Background(), "", "uncordon", leader.Spec.NodeName)
		s.Expect(err).NotTo(HaveOccurred())
	})
	// SIGKILL, so that it cannot hand over the Lease.
	container := strings.TrimPrefix(leader.Status.ContainerStatuses[0].ContainerID, "containerd://")
	s.Expect(ctr(t.Context(), "tasks", "kill", "--signal", "SIGKILL", container)).To(Succeed())
	kit.Delete[*corev1.Pod](system, leader.Name)

	check("the takeover")
	s.Expect(awaitLeader(s).UID).To(Equal(standby.UID))
}

func TestUpgradingAndReinstallingRestartNoApp(t *testing.T) {
	s := alone(t)
	system := operatorSpace(s)
	check := witness(s)

	// The first of these is the image that Buildah has made from deploy/Dockerfile.
	for _, tag := range []string{"dockerfile", operatorTag} {
		s.Expect(installOperator(t.Context(), "image.tag="+tag)).To(Succeed())
		s.Expect(awaitLeader(s).Spec.Containers[0].Image).To(HaveSuffix(":" + tag))
		check("an upgrade to " + tag)
	}

	_, err := env.Helm(t.Context(), "uninstall", cluster.Release, "--namespace", cluster.Namespace)
	s.Expect(err).NotTo(HaveOccurred())
	s.Eventually(func() []corev1.Pod { return kit.List(system, &corev1.PodList{}).Items }).Should(BeEmpty())
	s.Expect(installOperator(t.Context())).To(Succeed())
	check("a new install")
}
