package status

import (
	"cmp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

func observe(t *testing.T, deploymentStatus, podStatus string) Observation {
	t.Helper()
	g, name := NewWithT(t), metav1.ObjectMeta{Name: "web", Generation: 2}
	deployment, pod := &appsv1.Deployment{ObjectMeta: name}, &corev1.Pod{ObjectMeta: name}
	g.Expect(yaml.UnmarshalStrict([]byte("{"+deploymentStatus+"}"), &deployment.Status)).To(Succeed())
	g.Expect(yaml.UnmarshalStrict([]byte("{"+podStatus+"}"), &pod.Status)).To(Succeed())
	return Observation{
		App: resolve.Resolve(&appv1.AppService{ObjectMeta: name}, nil), Children: object.NewSet(deployment), Now: time.Unix(100, 0),
		Dependents: snapshot.Dependents{Pods: workload.Pods{"": {ReplicaSet: "web-new", Pods: []*corev1.Pod{pod}}}},
	}
}

const (
	done     = "replicas: 1, updatedReplicas: 1, availableReplicas: 1, observedGeneration: "
	underWay = "replicas: 2, updatedReplicas: 1, availableReplicas: 1, observedGeneration: 2"
)

func TestRootCause(t *testing.T) {
	timedOut := func(replicaSet string) string {
		return underWay + `, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded, message: 'ReplicaSet "` + replicaSet + `" timed out'}]`
	}
	const restarted = "restartCount: 2, state: {running: {startedAt: '2020-01-01T00:00:00Z'}}, lastState: {terminated: {exitCode: 3}}"
	container := func(fields string) string { return "containerStatuses: [{name: c, " + fields + "}]" }
	type want struct {
		Phase           appv1.Phase
		Reason, Message string
		Stalled         bool
	}
	for name, test := range map[string]struct {
		deployment, pod string
		want            want
	}{
		"rolled out":          {done + "2", "", want{appv1.PhaseReady, "RolledOut", "All replicas are ready", false}},
		"not yet seen":        {"observedGeneration: 0", "", want{appv1.PhasePending, "DeploymentPending", "", false}},
		"counts of the past":  {done + "1", "", want{appv1.PhaseProgressing, "RollingOut", "", false}},
		"an old pod remains":  {"", "", want{appv1.PhaseProgressing, "RollingOut", "1 surplus", false}},
		"deadline":            {timedOut("web-new"), "", want{appv1.PhaseDegraded, "ProgressDeadlineExceeded", "deadline", true}},
		"an earlier deadline": {timedOut("web-old"), "", want{appv1.PhaseProgressing, "RollingOut", "", false}},
		"first failed pull": {"", container("state: {waiting: {reason: ErrImagePull, message: denied}}"),
			want{appv1.PhaseDegraded, "ImagePullBackOff", "denied", false}},
		"between crashes": {"", container("state: {terminated: {exitCode: 3, message: secret}}"),
			want{appv1.PhaseDegraded, "CrashLoopBackOff", "exit code 3", false}},
		"no such command": {"", container(`state: {terminated: {exitCode: 128, reason: StartError, message: 'secret exec: "x": not found'}}`),
			want{appv1.PhaseDegraded, "CrashLoopBackOff", `"x": not found`, false}},
		"a missing key": {"", container("state: {waiting: {reason: CreateContainerConfigError, message: no key}}"),
			want{appv1.PhaseDegraded, "CreateContainerConfigError", "no key", false}},
		"a reason in prose": {"", container("state: {waiting: {reason: 'rpc error: x'}}"),
			want{appv1.PhaseDegraded, "PodsNotReady", "rpc error", false}},
		"was ready": {"", container("state: {running: {startedAt: '2020-01-01T00:00:00Z'}}") + ", conditions: [{type: Ready, lastTransitionTime: '2020-01-02T00:00:00Z'}]",
			want{appv1.PhaseDegraded, "PodsNotReady", "was ready", false}},
		"restarted long ago": {"", container(restarted) + ", conditions: [{type: Ready, lastTransitionTime: '2020-01-02T00:00:00Z'}]",
			want{appv1.PhaseDegraded, "PodsNotReady", "was ready", false}},
		"restarted just now": {"", container(restarted) + ", conditions: [{type: Ready, lastTransitionTime: '2020-01-01T00:00:01Z'}]",
			want{appv1.PhaseDegraded, "CrashLoopBackOff", "exit code 3", false}},
		"an evicted pod": {"", "phase: Failed, " + container("state: {terminated: {exitCode: 137}}"),
			want{appv1.PhaseProgressing, "RollingOut", "", false}},
	} {
		g, got := NewWithT(t), rootCause(observe(t, cmp.Or(test.deployment, underWay), test.pod))
		g.Expect(got.Message).To(And(ContainSubstring(test.want.Message), Not(ContainSubstring("secret"))), name)
		g.Expect(want{got.Phase, got.Reason, test.want.Message, got.Stalled}).To(Equal(test.want), name)
	}
}

func TestATransitionTimeMovesOnlyWithTheStatus(t *testing.T) {
	o, long := observe(t, underWay, ""), metav1.Unix(1, 0)
	o.App.Status.Conditions = []metav1.Condition{
		{Type: appv1.ConditionReady, Status: metav1.ConditionTrue, LastTransitionTime: long},
		{Type: appv1.ConditionAvailable, Status: metav1.ConditionTrue, LastTransitionTime: long},
	}
	conditions := Compute(o).Status.Conditions
	NewWithT(t).Expect([]int64{conditions[0].LastTransitionTime.Unix(), conditions[1].LastTransitionTime.Unix()}).To(Equal([]int64{100, 1}))
}

func TestTruncateKeepsWholeCharacters(t *testing.T) {
	for _, prefix := range []string{"", "a", "aa"} {
		if got := Truncate(prefix + strings.Repeat("€", 999)); len(got) > MaxMessage || !utf8.ValidString(got) {
			t.Errorf("got %d bytes: %q", len(got), got)
		}
	}
}
