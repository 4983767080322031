package restore

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

func TestHowRestoresStand(t *testing.T) {
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	job := func(name string, minute int, state batchv1.JobConditionType) *batchv1.Job {
		at := metav1.NewTime(noon.Add(time.Duration(minute) * time.Minute))
		j := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), CreationTimestamp: at, Labels: map[string]string{appv1.LabelTask: appv1.TaskRestore}}}
		j.Spec.Suspend, j.Status.Conditions = new(state == batchv1.JobSuspended), []batchv1.JobCondition{{Type: state, Status: corev1.ConditionTrue, LastTransitionTime: at}}
		return j
	}
	begun := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "web.restore", CreationTimestamp: metav1.NewTime(noon)}, Data: Record{"a", "a"}.Data()}
	deployment := func(replicas int32) client.Object {
		return &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: &replicas}}
	}
	stopping := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{appv1.LabelTask: appv1.TaskRestore, batchv1.JobNameLabel: "a"}}}
	for name, test := range map[string]struct {
		child     client.Object
		jobs      []*batchv1.Job
		pods      []*corev1.Pod
		abandoned string
		want      string
	}{
		"one is asked for":             {deployment(1), []*batchv1.Job{job("a", 0, batchv1.JobSuspended)}, nil, "", "a waits"},
		"two are":                      {deployment(1), []*batchv1.Job{job("b", 1, batchv1.JobSuspended), job("a", 0, "")}, nil, "", "a runs, recorded"},
		"it has succeeded":             {begun, []*batchv1.Job{job("a", 0, batchv1.JobComplete)}, nil, "", ""},
		"it has failed":                {begun, []*batchv1.Job{job("old", -9, batchv1.JobComplete), job("a", 0, batchv1.JobFailed)}, nil, "", "a failed, recorded"},
		"it is deleted":                {begun, nil, nil, "", "a failed, recorded"},
		"its pod has yet to stop":      {begun, nil, []*corev1.Pod{stopping}, "a", "a runs"},
		"another is asked for":         {begun, []*batchv1.Job{job("b", 1, batchv1.JobSuspended)}, nil, "", "b waits, recorded"},
		"a later one has succeeded":    {begun, []*batchv1.Job{job("b", 1, batchv1.JobComplete)}, nil, "", ""},
		"it is abandoned":              {begun, nil, nil, "a", ""},
		"an earlier one was":           {begun, nil, nil, "old", "a failed, recorded"},
		"it failed before an upgrade":  {deployment(0), []*batchv1.Job{job("a", 0, batchv1.JobFailed)}, nil, "", "a failed, recorded"},
		"and the app has run on since": {deployment(1), []*batchv1.Job{job("a", 0, batchv1.JobFailed)}, nil, "", ""},
	} {
		app := resolve.Resolve(&appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "web", Annotations: map[string]string{appv1.AnnotationAbandonRestore: test.abandoned}}}, nil)
		state := Of(app, object.NewSet(test.child), test.jobs, test.pods)
		got := []string{state.Job}
		for i, holds := range []bool{state.Next != nil, state.Running, state.Failed, state.Record.Job != ""} {
			if holds {
				got = append(got, []string{" waits", " runs", " failed", ", recorded"}[i])
			}
		}
		NewWithT(t).Expect(strings.Join(got, "")).To(Equal(test.want), name)
	}
}
