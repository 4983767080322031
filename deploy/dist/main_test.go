package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestReleaseCarriesItsVersionAndChecksums(t *testing.T) {
	for version, chart := range map[string]string{
		"v1.2.3":                  "appservice-operator-1.2.3.tgz",
		"v1.2.3-4-g0123456-dirty": "appservice-operator-1.2.3-4-g0123456-dirty.tgz",
		"0123456":                 "appservice-operator-0.0.0-dev-0123456.tgz",
	} {
		t.Run(version, func(t *testing.T) {
			g := NewWithT(t)
			dir := filepath.Join(t.TempDir(), "new")
			read := func(name string) []byte {
				content, err := os.ReadFile(filepath.Join(dir, name))
				g.Expect(err).NotTo(HaveOccurred())
				return content
			}
			g.Expect(build(t.Context(), release{version: version, dir: dir})).To(Succeed())
			g.Expect(string(read("install.yaml"))).To(ContainSubstring("image: appservice-operator:%s\n", version))
			for _, name := range []string{chart, "install.yaml"} {
				g.Expect(string(read("checksums.txt"))).To(ContainSubstring(fmt.Sprintf("%x  %s\n", sha256.Sum256(read(name)), name)))
			}
		})
	}
}

func TestVersionThatIsNoTagIsRefused(t *testing.T) {
	for _, version := range []string{"", "1.0.0+build", "feature/x"} {
		NewWithT(t).Expect(build(t.Context(), release{version: version, dir: t.TempDir()})).To(MatchError(ContainSubstring("-version")))
	}
}
