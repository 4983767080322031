// Package terminal prints for the plugin. Results go to standard output, and warnings and
// progress messages to standard error.
package terminal

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pmezard/go-difflib/difflib"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
)

// Terminal is the plugin's standard streams. Its two outputs escape every invisible character.
type Terminal struct {
	genericiooptions.IOStreams
	// Raw are the same streams with no escaping, for what a container writes.
	Raw genericiooptions.IOStreams
}

// New returns the Terminal on some streams.
func New(raw genericiooptions.IOStreams) Terminal {
	return Terminal{genericiooptions.IOStreams{In: raw.In, Out: escaping{raw.Out}, ErrOut: escaping{raw.ErrOut}}, raw}
}

// Remark prints a line to standard error.
func (t Terminal) Remark(format string, args ...any) {
	_, _ = fmt.Fprintln(t.ErrOut, fmt.Sprintf(format, args...))
}

// ANSI colours.
const (
	Red    = 31
	Green  = 32
	Yellow = 33
	Cyan   = 36
)

// Colourize colours text that is to be written to Out, but only for a terminal.
func (t Terminal) Colourize(colour int, text string) string {
	if !printers.AllowsColorOutput(t.Raw.Out) {
		return text
	}
	return fmt.Sprintf("%s%dm%s%[1]s0m", colourMark, colour, text)
}

// Plain keeps text from the cluster on one line, and in one cell of a table.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && unicode.IsSpace(r) {
			return ' '
		}
		return r
	}, text)
}

// PrintTable prints rows of cells in columns.
func (t Terminal) PrintTable(table [][]string) error {
	var text strings.Builder
	columns := printers.GetNewTabWriter(&text)
	for _, cells := range table {
		for i, cell := range cells {
			// The columns must be as wide as the escaped text.
			cells[i] = manifest.ShowInvisible(Plain(cell))
		}
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush()
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(t.Out, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

// Shorten cuts a message for a table. -o has it whole.
func Shorten(message string) string {
	const most = 100
	if runes := []rune(message); len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return message
}

// ListOf names the first few items in a message.
func ListOf[T any](items []T, name func(T) string) string {
	const most = 20
	var names []string
	for _, item := range items[:min(len(items), most)] {
		names = append(names, name(item))
	}
	switch text := strings.Join(names, ", "); {
	case len(items) == 0:
		return "none"
	case len(items) > most:
		return fmt.Sprintf("%s and %d more", text, len(items)-most)
	default:
		return text
	}
}

// PrintUnified prints a unified diff of two values' YAML, and reports whether there is one. A nil value has no lines.
func (t Terminal) PrintUnified(from string, before any, to string, after any) (differs bool) {
	lines := func(value any) []string {
		text, _ := manifest.ToYAML(value)
		return slices.Collect(strings.Lines(strings.TrimPrefix(string(text), "null\n")))
	}
	text, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: lines(before), FromFile: from, B: lines(after), ToFile: to, Context: 3})
	for line := range strings.Lines(text) {
		if colour, coloured := map[byte]int{'-': Red, '+': Green, '@': Cyan}[line[0]]; coloured {
			line = t.Colourize(colour, strings.TrimSuffix(line, "\n")) + "\n"
		}
		_, _ = fmt.Fprint(t.Out, line)
	}
	return text != ""
}
