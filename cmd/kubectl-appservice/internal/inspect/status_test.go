package inspect

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
)

func TestStatusGivesAnOutageBeforeAFailedRelease(t *testing.T) {
	for _, test := range []struct {
		phase  appv1.Phase
		stage  appv1.ReleaseStage
		reason string
		want   string
	}{
		{appv1.PhaseDegraded, appv1.StageFailed, appv1.ReasonUnschedulable, "AppService/web  Degraded\nCause: Unschedulable: why\n\n\nRelease a: Failed\n"},
		{appv1.PhaseDegraded, appv1.StageFailed, appv1.ReasonHookFailed, "AppService/web  Degraded\n\nRelease a: Failed\n\nCause: HookFailed: why\n"},
		{appv1.PhaseReady, appv1.StagePromoting, appv1.ReasonPartitioned, "AppService/web  Ready\n\nRelease a: Promoting\n\nPartitioned: why\n"},
	} {
		app := &appv1.AppService{Status: appv1.AppServiceStatus{Phase: test.phase, Release: &appv1.ReleaseStatus{Revision: "a", Stage: test.stage}}}
		r := &report{Name: "web", Phase: test.phase, Release: app.Status.Release, Reason: test.reason, Message: "why",
			causeFirst: HidesFailedRelease(app, &metav1.Condition{Reason: test.reason})}
		NewWithT(t).Expect(formatReport(&connection.Plugin{}, r)).To(Equal(test.want))
	}
}
