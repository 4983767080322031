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

// memoLifetime limits how long an apply can be skipped. It is well under the cache's
// resync period, so a resync applies everything again.
const memoLifetime = time.Hour

// Memo remembers the last request for each object of one owner, so that a pass
// that would change nothing costs no request. The zero Memo is empty.
type Memo struct {
	// entries is a slice because an owner has few children, and a map for each of
	// thousands of owners would cost more memory.
	entries []*memoEntry
}

type memoEntry struct {
	ref         object.Ref
	subresource string
	// request is the hash of the last apply that succeeded, and response identifies the state in
	// which it left the object. That is zero while the state is unknown.
	request  [sha256.Size]byte
	response fingerprint
	expires  time.Time
	// beforeMove is the object as it was before other managers' fields were moved to ours,
	// kept until the apply that needed the move succeeds. Only its managedFields still say
	// who had changed those fields.
	beforeMove client.Object
	fight      fight
}

// fingerprint holds enough of an object to tell whether it has changed.
type fingerprint struct {
	uid             types.UID
	resourceVersion string
	generation      int64
	ourFields       [sha256.Size]byte
}

func (m *Memo) entry(ref object.Ref, subresource string) *memoEntry {
	if i := slices.IndexFunc(m.entries, func(e *memoEntry) bool { return e.ref == ref && e.subresource == subresource }); i >= 0 {
		return m.entries[i]
	}
	m.entries = append(m.entries, &memoEntry{ref: ref, subresource: subresource})
	return m.entries[len(m.entries)-1]
}

func (m *Memo) forget(ref object.Ref) {
	m.entries = slices.DeleteFunc(m.entries, func(e *memoEntry) bool { return e.ref == ref })
}

// isAsLeft reports whether live is still as the last apply left it.
func (a *Applier) isAsLeft(last *memoEntry, live client.Object) bool {
	if live == nil || last.response.uid != live.GetUID() || a.Now.After(last.expires) {
		return false
	}
	if last.response.resourceVersion == live.GetResourceVersion() {
		return true
	}
	// The resourceVersion also changes with status and with other managers' labels. The
	// same generation shows that the spec is unchanged, even in the order of its lists.
	// The same managedFields entry shows that our part of the metadata is too.
	now := a.fingerprintOf(live, last.subresource)
	return now.generation != 0 && now.generation == last.response.generation && now.ourFields == last.response.ourFields
}

func (a *Applier) fingerprintOf(live client.Object, subresource string) fingerprint {
	result := fingerprint{uid: live.GetUID(), resourceVersion: live.GetResourceVersion(), generation: live.GetGeneration()}
	if entry := ownership.Applied(live, a.Manager, subresource); entry != nil && entry.FieldsV1 != nil {
		result.ourFields = sha256.Sum256(entry.FieldsV1.GetRawBytes())
	}
	return result
}
