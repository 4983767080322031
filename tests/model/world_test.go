package model

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

const (
	// soon is longer than any of the operator's own short waits, and shorter than a hold.
	soon = 40 * time.Second
	// stepTime passes with each step that comes before the next action. It ends the operator's wait for further changes of config.
	stepTime = 2 * time.Second
	// slowStart is how long a slow worker takes to get ready. It is shorter than a hold.
	slowStart = 30 * time.Minute
	// maxSteps is far more than any change needs to settle.
	maxSteps = 200
)

// simulation is a World whose clock moves only when nothing else can happen. As in a real
// one, a pass runs only after a change, or at the time that the last pass asked for.
type simulation struct {
	*cluster
	t        rapid.TB
	run      *Run
	operator *operator
	// seen is the cluster's version when the last pass began.
	seen int
}

func newSimulation(t rapid.TB, gates Gates) *simulation {
	s := &simulation{cluster: newCluster(), t: t}
	s.restart()
	s.run = NewRun(s, gates)
	return s
}

func (s *simulation) Timing() Timing { return Timing{Hold: time.Hour, Deadline: 2 * time.Hour} }

func (s *simulation) Snapshot() Snapshot {
	pods := slices.DeleteFunc(slices.Clone(s.pods), func(pod *corev1.Pod) bool { return workload.ControllerOf(pod).Kind == "Job" })
	others := slices.DeleteFunc(s.allPods(), func(pod *corev1.Pod) bool { return slices.Contains(pods, pod) })
	return Snapshot{App: s.app, Children: maps.Clone(s.children), Pods: pods, OtherPods: others, Restores: s.restores, Told: s.told}
}

func (s *simulation) Apply(spec appv1.AppServiceSpec) {
	if !reflect.DeepEqual(spec, s.app.Spec) {
		s.editApp(func(app *appv1.AppService) { app.Spec, app.Generation = spec, app.Generation+1 })
	}
}

func (s *simulation) Annotate(key, value string) {
	s.editApp(func(app *appv1.AppService) { metav1.SetMetaDataAnnotation(&app.ObjectMeta, key, value) })
}

func (s *simulation) editApp(change func(*appv1.AppService)) {
	s.app = s.app.DeepCopy()
	change(s.app)
	s.version++
}

func (s *simulation) ApplyClass(defaults *appv1.ClassDefaults) {
	s.class = cmp.Or(s.class, &appv1.AppServiceClass{ObjectMeta: metav1.ObjectMeta{Name: className}})
	s.class.Spec.Defaults, s.class.Generation, s.version = defaults, s.class.Generation+1, s.version+1
}

func (s *simulation) SetSecret(value string) { s.secret, s.version = value, s.version+1 }

// SetQuota counts as a change, in place of the retries of a refused write.
func (s *simulation) SetQuota(kind string) { s.refused, s.version = kind, s.version+1 }

func (s *simulation) Delete(child object.Ref) { s.remove(child) }

func (s *simulation) Evict(name string) {
	s.removePods(s.pods[slices.IndexFunc(s.pods, func(pod *corev1.Pod) bool { return pod.Name == name })])
	// The operator learns of a lost pod from its Deployment's status.
	for _, d := range object.All[*appsv1.Deployment](s.children) {
		s.updateStatus(d)
	}
}

func (s *simulation) Restore(image string) {
	cronJob := object.Get[*batchv1.CronJob](s.children, s.app.CronJobName(appv1.TaskRestore))
	if cronJob == nil {
		return
	}
	job := &batchv1.Job{ObjectMeta: s.newMetadata(fmt.Sprint("restore-", s.version)), Spec: *cronJob.Spec.JobTemplate.Spec.DeepCopy()}
	job.Labels, job.Spec.Template.Labels[batchv1.JobNameLabel], job.Spec.Template.Spec.Containers[0].Image = cronJob.Spec.JobTemplate.Labels, job.Name, image
	s.restores = append(s.restores, job)
}

func (s *simulation) ScaleUp() {
	d := object.Get[*appsv1.Deployment](s.children, AppName)
	d.Spec.Replicas, d.Generation, s.version = new(int32(2)), d.Generation+1, s.version+1
	delete(s.applied, object.LiveRef(d))
	// Kubernetes is quicker than the operator.
	s.runControllers()
	s.check(Anytime)
}

func (s *simulation) SetOutage(out bool) {
	if s.out, s.version = out, s.version+1; out {
		for _, pod := range s.Snapshot().Pods {
			s.Evict(pod.Name)
		}
	}
}

func (s *simulation) RestartOperator(afterWrites int) {
	if s.operator.diesAfter = afterWrites; afterWrites == 0 {
		s.restart()
	}
}

func (s *simulation) restart() { s.operator, s.seen = &operator{cluster: s.cluster}, -1 }

func (s *simulation) Step(times int) {
	for range times {
		s.step()
		s.now = s.now.Add(stepTime)
	}
}

// step runs a pass if one is due and then Kubernetes' controllers, and reports whether anything changed.
func (s *simulation) step() bool {
	before := s.version
	if next := s.operator.next; s.seen != s.version || !next.IsZero() && !next.After(s.now) {
		s.seen = s.version
		if s.operator.reconcile() {
			s.check(AfterPass)
		} else if s.operator.dead {
			s.restart()
		}
	}
	s.runControllers()
	s.check(Anytime)
	return s.version != before || s.seen != before
}

func (s *simulation) Settle() {
	changed := s.now
	for range maxSteps {
		if s.step() {
			changed = s.now
			continue
		}
		next := s.operator.next
		if next.IsZero() || next.After(changed.Add(soon)) {
			s.check(AtRest)
			return
		}
		s.now = next
	}
	s.t.Fatal(s.run.broken("the operator comes to rest", "it keeps writing", s.Snapshot()))
}

func (s *simulation) Wait() {
	s.Settle()
	if slices.ContainsFunc(s.pods, isSlow) {
		s.now = s.now.Add(slowStart)
		s.Settle()
	}
	s.now = s.now.Add(s.Timing().Deadline + time.Second)
	s.Settle()
}

func (s *simulation) check(moment Moment) {
	if err := s.run.Check(s.Snapshot(), moment); err != nil {
		s.t.Fatal(err)
	}
}
