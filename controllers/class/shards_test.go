package class

import (
	"testing"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// pass is one pass of a shard, whose status is stored, and the turns that it must give.
type pass struct {
	shard   string
	members []Member
	turns   string
}

func by(shard, turns string, members ...Member) pass { return pass{shard, members, turns} }

func play(t *testing.T, class *appv1.AppServiceClass, passes ...pass) {
	t.Helper()
	for i, p := range passes {
		for _, member := range p.members {
			member.App.Namespace = "shop" + p.shard
		}
		var turns string
		turns, _, class.Status = decide(class, p.shard, p.members...)
		NewWithT(t).Expect(turns).To(Equal(p.turns), "pass %d", i)
	}
}

func editTo(class *appv1.AppServiceClass, target Revision) {
	class.Spec.Defaults = target.Spec().Defaults
	class.Generation++
}

const firstWave = "waves: [{selector: {matchLabels: {wave: first}}}]"

func TestShardsShareTheWavesAndTheLimit(t *testing.T) {
	const one, waves = "maxConcurrent: 1", "maxConcurrent: 9, " + firstWave
	for name, test := range map[string]struct {
		rollout string
		passes  []pass
		message string
	}{
		"the first wave is in another shard": {waves, []pass{
			by("x", "0", with(ready(a), first)), by("y", "", ready(a), ready(a)),
			by("x", "", with(moved(changing(b)), first)), by("y", "", ready(a), ready(a)),
			by("x", "", with(moved(ready(b)), first)), by("y", "01", ready(a), ready(a)),
		}, "1 of 3"},
		"a wave is in both":                {waves, []pass{by("x", "0", with(ready(a), first)), by("y", "1", ready(a), with(ready(a), first))}, "0 of 3"},
		"a silent shard may have any wave": {waves, []pass{by("y", "", ready(a), ready(a))}, "Waiting for shard x"},
		"but none before the first":        {waves, []pass{by("y", "0", with(ready(a), first), ready(a))}, "Waiting for shard x"},
		"the last place is taken once": {one, []pass{
			by("x", "0", ready(a)), by("y", "", ready(a), ready(a)), by("x", "0", ready(a)),
			by("x", "", moved(changing(b))), by("y", "", ready(a), ready(a)),
			by("x", "", moved(ready(b))), by("y", "0", ready(a), ready(a)),
		}, "1 of 3"},
		"a percentage is of all apps": {"maxConcurrent: 50%", []pass{by("y", "01", ready(a), ready(a)), by("x", "", ready(a))}, "0 of 3"},
		"a halt is shared":            {"maxConcurrent: 9", []pass{by("x", "", moved(broken(b))), by("y", "", ready(a), ready(a))}, "Halted by shopx/0"},
	} {
		t.Run(name, func(t *testing.T) {
			class := edited(t, a, test.rollout)
			play(t, class, by("x", "", ready(a)), by("y", "", ready(a), ready(a)))
			editTo(class, b)
			play(t, class, append([]pass{by("empty", "")}, test.passes...)...)
			NewWithT(t).Expect(class.Status).To(And(
				HaveField("GoodRevision", a.ID), HaveField("Apps", BeEquivalentTo(3)), HaveField("Message", ContainSubstring(test.message))))
		})
	}
}

func TestAShardsPlacesAndWaveAreNotTrustedAcrossAnEdit(t *testing.T) {
	class := edited(t, b, "maxConcurrent: 1")
	play(t, class, by("x", "0", ready(a)))
	editTo(class, c)
	play(t, class, by("y", "", ready(a)))

	class = edited(t, b, "maxConcurrent: 9, paused: true, waves: [{selector: {matchLabels: {wave: none}}}, {selector: {matchLabels: {wave: other}}}]")
	play(t, class, by("x", "", with(ready(a), first)))
	class.Spec.Rollout = edited(t, b, "maxConcurrent: 9, "+firstWave).Spec.Rollout
	class.Generation++
	play(t, class, by("y", "", ready(a)))
}

func TestFailedAppsAreMendedFirstInWhateverShard(t *testing.T) {
	failedApp := func() Member { return with(moved(broken(b)), failedOnB) }
	halted := func() *appv1.AppServiceClass {
		class := edited(t, b, "maxConcurrent: 2")
		play(t, class, by("x", "", failedApp()), by("y", "", ready(a)))
		return class
	}
	class := halted()
	editTo(class, c)
	play(t, class, by("y", "", ready(a)), by("x", "0", failedApp()), by("y", "", ready(a)),
		by("x", "", with(moved(changing(c)), failedOnB)), by("y", "", ready(a)), by("x", "", moved(ready(c))), by("y", "0", ready(a)))

	// An undo does not wait for a shard that is down.
	class = halted()
	editTo(class, a)
	play(t, class, by("y", "0", moved(ready(b))))
}

func TestAHaltOutlivesTheAppThatFailed(t *testing.T) {
	// The failed app is the second, so that it is the one that is missing later.
	for _, shard := range []string{"", "x"} {
		for name, test := range map[string]struct {
			change func(*appv1.AppServiceClass)
			then   pass
			phase  appv1.ClassPhase
		}{
			"it is gone":             {nil, by(shard, "", ready(a)), appv1.ClassHalted},
			"all apps are gone":      {nil, by(shard, ""), appv1.ClassHalted},
			"it is made again":       {nil, by(shard, "", ready(a), ready(a)), appv1.ClassHalted},
			"the limit is edited":    {func(class *appv1.AppServiceClass) { class.Generation++ }, by(shard, "", ready(a)), appv1.ClassHalted},
			"it has recovered":       {nil, by(shard, "0", ready(a), with(moved(ready(b)), failedOnB)), appv1.ClassProgressing},
			"the defaults are new":   {func(class *appv1.AppServiceClass) { editTo(class, c) }, by(shard, "0", ready(a)), appv1.ClassProgressing},
			"the edit is undone":     {func(class *appv1.AppServiceClass) { editTo(class, a) }, by(shard, "", ready(a)), appv1.ClassReady},
			"its release is retried": {nil, by(shard, "", ready(a), moved(changing(b))), appv1.ClassProgressing},
			"the class is retried": {
				func(class *appv1.AppServiceClass) { class.Annotations = map[string]string{appv1.AnnotationRetry: "1"} },
				by(shard, "0", ready(a)), appv1.ClassProgressing,
			},
		} {
			t.Run(name+" in shard "+shard, func(t *testing.T) {
				g, class := NewWithT(t), edited(t, b, "")
				play(t, class, by(shard, "", ready(a), moved(broken(b))))
				if test.change != nil {
					test.change(class)
				}
				play(t, class, test.then, test.then)
				g.Expect(class.Status).To(And(HaveField("Phase", test.phase), HaveField("GoodRevision", a.ID)))
				g.Expect(StateOf(class, now).Halted).To(Equal(test.phase == appv1.ClassHalted))
				if test.phase == appv1.ClassHalted {
					g.Expect(class.Status.Message).To(And(HavePrefix("Halted by shop"+shard+"/1"), ContainSubstring(appv1.ReasonCrashLoopBackOff)))
				}
			})
		}
	}
}

func TestAFailedAppThatMovesToAnotherShardLiftsTheHaltThere(t *testing.T) {
	g, class := NewWithT(t), edited(t, b, "")
	_, _, class.Status = decide(class, "x", moved(broken(b)))
	_, _, class.Status = decide(class, "x")
	g.Expect(class.Status.Phase).To(Equal(appv1.ClassHalted))
	_, _, class.Status = decide(class, "y", with(moved(ready(b)), failedOnB))
	g.Expect(class.Status.Phase).To(Equal(appv1.ClassReady))
}

func TestARolloutWaitsForAnAppThatNoShardReports(t *testing.T) {
	unreported := func(m Member) Member { return Member{App: m.App, Unreported: true} }
	const waves = "maxConcurrent: 9, " + firstWave
	for name, test := range map[string]struct {
		rollout string
		pass    pass
	}{
		"in an earlier wave": {waves, by("x", "", unreported(with(ready(a), first)), ready(a))},
		"in a later wave":    {waves, by("x", "1", unreported(ready(a)), with(ready(a), first))},
		"in the last place":  {"maxConcurrent: 1", by("x", "", unreported(changing(b)), ready(a))},
		"as the last app":    {"", by("x", "", unreported(ready(a)), moved(ready(b)))},
		"as the only app":    {"", by("x", "", unreported(ready(a)))},
	} {
		t.Run(name, func(t *testing.T) {
			class := edited(t, b, test.rollout)
			play(t, class, test.pass)
			NewWithT(t).Expect(class.Status).To(And(
				HaveField("Phase", appv1.ClassProgressing), HaveField("GoodRevision", a.ID), HaveField("Message", ContainSubstring("report shopx/0"))))
		})
	}
}
