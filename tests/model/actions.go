package model

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Action is one thing that a person or the cluster does.
type Action struct {
	Name string
	// Choice picks among what the action can do, such as which pod to evict.
	Choice int
	// Steps is how often the operator and Kubernetes act before the next action. If it is negative, they settle.
	Steps int
}

// actions each return what they did, for the log. The weight says how often one is drawn.
var actions = map[string]struct {
	weight int
	do     func(r *Run, choice int) string
}{
	"image": {4, edit(func(s *Spec, c int) {
		if s.Image = pick(c, "web:2", "crash:1", "web:3", "web:1", "crash:2"); s.judges() && s.Image == "crash:2" {
			s.Image = "bad:1"
		}
	})},
	"worker": {4, edit(func(s *Spec, c int) {
		flag := pick(c, &s.WorkerIdle, &s.WorkerStopped, &s.SlowWorker, &s.CrashWorker)
		*flag = !*flag
	})},
	"class":    {4, func(r *Run, c int) string { return r.editClass(pick(c, "b", "crash", "a", "c")) }},
	"rollback": {4, (*Run).rollback},
	"forget":   {1, func(r *Run, _ int) string { return r.delete(recordRef) }},
	"port": {3, edit(func(s *Spec, c int) {
		s.Port, s.PortName = pick[int32](c, 8080, 80), pick(c/2, s.PortName, "", "http", "web")
	})},
	"file":          {2, edit(func(s *Spec, c int) { s.File = pick(c, "a", "b", "") })},
	"storage":       {1, edit(func(s *Spec, _ int) { s.Storage = !s.Storage })},
	"scale":         {1, edit(func(s *Spec, c int) { s.Replicas = pick[int32](c, 1, 2, 3) })},
	"stop":          {2, edit(func(s *Spec, _ int) { s.Stopped = !s.Stopped })},
	"rotate":        {3, (*Run).rotate},
	"promote":       {3, (*Run).promote},
	"abort":         {3, (*Run).abort},
	"retry":         {1, (*Run).retry},
	"quota":         {2, (*Run).quota},
	"outgrow":       {2, (*Run).outgrow},
	"delete":        {3, (*Run).deleteChild},
	"evict":         {2, (*Run).evict},
	"restart":       {1, (*Run).restart},
	"idle":          {4, edit(func(s *Spec, _ int) { s.Replicas = 2 - min(2, 2*s.Replicas) })},
	"restore":       {4, (*Run).restore},
	"scale up":      {2, (*Run).scaleUp},
	"outage":        {3, (*Run).outage},
	"freeze":        {5, (*Run).freeze},
	"promote fully": {3, (*Run).promoteFully},
	"wait":          {3, func(r *Run, _ int) string { r.world.Wait(); return "" }},
}

// Sequences draws sequences of a dozen actions on average. Another salt gives other ones from the same seed.
func Sequences(gates Gates, salt uint64) *rapid.Generator[[]Action] {
	pointless := map[string]bool{
		"worker": !gates.Worker, "class": !gates.Class, "rollback": !gates.Rollback, "forget": !gates.Recorded(),
		"idle": !gates.Idle, "restore": !gates.Restore, "scale up": !gates.Restore, "outage": !gates.Outage,
		"freeze": !gates.Freeze, "promote fully": !gates.Freeze,
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		if !pointless[name] {
			names = append(names, slices.Repeat([]string{name}, actions[name].weight)...)
		}
	}
	// rapid favours small numbers, so the one that it draws only seeds an even choice.
	some := rapid.SliceOfN(rapid.Uint64(), 1, 20)
	return rapid.Custom(func(t *rapid.T) (sequence []Action) {
		for _, seed := range slices.Concat(some.Draw(t, "first"), some.Draw(t, "then")) {
			dice := rand.New(rand.NewPCG(seed, salt))
			sequence = append(sequence, Action{Name: names[dice.IntN(len(names))], Choice: dice.IntN(840), Steps: dice.IntN(12) - 6})
		}
		return sequence
	})
}

func pick[T any](choice int, from ...T) T { return from[choice%len(from)] }

func edit(change func(spec *Spec, choice int)) func(*Run, int) string {
	return func(r *Run, choice int) string {
		spec := r.spec
		change(&spec, choice)
		r.apply(spec)
		return fmt.Sprintf("%s replicas=%d workers=%d stopped=%t", spec.code(), spec.Replicas, spec.workers(), spec.Stopped)
	}
}

func (r *Run) rotate(int) string {
	r.rotations++
	now := r.world.Snapshot()
	r.stale, r.secretUnseen = podUIDs(now.Pods), true
	r.secretIsReleased = r.spec.OnConfigChange == appv1.ConfigChangeRelease && (r.codeUnseen || r.releasesConfig(now)) || r.good == ""
	r.world.SetSecret(strconv.Itoa(r.rotations))
	return ""
}

func (r *Run) promote(int) string {
	release := r.world.Snapshot().App.Status.Release
	if release == nil || release.Stage != appv1.StageCanary {
		return "nothing"
	}
	step := fmt.Sprintf("%s/%d", release.Revision, release.Step)
	r.world.Annotate(appv1.AnnotationPromote, step)
	return step
}

func (r *Run) promoteFully(int) string {
	release := r.world.Snapshot().App.Status.Release
	if release == nil {
		return "nothing"
	}
	r.waived.Insert(r.named[strings.Split(release.Revision, "-")[0]])
	r.world.Annotate(appv1.AnnotationPromote, release.Revision+"/"+appv1.PromoteFull)
	return release.Revision
}

