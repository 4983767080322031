package history

import (
	"cmp"
	"slices"
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// maxChangeCause keeps an annotation, which may be 256 KiB, from crowding out the contents.
const maxChangeCause = 1024

// Release is what a pass tells the history.
type Release struct {
	// Transitions are the pass's, and end with one that restates where the release stands. An app with no record has none.
	Transitions []record.Transition
	// Target is nil while an app with no record is held back.
	Target, Good *revision.Revision
}

// Change says what a pass does to an app's stored history.
type Change struct {
	Write []Entry
	Keep  object.Keep
}

// Next returns the history as it should be. stored are the Summaries of what it is.
func Next(app resolve.App, children object.Set, stored []Entry, release Release, now time.Time) Change {
	if !record.IsNeeded(app) && len(app.Spec.Processes)+len(app.Spec.ConfigFiles) == 0 && app.Main().Workload.Kind == "Deployment" {
		return Change{}
	}
	change := Change{Keep: object.Keep{}}
	if n := len(release.Transitions); n > 0 {
		change.Write = overtaken(app, children, stored, release.Transitions[:n-1], release.Target.ID)
		change.Write = append(change.Write, recorded(app, merge(change.Write, stored), release, release.Transitions[n-1])...)
	} else if release.Target != nil {
		change.Write = []Entry{unrecorded(app, stored, children, *release.Target, now)}
	}
	for i, entry := range merge(change.Write, stored) {
		if i < Limit || release.Good != nil && release.Good.ID == entry.Revision {
			change.Keep.Add("it is in the history", object.Ref{Kind: "ConfigMap", Name: app.RevisionName(entry.Revision)})
		}
	}
	return change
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
	e.Started, e.Finished, e.Outcome, e.Message, e.LastGood = t.Started, t.At, cmp.Or(t.Outcome, InProgress), "", time.Time{}
	if t.To == record.Failed {
		e.Message = t.Message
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
	entry.ChangeCause, entry.Rollback = changeCause(app), app.Annotations[appv1.AnnotationRollback]
	if release.Good == nil || release.Good.ID == entry.Revision {
		return []Entry{entry}
	}
	good := newEntry(app, *release.Good)
	good.Started, good.Outcome = standing.Started.Add(-time.Second), Succeeded
	if known := Find(stored, good.Revision); known != nil && !known.lastGood().IsZero() {
		return []Entry{entry}
	} else if known != nil {
		good.Started, good.ChangeCause = known.Started, known.ChangeCause
	}
	return []Entry{good, entry}
}

// unrecorded returns the entry of an app with no gates, whose release is just a rollout.
func unrecorded(app resolve.App, stored []Entry, children object.Set, target revision.Revision, now time.Time) Entry {
	entry := newEntry(app, target)
	entry.Started, entry.ChangeCause = now, changeCause(app)
	if len(stored) > 0 && stored[0].Revision == target.ID {
		entry.Started, entry.Finished = stored[0].Started, stored[0].Finished
	}
	workloads := workload.All(children)
	behind := func(w *workload.Workload) bool { return w.Revision() != target.ID || !w.RolledOut }
	if entry.Finished.IsZero() && slices.ContainsFunc(workloads, (*workload.Workload).Runs) && !slices.ContainsFunc(workloads, behind) {
		entry.Finished = now
	}
	if !entry.Finished.IsZero() {
		entry.Outcome = Succeeded
	}
	return entry
}

func newEntry(app resolve.App, of revision.Revision) Entry {
	return Entry{Revision: of.ID, Code: of.Code, Outcome: InProgress, Images: of.Images(app), Contents: &of.Contents}
}

func changeCause(app resolve.App) string {
	cause := []rune(app.Annotations[appv1.AnnotationChangeCause])
	return string(cause[:min(len(cause), maxChangeCause)])
}
