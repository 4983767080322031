package main

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// table lists the fields of one of our own types.
type table struct {
	heading string
	// path is the shortest that leads to the type.
	path []string
	rows []row
}

// row is a field, and its line of Markdown.
type row struct{ field, line string }

func (t table) markdown() string {
	var text strings.Builder
	text.WriteString("\n| Field | Type | Limits | Meaning |\n|---|---|---|---|\n")
	for _, r := range t.rows {
		text.WriteString(r.line)
	}
	return text.String()
}

// headings holds the heading of each type that has a table. A type has only one, in whichever kind has it first.
type headings map[reflect.Type]string

// tablesOf returns a table for each of the kind's types that has none yet. prefix keeps the kinds' headings apart.
func (h headings) tablesOf(crd *apiextensionsv1.CustomResourceDefinition, prefix string) []*table {
	spell := func(path []string) string { return prefix + strings.ReplaceAll(strings.Join(path, "."), ".[]", "[]") }
	shortest := map[reflect.Type][]string{}
	walkCRD(crd, func(n node) {
		path, seen := shortest[n.goType]
		if n.goType.Kind() == reflect.Struct && isOurs(n.goType) && (!seen || len(n.path) < len(path)) {
			shortest[n.goType] = n.path
		}
	})
	for goType, path := range shortest {
		h[goType] = cmp.Or(h[goType], spell(path))
	}
	var tables []*table
	byHeading := map[string]*table{}
	walkCRD(crd, func(n node) {
		if parent := byHeading[spell(n.path[:len(n.path)-1])]; parent != nil && !n.foreign {
			line := fmt.Sprintf("| `%s` | %s | %s | %s |\n", n.field, h.typeName(n.goType), strings.Join(limits(n), ", "), prose(n))
			parent.rows = append(parent.rows, row{n.field, line})
		}
		if at := spell(n.path); h[n.goType] == at {
			byHeading[at] = &table{heading: at, path: n.path}
			tables = append(tables, byHeading[at])
		}
	})
	return tables
}

func (h headings) typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return h.typeName(t.Elem())
	case reflect.Slice:
		return "list of " + h.typeName(t.Elem())
	case reflect.Map:
		return "map of " + h.typeName(t.Elem())
	case reflect.Struct:
		if isOurs(t) {
			return link("object", h[t])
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
