package importer

import (
	utiljson "k8s.io/apimachinery/pkg/util/json"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// Short returns an AppService without the defaults that Kubernetes' Go types always
// encode: a container's empty resources, and a targetPort that repeats the port.
func Short(app *appv1.AppService) map[string]any {
	var document map[string]any
	// Unlike encoding/json, this keeps whole numbers whole. What Encode wrote always decodes.
	_ = utiljson.Unmarshal(object.Encode(app), &document)
	spec := document["spec"]
	processes := append(below([]any{spec}, "processes"), spec)
	for _, container := range below(below(processes, "pod"), "initContainers", "extraContainers") {
		if fields, _ := container.(map[string]any); same(fields["resources"], struct{}{}) {
			delete(fields, "resources")
		}
	}
	for _, port := range below(below(processes, "service", "extraServices"), "ports") {
		if fields, _ := port.(map[string]any); fields["targetPort"] == fields["port"] {
			delete(fields, "targetPort")
		}
	}
	return document
}

// below returns the values of some fields in JSON objects, with lists flattened.
func below(objects []any, names ...string) []any {
	var values []any
	for _, object := range objects {
		fields, _ := object.(map[string]any)
		for _, name := range names {
			if items, isList := fields[name].([]any); isList {
				values = append(values, items...)
			} else if fields[name] != nil {
				values = append(values, fields[name])
			}
		}
	}
	return values
}
