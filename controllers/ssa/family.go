package ssa

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
)

// OwnerIndex is the cache index that finds children by their owner label.
const OwnerIndex = "owner"

// CacheLag is how long the API server's own answer stands in for a cache that
// does not show it yet.
const CacheLag = 2 * time.Second

// Family is an owner and its children, for the length of one pass.
type Family struct {
	// Children are the live children. Applies and reads update the set in place.
	Children object.Set
	// AheadOfCache is set when the cache lacked something that the API server had
	// said. An object made and deleted unseen raises no event, so look again
	// after CacheLag.
	AheadOfCache bool
	// Adopt must be set before an apply.
	Adopt AdoptFunc

	client *Client
	owner  client.Object
	kinds  map[string]Kind
	memo   *memo
	recent map[object.Ref]sighting
}

// sighting is an object as the API server returned it.
type sighting struct {
	live client.Object
	at   time.Time
}

// Observe reads an owner's children of the given kinds.
func (c *Client) Observe(ctx context.Context, owner client.Object, kinds []Kind) (*Family, error) {
	f := &Family{
		Children: object.Set{}, client: c, owner: owner, kinds: make(map[string]Kind, len(kinds)),
		memo: c.memoFor(owner), recent: map[object.Ref]sighting{},
	}
	ours := c.childrenOf(owner)
	for _, kind := range kinds {
		f.kinds[kind.Kind] = kind
		if err := f.observeKind(ctx, kind, ours); err != nil {
			return nil, fmt.Errorf("listing %s children: %w", kind.Kind, err)
		}
	}
	f.overlayRecent()
	return f, nil
}

// Owner returns the newest known version of the owner.
func (f *Family) Owner() client.Object { return f.owner }

// childrenOf selects what is labelled as an owner's, in a list of any kind.
func (c *Client) childrenOf(owner client.Object) *client.ListOptions {
	var labelled client.ListOption = client.MatchingLabels{c.OwnerLabel: owner.GetName()}
	if c.Indexed {
		labelled = client.MatchingFields{OwnerIndex: owner.GetName()}
	}
	return new(client.ListOptions).ApplyOptions([]client.ListOption{client.InNamespace(owner.GetNamespace()), labelled, client.UnsafeDisableDeepCopy})
}

func (f *Family) observeKind(ctx context.Context, kind Kind, ours client.ListOption) error {
	list, err := newOf[client.ObjectList](f.client, kind.GroupVersion().WithKind(kind.Kind+"List"))
	if err != nil {
		return err
	}
	err = f.client.Client.List(ctx, list, ours)
	if kind.Optional && apierrors.IsForbidden(err) {
		// The built-in roles of people do not cover other projects' CRDs.
		return nil
	}
	if err != nil {
		return err
	}
	return meta.EachListItem(list, func(item runtime.Object) error {
		if live, ok := item.(client.Object); ok && f.isChild(live) {
			f.Children[object.LiveRef(live)] = live
		}
		return nil
	})
}

// overlayRecent lets a pass read the writes of the pass before it. Without it,
// the event for one write would start a pass that repeats the others.
func (f *Family) overlayRecent() {
	stored, _ := f.client.recent.Get(f.owner.GetUID())
	earlier, _ := stored.(map[object.Ref]sighting)
	f.client.recent.Delete(f.owner.GetUID())
	for ref, seen := range earlier {
		isOwner := ref == object.LiveRef(f.owner)
		cached := f.Children[ref]
		if isOwner {
			cached = f.owner
		}
		if time.Since(seen.at) > CacheLag || cached != nil && !isNewer(seen.live, cached) {
			continue
		}
		f.AheadOfCache = f.AheadOfCache || cached == nil
		f.saw(seen)
	}
}

// saw takes in what the API server said of the owner or a child.
func (f *Family) saw(seen sighting) {
	ref := object.LiveRef(seen.live)
	if ref == object.LiveRef(f.owner) {
		f.owner = seen.live
	} else {
		f.Children[ref] = seen.live
	}
	f.recent[ref] = seen
	f.client.recent.Set(f.owner.GetUID(), f.recent, CacheLag)
}

// lost takes in that a child is gone.
func (f *Family) lost(ref object.Ref) {
	delete(f.Children, ref)
	delete(f.recent, ref)
}

func isNewer(a, b client.Object) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order > 0
}

func newOf[T runtime.Object](c *Client, gvk schema.GroupVersionKind) (T, error) {
	empty, err := c.Client.Scheme().New(gvk)
	typed, _ := empty.(T)
	return typed, err
}

// emptyLike returns an object with only live's type and name, to decode a response into.
func (c *Client) emptyLike(live client.Object) (client.Object, error) {
	gvk, err := c.Client.GroupVersionKindFor(live)
	if err != nil {
		return nil, err
	}
	empty, err := newOf[client.Object](c, gvk)
	if err != nil {
		return nil, err
	}
	empty.SetNamespace(live.GetNamespace())
	empty.SetName(live.GetName())
	return empty, nil
}
