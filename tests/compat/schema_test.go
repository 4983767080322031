// Package compat keeps the promise that what the docs show, and what clusters store, works with every later release.
//
// testdata holds what the API has promised. Add to it at a release, and never edit it.
//
// The tests fail on a released name that has gone (see removedOnPurpose), on a removed field or a tightened
// rule in either CRD, and on a stored object that no longer opens whole or would render another pod
// template. A rule for a new field must start with "!has(self.<field>) || ".
package compat

import (
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/deploy"
)

type props = apiextensionsv1.JSONSchemaProps

func versionOf(t *testing.T, manifest []byte) apiextensionsv1.CustomResourceDefinitionVersion {
	t.Helper()
	var crd apiextensionsv1.CustomResourceDefinition
	NewWithT(t).Expect(yaml.Unmarshal(manifest, &crd)).To(Succeed())
	return crd.Spec.Versions[0]
}

func TestTheCRDsKeepAllThatTheyPromised(t *testing.T) {
	g := NewWithT(t)
	for pattern, crd := range map[string][]byte{"testdata/crd-*.yaml": deploy.CRD, "testdata/class-crd-*.yaml": deploy.ClassCRD} {
		now := versionOf(t, crd)
		snapshots, err := filepath.Glob(pattern)
		g.Expect(snapshots, err).NotTo(BeEmpty(), pattern)
		for _, snapshot := range snapshots {
			then := versionOf(t, []byte(readFile(t, snapshot)))
			g.Expect(breaks("", then.Schema.OpenAPIV3Schema, now.Schema.OpenAPIV3Schema)).To(BeEmpty(), snapshot)
			g.Expect(now.Subresources).To(Equal(then.Subresources), snapshot)
			g.Expect(now.AdditionalPrinterColumns).To(ContainElements(then.AdditionalPrinterColumns), snapshot)
		}
	}
}

func lowered[T int64 | float64](then, now *T) bool {
	return now != nil && (then == nil || *now < *then)
}
func raised[T int64 | float64](then, now *T) bool { return now != nil && (then == nil || *now > *then) }

// merging is how server-side apply merges a value. A list that names no type is atomic.
func merging(of *props) []any {
	return []any{ptr.Deref(of.XListType, "atomic"), of.XListMapKeys, of.XMapType}
}

// breaks lists how now refuses, drops or changes something that then allowed.
func breaks(path string, then, now *props) []string {
	if now == nil {
		return []string{path + ": removed"}
	}
	var found []string
	for what, broken := range map[string]bool{
		"its type changed":      then.Type != now.Type || then.Format != now.Format || then.XIntOrString != now.XIntOrString || then.Nullable && !now.Nullable,
		"its default changed":   !reflect.DeepEqual(then.Default, now.Default),
		"it merges differently": !reflect.DeepEqual(merging(then), merging(now)),
		"its pattern changed":   now.Pattern != "" && now.Pattern != then.Pattern,
		"a bound is tighter": lowered(then.Maximum, now.Maximum) || raised(then.Minimum, now.Minimum) ||
			lowered(then.MaxLength, now.MaxLength) || raised(then.MinLength, now.MinLength) ||
			lowered(then.MaxItems, now.MaxItems) || raised(then.MinItems, now.MinItems) ||
			lowered(then.MaxProperties, now.MaxProperties) || raised(then.MinProperties, now.MinProperties),
		"a value is no longer allowed": now.Enum != nil && (then.Enum == nil || !subset(then.Enum, now.Enum)),
		"a field became required":      !subset(now.Required, then.Required),
		"a rule is new or changed": slices.ContainsFunc(now.XValidations, func(rule apiextensionsv1.ValidationRule) bool {
			return !slices.ContainsFunc(then.XValidations, func(old apiextensionsv1.ValidationRule) bool { return sameOrLooser(old.Rule, rule.Rule) }) &&
				!guardedByNewField(rule.Rule, then) && !movedUp(rule.Rule, then) &&
				!slices.ContainsFunc(then.Required, func(field string) bool { return sameOrLooser("has(self."+field+")", rule.Rule) })
		}),
	} {
		if broken {
			found = append(found, path+": "+what)
		}
	}
	for name, field := range then.Properties {
		var successor *props
		if field, kept := now.Properties[name]; kept {
			successor = &field
		}
		found = append(found, breaks(path+"."+name, &field, successor)...)
	}
	if then.Items != nil && now.Items != nil {
		found = append(found, breaks(path+"[]", then.Items.Schema, now.Items.Schema)...)
	}
	if then.AdditionalProperties != nil && now.AdditionalProperties != nil {
		found = append(found, breaks(path+"[]", then.AdditionalProperties.Schema, now.AdditionalProperties.Schema)...)
	}
	return found
}

func subset[T any](some, all []T) bool {
	return !slices.ContainsFunc(some, func(a T) bool { return !slices.ContainsFunc(all, func(b T) bool { return reflect.DeepEqual(a, b) }) })
}

