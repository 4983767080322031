// Package manual checks the README and docs/ as text. The tests in tests/integration run their commands.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const maxWords = 25000

var (
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func pages(g Gomega) []string {
	found, err := filepath.Glob("../../docs/*.md")
	g.Expect(found, err).NotTo(BeEmpty())
	return append(found, "../../README.md")
}

func read(g Gomega, page string) string {
	text, err := os.ReadFile(page)
	g.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func TestEachLinkLeadsToAFileAndOneHeading(t *testing.T) {
	g := NewWithT(t)
	for _, page := range pages(g) {
		for _, found := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(read(g, page), ""), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && countHeadings(read(g, target), anchor) != 1 {
				t.Errorf("%s: the link to %s#%s does not fit exactly one heading", page, found[1], anchor)
			}
		}
	}
}

// countHeadings makes anchors as GitHub does.
func countHeadings(text, anchor string) (count int) {
	for _, found := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor {
			count++
		}
	}
	return count
}

func TestTheManualStaysShort(t *testing.T) {
	g, words := NewWithT(t), 0
	for _, page := range pages(g) {
		if !slices.Contains([]string{"api.md", "changelog.md"}, filepath.Base(page)) {
			words += len(strings.Fields(read(g, page)))
		}
	}
	g.Expect(words).To(BeNumerically("<=", maxWords), "move a field's rules to its comment in apis/, and a command's to its help")
}
