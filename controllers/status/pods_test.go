package status

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

var noon = time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)

// parse reads the inside of a mapping in YAML's flow style.
func parse[T any](t *testing.T, fields string) *T {
	t.Helper()
	value := new(T)
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+fields+"}"), value)).To(Succeed(), fields)
	return value
}

// withPods observes a rollout at noon. A pod is five minutes old unless it says otherwise.
func withPods(t *testing.T, pods ...string) Observation {
	t.Helper()
	o, group := observe(t, underWay, ""), workload.Group{ReplicaSet: "web-new"}
	for i, fields := range pods {
		pod := parse[corev1.Pod](t, fields)
		pod.Name = fmt.Sprint("p", i)
		if pod.CreationTimestamp.IsZero() {
			pod.CreationTimestamp = metav1.NewTime(noon.Add(-5 * time.Minute))
		}
		group.Pods = append(group.Pods, pod)
	}
	o.Pods[""], o.Now = group, noon
	return o
}

func deploymentOf(o Observation) *appsv1.Deployment {
	return object.Get[*appsv1.Deployment](o.Children, "web")
}

const (
	initRuns  = "status: {phase: Pending, initContainerStatuses: [{name: wait, state: {running: {}}}]}"
	isReady   = "containerStatuses: [{name: web, ready: true, state: {running: {}}}]"
	isCreated = "containerStatuses: [{name: web, state: {waiting: {reason: ContainerCreating}}}]"
	stuck     = "metadata: {deletionTimestamp: '2020-01-01T11:50:00Z', finalizers: [example.com/hold]}"
)

func noSandbox(reason, message string) string {
	return fmt.Sprintf("spec: {nodeName: n1}, status: {phase: Pending, %s, conditions: [{type: PodReadyToStartContainers, status: 'False', reason: %q, message: %q}]}",
		isCreated, reason, message)
}

func unschedulable(message string) string {
	return fmt.Sprintf("status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: %q}]}", message)
}

