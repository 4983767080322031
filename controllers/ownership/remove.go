package ownership

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v4/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v4/value"
)

// RemoveInherited does to an object's JSON what manager's apply will do once it
// has inherited fields: it removes those that nobody else holds and that manager,
// by preview, a dry run of that apply, does not mention.
func RemoveInherited(document any, inherited Fields, preview metav1.Object, manager string) {
	held := appliedFields(preview, manager)
	for _, entry := range preview.GetManagedFields() {
		held = held.Union(Of(entry).set.Difference(inherited.set))
	}
	inherited.set.Iterate(func(field fieldpath.Path) {
		inside := held
		for _, element := range field {
			inside = inside.WithPrefix(element)
		}
		if !held.Has(field) && inside.Empty() {
			remove(document, field)
		}
	})
}

// remove returns node without a field, and whether that has emptied it.
func remove(node any, field fieldpath.Path) (rest any, emptied bool) {
	if len(field) == 0 {
		return nil, true
	}
	switch node := node.(type) {
	case map[string]any:
		if name := field[0].FieldName; name != nil && node[*name] != nil {
			if node[*name], emptied = remove(node[*name], field[1:]); emptied {
				delete(node, *name)
			}
			return node, len(node) == 0
		}
	case []any:
		if i := slices.IndexFunc(node, func(item any) bool { return selects(field[0], item) }); i >= 0 {
			if node[i], emptied = remove(node[i], field[1:]); emptied {
				node = slices.Delete(node, i, i+1)
			}
			return node, len(node) == 0
		}
	}
	return node, false
}

func selects(element fieldpath.PathElement, item any) bool {
	if element.Value != nil {
		return value.Equals(*element.Value, value.NewValueInterface(item))
	}
	fields, isObject := item.(map[string]any)
	return isObject && element.Key != nil && !slices.ContainsFunc(*element.Key, func(key value.Field) bool {
		return !value.Equals(key.Value, value.NewValueInterface(fields[key.Name]))
	})
}
