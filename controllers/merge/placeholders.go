package merge

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// reference also matches $$, which Kubernetes reads as one $ that starts no reference, and likely slips, so that those are refused.
var reference = regexp.MustCompile(`\$\$|\$\(\s*((?:[aA]pp|[pP]aram(?:eter)?s?)\.[^()$]*)\)`)

// ofClass marks a fault that is the class's own. It makes the class invalid, and so an app need not heed it.
const ofClass = "class"

// maxFilled is the most bytes that placeholders may add to a class.
const maxFilled = 1 << 20

// filler replaces the placeholders in a class's parsed strings.
type filler struct {
	values map[string]string
	// variables are the class's own env. Kubernetes expands a reference to one of those.
	variables []string
	added     int
	faults    field.ErrorList
}

// newFiller gives each parameter the app's value, or else its default, which can have those before it.
func newFiller(app *appv1.AppService, class *appv1.AppServiceClassSpec) *filler {
	f := &filler{values: map[string]string{"app.name": app.Name, "app.namespace": app.Namespace, "app.imageRef": app.Spec.Image, "app.imageTag": tagOf(app.Spec.Image)}}
	if class.Defaults != nil {
		for _, env := range class.Defaults.Env {
			f.variables = append(f.variables, env.Name)
		}
	}
	for _, parameter := range class.Parameters {
		text, given := app.Spec.ClassParameters[parameter.Name]
		if !given && parameter.Default != nil {
			text = f.text(*parameter.Default, field.NewPath("spec", "parameters").Key(parameter.Name).Child("default"))
		}
		f.values["params."+parameter.Name] = text
	}
	return f
}

// tagOf returns an image's tag or, if it has only a digest, the start of that.
func tagOf(image string) string {
	name, digest, _ := strings.Cut(image, "@")
	_, tag, _ := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	_, hex, _ := strings.Cut(digest, ":")
	return cmp.Or(tag, fmt.Sprintf("%.12s", hex), "latest")
}

// document returns a JSON document with its placeholders filled.
func (f *filler) document(in any, at *field.Path) any {
	switch in := in.(type) {
	case string:
		return f.text(in, at)
	case []any:
		for i, item := range in {
			in[i] = f.document(item, at.Index(i))
		}
	case map[string]any:
		filled := make(map[string]any, len(in))
		for _, key := range slices.Sorted(maps.Keys(in)) {
			// An app could otherwise choose a field.
			if strings.Contains(key, "$(params.") || strings.Contains(key, "$(app.image") {
				f.faults = append(f.faults, field.Forbidden(at.Child(key), "a key can have only $(app.name) and $(app.namespace): move the placeholder to a value"))
				continue
			}
			filled[f.text(key, at)] = f.document(in[key], at.Child(key))
		}
		return filled
	}
	return in
}

// text reads a string once, so that nothing in a value is taken for a placeholder.
func (f *filler) text(in string, at *field.Path) string {
	if !strings.Contains(in, "$(") {
		return in
	}
	return reference.ReplaceAllStringFunc(in, func(found string) string {
		name := strings.TrimSuffix(strings.TrimPrefix(found, "$("), ")")
		text, known := f.values[name]
		switch {
		case found == "$$" || slices.Contains(f.variables, name) || f.added > maxFilled:
			return found
		case !known:
			f.faults = append(f.faults, field.Invalid(at, found, "is no placeholder: use one of $("+strings.Join(slices.Sorted(maps.Keys(f.values)), "), $(")+")").WithOrigin(ofClass))
			return found
		}
		if f.added += len(text); f.added > maxFilled {
			f.faults = append(f.faults, field.Forbidden(field.NewPath("spec", "classParameters"), fmt.Sprintf("would add over %d KiB to the class: shorten them", maxFilled>>10)))
		}
		return text
	})
}
