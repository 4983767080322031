package previews

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// helmManager is Helm's field manager. Like kubectl, Helm removes a field that its manifest no longer has.
const helmManager = "helm"

// intent is the part of an object that is compared.
type intent struct {
	Spec json.RawMessage `json:"spec,omitempty"`
}

func intentOf(document any) *intent { return object.Convert[intent](document) }

// dryRunApply returns an object as its file's spec would leave it, if that is applied in the way that the
// object was applied before. Each way keeps the fields that others have set.
func dryRunApply[T client.Object](ctx context.Context, s *connection.Session, written T, file json.RawMessage) (after T, change object.Result, err error) {
	kind := appv1.SchemeGroupVersion.WithKind(object.LiveRef(written).Kind)
	live := kinds.New(kind)
	if err := s.Get(ctx, client.ObjectKeyFromObject(written), live); apierrors.IsNotFound(err) {
		after, _ = written.DeepCopyObject().(T)
		after.SetResourceVersion("")
		after.SetManagedFields(nil)
		err = s.Create(ctx, after, client.DryRunAll)
		// The Go type has dropped any false that the file gives, and these still tell of it.
		after.SetManagedFields(written.GetManagedFields())
		return after, object.Result{Ref: object.LiveRef(after), Live: after}, err
	} else if err != nil {
		return after, change, err
	}
	after, _ = kinds.New(kind).(T)
	after.SetNamespace(live.GetNamespace())
	after.SetName(live.GetName())
	if manager := serverSideApplier(live); manager != "" {
		err = applyServerSide(ctx, s, live, manager, file, after)
	} else {
		err = applyClientSide(ctx, s, live, file, after)
	}
	return after, object.Result{Ref: object.LiveRef(live), Before: live, Live: after}, err
}

// serverSideApplier returns the manager that has applied the most of the spec, or "" if the object is not applied server-side.
func serverSideApplier(live client.Object) (manager string) {
	if live.GetAnnotations()[corev1.LastAppliedConfigAnnotation] != "" {
		return ""
	}
	most := 0
	for _, entry := range live.GetManagedFields() {
		// The operator and the plugin set single fields, and apply nobody's file.
		if entry.Operation != metav1.ManagedFieldsOperationApply || entry.Subresource != "" || strings.HasPrefix(entry.Manager, "appservice-") {
			continue
		}
		if inSpec := slices.DeleteFunc(ownership.Of(entry).Paths(), func(path string) bool { return !strings.HasPrefix(path, "spec.") }); len(inSpec) > most {
			manager, most = entry.Manager, len(inSpec)
		}
	}
	return manager
}

func applyServerSide(ctx context.Context, s *connection.Session, live client.Object, manager string, file json.RawMessage, after client.Object) error {
	// The manager's labels and annotations are repeated, as its tool may add some that the file lacks.
	owned, err := ownership.Extract(live, manager)
	if err != nil {
		return err
	}
	request := &unstructured.Unstructured{Object: map[string]any{"metadata": cmp.Or[any](owned["metadata"], map[string]any{}), "spec": intentOf(file).Spec}}
	request.SetGroupVersionKind(appv1.SchemeGroupVersion.WithKind(object.LiveRef(live).Kind))
	request.SetNamespace(live.GetNamespace())
	request.SetName(live.GetName())
	body, err := manifest.ToYAML(request.Object)
	if err != nil {
		return err
	}
	patch := client.RawPatch(types.ApplyYAMLPatchType, body)
	err = s.Patch(ctx, after, patch, client.DryRunAll, client.FieldOwner(manager))
	if apierrors.IsConflict(err) {
		s.Terminal.Remark("%s: kubectl would need --force-conflicts: %v", live.GetName(), err)
		return s.Patch(ctx, after, patch, client.DryRunAll, client.FieldOwner(manager), client.ForceOwnership)
	}
	return err
}

// applyClientSide makes a three-way merge of the last applied spec, the file's and the live one.
func applyClientSide(ctx context.Context, s *connection.Session, live client.Object, file json.RawMessage, after client.Object) error {
	earlier, err := lastApplied(live)
	if err != nil {
		return err
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(object.Encode(intentOf(earlier)), object.Encode(intentOf(file)), object.Encode(intentOf(live)))
	if err != nil {
		return err
	}
	return s.Patch(ctx, after, client.RawPatch(types.MergePatchType, patch), client.DryRunAll)
}

// lastApplied returns what kubectl has recorded, or else the fields that Helm has set. From any other object an apply removes nothing.
func lastApplied(live client.Object) (earlier map[string]any, _ error) {
	if recorded := live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]; recorded != "" {
		if json.Unmarshal([]byte(recorded), &earlier) != nil {
			return nil, fmt.Errorf("the live object's %s is not JSON", corev1.LastAppliedConfigAnnotation)
		}
		return earlier, nil
	}
	// Extract reads only the entry of an apply.
	asApplied, _ := live.DeepCopyObject().(client.Object)
	entries := asApplied.GetManagedFields()
	for i := range entries {
		entries[i].Operation = metav1.ManagedFieldsOperationApply
	}
	asApplied.SetManagedFields(entries)
	return ownership.Extract(asApplied, helmManager)
}
