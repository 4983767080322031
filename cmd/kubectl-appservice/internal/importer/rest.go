package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"nebula.io/appservice-operator/controllers/object"
)

// rest returns the objects that did not move, as manifests that are safe to apply beside the AppServices.
func (in *input) rest() ([]*unstructured.Unstructured, []remark, error) {
	var rest []*unstructured.Unstructured
	var remarks []remark
	secrets := in.secretValues()
	for _, e := range in.all {
		if e.moved {
			continue
		}
		// The rest is of any kind, so it has no Go type.
		plain := &unstructured.Unstructured{}
		if err := utiljson.Unmarshal(e.JSON, &plain.Object); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", e.Object, err)
		}
		// The items of a list may lack their kind.
		plain.SetGroupVersionKind(e.GroupVersionKind())
		note := func(text string) { remarks = append(remarks, remark{text, itemOf(plain)}) }
		annotations, _, err := unstructured.NestedNullCoercingStringMap(plain.Object, "metadata", "annotations")
		if given, _, _ := unstructured.NestedFieldNoCopy(plain.Object, "metadata", "annotations"); given != nil && err != nil {
			return nil, nil, fmt.Errorf("%s: metadata.annotations: each value must be a string; put it in quotes", e.Object)
		}
		hook, live := hookOf(&metav1.ObjectMeta{Annotations: annotations}), plain.GetUID() != ""
		switch {
		case live && isMadeByCluster(plain):
			continue
		case hook.isAside():
			note("Not in the rest, as they are hooks only for a test, a failure, a rollback or the deletion")
			continue
		case (e.Kind == "Pod" || e.Kind == "Workflow") && hook.isHook(), e.Kind == "Job" && (live || e.Group() != batchv1.GroupName):
			note("Not in the rest, as applying them would run them again")
			continue
		case e.Kind == "Job":
			// Even one that is no hook would run again, if it has been deleted since or a tool replaces it.
			if err := unstructured.SetNestedField(plain.Object, true, "spec", "suspend"); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", e.Object, err)
			}
			if e.Name == "" {
				// Argo CD creates a hook that has no name, but kubectl cannot apply it.
				plain.SetName(strings.TrimRight(plain.GetGenerateName(), "-."))
				plain.SetGenerateName("")
			}
		case e.APIVersion == "v1" && e.Kind == "Secret" && e.Source != "":
			if err := secrets.takeLiveData(plain); err != nil {
				note(fmt.Sprintf("Not in the rest, as a file may hold other values than the cluster, whose own could not be read (%v); keep them yourself", err))
				continue
			}
		}
		in.removeMarks(plain)
		if live {
			removeClusterFields(plain)
		}
		rest = append(rest, plain)
	}
	// The stale values are known only once every Secret has been read.
	var safe []*unstructured.Unstructured
	for _, plain := range rest {
		if stale := secrets.staleIn(plain); len(stale) > 0 {
			remarks = append(remarks, remark{"Not in the rest, as they hold a value or a CA that goes with the file's Secret " + strings.Join(stale, " or ") +
				", and may not fit the cluster's; take them from the cluster", itemOf(plain)})
			continue
		}
		if plain.GetKind() == "Job" {
			remarks = append(remarks, remark{"Jobs that are suspended in the rest, so that applying it starts none, and stops any that still runs", itemOf(plain)})
		}
		safe = append(safe, plain)
	}
	return safe, remarks, nil
}

func itemOf(plain *unstructured.Unstructured) string {
	return plain.GetKind() + " " + cmp.Or(plain.GetName(), plain.GetGenerateName())
}

// removeMarks removes Helm's own labels and annotations, and those of Argo CD's hooks. Pod templates and selectors stay as they are.
func (in *input) removeMarks(plain *unstructured.Unstructured) {
	metadata, _ := plain.Object["metadata"].(map[string]any)
	for _, field := range []string{"labels", "annotations"} {
		keys, _ := metadata[field].(map[string]any)
		maps.DeleteFunc(keys, func(key string, value any) bool {
			isMark := strings.HasPrefix(key, argoHook) || strings.HasPrefix(key, helmPrefix) || strings.HasPrefix(key, "meta."+helmPrefix) || key == "app.kubernetes.io/managed-by" && value == "Helm"
			// A ServiceMonitor may select a Service by a mark, and a Service a pod.
			selected := field == "labels" && (in.monitoredBy.Has(key) && plain.GetKind() == "Service" || plain.GetKind() == "Pod")
			return isMark && !selected || key == corev1.LastAppliedConfigAnnotation
		})
		if len(keys) == 0 {
			delete(metadata, field)
		}
	}
}

// isMadeByCluster reports whether a live object would come back by itself, or is only a record.
func isMadeByCluster(live *unstructured.Unstructured) bool {
	secretType, _, _ := unstructured.NestedString(live.Object, "type")
	ref := object.Ref{Kind: live.GetKind(), Name: live.GetName()}
	return metav1.GetControllerOf(live) != nil ||
		slices.Contains([]string{"Event", "EndpointSlice", "Endpoints", "Lease", "PodMetrics"}, ref.Kind) && live.GetLabels()["app.kubernetes.io/managed-by"] != "Helm" ||
		ref == object.Ref{Kind: "ServiceAccount", Name: "default"} || ref == object.Ref{Kind: "ConfigMap", Name: "kube-root-ca.crt"} ||
		strings.HasPrefix(ref.Name, "sh.helm.release.") || secretType == string(corev1.SecretTypeServiceAccountToken)
}

// removeClusterFields removes what one cluster wrote into an object, and another would refuse.
func removeClusterFields(live *unstructured.Unstructured) {
	if live.GetAPIVersion() == "v1" && live.GetKind() == "Service" {
		service := object.Convert[corev1.Service](live)
		dropAllocated(service)
		live.Object["spec"] = *object.Convert[map[string]any](service.Spec)
	}
	if live.GetKind() == "PersistentVolumeClaim" && live.GetAnnotations()["pv.kubernetes.io/bound-by-controller"] != "" {
		unstructured.RemoveNestedField(live.Object, "spec", "volumeName")
	}
	annotations := live.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return strings.HasPrefix(key, "pv.kubernetes.io/") || strings.HasPrefix(key, "volume.kubernetes.io/") || strings.HasPrefix(key, "deployment.kubernetes.io/")
	})
	live.SetAnnotations(without(annotations, nil))
	delete(live.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "ownerReferences", "finalizers"} {
		unstructured.RemoveNestedField(live.Object, "metadata", field)
	}
}
