package workload

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func decode[T any](g Gomega, text string) *T {
	decoded := new(T)
	g.Expect(yaml.UnmarshalStrict([]byte("{"+text+"}"), decoded)).To(Succeed(), text)
	return decoded
}

func TestRolledOut(t *testing.T) {
	const one = "status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: 1}"
	for deployment, want := range map[string]bool{
		one:                                 true,
		"spec: {replicas: 0}":               true,
		"spec: {replicas: 2}, " + one:       false,
		"metadata: {generation: 2}, " + one: false,
		"metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, " + one:   false,
		"status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}": false,
		"status: {replicas: 1, updatedReplicas: 0, availableReplicas: 1}": false,
		"status: {replicas: 1, updatedReplicas: 1, availableReplicas: 0}": false,
	} {
		g := NewWithT(t)
		g.Expect(Of(decode[appsv1.Deployment](g, deployment)).RolledOut).To(Equal(want), deployment)
	}
}

// A Deployment shows an old ProgressDeadlineExceeded for a while after its template is fixed.
func TestOnlyTheNewestReplicaSetsDeadlineCounts(t *testing.T) {
	exceeded := func(message string) string {
		return "status: {conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded, message: '" + message + "'}]}"
	}
	for deployment, want := range map[string]bool{
		exceeded(`ReplicaSet "web-new" has timed out`):                                 true,
		exceeded(`Deployment "web" has timed out`):                                     true,
		exceeded(`ReplicaSet "web-newer" has timed out`):                               false,
		"metadata: {generation: 1}, " + exceeded(`ReplicaSet "web-new" has timed out`): false,
		"status: {conditions: [{type: Progressing, status: 'True'}]}":                  false,
	} {
		g := NewWithT(t)
		g.Expect(Of(decode[appsv1.Deployment](g, deployment)).TimedOut(Group{ReplicaSet: "web-new"}, time.Now())).To(Equal(want), deployment)
	}
}

func TestOwnDeadline(t *testing.T) {
	const (
		complete = "{type: Progressing, reason: NewReplicaSetAvailable}"
		refused  = "{type: ReplicaFailure, status: 'True', lastTransitionTime: '2026-01-01T03:00:00Z'}"
		made     = "metadata: {creationTimestamp: '2026-01-01T01:00:00Z'}"
		changed  = made + ", status: {conditions: [{type: Ready, lastTransitionTime: '2026-01-01T02:00:00Z', status: "
		none     = "00:00"
	)
	for name, test := range map[string]struct{ conditions, pod, want string }{
		"a pod that never starts": {complete, made, "01:10"},
		"a pod that was ready":    {complete, changed + "'False'}]}", "02:10"},
		"refused pods":            {complete + ", " + refused, changed + "'True'}]}", "03:10"},
		"only a ready pod":        {complete, changed + "'True'}]}", none},
		"only an evicted pod":     {complete, made + ", status: {phase: Failed}", none},
		"Kubernetes times it":     {"{type: Progressing, reason: ReplicaSetUpdated}", made, none},
	} {
		g := NewWithT(t)
		deployment := decode[appsv1.Deployment](g, "status: {conditions: ["+test.conditions+"]}")
		got := Of(deployment).Deadline(Group{Pods: []*corev1.Pod{decode[corev1.Pod](g, test.pod)}})
		g.Expect(got.UTC().Format("15:04")).To(Equal(test.want), name)
	}
}

func TestControllerOf(t *testing.T) {
	for metadata, want := range map[string]string{
		"ownerReferences: [{kind: ReplicaSet, name: a-b-5d, controller: true}], labels: {pod-template-hash: 5d}": "a-b",
		"ownerReferences: [{kind: Deployment, name: a-5d, controller: true}], labels: {pod-template-hash: 5d}":   "a-5d",
		"ownerReferences: [{kind: Job, name: a}]": "",
	} {
		g := NewWithT(t)
		g.Expect(ControllerOf(decode[metav1.ObjectMeta](g, metadata)).Name).To(Equal(want), metadata)
	}
}

func TestHowFarAJobHasCome(t *testing.T) {
	for status, want := range map[string]struct{ ended, lacksPods bool }{
		"":          {lacksPods: true},
		"active: 1": {},
		"failed: 1, conditions: [{type: FailureTarget, status: 'True'}]": {},
		"conditions: [{type: Complete, status: 'False'}]":                {lacksPods: true},
		"conditions: [{type: Complete, status: 'True'}]":                 {ended: true},
		"conditions: [{type: Failed, status: 'True'}]":                   {ended: true},
	} {
		g := NewWithT(t)
		job := &batchv1.Job{Status: *decode[batchv1.JobStatus](g, status)}
		g.Expect(JobEnd(job) != nil).To(Equal(want.ended), status)
		g.Expect(LacksPods(job)).To(Equal(want.lacksPods), status)
	}
}
