package ssa

import (
	"slices"
	"time"

	"nebula.io/appservice-operator/controllers/object"
)

const (
	// fightRounds is how many times in a row one field manager must change the same fields
	// before it is treated as a controller that will not stop.
	fightRounds = 5
	// fightGap is how soon after a repair the next change must come to count as a repeat.
	fightGap = 10 * time.Second

	firstFightDelay = time.Second
	maxFightDelay   = 5 * time.Minute
)

// fight is the backoff for repairs of one object that another controller keeps undoing.
// Without it, the two would restart pods as fast as the API server allows.
type fight struct {
	change object.Change
	rounds int
	// resume is the earliest time for the next repair.
	resume time.Time
}

// recordRepair counts an apply that has undone edits, and returns a *FieldConflictError once those come too often.
func (f *fight) recordRepair(now time.Time, reverted []object.Change) error {
	if len(reverted) == 0 {
		return nil
	}
	change := reverted[0]
	if same := change.Manager == f.change.Manager && slices.Equal(change.Fields, f.change.Fields); !same || now.Sub(f.resume) > fightGap {
		f.rounds = 0
	}
	f.change, f.resume = change, now
	if f.rounds++; f.rounds >= fightRounds {
		f.resume = now.Add(min(firstFightDelay<<min(f.rounds-fightRounds, 16), maxFightDelay))
	}
	return f.backoff(now, true)
}

// backoff returns a *FieldConflictError while the next repair has to wait.
func (f *fight) backoff(now time.Time, isRepair bool) error {
	if !isRepair || !now.Before(f.resume) {
		return nil
	}
	return &FieldConflictError{Change: f.change, RetryAt: f.resume}
}

// FieldConflictError means that another controller changes the same fields again after each of our
// applies. The child is not repaired again before RetryAt.
type FieldConflictError struct {
	Change  object.Change
	RetryAt time.Time
}

func (e *FieldConflictError) Error() string {
	return e.Change.String() + ", again after each repair; stop it, or give the spec the same value"
}
