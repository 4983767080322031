package class

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

func revision(name string) Revision {
	return RevisionOf(appv1.AppServiceClassSpec{Defaults: &appv1.ClassDefaults{ChildLabels: map[string]string{"revision": name}}})
}

var (
	a, b, c = revision("a"), revision("b"), revision("c")
	now     = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

// edited returns a class whose good revision is a, and whose spec asks for target.
func edited(t *testing.T, target Revision, rollout string) *appv1.AppServiceClass {
	t.Helper()
	class := &appv1.AppServiceClass{
		Spec:   appv1.AppServiceClassSpec{Defaults: target.Spec().Defaults},
		Status: appv1.AppServiceClassStatus{GoodRevision: a.ID, GoodDefaults: a.Spec().Defaults},
	}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+rollout+"}"), &class.Spec.Rollout)).To(Succeed())
	return class
}

func on(revision Revision, phase appv1.Phase, reason string) Member {
	return Member{Pin: Pin{Class: "standard", Revision: revision, Code: "1"}, App: &appv1.AppService{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Labels: map[string]string{}, Annotations: map[string]string{}},
		Spec:       appv1.AppServiceSpec{AppServiceClassName: "standard", Paused: phase == appv1.PhasePaused},
		Status: appv1.AppServiceStatus{
			Phase: phase, Class: &appv1.ClassPin{Name: "standard", Revision: revision.ID},
			Conditions: []metav1.Condition{{Type: appv1.ConditionReady, Reason: reason}},
		},
	}}
}

func ready(r Revision) Member    { return on(r, appv1.PhaseReady, appv1.ReasonRolledOut) }
func changing(r Revision) Member { return on(r, appv1.PhaseProgressing, appv1.ReasonRollingOut) }
func broken(r Revision) Member   { return on(r, appv1.PhaseDegraded, appv1.ReasonCrashLoopBackOff) }
func stopped(r Revision) Member  { return on(r, appv1.PhaseStopped, appv1.ReasonStopped) }
func paused(r Revision) Member   { return on(r, appv1.PhasePaused, appv1.ReasonPaused) }

func partitioned(r Revision) Member {
	m := on(r, appv1.PhaseReady, appv1.ReasonPartitioned)
	m.App.Status.Release = &appv1.ReleaseStatus{Revision: "new", GoodRevision: "old", Stage: appv1.StagePromoting}
	return m
}

// moved returns a member that was Ready on a before a rollout moved it.
func moved(m Member) Member {
	m.Pin.Previous, m.Pin.WasReady = a, true
	return m
}

func with(m Member, change func(*Member)) Member {
	change(&m)
	return m
}

func first(m *Member) { m.App.Labels["wave"] = "first" }
func failedOnB(m *Member) {
	m.Pin.Failure = Failure{Revision: b.ID, Reason: appv1.ReasonCrashLoopBackOff}
}
func aborted(m *Member) {
	m.App.Status.Release = &appv1.ReleaseStatus{Revision: "new", GoodRevision: "old", Stage: appv1.StageFailed}
}

func justNow(m *Member) { m.App.Status.Conditions[0].LastTransitionTime = metav1.NewTime(now) }

func onDelete(m *Member) {
	m.App.Spec.StatefulSet = &appv1.StatefulSet{UpdateStrategy: &appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType}}
}

func awaitingStart(m *Member) {
	m.App.Spec.Stopped, m.App.Status.Release = true, &appv1.ReleaseStatus{GoodRevision: "old", Stage: appv1.StageWaiting}
}

func rolledBackByHand(m *Member) {
	aborted(m)
	m.App.Annotations[appv1.AnnotationRollback] = "new/old"
}

func decide(class *appv1.AppServiceClass, shard string, members ...Member) (turns string, d Decision, status appv1.AppServiceClassStatus) {
	for i, member := range members {
		member.App.Name = fmt.Sprint(i)
	}
	d = Decide(class, Validate(class, nil), members, shard, now)
	for _, member := range d.Turns {
		turns += member.App.Name
	}
	return turns, d, *object.Convert[appv1.AppServiceClassStatus](Status(class, d))
}

