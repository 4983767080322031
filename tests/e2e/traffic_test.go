//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
)

func TestWelcomeAnswersThroughServiceIngressAndRoute(t *testing.T) {
	s := parallel(t)
	s.Kubectl("apply", "-f", filepath.Join(cluster.Root(), "deploy/examples/welcome.yaml"))
	app := s.Await("welcome", appv1.ReasonRolledOut)
	ways := []target{viaService(s, "welcome"), viaTraefik("welcome.example.com"), viaTraefik("hello.example.com")}
	awaitAnswer(s, greeting("Ada", "v1"), ways...)
	s.Expect(app.Status.URL).To(ContainSubstring(".example.com"))

	s.Kubectl("patch", "appservice", "welcome", "--type=merge", "--patch", `{"spec": {"env": [{"name": "NAME", "value": "Grace"}]}}`)
	s.Await("welcome", appv1.ReasonRolledOut)
	awaitAnswer(s, greeting("Grace", "v1"), ways...)
}
