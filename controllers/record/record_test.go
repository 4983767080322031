package record

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

var app = resolve.Resolve(&appv1.AppService{
	ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: appv1.AppServiceSpec{Image: "web:2", Rollout: &appv1.Rollout{AutoRollback: true}},
}, nil)

func read(text string, binaryData map[string][]byte) (*Record, error) {
	return Read(app, object.NewSet(&corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "web-release"}, Data: map[string]string{Key: text}, BinaryData: binaryData,
	}))
}

func minute(n int) time.Time { return time.Date(2026, 1, 1, 0, n, 0, 0, time.UTC) }

func contents(image string) revision.Contents {
	return revision.Contents{Templates: revision.Templates{resolve.MainProcess: corev1ac.PodTemplateSpec().WithLabels(map[string]string{"app": "web"}).
		WithSpec(corev1ac.PodSpec().WithContainers(corev1ac.Container().WithName("web").WithImage(image)))}}
}

func TestTheFirstReleasesRecordOpensWhole(t *testing.T) {
	g := NewWithT(t)
	text, err := os.ReadFile("testdata/record-v1.json")
	g.Expect(err).NotTo(HaveOccurred())
	want := &Record{
		Stage: Failed, Target: Target{ID: "bbbbbbbbbb", Attempt: 2, Started: minute(0)}, Good: &revision.Revision{ID: "aaaaaaaaaa", Contents: contents("web:1")},
		Passed: Passed{PreDeploy: true}, Job: Job{Name: "web-deploy-bbbbbbbbbb-2"}, LastPreDeploy: "web-deploy-bbbbbbbbbb-2",
		Step: Step{Index: 2, Began: minute(1), StuckSince: minute(2)}, Failure: &Failure{Stage: Promoting, Reason: appv1.ReasonRolledBack, Message: "why"},
		Finished: minute(3), GateHashes: GateHashes{"cccccccccc", "dddddddddd"}, Seen: Seen{Retry: "1"},
	}
	want.Lacks.Contents, want.Lacks.Config = true, true
	g.Expect(read(string(text), nil)).To(Equal(want))
}

func TestEachKeyOfVersion2HasItsPlace(t *testing.T) {
	const text = `{"version": 2, "good": {"id": "a", "template": null, "code": "ac"}, "retry": "r", "rollback": "b/a", "rolledBack": true,
		"unverified": "u", "target": "b", "code": "bc", "config": {"target": {"main": {"hash": "h"}}, "good": {"main": {"hash": "g", "arrived": "h"}}},
		"attempt": 3, "started": "2026-01-01T00:01:00Z", "returning": true, "job": "pre", "hookDone": true, "hookHash": "hh", "stepsHash": "sh",
		"laterJob": "later", "laterHash": "lh", "verified": true, "postDeployDue": true, "postDeployFailed": true, "step": 2,
		"stepBegan": "2026-01-01T00:02:00Z", "stuckSince": "2026-01-01T00:03:00Z", "stepPods": "p q", "losses": 1, "replicas": 4, "switched": true,
		"finished": "2026-01-01T00:04:00Z", "failure": {"reason": "RolledBack", "message": "why"}, "failedAt": "2026-01-01T00:05:00Z"}`
	want := &Record{
		Stage: Failed, Target: Target{ID: "b", Code: "bc", Attempt: 3, Started: minute(1)}, Good: &revision.Revision{ID: "a", Code: "ac", Contents: contents("web:1")},
		Config: Config{Target: revision.Stamps{"main": {Hash: "h"}}, Good: revision.Stamps{"main": {Hash: "g", Pending: "h"}}},
		Passed: Passed{PreDeploy: true, Verify: true}, SkipGates: true, Job: Job{"later", "lh", true}, LastPreDeploy: "pre",
		Step:     Step{Index: 2, Began: minute(2), StuckSince: minute(3), Pods: []string{"p", "q"}, Losses: 1, Replicas: 4, Switched: true},
		Failure:  &Failure{Stage: Waiting, Reason: appv1.ReasonRolledBack, Message: "why", At: minute(5), Manual: true},
		Finished: minute(4), Unverified: "u", GateHashes: GateHashes{"hh", "sh"}, Seen: Seen{"r", "b/a"},
	}
	g := NewWithT(t)
	g.Expect(read(text, map[string][]byte{ContentsKey: contents("web:1").Compress()})).To(Equal(want))

	data, binaryData := want.Encode()
	g.Expect(read(data[Key], binaryData)).To(Equal(want), "version 3 must keep it all")
}

func TestTheFlagsOfOlderVersionsGiveTheStage(t *testing.T) {
	const finished = `"promoted": true, "finished": "2026-01-01T00:00:00Z"`
	for flags, want := range map[string]Stage{
		`"hookDone": false`:                                         Waiting,
		`"job": "web-deploy-earlier"`:                               Waiting,
		`"job": "web-deploy-b", "attempt": 2`:                       Waiting,
		`"job": "web-deploy-b", "hookDone": true`:                   Waiting,
		`"job": "web-deploy-b"`:                                     PreDeploy,
		`"job": "web-deploy-b-2", "attempt": 2`:                     PreDeploy,
		`"step": 1`:                                                 Canary,
		`"step": 1, "laterJob": "j", "verified": true`:              Canary,
		`"step": 1, "laterJob": "j"`:                                VerifyCanary,
		`"step": 1, "switched": true`:                               Switching,
		`"step": 1, "switched": true, "promoted": true`:             Promoting,
		`"promoted": true, "laterJob": "j", "verified": true`:       Promoting,
		`"promoted": true, "laterJob": "j"`:                         VerifyStable,
		finished + `, "laterJob": "j", "postDeployDue": true`:       PostDeploy,
		finished + `, "laterJob": "j"`:                              Complete,
		finished + `, "postDeployDue": true, "failure": {}`:         Failed,
		`"step": 1, "laterJob": "j", "failure": {"reason": "Some"}`: Failed,
	} {
		for _, version := range []string{"1", "2"} {
			NewWithT(t).Expect(read(`{"version": `+version+`, "target": "b", `+flags+`}`, nil)).To(HaveField("Stage", want), flags)
		}
	}
}

func TestARecordThatNoOperatorWroteIsUnreadable(t *testing.T) {
	const target = `"target": {"id": "b"}`
	g := NewWithT(t)
	g.Expect(read(`{"version": 3, "stage": "Waiting", `+target+`}`, nil)).To(HaveField("Stage", Waiting))
	for _, text := range []string{
		"", "null", "[]", `{"version": 2}`, `{"version": 1, "good": {}}`, `{"version": 1, "target": "b", "step": -1}`, `{"version": 1, "target": 2}`,
		`{"version": 2, "target": "b", "config": {}, "good": {"id": "a"}}`,
		`{"version": 4, "stage": "Waiting", ` + target + `}`,
		`{"version": 3, "stage": "Waiting"}`,
		`{"version": 3, "stage": "Sleeping", ` + target + `}`,
		`{"version": 3, "stage": "Canary", ` + target + `}`,
		`{"version": 3, "stage": "Failed", ` + target + `}`,
		`{"version": 3, "stage": "Complete", "failure": {}, ` + target + `}`,
		`{"version": 3, "stage": "Complete", "good": {"id": "a"}, ` + target + `}`,
	} {
		_, err := read(text, nil)
		g.Expect(err).To(And(MatchError(ErrUnreadable), MatchError(ContainSubstring("delete it"))), text)
	}
}
