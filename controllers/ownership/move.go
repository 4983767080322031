package ownership

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v4/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v4/value"
)

// Inherited returns the fields that manager takes over when it adopts live: the fields of
// each earlier manager that it replaces, except for their ControllerKeys. It replaces
// those that own any field that it sets itself, which leaves out, for example, a sidecar
// injector. preview is the result of a dry run of manager's apply.
// Of a claim, it inherits only the Collectors.
func Inherited(live, preview metav1.Object, manager string) Fields {
	if claim, isClaim := live.(*corev1.PersistentVolumeClaim); isClaim {
		return collectorFields(claim)
	}
	ours := appliedFields(preview, manager).Leaves()
	inherited := fieldpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		theirs := Of(entry).set
		if entry.Subresource == "" && !theirs.Leaves().Intersection(ours).Empty() {
			inherited = inherited.Union(theirs)
		}
	}
	// A pod template's own name has no effect, yet removing it would restart the pods.
	template := path(nil).field("spec", "template", "metadata")
	keepInPlace := fieldpath.NewSet(template.field("name").elements(), template.field("generateName").elements(), template.field("namespace").elements())
	return Fields{inherited.Difference(keepInPlace).Difference(controllerMetadata(live))}
}

// Field returns the field set that holds the field at a path of field names.
func Field(names ...string) Fields {
	return Fields{fieldpath.NewSet(path(nil).field(names...).elements())}
}

// Finalizer returns the field set that holds one item of metadata.finalizers.
func Finalizer(name string) Fields {
	item := fieldpath.PathElement{Value: new(value.NewValueInterface(name))}
	return Fields{fieldpath.NewSet(append(path(nil).field("metadata", "finalizers").elements(), item))}
}

// Labels returns the field set that holds some keys of metadata.labels.
func Labels(keys ...string) Fields {
	set := fieldpath.NewSet()
	for _, key := range keys {
		set.Insert(path(nil).field("metadata", "labels", key).elements())
	}
	return Fields{set}
}

// Exclusive reports whether manager is already the only owner of all of fields.
func Exclusive(live metav1.Object, fields Fields, manager string) bool {
	for _, entry := range live.GetManagedFields() {
		if !isApplyBy(entry, manager, "") && !Of(entry).set.Intersection(fields.set).Empty() {
			return false
		}
	}
	return fields.set.Difference(appliedFields(live, manager)).Empty()
}

// Move returns live's managedFields, rewritten so that manager is the only owner of
// fields. Its next apply then removes those of them that it leaves out.
func Move(live metav1.Object, fields Fields, manager, apiVersion string) (entries []metav1.ManagedFieldsEntry) {
	ours := metav1.ManagedFieldsEntry{
		Manager: manager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: apiVersion,
		FieldsType: "FieldsV1", Time: new(metav1.Now()),
	}
	keep := func(entry metav1.ManagedFieldsEntry, set *fieldpath.Set) {
		if entry.FieldsV1 = encode(set); !set.Empty() {
			entries = append(entries, entry)
		}
	}
	for _, entry := range live.GetManagedFields() {
		if !isApplyBy(entry, manager, "") {
			keep(entry, Of(entry).set.Difference(fields.set))
		}
	}
	keep(ours, appliedFields(live, manager).Union(fields.set))
	return entries
}

// within returns the roots themselves and every owned field inside them.
func within(live metav1.Object, roots []path) Fields {
	set := fieldpath.NewSet()
	for _, root := range roots {
		set.Insert(root.elements())
	}
	for _, entry := range live.GetManagedFields() {
		Of(entry).set.Iterate(func(field fieldpath.Path) {
			inside := func(root path) bool { return len(field) > len(root) && field[:len(root)].Equals(root.elements()) }
			if slices.ContainsFunc(roots, inside) {
				set.Insert(field.Copy())
			}
		})
	}
	return Fields{set}
}

// path builds a fieldpath.Path without sharing memory between branches.
type path fieldpath.Path

func (p path) field(names ...string) path {
	for _, name := range names {
		p = append(slices.Clip(p), fieldpath.PathElement{FieldName: &name})
	}
	return p
}

// item selects a list's item by alternating key names and values.
func (p path) item(keysAndValues ...any) path {
	return append(slices.Clip(p), fieldpath.PathElement{Key: fieldpath.KeyByFields(keysAndValues...)})
}

func (p path) elements() fieldpath.Path { return fieldpath.Path(p) }
