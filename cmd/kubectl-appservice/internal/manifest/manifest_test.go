package manifest

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

const (
	clean  = "apiVersion: v1\nkind: Service\nmetadata:\n  name: café\n"
	asJSON = `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "café"}}`
)

func TestFilesAsPeopleSaveThemReadTheSame(t *testing.T) {
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		return text
	}
	for name, text := range map[string]string{
		"CRLF": crlf, "BOM": "\ufeff" + clean, "UTF-16 LE": utf16(unicode.LittleEndian), "UTF-16 BE": utf16(unicode.BigEndian),
		"empty documents": "---\n# nothing\n---\n--- # here\n" + clean + "...\n---\n",
		"joined by cat":   "\ufeff---\n\ufeff" + clean,
		"a directive":     "%YAML 1.2\n---\n" + clean,
		"merge keys":      "<<: &type {apiVersion: v1, kind: Pod}\nkind: Service\nmetadata: {name: café}",
		"JSON":            strings.ReplaceAll(asJSON, ", ", ",\n\t"),
		"a JSON array":    "[" + asJSON + "]",
		"a List":          "{apiVersion: v1, kind: List, items: [" + asJSON + "]}",
	} {
		objects, err := Read("f", strings.NewReader(text))
		NewWithT(t).Expect(objects, err).To(ConsistOf(HaveField("JSON", MatchJSON(asJSON))), name)
	}
}

func TestBadFilesGetTheFileAndLine(t *testing.T) {
	bomb := []byte("a0: &a0 [" + strings.Repeat("x", 100) + "]\n")
	for i := range 30 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		clean + "---\na: b\n c: d":                   "f:7: broken YAML",
		clean + "---\n\nname: {{ .Values.name }}":    "f:7: this is an unrendered Helm template",
		clean + "{{- if .Values.on }}\na: b":         "f:5: this is an unrendered Helm template",
		clean + `image: "a:{{ .Chart.AppVersion }}"`: "f:5: this is an unrendered Helm template",
		clean + clean:                  `f:5: the key "apiVersion" is given twice`,
		"{kind: A}\n{kind: B}":         "f:1: ",
		"replicas: 3":                  "f:1: not a Kubernetes object",
		"just words":                   "f:1: not a Kubernetes object",
		"k\x00i\x00":                   "save it as UTF-8",
		string(bomb):                   "f:1: its aliases expand to over the limit",
		"a: &a [*a]":                   "f:1: its aliases expand to over the limit",
		strings.Repeat("#", MaxSize+1): "f: over the limit of 32 MiB",
	} {
		_, err := Read("f", strings.NewReader(text))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), "%.80s", text)
	}
}
