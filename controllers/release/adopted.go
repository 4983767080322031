package release

import (
	"slices"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// adoptsAsItRuns reports whether the app is about to adopt workloads that all have the spec's pods already. Nothing is released then.
func adoptsAsItRuns(v *view) bool {
	isNew := func(p resolve.Process) bool {
		w := v.Workload(p.Workload)
		if w == nil {
			// Only the main workload is read before it is adopted.
			return p.IsMain()
		}
		return w.Revision() != "" || !holds(*object.Convert[any](w.Template.Spec), *object.Convert[any](v.Want.Templates[p.Name].Spec))
	}
	return v.App.Spec.AdoptionPolicy == appv1.AdoptIfUnowned && !slices.ContainsFunc(v.App.Processes, isNew)
}

// holds reports whether live JSON has all that is wanted. It may have more fields, which are the API server's defaults.
func holds(live, wanted any) bool {
	switch wanted := wanted.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for name, value := range wanted {
			if !holds(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, wanted, holds)
	}
	return live == wanted
}
