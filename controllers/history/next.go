package history

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// Release is what a pass tells the history.
type Release struct {
	// Transitions are the pass's, and end with one that restates where the release stands. An app with no record has none.
	Transitions []record.Transition
	// Target is nil while an app with no record is held back.
	Target, Good *revision.Revision
	// Failing are the processes that a record says have failed on the Target.
	Failing []string
	// Recorded is set for an app that has a record, and Pods are those of the workloads that have not settled.
	Recorded bool
	Pods     workload.Pods
	// Last is the latest release that was known before the pass, or nil. The rest is of the Target's.
	Last      *Entry
	Origin    Origin
	RetriedBy string
	Promotion Promotion
}

// IsStored reports whether an app has a ConfigMap for each entry, given whether it has a record.
func IsStored(app resolve.App, recorded bool) bool {
	return recorded || len(app.Spec.Processes)+len(app.Spec.ConfigFiles) > 0 || app.Main().Workload.Kind != "Deployment"
}

// Change says what a pass does to an app's stored history.
type Change struct {
	Write []Entry
	Keep  object.Keep
}

// Next returns the history as it should be. stored are the Summaries of what it is.
func Next(app resolve.App, children object.Set, stored []Entry, release Release, now time.Time) Change {
	// A ReplicaSet cannot say what a person has done, so the entries go on until the last such one has aged out.
	if !IsStored(app, release.Recorded) && !slices.ContainsFunc(stored, Entry.wasSteered) {
		return Change{}
	}
	change := Change{Keep: object.Keep{}}
	if n := len(release.Transitions); n > 0 {
		change.Write = overtaken(app, children, stored, release.Transitions[:n-1], release.Target.ID)
		change.Write = append(change.Write, recorded(app, mergeEntries(change.Write, stored), release, release.Transitions[n-1])...)
		for i, entry := range change.Write {
			change.Write[i].Idle = entry.WasGood() && isIdle(children, entry.Revision, Find(stored, entry.Revision))
		}
	} else if release.Target != nil {
		change.Write = []Entry{unrecorded(app, stored, children, release, now)}
	}
	if i := len(change.Write) - 1; i >= 0 {
		change.Write[i] = change.Write[i].explained(app, children, release, now)
	}
	for i, entry := range mergeEntries(change.Write, stored) {
		if i < Limit || release.Good != nil && release.Good.ID == entry.Revision {
			change.Keep.Add("it is in the history", object.Ref{Kind: "ConfigMap", Name: app.RevisionName(entry.Revision)})
		}
	}
	return change
}

func (e Entry) wasSteered() bool { return e.Promotion.Full || e.EndedBy != "" }

// explained returns the current release's entry with who has done what, and why.
func (e Entry) explained(app resolve.App, children object.Set, release Release, now time.Time) Entry {
	e.Origin, e.RetriedBy, e.Promotion = release.Origin, release.RetriedBy, release.Promotion
	last := ptr.Deref(release.Last, Entry{})
	if last.Revision != e.Revision || !last.Started.Equal(e.Started) {
		last = Entry{}
	}
	e.Promotion = cmp.Or(e.Promotion, last.Promotion)
	// With no autoRollback, a rollout that fails does not end. Its first fault stays as the cause.
	for _, w := range workload.All(children) {
		if e.Outcome == InProgress && !w.IsCanary() && slices.Contains(e.Failing, w.Process()) {
			e.Message = cmp.Or(e.Message, last.Message, diagnose.Delay(w, release.Pods))
		}
	}
	return e.withChangeCause(app.Annotations[appv1.AnnotationChangeCause], release.Last, now)
}

// overtaken returns the entry of a release that has ended in the same pass in which the next began.
func overtaken(app resolve.App, children object.Set, stored []Entry, transitions []record.Transition, current string) []Entry {
	for _, t := range transitions {
		if known := Find(stored, t.Revision()); known != nil && t.Outcome != "" && t.Revision() != current {
			entry := known.after(t, known)
			entry.Contents = contentsOf(app, children, entry)
			return []Entry{entry}
		}
	}
	return nil
}

