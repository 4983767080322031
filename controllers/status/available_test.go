package status

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

const (
	noPodServes = "replicas: 1, updatedReplicas: 1, observedGeneration: 2"
	withNoNode  = "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: no nodes}]"
)

func statusOf(o Observation) *appv1.AppServiceStatus {
	return object.Convert[appv1.AppServiceStatus](Compute(o).Status)
}

func reasonOf(status *appv1.AppServiceStatus, condition string) string {
	return meta.FindStatusCondition(status.Conditions, condition).Reason
}

func TestAnOutageOutranksWhateverElseIsWrong(t *testing.T) {
	for name, test := range map[string]struct {
		alter  func(*Observation)
		reason string
	}{
		"a failed release": {func(o *Observation) {
			o.Plan.Wait = &release.Wait{Reason: appv1.ReasonRolledBack, Message: "it failed", Stalled: true}
		}, appv1.ReasonUnschedulable},
		"a pause":         {func(o *Observation) { o.App.Spec.Paused = true }, appv1.ReasonPaused},
		"a refused child": {func(o *Observation) { o.Failure = diagnose.Degraded(appv1.ReasonChildRejected, "no") }, appv1.ReasonChildRejected},
	} {
		g, o := NewWithT(t), observe(t, noPodServes, withNoNode)
		o.App.Status.Conditions = []metav1.Condition{{Type: appv1.ConditionAvailable, Status: metav1.ConditionTrue}}
		test.alter(&o)
		status := statusOf(o)
		g.Expect([]string{reasonOf(status, appv1.ConditionReady), reasonOf(status, appv1.ConditionAvailable)}).To(Equal([]string{test.reason, appv1.ReasonDeploymentUnavailable}), name)
		g.Expect(status.Message).To(And(HavePrefix("No pod is available"), ContainSubstring("no nodes")), name)
	}
}

func TestAPauseDoesNotHideThatAStartHasFailed(t *testing.T) {
	o := observe(t, noPodServes, "containerStatuses: [{name: web, state: {waiting: {reason: CrashLoopBackOff}}}]")
	o.App.Spec.Paused = true
	o.App.Status.Conditions = []metav1.Condition{{Type: appv1.ConditionAvailable, Status: metav1.ConditionFalse, Reason: appv1.ReasonScaledToZero}}
	NewWithT(t).Expect(reasonOf(statusOf(o), appv1.ConditionAvailable)).To(Equal(appv1.ReasonDeploymentUnavailable))
}

func TestAReadyPodThatWaitsOutMinReadySecondsIsNoOutage(t *testing.T) {
	o := observe(t, noPodServes+", readyReplicas: 1", "")
	o.App.Status.Conditions = []metav1.Condition{{Type: appv1.ConditionAvailable, Status: metav1.ConditionTrue}}
	NewWithT(t).Expect(reasonOf(statusOf(o), appv1.ConditionAvailable)).To(Equal(appv1.ReasonNotStarted))
}

func TestAFailedPostDeployStaysInSightBehindAnOutage(t *testing.T) {
	o := observe(t, noPodServes, withNoNode)
	o.App.Status.Conditions = []metav1.Condition{{Type: appv1.ConditionAvailable, Status: metav1.ConditionTrue}}
	o.Record = &record.Record{Stage: record.PostDeploy, Job: record.Job{Name: "web-post", Failed: true}}
	o.Plan.Wait = &release.Wait{Reason: appv1.ReasonHookFailed, Message: "it failed", Stalled: true}
	NewWithT(t).Expect(statusOf(o).Warnings).To(ContainElement(And(HaveField("Reason", appv1.ReasonHookFailed), HaveField("Name", "web-post"))))
}

func TestAFaultThatMayPassIsNotDegradedAtOnce(t *testing.T) {
	for age, want := range map[time.Duration]appv1.Phase{time.Minute: appv1.PhaseProgressing, 5 * time.Minute: appv1.PhaseDegraded} {
		g, o := NewWithT(t), observe(t, underWay, withNoNode)
		since := metav1.NewTime(o.Now.Add(-age))
		o.Pods[""].Pods[0].CreationTimestamp = since
		g.Expect(statusOf(o)).To(HaveField("Phase", want))
		g.Expect(Compute(o).RequeueAt.IsZero()).To(Equal(want == appv1.PhaseDegraded))

		o.App.Status.Conditions = []metav1.Condition{{Type: appv1.ConditionReady, Status: metav1.ConditionFalse, LastTransitionTime: since}}
		o.MissingConfig = []revision.Missing{{Ref: object.Ref{Kind: "Secret", Name: "late"}}}
		g.Expect(statusOf(o)).To(And(HaveField("Phase", want), HaveField("Message", ContainSubstring("Secret late"))))
	}
}

func TestTheScaleSelectorChoosesACanarysAndACronJobsPods(t *testing.T) {
	for want, spec := range map[string]appv1.AppServiceSpec{
		"app=web":                            {Rollout: &appv1.Rollout{BlueGreen: &appv1.BlueGreen{}}},
		"app=web,app.nebula.io/track=stable": {CronJob: &appv1.CronJob{Schedule: "@daily"}},
	} {
		name := metav1.ObjectMeta{Name: "web"}
		o := Observation{
			App: resolve.Resolve(&appv1.AppService{ObjectMeta: name, Spec: spec}, nil), Children: object.NewSet(&appsv1.Deployment{ObjectMeta: name}, &batchv1.CronJob{ObjectMeta: name}),
		}
		NewWithT(t).Expect(statusOf(o).Selector).To(Equal(want))
	}
}
