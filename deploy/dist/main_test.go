package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"nebula.io/appservice-operator/deploy/internal/helm"
)

const repository = "localhost:5000/platform/appservice-operator"

func TestTheInstallersNameTheImage(t *testing.T) {
	for version, chart := range map[string]string{"v1.2.3": "appservice-operator-1.2.3.tgz", "1.2.3-rc.1": "appservice-operator-1.2.3-rc.1.tgz"} {
		t.Run(version, func(t *testing.T) {
			g := NewWithT(t)
			dir := filepath.Join(t.TempDir(), "new")
			g.Expect(build(t.Context(), release{version: version, repository: repository, dir: dir})).To(Succeed())

			g.Expect(os.ReadFile(filepath.Join(dir, "install.yaml"))).To(ContainSubstring("image: %s:%s\n", repository, version))
			g.Expect(helm.Run(t.Context(), "show", "values", filepath.Join(dir, chart))).
				To(And(ContainSubstring("repository: %q\n", repository), ContainSubstring("# Empty means the chart's appVersion.")))
		})
	}
}

func TestMistakesAreNamedBeforeAnythingIsWritten(t *testing.T) {
	for _, c := range []struct{ version, repository, complaint string }{
		{"", repository, "VERSION"},
		{"0123456", repository, "VERSION"},
		{"v1.2", repository, "VERSION"},
		{"1.0.0+build", repository, "VERSION"},
		{"1.0.0-" + strings.Repeat("x", 60), repository, "VERSION"},
		{"v1.2.3", "/appservice-operator", "REGISTRY"},
		{"v1.2.3", "platform/appservice-operator", "REGISTRY"},
		{"v1.2.3", "oci://localhost:5000/appservice-operator", "REGISTRY"},
		{"v1.2.3", "localhost:5000/Platform/appservice-operator", "REGISTRY"},
	} {
		g, dir := NewWithT(t), t.TempDir()
		g.Expect(build(t.Context(), release{version: c.version, repository: c.repository, dir: dir})).To(MatchError(ContainSubstring(c.complaint)), "%v", c)
		g.Expect(os.ReadDir(dir)).To(BeEmpty())
	}
}
