package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

const referenceIntro = `<!-- Generated from apis/app/v1 by "make manifests". Do not edit. -->

# API reference

Group and version app.nebula.io/v1, kind AppService, short name appsvc. Only "image" is required.
"kubectl explain appservice.spec" gives the same text, though only once for a type that several fields share.

%s

Each "object" links to its fields. A type in italics is Kubernetes' own, with all of its fields. An empty block, such as
"ingress: {}", turns its feature off.
`

const limitsSection = `
## Limits

An app's name has at most 63 lower-case letters, digits and hyphens, and starts with a letter. Where no limit is given,
also inside Kubernetes' types, a list holds %d items, a map %d entries and a string %d KiB; a name is at most
%d characters, a mount path %d and a label's value %d.
`

const classIntro = `
## AppServiceClass

Group and version app.nebula.io/v1, kind AppServiceClass, short name appsvcclass. A class has no namespace, and its name
has at most 63 characters. [Classes](classes.md) says how to use one.
`

func writeReference(path string, app, class *apiextensionsv1.CustomResourceDefinition) error {
	page, err := reference(app, class)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.WriteFile(path, []byte(page), 0o644)
}

// reference returns the page of both kinds.
func reference(app, class *apiextensionsv1.CustomResourceDefinition) (string, error) {
	shown := headings{}
	tables := shown.tablesOf(app, "")
	statusAt := slices.IndexFunc(tables, func(t *table) bool { return t.heading == "status" })
	spec, nested, status := tables[0], tables[1:statusAt], tables[statusAt:]
	grouped, err := splitByGroup(spec.rows, specGroups)
	if err != nil {
		return "", err
	}

	var page strings.Builder
	fmt.Fprintf(&page, strings.ReplaceAll(referenceIntro, `"`, "`"), contents())
	page.WriteString("\n## spec\n")
	for i, g := range specGroups {
		fmt.Fprintf(&page, "\n### %s\n\n%s\n%s", g.title, g.intro, table{rows: grouped[i]}.markdown())
	}
	page.WriteString("\n## Nested types\n")
	writeTables(&page, "###", inOrderOf(slices.Concat(grouped...), nested))
	writeTables(&page, "##", status[:1])
	writeTables(&page, "###", status[1:])
	page.WriteString(classIntro)
	writeTables(&page, "###", shown.tablesOf(class, "class."))
	fmt.Fprintf(&page, limitsSection, maxItems, maxProperties, maxStringLength>>10,
		maxLengthByField["name"], maxLengthByField["mountPath"], maxLengthByField["labels"])
	return page.String(), nil
}

func contents() string {
	lines := []string{"- " + link("spec", "spec")}
	for _, g := range specGroups {
		lines = append(lines, "  - "+link(g.title, g.title))
	}
	for _, heading := range []string{"Nested types", "status", "AppServiceClass", "Limits"} {
		lines = append(lines, "- "+link(heading, heading))
	}
	return strings.Join(lines, "\n")
}

// inOrderOf returns the tables in the order of the spec's fields that lead to them.
func inOrderOf(fields []row, tables []*table) []*table {
	var ordered []*table
	for _, r := range fields {
		for _, t := range tables {
			if t.path[1] == r.field {
				ordered = append(ordered, t)
			}
		}
	}
	return ordered
}

func writeTables(page *strings.Builder, level string, tables []*table) {
	for _, t := range tables {
		fmt.Fprintf(page, "\n%s %s\n%s", level, t.heading, t.markdown())
	}
}

func link(text, heading string) string { return fmt.Sprintf("[%s](#%s)", text, anchor(heading)) }

// anchor is the name that GitHub gives a heading.
func anchor(heading string) string {
	return strings.NewReplacer(" ", "-", ".", "", ",", "", "[]", "").Replace(strings.ToLower(heading))
}
