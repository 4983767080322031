package release

import (
	"errors"
	"fmt"
	"strings"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

// rollbackChanged obeys each value of the rollback annotation once. Its removal begins a new attempt.
func rollbackChanged(v *view, r *record.Record) decision {
	command := v.App.Annotations[appv1.AnnotationRollback]
	from, to, wellFormed := strings.Cut(command, "/")
	retry := v.App.Annotations[appv1.AnnotationRetry]
	switch {
	case command == r.Seen.Rollback && command != "" && r.IsRolledBackByHand():
		r.Failure = new(*r.Failure)
		r.Failure.App = v.App.UID
		return stay()
	case command == r.Seen.Rollback, command == "" && r.InheritsRollback(v.App):
		return stay()
	case from != r.Name() && retry != "" && retry != r.Seen.Retry:
		// It may name the attempt that the retry begins.
		return stay()
	}
	r.Seen.Rollback = command
	refuse := moveTo(r.Stage)
	switch {
	case command == "" && r.IsRolledBackByHand():
		d := newAttempt(v, r)
		return d.saying(appv1.EventReleaseStarted, "The rollback was taken back; releasing revision %s", r.Name())
	case command == "" || wasHandled(v, command):
		return stay()
	case !wellFormed:
		return refuse.saying(appv1.EventRollbackRefused, "The annotation %s must be %s/<revision>", appv1.AnnotationRollback, r.Name())
	case from != r.Name():
		return refuse.saying(appv1.EventRollbackRefused, "The annotation %s is about revision %s, but the spec's is %s", appv1.AnnotationRollback, from, r.Name())
	}
	earlier, err := rollbackTarget(v, r, to)
	if err != nil {
		return refuse.saying(appv1.EventRollbackRefused, "Cannot roll back to revision %s: %v", to, err)
	}
	return rollBack(v, r, earlier)
}

// wasHandled reports whether the record is lost, and the history shows that this very command was obeyed and has ended since.
func wasHandled(v *view, command string) bool {
	from, _, _ := strings.Cut(command, "/")
	last := history.Find(v.History.Stored, record.Transition{Release: from}.Revision())
	return v.Record == nil && last != nil && last.Rollback == command && last.Outcome != appv1.ReasonRolledBack
}

// CanRollBack returns why an entry of the history cannot take the place of the spec's revision, or nil. Next also checks what its pods need.
func CanRollBack(log history.Log, entry history.Entry, spec revision.Revision) error {
	switch {
	case entry.Revision == spec.ID:
		return errors.New("it has the spec's own pod templates; to return to a revision with no hook, set rollout.rollbackWindow")
	case entry.Code == spec.Code || log.SameCode(entry.Revision, spec.ID):
		return errors.New("the spec has the same pod templates, and earlier data of a ConfigMap or Secret is not kept")
	case entry.Contents == nil:
		return errors.New("the history has no good revision of that name, as it was not kept whole")
	case !entry.Good():
		return fmt.Errorf("it is not good: its outcome is %s", entry.Outcome)
	}
	return nil
}

// rollbackTarget returns the revision of a name, or why the app cannot go back to it.
func rollbackTarget(v *view, r *record.Record, to string) (*revision.Revision, error) {
	earlier := r.Good
	if !canGoBack(r) || r.Good.ID != to || r.Provisional != nil && r.Provisional.Shown != to {
		entry := history.Find(v.History.All(), to)
		if entry == nil {
			return nil, errors.New("the history has no good revision of that name; see: kubectl appservice history " + v.App.Name)
		}
		if err := CanRollBack(v.History, *entry, revision.Revision{ID: r.Target.ID, Code: v.Want.Code}); err != nil {
			return nil, err
		}
		earlier = entry.AsRevision()
	}
	if missing := v.Signals.Config.Missing(earlier.Refs(v.App)); len(missing) > 0 {
		return nil, fmt.Errorf("its pods need %s, which is gone", missing[0])
	}
	if files := earlier.FilesConfigMap(v.App); files != "" && len(earlier.Files) == 0 && v.Children[object.Ref{Kind: "ConfigMap", Name: files}] == nil {
		return nil, errors.New("its configFiles were too large to be kept")
	}
	return earlier, nil
}

// rollBack makes an earlier revision the good one and fails the release, which
// is all that it takes to run that revision in place of the spec's.
func rollBack(v *view, r *record.Record, earlier *revision.Revision) decision {
	if earlier != r.Good {
		r.Good, r.Config.Good = earlier, restamp(v, stampsIn(v, earlier.Contents), nil, v.Signals.Config.Hashes(v.App, earlier.Contents))
		if r.Provisional, r.Owed = nil, nil; !history.Find(v.History.All(), earlier.ID).WasGood() {
			r.Provisional = &record.Provisional{Shown: earlier.ID}
		}
	}
	message := fmt.Sprintf("Rolled back: the app runs revision %s (%s), not its spec, until the spec asks for other code or: kubectl appservice retry %s",
		earlier.ID, earlier.Images(v.App)[resolve.MainProcess], v.App.Name)
	return failWith(r, record.Failure{
		Stage: r.Standing().From, Reason: appv1.ReasonRolledBack, Message: message, At: v.Now, Manual: true, App: v.App.UID, By: v.App.Commander(appv1.AnnotationRollback),
	}).saying(appv1.ReasonRolledBack, "%s%s", message, by(v, appv1.AnnotationRollback))
}
