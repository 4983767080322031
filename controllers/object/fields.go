package object

import (
	"reflect"
	"strings"
)

// Override copies each field that own has to the field of the same name in the struct that into points to. An empty list counts.
func Override(into, own any) {
	for field, value := range reflect.ValueOf(own).Fields() {
		if !value.IsZero() {
			reflect.ValueOf(into).Elem().FieldByName(field.Name).Set(value)
		}
	}
}

// JSONName returns a field's name in JSON, or "" for one that is inlined.
func JSONName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// Field returns what an entry of omit.fields names in the structs that container and pod point to, or the zero Value.
func Field(container, pod any, path string) reflect.Value {
	of := reflect.ValueOf(container).Elem()
	name, inPod := strings.CutPrefix(path, "pod.")
	if inPod {
		of = reflect.ValueOf(pod).Elem()
	}
	for _, field := range reflect.VisibleFields(of.Type()) {
		if name != "" && JSONName(field) == name {
			return of.FieldByIndex(field.Index)
		}
	}
	return reflect.Value{}
}
