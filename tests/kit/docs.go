package kit

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/cluster"
)

// Page returns the Markdown of a page under docs.
func Page(g gomega.Gomega, name string) string {
	text, err := os.ReadFile(filepath.Join(cluster.Root(), "docs", name))
	g.Expect(err).NotTo(gomega.HaveOccurred())
	return string(text)
}

// Section returns the text under a page's second-level heading, or "" if it has no such heading.
func Section(page, heading string) string {
	_, rest, _ := strings.Cut(page, "\n## "+heading+"\n")
	section, _, _ := strings.Cut(rest, "\n## ")
	return section
}

// CodeBlock returns the first block of a language in some Markdown, which must have one.
func CodeBlock(g gomega.Gomega, markdown, language string) string {
	_, rest, _ := strings.Cut(markdown, "```"+language+"\n")
	block, _, found := strings.Cut(rest, "```")
	g.Expect(found).To(gomega.BeTrue(), "there is no %s block", language)
	return block
}
