package release

import (
	"cmp"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// scene is an app whose spec asks for the revision "new" while "old" is good, for a test to alter.
type scene struct {
	Input
	held hold.Hold
	t    *testing.T
}

// newScene has the pods that a stage begins with: four stable ones, and one canary pod at a step.
func newScene(t *testing.T, stage record.Stage, spec string) *scene {
	t.Helper()
	s := &scene{t: t}
	s.Snapshot = snapshot.Snapshot{Children: object.Set{}, Pods: workload.Pods{}, Now: now}
	s.Signals.Endpoints = map[string]time.Time{"web": now.Add(-time.Hour), "web-canary": now.Add(-time.Hour)}
	s.edit("web:1", spec)
	good := revision.Revision{ID: "old", Code: s.Want.Code, Contents: s.Want.Contents}
	s.edit("web:2", spec)
	s.Record = &record.Record{
		Stage: stage, Good: &good, GateHashes: gateHashes(newView(s.Input, s.held), &record.Record{}),
		Target: record.Target{ID: "new", Code: s.Want.Code, Attempt: 1, Started: now.Add(-time.Hour)},
	}
	traits := stage.Traits()
	if s.run("web", "old", 4); traits.Promoted {
		s.run("web", "new", 4)
	}
	if traits.InStep {
		s.Record.Step = record.Step{Index: 1, Replicas: 4, Switched: stage == record.Switching}
		s.run("web-canary", "new", canaryReplicas(newView(s.Input, s.held), s.Record))
	}
	if traits.Hook != "" {
		s.Record.Job.Name = s.Record.JobName(s.App, traits.Hook)
	}
	switch stage {
	case record.PostDeploy, record.Complete:
		s.Record.Good, s.Record.Finished = &revision.Revision{ID: "new", Code: s.Want.Code, Contents: s.Want.Contents}, now.Add(-time.Minute)
	case record.Failed:
		s.Record.Failure = &record.Failure{Stage: record.Canary, Reason: appv1.ReasonReleaseAborted, Message: "why"}
	}
	return s
}

func (s *scene) edit(image, spec string) {
	s.t.Helper()
	app := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "web", Annotations: map[string]string{}}}
	NewWithT(s.t).Expect(yaml.UnmarshalStrict([]byte("{image: '"+image+"', port: 80, "+spec+"}"), &app.Spec)).To(Succeed())
	s.App = resolve.Resolve(app, nil).WithMetrics(promql.DefaultMetrics)
	NewWithT(s.t).Expect(errors.Join(s.App.Invalid, s.App.BadChecks)).To(Succeed())
	s.Want = revision.Of(s.App, preserved.Values{}, revision.Config{})
}

// run makes a Deployment that has rolled a revision out to ready pods.
func (s *scene) run(name, id string, replicas int32) *appsv1.Deployment {
	d := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Annotations: map[string]string{appv1.AnnotationRevision: id}},
		Spec:       appsv1.DeploymentSpec{Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: map[string]string{appv1.LabelTrack: appv1.TrackStable}}},
		Status:     appsv1.DeploymentStatus{Replicas: replicas, UpdatedReplicas: replicas, AvailableReplicas: replicas},
	}
	var group workload.Group
	for i := range replicas {
		group.Pods = append(group.Pods, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: string('a' + i)},
			Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
		})
	}
	s.Children[object.LiveRef(d)], s.Pods[d.UID] = d, group
	return d
}

// job makes a hook's Job, which runs unless it is given an end. With no name it is the stage's own.
func (s *scene) job(name, task string, end batchv1.JobConditionType) {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(name, s.Record.Job.Name), Labels: map[string]string{appv1.LabelTask: task}}}
	if end != "" {
		job.Status.Conditions = []batchv1.JobCondition{{Type: end, Status: corev1.ConditionTrue}}
	}
	s.Children[object.LiveRef(job)] = job
}

// next also checks that Next leaves the stored record as it is.
func (s *scene) next() Result {
	s.t.Helper()
	before := object.Encode(s.Record)
	result := Next(s.Input, s.held)
	NewWithT(s.t).Expect(object.Encode(s.Record)).To(MatchJSON(before))
	return result
}

// The rest are alterations of a scene.

func annotated(key, value string) func(*scene) {
	return func(s *scene) { s.App.Annotations[key] = value }
}

func edited(image, spec string) func(*scene) { return func(s *scene) { s.edit(image, spec) } }

func jobEnds(end batchv1.JobConditionType) func(*scene) {
	return func(s *scene) { s.job("", s.Record.Stage.Traits().Hook, end) }
}

func stopped(s *scene) { s.App = s.App.StoppedIf(true) }

func held(s *scene) { s.held = hold.Hold{Level: hold.NoAdvance} }

func rollingOut(s *scene) { s.run("web", "new", 4).Status.UpdatedReplicas = 2 }

func timedOut(s *scene) {
	d := s.run("web", "new", 4)
	d.Status.UpdatedReplicas = 1
	d.Status.Conditions = []appsv1.DeploymentCondition{{
		Type: appsv1.DeploymentProgressing, Status: corev1.ConditionFalse, Reason: "ProgressDeadlineExceeded", LastUpdateTime: metav1.NewTime(now.Add(-time.Minute)),
	}}
}

func begunAgo(age time.Duration) func(*scene) {
	return func(s *scene) {
		s.Record.Step.Began, s.Record.Step.Pods = now.Add(-age), readyPodsOf(newView(s.Input, s.held), trials(newView(s.Input, s.held), s.Record))
	}
}

func all(alterations ...func(*scene)) func(*scene) {
	return func(s *scene) {
		for _, alter := range alterations {
			alter(s)
		}
	}
}