func TestDecide(t *testing.T) {
	const two, waves = "maxConcurrent: 2", "maxConcurrent: 2, waves: [{selector: {matchLabels: {wave: first}}}]"
	unseen := func(m *Member) { m.App.Status.Class.Revision = a.ID }
	for name, test := range map[string]struct {
		target  Revision
		rollout string
		members []Member
		turns   string
		phase   appv1.ClassPhase
		good    Revision
	}{
		"no apps":                    {b, "", nil, "", appv1.ClassReady, b},
		"a tenth is at least one":    {b, "", []Member{ready(a), ready(a)}, "0", appv1.ClassProgressing, a},
		"a percentage rounds up":     {b, "maxConcurrent: 50%", []Member{ready(a), ready(a), ready(a)}, "01", appv1.ClassProgressing, a},
		"one is changing":            {b, two, []Member{moved(changing(b)), ready(a), ready(a)}, "1", appv1.ClassProgressing, a},
		"its status is from before":  {b, two, []Member{with(moved(ready(b)), unseen), ready(a), ready(a)}, "1", appv1.ClassProgressing, a},
		"its pin is not cached yet":  {b, two, []Member{with(ready(a), func(m *Member) { m.Taken = true }), ready(a), ready(a)}, "1", appv1.ClassProgressing, a},
		"a team's release is not it": {b, two, []Member{changing(b), ready(a), ready(a)}, "12", appv1.ClassProgressing, a},
		"the first wave":             {b, waves, []Member{ready(a), with(ready(a), first)}, "1", appv1.ClassProgressing, a},
		"a wave must end":            {b, waves, []Member{ready(a), with(moved(changing(b)), first)}, "", appv1.ClassProgressing, a},
		"a wave waits for a release": {b, waves, []Member{ready(a), with(changing(a), first)}, "", appv1.ClassProgressing, a},
		"the rest come last":         {b, waves, []Member{ready(a), with(moved(ready(b)), first)}, "0", appv1.ClassProgressing, a},
		"unwell apps block no wave": {
			b, waves, []Member{ready(a), with(broken(a), first), with(stopped(a), first), with(paused(a), first)}, "0", appv1.ClassProgressing, a,
		},
		"they follow the others":          {b, two, []Member{moved(ready(b)), broken(a), stopped(a), paused(a)}, "12", appv1.ClassProgressing, b},
		"an aborted release is left":      {b, two, []Member{moved(ready(b)), with(broken(a), aborted)}, "", appv1.ClassReady, b},
		"a failure halts":                 {b, two, []Member{moved(broken(b)), ready(a)}, "", appv1.ClassHalted, a},
		"stopping the app lifts nothing":  {b, two, []Member{with(moved(stopped(b)), failedOnB), ready(a)}, "", appv1.ClassHalted, a},
		"nor does its team's release":     {b, two, []Member{with(ready(a), failedOnB), ready(a)}, "", appv1.ClassHalted, a},
		"its recovery does":               {b, two, []Member{with(moved(ready(b)), failedOnB), ready(a)}, "1", appv1.ClassProgressing, a},
		"but not between two crashes":     {b, two, []Member{with(with(moved(ready(b)), failedOnB), justNow), ready(a)}, "", appv1.ClassHalted, a},
		"OnDelete holds no place":         {b, "", []Member{with(moved(changing(b)), onDelete), with(changing(a), onDelete), ready(a)}, "2", appv1.ClassProgressing, a},
		"a stopped app follows each edit": {b, two, []Member{with(stopped(a), awaitingStart)}, "0", appv1.ClassProgressing, b},
		"paused, with nobody to try it":   {b, "paused: true", []Member{stopped(a)}, "", appv1.ClassReady, a},
		"a fix is tried on the failed":    {c, two, []Member{moved(broken(b)), ready(a)}, "0", appv1.ClassProgressing, a},
		"until they are Ready":            {c, two, []Member{with(moved(changing(c)), failedOnB), ready(a)}, "", appv1.ClassProgressing, a},
		"an undo keeps to the limit":      {a, two, []Member{moved(changing(b)), moved(changing(b)), moved(changing(b))}, "01", appv1.ClassProgressing, a},
		"a team's own fault halts nobody": {b, two, []Member{broken(b), ready(a)}, "1", appv1.ClassProgressing, a},
		"paused":                          {b, "paused: true", []Member{ready(a)}, "", appv1.ClassPaused, a},
		"an undo mends the failed first":  {a, "", []Member{moved(ready(b)), moved(broken(b)), ready(a)}, "1", appv1.ClassProgressing, a},
		"so does a further edit":          {c, waves, []Member{with(ready(a), first), moved(broken(b)), moved(changing(b))}, "12", appv1.ClassProgressing, a},
		"a person's rollback is left":     {a, two, []Member{with(moved(broken(b)), rolledBackByHand)}, "", appv1.ClassReady, a},
		"a partition counts as updated":   {b, "", []Member{moved(partitioned(b)), ready(a)}, "1", appv1.ClassProgressing, a},
		"to the end":                      {b, "", []Member{moved(partitioned(b))}, "", appv1.ClassReady, b},
		"and takes the next edit":         {b, "", []Member{partitioned(a)}, "0", appv1.ClassProgressing, a},
		"a DaemonSet on no node halts":    {b, two, []Member{moved(on(b, appv1.PhaseDegraded, appv1.ReasonNoNodes)), ready(a)}, "", appv1.ClassHalted, a},
		"a bad selector moves nothing":    {b, "waves: [{selector: {matchExpressions: [{key: a, operator: Is}]}}]", []Member{ready(a)}, "", appv1.ClassInvalid, a},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			turns, d, status := decide(edited(t, test.target, test.rollout), "", test.members...)
			g.Expect(turns).To(Equal(test.turns))
			g.Expect(status.Phase).To(Equal(test.phase), status.Message)
			g.Expect(d.Good).To(Equal(test.good))
			g.Expect(status.Updated + status.Updating + status.Waiting + status.Failed + status.Skipped).To(Equal(status.Apps))
		})
	}
}