func TestWhateverHoldsAPodIsNamed(t *testing.T) {
	const (
		sidecar  = "spec: {initContainers: [{name: proxy, restartPolicy: Always}]}, "
		evicted  = "status: {phase: Failed, reason: Evicted, message: low on ephemeral-storage}"
		rejected = "status: {phase: Failed, reason: OutOfcpu, message: Pod was rejected}"
		lastWeek = "metadata: {creationTimestamp: '2019-12-24T00:00:00Z'}, "
		justNow  = "metadata: {creationTimestamp: '2020-01-01T11:59:58Z'}, "
		gate     = "spec: {readinessGates: [{conditionType: example.com/lb}]}, "
	)
	for name, test := range map[string]struct {
		pods            []string
		phase           appv1.Phase
		reason, message string
	}{
		"scheduling gate": {[]string{"spec: {schedulingGates: [{name: example.com/queue}]}"}, "Progressing", "SchedulingGated", "example.com/queue"},
		"scheduler error": {[]string{"status: {conditions: [{type: PodScheduled, reason: SchedulerError, message: binding failed}]}"}, "Degraded", "Unschedulable", "binding failed"},
		"a namesake's scheduler error": {[]string{"status: {conditions: [{type: PodScheduled, reason: SchedulerError, message: not found}], containerStatuses: [{name: web, started: false, state: {running: {}}}]}"},
			"Progressing", "PodsNotReady", "startup probe"},
		"no scheduler":     {[]string{"spec: {schedulerName: other}, status: {phase: Pending}"}, "Progressing", "PodsNotReady", "scheduler other"},
		"silent kubelet":   {[]string{"spec: {nodeName: n1}, status: {phase: Pending}"}, "Progressing", "PodsNotReady", "node n1"},
		"no sandbox yet":   {[]string{noSandbox("", "")}, "Progressing", "PodsNotReady", "volumes"},
		"a slow pull":      {[]string{"spec: {nodeName: n1}, status: {phase: Pending, " + isCreated + ", conditions: [{type: PodReadyToStartContainers, status: 'True'}]}"}, "Progressing", "PodsNotReady", "image"},
		"an ordinary wait": {[]string{justNow + noSandbox("", "")}, "Progressing", "RollingOut", "surplus"},
		"failed mount":     {[]string{noSandbox("FailedMount", "no such driver")}, "Degraded", "VolumeFailed", "no such driver"},
		"failed sandbox":   {[]string{noSandbox("FailedCreatePodSandBox", "no IP left")}, "Degraded", "SandboxFailed", "no IP left"},
		"init container":   {[]string{initRuns}, "Progressing", "PodsNotReady", "Init container wait of pod p0"},
		"sidecar starting": {[]string{sidecar + "status: {initContainerStatuses: [{name: proxy, started: false, state: {running: {}}}]}"}, "Progressing", "PodsNotReady", "proxy of pod p0 runs, but has not passed its startup probe"},
		"sidecar unready":  {[]string{sidecar + "status: {initContainerStatuses: [{name: proxy, started: true, state: {running: {}}}], " + isReady + "}"}, "Progressing", "PodsNotReady", "proxy of pod p0 runs, but has not passed its readiness probe"},
		"init after an unready sidecar": {[]string{sidecar + "status: {initContainerStatuses: [{name: proxy, started: true, state: {running: {}}}, {name: wait, state: {running: {}}}]}"},
			"Progressing", "PodsNotReady", "Init container wait"},
		"startup probe":  {[]string{"status: {containerStatuses: [{name: web, started: false, state: {running: {}}}]}"}, "Progressing", "PodsNotReady", "startup probe"},
		"gate not set":   {[]string{gate + "status: {" + isReady + "}"}, "Progressing", "PodsNotReady", "readiness gate example.com/lb"},
		"gate is false":  {[]string{gate + "status: {" + isReady + ", conditions: [{type: example.com/lb, status: 'False', message: target unhealthy}]}"}, "Progressing", "PodsNotReady", "target unhealthy"},
		"gate just met":  {[]string{gate + "status: {" + isReady + ", conditions: [{type: example.com/lb, status: 'True'}, {type: Ready, status: 'False', reason: ReadinessGatesNotReady}]}"}, "Progressing", "RollingOut", ""},
		"lost node":      {[]string{"spec: {nodeName: n1}, status: {" + isReady + ", conditions: [{type: Ready, status: 'False'}]}"}, "Degraded", "NodeLost", "n1"},
		"unknown phase":  {[]string{"spec: {nodeName: n1}, status: {phase: Unknown}"}, "Degraded", "NodeLost", "n1"},
		"evicted twice":  {[]string{evicted, evicted, justNow + initRuns}, "Degraded", "PodsEvicted", "ephemeral-storage"},
		"rejected twice": {[]string{rejected, rejected}, "Degraded", "PodsEvicted", "OutOfcpu"},
		"evicted once":   {[]string{evicted, justNow + initRuns}, "Progressing", "PodsNotReady", "Init container"},
		"old evictions":  {[]string{lastWeek + evicted, lastWeek + evicted, initRuns}, "Progressing", "PodsNotReady", "Init container"},
		"finalizer":      {[]string{stuck}, "Degraded", "PodsTerminating", "example.com/hold"},
		"never stopped":  {[]string{"metadata: {deletionTimestamp: '2020-01-01T11:50:00Z'}, spec: {nodeName: n1}"}, "Degraded", "PodsTerminating", "n1"},
		"still stopping": {[]string{"metadata: {deletionTimestamp: '2020-01-01T11:59:59Z'}"}, "Progressing", "RollingOut", ""},
	} {
		t.Run(name, func(t *testing.T) {
			o := withPods(t, test.pods...)
			if test.reason == "PodsTerminating" {
				deploymentOf(o).Status.Replicas = 0
			}
			NewWithT(t).Expect(rootCause(o)).To(And(
				HaveField("Phase", test.phase), HaveField("Reason", test.reason), HaveField("Message", ContainSubstring(test.message))))
		})
	}
}

func TestAStoppedAppWithAStuckPodIsNotStopped(t *testing.T) {
	o := withPods(t, stuck)
	o.App.Spec.Stopped, deploymentOf(o).Status.Replicas = true, 0
	NewWithT(t).Expect(rootCause(o).Reason).To(Equal("PodsTerminating"))
}

