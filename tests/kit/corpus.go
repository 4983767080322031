package kit

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"nebula.io/appservice-operator/tests/cluster"
)

// Corpus returns the files of public applications that match a pattern. Those are not ours to commit.
func Corpus(t *testing.T, pattern string) []string {
	t.Helper()
	folder := cmp.Or(os.Getenv("CORPUS"), filepath.Join(cluster.Root(), "..", "shared", "corpus"))
	files, _ := filepath.Glob(filepath.Join(folder, pattern))
	if len(files) == 0 {
		Skip(t, "set CORPUS to a folder with public applications' manifests, as "+pattern)
	}
	return files
}
