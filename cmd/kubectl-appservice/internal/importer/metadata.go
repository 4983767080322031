package importer

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

var (
	// systemKeys are the prefixes of keys that Kubernetes and the operator write. They are
	// left out without a remark.
	systemKeys = []string{corev1.LastAppliedConfigAnnotation, "deployment.kubernetes.io/", appsv1.DeprecatedTemplateGeneration, operatorPrefix}
	// trackingKeys are the prefixes of keys by which Helm, Argo CD and Flux recognize
	// their objects. If they stayed, those tools could still change or prune the object.
	trackingKeys = []string{
		"meta.helm.sh/", "helm.sh/chart", "app.kubernetes.io/managed-by",
		"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance", argoHook,
		"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name",
	}
)

// userMetadata returns the labels and annotations to copy into the AppService, and adds a
// remark for the metadata that it leaves out.
func (c *conversion) userMetadata(e *entry, object metav1.Object) (labels, annotations map[string]string) {
	labels, labelMarks := c.withoutToolKeys(object.GetLabels())
	annotations, annotationMarks := c.withoutToolKeys(object.GetAnnotations())
	// Without one of these marks, a ServiceMonitor would lose the Service.
	labelMarks = slices.DeleteFunc(labelMarks, func(key string) bool {
		needed := e.Kind == "Service" && c.monitoredBy.Has(key)
		if needed {
			labels = merged(labels, map[string]string{key: object.GetLabels()[key]})
		}
		return needed
	})
	labels, labelsLeft := withoutControllerKeys(labels, object, "metadata", "labels")
	annotations, annotationsLeft := withoutControllerKeys(annotations, object, "metadata", "annotations")
	c.remarkControllerKeys(e, "", labelsLeft, annotationsLeft)
	if keys := keysOfUnknownOrigin(object, labels, annotations); len(keys) > 0 {
		c.remark("%s: has no managedFields to show whether a controller owns %s; import from the cluster, or save it with --show-managed-fields",
			e.Object, strings.Join(keys, ", "))
	}
	for _, mark := range slices.Concat(labelMarks, annotationMarks) {
		c.remarkOnce("Left out the old tool's marks", mark)
	}
	if finalizers := object.GetFinalizers(); len(finalizers) > 0 && object.GetUID() == "" {
		c.remark("%s: left out metadata.finalizers, which are their controllers' to set: %s", e.Object, strings.Join(finalizers, ", "))
	}
	for _, owner := range object.GetOwnerReferences() {
		c.remark("%s: left out its owner reference to %s %s", e.Object, owner.Kind, owner.Name)
	}
	return labels, annotations
}

// withoutControllerKeys removes from all the keys that a controller owns in the object's
// map at path. If the AppService held them, the operator would revert that controller's
// updates. It also returns the removed keys, each with its field manager.
func withoutControllerKeys(all map[string]string, object metav1.Object, path ...string) (kept map[string]string, removed []string) {
	kept = maps.Clone(all)
	for key, manager := range ownership.ControllerKeys(object, path...) {
		if _, found := kept[key]; found {
			delete(kept, key)
			removed = append(removed, key+" ("+manager+")")
		}
	}
	slices.Sort(removed)
	return without(kept, nil), removed
}

func (c *conversion) remarkControllerKeys(e *entry, where string, labels, annotations []string) {
	if keys := slices.Concat(labels, annotations); len(keys) > 0 {
		c.remark("%s: left out %slabels and annotations that stay with their controllers: %s", e.Object, where, strings.Join(keys, ", "))
	}
}

// keysOfUnknownOrigin returns the keys that a controller may own, in an object that was
// saved from a cluster without its managedFields, as `kubectl get -o yaml` does.
func keysOfUnknownOrigin(object metav1.Object, labels, annotations map[string]string) []string {
	if object.GetUID() == "" || len(object.GetManagedFields()) > 0 {
		return nil
	}
	keys := slices.Concat(slices.Sorted(maps.Keys(labels)), slices.Sorted(maps.Keys(annotations)))
	return slices.DeleteFunc(keys, func(key string) bool { return wasDeclared(object, key) })
}

func (in *input) withoutToolKeys(all map[string]string) (kept map[string]string, marks []string) {
	kept = maps.Clone(all)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		starts := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
		if slices.ContainsFunc(trackingKeys, starts) || starts(helmPrefix) {
			marks = append(marks, key)
		} else if !slices.ContainsFunc(systemKeys, starts) {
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

func withoutKeys(all map[string]string, keys []string) map[string]string {
	return without(object.WithoutKeys(all, keys), nil)
}

// merged returns the union of maps, in which later ones win, or nil if it is empty.
func merged(all ...map[string]string) map[string]string { return without(object.Merge(all...), nil) }

func isFromHelm(object metav1.Object) bool {
	labels := object.GetLabels()
	return labels["app.kubernetes.io/managed-by"] == "Helm" || labels["heritage"] == "Helm" || labels["helm.sh/chart"] != "" ||
		object.GetAnnotations()["meta.helm.sh/release-name"] != ""
}

// wasDeclared reports whether the object's author set a field of that name, as opposed to
// the cluster. That is true of every field in a manifest that was not exported from a
// cluster.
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