func TestTheGoodRevisionOutlivesALostStatus(t *testing.T) {
	class := edited(t, b, "")
	class.Status = appv1.AppServiceClassStatus{}
	_, d, status := decide(class, "", moved(ready(b)), moved(broken(b)))
	NewWithT(t).Expect(d.Good).To(Equal(a))
	NewWithT(t).Expect(status.Message).To(HavePrefix("Halted by shop/1, "))
}

func TestARetryOfTheClassForgivesAnAppThatNoLongerFails(t *testing.T) {
	class := edited(t, b, "")
	class.Annotations = map[string]string{appv1.AnnotationRetry: "1"}
	turns, _, _ := decide(class, "", with(ready(a), failedOnB))
	NewWithT(t).Expect(turns).To(Equal("0"))
	_, d, _ := decide(class, "", with(moved(broken(b)), failedOnB))
	NewWithT(t).Expect(d.Halted).To(BeTrue())
}

func TestAnAppInItsGraceTimeIsWaitedFor(t *testing.T) {
	for _, reason := range []string{
		appv1.ReasonUnschedulable, appv1.ReasonVolumeFailed, appv1.ReasonConfigMissing, appv1.ReasonSandboxFailed,
	} {
		for name, test := range map[string]struct {
			member Member
			turns  string
			status OmegaMatcher
		}{
			"before its move":    {on(a, appv1.PhaseProgressing, reason), "", HaveField("Waiting", BeEquivalentTo(2))},
			"after its move":     {moved(on(b, appv1.PhaseProgressing, reason)), "", HaveField("Updating", BeEquivalentTo(1))},
			"too long before it": {on(a, appv1.PhaseDegraded, reason), "1", HaveField("Skipped", BeEquivalentTo(1))},
			"too long after it":  {moved(on(b, appv1.PhaseDegraded, reason)), "", HaveField("Phase", appv1.ClassHalted)},
		} {
			t.Run(reason+" "+name, func(t *testing.T) {
				g, member := NewWithT(t), with(test.member, first)
				turns, d, status := decide(edited(t, b, "maxConcurrent: 2, "+firstWave), "", member, ready(a))
				g.Expect(turns).To(Equal(test.turns))
				g.Expect(status).To(And(test.status, HaveField("GoodRevision", a.ID)))
				g.Expect(member.HasNews(d.State)).To(Equal(d.Halted), "only a failure is noted in the pin")
			})
		}
	}
}

