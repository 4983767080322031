package integration

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// serveWebhooks runs an operator whose webhooks see every write, deletions too, so
// that the test does not lean on the chart's narrower rules.
func serveWebhooks(s *kit.Space, args ...string) {
	address, dir := kit.FreeAddress(s.T), s.T.TempDir()
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(os.WriteFile(filepath.Join(dir, "tls.crt"), certificate, 0o600)).To(Succeed())
	s.Expect(os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600)).To(Succeed())
	s.Env.StartOperatorFor(s.T, append(args, "--webhook-bind-address="+address, "--webhook-cert-dir="+dir)...)

	for _, hook := range [][]any{{"Mutating", "mutate", "CREATE"}, {"Validating", "validate", `"*"`}} {
		s.Apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: %[1]sWebhookConfiguration, metadata: {name: test},
			webhooks: [{name: test.app.nebula.io, sideEffects: None, admissionReviewVersions: [v1],
				clientConfig: {url: "https://%[4]s/%[2]s-appservice", caBundle: %[5]q},
				rules: [{operations: [%[3]s], apiGroups: [app.nebula.io], apiVersions: [v1], resources: [appservices]}]}]}`,
			append(hook, address, base64.StdEncoding.EncodeToString(certificate))...))
	}
}

func TestWebhooks(t *testing.T) {
	const undeclared = web + ", volumeMounts: [{name: undeclared, mountPath: /a}]"
	s := kit.Start(t, cluster.Options{Bare: true}).NewSpace(t)
	s.App("invalid", undeclared)
	serveWebhooks(s, `--app-defaults={"resources": {"requests": {"memory": "64Mi"}}, "imagePullSecrets": [{"name": "pull"}]}`)
	apply := func(name, spec string, args ...string) (string, error) {
		return s.TryKubectl(kit.Manifest(name, spec), append([]string{"apply", "-f", "-"}, args...)...)
	}

	s.Eventually(func() error { _, err := apply("web", undeclared, "--dry-run=server"); return err }).Should(
		MatchError(And(ContainSubstring("its Deployment would be refused"), ContainSubstring(`Not found: "undeclared"`))))

	s.Expect(apply("risky", "image: nginx, envFrom: [{secretRef: {name: absent}}], disruptionBudget: {minAvailable: 1}")).To(And(
		ContainSubstring("Warning: spec.image has no tag"),
		ContainSubstring("Warning: Secret absent does not exist"),
		ContainSubstring("Warning: spec.disruptionBudget allows no eviction")))

	// Defaults show in the spec, and the user's own spelling stays.
	s.Expect(apply("web", web+`, defaults: None, resources: {requests: {cpu: "0.5"}}`, "-o", "jsonpath={.spec.resources} {.spec.pod}")).To(
		Equal(`{"requests":{"cpu":"0.5","memory":"64Mi"}} {"imagePullSecrets":[{"name":"pull"}]}`))

	// A plain dry run would refuse both changes, though the operator can make them.
	s.Await("web", appv1.ReasonDeploymentPending)
	s.App("web", web+", rollout: {strategy: {type: Recreate}}, service: {clusterIP: None}")

	s.App("invalid", undeclared+", deletionPolicy: Orphan")
	s.Expect(s.Await("invalid", appv1.ReasonChildRejected).Finalizers).NotTo(BeEmpty())
	s.App("invalid", undeclared)
	s.Kubectl("delete", "appservice/invalid", "--timeout=90s")
}
