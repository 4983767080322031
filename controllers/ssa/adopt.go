package ssa

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// NeverApplied reports whether live exists, and a manager has never applied it.
func NeverApplied(live client.Object, manager string) bool {
	return live != nil && ownership.Applied(live, manager, "") == nil
}

// inherits reports whether an apply takes fields from an object's earlier managers. That of an object with data
// may be the controller that bound it to the data, so it loses only the owners that would have it deleted.
func (a *Applier) inherits(live client.Object) bool {
	if live == nil {
		return false
	}
	if kind, _ := a.Kinds.Of(object.LiveRef(live)); kind.HoldsData {
		return len(ownership.Collectors(live)) > 0
	}
	return NeverApplied(live, a.Manager)
}

// adopt moves the fields of an object's earlier managers to ours. Otherwise those managers
// would still own them, and a field that a later apply leaves out would not be removed.
func (a *Applier) adopt(ctx context.Context, r request, live client.Object) (client.Object, error) {
	against := live
	merged, err := a.send(ctx, r, against, client.DryRunAll)
	if apierrors.IsInvalid(err) {
		if against, err = a.unblock(ctx, r, live, err); err == nil {
			merged, err = a.send(ctx, r, against, client.DryRunAll)
		}
	}
	if err != nil {
		return nil, err
	}
	return a.moveFields(ctx, r.config, against, ownership.Inherited(live, merged, a.Manager))
}

// unblock is for an apply that was refused as invalid. If other managers' fields are the cause, such as
// a second probe handler, it moves them to ours, so that the next apply removes them. Otherwise it returns the refusal.
func (a *Applier) unblock(ctx context.Context, r request, live client.Object, refusal error) (client.Object, error) {
	moved, err := a.moveFields(ctx, r.config, live, a.blockers(r.config, live))
	if err == nil && moved.GetResourceVersion() == live.GetResourceVersion() {
		return nil, refusal
	}
	return moved, err
}

func (a *Applier) blockers(config object.Config, live client.Object) ownership.Fields {
	desired := a.newObject(config)
	utilruntime.Must(json.Unmarshal(object.Encode(config), desired))
	return ownership.Blockers(live, desired)
}

// moveFields makes us the only owner of fields, so that our next apply can remove
// them. It is the one write that cannot be an apply, and it changes no value.
func (a *Applier) moveFields(ctx context.Context, config object.Config, live client.Object, fields ownership.Fields) (client.Object, error) {
	if ownership.Exclusive(live, fields, a.Manager) {
		return live, nil
	}
	moved, entries := a.newObject(config), ownership.Move(live, fields, a.Manager, *config.GetAPIVersion())
	patch := object.Encode(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: live.GetResourceVersion(), ManagedFields: entries}})
	return moved, a.Client.Patch(ctx, moved, client.RawPatch(types.MergePatchType, patch), client.FieldOwner(a.Manager))
}