// freeze begins a freeze that outlasts the sequence, or ends it.
func (r *Run) freeze(int) string {
	if r.frozen = !r.frozen; !r.frozen {
		r.world.Annotate(appv1.AnnotationFrozenUntil, "2000-01-01T00:00:00Z")
		return "ends"
	}
	now := r.world.Snapshot()
	r.world.Annotate(appv1.AnnotationFrozenUntil, "2999-01-01T00:00:00Z")
	// What is on its way to all the pods goes on.
	if stored := storedRecord(now); stored != nil && (stored.Stage.Traits().Promoted || stored.Step.Switched) {
		r.waived.Insert(r.named[stored.Target.ID], r.spec.code())
	}
	return "begins"
}

func (r *Run) abort(int) string {
	release := r.world.Snapshot().App.Status.Release
	if release == nil || release.Stage == appv1.StageComplete || release.Stage == appv1.StageFailed {
		return "nothing"
	}
	r.world.Annotate(appv1.AnnotationAbort, release.Revision)
	return release.Revision
}

// rollback goes back to a revision that the history lists as good.
func (r *Run) rollback(choice int) string {
	now := r.world.Snapshot()
	release := now.App.Status.Release
	good := slices.DeleteFunc(history.Read(resolve.App{AppService: now.App}, now.Children), func(e history.Entry) bool {
		return !e.Good() || r.named[e.Revision] == "" || r.named[e.Revision] == r.spec.code()
	})
	if release == nil || len(good) == 0 {
		return "nothing"
	}
	command := release.Revision + "/" + pick(choice, good...).Revision
	r.world.Annotate(appv1.AnnotationRollback, command)
	return command
}

func (r *Run) editClass(zone string) string {
	world, _ := r.world.(ClassWorld)
	r.classZone = zone
	world.ApplyClass(classDefaults(zone))
	return zone
}

func (r *Run) retry(int) string {
	r.retries++
	r.failed = ""
	r.world.Annotate(appv1.AnnotationRetry, strconv.Itoa(r.retries))
	return ""
}

func (r *Run) quota(choice int) string {
	if r.refused == "" {
		r.refused = pick(choice, slices.Sorted(maps.Keys(QuotaResources))...)
	} else {
		r.refused = ""
	}
	r.everRefused = true
	r.world.SetQuota(r.refused)
	return "refuses " + cmp.Or(r.refused, "nothing")
}

// outgrow adds files or storage that a quota refuses, which separate actions would seldom do.
func (r *Run) outgrow(choice int) string {
	spec := r.spec
	if r.refused = pick(choice, "ConfigMap", "PersistentVolumeClaim"); r.refused == "ConfigMap" {
		spec.File += "+"
	} else {
		spec.Storage = true
	}
	r.everRefused = true
	r.world.SetQuota(r.refused)
	r.apply(spec)
	return fmt.Sprintf("refuses %s: %s", r.refused, spec.code())
}

func (r *Run) deleteChild(choice int) string {
	now := r.world.Snapshot()
	children := slices.SortedFunc(maps.Keys(now.Children), object.Ref.Compare)
	// A claim that pods use cannot be deleted.
	children = slices.DeleteFunc(children, func(child object.Ref) bool { return child.Kind == "PersistentVolumeClaim" })
	if len(children) == 0 {
		return "nothing"
	}
	return r.delete(pick(choice, children...))
}

func (r *Run) delete(child object.Ref) string {
	now := r.world.Snapshot()
	if now.Children[child] == nil {
		return "nothing"
	}
	if child == recordRef {
		// The history still knows a failure, unless it has been disturbed too.
		failed := r.failed
		r.good, r.recordLost = "", true
		if r.beginRelease(); !r.everDeleted && !r.everRefused && !r.restarted {
			r.failed = failed
		}
	}
	r.deleted[child], r.everDeleted, r.disturbed = true, true, true
	r.world.Delete(child)
	return child.String()
}

func (r *Run) evict(choice int) string {
	pods := r.world.Snapshot().Pods
	if len(pods) == 0 {
		return "nothing"
	}
	pod := pick(choice, pods...)
	r.evicted, r.disturbed = append(r.evicted, pod), true
	r.world.Evict(pod.Name)
	return pod.Name
}

func (r *Run) restart(choice int) string {
	writes := choice % 4
	r.restarted = true
	r.world.RestartOperator(writes)
	return fmt.Sprintf("after %d writes", writes)
}

func (r *Run) restore(choice int) string {
	world, _ := r.world.(NodeWorld)
	image := pick(choice, "load:1", "crash:1")
	r.disturbed = true
	world.Restore(image)
	return image
}

// scaleUp is for an app that the operator has taken down.
func (r *Run) scaleUp(int) string {
	world, _ := r.world.(NodeWorld)
	if now := r.world.Snapshot(); len(now.Pods) > 0 || now.Children[object.Ref{Kind: "Deployment", Name: AppName}] == nil || !restoreHolds(now) {
		return "nothing"
	}
	world.ScaleUp()
	return ""
}

func (r *Run) outage(int) string {
	world, _ := r.world.(NodeWorld)
	r.world.Settle()
	r.out, r.disturbed, r.evicted = true, true, r.world.Snapshot().Pods
	world.SetOutage(true)
	r.world.Settle()
	r.out, r.disturbed = false, true
	world.SetOutage(false)
	return ""
}
