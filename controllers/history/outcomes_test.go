package history

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"nebula.io/appservice-operator/controllers/workload"
)

func TestWhichOutcomeADeploymentRemembers(t *testing.T) {
	well := workload.Rollout{Name: "v1", Runs: true, Available: true, Completed: true, Probed: true}
	with := func(live workload.Rollout, change func(*workload.Rollout)) workload.Rollout {
		change(&live)
		return live
	}
	next := NextRollout{Revision: "v2", Runs: true}
	for name, test := range map[string]struct {
		live workload.Rollout
		next NextRollout
		want string
	}{
		"nothing changes":               {well, NextRollout{Revision: "v1", Runs: true}, ""},
		"it has rolled out":             {well, next, "v1=Succeeded"},
		"it has not":                    {with(well, func(r *workload.Rollout) { r.Completed = false }), next, "v1=Superseded"},
		"it has crashed since":          {with(well, func(r *workload.Rollout) { r.Available = false }), next, "v1=Succeeded"},
		"it crashes, and has no probe":  {workload.Rollout{Name: "v1", Runs: true, Completed: true}, next, "v1="},
		"it is restarted":               {well, NextRollout{Revision: "v1", Runs: true, Restarts: true}, "v1=Succeeded"},
		"it may be scaled to zero":      {well, NextRollout{Revision: "v1", Runs: true, MayIdle: true}, "v1=Succeeded"},
		"and it may yet crash":          {with(well, func(r *workload.Rollout) { r.Probed = false }), NextRollout{Revision: "v1", Runs: true, MayIdle: true}, ""},
		"it is stopped":                 {well, NextRollout{Revision: "v1"}, "v1=Succeeded"},
		"it never had pods":             {workload.Rollout{Name: "v1", Completed: true}, NextRollout{Revision: "v2"}, "v1= v2="},
		"it crashed once it got some":   {workload.Rollout{Name: "v1", Outcomes: "v1=", Runs: true, Completed: true}, next, "v1=Superseded"},
		"the record says it is no good": {well, NextRollout{Revision: "v0", Runs: true, Good: new("v0")}, "v1=Superseded"},
		"the oldest are dropped":        {with(well, func(r *workload.Rollout) { r.Outcomes = "a= b= c=" }), NextRollout{Revision: "v2", Runs: true, Limit: new(int32(1))}, "b= c= v1=Succeeded"},
	} {
		NewWithT(t).Expect(NoteOutcome(test.live, test.next)).To(Equal(test.want), name)
	}
}

func TestWhichStatefulSetPodsNeverWorked(t *testing.T) {
	for name, test := range map[string]struct {
		outcomes     []string
		of           int
		label, image string
		want         bool
	}{
		"of the good revision":                       {[]string{Succeeded, InProgress}, 0, "completed", "web:0", false},
		"of a first revision that never got ready":   {[]string{InProgress, InProgress}, 0, "completed", "web:0", true},
		"of a revision that was given up":            {[]string{Succeeded, InProgress, InProgress}, 1, "other", "web:1", true},
		"of the good one, made again during that":    {[]string{Succeeded, InProgress, InProgress}, 1, "completed", "web:0", false},
		"of the good one, just after it was started": {[]string{Succeeded, InProgress}, 0, "other", "web:0", false},
		"of the good one, restarted during that":     {[]string{Succeeded, InProgress, InProgress}, 1, "other", "web:0", false},
		"from before the app was adopted":            {[]string{InProgress}, -1, "completed", "db:0", false},
	} {
		pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Image: test.image}}}}
		pod.CreationTimestamp, pod.Labels = metav1.NewTime(began.Add(time.Duration(test.of)*time.Hour+time.Minute)), map[string]string{appsv1.ControllerRevisionHashLabelKey: test.label}
		got := NeverWorked(Summaries(gated(), stored(test.outcomes...)), numbered(len(test.outcomes)-1).ID, pod, "completed")
		NewWithT(t).Expect(got).To(Equal(test.want), name)
	}
}
