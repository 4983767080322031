package importer

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/render"
)

// rendered returns the child that the operator would apply for app, on meeting
// the Deployment. It is empty if there is no such child.
func rendered[T any](c *conversion, app *appv1.AppService, name string) *T {
	want := object.Ref{Kind: reflect.TypeFor[T]().Name(), Name: name}
	for _, child := range render.Objects(render.Input{App: app, Live: object.NewSet(c.deployment.typed)}) {
		if object.RefOf(child) == want {
			return object.Convert[T](child)
		}
	}
	return new(T)
}

func cannotExpress(e *entry, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s: an AppService cannot express this; remove it, or keep this app as it is", e.Object, strings.Join(paths, ", "))
}

// differences returns the paths at which two values' JSON differs.
func differences(path string, a, b any) []string {
	return differingPaths(path, *object.Convert[any](a), *object.Convert[any](b))
}

func differingPaths(path string, a, b any) []string {
	var paths []string
	fieldsA, isObjectA := a.(map[string]any)
	fieldsB, isObjectB := b.(map[string]any)
	itemsA, isListA := a.([]any)
	itemsB, isListB := b.([]any)
	switch {
	case isObjectA && isObjectB:
		both := maps.Clone(fieldsA)
		maps.Copy(both, fieldsB)
		for _, name := range slices.Sorted(maps.Keys(both)) {
			paths = append(paths, differingPaths(path+"."+name, fieldsA[name], fieldsB[name])...)
		}
	case isListA && isListB && len(itemsA) == len(itemsB):
		for i := range itemsA {
			paths = append(paths, differingPaths(fmt.Sprintf("%s[%d]", path, i), itemsA[i], itemsB[i])...)
		}
	case !reflect.DeepEqual(a, b):
		paths = []string{path}
	}
	return paths
}
