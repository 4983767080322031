//go:build e2e

package e2e

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestWebhooksRefuseAnUndeclaredVolume(t *testing.T) {
	s := alone(t)
	const spec = "image: " + welcomeV1 + ", port: 8088, volumeMounts: [{name: cache, mountPath: /cache}]"
	apply := func(flags ...string) error {
		_, err := s.TryKubectl("---\n"+kit.Manifest("welcome", spec), append([]string{"apply", "-f", "-"}, flags...)...)
		return err
	}
	s.Expect(apply("--dry-run=server")).To(Succeed(), "the schema alone refuses it, so this would not test the webhook")

	s.Expect(installOperator(t.Context(), "webhook.enabled=true", "webhook.defaults.resources.requests.memory=16Mi")).To(Succeed())
	// kube-proxy learns of the webhook's pod a moment after it is ready.
	s.Eventually(apply).WithArguments("--dry-run=server").WithPolling(time.Second).ShouldNot(Succeed())

	refusal := apply()
	s.Expect(refusal).To(MatchError(And(ContainSubstring("admission webhook"), ContainSubstring(`Not found: "cache"`))))
	t.Log(refusal)
	s.Expect(kit.Exists[*appv1.AppService](s, "welcome")).To(BeFalse())

	app := s.ReadyApp("welcome", spec+", pod: {volumes: [{name: cache, emptyDir: {}}]}")
	s.Expect(app.Spec.Resources.Requests.Memory().String()).To(Equal("16Mi"))
}
