package integration

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

const errorCheck = `checks: [{name: errors, query: 'max(errors{namespace=$namespace, pod=~$pods})', max: 0.01}]`

func canaried(image, canary string) string {
	return fmt.Sprintf("image: %q, replicas: 2, port: 80, rollout: {canary: {%s}}", image, canary)
}

func atStep(s *kit.Space, step int32, reason string) *appv1.AppService {
	s.T.Helper()
	return kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
		hasCause(reason, "")(g, app)
		g.Expect(app.Status.Release).To(HaveField("Step", step))
	})
}

func weights(s *kit.Space) map[string]int32 {
	byService := map[string]int32{}
	for _, backend := range kit.Get[*gatewayv1.HTTPRoute](s, "web").Spec.Rules[0].BackendRefs {
		byService[string(backend.Name)] = *backend.Weight
	}
	return byService
}

func TestACanaryTakesItsStepsAndSplitsTheRoute(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string {
		return canaried(image, "steps: [{weight: 1}, {weight: 25, hold: 1s}, {weight: 50}], "+errorCheck) + ", route: {parentRefs: [{name: public}]}"
	}
	prometheus.Answer(s, kit.Value("0.001"))
	s.ReadyApp("web", spec("web:1"))
	s.Expect(s.TryPlugin("", "promote", "web").Remarks).To(ContainSubstring("nothing to promote"))

	s.App("web", spec("web:2"))
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	s.Expect(servingImages(s)).To(ConsistOf("web:1", "web:1", "web:2"))
	s.Expect(weights(s)).To(Equal(map[string]int32{"web": 99, "web-canary": 1}))
	s.Eventually(func() string { return s.Plugin("status", "web") }).Should(And(
		ContainSubstring("▶ step 1: weight 1, until promoted"), ContainSubstring("check errors: Passed, 0.001")))

	s.Plugin("promote", "web")
	atStep(s, 3, appv1.ReasonAwaitingPromotion)
	s.Expect(servingImages(s)).To(ConsistOf("web:1", "web:1", "web:2", "web:2"))
	s.Expect(weights(s)).To(Equal(map[string]int32{"web": 50, "web-canary": 50}))

	s.Plugin("promote", "web")
	s.Await("web", appv1.ReasonRolledOut)
	kit.Gone[*appsv1.Deployment](s, "web-canary")
	s.Eventually(s.ReplicaSets).Should(HaveLen(2), "the canary's is not orphaned")
	s.Expect(weights(s)).To(Equal(map[string]int32{"web": 1}))
	s.Expect(strings.Split(s.Events(appv1.EventCanaryStep), "\n")).To(HaveLen(3))
}

func TestACanaryIsAbortedByACheckItsPodsOrAPerson(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ image, value, message string }{
		"a check":  {"web:2", "0.5", "check errors was 0.5, over the max of 0.01"},
		"its pods": {"crash:2", "0", "exit code 1"},
		"no data":  {"web:2", "NaN", "had no value in time: NaN"},
		"a person": {"web:2", "0", "a person aborted it"},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			spec := func(image string) string {
				return strings.Replace(canaried(image, "steps: [{weight: 10}], "+errorCheck), "rollout: {", "rollout: {progressDeadlineSeconds: 8, ", 1)
			}
			prometheus.Answer(s, kit.Value(test.value))
			s.ReadyApp("web", spec("web:1"))
			pods := s.PodUIDs()
			s.App("web", spec(test.image))
			if name == "a person" {
				atStep(s, 1, appv1.ReasonAwaitingPromotion)
				s.Plugin("abort", "web")
			}
			kit.Until(s, "web", hasCause(appv1.ReasonReleaseAborted, test.message))
			s.Eventually(s.PodUIDs).Should(Equal(pods))

			// The old abort annotation is still there, and does nothing.
			prometheus.Answer(s, kit.Value("0"))
			s.ReadyApp("web", spec("web:1"))
			s.App("web", spec("web:2"))
			atStep(s, 1, appv1.ReasonAwaitingPromotion)
		})
	}
}

