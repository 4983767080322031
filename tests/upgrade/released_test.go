package upgrade

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// releasedCommits returns the commit of each release, oldest first.
func releasedCommits(t *testing.T) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(cluster.Root(), "tests", "compat", "released-commits"))
	commits := strings.Fields(string(text))
	NewWithT(t).Expect(commits, err).NotTo(BeEmpty())
	return commits
}

// short names a release as git abbreviates its commit.
func short(commit string) string { return commit[:7] }

// releasedSource returns a folder with the source of a release. Its path is the same in
// every run, since Go's build cache is keyed by it.
func releasedSource(t *testing.T, commit string) string {
	t.Helper()
	g := NewWithT(t)
	if output, err := command(t, cluster.Root(), "git", "cat-file", "-e", commit+"^{commit}").CombinedOutput(); err != nil {
		kit.Skip(t, fmt.Sprintf("it needs the released commit %s from git history, which a source archive or a shallow clone lacks: %v\n%s", commit, err, output))
	}

	cache, err := os.UserCacheDir()
	g.Expect(err).NotTo(HaveOccurred())
	source := filepath.Join(cache, "appservice-operator", "released-"+commit)
	if _, err := os.Stat(source); err == nil {
		return source
	}

	// The folder is renamed into place, so that an interrupted run never leaves half of it.
	g.Expect(os.MkdirAll(filepath.Dir(source), 0o750)).To(Succeed())
	partial, err := os.MkdirTemp(filepath.Dir(source), "partial-") //nolint:usetesting // A rename works only within one file system.
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = os.RemoveAll(partial) }()
	archive := filepath.Join(t.TempDir(), "source.tar")
	run(t, command(t, cluster.Root(), "git", "archive", "--output", archive, commit))
	run(t, command(t, partial, "tar", "-xf", archive))
	if err := os.Rename(partial, source); !os.IsExist(err) { // Another run may have been quicker.
		g.Expect(err).NotTo(HaveOccurred())
	}
	return source
}

// buildOperator builds the operator of a source folder, and returns the program's path.
func buildOperator(t *testing.T, source string) string {
	t.Helper()
	// A fixed path lets Go skip the link when nothing has changed.
	binary := filepath.Join(source, "bin", "appservice-operator")
	build := command(t, source, "go", "build", "-buildvcs=false", "-o", binary, "./cmd/appservice-operator")
	build.Env = append(build.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	run(t, build)
	return binary
}

func command(t *testing.T, folder, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = folder
	return cmd
}

func run(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	output, err := cmd.CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s\n%s", cmd, output)
}
