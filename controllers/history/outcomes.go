package history

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/workload"
)

// A ReplicaSet does not say whether it ever rolled out, so its Deployment has an annotation that does, such as
// "5d41402abc=Succeeded 7d793037a0=Superseded". That changes along with the revision, a restart, a start or a stop, and so
// costs no write, unless an autoscaler may take the pods away unannounced. A revision whose pods have proved nothing either way is listed with no outcome.

type outcome struct{ revision, result string }

// outcomes are oldest first.
type outcomes []outcome

func parseOutcomes(annotation string) (all outcomes) {
	for field := range strings.FieldsSeq(annotation) {
		name, result, _ := strings.Cut(field, "=")
		all = append(all, outcome{name, result})
	}
	return all
}

func (all outcomes) of(name string) (result string, listed bool) {
	if i := slices.IndexFunc(all, func(o outcome) bool { return o.revision == name }); i >= 0 {
		return all[i].result, true
	}
	return "", false
}

func (all outcomes) with(name, result string) outcomes {
	return append(slices.DeleteFunc(all, func(o outcome) bool { return o.revision == name }), outcome{name, result})
}

// current returns the outcome of a Deployment's own revision so far.
func (all outcomes) current(live workload.Rollout) string {
	switch known, listed := all.of(live.Name); {
	case known == Succeeded || !live.Runs:
		return known
	// A listed one may have been complete with no pods, which proves nothing.
	case live.Completed && (live.Available || !listed && live.Probed):
		return Succeeded
	case live.Completed && !listed:
		return ""
	}
	return InProgress
}

// LastSucceeded names the last revision that is known to have rolled out, in an app whose record does not say, or returns "".
func LastSucceeded(stored []Entry, main *workload.Workload) string {
	if i := slices.IndexFunc(stored, Entry.WasGood); i >= 0 {
		return stored[i].Revision
	} else if main == nil {
		return ""
	}
	for _, o := range slices.Backward(parseOutcomes(main.Rollout().Outcomes)) {
		if o.result == Succeeded {
			return o.revision
		}
	}
	return ""
}

// NextRollout is what a Deployment is about to be given.
type NextRollout struct {
	Revision string
	Runs     bool
	// Restarts is set if its pods are replaced all the same, and MayIdle if an autoscaler may take them all away.
	Restarts, MayIdle bool
	// Good names the good revision of an app that has a record, which knows better than the Deployment. It is nil for any other.
	Good *string
	// Limit is its revisionHistoryLimit.
	Limit *int32
}

// maxOutcomes bounds the annotation. The outcome of a ReplicaSet that is older still is unknown.
const maxOutcomes = 200

// NoteOutcome returns the annotation with the outcome of the Deployment's own revision, if that is about to be hidden.
func NoteOutcome(live workload.Rollout, next NextRollout) string {
	all := parseOutcomes(live.Outcomes)
	// A pod with no probe is available for a moment even if it crashes, so that is too early to tell.
	notesEarly := next.Good == nil && all.current(live) == Succeeded && (next.Restarts || next.MayIdle && live.Probed)
	if live.Name == "" || live.Name == workload.NotStarted || live.Name == next.Revision && live.Runs == next.Runs && !notesEarly {
		return live.Outcomes
	}
	switch result := all.current(live); {
	case next.Good != nil && *next.Good == live.Name && live.Runs:
		all = all.with(live.Name, Succeeded)
	case next.Good != nil && *next.Good != live.Name && live.Runs, result == InProgress:
		all = all.with(live.Name, Superseded)
	default:
		all = all.with(live.Name, result)
	}
	if _, listed := all.of(next.Revision); !listed && !next.Runs {
		all = all.with(next.Revision, "")
	}
	var fields []string
	for _, o := range all[max(0, len(all)-int(min(ptr.Deref(next.Limit, Limit), maxOutcomes))-2):] {
		fields = append(fields, o.revision+"="+o.result)
	}
	return strings.Join(fields, " ")
}
