package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/object"
)

// classReport is what an app has from its class.
type classReport struct {
	appv1.ClassPin
	// Values holds each value that the class gives, as JSON, by its path in the spec.
	Values map[string]string `json:"values,omitempty"`
}

// reportClass returns nil for an app that has no revision of a class.
func reportClass(stored *appv1.AppService, pin class.Pin) *classReport {
	if pin.Class == "" {
		return nil
	}
	own, filled := map[string]string{}, map[string]string{}
	flatten("spec", *object.Convert[any](stored.Spec), own)
	flatten("spec", *object.Convert[any](pin.Fill(stored).Spec), filled)
	maps.DeleteFunc(filled, func(path, value string) bool { return own[path] == value })
	return &classReport{appv1.ClassPin{Name: pin.Class, Revision: pin.Revision.ID}, filled}
}

// flatten notes each value of a JSON document under its path. It is untyped so that it covers
// every field. A list's item is known by its key, as the class's come before the app's.
func flatten(path string, document any, values map[string]string) {
	switch document := document.(type) {
	case map[string]any:
		for key, field := range document {
			flatten(path+"."+key, field, values)
		}
	case []any:
		for i, item := range document {
			fields, _ := item.(map[string]any)
			key := fmt.Sprint(i)
			if name, named := fields["name"]; named {
				key = fmt.Sprint(name)
				if len(fields) > 1 {
					delete(fields, "name")
				}
			} else if topology, found := fields["topologyKey"]; found {
				key = fmt.Sprint(topology)
			} else if path == "spec.notify" {
				key = fmt.Sprint(item)
			}
			flatten(path+"["+key+"]", item, values)
		}
	default:
		values[path] = string(object.Encode(document))
	}
}

func (r *classReport) print(text *strings.Builder) {
	if r == nil {
		return
	}
	fmt.Fprintf(text, "\nFrom class %s, revision %s:\n", r.Name, r.Revision)
	for _, path := range slices.Sorted(maps.Keys(r.Values)) {
		fmt.Fprintf(text, "  %s: %s\n", terminal.Plain(path), r.Values[path])
	}
	if len(r.Values) == 0 {
		fmt.Fprintln(text, "  nothing that the app does not set itself")
	}
}
