package importer

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
)

// rendered returns the child that the operator would apply when app adopts the workload.
// It is empty if there is no such child.
func rendered[T any](c *conversion, app *appv1.AppService, name string) *T {
	return childOf[T](c.render(app), name)
}

func (c *conversion) render(app *appv1.AppService) map[object.Ref]object.Config {
	children, _ := renderAdopting(app, c.workload.typed)
	return children
}

// renderAdopting returns the children that the operator would apply when app adopts some objects.
func renderAdopting(app *appv1.AppService, live ...client.Object) (map[object.Ref]object.Config, error) {
	resolved := resolve.Resolve(app, nil)
	if resolved.Invalid != nil {
		return nil, resolved.Invalid
	}
	children := map[object.Ref]object.Config{}
	all, _ := preview.Render(resolved, object.NewSet(live...), nil)
	for _, child := range all {
		children[object.RefOf(child)] = child
	}
	return children, nil
}

func childOf[T any](children map[object.Ref]object.Config, name string) *T {
	return object.Convert[T](children[object.Ref{Kind: reflect.TypeFor[T]().Name(), Name: name}])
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

func same(a, b any) bool { return len(differences("", a, b)) == 0 }
