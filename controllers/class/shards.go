package class

import (
	"cmp"
	"slices"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// elsewhere is what the apps of other shards leave to this one. It is zero for an operator that has them all.
type elsewhere struct {
	// apps counts them, and places those that are changing or may begin to.
	apps, places int
	// wave is the first that has not ended among them, or 0.
	wave    int
	mending bool
}

// elsewhere assumes the worst of a shard that has not seen the class's spec. Its places
// stand all the same, as no shard gives a turn before status has the place for it.
func (d *Decision) elsewhere(generation int64, others []appv1.ClassShard, unreported []placed) elsewhere {
	var e elsewhere
	for _, shard := range others {
		sameTarget := shard.Revision == d.Target.ID
		switch {
		case sameTarget && shard.ObservedGeneration == generation:
			e.wave, e.mending = earlier(e.wave, int(shard.Wave)), e.mending || shard.Mending
		case !sameTarget || shard.Waiting+shard.Updating > 0:
			// An undo must not wait for a shard that is down.
			e.wave, e.mending = 1, e.mending || (shard.Mending || shard.Failed > 0) && d.Target.ID != d.Good.ID
		}
		e.apps, e.places = e.apps+int(shard.Apps), e.places+int(max(shard.Places, shard.Updating))
	}
	for _, p := range unreported {
		e.apps, e.wave = e.apps+1, earlier(e.wave, p.wave)
		if p.App.Status.Phase == appv1.PhaseProgressing {
			e.places++
		}
	}
	return e
}

// earlier returns the earlier of two waves, of which 0 is none.
func earlier(a, b int) int { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// sum adds the progress of shards to total. The apps of a shard that has not seen the target yet are waiting.
func sum(total appv1.ClassProgress, shards []appv1.ClassShard) appv1.ClassProgress {
	total.FailedApps, total.SkippedApps = slices.Clone(total.FailedApps), slices.Clone(total.SkippedApps)
	for _, shard := range shards {
		part := shard.ClassProgress
		if part.Revision != total.Revision {
			part = appv1.ClassProgress{Apps: part.Apps, Waiting: part.Apps}
			part.Message = "Waiting for shard " + shard.Name + " to see the revision; if it is gone for good, move its apps and remove it from status.shards"
		}
		if total.Message == "" || total.Failed == 0 && part.Failed > 0 {
			total.Message = part.Message
		}
		total.Apps, total.Updated, total.Updating = total.Apps+part.Apps, total.Updated+part.Updated, total.Updating+part.Updating
		total.Waiting, total.Failed, total.Skipped = total.Waiting+part.Waiting, total.Failed+part.Failed, total.Skipped+part.Skipped
		total.FailedApps, total.SkippedApps = appendNamed(total.FailedApps, part.FailedApps...), appendNamed(total.SkippedApps, part.SkippedApps...)
	}
	return total
}

// awaitedShard says which shard is to go on, while no app is changing: one that has not seen the spec, or else has places.
func awaitedShard(shards []appv1.ClassShard) string {
	waiting := slices.DeleteFunc(slices.Clone(shards), func(s appv1.ClassShard) bool { return s.Waiting == 0 })
	if len(waiting) == 0 {
		return ""
	}
	return "Waiting for shard " + slices.MinFunc(waiting, func(a, b appv1.ClassShard) int {
		return cmp.Or(cmp.Compare(a.ObservedGeneration, b.ObservedGeneration), cmp.Compare(b.Places, a.Places), cmp.Compare(a.Wave, b.Wave))
	}).Name
}

// awaitedApp says which app keeps a revision from becoming good because no shard reports it, or returns "".
func awaitedApp(status appv1.AppServiceClassStatus) string {
	for _, shard := range status.Shards {
		if shard.Unreported != "" && shard.Revision == status.Revision && status.GoodRevision != status.Revision {
			return "Waiting for a shard to report " + shard.Unreported + "; start its shard, or correct its labels"
		}
	}
	return ""
}
