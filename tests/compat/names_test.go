package compat

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/controllers/metrics"
	"nebula.io/appservice-operator/tests/cluster"
)

var snapshot = flag.String("snapshot", "", "write today's names to testdata/names-<this version>, at a release")

// removedOnPurpose lists, by kind, the released names that have gone because users gain by it. Spell each as
// testdata does, such as "plugin-commands": {"logs --tail"}, and give its upgrade step in docs/changelog.md.
var removedOnPurpose = map[string][]string{"plugin-commands": {"import --whole-app"}}

// Each folder of testdata/names-* has a file for each kind of name, with a name on each line.
func TestEveryReleasedNameStillExists(t *testing.T) {
	for kind, list := range map[string]func(*testing.T) []string{
		"operator-flags":  operatorFlags,
		"chart-values":    chartValues,
		"plugin-commands": pluginCommands,
		"metrics":         metricsWithLabels,
		"reasons":         reasons,
	} {
		t.Run(kind, func(t *testing.T) {
			g, today := NewWithT(t), list(t)
			if *snapshot != "" {
				folder := filepath.Join("testdata", "names-"+*snapshot)
				g.Expect(os.MkdirAll(folder, 0o750)).To(Succeed())
				slices.Sort(today)
				g.Expect(os.WriteFile(filepath.Join(folder, kind+".txt"), []byte(strings.Join(slices.Compact(today), "\n")+"\n"), 0o600)).To(Succeed())
			}
			files, err := filepath.Glob("testdata/names-*/" + kind + ".txt")
			g.Expect(files, err).NotTo(BeEmpty())
			var released []string
			for _, file := range files {
				released = append(released, strings.Split(strings.TrimSpace(readFile(t, file)), "\n")...)
			}
			changelog := readFile(t, filepath.Join(cluster.Root(), "docs", "changelog.md"))
			g.Expect(brokenNames(released, today, removedOnPurpose[kind], changelog)).To(BeEmpty())
		})
	}
}

// brokenNames lists the released names that have gone without notice, and the removals that are none.
func brokenNames(released, today, removed []string, changelog string) []string {
	var broken []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(released))) {
		if !slices.Contains(today, name) && !slices.Contains(removed, name) {
			broken = append(broken, name+": no longer exists")
		}
	}
	for _, name := range removed {
		// Prose names a flag without its command, a reason without its kind, and a metric without its labels.
		word, _, _ := strings.Cut(name[strings.LastIndex(name, " ")+1:], "{")
		if slices.Contains(today, name) {
			broken = append(broken, name+": is listed as removed, but exists")
		} else if !strings.Contains(changelog, "`"+word+"`") {
			broken = append(broken, name+": the changelog does not mention `"+word+"`")
		}
	}
	return broken
}

func TestANameGoesOnlyIfItIsListedAndInTheChangelog(t *testing.T) {
	g, released, today := NewWithT(t), []string{"logs", "logs --tail", "ready{name}"}, []string{"logs"}
	const changelog = "`--tail` and `ready` are gone."
	g.Expect(brokenNames(released, today, released[1:], changelog)).To(BeEmpty())
	g.Expect(brokenNames(released, today, released[2:], changelog)).To(ConsistOf("logs --tail: no longer exists"))
	g.Expect(brokenNames(released, today, released[1:], "`ready` is gone.")).To(ConsistOf("logs --tail: the changelog does not mention `--tail`"))
	g.Expect(brokenNames(released, today, released, changelog)).To(ConsistOf("logs: is listed as removed, but exists"))
}

func readFile(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// help returns what a program of the working tree prints for --help.
func help(t *testing.T, pkg string, args ...string) string {
	t.Helper()
	g := NewWithT(t)
	binary, err := cluster.Build(t.Context(), pkg)
	g.Expect(err).NotTo(HaveOccurred())
	output, err := exec.CommandContext(t.Context(), binary, append(args, "--help")...).CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	return string(output)
}

// captures returns the first group of each match of a pattern.
func captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func operatorFlags(t *testing.T) []string {
	t.Helper()
	return captures(`(?m)^  -([\w-]+)`, help(t, "./cmd/appservice-operator"))
}

// pluginCommands lists each command alone, and with each of its flags, such as "logs -f, --follow".
func pluginCommands(t *testing.T) []string {
	t.Helper()
	const plugin = "./cmd/kubectl-appservice"
	_, commands, _ := strings.Cut(help(t, plugin), "Available Commands:\n")
	commands, _, _ = strings.Cut(commands, "\n\n")
	var names []string
	for _, command := range captures(`(?m)^  ([\w-]+)`, commands) {
		names = append(names, command)
		_, flags, _ := strings.Cut(help(t, plugin, command), "\nFlags:\n")
		for _, spelling := range captures(`(?m)^ {2,6}((?:-\w, )?--[\w-]+)`, flags) {
			// The long form stands alone too, so that a flag can gain a short one.
			_, long, _ := strings.Cut(spelling, "--")
			names = append(names, command+" "+spelling, command+" --"+long)
		}
	}
	return names
}

// chartValues lists the path of each key in values.yaml. Helm checks that file against the chart's schema.
func chartValues(t *testing.T) []string {
	t.Helper()
	var values any
	NewWithT(t).Expect(yaml.Unmarshal([]byte(readFile(t, filepath.Join(cluster.Root(), "deploy/chart/values.yaml"))), &values)).To(Succeed())
	return keyPaths("", values)
}

func keyPaths(prefix string, value any) []string {
	var paths []string
	fields, _ := value.(map[string]any)
	for key, field := range fields {
		paths = append(paths, prefix+key)
		paths = append(paths, keyPaths(prefix+key+".", field)...)
	}
	return paths
}

// metricsWithLabels lists each metric with all of its labels, since a further label would split users' series.
func metricsWithLabels(t *testing.T) []string {
	t.Helper()
	descriptions := make(chan *prometheus.Desc)
	go func() {
		defer close(descriptions)
		metrics.New(nil).Describe(descriptions)
	}()
	// A Desc shows its name and labels only as text.
	pattern := regexp.MustCompile(`fqName: "(\w+)".*variableLabels: \{(.*?)\}`)
	var names []string
	for description := range descriptions {
		match := pattern.FindStringSubmatch(description.String())
		NewWithT(t).Expect(match).NotTo(BeNil(), description.String())
		names = append(names, match[1]+"{"+strings.Join(slices.Sorted(strings.SplitSeq(match[2], ",")), ",")+"}")
	}
	return names
}

// reasons lists the condition types, condition reasons and Event reasons that the API declares and
// the controller uses. apidiff alone would accept a constant that nothing reports any more.
func reasons(t *testing.T) []string {
	t.Helper()
	used := captures(`\bappv1\.(\w+)`, sourceOf(t, "controllers"))
	declaration := regexp.MustCompile(`(?m)^\t((Condition|Reason|Event)\w+) += "(\w+)"`)
	var names []string
	for _, match := range declaration.FindAllStringSubmatch(sourceOf(t, "apis"), -1) {
		if constant, kind, value := match[1], match[2], match[3]; slices.Contains(used, constant) {
			names = append(names, kind+" "+value)
		}
	}
	return names
}

// sourceOf returns all the Go code under a top-level folder, without its tests.
func sourceOf(t *testing.T, folder string) string {
	t.Helper()
	var source strings.Builder
	err := filepath.WalkDir(filepath.Join(cluster.Root(), folder), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			source.WriteString(readFile(t, path))
		}
		return err
	})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return source.String()
}
