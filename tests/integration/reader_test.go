package integration

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	commandStart = regexp.MustCompile(`(?m)^\$ `)
	// A command ends with its here-document, or else with the first line break that is outside single quotes and after no pipe.
	wholeCommand = regexp.MustCompile(`\A(.*<<EOF\n(?s:.*?)\nEOF|(\|\n|[^'\n]|'[^']*')*)\n`)
	onlyReads    = regexp.MustCompile(`\Akubectl (get|appservice (status|history)) `)
	// `kubectl appservice wait` reports only the stages that it is in time to see.
	stageLine = regexp.MustCompile(`(?m)^ *\d+s \S+: (\w+: Waiting .*)\n`)

	// exactly lets only times and UIDs differ, and wants a line for each "...".
	exactly = comparison{cut: `(.*\n)+`, varying: []replacement{
		// kubectl wait sometimes logs the end of its own watch.
		{regexp.MustCompile(`(?m)^I\d{4} .* "Warning: watch ended with error" .*context canceled.*\n`), ""},
		{regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`), "<time>"},
		{regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`), "<uid>"},
	}}
	// asRunsVary suits pages that show pods and progress. A "..." may stand for no line, as a command that starts late has no progress to report.
	asRunsVary = comparison{cut: `(.*\n)*`, varying: slices.Concat(exactly.varying, []replacement{
		// An older kubectl does not name the namespace.
		{regexp.MustCompile(`deleted from \S+ namespace`), "deleted"},
		{regexp.MustCompile(`-[0-9a-z]{4,10}-[b-z2-9]{5}\b`), "-<pod>"},
		{regexp.MustCompile(`\b[0-9a-f]{10}\b`), "<revision>"},
		{regexp.MustCompile(`\b10(\.\d+){3}\b`), "<address>"},
		{regexp.MustCompile(`(?m)(^ *| )(\d+[ms])+\b`), " <age>"},
		// A column is as wide as its values. Indentation counts.
		{regexp.MustCompile(`(\S) +`), "$1 "},
	})}
)

// comparison says how an output may differ from the one shown.
type comparison struct {
	// varying replaces what differs between two runs, in this order.
	varying []replacement
	// cut is the pattern that a line of "..." stands for.
	cut string
}

type replacement struct {
	pattern *regexp.Regexp
	with    string
}

// reader pastes the commands of a page's console blocks, and compares each output with the one shown.
type reader struct {
	*kit.Space
	comparison
	dir         string
	environment []string
	steps       []readerStep
}

type readerStep struct{ command, output string }

// newReader fails the test unless the Markdown has commands, and all of them are run.
func newReader(s *kit.Space, markdown string, variables ...string) *reader {
	s.T.Helper()
	r := &reader{Space: s, comparison: asRunsVary, dir: s.T.TempDir(), environment: append(s.ReaderEnvironment(), variables...)}
	for _, block := range consoleBlock.FindAllStringSubmatch(markdown, -1) {
		for _, text := range commandStart.Split(block[1], -1)[1:] {
			command := wholeCommand.FindString(text)
			r.steps = append(r.steps, readerStep{command, text[len(command):]})
		}
	}
	s.Expect(r.steps).To(HaveLen(strings.Count(markdown, "\n$ ")), "a command stands outside a console block")
	s.Expect(r.steps).NotTo(BeEmpty())
	s.T.Cleanup(func() {
		if !s.T.Failed() && len(r.steps) > 0 {
			s.T.Errorf("never run: %s", r.steps[0].command)
		}
	})
	// The commands get a copy of the examples, as they may edit them.
	for _, dir := range []string{"deploy/examples", "deploy/kustomize"} {
		s.Expect(os.CopyFS(filepath.Join(r.dir, dir), os.DirFS(filepath.Join(cluster.Root(), dir)))).To(Succeed())
	}
	return r
}

// stopBefore runs the commands up to the next one that contains text.
func (r *reader) stopBefore(text string) {
	r.T.Helper()
	count := slices.IndexFunc(r.steps, func(step readerStep) bool { return strings.Contains(step.command, text) })
	r.Expect(count).NotTo(Equal(-1), "no further command has %q", text)
	r.run(count)
}

func (r *reader) finish() {
	r.T.Helper()
	r.run(len(r.steps))
}

func (r *reader) run(count int) {
	r.T.Helper()
	for _, step := range r.steps[:count] {
		check := func(g Gomega) {
			output, failed := r.paste(step.command)
			g.Expect(r.steady(output)).To(MatchRegexp(r.outputPattern(step.output)), step.command)
			g.Expect(failed).To(Equal(step.fails()), "whether it failed: %s%s", step.command, output)
		}
		// A reader types slowly enough for the operator to act between two commands. A write is sent once.
		if onlyReads.MatchString(step.command) {
			r.Eventually(check).WithPolling(500 * time.Millisecond).Should(Succeed())
		} else {
			check(r)
		}
		for _, stage := range stageLine.FindAllStringSubmatch(step.output, -1) {
			r.Eventually(r.pastStages).Should(ContainElement(r.steady(stage[1])), step.command)
		}
	}
	r.steps = r.steps[count:]
}

// fails reports whether the step shows an error, a failed release or a difference, none of which exits with 0.
func (step readerStep) fails() bool {
	return strings.HasPrefix(step.output, "error:") || strings.Contains(step.output, " has failed\n") ||
		strings.HasPrefix(step.command, "kubectl appservice diff ")
}

// pastStages returns each reason and message that the namespace's apps have had.
func (r *reader) pastStages() (stages []string) {
	for _, app := range history.In(r.Name) {
		stages = append(stages, r.steady(kit.Condition(app, appv1.ConditionReady).Reason+": "+app.Status.Message))
	}
	return stages
}

// paste returns a command's output as it would be in the namespace default.
func (r *reader) paste(command string) (output string, failed bool) {
	ctx, cancel := context.WithTimeout(r.T.Context(), 3*kit.Patience)
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", "-c", command)
	shell.Dir, shell.Env, shell.WaitDelay = r.dir, r.environment, time.Second
	combined, err := shell.CombinedOutput()
	if _, failed = errors.AsType[*exec.ExitError](err); !failed {
		r.Expect(err).NotTo(HaveOccurred())
	}
	return strings.ReplaceAll(string(combined), r.Name, "default"), failed
}

func (c comparison) steady(output string) string {
	for _, v := range c.varying {
		output = v.pattern.ReplaceAllString(output, v.with)
	}
	return output
}

// outputPattern matches the whole of an output.
func (c comparison) outputPattern(shown string) string {
	var pattern strings.Builder
	for line := range strings.Lines(c.steady(stageLine.ReplaceAllString(shown, ""))) {
		if line == "...\n" {
			pattern.WriteString(c.cut)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line))
		}
	}
	return `\A` + pattern.String() + `\z`
}