func TestAnOddAnswerNeverAdvancesACanary(t *testing.T) {
	s := parallel(t)
	const canary = "steps: [{weight: 10, hold: 0s}], " + errorCheck
	s.ReadyApp("web", canaried("web:1", canary))
	s.App("web", canaried("web:2", canary))
	for says, answer := range map[string]http.HandlerFunc{
		"NaN":       kit.Value("NaN"),
		"no series": kit.Series(nil),
		"2 series":  kit.Series(map[string]string{"a": "0", "b": "0"}),
		"500":       func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		"no answer": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		prometheus.Answer(s, answer)
		kit.Until(s, "web", hasCause(appv1.ReasonCheckUnknown, says))
	}
	prometheus.Answer(s, kit.Value("0"))
	s.Await("web", appv1.ReasonRolledOut)
}

func TestANewSpecInMidCanaryStartsAfreshAndFollowsTheAutoscaler(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string {
		return canaried(image, "steps: [{weight: 10, hold: 0s}, {weight: 50}]") + ", autoscaling: {minReplicas: 2, maxReplicas: 9}"
	}
	s.ReadyApp("web", spec("web:1"))
	s.App("web", spec("web:2"))
	atStep(s, 2, appv1.ReasonAwaitingPromotion)
	s.Kubectl("scale", "deployment/web", "--replicas=3")
	kit.Until(s, "web-canary", func(g Gomega, d *appsv1.Deployment) { g.Expect(*d.Spec.Replicas).To(BeEquivalentTo(3)) })

	s.App("web", spec("unready:3"))
	atStep(s, 1, appv1.ReasonCanaryStarting)
	s.Expect(kit.Get[*appsv1.Deployment](s, "web").Spec).To(And(
		HaveField("Replicas", HaveValue(BeEquivalentTo(3))), HaveField("Template.Spec.Containers", ConsistOf(HaveField("Image", "web:1")))))
}

func TestACanaryMayBeTheFixAndStaysUntilStableServes(t *testing.T) {
	s := parallel(t)
	const canary = "steps: [{weight: 10}]"
	s.ReadyApp("web", canaried("web:1", canary))
	crashAll(s)
	s.Kubectl("rollout", "pause", "deployment/web")
	s.App("web", canaried("web:2", canary))
	app := kit.Until(s, "web", hasCause(appv1.ReasonCrashLoopBackOff, "to go on: kubectl appservice promote"))
	s.Expect(app.Status).To(And(HaveField("Release.Step", int32(1)), HaveField("Message", ContainSubstring("exit code 7"))))
	s.Expect(kit.Is(app, appv1.ConditionAvailable)).To(BeTrue())

	s.Plugin("promote", "web")
	s.Await("web", appv1.ReasonDeploymentPaused)
	s.Consistently(func() bool { return kit.Exists[*appsv1.Deployment](s, "web-canary") }).Should(BeTrue())
	s.Kubectl("rollout", "resume", "deployment/web")
	s.Await("web", appv1.ReasonRolledOut)
	kit.Gone[*appsv1.Deployment](s, "web-canary")
}

func TestACanaryOnAnAdoptedAppGoesByPods(t *testing.T) {
	s := parallel(t)
	s.Kubectl("create", "deployment", "web", "--image=web:1", "--replicas=2")
	s.Kubectl("rollout", "status", "deployment/web")
	spec := canaried("web:2", "steps: [{weight: 10}]") + ", adoptionPolicy: IfUnowned, route: {parentRefs: [{name: public}]}"
	s.App("web", spec+", autoscaling: {maxReplicas: 3}")
	s.Await("web", appv1.ReasonSelectorOverlap)

	s.App("web", spec)
	s.Expect(atStep(s, 1, appv1.ReasonAwaitingPromotion).Status.Release.Traffic).To(HavePrefix("1 of 3 pods; the share of pods decides"))
	s.Expect(s.ReplicaSets()).To(HaveLen(2), "the adopted pods are as they were")
	s.Expect(weights(s)).To(HaveKey("web"))
}

func TestACanaryNeverTakesAnotherAppsName(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web-canary", web)
	before := kit.Get[*appsv1.Deployment](s, "web-canary")
	s.ReadyApp("web", canaried("web:1", "steps: [{weight: 10}]"))
	s.App("web", canaried("web:2", "steps: [{weight: 10}]"))
	s.Await("web", appv1.ReasonNameTaken)
	s.Expect(kit.Get[*appsv1.Deployment](s, "web-canary")).To(Equal(before))
}