var (
	guard      = regexp.MustCompile(`^!has\((?:self|oldSelf)\.(\w+)\) \|\| `)
	innerGuard = regexp.MustCompile(`^!has\(self\.(\w+)\) \|\| !has\(self\.(\w+)\.(\w+)\) \|\| `)
	itemGuard  = regexp.MustCompile(`^!has\(self\.(\w+)\) \|\| self\.\w+\.all\(s, !has\(s\.(\w+)\) \|\| `)
)

var alternatives = regexp.MustCompile(`^( \|\| has\(self(\.\w+)+\))*$`)

// sameOrLooser reports whether a rule is an old one, followed by nothing but "|| has(self.field)".
// In CEL, true wins over an error on the other side of ||, so it passes all that the old one did.
func sameOrLooser(old, rule string) bool {
	added, found := strings.CutPrefix(rule, old)
	return found && alternatives.MatchString(added)
}

// movedUp reports whether a rule is the same as or looser than one that stood on a field, and now stands above that field.
func movedUp(rule string, then *props) bool {
	return slices.ContainsFunc(rulesBelow(rule, "self", then), func(old string) bool { return sameOrLooser(old, rule) })
}

// rulesBelow returns the rules of the fields that a rule begins by asking for, as they would read in its place.
func rulesBelow(rule, at string, of *props) (rules []string) {
	for name, field := range of.Properties {
		guard := "!has(" + at + "." + name + ") || "
		if rest, asks := strings.CutPrefix(rule, guard); asks {
			for _, old := range field.XValidations {
				rules = append(rules, guard+strings.ReplaceAll(old.Rule, "self.", at+"."+name+"."))
			}
			for _, deeper := range rulesBelow(rest, at+"."+name, &field) {
				rules = append(rules, guard+deeper)
			}
		}
	}
	return rules
}

func TestOnlyAddedAlternativesLoosenARule(t *testing.T) {
	const old = "has(self.a)"
	for rule, want := range map[string]bool{
		old:                                      true,
		old + " || has(self.b) || has(self.c.d)": true,
		old + " && has(self.b)":                  false,
		old + " || has(self.b) ? false : true":   false,
		"!" + old + " || has(self.b)":            false,
		"has(self.b)":                            false,
	} {
		NewWithT(t).Expect(sameOrLooser(old, rule)).To(Equal(want), rule)
	}
}

// guardedByNewField reports whether a rule passes every object that lacks a field which is new.
func guardedByNewField(rule string, then *props) bool {
	if match := itemGuard.FindStringSubmatch(rule); match != nil && then.Properties[match[1]].Items != nil {
		_, old := then.Properties[match[1]].Items.Schema.Properties[match[2]]
		return !old
	}
	if match := innerGuard.FindStringSubmatch(rule); match != nil {
		if _, old := then.Properties[match[2]].Properties[match[3]]; !old {
			return true
		}
	}
	match := guard.FindStringSubmatch(rule)
	if match == nil {
		return false
	}
	_, old := then.Properties[match[1]]
	return !old
}

func TestAListWithNoTypeMergesAsAnAtomicOne(t *testing.T) {
	g, unnamed := NewWithT(t), &props{Type: "array"}
	g.Expect(breaks("", &props{Type: "array", XListType: new("atomic")}, unnamed)).To(BeEmpty())
	g.Expect(breaks("", &props{Type: "array", XListType: new("set")}, unnamed)).To(ConsistOf(": it merges differently"))
}

func TestBreaksAreFound(t *testing.T) {
	const then = `{properties: {a: {type: string, maxLength: 5, enum: [x, z]}}}`
	for now, want := range map[string]string{
		`{properties: {a: {type: string, maxLength: 9}, b: {}}, x-kubernetes-validations: [{rule: "!has(self.b) || self.a == 'x'"}]}`: "[]",
		`{properties: {}}`: "[.a: removed]",
		`{properties: {a: {type: string, maxLength: 4}}}`:                                    "[.a: a bound is tighter]",
		`{properties: {a: {type: string, enum: [x]}}}`:                                       "[.a: a value is no longer allowed]",
		`{properties: {a: {type: string, default: x}}}`:                                      "[.a: its default changed]",
		`{properties: {a: {type: string}}, required: [a]}`:                                   "[: a field became required]",
		`{properties: {a: {type: string}}, x-kubernetes-validations: [{rule: has(self.a)}]}`: "[: a rule is new or changed]",
	} {
		g := NewWithT(t)
		var before, after props
		g.Expect(yaml.UnmarshalStrict([]byte(then), &before)).To(Succeed())
		g.Expect(yaml.UnmarshalStrict([]byte(now), &after)).To(Succeed())
		g.Expect(fmt.Sprint(breaks("", &before, &after))).To(Equal(want))
	}
}
