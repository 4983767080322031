package object

import "time"

// NextTime returns the earliest of some times that is after now, or zero. With it, each step
// says when time alone calls for another pass.
func NextTime(now time.Time, times ...time.Time) (next time.Time) {
	for _, at := range times {
		if at.After(now) && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	return next
}
