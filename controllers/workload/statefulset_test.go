package workload

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"nebula.io/appservice-operator/controllers/object"
)

const (
	appliedAtNoon = `metadata: {name: db, creationTimestamp: '2026-01-01T12:00:00Z'}, status: {currentRevision: good, updateRevision: new}`
	isReady       = "conditions: [{type: Ready, status: 'True'}]"
	wasReady      = `phase: Running, startTime: '2026-01-01T10:00:00Z', conditions: [{type: Ready, status: 'False', lastTransitionTime: '2026-01-01T11:00:00Z'}]`
)

func setPod(g Gomega, name, revision, created, status string) *corev1.Pod {
	return decode[corev1.Pod](g, "metadata: {name: "+name+", creationTimestamp: '2026-01-01T"+created+":00Z', labels: {controller-revision-hash: "+revision+"}}, status: {"+status+"}")
}

func TestWhichPodsBlockAStatefulSet(t *testing.T) {
	g := NewWithT(t)
	bad := setPod(g, "db-1", "bad", "11:00", "")
	for name, test := range map[string]struct {
		spec   string
		pods   []*corev1.Pod
		blocks bool
	}{
		"an unready pod of an abandoned revision":  {"", []*corev1.Pod{bad}, true},
		"a first revision that never started":      {"", []*corev1.Pod{setPod(g, "db-1", "good", "11:00", "")}, true},
		"a ready pod":                              {"", []*corev1.Pod{setPod(g, "db-1", "bad", "11:00", isReady)}, false},
		"a pod made since the last apply":          {"", []*corev1.Pod{setPod(g, "db-1", "good", "12:01", "")}, false},
		"a pod of the new revision is unready too": {"", []*corev1.Pod{bad, setPod(g, "db-2", "new", "12:01", "")}, false},
		"OnDelete":            {"updateStrategy: {type: OnDelete}", []*corev1.Pod{bad}, false},
		"under the partition": {"updateStrategy: {rollingUpdate: {partition: 2}}", []*corev1.Pod{bad}, false},
	} {
		set := decode[appsv1.StatefulSet](g, appliedAtNoon+", spec: {"+test.spec+"}")
		g.Expect(len(podsInTheWay(set, splitByRevision(test.pods, "new"))) > 0).To(Equal(test.blocks), name)
	}
}

func TestTheDeadlineOfAKindThatHasNone(t *testing.T) {
	g := NewWithT(t)
	const flapped = "conditions: [{type: Ready, status: 'False', lastTransitionTime: '2026-01-01T14:00:00Z'}]"
	for name, test := range map[string]struct {
		group Group
		want  string
	}{
		"a pod that never starts":   {Group{Pods: []*corev1.Pod{setPod(g, "db-0", "new", "13:00", "")}}, "13:10"},
		"a pod that was ready":      {Group{Pods: []*corev1.Pod{setPod(g, "db-0", "new", "13:00", flapped)}}, "14:10"},
		"one ready between crashes": {Group{Pods: []*corev1.Pod{setPod(g, "db-0", "new", "13:00", flapped+", containerStatuses: [{restartCount: 3}]")}}, "13:10"},
		"refused pods":              {Group{Refusal: "quota"}, "12:10"},
		"pods that the cache lacks": {Group{}, "00:00"},
	} {
		settled := strings.Replace(appliedAtNoon, "good", "new", 1)
		g.Expect(Of(decode[appsv1.StatefulSet](g, settled)).Deadline(test.group).In(time.UTC).Format("15:04")).To(Equal(test.want), name)
	}
}

func TestOnlyAPodThatHasFailedIsReplacedWhateverItsRevision(t *testing.T) {
	for status, want := range map[string]bool{
		wasReady: false,
		"phase: Running, containerStatuses: [{state: {running: {}}}]":                false,
		"initContainerStatuses: [{state: {running: {}}}]":                            false,
		"containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]":       false,
		"containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]":        true,
		"initContainerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]":    true,
		"conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]": true,
	} {
		g := NewWithT(t)
		g.Expect(hasFailed(setPod(g, "db-0", "good", "11:00", status))).To(Equal(want), status)
	}
}

func TestInARolloutOnlyANewPodThatGetsReadyIsProgress(t *testing.T) {
	g := NewWithT(t)
	set := Of(decode[appsv1.StatefulSet](g, appliedAtNoon))
	replaced := setPod(g, "db-1", "new", "13:00", "")
	ready := setPod(g, "db-2", "new", "12:01", "conditions: [{type: Ready, status: 'True', lastTransitionTime: '2026-01-01T12:05:00Z'}]")
	g.Expect(set.Deadline(Group{Pods: []*corev1.Pod{replaced}}).UTC().Format("15:04")).To(Equal("12:10"))
	g.Expect(set.Deadline(Group{Pods: []*corev1.Pod{replaced, ready}}).UTC().Format("15:04")).To(Equal("12:15"))
}

func TestWhatAStatefulSetRepeatsOrSpellsOut(t *testing.T) {
	g := NewWithT(t)
	d := desired(g, "workload: StatefulSet, statefulSet: {updateStrategy: {type: RollingUpdate}}, rollout: {revisionHistoryLimit: 3}")
	d.Preserved = Of(decode[appsv1.StatefulSet](g, "spec: {revisionHistoryLimit: 10}")).Preserved(time.Time{})
	for immutable, limit := range map[bool]int32{false: 3, true: 10} {
		d.HistoryLimitIsImmutable = immutable
		spec := object.Convert[appsv1.StatefulSet](statefulSetDriver{}.Render(d)).Spec
		g.Expect(spec.RevisionHistoryLimit).To(HaveValue(Equal(limit)))
		g.Expect(spec.UpdateStrategy.RollingUpdate).To(HaveField("Partition", HaveValue(BeZero())))
	}
}
