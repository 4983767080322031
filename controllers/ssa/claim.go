package ssa

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// AdoptFunc decides whether an object that someone else made, and that has no
// controller, may be taken over. It returns why not, or "".
type AdoptFunc func(ctx context.Context, live client.Object) (refusal string, err error)

// isChild reports whether live is the owner's: controlled by it, or with no
// controller and marked as ours, like an orphan or an object restored from a backup.
func (f *Family) isChild(live client.Object) bool {
	if controller := metav1.GetControllerOfNoCopy(live); controller != nil {
		return controller.UID == f.owner.GetUID()
	}
	if name, labelled := live.GetLabels()[f.client.OwnerLabel]; labelled {
		return name == f.owner.GetName()
	}
	return ownership.Applied(live, f.client.Manager, "") != nil
}

// claim returns a *NameTakenError unless live is a child or may become one.
func (f *Family) claim(ctx context.Context, live client.Object) error {
	if f.isChild(live) {
		return nil
	}
	if controller := metav1.GetControllerOfNoCopy(live); controller != nil {
		holder := object.Ref{Kind: controller.Kind, Name: controller.Name}
		if holder == object.LiveRef(f.owner) {
			return &NameTakenError{Why: "it belongs to a deleted " + holder.String() + " and awaits garbage collection", Temporary: true}
		}
		return &NameTakenError{Why: "it is controlled by " + holder.String()}
	}
	if name, labelled := live.GetLabels()[f.client.OwnerLabel]; labelled {
		return &NameTakenError{Why: fmt.Sprintf("its label %s gives it to %q", f.client.OwnerLabel, name)}
	}
	refusal, err := f.Adopt(ctx, live)
	if err == nil && refusal != "" {
		return &NameTakenError{Why: refusal}
	}
	return err
}

// confirmOwnerIfInDoubt reads the owner past the cache before we bring back a
// child that has vanished or lost its owner reference. The garbage collector does
// both when the owner is deleted, and the child's event can outrun the owner's.
func (f *Family) confirmOwnerIfInDoubt(ctx context.Context, config object.Config, live client.Object, last *memoEntry) error {
	vanished := live == nil && last.existed
	released := live != nil && metav1.GetControllerOfNoCopy(live) == nil && len(object.Metadata(config).OwnerReferences) > 0
	if !vanished && !released {
		return nil
	}
	gvk, err := f.client.Client.GroupVersionKindFor(f.owner)
	if err != nil {
		return err
	}
	current := &metav1.PartialObjectMetadata{}
	current.SetGroupVersionKind(gvk)
	err = f.client.APIReader.Get(ctx, client.ObjectKeyFromObject(f.owner), current)
	switch {
	case apierrors.IsNotFound(err):
		return ErrOwnerChanged
	case err != nil:
		return fmt.Errorf("reading the owner: %w", err)
	case current.UID != f.owner.GetUID(), current.Generation != f.owner.GetGeneration():
		// A deletion raises the generation too.
		return ErrOwnerChanged
	}
	return nil
}
