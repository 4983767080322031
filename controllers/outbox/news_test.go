package outbox

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/record"
)

// story is an app, and the outbox that its passes have left.
type story struct {
	Input
	outbox Outbox
}

func newStory(uid types.UID) *story {
	s := &story{Input: Input{
		App: &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "shop", UID: uid}, Spec: appv1.AppServiceSpec{Image: "shop:2", Notify: []string{"team"}}},
		Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
	}}
	s.Record = &record.Record{Stage: record.Complete, Target: record.Target{ID: "old"}, Finished: s.Now}
	s.set(appv1.ConditionAvailable, true, appv1.ReasonDeploymentAvailable)
	return s
}

func (s *story) set(conditionType string, holds bool, reason string) {
	status := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[holds]
	meta.SetStatusCondition(&s.App.Status.Conditions, metav1.Condition{
		Type: conditionType, Status: status, Reason: reason, Message: "as status says", LastTransitionTime: metav1.NewTime(s.Now),
	})
}

func (s *story) shows(reason string, stalled bool) {
	s.set(appv1.ConditionReady, false, reason)
	s.set(appv1.ConditionStalled, stalled, reason)
}

func (s *story) start(triggers ...string) {
	s.Record = &record.Record{Stage: record.Canary, Target: record.Target{ID: "new", Started: s.Now}}
	s.History = []history.Entry{{Revision: "new", Origin: history.Origin{Triggers: triggers, By: "ci"}}}
	s.shows(appv1.ReasonCanaryRunning, false)
}

func (s *story) fail(reason string) {
	s.Record.Stage, s.Record.Failure = record.Failed, &record.Failure{Reason: reason, Message: "as recorded", At: s.Now}
	s.Failures = []*record.FailedRelease{nil, {Release: "new", Image: "shop:2", Failure: *s.Record.Failure}}
	s.shows(reason, true)
}

var happenings = map[string]func(*story){
	"start": func(s *story) { s.start("image") },
	"class": func(s *story) {
		s.start("class c")
		s.Pin, s.Class.Target.ID = class.Pin{Class: "c", Revision: class.Revision{ID: "b"}, WasReady: true}, "b"
	},
	// The release before is from an operator that kept no origin.
	"unknown":   func(s *story) { s.start() },
	"moving":    func(s *story) { s.Pin.Previous.ID = "a" },
	"starve":    func(s *story) { s.Record.Step.Began = s.Now; s.shows(appv1.ReasonAwaitingTraffic, false) },
	"forget":    func(s *story) { s.outbox = Outbox{} },
	"hour":      func(s *story) { s.Now = s.Now.Add(time.Hour) },
	"halt":      func(s *story) { s.Pin.Failure = class.Failure{Revision: "b", Reason: appv1.ReasonCrashLoopBackOff} },
	"undo":      func(s *story) { s.Pin = class.Pin{Class: "c"} },
	"frozen":    func(s *story) { s.start("image"); s.Record.Stage = record.Waiting; s.shows(appv1.ReasonFrozen, false) },
	"run":       func(s *story) { s.Record.Stage = record.Canary; s.shows(appv1.ReasonCanaryRunning, false) },
	"wait":      func(s *story) { s.shows(appv1.ReasonAwaitingPromotion, false) },
	"step":      func(s *story) { s.Record.Step.Index++ },
	"finish":    func(s *story) { s.Record.Stage, s.Record.Finished = record.Complete, s.Now },
	"abort":     func(s *story) { s.fail(appv1.ReasonReleaseAborted) },
	"roll-back": func(s *story) { s.fail(appv1.ReasonRolledBack) },
	"deadline": func(s *story) {
		s.Record.Stage, s.Record.Failing.Processes = record.Promoting, []string{"main"}
		s.shows(appv1.ReasonCrashLoopBackOff, true)
	},
	"invalid": func(s *story) { s.shows(appv1.ReasonInvalidSpec, true) },
	"down":    func(s *story) { s.set(appv1.ConditionAvailable, false, appv1.ReasonDeploymentUnavailable) },
	"stop":    func(s *story) { s.set(appv1.ConditionAvailable, false, appv1.ReasonStopped) },
	"up":      func(s *story) { s.set(appv1.ConditionAvailable, true, appv1.ReasonDeploymentAvailable) },
	"backup": func(s *story) {
		s.App.Status.Backup, s.App.Status.Warnings = &appv1.BackupStatus{LastFailure: new(metav1.NewTime(s.Now))}, []appv1.Warning{{Reason: appv1.WarningBackupFailing}}
	},
	"minute": func(s *story) { s.Now = s.Now.Add(time.Minute) },
	"day":    func(s *story) { s.Now = s.Now.Add(Lifetime) },
}

