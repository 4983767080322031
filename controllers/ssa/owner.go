package ssa

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// ApplyStatus applies the owner's status. The config must be complete, because an apply
// removes the fields of ours that it leaves out.
func (a *Applier) ApplyStatus(ctx context.Context, config object.Config) object.Result {
	return a.noteOwner(a.apply(ctx, newRequest(config, "status"), a.Owner))
}

// ApplyMetadata applies our annotations of the owner, and our finalizer if config has it.
// An owner that has and needs neither costs no request.
func (a *Applier) ApplyMetadata(ctx context.Context, config object.Config, finalizer string) object.Result {
	result := object.Result{Ref: object.RefOf(config), Action: object.Unchanged, Before: a.Owner, Live: a.Owner}
	metadata, against := object.Metadata(config), a.Owner
	switch has := slices.Contains(a.Owner.GetFinalizers(), finalizer); {
	case a.Halted, !has && len(metadata.Finalizers)+len(metadata.Annotations) == 0:
		return result
	case has && len(metadata.Finalizers) == 0:
		// After a restore from a backup the finalizer is the restoring tool's, and our apply would leave it.
		var err error
		if against, err = a.moveFields(ctx, config, a.Owner, ownership.Finalizer(finalizer)); err != nil {
			return a.noteOwner(failed(result, err))
		}
	}
	return a.noteOwner(a.apply(ctx, newRequest(config, ""), against))
}

// OrphanChildren asks the garbage collector to remove the owner references from the children of
// an owner that is being deleted. Deleting again changes the policy of the deletion that is under way.
func (a *Applier) OrphanChildren(ctx context.Context) error {
	return ignoreConflictOrNotFound(a.Client.Delete(ctx, a.Owner,
		client.PropagationPolicy(metav1.DeletePropagationOrphan), client.Preconditions{UID: new(a.Owner.GetUID())}))
}

// noteOwner takes an owner that is gone for one that has changed.
func (a *Applier) noteOwner(result object.Result) object.Result {
	if apierrors.IsNotFound(result.Err) {
		result.Action = object.Conflict
	}
	return a.note(result)
}
