package ssa

import (
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/ownership"
)

const (
	// fightRounds is how often in a row one manager changes the same fields
	// before we take it for a controller that will never stop.
	fightRounds = 5
	// fightGap is how soon after our repair a change must come to count.
	fightGap = 10 * time.Second

	firstFightDelay = time.Second
	maxFightDelay   = 5 * time.Minute
)

// fight slows our repairs of one object when another controller keeps undoing
// them. Unchecked, the two would restart pods as fast as the API server allows.
type fight struct {
	change ownership.Change
	rounds int
	// resume is when we may repair again.
	resume time.Time
}

// round counts a repair, and returns a *FightError once they come too often.
func (f *fight) round(change ownership.Change) error {
	now := time.Now()
	same := change.Manager == f.change.Manager && slices.Equal(change.Fields, f.change.Fields)
	if !same || now.Sub(f.resume) > fightGap {
		f.rounds = 0
	}
	f.change, f.resume = change, now
	if f.rounds++; f.rounds < fightRounds {
		return nil
	}
	f.resume = now.Add(min(firstFightDelay<<min(f.rounds-fightRounds, 16), maxFightDelay))
	return &FightError{Change: change, RetryAt: f.resume}
}

// holdOff returns a *FightError while the next repair has to wait. A changed
// intent never waits, nor does a deleted object.
func (f *fight) holdOff(live client.Object, repeated bool) error {
	if live == nil || !repeated || !time.Now().Before(f.resume) {
		return nil
	}
	return &FightError{Change: f.change, RetryAt: f.resume}
}
