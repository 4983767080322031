package ssa

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// Client is the part of a controller-runtime client that writes.
type Client interface {
	client.Writer
	client.SubResourceClientConstructor
	Scheme() *runtime.Scheme
}

// Applier makes the writes of one pass for one owner. After a conflict it writes nothing
// more, as the rest was computed from the same stale objects.
type Applier struct {
	Client Client
	// Manager is the field manager of every apply.
	Manager string
	// Memo is the owner's, and outlives the pass. With UseMemo, an apply that it knows to change nothing is not sent.
	Memo    *Memo
	UseMemo bool
	Now     time.Time

	// Kinds are the kinds of child that the cluster serves.
	Kinds object.Kinds
	// Owner and Children are as the pass observed them.
	Owner    client.Object
	Children object.Set
	// Unwritable says why a name cannot be written, as a read after a conflict has found.
	Unwritable map[object.Ref]error

	// Results are those of the writes so far.
	Results object.Results
	// Halted is set by a conflict, or by a caller that has found its objects to be stale.
	Halted bool

	nameTaken bool
}

// Apply submits the desired children in order. One that fails does not stop the others,
// unless they rely on it: see object.Kind. Those in replace are deleted first, as no apply
// can change them enough.
func (a *Applier) Apply(ctx context.Context, desired []object.Config, replace ...object.Ref) object.Results {
	var results object.Results
	for _, config := range desired {
		ref := object.RefOf(config)
		result, blocked := a.check(ref)
		if !blocked && slices.Contains(replace, ref) {
			result = a.replace(ctx, config)
		} else if !blocked {
			result = a.applyChild(ctx, newRequest(a.withAcceptedSize(ctx, config, result.Before), ""), result.Before)
		}
		results = append(results, a.note(result))
	}
	return results
}

// WouldSend reports whether Apply would make a request for a child.
func (a *Applier) WouldSend(config object.Config) bool {
	result, blocked := a.check(object.RefOf(config))
	last := a.Memo.entry(result.Ref, "")
	return !blocked && (!a.UseMemo || !a.isAsLeft(last, result.Live) || last.request != newRequest(config, "").hash)
}

// check returns the Result of a child that is not to be submitted, and whether it is one.
func (a *Applier) check(ref object.Ref) (_ object.Result, blocked bool) {
	live := a.Children[ref]
	result := object.Result{Ref: ref, Action: object.Failed, Before: live, Live: live}
	switch kind, served := a.Kinds.Of(ref); {
	case a.Halted:
		result.Action = object.Conflict
	case a.nameTaken && !kind.Independent:
		result.Action = object.Skipped
	case !served:
		result.Err = ErrKindNotServed
	case kind.Unusable != nil:
		result.Err = kind.Unusable
	case a.Unwritable[ref] != nil:
		result.Err = a.Unwritable[ref]
	case live != nil && live.GetDeletionTimestamp() != nil:
		result.Err = ErrTerminating
	default:
		return result, false
	}
	return result, true
}

func (a *Applier) note(result object.Result) object.Result {
	kind, _ := a.Kinds.Of(result.Ref)
	if kind.Optional && apierrors.IsNotFound(result.Err) && !namesAnother(result) || meta.IsNoMatchError(result.Err) {
		result.Err = ErrKindNotServed
	}
	_, taken := errors.AsType[*NameTakenError](result.Err)
	a.nameTaken = a.nameTaken || taken && kind.Referenced
	a.Halted = a.Halted || result.Action == object.Conflict
	a.Results = append(a.Results, result)
	return result
}

// namesAnother reports whether what was not found is an object, as the Role of a RoleBinding can be, rather than a kind.
func namesAnother(result object.Result) bool {
	refusal, _ := errors.AsType[*apierrors.StatusError](result.Err)
	return result.IsCompanion() && refusal != nil && refusal.ErrStatus.Details != nil && refusal.ErrStatus.Details.Name != "" && !apierrors.IsUnexpectedServerError(refusal)
}

// applyChild applies a child whoever else has written to it: it adopts one that someone
// else has made, clears away fields that make it invalid, and says which edits it has undone.
func (a *Applier) applyChild(ctx context.Context, r request, live client.Object) object.Result {
	result := object.Result{Ref: object.RefOf(r.config), Before: live, Live: live}
	last := a.Memo.entry(result.Ref, "")
	repeated, against := last.request == r.hash, live
	// A new desired state, or a deleted object, does not wait for a fight to cool down.
	err := last.fight.backoff(a.Now, repeated && live != nil)
	if err == nil && a.inherits(live) {
		against, err = a.adopt(ctx, r, live)
	}
	if err != nil {
		return failed(result, err)
	}
	if result = a.apply(ctx, r, against); apierrors.IsInvalid(result.Err) && live != nil {
		if against, err = a.unblock(ctx, r, against, result.Err); err != nil {
			return failed(result, err)
		}
		last.beforeMove, result = live, a.apply(ctx, r, against)
	}
	if result.Before = live; result.Action != object.Applied {
		return result
	}
	before := cmp.Or(last.beforeMove, live)
	if last.beforeMove = nil; NeverApplied(live, a.Manager) {
		result.Action = object.Adopted
	} else if live != nil {
		result.Reverted = ownership.TakenBack(before, result.Live, a.Manager, repeated)
	}
	if err := last.fight.recordRepair(a.Now, result.Reverted); err != nil {
		return failed(result, err)
	}
	return result
}

// replace deletes a child and creates it again. A dry run must first show that the API server accepts the new one.
func (a *Applier) replace(ctx context.Context, config object.Config) object.Result {
	result, _ := a.check(object.RefOf(config))
	if _, err := a.dryRunAsNew(ctx, config); err != nil {
		return failed(result, err)
	}
	if result = a.delete(ctx, result.Before); result.Action != object.Deleted {
		return result
	}
	return a.applyChild(ctx, newRequest(config, ""), nil)
}

// ApplyTo applies a few fields to an object that is not a child, such as a pod, without
// adopting it. It applies nothing if the object has changed since it was observed.
func (a *Applier) ApplyTo(ctx context.Context, config object.Config, live client.Object) (applied bool, err error) {
	if a.Halted {
		return false, nil
	}
	_, err = a.send(ctx, request{config: config}, live)
	return err == nil, ignoreConflictOrNotFound(err)
}

// ApplyOnce applies an object only if none of its name exists, which is no failure. So what is random in it is never replaced.
func (a *Applier) ApplyOnce(ctx context.Context, config object.Config) error {
	if a.Halted {
		return nil
	}
	if _, err := a.send(ctx, request{config: config}, nil); !apierrors.IsConflict(err) {
		return err
	}
	return nil
}

func ignoreConflictOrNotFound(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

var (
	// ErrTerminating means that a desired child is still being deleted.
	ErrTerminating = errors.New("it is being deleted, and will be made again once it is gone")
	// ErrKindNotServed means that the cluster lacks the child's API.
	ErrKindNotServed = errors.New("the cluster does not serve this kind; install its CRD")
)

// NameTakenError means that an object with a child's name exists and may not be adopted.
type NameTakenError struct {
	Why string
	// Temporary is set when the object only awaits garbage collection.
	Temporary bool
}

func (e *NameTakenError) Error() string { return "already exists and is left alone: " + e.Why }
