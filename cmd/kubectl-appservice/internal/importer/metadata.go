package importer

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	// bookkeeping is what the cluster itself writes; leaving it out is no news.
	bookkeeping = []string{corev1.LastAppliedConfigAnnotation, "deployment.kubernetes.io/", "app.nebula.io/"}
	// toolMarks would tell the old tool that the object is still its own, to change or to prune.
	toolMarks = []string{
		"meta.helm.sh/", "helm.sh/chart", "app.kubernetes.io/managed-by",
		"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance",
		"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name",
	}
)

// ownMetadata returns the labels and annotations that are the object's own, and
// remarks on those that it leaves out.
func (c *conversion) ownMetadata(e *entry, object metav1.Object) (labels, annotations map[string]string) {
	labels, labelMarks := withoutToolKeys(object.GetLabels())
	annotations, annotationMarks := withoutToolKeys(object.GetAnnotations())
	if marks := slices.Concat(labelMarks, annotationMarks); len(marks) > 0 {
		c.remark("%s: left out the old tool's marks: %s", e.Object, strings.Join(marks, ", "))
	}
	if finalizers := object.GetFinalizers(); len(finalizers) > 0 && object.GetUID() == "" {
		c.remark("%s: left out metadata.finalizers, which are their controllers' to set: %s", e.Object, strings.Join(finalizers, ", "))
	}
	for _, owner := range object.GetOwnerReferences() {
		c.remark("%s: left out its owner reference to %s %s", e.Object, owner.Kind, owner.Name)
	}
	return labels, annotations
}

func withoutToolKeys(all map[string]string) (kept map[string]string, marks []string) {
	kept = maps.Clone(all)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		starts := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
		if slices.ContainsFunc(toolMarks, starts) {
			marks = append(marks, key)
		} else if !slices.ContainsFunc(bookkeeping, starts) {
			continue
		}
		delete(kept, key)
	}
	return without(kept, nil), marks
}

// without returns the entries of all that covered lacks, or nil if there are none.
func without(all, covered map[string]string) map[string]string {
	rest := maps.Clone(all)
	maps.DeleteFunc(rest, func(key, value string) bool { other, found := covered[key]; return found && other == value })
	if len(rest) == 0 {
		return nil
	}
	return rest
}

func isFromHelm(object metav1.Object) bool {
	labels := object.GetLabels()
	return labels["app.kubernetes.io/managed-by"] == "Helm" || labels["heritage"] == "Helm" || labels["helm.sh/chart"] != "" ||
		object.GetAnnotations()["meta.helm.sh/release-name"] != ""
}

// wasDeclared reports whether a field of that name came from the object's author,
// not from the cluster. In a file that was not read from a cluster, all did.
func wasDeclared(object metav1.Object, field string) bool {
	created := object.GetCreationTimestamp()
	readFromCluster := object.GetUID() != "" || object.GetResourceVersion() != "" || !created.IsZero()
	return !readFromCluster || strings.Contains(declaration(object), field+`"`)
}

// declaration returns the JSON that records what an object's author wrote: the
// last client-side apply, and the fields of the manager that set its selector.
func declaration(object metav1.Object) string {
	records := []string{object.GetAnnotations()[corev1.LastAppliedConfigAnnotation]}
	for _, entry := range object.GetManagedFields() {
		if entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.GetRawString(), `"f:selector"`) {
			records = append(records, entry.FieldsV1.GetRawString())
		}
	}
	return strings.Join(records, "")
}
