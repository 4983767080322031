// Package ssa writes an owner's children and status by server-side apply. It is
// the operator's only writer, and knows nothing of AppServices.
//
// A pass observes a Family, applies the full desired objects to it, prunes the
// rest, and applies the owner's status. Each request names the version of the
// object that the pass observed, so a stale cache can delay a pass but never
// mislead it. The apply itself is request.send: start reading there.
package ssa

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/ownership"
)

// Kind is a kind of child.
type Kind struct {
	schema.GroupVersionKind

	// Prerequisite marks what pods need in order to start. If it cannot be
	// created, nothing after it is applied.
	Prerequisite bool
	// Target marks what later children select or lead to. If a stranger has its
	// name, nothing after it is applied.
	Target bool
	// Retained marks what is never deleted.
	Retained bool
	// Lingering marks what must stay in sight until its pods are gone.
	Lingering bool
	// Optional marks a kind that the cluster may not serve.
	Optional bool
}

// Options configure a Client.
type Options struct {
	// Client writes, and lists children.
	Client client.Client
	// Indexed says that Client reads from a cache with OwnerIndex on every child kind.
	Indexed bool
	// APIReader reads past the cache, once a request has shown it to be behind.
	APIReader client.Reader
	// Manager is the field manager of every apply.
	Manager string
	// OwnerLabel is the label by which each child names its owner.
	OwnerLabel string
	// Memo skips requests that are known to change nothing.
	Memo bool
	// Observer hears what the Client did.
	Observer Observer
}

// Observer hears what a Client did.
type Observer interface {
	// Repaired reports fields that an apply took back from others.
	Repaired(owner, child client.Object, changes []ownership.Change)
	// Applied reports each apply: sent, or skipped by the memo.
	Applied(kind string, sent bool)
	// Adopted reports a child that someone else had made.
	Adopted(owner, child client.Object)
}

// Client applies for many owners. Passes for one owner must not overlap.
type Client struct {
	Options

	// recent holds, by owner, what the API server has said and the cache may not show yet.
	recent *utilcache.Expiring

	mu    sync.Mutex
	memos map[types.NamespacedName]*memo
}

// NewClient returns a Client.
func NewClient(options Options) *Client {
	return &Client{Options: options, recent: utilcache.NewExpiring(), memos: map[types.NamespacedName]*memo{}}
}

// Forget drops all that is remembered of an owner that is gone.
func (c *Client) Forget(owner types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.memos, owner)
}

func (c *Client) memoFor(owner client.Object) *memo {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := client.ObjectKeyFromObject(owner)
	if known := c.memos[key]; known == nil || known.owner != owner.GetUID() {
		c.memos[key] = &memo{owner: owner.GetUID()}
	}
	return c.memos[key]
}
