package record

import (
	"strconv"
	"strings"
	"time"
)

// Succeeded is the outcome of a release whose target has become good. One that has failed has the reason of its failure instead.
const Succeeded = "Succeeded"

// Transition is one decision about a release. From and To are the same for one that leaves it in its stage.
type Transition struct {
	From, To Stage
	// Release names the attempt, and Started is when that began.
	Release string
	Started time.Time
	// Reason and Message are those of its Event. A transition with no Reason has none.
	Reason, Message string
	// Outcome is set if it has ended the release, and Failure if that was not well.
	Outcome string
	Failure *Failure
	At      time.Time
}

// Revision returns the ID of the release's target.
func (t Transition) Revision() string {
	id, _, _ := strings.Cut(t.Release, "-")
	return id
}

// Attempt returns the number of the release's attempt.
func (t Transition) Attempt() int {
	_, suffix, _ := strings.Cut(t.Release, "-")
	number, _ := strconv.Atoi(suffix)
	return max(1, number)
}

// Standing restates where the release is, for a reader that may have missed the transition that took it there.
func (r *Record) Standing() Transition {
	t := Transition{From: r.Stage, To: r.Stage, Release: r.Name(), Started: r.Target.Started}
	if r.Failure != nil {
		t.From, t.Outcome, t.Failure, t.At = r.Failure.Stage, r.Failure.Reason, r.Failure, r.Failure.At
	} else if !r.Finished.IsZero() {
		t.Outcome, t.At = Succeeded, r.Finished
	}
	return t
}
