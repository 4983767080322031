package integration

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// Each refusal names the field and the rule.
var refusedSpecs = map[string][2]string{
	`port: 80`:                   {"spec.image", "Required"},
	`image: ""`:                  {"spec.image", "must name an image"},
	`image: "nginx 1.25"`:        {"spec.image", "no spaces"},
	`image: a, port: 0`:          {"spec.port", "greater than or equal to 1"},
	`image: a, port: 70000`:      {"spec.port", "less than or equal to 65535"},
	`image: a, replicas: 0`:      {"spec.replicas", "stopped"},
	`image: a, replicas: -1`:     {"spec.replicas", "at least 1"},
	`image: a, replicas: 1.0e10`: {"spec.replicas", "2147483647"},
	`image: a, defaults: V9`:     {"spec.defaults", `"V1", "None"`},
}

func TestBadSpecsAreRefused(t *testing.T) {
	s := parallel(t)
	for spec, want := range refusedSpecs {
		if err := s.TryApplyAs("user", kit.Manifest("web", spec)); err == nil ||
			!strings.Contains(err.Error(), want[0]) || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%s\n\twant a refusal with %q, got: %v", spec, want, err)
		}
	}
}

// Pitfall 22.
func TestANameIsRefusedWithTheRuleOrWorks(t *testing.T) {
	s := parallel(t)
	for _, name := range []string{"a.b", "1a", strings.Repeat("a", 64)} {
		_, err := s.TryKubectl(kit.Manifest(name, web), "apply", "-f", "-")
		s.Expect(err).To(MatchError(ContainSubstring("metadata.name also names the Service: use at most 63")), name)
	}
	s.ReadyApp(strings.Repeat("a", 63), everyFeature(s))
}

// Pitfall 24.
func TestTheCRDFitsAPlainKubectlApplyAndExplainsItself(t *testing.T) {
	s := parallel(t)
	s.Kubectl("apply", "--dry-run=server", "-f", filepath.Join(cluster.Root(), "deploy/chart/files/crd.yaml"))
	s.Eventually(s.TryKubectl).WithArguments("", "explain", "appservice.spec.port").Should(ContainSubstring("listens on"))
}
