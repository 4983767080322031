package class

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// maxNamed bounds the lists of apps in status.
const maxNamed = 20

var defaultMaxConcurrent = intstr.FromString("10%")

// Decision is how a class's rollout goes on.
type Decision struct {
	State
	// Invalid says why the class's spec cannot be used. Nothing moves then.
	Invalid error
	// Frozen is set if apps lack the Target because of a freeze: the class's, or that of all its apps.
	Frozen bool
	// Turns are the apps that may move to the Target now.
	Turns []Member
	// Own is the progress of the members that were given, and Shards that of all shards, if there are any.
	Own    appv1.ClassProgress
	Shards []appv1.ClassShard
	// Failures are those that halt the rollout, of any shard.
	Failures []appv1.ClassFailure
}

// placed is a member with its place in the rollout.
type placed struct {
	Member
	standing standing
	// wave counts from 1.
	wave int
}

// Decide says which of a class's apps may change now. invalid is what Validate has said. shard names the operator's shard, if it
// has one. The class's status then tells of the other shards, and the Turns hold only once the
// new status has replaced that very one: two shards may have counted on the same place.
func Decide(class *appv1.AppServiceClass, invalid error, members []Member, shard string, now time.Time) Decision {
	d := Decision{Invalid: invalid}
	d.Target, d.Retry, d.Now = RevisionOf(class.Spec), class.Annotations[appv1.AnnotationRetry], now
	d.Good, d.FrozenUntil, d.Generation = lastGood(class, members), frozenUntil(class, now), class.Generation
	rollout := ptr.Deref(class.Spec.Rollout, appv1.ClassRollout{})
	all, unreported := d.place(members, rollout.Waves)
	var others []appv1.ClassShard
	if shard != "" {
		others = slices.DeleteFunc(slices.Clone(class.Status.Shards), func(s appv1.ClassShard) bool { return s.Name == shard })
	}

	d.Own, d.Failures = d.count(all), d.failures(class.Status.Failures, all)
	total := sum(d.Own, others)
	d.Halted = total.Failed > 0 || len(d.Failures) > 0
	isOver := !d.Halted && total.Updating+total.Waiting == 0 && len(unreported) == 0
	// An edit does not become good because freezes have kept the apps from trying it.
	d.Frozen = d.Good.ID != "" && total.Updated < total.Apps && (d.FrozenUntil != "" || isOver && total.Updated == 0 &&
		slices.ContainsFunc(total.SkippedApps, func(app appv1.ClassApp) bool { return app.Reason == appv1.ReasonFrozen }))
	if d.Invalid == nil && isOver && !d.Frozen && (!rollout.Paused || total.Updated == total.Apps) {
		// The deferred apps now have a good revision to wait for.
		d.Good = d.Target
		d.Own = d.count(all)
	}
	wave, mending := d.front(all)
	// An undo passes a freeze, for the apps that the edit has broken.
	isUndo := d.Target.ID == d.Good.ID
	if d.Invalid == nil && !d.Halted && !rollout.Paused && (d.FrozenUntil == "" || isUndo) {
		rest := d.elsewhere(class.Generation, others, unreported)
		limit, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(rollout.MaxConcurrent, &defaultMaxConcurrent), len(all)+rest.apps, true)
		// An edit that follows a halt must mend the apps that failed before it touches another.
		onlyAstray := rest.mending || mending && !isUndo || d.FrozenUntil != ""
		d.Turns = d.turns(all, earlier(wave, rest.wave), limit-rest.places-int(d.Own.Updating), onlyAstray)
	}
	if d.Shards = others; shard != "" && len(all)+len(unreported) > 0 {
		own := appv1.ClassShard{
			Name: shard, ObservedGeneration: class.Generation, ClassProgress: d.Own,
			Wave: int32(wave), Places: d.Own.Updating + int32(len(d.Turns)), Mending: mending,
		}
		if len(unreported) > 0 {
			own.Unreported = unreported[0].String()
		}
		d.Shards = append(d.Shards, own)
		slices.SortFunc(d.Shards, func(a, b appv1.ClassShard) int { return cmp.Compare(a.Name, b.Name) })
	}
	if d.Invalid != nil {
		d.Target = Revision{}
	}
	return d
}

// lastGood returns the good revision that status names. If status was lost, or the class
// made anew, it is the one that most apps had last settled on, if they have any.
func lastGood(class *appv1.AppServiceClass, members []Member) Revision {
	if class.Status.GoodRevision != "" {
		return goodRevision(class.Status)
	}
	votes := map[Revision]int{}
	for _, member := range members {
		votes[cmp.Or(member.Pin.Previous, member.Pin.Revision)]++
	}
	// New apps get the good revision, and a team must not run code in those by editing its own pins.
	target := RevisionOf(class.Spec)
	maps.DeleteFunc(votes, func(r Revision, _ int) bool { return r.Spec() == nil || r != target && r.addsCode() })
	if len(votes) == 0 {
		return Revision{}
	}
	return slices.MaxFunc(slices.Collect(maps.Keys(votes)), func(a, b Revision) int {
		return cmp.Or(cmp.Compare(votes[a], votes[b]), cmp.Compare(a.ID, b.ID))
	})
}

