package main

import (
	"testing"

	. "github.com/onsi/gomega"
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
