package observe

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/ssa"
)

// Seen is what one pass's Observer leaves for the next.
type Seen struct {
	// children are those that it ended with, and that the cache should go on showing.
	children []object.Ref
	// begun is set once a pass has looked for the main workload.
	begun bool
	// claimsAreSafe is set once a StatefulSet's claims need not be looked for again.
	claimsAreSafe bool
	// MaySearch is set from the first sign of children in another shard's cache until all are relabelled.
	MaySearch bool
}

// CatchUp reads past the cache if a child has left it since the last pass. Such a child may be in another
// shard's cache, as may a main workload that is missing at first. So a new app and a restart cost no read,
// but for a list of a StatefulSet's claims.
func (o *Observer) CatchUp(ctx context.Context, last Seen) error {
	missing := slices.DeleteFunc(slices.Clone(last.children), func(ref object.Ref) bool { return o.Children[ref] != nil })
	// Jobs are in every shard's cache.
	left := slices.ContainsFunc(missing, func(ref object.Ref) bool { return ref.Kind != "Job" })
	arrived := o.MayMove() && !last.begun && o.Children[resolve.MainWorkload(o.Stored)] == nil
	if !o.Shard.IsZero() && (left || arrived || last.MaySearch) {
		if err := o.search(ctx); err != nil {
			return err
		}
	}
	if !last.claimsAreSafe || slices.ContainsFunc(missing, func(ref object.Ref) bool { return ref.Kind == claimKind }) {
		if err := o.findCollectableClaims(ctx); err != nil {
			return err
		}
	}
	inDoubt := len(missing) > 0
	for _, child := range o.Children {
		inDoubt = inDoubt || o.lacksOwnerReference(child)
	}
	if inDoubt && o.Stored.DeletionTimestamp == nil && !o.Stored.Spec.Paused {
		return o.ConfirmApp(ctx)
	}
	return nil
}

// MayMove reports whether the app may have been another shard's, or may be so by now.
func (o *Observer) MayMove() bool { return !o.Shard.IsZero() && o.Stored.Status.ObservedGeneration > 0 }

// search adds the children that only the API server shows, at the cost of a list for each kind.
func (o *Observer) search(ctx context.Context) error {
	err := o.listPastCache(ctx)
	if err == nil {
		err = o.ListCompanions(ctx)
	}
	o.searched = err == nil
	return err
}

// isInAnotherShard is false for a child that we never applied, which is not ours to relabel.
func (o *Observer) isInAnotherShard(child client.Object) bool {
	return !o.Shard.IsZero() && !o.Shard.Caches(child) && !ssa.NeverApplied(child, appv1.FieldManager)
}

// Seen returns what the next pass's CatchUp needs.
func (o *Observer) Seen() Seen {
	seen := Seen{begun: o.MayMove(), claimsAreSafe: o.claimsAreSafe()}
	for ref, child := range o.Children {
		seen.MaySearch = seen.MaySearch || ref.Kind != "Job" && o.isInAnotherShard(child)
		if child.GetDeletionTimestamp() == nil && (o.Shard.IsZero() || ref.Kind == "Job" || o.Shard.Caches(child)) {
			seen.children = append(seen.children, ref)
		}
	}
	return seen
}
