package gitops

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func argoCD(t *testing.T) *kit.ArgoCD {
	t.Helper()
	argo, err := kit.NewArgoCD()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(argo.Close)
	return argo
}

func created() *appv1.AppService {
	return &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "shop", Generation: 1}, Spec: appv1.AppServiceSpec{Image: "shop"}}
}

// observed returns an app in which the named conditions hold.
func observed(phase appv1.Phase, reason string, holding ...string) *appv1.AppService {
	app := created()
	app.Status = appv1.AppServiceStatus{ObservedGeneration: app.Generation, Phase: phase, Message: "the root cause"}
	for _, name := range []string{appv1.ConditionReady, appv1.ConditionAvailable, appv1.ConditionReconciling, appv1.ConditionStalled} {
		condition := metav1.Condition{Type: name, Status: metav1.ConditionFalse, Reason: reason}
		if slices.Contains(holding, name) {
			condition.Status = metav1.ConditionTrue
		}
		app.Status.Conditions = append(app.Status.Conditions, condition)
	}
	return app
}

func pausedWithNoPod(reason string) *appv1.AppService {
	app := observed(appv1.PhasePaused, appv1.ReasonPaused)
	meta.FindStatusCondition(app.Status.Conditions, appv1.ConditionAvailable).Reason = reason
	return app
}

func TestArgoCDHealthOfAClass(t *testing.T) {
	argo := argoCD(t)
	for phase, want := range map[appv1.ClassPhase]string{
		appv1.ClassReady: "Healthy", appv1.ClassPaused: "Healthy", appv1.ClassProgressing: "Progressing", appv1.ClassHalted: "Degraded", appv1.ClassInvalid: "Degraded",
	} {
		class := &appv1.AppServiceClass{ObjectMeta: metav1.ObjectMeta{Generation: 1}, Status: appv1.AppServiceClassStatus{ObservedGeneration: 1, Phase: phase}}
		health, _, err := argo.Health(class)
		NewWithT(t).Expect(health, err).To(Equal(want), "%s", phase)
	}
}

func TestArgoCDHealth(t *testing.T) {
	const cause, unseen = "the root cause", "Waiting for the operator to see the spec"
	ready := observed(appv1.PhaseReady, appv1.ReasonRolledOut, appv1.ConditionReady)
	failed := observed(appv1.PhaseDegraded, appv1.ReasonHookFailed, appv1.ConditionStalled, appv1.ConditionAvailable)
	edited, mended, deleted := ready.DeepCopy(), failed.DeepCopy(), ready.DeepCopy()
	defaulted := created()
	defaulted.Status.ObservedGeneration = -1
	edited.Generation++
	mended.Generation++
	deleted.DeletionTimestamp = new(metav1.Now())

	argo := argoCD(t)
	for name, c := range map[string]struct {
		app             *appv1.AppService
		health, message string
	}{
		"no status":               {created(), "Progressing", unseen},
		"not seen yet":            {defaulted, "Progressing", unseen},
		"ready":                   {ready, "Healthy", cause},
		"ready, then edited":      {edited, "Progressing", unseen},
		"ready, then deleted":     {deleted, "Progressing", "The AppService is being deleted"},
		"failed, old pods serve":  {failed, "Degraded", cause},
		"failed, then edited":     {mended, "Progressing", unseen},
		"pods are refused":        {observed(appv1.PhaseDegraded, appv1.ReasonPodsRefused, appv1.ConditionReconciling), "Degraded", cause},
		"rolling out":             {observed(appv1.PhaseProgressing, appv1.ReasonRollingOut, appv1.ConditionReconciling), "Progressing", cause},
		"waits for another app":   {observed(appv1.PhasePending, appv1.ReasonWaitingForDependency, appv1.ConditionReconciling), "Progressing", cause},
		"a timed canary step":     {observed(appv1.PhaseProgressing, appv1.ReasonCanaryRunning, appv1.ConditionReconciling), "Progressing", cause},
		"waits for a person":      {observed(appv1.PhaseProgressing, appv1.ReasonAwaitingPromotion, appv1.ConditionReconciling), "Suspended", cause},
		"frozen":                  {observed(appv1.PhaseProgressing, appv1.ReasonFrozen, appv1.ConditionReconciling), "Suspended", cause},
		"waits for requests":      {observed(appv1.PhaseProgressing, appv1.ReasonAwaitingTraffic, appv1.ConditionReconciling), "Progressing", cause},
		"waits for a node":        {observed(appv1.PhaseProgressing, appv1.ReasonUnschedulable, appv1.ConditionReconciling), "Progressing", cause},
		"waits for a volume":      {observed(appv1.PhaseProgressing, appv1.ReasonVolumeFailed, appv1.ConditionReconciling), "Progressing", cause},
		"waits for a Secret":      {observed(appv1.PhaseProgressing, appv1.ReasonConfigMissing, appv1.ConditionReconciling), "Progressing", cause},
		"has waited too long":     {observed(appv1.PhaseDegraded, appv1.ReasonConfigMissing, appv1.ConditionReconciling), "Degraded", cause},
		"at its partition":        {observed(appv1.PhaseReady, appv1.ReasonPartitioned, appv1.ConditionReady), "Healthy", cause},
		"paused":                  {observed(appv1.PhasePaused, appv1.ReasonPaused, appv1.ConditionAvailable), "Healthy", cause},
		"paused with no replicas": {pausedWithNoPod(appv1.ReasonScaledToZero), "Healthy", cause},
		"paused and down":         {pausedWithNoPod(appv1.ReasonDeploymentUnavailable), "Degraded", cause},
		"stopped":                 {observed(appv1.PhaseStopped, appv1.ReasonStopped), "Healthy", cause},
		"restoring":               {observed(appv1.PhaseStopped, appv1.ReasonRestoring), "Progressing", cause},
		"a restore has failed":    {observed(appv1.PhaseDegraded, appv1.ReasonRestoreFailed, appv1.ConditionStalled), "Degraded", cause},
	} {
		t.Run(name, func(t *testing.T) {
			health, message, err := argo.Health(c.app)
			if err != nil || health != c.health || message != c.message {
				t.Errorf("got %s, %q, %v; want %s, %q", health, message, err, c.health, c.message)
			}
		})
	}
}

