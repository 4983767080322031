package kit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/onsi/gomega"
)

// StartRegistry returns the address of an empty image registry on loopback. The test then has none of the caller's logins.
func StartRegistry(t *testing.T) string {
	t.Helper()
	g, program, address := gomega.NewWithT(t), Tool(t, "docker-registry"), FreeAddress(t)
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	config := filepath.Join(t.TempDir(), "config.yaml")
	g.Expect(os.WriteFile(config, fmt.Appendf(nil, "{version: 0.1, storage: {filesystem: {rootdirectory: %q}}, http: {addr: %q}}", t.TempDir(), address), 0o600)).To(gomega.Succeed())
	registry := exec.CommandContext(t.Context(), program, "serve", config)
	g.Expect(registry.Start()).To(gomega.Succeed())
	t.Cleanup(func() { _ = registry.Wait() })
	host, err := name.NewRegistry(address)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Eventually(func() ([]string, error) { return remote.Catalog(t.Context(), host) }, time.Minute, 50*time.Millisecond).Should(gomega.BeEmpty())
	return address
}
