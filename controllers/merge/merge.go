// Package merge lays an app over its class: the class, then each option that is on, then the app. It is pure.
//
// structured-merge-diff does the merging, with the CRD's own list keys, as it does in the API server for two
// appliers of one object. exceptions.go has the few cases in which that would surprise, and fit.go keeps from
// an app what it cannot have, or has not asked for. The stored AppService is never edited.
package merge

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// Merged is an app with its class.
type Merged struct {
	// App is a copy with the merged spec. It is what the rest of a pass sees.
	App *appv1.AppService
	// Companions have the app's namespace.
	Companions []*object.Untyped
	// Faults are those of the app's options and parameters.
	Faults field.ErrorList
}

// Of returns an app with a class.
func Of(app *appv1.AppService, class *appv1.AppServiceClassSpec) Merged {
	layers, faults := Layers(app, class)
	faults = slices.DeleteFunc(faults, func(fault *field.Error) bool { return fault.Origin == ofClass })
	return Merged{App: Over(app, layers), Companions: companions(app, layers), Faults: append(CheckChoices(app, class), faults...)}
}

// Over returns a copy of an app in which layers fill what its spec leaves out. The first is the class itself.
func Over(app *appv1.AppService, layers []Layer) *appv1.AppService {
	class, process, monitored := layers[0].Spec.DeepCopy(), layers[0].Process, false
	for _, option := range layers[1:] {
		class = overSpec(class, option.Spec.DeepCopy(), option.given.Below("defaults"))
		process = overProcess(process, option.Process, option.given.Below("processDefaults"))
		monitored = monitored || option.Spec.Monitoring.Enabled()
	}
	merged, own := *app, app.Spec.DeepCopy()
	if class.Replicas != nil && !givesReplicas(app) {
		own.Replicas = nil
	}
	merged.Spec = *overSpec(fitted(class, app, monitored), own, ownership.OfAll(app).Below("spec"))
	fillExposure(&merged.Spec, class)
	fillProcesses(&merged.Spec, class, process)
	fillTrial(&merged, class.Rollout)
	dropEmptyProbes(&merged.Spec.ReadinessProbe, &merged.Spec.LivenessProbe, &merged.Spec.StartupProbe)
	return &merged
}

// companions lets a later layer replace one of the same kind and name.
func companions(app *appv1.AppService, layers []Layer) (all []*object.Untyped) {
	places := map[object.Ref]int{}
	for _, layer := range layers {
		for _, companion := range layer.Companions {
			companion.WithNamespace(app.Namespace)
			if i, found := places[object.RefOf(companion)]; found {
				all[i] = companion
			} else {
				places[object.RefOf(companion)], all = len(all), append(all, companion)
			}
		}
	}
	return all
}

// CheckChoices finds what an app names and its class lacks, and the other way round.
func CheckChoices(app *appv1.AppService, class *appv1.AppServiceClassSpec) (faults field.ErrorList) {
	parametersAt := field.NewPath("spec", "classParameters")
	unknown := func(at *field.Path, what string, chosen, known []string) {
		fix := "remove it, as it has none"
		if len(known) > 0 {
			fix = "use one of " + strings.Join(known, ", ")
		}
		for _, name := range chosen {
			if !slices.Contains(known, name) {
				faults = append(faults, field.Forbidden(at.Child(name), "class "+app.Spec.AppServiceClassName+" has no such "+what+": "+fix))
			}
		}
	}
	unknown(field.NewPath("spec", "classOptions"), "option", slices.Sorted(maps.Keys(app.Spec.ClassOptions)), object.Names(class.Options, func(o appv1.ClassOption) string { return o.Name }))
	unknown(parametersAt, "parameter", slices.Sorted(maps.Keys(app.Spec.ClassParameters)), object.Names(class.Parameters, func(p appv1.ClassParameter) string { return p.Name }))
	for _, parameter := range class.Parameters {
		if _, given := app.Spec.ClassParameters[parameter.Name]; !given && parameter.Default == nil && !isOnlyForOthers(app, class, parameter.Name) {
			faults = append(faults, field.Required(parametersAt.Child(parameter.Name),
				strings.TrimSpace("class "+app.Spec.AppServiceClassName+" has no default for it: give a value. "+parameter.Description)))
		}
	}
	return faults
}

// isOnlyForOthers reports whether a parameter is used, but only by options that the app does not have.
func isOnlyForOthers(app *appv1.AppService, class *appv1.AppServiceClassSpec, parameter string) bool {
	uses := func(part any) bool { return bytes.Contains(object.Encode(part), []byte("$(params."+parameter+")")) }
	own := *class
	own.Options = slices.DeleteFunc(slices.Clone(class.Options), func(option appv1.ClassOption) bool { return !IsOn(app, option) })
	return uses(class) && !uses(own)
}
