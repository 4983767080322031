package model

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// Run is one sequence of actions in a World. It remembers what people asked for and
// what the World has shown, which is what the invariants judge by.
type Run struct {
	world World
	log   []string

	spec               Spec
	refused, classZone string
	rotations, retries int
	restarted          bool
	// everRefused, everDeleted and recordLost say what may have kept the operator from knowing the past.
	everRefused, everDeleted, recordLost bool
	// disturbed is set from when pods were taken away until the app is at rest, and out while there are no nodes.
	disturbed, out bool
	// wasGood holds the code that status has called good.
	wasGood sets.Set[string]
	// crashedNow is the code that the operator has seen a pod crash on, since the stable pods were last given other code.
	crashedNow string
	// given says for each code when a release last gave it to the stable pods.
	given map[string]int
	// behindService counts the ready pods that the Service had in the previous Snapshot, and wasAvailable says that it had some at the last rest.
	behindService int
	wasAvailable  bool
	// ranWell holds the last code that each Deployment has rolled out, unless that has failed since.
	ranWell map[string]string
	// deleted are the children that were deleted since the app was last Ready.
	deleted map[object.Ref]bool
	// evicted are the pods that were evicted since the app was last at rest.
	evicted []*corev1.Pod
	// stale are the pods that started before the Secret's last edit.
	stale sets.Set[types.UID]
	// codeUnseen and secretUnseen are set from an edit until a whole pass has seen it.
	codeUnseen, secretUnseen bool
	// secretIsReleased is set if the Secret's last edit is a release, or came together with one.
	secretIsReleased bool

	// frozen is set during a freeze, and waived holds the code that need not wait for that, nor pass a canary.
	frozen bool
	waived sets.Set[string]
	// untried holds the code that the spec has had while its worker was to have no pods.
	untried sets.Set[string]
	// failures holds the message of each failure that a record has held.
	failures sets.Set[string]

	// previous is the Snapshot before the one being checked.
	previous Snapshot
	// good is the code to go back to, or "" while the operator cannot know any.
	good string
	// failed is the code that status reported as failed, until a person asks for it again.
	failed string
	// passed holds the code that has passed each hook, by the hook's task label, and canaried the code that has had a ready canary pod.
	passed   map[string]sets.Set[string]
	canaried sets.Set[string]
	// served holds the code that has had a stable pod, and proven the code that all of them have run, with one ready.
	served, proven sets.Set[string]
	// named holds the code of each revision that status has named.
	named map[string]string
}

// NewRun returns a Run in a World that has no app yet.
func NewRun(world World, gates Gates) *Run {
	return &Run{
		world: world, spec: Spec{Gates: gates, Code: Code{Image: "web:1", Port: 80}, Replicas: 2},
		deleted: map[object.Ref]bool{}, named: map[string]string{}, ranWell: map[string]string{}, given: map[string]int{}, wasGood: sets.New[string](),
		passed:   map[string]sets.Set[string]{appv1.TaskPreDeploy: {}, appv1.TaskVerify: {}, appv1.TaskPostDeploy: {}},
		canaried: sets.New[string](), served: sets.New[string](), proven: sets.New[string](),
		waived: sets.New[string](), untried: sets.New[string](), failures: sets.New[string](),
	}
}

// Play installs the app and takes the actions. A third of the sequences end with a recovery,
// which takes as long as several actions.
func (r *Run) Play(sequence []Action) error {
	r.install()
	// Most sequences start from an app that serves, and some disturb its installation.
	if sequence[0].Steps != 1 {
		r.world.Settle()
	}
	for _, action := range sequence {
		r.take(action)
	}

	if sequence[0].Choice%3 != 0 {
		r.world.Settle()
		return nil
	}
	return r.recover()
}

func (r *Run) install() {
	r.log = append(r.log, fmt.Sprintf("install %+v", r.spec.Gates))
	if r.world.SetSecret("0"); r.spec.Class {
		r.spec.Zone = r.editClass("a")
	}
	r.apply(r.spec)
}

// recover lifts the quota and corrects the spec, and returns an error unless the app gets Ready.
func (r *Run) recover() error {
	if r.refused != "" {
		r.take(Action{Name: "quota", Steps: -1})
	}
	if r.frozen {
		r.take(Action{Name: "freeze", Steps: -1})
	}
	if r.classZone == "crash" || r.spec.Zone == "crash" {
		r.take(Action{Name: "class", Steps: -1})
	}
	r.log = append(r.log, "correct the spec")
	corrected := r.spec
	corrected.Image, corrected.Stopped, corrected.SlowWorker, corrected.CrashWorker, corrected.Replicas = "web:9", false, false, false, max(1, r.spec.Replicas)
	if r.spec.Restore {
		r.world.Settle()
		r.take(Action{Name: "restore", Steps: -1})
	}
	r.apply(corrected)
	r.world.Settle()
	for _, name := range []string{"promote", "promote", "wait", "promote", "promote", "wait"} {
		if isReady(r.world.Snapshot().App) {
			return nil
		}
		r.take(Action{Name: name, Steps: -1})
	}
	if app := r.world.Snapshot().App; !isReady(app) {
		return r.broken("a corrected spec recovers", app.Status.Message, r.world.Snapshot())
	}
	return nil
}

func (r *Run) take(action Action) {
	r.log = append(r.log, action.Name)
	r.log[len(r.log)-1] += " " + actions[action.Name].do(r, action.Choice)
	if action.Steps < 0 {
		r.world.Settle()
		return
	}
	r.log[len(r.log)-1] += fmt.Sprintf(" (then only %d steps)", action.Steps)
	r.world.Step(action.Steps)
}

func (r *Run) apply(spec Spec) {
	if spec.Code != r.spec.Code {
		r.beginRelease()
	}
	r.disturbed = r.disturbed || spec.Stopped != r.spec.Stopped || spec.Replicas != r.spec.Replicas
	if r.spec = spec; spec.workers() == 0 {
		r.untried.Insert(spec.code())
	}
	r.world.Apply(spec.AppServiceSpec(r.world.Timing()))
}

// beginRelease notes that a person has asked for a new release, by an edit or by deleting the record.
func (r *Run) beginRelease() {
	r.failed, r.codeUnseen = "", true
	// With neither a record nor a history, the operator can only take what the stable pods have been given for good.
	if stable := object.Get[*appsv1.Deployment](r.previous.Children, AppName); stable != nil && r.good == "" && r.recordLost && (r.everRefused || r.everDeleted || r.restarted) {
		r.passed[appv1.TaskVerify].Insert(codeOf(&stable.Spec.Template.Spec))
	}
	r.secretIsReleased = r.secretIsReleased || r.secretUnseen && r.spec.OnConfigChange == appv1.ConfigChangeRelease
}

// broken describes a broken invariant, with the actions that led to it.
func (r *Run) broken(invariant, how string, now Snapshot) error {
	var pods []string
	for _, pod := range now.Pods {
		pods = append(pods, fmt.Sprintf("%s: %s, ready=%t", pod.Name, codeOf(&pod.Spec), workload.IsReady(pod)))
	}
	const line = "\n  "
	return fmt.Errorf("broken: %s: %s\nafter:%s\nstatus: %s\npods:%s",
		invariant, how, line+strings.Join(r.log, line), now.App.Status.Message, line+strings.Join(pods, line))
}

func podUIDs(pods []*corev1.Pod) sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, pod := range pods {
		uids.Insert(pod.UID)
	}
	return uids
}
