package history

import (
	"cmp"
	"time"

	"nebula.io/appservice-operator/controllers/object"
)

const (
	// maxChangeCause keeps an annotation, which may be 256 KiB, from crowding out the contents.
	maxChangeCause = 1024
	// causeLead is how long before or after the start of its release a change-cause may be given.
	causeLead = 5 * time.Minute
)

// withChangeCause returns the entry with the app's change-cause if that was given for its release. The annotation
// stays on the app, so each value counts once: for the release that it comes with, or that has just begun and is
// under way, or that an edit of the spec has just brought out with none. Otherwise it counts for a release that follows soon.
func (e Entry) withChangeCause(given string, last *Entry, now time.Time) Entry {
	given = shortened(given)
	seen := object.ShortHash([]byte(given))
	isNew := given != "" && (last == nil || seen != cmp.Or(last.SeenCause, object.ShortHash([]byte(last.ChangeCause))))
	switch {
	case last == nil || last.Revision != e.Revision:
		if isNew || last != nil && now.Before(last.CauseIsSpareUntil) {
			e.ChangeCause = given
		}
	case !isNew:
		e.ChangeCause, e.CauseIsSpareUntil = last.ChangeCause, last.CauseIsSpareUntil
	case now.Before(e.Started.Add(causeLead)) && (e.Outcome == InProgress || e.Outcome == Succeeded && last.ChangeCause == "" && e.isOfSpec()):
		e.ChangeCause = given
	default:
		e.ChangeCause, e.CauseIsSpareUntil = last.ChangeCause, now.Add(causeLead)
	}
	if e.ChangeCause != given {
		e.SeenCause = seen
	}
	return e
}

func shortened(cause string) string {
	runes := []rune(cause)
	return string(runes[:min(len(runes), maxChangeCause)])
}
