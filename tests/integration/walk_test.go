package integration

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/cluster"
)

var (
	walkPage = filepath.Join(cluster.Root(), "docs", "server-side-apply.md")

	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	commandStart = regexp.MustCompile(`(?m)^\$ `)
	// A block of Go quotes the Go file that the page has linked to last.
	goLinkOrBlock = regexp.MustCompile("(?ms)\\]\\(([^)]+\\.go)\\)|^```go\n(.*?)^```$")
	// kubectl wait sometimes logs the end of its own watch.
	endOfWatch = regexp.MustCompile(`(?m)^I\d{4} .* "Warning: watch ended with error" .*context canceled.*\n`)
	timeOrUID  = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

func TestTheServerSideApplyPageShowsRealOutput(t *testing.T) {
	s := parallel(t)
	page, err := os.ReadFile(walkPage)
	s.Expect(err).NotTo(HaveOccurred())
	steps, environment := walkSteps(string(page)), s.ReaderEnvironment()
	s.Expect(steps).To(HaveLen(strings.Count(string(page), "\n$ ")), "a command stands outside a console block")
	s.Expect(steps).NotTo(BeEmpty())

	for _, step := range steps {
		check := func(g Gomega) {
			shell := exec.CommandContext(t.Context(), "sh", "-c", step.command)
			shell.Env = environment
			output, err := shell.CombinedOutput()
			g.Expect(timeOrUID.ReplaceAllString(endOfWatch.ReplaceAllString(string(output), ""), "*")).To(MatchRegexp(outputPattern(step.output)), step.command)
			_, failed := errors.AsType[*exec.ExitError](err)
			g.Expect(failed).To(Equal(strings.HasPrefix(step.output, "error:")), "%s: %v", step.command, err)
		}
		// A reader types slowly enough for the operator to act between two commands. A write is sent once.
		if strings.HasPrefix(step.command, "kubectl get ") {
			s.Eventually(check).Should(Succeed())
		} else {
			check(s)
		}
	}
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

// walkStep is a command of the page, and the output that the page shows for it.
type walkStep struct{ command, output string }

func walkSteps(page string) []walkStep {
	var steps []walkStep
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, text := range commandStart.Split(block[1], -1)[1:] {
			end := "\n"
			if strings.Contains(text, "<<EOF\n") {
				end = "\nEOF\n"
			}
			command, output, _ := strings.Cut(text, end)
			steps = append(steps, walkStep{command + end, output})
		}
	}
	return steps
}

// outputPattern matches the whole of an output, in which a line of "..." stands for one or more lines.
func outputPattern(shown string) string {
	var pattern strings.Builder
	for line := range strings.Lines(timeOrUID.ReplaceAllString(shown, "*")) {
		if line == "...\n" {
			pattern.WriteString(`(.*\n)+`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line))
		}
	}
	return `\A` + pattern.String() + `\z`
}