// play makes two passes after each word, through the stored form. What is joined by + happens with no pass in between.
func (s *story) play(words string) (told []string) {
	for word := range strings.FieldsSeq(words) {
		s.Now = s.Now.Add(time.Second)
		for happening := range strings.SplitSeq(word, "+") {
			happenings[happening](s)
		}
		for range 2 {
			next, _ := Next(s.outbox, s.Input)
			s.outbox = Read(&corev1.ConfigMap{Data: next.Data()})
		}
	}
	for _, p := range s.outbox.Pending {
		told = append(told, string(p.Type[strings.Index(string(p.Type), ".")+1:]))
	}
	return told
}

func TestWhatIsToldOnce(t *testing.T) {
	for words, want := range map[string]string{
		"minute":                            "",
		"start finish minute":               "started succeeded",
		"start wait run wait step finish":   "started waiting waiting succeeded",
		"start abort minute":                "started failed",
		"start finish roll-back minute":     "started succeeded rolledback",
		"start abort+start":                 "started failed started",
		"frozen minute run finish":          "waiting started succeeded",
		"start deadline":                    "started",
		"start deadline minute minute":      "started failed",
		"invalid minute minute":             "waiting",
		"down up minute":                    "",
		"down minute up down minute":        "down",
		"down minute up minute down minute": "down back down",
		"stop minute up minute":             "",
		"backup minute backup":              "failed failed",
		"class finish":                      "",
		"class wait step":                   "waiting",
		"class abort halt minute undo":      "halted",
		"class deadline halt minute":        "halted",
		"unknown finish":                    "started succeeded",
		"unknown+moving finish":             "",
		"start starve minute":               "started",
		"start starve hour hour":            "started waiting",
		"start abort day forget":            "",
		"start abort day":                   "",
	} {
		NewWithT(t).Expect(strings.Join(newStory("a").play(words), " ")).To(Equal(want), words)
	}
}

func TestAFailureHasTheCauseAndTheNextStepOfStatus(t *testing.T) {
	for words, cause := range map[string]string{"start abort": "as status says", "start abort+start": "as recorded"} {
		s := newStory("a")
		s.play(words)
		NewWithT(t).Expect(s.outbox.Pending[1].Details).To(Equal(Details{
			Summary: "has a failed release", Image: "shop:2", Release: "new", Triggers: []string{"image"}, By: "ci",
			Reason: appv1.ReasonReleaseAborted, Cause: cause, Next: "fix or revert the spec, or: kubectl appservice retry shop",
		}), words)
	}
}

func TestAnOutageDoesNotCountTheStopBeforeIt(t *testing.T) {
	s := newStory("a")
	s.play("stop hour down up minute")
	NewWithT(t).Expect(s.outbox.Pending[1].Summary).To(Equal("is back, after 31s"))
}

func TestOnlyTheNewsOfAClassHasTheSameIDInEachApp(t *testing.T) {
	for words, same := range map[string]bool{"class abort": true, "class wait": true, "start": false} {
		one, other := newStory("a"), newStory("b")
		one.play(words)
		other.play(words)
		NewWithT(t).Expect(one.outbox.Pending[0].ID == other.outbox.Pending[0].ID).To(Equal(same), words)
	}
}

func TestAFullOutboxKeepsTheFailures(t *testing.T) {
	g, s := NewWithT(t), newStory("a")
	told := s.play("start abort" + strings.Repeat(" start finish", Capacity))
	g.Expect(told).To(HaveLen(Capacity))
	g.Expect(strings.Count(fmt.Sprint(told), "failed")).To(Equal(1))
	g.Expect(s.outbox.Told).To(HaveLen(maxTold))
}
