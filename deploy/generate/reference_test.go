package main

import (
	"os"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/deploy"
)

func TestEachFieldOfTheSpecIsInOneGroup(t *testing.T) {
	image, port, route := row{field: "image"}, row{field: "port"}, row{field: "route"}
	run := group{title: "Run", fields: []string{"port", "image"}}
	for name, c := range map[string]struct {
		expose []string
		fault  string
	}{
		"all placed":            {expose: []string{"route"}},
		"a field in no group":   {fault: "spec.route is in no group"},
		"an empty group":        {fault: `the group "Expose" has no fields`},
		"an unknown field":      {expose: []string{"route", "gateway"}, fault: `the group "Expose" names spec.gateway, which does not exist`},
		"a field in two groups": {expose: []string{"route", "port"}, fault: `spec.port is in the groups "Run" and "Expose"`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			split, err := splitByGroup([]row{image, port, route}, []group{run, {title: "Expose", fields: c.expose}})
			if c.fault == "" {
				g.Expect(split, err).To(Equal([][]row{{port, image}, {route}}))
			} else {
				g.Expect(err).To(MatchError(ContainSubstring(c.fault)))
			}
		})
	}
}

func TestEachLinkOfTheReferenceLeadsToOneHeading(t *testing.T) {
	g := NewWithT(t)
	var app, class apiextensionsv1.CustomResourceDefinition
	g.Expect(yaml.UnmarshalStrict(deploy.CRD, &app)).To(Succeed())
	g.Expect(yaml.UnmarshalStrict(deploy.ClassCRD, &class)).To(Succeed())
	page, err := reference(&app, &class)
	g.Expect(err).NotTo(HaveOccurred())

	links := regexp.MustCompile(`\]\(([a-z-]+\.md)?(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1)
	g.Expect(links).NotTo(BeEmpty())
	for _, found := range links {
		file, name, target := found[1], found[2], page
		if file != "" {
			raw, err := os.ReadFile("../../docs/" + file)
			g.Expect(err).NotTo(HaveOccurred())
			target = string(raw)
		}
		if count := countHeadings(target, name); count != 1 && (file == "" || name != "") {
			t.Errorf("the link to %s#%s fits %d headings", file, name, count)
		}
	}
}

func countHeadings(page, name string) int {
	count := 0
	for _, found := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		if anchor(found[1]) == name {
			count++
		}
	}
	return count
}