func TestNext(t *testing.T) {
	rolling, halted, done := State{Target: b, Good: a}, State{Target: b, Good: a, Halted: true}, State{Target: b, Good: b}
	retried := func(m *Member) { m.App.Annotations[appv1.AnnotationRetry] = "1" }
	isOn := func(r Revision) OmegaMatcher { return HaveField("Revision", r) }
	settled, onTrial := HaveField("Previous", BeZero()), And(HaveField("Previous", a), HaveField("WasReady", true))
	for name, test := range map[string]struct {
		member Member
		code   string
		class  State
		turn   bool
		want   OmegaMatcher
	}{
		"a new app":                        {ready(Revision{}), "1", halted, false, And(isOn(a), settled)},
		"a new app with no class":          {ready(Revision{}), "1", State{}, false, BeZero()},
		"not its turn":                     {ready(a), "1", rolling, false, isOn(a)},
		"its turn":                         {ready(a), "1", rolling, true, And(isOn(b), onTrial)},
		"its turn, but it has changed":     {changing(a), "1", rolling, true, isOn(a)},
		"a broken app's turn":              {broken(a), "1", done, true, And(isOn(b), HaveField("WasReady", false))},
		"Ready, while others follow":       {moved(ready(b)), "1", rolling, false, onTrial},
		"Ready, at the end":                {moved(ready(b)), "1", done, false, And(isOn(b), settled)},
		"broken since it got its turn":     {broken(a), "1", rolling, true, isOn(a)},
		"a release before it is Ready":     {moved(changing(b)), "2", rolling, false, isOn(a)},
		"a failure is noted":               {moved(broken(b)), "1", rolling, false, HaveField("Failure.Revision", b.ID)},
		"an undo forgets it":               {with(moved(broken(b)), failedOnB), "1", State{Target: a, Good: a}, true, And(isOn(a), HaveField("Failure", BeZero()))},
		"a release in a halt":              {moved(ready(b)), "2", halted, false, And(isOn(a), settled)},
		"a release of the app that failed": {moved(broken(b)), "2", rolling, false, And(isOn(a), HaveField("Failure.Revision", b.ID))},
		"a retry of the class's release":   {with(moved(broken(b)), retried), "1", halted, false, And(isOn(b), onTrial)},
		"a release in a rollout":           {moved(ready(b)), "2", rolling, false, And(isOn(b), settled)},
		"a skipped app's release":          {with(broken(a), aborted), "2", done, false, isOn(b)},
		"a skipped app's retry":            {with(broken(a), retried), "1", done, false, isOn(b)},
		"a release with the class gone":    {ready(b), "2", State{}, false, And(isOn(b), HaveField("Code", "2"))},
		"a paused app":                     {paused(a), "2", done, true, And(isOn(a), HaveField("Code", "1"))},
	} {
		t.Run(name, func(t *testing.T) {
			g, app := NewWithT(t), test.member.App
			next := Next(app, test.member.Pin, test.code, test.class, test.turn)
			g.Expect(next).To(test.want)
			stored := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{appv1.LabelName: app.Name}}, Data: next.Data()}
			g.Expect(ReadPin(app, stored)).To(Equal(next))
		})
	}
}

func TestValidate(t *testing.T) {
	for defaults, fault := range map[string]string{
		"pod: {labels: {team: a}}":                                    "",
		"pod: {labels: {team: a b}}":                                  "spec.defaults.pod.labels: Invalid value",
		"pod: {labels: {app: a}}":                                     "each app's own name",
		"childAnnotations: {app.nebula.io/x: a}":                      "the operator's own",
		"resources: {requests: {cpu: 2}, limits: {cpu: 1}}":           "spec.defaults.resources.requests.cpu",
		"network: {allowFrom: [{app: a}]}":                            "spec.defaults.network.profile",
		"env: [{name: A, value: " + strings.Repeat("a", 1<<18) + "}]": "the limit is 256",
	} {
		g, class := NewWithT(t), &appv1.AppServiceClass{}
		g.Expect(yaml.UnmarshalStrict([]byte("{"+defaults+"}"), &class.Spec.Defaults)).To(Succeed())
		if err := Validate(class, nil); fault == "" {
			g.Expect(err).NotTo(HaveOccurred())
		} else {
			g.Expect(err).To(MatchError(ContainSubstring(fault)))
		}
	}
}