func releasing(stage appv1.ReleaseStage, good string) *appv1.AppService {
	app := observed(appv1.PhaseProgressing, appv1.ReasonRollingOut)
	app.Status.Release = &appv1.ReleaseStatus{Revision: "new", GoodRevision: good, Stage: stage, Step: 2}
	return app
}

func TestArgoCDOffersAndRunsAnActionOnlyWhereThePluginWould(t *testing.T) {
	edited := releasing(appv1.StageCanary, "old")
	edited.Generation++

	argo := argoCD(t)
	for name, c := range map[string]struct {
		app     *appv1.AppService
		allowed []string
	}{
		"no status":               {created(), nil},
		"no release":              {observed(appv1.PhaseReady, appv1.ReasonRolledOut), nil},
		"status of an older spec": {edited, nil},
		"waiting":                 {releasing(appv1.StageWaiting, ""), []string{"promote-full", "abort"}},
		"hook":                    {releasing(appv1.StageHook, ""), []string{"promote-full", "abort"}},
		"canary":                  {releasing(appv1.StageCanary, "old"), []string{"promote", "promote-full", "abort"}},
		"verify":                  {releasing(appv1.StageVerify, "old"), []string{"promote-full", "abort"}},
		"first verify":            {releasing(appv1.StageVerify, ""), []string{"promote-full"}},
		"promoting":               {releasing(appv1.StagePromoting, "old"), []string{"abort"}},
		"first rollout":           {releasing(appv1.StagePromoting, ""), nil},
		"postDeploy":              {releasing(appv1.StagePostDeploy, "new"), []string{"retry"}},
		"failed":                  {releasing(appv1.StageFailed, "old"), []string{"retry"}},
		"complete":                {releasing(appv1.StageComplete, "new"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			g, want := NewWithT(t), map[string]bool{"promote": false, "promote-full": false, "abort": false, "retry": false, "restart": true}
			for _, action := range c.allowed {
				want[action] = true
			}
			g.Expect(argo.Actions(c.app)).To(Equal(want))
			for action, allowed := range want {
				if annotations, err := argo.Act(action, c.app); allowed {
					g.Expect(annotations, err).To(HaveLen(1), action)
				} else {
					g.Expect(err).To(MatchError(ContainSubstring("there is nothing to " + strings.TrimSuffix(action, "-full"))))
				}
			}
		})
	}
}

func TestArgoCDRestartsOnlyAnAppThatWouldRestart(t *testing.T) {
	argo := argoCD(t)
	for spec, allowed := range map[string]bool{
		`{paused: true}`:                  false,
		`{cronJob: {schedule: "@daily"}}`: false,
		`{cronJob: {schedule: "@daily"}, processes: [{name: worker}]}`: true,
	} {
		t.Run(spec, func(t *testing.T) {
			g, app := NewWithT(t), created()
			app.Spec = specOf(t, shop+"spec: "+spec)
			g.Expect(argo.Actions(app)).To(HaveKeyWithValue("restart", allowed))
			if annotations, err := argo.Act("restart", app); allowed {
				g.Expect(annotations, err).To(HaveKey(appv1.AnnotationRestart))
			} else {
				g.Expect(err).To(MatchError(ContainSubstring("there is nothing to restart")))
			}
		})
	}
}

func TestAnArgoCDActionSetsItsCommandAndKeepsOtherAnnotations(t *testing.T) {
	aTime := WithTransform(func(value string) (time.Time, error) { return time.Parse(time.RFC3339, value) },
		BeTemporally(">=", time.Now().Truncate(time.Second)))
	argo := argoCD(t)
	for action, c := range map[string]struct {
		stage      appv1.ReleaseStage
		annotation string
		value      OmegaMatcher
	}{
		"promote":      {appv1.StageCanary, appv1.AnnotationPromote, Equal("new/2")},
		"promote-full": {appv1.StageWaiting, appv1.AnnotationPromote, Equal("new/full")},
		"abort":        {appv1.StageCanary, appv1.AnnotationAbort, Equal("new")},
		"retry":        {appv1.StageFailed, appv1.AnnotationRetry, aTime},
		"restart":      {appv1.StageComplete, appv1.AnnotationRestart, aTime},
	} {
		t.Run(action, func(t *testing.T) {
			app := releasing(c.stage, "old")
			app.Annotations = map[string]string{"team": "shop", c.annotation: "earlier"}
			NewWithT(t).Expect(argo.Act(action, app)).To(And(HaveLen(2), HaveKeyWithValue("team", "shop"), HaveKeyWithValue(c.annotation, c.value)))
		})
	}
}
