package watch

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/workload"
)

// parse returns an object that the operator has applied, given the inside of it in YAML's flow style. "" is none.
func parse[T any, P interface {
	*T
	client.Object
}](t *testing.T, text string) P {
	t.Helper()
	if text == "" {
		return nil
	}
	parsed := P(new(T))
	parsed.SetGeneration(2)
	parsed.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: appv1.FieldManager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{}}`)}})
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+text+"}"), parsed)).To(Succeed())
	return parsed
}

func TestWhichChangesOfAChildAreNews(t *testing.T) {
	const (
		four     = "spec: {replicas: 4, selector: {}, strategy: {rollingUpdate: {maxUnavailable: 1}}}, "
		paused   = "spec: {replicas: 4, selector: {}, paused: true}, "
		none     = "spec: {replicas: 0, selector: {}}, "
		canary   = "spec: {replicas: 2, selector: {}, template: {metadata: {labels: {app.nebula.io/track: canary}}}}, "
		halfway  = "observedGeneration: 2, replicas: 5, updatedReplicas: 2, availableReplicas: 4"
		finished = "observedGeneration: 2, replicas: 4, updatedReplicas: 4, availableReplicas: 4"
	)
	deployment := func(rest, status string) client.Object {
		return parse[appsv1.Deployment](t, rest+"status: {"+status+"}")
	}
	partitioned := func(status string) client.Object {
		return parse[appsv1.StatefulSet](t, "spec: {replicas: 4, selector: {}, updateStrategy: {rollingUpdate: {partition: 2}}}, status: {observedGeneration: 2, replicas: 4, "+status+"}")
	}
	job := func(status string) client.Object { return parse[batchv1.Job](t, "status: {"+status+"}") }
	budget := func(reason string) client.Object {
		return parse[policyv1.PodDisruptionBudget](t, "status: {conditions: [{type: DisruptionAllowed, reason: "+reason+"}]}")
	}
	rolling := deployment(four, halfway)
	for name, test := range map[string]struct {
		before, after client.Object
		news          bool
	}{
		"the rollout starts":          {deployment(four, "observedGeneration: 1, replicas: 4, readyReplicas: 4, availableReplicas: 4"), rolling, false},
		"it starts over unready pods": {deployment(four, "observedGeneration: 1, replicas: 4, readyReplicas: 3, availableReplicas: 3"), rolling, true},
		"a pause is observed":         {deployment(paused, "observedGeneration: 1"), deployment(paused, "observedGeneration: 2"), true},
		"a pod is replaced":           {rolling, deployment(four, "observedGeneration: 2, replicas: 4, updatedReplicas: 3, availableReplicas: 3"), false},
		"more go than it allows":      {rolling, deployment(four, "observedGeneration: 2, replicas: 5, updatedReplicas: 2, availableReplicas: 2"), true},
		"it is rolled out":            {rolling, deployment(four, finished), true},
		"it is rolled out no more":    {deployment(four, finished), deployment(four, "observedGeneration: 2, replicas: 4, updatedReplicas: 4, availableReplicas: 3"), true},
		"its first pod serves":        {deployment(four, "replicas: 4"), deployment(four, "replicas: 4, availableReplicas: 1"), true},
		"a canary's first does":       {deployment(canary, "replicas: 2"), deployment(canary, "replicas: 2, availableReplicas: 1"), false},
		"a canary loses its last":     {deployment(canary, "replicas: 2, availableReplicas: 1"), deployment(canary, "replicas: 2"), true},
		"a stop goes on":              {deployment(none, "replicas: 3"), deployment(none, "replicas: 2"), false},
		"a stop ends":                 {deployment(none, "replicas: 1"), deployment(none, ""), true},
		"its deadline passes":         {rolling, deployment(four, halfway+", conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]"), true},
		"its pods are refused":        {rolling, deployment(four, halfway+`, conditions: [{type: ReplicaFailure, status: "True", message: quota}]`), true},
		"its spec is edited":          {rolling, deployment("metadata: {generation: 3}, "+four, halfway), true},
		"a label is taken from us":    {rolling, deployment("metadata: {managedFields: [{fieldsV1: {}}]}, "+four, halfway), true},
		"our entry has no fields":     {rolling, deployment("metadata: {managedFields: [{fieldsV1: null}]}, "+four, halfway), true},
		"it is made anew":             {rolling, deployment("metadata: {uid: other}, "+four, halfway), true},
		"it is made":                  {nil, rolling, true},
		"it is deleted":               {rolling, nil, true},
		"a partition is reached":      {partitioned("updatedReplicas: 2, availableReplicas: 3"), partitioned("updatedReplicas: 2, availableReplicas: 4"), true},
		"a Job's pod starts":          {job("active: 0"), job("active: 1"), false},
		"a Job's pod fails":           {job("active: 1"), job("failed: 1"), true},
		"a Job ends":                  {job("active: 1"), job("conditions: [{type: Complete}]"), true},
		"a budget is used up":         {budget("SufficientPods"), budget("InsufficientPods"), false},
		"a budget cannot count":       {budget("SufficientPods"), budget("SyncFailed"), true},
		"a CronJob runs":              {parse[batchv1.CronJob](t, "status: {}"), parse[batchv1.CronJob](t, "status: {active: [{name: run}]}"), true},
		"another kind's status":       {parse[corev1.Service](t, "status: {}"), parse[corev1.Service](t, "status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}"), true},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(childIsNews(test.before, test.after)).To(Equal(test.news)) })
	}
}

func TestWhichChangesOfAPodAreNews(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	const (
		pending     = "status: {phase: Pending}"
		starting    = "status: {phase: Running, containerStatuses: [{state: {running: {}}}]}"
		ready       = `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`
		restarted   = `status: {phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{ready: true, restartCount: 1}]}`
		cannotPull  = "status: {phase: Pending, containerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]}"
		terminating = `metadata: {deletionTimestamp: "2026-01-01T12:00:30Z"}, `
		stuck       = `metadata: {deletionTimestamp: "2026-01-01T11:00:00Z"}, ` + ready
	)
	rolling := workload.Of(&appsv1.Deployment{})
	canary := workload.Of(parse[appsv1.Deployment](t, "spec: {replicas: 2, template: {metadata: {labels: {app.nebula.io/track: canary}}}}"))
	for name, test := range map[string]struct {
		before, after string
		above         *workload.Workload
		news          bool
	}{
		"it is made":                       {"", pending, rolling, false},
		"it runs":                          {pending, starting, rolling, false},
		"it gets ready":                    {starting, ready, rolling, false},
		"it is told to stop":               {ready, terminating + ready, rolling, false},
		"it exits with an error, as told":  {terminating + ready, terminating + "status: {phase: Failed}", rolling, false},
		"it is gone":                       {terminating + ready, "", rolling, false},
		"it is seen ready after its owner": {starting, ready, &workload.Workload{RolledOut: true}, true},
		"a canary's is deleted":            {ready, terminating + ready, canary, true},
		"a task's runs":                    {pending, ready, nil, false},
		"a task's ends":                    {ready, "status: {phase: Succeeded}", nil, true},
		"it turns unready":                 {ready, starting, rolling, true},
		"it has crashed in between":        {ready, restarted, rolling, true},
		"it cannot start":                  {pending, cannotPull, rolling, true},
		"it is first seen so":              {"", cannotPull, rolling, true},
		"it recovers":                      {cannotPull, starting, rolling, true},
		"it fits no node":                  {pending, "status: {conditions: [{type: PodScheduled, reason: Unschedulable}]}", rolling, true},
		"it is evicted":                    {ready, "status: {phase: Failed, reason: Evicted}", rolling, true},
		"it is gone at last":               {stuck, "", rolling, true},
		"a task's is gone":                 {terminating + ready, "", nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(podIsNews(parse[corev1.Pod](t, test.before), parse[corev1.Pod](t, test.after), test.above, now)).To(Equal(test.news))
		})
	}
}
