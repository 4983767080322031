package ssa

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
)

// An apply removes fields, and never objects. So a child that is no longer wanted is deleted.

// Unwanted returns the children that are not kept, and that a manager may delete. A copy
// that someone has made of a child has its labels, but was never applied by that manager.
func Unwanted(children object.Set, keep object.Keep, manager string) []client.Object {
	var unwanted []client.Object
	for _, ref := range children.Refs() {
		if live := children[ref]; keep[ref] == "" && !NeverApplied(live, manager) && live.GetDeletionTimestamp() == nil {
			unwanted = append(unwanted, live)
		}
	}
	return unwanted
}

// Prune deletes children as they were observed. One that has changed since is a conflict.
func (a *Applier) Prune(ctx context.Context, unwanted []client.Object) object.Results {
	var results object.Results
	for _, live := range unwanted {
		result, blocked := a.check(object.LiveRef(live))
		if !blocked || result.Action == object.Skipped {
			result = a.delete(ctx, live)
		}
		results = append(results, a.note(result))
	}
	return results
}

func (a *Applier) delete(ctx context.Context, live client.Object) object.Result {
	result := object.Result{Ref: object.LiveRef(live), Before: live, Live: live}
	// Both policies delete the child's dependents. Orphaning them is not safe, because
	// another Deployment could adopt an orphaned ReplicaSet.
	policy := metav1.DeletePropagationBackground
	if kind, _ := a.Kinds.Of(result.Ref); kind.ForegroundDelete {
		policy = metav1.DeletePropagationForeground
	}
	err := a.Client.Delete(ctx, live, client.PropagationPolicy(policy),
		client.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())})
	if client.IgnoreNotFound(err) != nil {
		return failed(result, err)
	}
	a.Memo.forget(result.Ref)
	result.Action, result.Live = object.Deleted, nil
	return result
}

// DeleteOther deletes an object that is not a child. A newer object with the same name is left alone.
func (a *Applier) DeleteOther(ctx context.Context, live client.Object) (deleted bool, err error) {
	if a.Halted {
		return false, nil
	}
	err = a.Client.Delete(ctx, live, client.Preconditions{UID: new(live.GetUID())})
	return err == nil, ignoreConflictOrNotFound(err)
}