func TestKillingTheOperatorOrWipingStatusLosesNoPlace(t *testing.T) {
	s := alone(t)
	spec := func(image string) string {
		return canaried(image, "steps: [{weight: 10}, {weight: 50, hold: 1h}]") + ", hooks: {preDeploy: {image: 'unready:1'}}"
	}
	disturb := func(reason string) *appv1.AppService {
		s.Await("web", reason)
		record := kit.Get[*corev1.ConfigMap](s, "web-release").Data
		operator.Kill()
		s.Kubectl("patch", "appservice/web", "--subresource=status", "--type=json", "-p", `[{"op": "remove", "path": "/status"}]`)
		s.Expect(startOperator(t.Context())).To(Succeed())
		app := s.Await("web", reason)
		s.Expect(kit.Get[*corev1.ConfigMap](s, "web-release").Data).To(Equal(record))
		return app
	}
	s.ReadyApp("web", canaried("web:1", "steps: [{weight: 10}]"))
	s.App("web", spec("web:2"))
	finishJob(s, disturb(appv1.ReasonHookRunning).Status.Release.Job)
	disturb(appv1.ReasonAwaitingPromotion)
	s.Plugin("promote", "web")
	atStep(s, 2, appv1.ReasonCanaryRunning)
	disturb(appv1.ReasonCanaryRunning)
	s.Plugin("promote", "web")
	disturb(appv1.ReasonRolledOut)
	s.Expect(jobsCreated(s)).To(Equal(1))
}

func TestWithNoPrometheusOrAHungOneOnlyTheReleaseWaits(t *testing.T) {
	s := alone(t)
	const canary = "steps: [{weight: 10, hold: 0s}], " + errorCheck
	restartOperator(s, "--prometheus-url=")
	s.ReadyApp("web", canaried("web:1", canary))
	s.App("web", canaried("web:2", canary))
	s.Expect(kit.Is(kit.Until(s, "web", hasCause(appv1.ReasonCheckUnknown, "no --prometheus-url")), appv1.ConditionStalled)).To(BeTrue())

	asked := make(chan struct{}, 9)
	prometheus.Answer(s, func(_ http.ResponseWriter, r *http.Request) { asked <- struct{}{}; <-r.Context().Done() })
	restartOperator(s, "--workers=1", "--prometheus-timeout=1h")
	s.Eventually(asked).Should(Receive())
	s.ReadyApp("other", web)
	kit.Delete[*appv1.AppService](s, "web")
}

func TestChecksAgainstARealPrometheus(t *testing.T) {
	s := alone(t)
	// Pods of the image web:bad report errors.
	exporter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var pods corev1.PodList
		_ = env.Client.List(r.Context(), &pods, client.InNamespace(s.Name))
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		for _, pod := range pods.Items {
			_, _ = fmt.Fprintf(w, "errors{namespace=%q,pod=%q} %d\n", s.Name, pod.Name, strings.Count(pod.Spec.Containers[0].Image, "bad"))
		}
	}))
	t.Cleanup(exporter.Close)
	restartOperator(s, "--prometheus-url="+kit.StartPrometheus(t, exporter.Listener.Addr().String()))

	const canary = "steps: [{weight: 10, hold: 1s}], " + errorCheck
	s.ReadyApp("web", canaried("web:bad", canary))
	s.Expect(s.ReadyApp("web", canaried("web:good", canary)).Status.CurrentImage).To(Equal("web:good"), "only the canary's pods count")
	s.App("web", canaried("web:bad-again", canary))
	kit.Until(s, "web", hasCause(appv1.ReasonReleaseAborted, "check errors was 1"))
	s.App("web", canaried("web:3", strings.Replace(canary, "max(", "max((", 1)))
	kit.Until(s, "web", hasCause(appv1.ReasonInvalidSpec, "checks[errors].query: is not valid PromQL"))

	// Only a class's query reads the series that are not the namespace's own.
	const foreign = "steps: [{weight: 10, hold: 1s}], checks: [{name: up, query: 'max(up or errors{pod=~$pods} > 0)', max: 0}]"
	s.App("web", canaried("web:4", foreign))
	kit.Until(s, "web", hasCause(appv1.ReasonCheckUnknown, "check up gives: no series"))
	s.Class("defaults: {rollout: {canary: {" + foreign + "}}}")
	s.ReadyApp("classed", s.OfClass("image: 'web:1', port: 80"))
	s.App("classed", s.OfClass("image: 'web:2', port: 80"))
	kit.Until(s, "classed", hasCause(appv1.ReasonReleaseAborted, "check up was 1"))
}
