package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/merge"
	"nebula.io/appservice-operator/controllers/object"
)

// classReport is what an app has from its class.
type classReport struct {
	appv1.ClassPin
	Options    []choice `json:"options,omitempty"`
	Parameters []choice `json:"parameters,omitempty"`
	// Values holds each value that the class gives, as JSON, by its path in the spec. Its companions are among them.
	Values map[string]string `json:"values,omitempty"`
	// FromOption names, for each of those that an option gives, that option.
	FromOption map[string]string `json:"fromOption,omitempty"`
}

// choice is an option or a parameter.
type choice struct {
	Name      string `json:"name"`
	Value     string `json:"value"`
	IsDefault bool   `json:"isDefault,omitempty"`
}

// reportClass returns nil for an app that has no revision of a class.
func reportClass(stored *appv1.AppService, pin class.Pin) *classReport {
	if pin.Class == "" {
		return nil
	}
	spec := pin.Revision.Spec()
	r := &classReport{ClassPin: appv1.ClassPin{Name: pin.Class, Revision: pin.Revision.ID}, FromOption: map[string]string{}}
	for _, option := range spec.Options {
		_, chosen := stored.Spec.ClassOptions[option.Name]
		r.Options = append(r.Options, choice{option.Name, map[bool]string{true: "on", false: "off"}[merge.IsOn(stored, option)], !chosen})
	}
	for _, parameter := range spec.Parameters {
		if value, given := stored.Spec.ClassParameters[parameter.Name]; given {
			r.Parameters = append(r.Parameters, choice{parameter.Name, value, false})
		} else if parameter.Default != nil {
			r.Parameters = append(r.Parameters, choice{parameter.Name, *parameter.Default, true})
		}
	}

	// A value comes from the last layer that has changed it.
	layers, _ := merge.Layers(stored, spec)
	own, companions := valuesOf(stored), map[string]string{}
	for i, layer := range layers {
		before := r.Values
		for _, companion := range layer.Companions {
			path := "companions[" + object.RefOf(companion).String() + "]"
			companions[path], r.FromOption[path] = `"`+*companion.APIVersion+`"`, layer.Option
		}
		r.Values = object.Merge(valuesOf(merge.Over(stored, layers[:i+1])), companions)
		for path, value := range r.Values {
			if before[path] != value {
				r.FromOption[path] = layer.Option
			}
		}
	}
	maps.DeleteFunc(r.Values, func(path, value string) bool { return own[path] == value })
	maps.DeleteFunc(r.FromOption, func(path, option string) bool { return option == "" || r.Values[path] == "" })
	return r
}

func valuesOf(app *appv1.AppService) map[string]string {
	spec, values := app.Spec.DeepCopy(), map[string]string{}
	// A merge may spell port out.
	spec.Port, spec.Ports = nil, appv1.Ports(spec.Port, spec.Ports)
	for i := range spec.Processes {
		p := &spec.Processes[i]
		p.Port, p.Ports = nil, appv1.Ports(p.Port, p.Ports)
	}
	flatten("spec", *object.Convert[any](spec), values)
	return values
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
			key := cmp.Or(takeKey(item), fmt.Sprint(i))
			if path == "spec.notify" {
				key = fmt.Sprint(item)
			} else if _, isObject := item.(map[string]any); !isObject {
				values[path] = string(object.Encode(document))
				return
			}
			flatten(path+"["+key+"]", item, values)
		}
	default:
		values[path] = string(object.Encode(document))
	}
}

// takeKey returns what a list's item is known by, or "". It removes that field if there are others.
func takeKey(item any) string {
	fields, _ := item.(map[string]any)
	for _, name := range []string{"mountPath", "name", "path", "topologyKey", "containerPort"} {
		if key, found := fields[name]; found {
			if len(fields) > 1 {
				delete(fields, name)
			}
			return fmt.Sprint(key)
		}
	}
	for _, name := range []string{"secretRef", "configMapRef"} {
		if source, isEnvFrom := fields[name].(map[string]any); isEnvFrom {
			return fmt.Sprint(source["name"])
		}
	}
	return ""
}

func (r *classReport) print(text *strings.Builder) {
	if r == nil {
		return
	}
	printChoices(text, "Options", r.Options, "%s %s")
	printChoices(text, "Parameters", r.Parameters, "%s=%q")
	fmt.Fprintf(text, "\nFrom class %s, revision %s:\n", r.Name, r.Revision)
	if r.printValues(text, ""); len(r.Values) == 0 {
		fmt.Fprintln(text, "  nothing that the app does not set itself")
	}
	for _, option := range r.Options {
		if slices.Contains(slices.Collect(maps.Values(r.FromOption)), option.Name) {
			fmt.Fprintf(text, "From its option %s:\n", terminal.Plain(option.Name))
			r.printValues(text, option.Name)
		}
	}
}

func (r *classReport) printValues(text *strings.Builder, option string) {
	for _, path := range slices.Sorted(maps.Keys(r.Values)) {
		if r.FromOption[path] == option {
			fmt.Fprintf(text, "  %s: %s\n", terminal.Plain(path), terminal.Shorten(r.Values[path]))
		}
	}
}

func printChoices(text *strings.Builder, title string, choices []choice, format string) {
	if len(choices) > 0 {
		fmt.Fprintf(text, "\n%s:\n", title)
	}
	for _, c := range choices {
		fmt.Fprintf(text, "  %s%s\n", terminal.Shorten(fmt.Sprintf(format, c.Name, c.Value)), map[bool]string{true: " (the class's default)"}[c.IsDefault])
	}
}
