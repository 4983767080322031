package releases

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func appWith(phase appv1.Phase, reason string, stage appv1.ReleaseStage, isStalled bool) *appv1.AppService {
	status := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}
	return &appv1.AppService{Status: appv1.AppServiceStatus{
		Phase: phase, Release: &appv1.ReleaseStatus{Stage: stage, Revision: "new", GoodRevision: "old"},
		Conditions: []metav1.Condition{
			{Type: appv1.ConditionReady, Status: status[phase == appv1.PhaseReady], Reason: reason},
			{Type: appv1.ConditionStalled, Status: status[isStalled]},
		},
	}}
}

func TestJudge(t *testing.T) {
	for name, test := range map[string]struct {
		app  *appv1.AppService
		want verdict
	}{
		"at rest at a partition":          {appWith(appv1.PhaseReady, appv1.ReasonPartitioned, appv1.StagePromoting, false), succeeded},
		"a failed release":                {appWith(appv1.PhaseDegraded, appv1.ReasonHookFailed, appv1.StageFailed, true), failed},
		"an outage after it":              {appWith(appv1.PhaseDegraded, appv1.ReasonUnschedulable, appv1.StageFailed, false), failed},
		"pods that stop after it":         {appWith(appv1.PhaseProgressing, appv1.ReasonRollingOut, appv1.StageFailed, false), underWay},
		"a fault before the deadline":     {appWith(appv1.PhaseDegraded, appv1.ReasonUnschedulable, appv1.StagePromoting, false), underWay},
		"a fault after the deadline":      {appWith(appv1.PhaseDegraded, appv1.ReasonUnschedulable, appv1.StagePromoting, true), stalled},
		"config that may be yet to apply": {appWith(appv1.PhaseDegraded, appv1.ReasonConfigMissing, appv1.StageFailed, true), underWay},
	} {
		NewWithT(t).Expect(judge(test.app, false)).To(Equal(test.want), name)
	}
}

// A watch gives the app without its class's defaults. If that had another verdict, each event would be a reason to read it again.
func TestAnAppIsNoNewsForLackingItsClasssAutoRollback(t *testing.T) {
	watched := appWith(appv1.PhaseDegraded, appv1.ReasonProgressDeadlineExceeded, appv1.StagePromoting, true)
	f := &follower{app: watched.DeepCopy(), verdict: underWay, shown: appv1.ReasonProgressDeadlineExceeded + ": "}
	f.app.Spec.Rollout = &appv1.Rollout{AutoRollback: true}
	NewWithT(t).Expect(f.isNews(watched)).To(BeFalse())
}
