package observe

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/internal/adoption"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/watch"
)

// An adopted StatefulSet may have left claims to the garbage collector. Those lack our label, and so are not in
// the cache. This file finds them, so that the pass applies them, which removes their owners.

const claimKind = "PersistentVolumeClaim"

func (o *Observer) statefulSet() *appsv1.StatefulSet {
	return object.Get[*appsv1.StatefulSet](o.Children, o.Stored.WorkloadName())
}

// findCollectableClaims adds those claims to the children. They are applied only once the StatefulSet is a child too.
func (o *Observer) findCollectableClaims(ctx context.Context) error {
	if set := o.statefulSet(); o.Stored.Spec.WorkloadKind() != appv1.WorkloadStatefulSet || set != nil && len(set.Spec.VolumeClaimTemplates) == 0 {
		return nil
	}
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(claimKind + "List"))
	all, err := watch.List[client.Object](ctx, o.API, list, client.InNamespace(o.Stored.Namespace))
	if err != nil {
		return fmt.Errorf("looking for the StatefulSet's claims: %w", err)
	}
	for _, claim := range all {
		if !adoption.IsCollectableClaim(o.Stored, claim) {
			continue
		}
		ref := object.Ref{Kind: claimKind, Name: claim.GetName()}
		live, err := o.read(ctx, ref)
		if err != nil {
			return err
		}
		o.Children = o.Children.With(object.Results{{Ref: ref, Live: live}})
	}
	return nil
}

// claimsAreSafe reports whether the StatefulSet retains its claims, and the pass has left none of them to be collected.
func (o *Observer) claimsAreSafe() bool {
	set := o.statefulSet()
	if set == nil || !ownership.Owns(set, appv1.FieldManager, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") {
		return false
	}
	for ref := range o.Unwritable {
		if ref.Kind == claimKind {
			return false
		}
	}
	return !slices.ContainsFunc(object.All[*corev1.PersistentVolumeClaim](o.Children), func(claim *corev1.PersistentVolumeClaim) bool {
		return adoption.IsCollectableClaim(o.Stored, claim)
	})
}
