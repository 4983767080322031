package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

const referenceIntro = `<!-- Generated from apis/app/v1 by "make manifests". Do not edit. -->

# API reference

Group and version app.nebula.io/v1, kind AppService, short name appsvc. "kubectl explain appservice.spec" gives the
same text, but for fields that are the same as others. A type in italics is Kubernetes' own, with all of its fields. An app's name has at most 63 lower-case
letters, digits and hyphens, and starts with a letter.

Where no limit is given, also inside Kubernetes' types, a list holds %d items, a map %d entries and a string
%d KiB; a name is at most %d characters, a mount path %d and a label's value %d. An empty block, such as
"ingress: {}", turns its feature off.
`

const classIntro = `
# AppServiceClass

Group and version app.nebula.io/v1, kind AppServiceClass, short name appsvcclass. A class has no namespace, and its name
has at most 63 characters. [Classes](classes.md) says how to use one.
`

// writeReference writes the page of both kinds.
func writeReference(path string, app, class *apiextensionsv1.CustomResourceDefinition) error {
	var page strings.Builder
	fmt.Fprintf(&page, strings.ReplaceAll(referenceIntro, `"`, "`"), maxItems, maxProperties, maxStringLength>>10,
		maxLengthByField["name"], maxLengthByField["mountPath"], maxLengthByField["labels"])
	shown := map[reflect.Type]string{}
	writeTables(&page, app, "", shown)
	page.WriteString(classIntro)
	writeTables(&page, class, "class.", shown)
	return os.WriteFile(path, []byte(page.String()), 0o644)
}

// writeTables writes a table for each of our own types, under its shortest path. shown holds
// the heading of each type that has a table already, and prefix keeps the kinds' headings apart.
func writeTables(page *strings.Builder, crd *apiextensionsv1.CustomResourceDefinition, prefix string, shown map[reflect.Type]string) {
	var order []string
	tables := map[string]*strings.Builder{}
	shortest := map[reflect.Type][]string{}
	walkCRD(crd, func(n node) {
		if path, seen := shortest[n.goType]; !seen || len(n.path) < len(path) {
			shortest[n.goType] = n.path
		}
	})
	spell := func(path []string) string { return prefix + strings.ReplaceAll(strings.Join(path, "."), ".[]", "[]") }
	for goType, path := range shortest {
		shown[goType] = cmp.Or(shown[goType], spell(path))
	}
	walkCRD(crd, func(n node) {
		at := spell(n.path)
		if parent := tables[strings.TrimSuffix(at, "."+n.field)]; parent != nil && !n.foreign && len(n.path) > 1 {
			fmt.Fprintf(parent, "| `%s` | %s | %s | %s |\n", n.field, typeName(n.goType), strings.Join(limits(n), ", "), prose(n))
		}
		if n.goType.Kind() != reflect.Struct || !isOurs(n.goType) || len(n.path) > 2 && n.path[1] == "goodDefaults" {
			return
		}
		table := &strings.Builder{}
		if first := shown[n.goType]; first != at {
			fmt.Fprintf(table, "\n## %s\n\nThe same fields as `%s`.\n", at, first)
			order, tables[at+" "] = append(order, at+" "), table
			return
		}
		fmt.Fprintf(table, "\n## %s\n\n| Field | Type | Limits | Meaning |\n|---|---|---|---|\n", at)
		order, tables[at] = append(order, at), table
	})
	for _, at := range order {
		page.WriteString(tables[at].String())
	}
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return typeName(t.Elem())
	case reflect.Slice:
		return "list of " + typeName(t.Elem())
	case reflect.Map:
		return "map of " + typeName(t.Elem())
	case reflect.Struct:
		if isOurs(t) {
			return "object"
		}
		return "*" + t.Name() + "*"
	case reflect.Int32, reflect.Int64:
		return "integer"
	case reflect.Float64:
		return "number"
	default:
		return t.Kind().String()
	}
}

func limits(n node) []string {
	var all []string
	add := func(holds bool, text func() string) {
		if holds {
			all = append(all, text())
		}
	}
	s := n.schema
	add(n.required, func() string { return "required" })
	add(s.Default != nil, func() string { return "default " + strings.Trim(string(s.Default.Raw), `"`) })
	for _, value := range s.Enum {
		all = append(all, strings.ReplaceAll(string(value.Raw), `"`, "`"))
	}
	add(s.Minimum != nil && *s.Minimum != math.MinInt32, func() string { return fmt.Sprintf("from %.0f", *s.Minimum) })
	add(s.Maximum != nil && *s.Maximum != math.MaxInt32, func() string { return fmt.Sprintf("up to %.0f", *s.Maximum) })
	add(s.MaxItems != nil && *s.MaxItems != maxItems, func() string { return fmt.Sprintf("%d items", *s.MaxItems) })
	add(s.Type == "string" && s.MaxLength != nil && *s.MaxLength != maxStringLength,
		func() string { return fmt.Sprintf("%d characters", *s.MaxLength) })
	return all
}

// prose drops the field's name from the front of its description.
func prose(n node) string {
	text := strings.Join(strings.Fields(strings.TrimPrefix(n.schema.Description, n.field+" ")), " ")
	text = strings.TrimPrefix(strings.TrimPrefix(text, "is "), "are ")
	if text == "" {
		return ""
	}
	return strings.NewReplacer("<", "&lt;", "|", `\|`).Replace(strings.ToUpper(text[:1]) + text[1:])
}
