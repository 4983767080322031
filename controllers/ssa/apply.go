package ssa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// Apply submits the desired children in order. It goes on past a refused child,
// so that the others are still kept right, but not past one that the later ones
// rely on: a prerequisite that does not exist, or a name that a stranger holds.
// An outdated child is one that no apply can change enough: it is replaced.
//
// The error is ErrStale, ErrOwnerChanged, or the first *ChildError.
func (f *Family) Apply(ctx context.Context, desired []object.Config, outdated ...client.Object) error {
	var first error
	for _, config := range desired {
		ref := object.RefOf(config)
		err := f.makeWay(ctx, config, outdated)
		if err == nil {
			err = f.applyChild(ctx, config)
		}
		if err == nil {
			continue
		}
		if errors.Is(err, ErrStale) || errors.Is(err, ErrOwnerChanged) {
			return err
		}
		// A missing API is reported only if nothing worse is.
		if first == nil || errors.Is(first, ErrKindNotServed) && !errors.Is(err, ErrKindNotServed) {
			first = &ChildError{GVK: object.GVK(config), Name: *config.GetName(), Err: err}
		}
		if _, taken := errors.AsType[*NameTakenError](err); taken || f.kinds[ref.Kind].Prerequisite && f.Children[ref] == nil {
			break
		}
	}
	return first
}

// makeWay deletes an outdated child, once a dry run has accepted its replacement.
func (f *Family) makeWay(ctx context.Context, config object.Config, outdated []client.Object) error {
	live := f.Children[object.RefOf(config)]
	if !slices.Contains(outdated, live) {
		return nil
	}
	if _, err := f.DryRun(ctx, config, true); err != nil {
		return err
	}
	return f.deleteChild(ctx, live)
}

func (f *Family) applyChild(ctx context.Context, config object.Config) error {
	ref := object.RefOf(config)
	kind, served := f.kinds[ref.Kind]
	if !served {
		return ErrKindNotServed
	}
	live := f.Children[ref]
	if live != nil && live.GetDeletionTimestamp() != nil {
		return ErrTerminating
	}
	request, err := newRequest(f.client, config, "")
	if err != nil {
		return err
	}
	last := f.memo.entry(ref, "")
	repeated := last.request == request.hash
	if err := last.fight.holdOff(live, repeated); err != nil {
		return err
	}
	if f.client.Memo && last.covers(request, live) {
		f.client.Observer.Applied(ref.Kind, false)
		return nil
	}
	if err := f.confirmOwnerIfInDoubt(ctx, config, live, last); err != nil {
		return err
	}

	f.client.Observer.Applied(ref.Kind, true)
	last.sending()
	adopting := live != nil && ownership.Applied(live, f.client.Manager, "") == nil
	applied, err := f.submit(ctx, request, live, adopting)
	if request.unblocked {
		last.blocked = live
	}
	if apierrors.IsConflict(err) {
		return f.catchUp(ctx, kind.GroupVersionKind, ref.Name, live, err)
	}
	if kind.Optional && apierrors.IsNotFound(err) {
		return ErrKindNotServed
	}
	if err != nil {
		return err
	}
	last.sent(request, applied)
	f.saw(sighting{applied, time.Now()})
	before := cmp.Or(last.blocked, live)
	last.blocked = nil

	switch {
	case adopting:
		f.client.Observer.Adopted(f.owner, applied)
	case live != nil:
		if changes := ownership.TakenBack(before, applied, f.client.Manager, repeated); len(changes) > 0 {
			f.client.Observer.Repaired(f.owner, applied, changes)
			return last.fight.round(changes[0])
		}
	}
	return nil
}

// submit applies a child. Before that, an object that others made has their
// fields moved to us, or what we later leave out would stay, as theirs.
func (f *Family) submit(ctx context.Context, request *request, live client.Object, adopting bool) (client.Object, error) {
	if adopting {
		preview, unblocked, err := request.sendUnblocking(ctx, live, client.DryRunAll)
		if err != nil {
			return nil, err
		}
		live, err = f.client.moveFields(ctx, object.GVK(request.config), unblocked, ownership.Inherited(live, preview, f.client.Manager))
		if err != nil {
			return nil, err
		}
	}
	applied, _, err := request.sendUnblocking(ctx, live)
	return applied, err
}

// Refresh reads past the cache a child that the cache lacks, and that a decision
// cannot do without.
func (f *Family) Refresh(ctx context.Context, ref object.Ref) error {
	err := f.catchUp(ctx, f.kinds[ref.Kind].GroupVersionKind, ref.Name, nil, nil)
	if _, taken := errors.AsType[*NameTakenError](err); taken || errors.Is(err, ErrStale) {
		return nil
	}
	return err
}

// catchUp reads a child whose write met a conflict. The cache was behind, or
// does not hold the object as it lacks our label.
func (f *Family) catchUp(ctx context.Context, gvk schema.GroupVersionKind, name string, observed client.Object, conflict error) error {
	ref := object.Ref{Kind: gvk.Kind, Name: name}
	live, err := newOf[client.Object](f.client, gvk)
	if err != nil {
		return err
	}
	err = f.client.APIReader.Get(ctx, client.ObjectKey{Namespace: f.owner.GetNamespace(), Name: name}, live)
	switch {
	case apierrors.IsNotFound(err) && observed != nil:
		f.lost(ref)
		return ErrStale
	case apierrors.IsNotFound(err):
		return conflict
	case err != nil:
		return fmt.Errorf("reading it after a conflict: %w", err)
	case observed != nil && observed.GetResourceVersion() == live.GetResourceVersion():
		return conflict
	}
	if err := f.claim(ctx, live); err != nil {
		f.lost(ref)
		return err
	}
	f.Children[ref] = live
	return ErrStale
}