func TestWhatHoldsACanaryIsNamed(t *testing.T) {
	for pod, want := range map[string]string{initRuns: "Init container wait", unschedulable("3 node(s) didn't have free ports"): "spec.rollout.canary"} {
		o := withPods(t, pod)
		canary := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web-canary", UID: "canary"}}
		canary.Spec.Template.Labels = map[string]string{appv1.LabelTrack: appv1.TrackCanary}
		o.Children[object.LiveRef(canary)], o.Pods = canary, workload.Pods{"canary": o.Pods[""]}
		o.Plan.Wait = &release.Wait{Reason: appv1.ReasonCanaryStarting, Message: "Waiting for the canary"}
		NewWithT(t).Expect(rootCause(o).Message).To(ContainSubstring(want))
	}
}

func TestTheSettingThatBlocksARolloutIsNamed(t *testing.T) {
	const (
		surge, recreate = "rollingUpdate.maxUnavailable: 1", "strategy.type: Recreate"
		keepAll         = "strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0}}"
		claim           = "pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}"
	)
	for name, test := range map[string]struct{ spec, deployment, pod, refusal, want string }{
		"hostPort":         {"", keepAll, unschedulable("3 node(s) didn't have free ports for the requested pod ports"), "", surge},
		"anti-affinity":    {"", keepAll, unschedulable("3 node(s) didn't match pod anti-affinity rules"), "", surge},
		"spreading":        {"", keepAll, unschedulable("3 node(s) didn't match pod topology spread constraints"), "", surge},
		"full nodes":       {"", keepAll, unschedulable("3 Insufficient cpu"), "", surge},
		"quota":            {"", keepAll, "", "exceeded quota: small", surge},
		"25% of one pod":   {"", "strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 25%}}", "", "exceeded quota: small", surge},
		"ReadWriteOnce":    {claim, keepAll, noSandbox("FailedAttachVolume", "Multi-Attach error"), "", recreate},
		"with no Event":    {claim, keepAll, noSandbox("", ""), "", recreate},
		"ReadWriteOncePod": {claim, keepAll, unschedulable("node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode"), "", recreate},
		"the default probe": {"port: 80", "template: {spec: {containers: [{name: web, readinessProbe: {tcpSocket: {port: 80}}}]}}",
			"status: {containerStatuses: [{name: web, state: {running: {}}}]}", "", "spec.readinessProbe"},
		"a wrong selector":  {"", keepAll, unschedulable("3 node(s) didn't match Pod's node affinity/selector"), "", ""},
		"Pod Security":      {"", keepAll, "", "violates PodSecurity", ""},
		"already gives way": {"", "strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 1}}", unschedulable("3 Insufficient cpu"), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			o := withPods(t, test.pod)
			o.App.Spec, deploymentOf(o).Spec = *parse[appv1.AppServiceSpec](t, test.spec), *parse[appsv1.DeploymentSpec](t, test.deployment)
			o.App = resolve.Resolve(o.App.AppService, nil)
			if test.refusal != "" {
				deploymentOf(o).Status.Conditions = []appsv1.DeploymentCondition{{Type: "ReplicaFailure", Status: "True", Message: test.refusal}}
			}
			if g, got := NewWithT(t), rootCause(o).Message; test.want == "" {
				g.Expect(got).NotTo(ContainSubstring("spec."))
			} else {
				g.Expect(got).To(ContainSubstring(test.want))
			}
		})
	}
}

func TestPodsOfAnotherImageAreCountedApart(t *testing.T) {
	pod := func(image string) *corev1.Pod {
		return parse[corev1.Pod](t, "spec: {containers: [{name: web, image: "+image+"}]}, status: {conditions: [{type: Ready, status: 'True'}]}")
	}
	for name, test := range map[string]struct {
		template, older string
		generation      int64
		want            string
	}{
		"a bad image":         {"v2", "v1", 2, "0/1 (+1 old)"},
		"held or rolled back": {"v1", "", 2, "0/1 (+1 old)"},
		"only just applied":   {"v2", "", 3, "0/1 (+1 old)"},
		"only config changes": {"v2", "v2", 2, "1/1"},
	} {
		o := withPods(t)
		o.App.Spec.Image, o.LastImage = "v2", "v1"
		deployment := deploymentOf(o)
		deployment.Spec.Template.Spec, deployment.Generation, deployment.Status.ReadyReplicas = pod(test.template).Spec, test.generation, 1
		if test.older != "" {
			o.Pods[""] = workload.Group{Older: []*corev1.Pod{pod(test.older)}}
		}
		NewWithT(t).Expect(*Compute(o).Status.ReplicaSummary).To(Equal(test.want), name)
	}
}
