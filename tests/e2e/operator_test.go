//go:build e2e

package e2e

import (
	"context"
	"strings"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

const leaseName = "appservice-operator.app.nebula.io"

// installOperator installs or upgrades the chart with our image, our Prometheus and values such as "replicas=2".
// Other values go back to their defaults. It returns once the new pods are ready.
func installOperator(ctx context.Context, values ...string) error {
	args := []string{"--reset-values", "--set", "image.repository=" + operatorRepository + ",image.tag=" + operatorTag + ",image.pullPolicy=Never",
		"--set", "prometheus.url=http://" + prometheusAddress + ",prometheus.checkInterval=1s,selfHealing.enabled=true,generatedSecrets.enabled=true"}
	for _, value := range values {
		args = append(args, "--set", value)
	}
	if err := env.InstallChart(ctx, args...); err != nil {
		return err
	}
	_, err := env.Kubectl(ctx, "", "rollout", "status", "deployment", cluster.Release, "--namespace", cluster.Namespace, "--timeout", kit.Patience.String())
	return err
}

// operatorSpace is the operator's own namespace.
func operatorSpace(s *kit.Space) *kit.Space {
	return &kit.Space{WithT: s.WithT, T: s.T, Env: s.Env, Name: cluster.Namespace}
}

// awaitLeader returns the operator pod that holds the Lease.
func awaitLeader(s *kit.Space) corev1.Pod {
	s.T.Helper()
	system := operatorSpace(s)
	var leader corev1.Pod
	kit.Until(system, leaseName, func(g Gomega, lease *coordinationv1.Lease) {
		holder, _, _ := strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
		g.Expect(system.Pods()).To(ContainElement(HaveField("Name", holder), &leader))
	})
	return leader
}
