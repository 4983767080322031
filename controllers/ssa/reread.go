package ssa

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
)

// Refresh reads past the cache a child that the cache lacks, and that a decision
// cannot do without. A stranger of that name is left for the apply to report.
func (f *Family) Refresh(ctx context.Context, ref object.Ref) error {
	live, err := f.reread(ctx, ref)
	if live == nil {
		return err
	}
	err = f.takeIn(ctx, live)
	if _, taken := errors.AsType[*NameTakenError](err); taken {
		return nil
	}
	return err
}

// catchUp reads a child whose write met a conflict: the cache was behind, or does
// not hold the object as it lacks our label. It returns ErrStale if there is news.
func (f *Family) catchUp(ctx context.Context, ref object.Ref, conflict error) error {
	observed := f.Children[ref]
	live, err := f.reread(ctx, ref)
	switch {
	case err != nil:
		return err
	case versionOf(live) == versionOf(observed):
		return conflict
	case live == nil:
		f.lost(ref)
	default:
		if err := f.takeIn(ctx, live); err != nil {
			return err
		}
	}
	return ErrStale
}

// reread returns what the API server has under a child's name, or nil.
func (f *Family) reread(ctx context.Context, ref object.Ref) (client.Object, error) {
	live, err := newOf[client.Object](f.client, f.kinds[ref.Kind].GroupVersionKind)
	if err != nil {
		return nil, err
	}
	if err := f.client.APIReader.Get(ctx, client.ObjectKey{Namespace: f.owner.GetNamespace(), Name: ref.Name}, live); err != nil {
		return nil, client.IgnoreNotFound(fmt.Errorf("reading %s past the cache: %w", ref, err))
	}
	return live, nil
}

// takeIn makes live one of the children, unless it is a stranger's.
func (f *Family) takeIn(ctx context.Context, live client.Object) error {
	ref := object.LiveRef(live)
	if err := f.claim(ctx, live); err != nil {
		f.lost(ref)
		return err
	}
	f.Children[ref] = live
	return nil
}

func versionOf(live client.Object) string {
	if live == nil {
		return ""
	}
	return live.GetResourceVersion()
}
