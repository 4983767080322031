package history

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

var began = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func gated() resolve.App {
	return resolve.Resolve(&appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: appv1.AppServiceSpec{Rollout: &appv1.Rollout{AutoRollback: true}}}, nil)
}

func numbered(n int) revision.Revision {
	template := corev1ac.PodTemplateSpec().WithSpec(corev1ac.PodSpec().WithContainers(corev1ac.Container().WithName("web").WithImage(fmt.Sprint("web:", n))))
	return revision.Revision{ID: fmt.Sprint("r", n), Code: fmt.Sprint("c", n), Contents: revision.Contents{Templates: revision.Templates{resolve.MainProcess: template}}}
}

// stored returns the ConfigMaps of releases r0, r1 and so on, oldest first.
func stored(outcomes ...string) object.Set {
	children := object.Set{}
	for i, outcome := range outcomes {
		entry := newEntry(gated(), numbered(i))
		entry.Started, entry.Outcome = began.Add(time.Duration(i)*time.Hour), outcome
		configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: gated().RevisionName(entry.Revision)}}
		configMap.Data, configMap.BinaryData = entry.Encode()
		children[object.Ref{Kind: "ConfigMap", Name: configMap.Name}] = configMap
	}
	return children
}

func TestStoredEntriesAreReadNewestFirst(t *testing.T) {
	var lines []string
	for _, entry := range Read(gated(), stored(Succeeded, InProgress, appv1.ReasonHookFailed, InProgress)) {
		lines = append(lines, fmt.Sprintln(entry.Images["main"], entry.Outcome, entry.Good()))
	}
	NewWithT(t).Expect(lines).To(Equal([]string{"web:3 InProgress false\n", "web:2 HookFailed false\n", "web:1 Superseded false\n", "web:0 Succeeded true\n"}))
}

// Users' clusters hold entries in this form.
func TestAStoredEntryKeepsItsFormat(t *testing.T) {
	configMap := object.Get[*corev1.ConfigMap](stored(Succeeded), "web-revision-r0")
	NewWithT(t).Expect(configMap.Data).To(HaveKeyWithValue("release.json",
		MatchJSON(`{"revision": "r0", "code": "c0", "started": "2026-01-01T00:00:00Z", "outcome": "Succeeded", "images": {"main": "web:0"}}`)))
}

func TestTheWindowCountsOnlyGoodRevisions(t *testing.T) {
	children := stored(Succeeded, Succeeded, appv1.ReasonHookFailed, Succeeded)
	for _, test := range []struct {
		window int32
		code   string
		want   bool
	}{{1, "c1", true}, {1, "c0", false}, {2, "c0", true}, {9, "c2", false}, {9, "other", false}} {
		NewWithT(t).Expect(Log{Stored: Summaries(gated(), children)}.InWindow(test.code, test.window)).To(Equal(test.want), "%+v", test)
	}
}

func TestTheGoodRevisionOutlivesAnyNumberOfFailures(t *testing.T) {
	outcomes := []string{Succeeded}
	for range Limit + 2 {
		outcomes = append(outcomes, appv1.ReasonHookFailed)
	}
	target := numbered(len(outcomes))
	children, standing := stored(outcomes...), record.Transition{Release: target.ID, Started: began.AddDate(1, 0, 0)}
	change := Next(gated(), children, Summaries(gated(), children), Release{Recorded: true, Transitions: []record.Transition{standing}, Target: &target, Good: new(numbered(0))}, began)

	g := NewWithT(t)
	g.Expect(change.Write).To(ConsistOf(HaveField("Revision", target.ID)))
	g.Expect(change.Keep).To(And(HaveLen(Limit+1), HaveKey(HaveField("Name", "web-revision-r0")), HaveKey(HaveField("Name", "web-revision-"+target.ID))))
}

func TestAReleaseThatEndsAsTheNextBeginsKeepsItsOutcome(t *testing.T) {
	children, end := stored(Succeeded, InProgress), began.Add(90*time.Minute)
	change := Next(gated(), children, Summaries(gated(), children), Release{Recorded: true, Target: new(numbered(2)), Good: new(numbered(1)), Transitions: []record.Transition{
		{From: record.Promoting, To: record.Complete, Release: "r1-2", Started: began.Add(time.Hour), Outcome: Succeeded, At: end},
		{From: record.Complete, To: record.Waiting, Release: "r2", Started: end, At: end},
		{From: record.Waiting, To: record.Waiting, Release: "r2", Started: end},
	}}, end)
	NewWithT(t).Expect(change.Write).To(HaveExactElements(
		And(HaveField("Revision", "r1"), HaveField("Outcome", Succeeded), HaveField("Finished", end), HaveField("Good()", true)),
		And(HaveField("Revision", "r2"), HaveField("Outcome", InProgress))))
}

func TestReplicaSetsGiveAnEntryForEachRevision(t *testing.T) {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "ours"}}
	replicaSet := func(number int, revision string, created time.Duration, owner *appsv1.Deployment) appsv1.ReplicaSet {
		labels := map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: fmt.Sprint("hash", number)}
		return appsv1.ReplicaSet{
			ObjectMeta: metav1.ObjectMeta{
				CreationTimestamp: metav1.NewTime(began.Add(created)), Labels: labels,
				Annotations:     map[string]string{"deployment.kubernetes.io/revision": strconv.Itoa(number), appv1.AnnotationRevision: revision},
				OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind("Deployment"))},
			},
			Spec: appsv1.ReplicaSetSpec{Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}}},
		}
	}
	entries := mergeEntries(nil, FromReplicaSets(gated(), deployment, []appsv1.ReplicaSet{
		replicaSet(1, "", 0, deployment), replicaSet(10, "used again", time.Hour, deployment),
		replicaSet(3, "restarted", 2*time.Hour, deployment), replicaSet(4, "restarted", 3*time.Hour, deployment),
		replicaSet(5, "someone else's", 4*time.Hour, &appsv1.Deployment{}),
	}))

	g := NewWithT(t)
	g.Expect(entries).To(HaveExactElements(HaveField("Revision", "used again"), HaveField("Revision", "restarted"), HaveField("Revision", "hash1")))
	g.Expect(entries[0].AsRevision().Main().Labels).To(BeEmpty())
}

func TestARollbackKeepsWhatAReplicaSetKnowsOfItsOrigin(t *testing.T) {
	past := Log{Stored: []Entry{{Revision: "a", Outcome: Succeeded}}, FromReplicaSets: []Entry{{Revision: "a", ChangeCause: "why", Origin: Origin{By: "ci"}}}}
	NewWithT(t).Expect(past.All()).To(ConsistOf(And(HaveField("Outcome", Succeeded), HaveField("By", "ci"), HaveField("ChangeCause", "why"))))
}