// place returns the members in the order of the rollout, and apart from them the unreported ones that it must wait for.
func (d *Decision) place(members []Member, waves []appv1.ClassWave) (all, unreported []placed) {
	selectors := make([]labels.Selector, len(waves))
	for i := range waves {
		selector, _ := metav1.LabelSelectorAsSelector(&waves[i].Selector)
		if selectors[i] = selector; selector == nil {
			selectors[i] = labels.Nothing()
		}
	}
	all = make([]placed, 0, len(members))
	for _, member := range members {
		wave := slices.IndexFunc(selectors, func(s labels.Selector) bool { return s.Matches(labels.Set(member.App.Labels)) })
		if wave < 0 {
			wave = len(waves)
		}
		switch {
		case !member.Unreported:
			all = append(all, placed{member, member.standing(d.State), wave + 1})
		case d.Good.ID != "" && d.Good.ID != d.Target.ID:
			unreported = append(unreported, placed{member, busy, wave + 1})
		}
	}
	inOrder := func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.wave, b.wave), cmp.Compare(a.App.Namespace, b.App.Namespace), cmp.Compare(a.App.Name, b.App.Name))
	}
	slices.SortFunc(all, inOrder)
	slices.SortFunc(unreported, inOrder)
	return all, unreported
}

// waits reports whether the rollout has yet to move an app.
func (d *Decision) waits(p placed) bool {
	// A new app gets the good revision as it starts, so no rollout need wait for it.
	isNew := p.Pin.Revision.ID == ""
	return p.standing.mayMove(d.State) || p.standing == busy && !isNew
}

// front returns the first wave that has not ended, or 0, and whether an app that an earlier edit broke has yet to be Ready.
func (d *Decision) front(all []placed) (wave int, mending bool) {
	for _, p := range all {
		if wave == 0 && (p.standing == updating || d.waits(p)) {
			wave = p.wave
		}
		mending = mending || p.standing == astray && p.IsFailing() || p.standing == updating && p.Pin.Failure.Revision != ""
	}
	return wave, mending
}

// turns returns the apps that may move into the free places. One that is astray waits for no wave.
func (d *Decision) turns(all []placed, wave, free int, onlyAstray bool) []Member {
	var candidates []placed
	for _, p := range all {
		if p.standing == astray || !onlyAstray && p.wave == wave && p.standing.mayMove(d.State) {
			candidates = append(candidates, p)
		}
	}
	slices.SortStableFunc(candidates, func(a, b placed) int { return cmp.Compare(a.standing, b.standing) })
	var turns []Member
	for _, p := range candidates[:min(len(candidates), max(free, 0))] {
		turns = append(turns, p.Member)
	}
	return turns
}

// count sums up the members, and says which of them most holds the rollout up.
func (d *Decision) count(all []placed) appv1.ClassProgress {
	progress := appv1.ClassProgress{Revision: d.Target.ID, Apps: int32(len(all))}
	var halted, changing, awaited string
	for _, p := range all {
		app := appv1.ClassApp{Namespace: p.App.Namespace, Name: p.App.Name, Reason: p.reason()}
		switch {
		case p.standing == updated:
			progress.Updated++
		case p.standing == updating:
			progress.Updating++
			if changing == "" || app.Reason == appv1.ReasonAwaitingPromotion || app.Reason == appv1.ReasonFrozen {
				changing = "Waiting for " + p.String()
				if p.shows(appv1.PhaseProgressing) {
					changing += " (" + app.Reason + ")"
				}
			}
		case p.standing == failed:
			failure := d.failureOf(p.Member)
			progress.Failed, progress.FailedApps = progress.Failed+1, appendNamed(progress.FailedApps, failure.ClassApp)
			if halted == "" {
				halted = haltedBy(failure)
				if p.Pin.Revision.ID == d.Target.ID && p.shows(appv1.PhaseReady) {
					halted += fmt.Sprintf(". It is Ready again, and the rollout goes on once that has lasted %.0f minutes", recoveryTime.Minutes())
				}
			}
		case d.waits(p):
			progress.Waiting++
			if awaited == "" && p.standing == busy {
				awaited = fmt.Sprintf("Waiting for %s to end a change of its own", p)
			}
		case p.standing != busy:
			if p.isFrozen(d.State) {
				app.Reason = appv1.ReasonFrozen
			}
			progress.Skipped, progress.SkippedApps = progress.Skipped+1, appendNamed(progress.SkippedApps, app)
		}
	}
	progress.Message = cmp.Or(halted, changing, awaited)
	return progress
}

func appendNamed(apps []appv1.ClassApp, more ...appv1.ClassApp) []appv1.ClassApp {
	return append(apps, more[:min(len(more), maxNamed-len(apps))]...)
}
