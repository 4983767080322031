//go:build ecosystem

package ecosystem

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

const certManager = "github.com/cert-manager/cert-manager"

func TestCertManagerIssuesAndRenewsTheWebhooksCertificate(t *testing.T) {
	t.Parallel()
	own := kit.Start(t, cluster.Options{Bare: true})
	s, system := own.NewSpace(t), own.NewSpace(t)
	system.Name = cluster.Namespace
	installCRDs(s, "cert-manager", certManager, "deploy/crds")
	s.Expect(own.InstallChart(t.Context(), "--set=webhook.enabled=true,webhook.certManager.enabled=true,webhook.failurePolicy=Fail")).To(Succeed())

	// The API server is to dial loopback, and still checks the certificate against the Service's name.
	const service = cluster.Release + "-webhook"
	address, dir := kit.FreeAddress(t), t.TempDir()
	host, port, _ := net.SplitHostPort(address)
	system.Kubectl("patch", "service", service, "-p", fmt.Sprintf(`{"spec": {"type": "ExternalName", "externalName": %q}}`, host))
	for _, kind := range []string{"mutatingwebhookconfiguration", "validatingwebhookconfiguration"} {
		s.Kubectl("patch", kind, cluster.Release, "--type=json", "-p", `[{"op": "replace", "path": "/webhooks/0/clientConfig/service/port", "value": `+port+`}]`)
	}
	start(s, "cert-manager", cluster.ControllerOptions{})

	var secretName string
	for _, volume := range kit.Get[*appsv1.Deployment](system, cluster.Release).Spec.Template.Spec.Volumes {
		if volume.Secret != nil {
			secretName = volume.Secret.SecretName
		}
	}
	// mount plays the kubelet.
	mount := func(secret *corev1.Secret) {
		for name, content := range secret.Data {
			s.Expect(os.WriteFile(filepath.Join(dir, name), content, 0o600)).To(Succeed())
		}
	}
	// Only the mutating webhook fills in defaults, and only the validating one gives the warning.
	admit := func() (string, error) {
		return s.TryKubectl(kit.Manifest("web", "image: web"), "create", "--dry-run=server", "-o", "yaml", "-f", "-")
	}
	admitted := And(ContainSubstring("memory: 64Mi"), ContainSubstring("Warning: spec.image has no tag"))
	startOperator := func() *cluster.Operator {
		return own.StartOperatorFor(t, "--webhook-bind-address="+address, "--webhook-cert-dir="+dir, `--app-defaults={"resources": {"requests": {"memory": "64Mi"}}}`)
	}

	first := kit.Appears[*corev1.Secret](system, secretName)
	mount(first)
	operator := startOperator()
	s.Eventually(admit).Should(admitted)

	// As `cmctl renew` does.
	s.Eventually(field(system, "certificate/"+cluster.Release, "{.status.conditions[*]['type', 'status']}")).Should(Equal("Ready True"))
	system.Kubectl("patch", "certificate", cluster.Release, "--subresource=status", "--type=json", "-p", fmt.Sprintf(
		`[{"op": "add", "path": "/status/conditions/-", "value": {"type": "Issuing", "status": "True", "reason": "ManuallyTriggered", "lastTransitionTime": %q}}]`,
		time.Now().UTC().Format(time.RFC3339)))
	second := kit.Until(system, secretName, func(g Gomega, secret *corev1.Secret) {
		g.Expect(secret.Data[corev1.TLSCertKey]).NotTo(Equal(first.Data[corev1.TLSCertKey]))
	})
	for _, kind := range []string{"mutatingwebhookconfiguration", "validatingwebhookconfiguration"} {
		s.Eventually(field(s, kind+"/"+cluster.Release, "{.webhooks[0].clientConfig.caBundle}")).Should(
			WithTransform(base64.StdEncoding.DecodeString, ContainSubstring(string(second.Data["ca.crt"]))))
	}

	// A kubelet takes up to a minute to bring the new files. A restart makes the API server shake hands anew.
	operator.Kill()
	startOperator()
	s.Eventually(admit).Should(admitted, "the old certificate must still be trusted")

	mount(second)
	renewed := x509.NewCertPool()
	s.Expect(renewed.AppendCertsFromPEM(second.Data["ca.crt"])).To(BeTrue())
	dialer := &tls.Dialer{Config: &tls.Config{RootCAs: renewed, ServerName: service + "." + cluster.Namespace + ".svc"}}
	s.Eventually(func() error {
		connection, err := dialer.DialContext(t.Context(), "tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	}).Should(Succeed(), "the operator must reload the files")
	s.Expect(admit()).To(admitted)
}

func TestCertManagerEditsAnIngressInPlace(t *testing.T) {
	s := parallel(t)
	installCRDs(s, "cert-manager", certManager, "deploy/crds")
	start(s, "cert-manager", cluster.ControllerOptions{})
	s.Apply("{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: own}, spec: {selfSigned: {}}}")
	s.ReadyApp("web", `image: "web:1", port: 80, ingress: {hosts: [web.example.com], tls: [{hosts: [web.example.com], secretName: web-tls}],
		annotations: {cert-manager.io/issuer: own, acme.cert-manager.io/http01-edit-in-place: "true"}}`)
	kit.Appears[*corev1.Secret](s, "web-tls")
	s.Expect(field(s, "certificate/web-tls", `{.metadata.annotations.acme\.cert-manager\.io/http01-override-ingress-name}`)()).To(Equal("web"))

	// No ACME server runs, so the test makes the Challenges that an order would lead to, and ends them.
	before := kit.Get[*networkingv1.Ingress](s, "web")
	for token, host := range map[string]string{"first": "web.example.com", "second": "other.example.com"} {
		s.Apply(fmt.Sprintf(`{apiVersion: acme.cert-manager.io/v1, kind: Challenge, metadata: {name: %[1]s}, spec: {type: HTTP-01, token: %[1]s, dnsName: %s,
			key: key, url: unused, authorizationURL: unused, issuerRef: {name: own}, solver: {http01: {ingress: {name: web}}}}}`, token, host))
		s.Eventually(field(s, "challenge/"+token, "{.status.presented}")).Should(Equal("true"))
	}
	s.Consistently(field(s, "ingress/web", "{.spec.rules[*].http.paths[*].path}")).WithTimeout(3 * time.Second).WithPolling(time.Second).Should(
		Equal("/.well-known/acme-challenge/first / /.well-known/acme-challenge/second"))

	for _, name := range []string{"first", "second"} {
		s.Kubectl("patch", "challenge", name, "--subresource=status", "--type=merge", "-p", `{"status": {"state": "valid"}}`)
	}
	kit.Until(s, "web", func(g Gomega, ingress *networkingv1.Ingress) { g.Expect(ingress.Spec).To(Equal(before.Spec)) })
	s.AwaitSilence()
	s.Expect(kit.Get[*networkingv1.Ingress](s, "web").Generation).To(Equal(before.Generation+4), "only cert-manager changed it")
	s.Expect(s.Events(appv1.EventDriftRepaired)).To(BeEmpty())
}
