package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

var (
	walkPage = filepath.Join(cluster.Root(), "docs", "server-side-apply.md")

	// A block of Go quotes the Go file that the page has linked to last.
	goLinkOrBlock = regexp.MustCompile("(?ms)\\]\\(([^)]+\\.go)\\)|^```go\n(.*?)^```$")
)

func TestTheServerSideApplyPageShowsRealOutput(t *testing.T) {
	s := parallel(t)
	r := newReader(s, kit.Page(s, "server-side-apply.md"))
	r.comparison = exactly
	r.finish()
}

func TestTheServerSideApplyPageQuotesRealCode(t *testing.T) {
	g := NewWithT(t)
	page, err := os.ReadFile(walkPage)
	g.Expect(err).NotTo(HaveOccurred())
	words := func(code string) string { return strings.Join(strings.Fields(code), " ") }

	var file string
	var quoted int
	for _, match := range goLinkOrBlock.FindAllStringSubmatch(string(page), -1) {
		if match[1] != "" {
			file = match[1]
			continue
		}
		source, err := os.ReadFile(filepath.Join(filepath.Dir(walkPage), file))
		g.Expect(err).NotTo(HaveOccurred())
		for part := range strings.SplitSeq(match[2], "// ...") {
			g.Expect(words(string(source))).To(ContainSubstring(words(part)), file)
		}
		quoted++
	}
	g.Expect(quoted).To(And(BeNumerically(">", 0), Equal(strings.Count(string(page), "```go"))))
}
