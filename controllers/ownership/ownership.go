// Package ownership reads and rewrites metadata.managedFields, the API server's
// record of which manager set which field.
package ownership

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/structured-merge-diff/v4/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v4/value"

	"nebula.io/appservice-operator/controllers/object"
)

// Fields is a set of fields of one object.
type Fields struct{ set *fieldpath.Set }

// Of returns the fields that a managedFields entry owns. An entry that cannot be parsed
// owns nothing, as in the API server.
func Of(entry metav1.ManagedFieldsEntry) Fields {
	set := fieldpath.NewSet()
	if entry.FieldsV1 != nil && set.FromJSON(entry.FieldsV1.GetRawReader()) != nil {
		set = fieldpath.NewSet()
	}
	return Fields{set}
}

// Paths lists the fields, leaving out those inside another listed field.
func (f Fields) Paths() []string {
	var all []fieldpath.Path
	f.set.Iterate(func(path fieldpath.Path) { all = append(all, path.Copy()) })
	slices.SortFunc(all, fieldpath.Path.Compare)
	var paths []string
	var last fieldpath.Path
	for _, path := range all {
		if last != nil && len(path) > len(last) && path[:len(last)].Equals(last) {
			continue
		}
		last = path
		paths = append(paths, format(path))
	}
	return paths
}

// Empty reports whether there are no fields.
func (f Fields) Empty() bool { return f.set == nil || f.set.Empty() }

// Has reports whether the field at a path of field names is among them.
func (f Fields) Has(names ...string) bool {
	return f.set != nil && f.set.Has(path(nil).field(names...).elements())
}

func format(path fieldpath.Path) string {
	return strings.TrimPrefix(strings.ReplaceAll(path.String(), `"`, ""), ".")
}

// Applied returns manager's apply entry for a subresource ("" for the object
// itself), or nil.
func Applied(live metav1.Object, manager, subresource string) *metav1.ManagedFieldsEntry {
	entries := live.GetManagedFields()
	for i := range entries {
		if isApplyBy(entries[i], manager, subresource) {
			return &entries[i]
		}
	}
	return nil
}

func isApplyBy(entry metav1.ManagedFieldsEntry, manager, subresource string) bool {
	return entry.Manager == manager && entry.Operation == metav1.ManagedFieldsOperationApply &&
		entry.Subresource == subresource
}

func appliedFields(live metav1.Object, manager string) *fieldpath.Set {
	if entry := Applied(live, manager, ""); entry != nil {
		return Of(*entry).set
	}
	return fieldpath.NewSet()
}

// Owns reports whether manager applied the field at a path of field names.
func Owns(live metav1.Object, manager string, names ...string) bool {
	return Fields{appliedFields(live, manager)}.Has(names...)
}

// TakenBack compares an object before and after manager's apply, and returns the edits by
// others that the apply reverted. repeated says that the apply was identical to the
// previous one. In that case a field that manager owns only afterwards must have been
// removed by someone in between.
func TakenBack(before, after metav1.Object, manager string, repeated bool) []object.Change {
	var changes []object.Change
	var gained *fieldpath.Set
	if repeated {
		gained = appliedFields(after, manager).Difference(appliedFields(before, manager))
	}
	for _, entry := range before.GetManagedFields() {
		if isApplyBy(entry, manager, "") || entry.Subresource == "status" {
			continue
		}
		lost := Of(entry).set.Difference(remaining(after, entry))
		if lost.Empty() {
			continue
		}
		changes = append(changes, object.Change{Manager: entry.Manager, Fields: Fields{lost}.Paths()})
	}
	if len(changes) == 0 && gained != nil && !gained.Empty() {
		changes = append(changes, object.Change{Fields: Fields{gained}.Paths()})
	}
	return changes
}

// remaining returns what the manager of an earlier entry owns in live.
func remaining(live metav1.Object, earlier metav1.ManagedFieldsEntry) *fieldpath.Set {
	for _, entry := range live.GetManagedFields() {
		if entry.Manager == earlier.Manager && entry.Operation == earlier.Operation &&
			entry.Subresource == earlier.Subresource && entry.APIVersion == earlier.APIVersion {
			return Of(entry).set
		}
	}
	return fieldpath.NewSet()
}

// OfAll returns the fields of an object that any manager has set, even to false or to an empty value.
func OfAll(live metav1.Object) Fields {
	set := fieldpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		if entry.Subresource != "status" {
			set = set.Union(Of(entry).set)
		}
	}
	return Fields{set}
}

// OfDocument returns the fields that a document has.
func OfDocument(document map[string]any) Fields {
	return Fields{fieldpath.SetFromValue(value.NewValueInterface(document))}
}

// Below returns the fields under one, relative to it.
func (f Fields) Below(name string) Fields {
	if f.set == nil {
		return f
	}
	return Fields{below(f.set, name)}
}

// Entry returns the managedFields entry of a manager that has applied a document.
func Entry(manager string, document map[string]any) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationApply, FieldsType: "FieldsV1", FieldsV1: encode(OfDocument(document).set)}
}

// encode cannot fail, as the keys in a set have all come from JSON.
func encode(set *fieldpath.Set) *metav1.FieldsV1 {
	encoded, err := set.ToJSON()
	utilruntime.Must(err)
	return metav1.NewFieldsV1(string(encoded))
}

// LastManager returns the field manager that has last written a field, or any below it, or "" if none has.
func LastManager(live metav1.Object, names ...string) (manager string) {
	var last time.Time
	for _, entry := range live.GetManagedFields() {
		fields, at := Of(entry), ptr.Deref(entry.Time, metav1.Time{}).Time
		if entry.Subresource == "" && !at.Before(last) && (fields.Has(names...) || !below(fields.set, names...).Empty()) {
			manager, last = entry.Manager, at
		}
	}
	return manager
}
