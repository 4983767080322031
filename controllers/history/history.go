// Package history keeps an app's last releases, so that one can be brought back. It is pure.
//
// An app that is one Deployment with no gates has its ReplicaSets for a history, which
// costs no write. Any other app has a ConfigMap for each revision.
//
// The Deployment's annotations app.nebula.io/outcomes and app.nebula.io/origin add what ReplicaSets do not say, and a
// new change-cause always goes to the latest of them. An app that is edited into this kind loses its ConfigMaps, unless
// one tells of a person's abort, rollback or promotion in full. If a ConfigMap cannot be written, the release goes on,
// with the Event HistoryNotSaved.
package history

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

// Limit is how many releases are kept, besides the good one.
const Limit = 10

// The outcomes of a release. One that has failed has the reason of its failure instead.
const (
	InProgress = "InProgress"
	Succeeded  = record.Succeeded
	// Superseded means that another release began before this one had ended.
	Superseded = "Superseded"
)

// The endings of a failed release.
const (
	AbortedByHand           = "AbortedByHand"
	AbortedAutomatically    = "AbortedAutomatically"
	RolledBackByHand        = "RolledBackByHand"
	RolledBackAutomatically = "RolledBackAutomatically"
)

// EndingOf returns how a failure has ended its release.
func EndingOf(failure record.Failure) string {
	switch {
	case failure.Manual:
		return RolledBackByHand
	case failure.Aborted:
		return AbortedByHand
	case failure.Reason == appv1.ReasonRolledBack:
		return RolledBackAutomatically
	}
	return AbortedAutomatically
}

// Promotion says who has last promoted a release, and whether that was in full.
type Promotion struct {
	By   string `json:"by,omitempty"`
	Full bool   `json:"full,omitempty"`
}

// Entry is the last release of one revision. Users' clusters store it, so a field
// can be added, but never renamed or given another meaning.
type Entry struct {
	Revision string `json:"revision"`
	// Code is the same for revisions that differ only in the data of their ConfigMaps and Secrets.
	Code     string    `json:"code,omitempty"`
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished,omitzero"`
	// Attempt is the number in the release's name.
	Attempt int `json:"attempt,omitempty"`
	// Outcome is empty for a ReplicaSet that is not known to have had pods, or how they fared.
	Outcome string `json:"outcome"`
	// Message is the cause of a failure. Ending says how the failed release was undone, and EndedBy who asked for that.
	Message string `json:"message,omitempty"`
	Ending  string `json:"ending,omitempty"`
	EndedBy string `json:"endedBy,omitempty"`
	Origin
	RetriedBy string    `json:"retriedBy,omitempty"`
	Promotion Promotion `json:"promotion,omitzero"`
	// ChangeCause is the annotation that was given for this release. If the app has another, SeenCause
	// is the hash of that, and CauseIsSpareUntil is set if the next release may still take it.
	ChangeCause       string    `json:"changeCause,omitempty"`
	SeenCause         string    `json:"seenCause,omitempty"`
	CauseIsSpareUntil time.Time `json:"causeIsSpareUntil,omitzero"`
	// LastGood is when the last of its releases that succeeded began. A later one that
	// fails before the revision reaches the stable pods does not make that revision bad.
	LastGood time.Time `json:"lastGood,omitzero"`
	// Idle is set if it has succeeded with no pod to run it, until one has.
	Idle bool `json:"idle,omitempty"`
	// Failing are the processes that have failed on it, and not run it well since.
	Failing []string `json:"failing,omitempty"`
	// Placement is the same for revisions of a DaemonSet that ask for the same nodes.
	Placement string `json:"placement,omitempty"`
	// Rollback is the last rollback annotation that the release had seen.
	Rollback string `json:"rollback,omitempty"`
	// Images are those of the processes' main containers, by the process's name.
	Images map[string]string `json:"images"`
	// Contents are nil for a revision that cannot be brought back.
	Contents *revision.Contents `json:"-"`
	// FromReplicaSet is set if it was read from one.
	FromReplicaSet bool `json:"-"`
	// isInstall is set if it was read from a workload that has had no other template.
	isInstall bool
}

// Good reports whether the revision can be brought back, and is not known to have failed or to have been left unfinished.
func (e Entry) Good() bool { return e.Contents != nil && (e.Outcome == "" || e.WasGood()) }

// WasGood reports whether a release of it has succeeded, and none has proved it bad since.
func (e Entry) WasGood() bool { return e.Outcome == Succeeded || !e.LastGood.IsZero() }

// Proven reports whether it has been good with pods that ran it.
func (e Entry) Proven() bool { return e.WasGood() && !e.Idle }

