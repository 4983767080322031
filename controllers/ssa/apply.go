package ssa

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// Apply submits the desired children in order. It goes on past a refused child,
// so that the others are still kept right, but not past one that the later ones
// rely on: a prerequisite that does not exist, or a target that is a stranger's.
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
		_, taken := errors.AsType[*NameTakenError](err)
		if kind := f.kinds[ref.Kind]; kind.Target && taken || kind.Prerequisite && f.Children[ref] == nil {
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
	applied, err := f.submit(ctx, request, live)
	if request.unblocked {
		last.blocked = live
	}
	if apierrors.IsConflict(err) {
		return f.catchUp(ctx, ref, err)
	}
	if kind.Optional && apierrors.IsNotFound(err) {
		return ErrKindNotServed
	}
	if err != nil {
		return err
	}
	last.sent(request, applied)
	f.saw(sighting{applied, time.Now()})
	return f.report(last, live, applied, repeated)
}

// report tells the Observer what an apply took from others.
func (f *Family) report(last *memoEntry, live, applied client.Object, repeated bool) error {
	before := cmp.Or(last.blocked, live)
	last.blocked = nil
	switch {
	case f.neverApplied(live):
		f.client.Observer.Adopted(f.owner, applied)
	case live != nil:
		if changes := ownership.TakenBack(before, applied, f.client.Manager, repeated); len(changes) > 0 {
			f.client.Observer.Repaired(f.owner, applied, changes)
			return last.fight.round(changes[0])
		}
	}
	return nil
}

// neverApplied reports whether live exists and we have never applied it.
func (f *Family) neverApplied(live client.Object) bool {
	return live != nil && ownership.Applied(live, f.client.Manager, "") == nil
}

// submit applies a child. Before that, an object that others made has their
// fields moved to us, or what we later leave out would stay, as theirs.
func (f *Family) submit(ctx context.Context, request *request, live client.Object) (client.Object, error) {
	if f.neverApplied(live) {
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
