//go:build ecosystem

package ecosystem

import (
	"net/http/cgi" //nolint:gosec // The Httpoxy fault was mended in Go 1.6.3.
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/kit"
)

// repository is a Git repository with one file, served over HTTP on loopback.
type repository struct {
	s        *kit.Space
	dir, url string
}

func newRepository(s *kit.Space) *repository {
	r := &repository{s: s, dir: s.T.TempDir()}
	r.git("init", "--initial-branch=main")
	server := httptest.NewServer(&cgi.Handler{Path: kit.Tool(s.T, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + r.dir, "GIT_HTTP_EXPORT_ALL=1"}})
	s.T.Cleanup(server.Close)
	r.url = server.URL + "/.git"
	return r
}

// git runs with none of the caller's settings.
func (r *repository) git(args ...string) string {
	r.s.T.Helper()
	command := exec.CommandContext(r.s.T.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@localhost"}, args...)...)
	command.Dir, command.Env = r.dir, []string{"HOME=" + r.dir, "PATH=" + os.Getenv("PATH")}
	output, err := command.CombinedOutput()
	r.s.Expect(err).NotTo(HaveOccurred(), string(output))
	return strings.TrimSpace(string(output))
}

func (r *repository) commit(manifests string) {
	r.s.T.Helper()
	r.s.Expect(os.WriteFile(filepath.Join(r.dir, "shop.yaml"), []byte(manifests), 0o600)).To(Succeed())
	r.git("add", ".")
	r.git("commit", "--message=Change the shop")
}
