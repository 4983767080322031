package integration

import (
	"strings"

	"nebula.io/appservice-operator/controllers/appservice"
	"nebula.io/appservice-operator/tests/kit"
)

// everyFeature returns the spec of an app that uses all that the operator offers.
func everyFeature(*kit.Space) string { return web }

// childResources names every kind of child for kubectl.
func childResources() string {
	var names []string
	for _, kind := range appservice.ChildKinds {
		names = append(names, kind.Kind+"."+kind.Version+"."+kind.Group)
	}
	return strings.Join(names, ",")
}