// after returns the entry as a transition leaves it. known is the stored entry of the same revision, or nil.
func (e Entry) after(t record.Transition, known *Entry) Entry {
	e.Started, e.Finished, e.Outcome, e.Attempt, e.LastGood = t.Started, t.At, cmp.Or(t.Outcome, InProgress), t.Attempt(), time.Time{}
	switch failure := t.Failure; {
	case failure == nil:
		e.Message, e.Ending, e.EndedBy = "", "", ""
	case known != nil && known.Outcome == e.Outcome && known.Finished.Equal(e.Finished):
		// A record that was made anew knows less of the failure.
		e.Message, e.Ending, e.EndedBy = known.Message, known.Ending, known.EndedBy
	default:
		e.Message, e.Ending, e.EndedBy = failure.Cause(), EndingOf(*failure), failure.By
	}
	provedBad := t.To == record.Failed && (t.From.Traits().Promoted || t.Outcome == appv1.ReasonRolledBack)
	if known != nil && t.Outcome != Succeeded && !provedBad {
		e.LastGood = known.lastGood()
	}
	return e
}

// recorded returns the entry of the current release, and that of the good revision if it has none yet.
func recorded(app resolve.App, stored []Entry, release Release, standing record.Transition) []Entry {
	entry := newEntry(app, *release.Target).after(standing, Find(stored, release.Target.ID))
	entry.Rollback, entry.Failing = app.Annotations[appv1.AnnotationRollback], release.Failing
	if release.Good == nil || release.Good.ID == entry.Revision {
		return []Entry{entry}
	}
	good := newEntry(app, *release.Good)
	good.Started, good.Outcome = standing.Started.Add(-time.Second), Succeeded
	if last := release.Last; last != nil && last.Revision == good.Revision {
		good.ChangeCause, good.Origin = last.ChangeCause, last.Origin
	}
	if known := Find(stored, good.Revision); known != nil && !known.lastGood().IsZero() {
		return []Entry{entry}
	} else if known != nil {
		good.Started, good.ChangeCause, good.Origin = known.Started, known.ChangeCause, known.Origin
	}
	return []Entry{good, entry}
}

// unrecorded returns the entry of an app with no gates, whose release is just a rollout.
func unrecorded(app resolve.App, stored []Entry, children object.Set, release Release, now time.Time) Entry {
	entry, known := newEntry(app, *release.Target), ptr.Deref(Find(stored, release.Target.ID), Entry{})
	entry.Started, entry.LastGood = now, known.lastGood()
	if len(stored) > 0 && stored[0].Revision == entry.Revision {
		entry.Started, entry.Failing = known.Started, known.Failing
		if known.Outcome == Succeeded {
			entry.Finished = known.Finished
		}
	}
	workloads := workload.All(children)
	behind := func(w *workload.Workload) bool { return w.Revision() != entry.Revision || !w.RolledOut }
	if entry.Finished.IsZero() {
		entry.Failing = diagnose.Failing(entry.Failing, entry.Revision, workloads, release.Pods, now)
		if len(entry.Failing) == 0 && ranWell(children, entry.Revision) && !slices.ContainsFunc(workloads, behind) {
			entry.Finished = now
		}
	}
	if !entry.Finished.IsZero() {
		entry.Outcome, entry.LastGood = Succeeded, time.Time{}
	}
	return entry
}

func ranWell(children object.Set, id string) bool {
	return slices.ContainsFunc(workload.All(children), func(w *workload.Workload) bool { return w.Revision() == id && w.Serves() })
}

// isIdle reports whether no pod is known to have run a revision. known is its stored entry, or nil.
func isIdle(children object.Set, id string, known *Entry) bool {
	if known != nil && known.WasGood() {
		return known.Idle && !ranWell(children, id)
	}
	given := slices.DeleteFunc(workload.All(children), func(w *workload.Workload) bool { return w.Revision() != id })
	return len(given) > 0 && !slices.ContainsFunc(given, (*workload.Workload).Runs)
}

func newEntry(app resolve.App, of revision.Revision) Entry {
	return Entry{Revision: of.ID, Code: of.Code, Outcome: InProgress, Placement: placementOf(app, of), Images: of.Images(app), Contents: &of.Contents}
}
