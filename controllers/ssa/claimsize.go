package ssa

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
)

// withAcceptedSize returns config, unless that lowers a claim's request and the API server refuses to. It then
// has the live request. Lowering depends on a feature gate, so only a dry run can tell.
func (a *Applier) withAcceptedSize(ctx context.Context, config object.Config, live client.Object) object.Config {
	claim, isClaim := live.(*corev1.PersistentVolumeClaim)
	if !isClaim {
		return config
	}
	kept := object.Convert[corev1ac.PersistentVolumeClaimApplyConfiguration](config)
	requests, liveSize := *kept.Spec.Resources.Requests, *claim.Spec.Resources.Requests.Storage()
	if requests.Storage().Cmp(liveSize) >= 0 {
		return config
	}
	_, err := a.send(ctx, request{config: config}, live, client.DryRunAll)
	if !apierrors.IsInvalid(err) && !apierrors.IsForbidden(err) && !apierrors.IsBadRequest(err) {
		return config
	}
	requests[corev1.ResourceStorage] = liveSize
	return kept
}