// HasFailed reports whether its last release has.
func (e Entry) HasFailed() bool {
	return !slices.Contains([]string{"", InProgress, Succeeded, Superseded}, e.Outcome)
}

func (e Entry) lastGood() time.Time {
	if e.Outcome == Succeeded {
		return e.Started
	}
	return e.LastGood
}

// AsRevision returns the revision of an entry that has Contents.
func (e Entry) AsRevision() *revision.Revision {
	r := &revision.Revision{ID: e.Revision, Contents: *e.Contents}
	// The API server has filled defaults into a ReplicaSet's template, so its code is no spec's.
	if !e.FromReplicaSet {
		r.Code = e.Code
	}
	return r
}

// Log is an app's history from both its sources, each newest first.
type Log struct{ Stored, FromReplicaSets []Entry }

// All returns an entry for each revision, newest first. For one that is in both sources, the stored one wins.
func (l Log) All() []Entry {
	all := mergeEntries(l.Stored, l.FromReplicaSets)
	for i, entry := range all {
		// The entry that a rollback stores for an earlier revision does not know what had started that.
		if earlier := Find(l.FromReplicaSets, entry.Revision); earlier != nil && entry.Sources == nil {
			all[i].Origin, all[i].ChangeCause = earlier.Origin, cmp.Or(entry.ChangeCause, earlier.ChangeCause)
		}
	}
	return all
}

// SameCode reports whether two revisions have the same pod templates. It looks in each
// source by itself, as a ReplicaSet's code can be compared only with another's.
func (l Log) SameCode(one, other string) bool {
	return one == other || slices.ContainsFunc([][]Entry{l.Stored, l.FromReplicaSets}, func(entries []Entry) bool {
		a, b := Find(entries, one), Find(entries, other)
		return a != nil && b != nil && a.Contents != nil && b.Contents != nil && a.Code != "" && a.Code == b.Code
	})
}

// InWindow reports whether code is that of one of the good revisions before the newest good one, at most so far back.
func (l Log) InWindow(code string, window int32) bool {
	var codes []string
	for _, entry := range slices.SortedStableFunc(slices.Values(l.Stored), func(a, b Entry) int { return b.lastGood().Compare(a.lastGood()) }) {
		if !entry.lastGood().IsZero() && !slices.Contains(codes, entry.Code) {
			codes = append(codes, entry.Code)
		}
	}
	i := slices.Index(codes, code)
	return i >= 0 && i <= int(window)
}

func mergeEntries(first, second []Entry) []Entry {
	var merged []Entry
	for _, entry := range slices.Concat(first, second) {
		if Find(merged, entry.Revision) == nil {
			merged = append(merged, entry)
		}
	}
	sortNewestFirst(merged)
	return merged
}

// Find returns a revision's entry, or nil.
func Find(entries []Entry, id string) *Entry {
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Revision == id }); i >= 0 {
		return &entries[i]
	}
	return nil
}

func sortNewestFirst(entries []Entry) {
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Started.Compare(a.Started) })
}

// The keys of a revision's ConfigMap.
const (
	entryKey    = "release.json"
	contentsKey = "contents.json.gz"
)

// Encode returns the entry as the data and the binaryData of its ConfigMap.
func (e Entry) Encode() (data map[string]string, binaryData map[string][]byte) {
	if e.Contents != nil {
		binaryData = map[string][]byte{contentsKey: e.Contents.Compress()}
	}
	return map[string]string{entryKey: string(object.Encode(e))}, binaryData
}

// Read returns the entries that are stored among an app's children, newest first.
func Read(app resolve.App, children object.Set) []Entry {
	entries := Summaries(app, children)
	for i, entry := range entries {
		entries[i].Contents = contentsOf(app, children, entry)
	}
	return entries
}

func contentsOf(app resolve.App, children object.Set, entry Entry) *revision.Contents {
	return revision.Decompress(object.Get[*corev1.ConfigMap](children, app.RevisionName(entry.Revision)).BinaryData[contentsKey])
}

// Summaries is Read without the contents, which can be large.
func Summaries(app resolve.App, children object.Set) []Entry {
	var entries []Entry
	for _, configMap := range object.All[*corev1.ConfigMap](children) {
		var entry Entry
		if json.Unmarshal([]byte(configMap.Data[entryKey]), &entry) == nil && configMap.Name == app.RevisionName(entry.Revision) {
			entries = append(entries, entry)
		}
	}
	sortNewestFirst(entries)
	for i := 1; i < len(entries); i++ {
		if entries[i].Outcome == InProgress {
			entries[i].Outcome, entries[i].Finished = Superseded, entries[i-1].Started
		}
	}
	return entries
}
