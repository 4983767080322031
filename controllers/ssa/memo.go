package ssa

import (
	"crypto/sha256"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// memoLifetime bounds how long a request goes unsent. It is well under the
// cache's resync period, so a resync applies everything again.
const memoLifetime = time.Hour

// memo remembers the last request for each object of one owner, so that a pass
// that would change nothing costs no request. It compares no fields.
type memo struct {
	owner types.UID
	// entries are few, and a map for each of thousands of owners is not small.
	entries []*memoEntry
}

type memoKey struct {
	object.Ref
	subresource string
}

type memoEntry struct {
	key memoKey
	// request is the last one that succeeded.
	request [sha256.Size]byte
	// response is how the request left the object; zero while that is unknown.
	response footprint
	expires  time.Time
	// blocked is the object before fields were moved for an apply that has yet to
	// succeed. Only it still says whose they were.
	blocked client.Object
	existed bool
	fight   fight
}

type footprint struct {
	uid             types.UID
	resourceVersion string
	generation      int64
	ourFields       [sha256.Size]byte
}

func (m *memo) entry(ref object.Ref, subresource string) *memoEntry {
	key := memoKey{ref, subresource}
	if i := slices.IndexFunc(m.entries, func(e *memoEntry) bool { return e.key == key }); i >= 0 {
		return m.entries[i]
	}
	m.entries = append(m.entries, &memoEntry{key: key})
	return m.entries[len(m.entries)-1]
}

func (m *memo) forget(ref object.Ref) {
	m.entries = slices.DeleteFunc(m.entries, func(e *memoEntry) bool { return e.key.Ref == ref })
}

// covers reports whether sending r to live is known to change nothing: it is the
// last request, and live is as the last response left it.
func (e *memoEntry) covers(r *request, live client.Object) bool {
	if live == nil || e.request != r.hash || e.response.uid != live.GetUID() || time.Now().After(e.expires) {
		return false
	}
	if e.response.resourceVersion == live.GetResourceVersion() {
		return true
	}
	// Status and others' labels may move on. The generation vouches for the spec,
	// order included, and our managedFields entry for our part of the metadata.
	now := footprintOf(r, live)
	return now.generation != 0 && now.generation == e.response.generation && now.ourFields == e.response.ourFields
}

// sending forgets the last response, as a request that times out may still land.
func (e *memoEntry) sending() { e.response = footprint{} }

func (e *memoEntry) sent(r *request, response client.Object) {
	e.request, e.response = r.hash, footprintOf(r, response)
	e.expires, e.existed = time.Now().Add(memoLifetime), true
}

func footprintOf(r *request, live client.Object) footprint {
	mark := footprint{uid: live.GetUID(), resourceVersion: live.GetResourceVersion(), generation: live.GetGeneration()}
	if entry := ownership.Applied(live, r.client.Manager, r.subresource); entry != nil && entry.FieldsV1 != nil {
		mark.ourFields = sha256.Sum256(entry.FieldsV1.GetRawBytes())
	}
	return mark
}
