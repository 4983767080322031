package integration

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	stored "nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/tests/kit"
)

// releaseOf releases a spec, and returns its revision.
func releaseOf(s *kit.Space, spec string) string {
	s.T.Helper()
	s.ReadyApp("web", spec)
	return kit.Get[*appsv1.Deployment](s, "web").Annotations[appv1.AnnotationRevision]
}

func annotate(s *kit.Space, key, value string) {
	s.Kubectl("annotate", "--overwrite", "appservice", "web", key+"="+value)
}

func storedHistory(s *kit.Space) []stored.Entry {
	children := object.Set{}
	for _, configMap := range kit.List(s, &corev1.ConfigMapList{}).Items {
		children[object.Ref{Kind: "ConfigMap", Name: configMap.Name}] = &configMap
	}
	return stored.Read(resolve.Resolve(kit.Get[*appv1.AppService](s, "web"), nil), children)
}

func outcomes(s *kit.Space) []string {
	var lines []string
	for _, entry := range storedHistory(s) {
		lines = append(lines, entry.Images["main"]+" "+entry.Outcome)
	}
	return lines
}

func TestAPlainAppRollsBackToAReplicaSet(t *testing.T) {
	s := parallel(t)
	first, second := releaseOf(s, "image: 'web:1', port: 80"), releaseOf(s, "image: 'web:2', port: 80")
	s.Expect(storedHistory(s)).To(BeEmpty())

	annotate(s, appv1.AnnotationRollback, second+"/"+first)
	kit.Until(s, "web", hasCause(appv1.ReasonRolledBack, "runs revision "+first+" (web:1), not its spec"))
	awaitImages(s, "web:1")
	s.Expect(s.ReplicaSets()).To(HaveLen(2), "the earlier ReplicaSet is used again")

	s.App("web", "image: 'web:2', port: 80, replicas: 2")
	awaitImages(s, "web:1", "web:1")
	s.Await("web", appv1.ReasonRolledBack)

	s.ReadyApp("web", "image: 'web:3', port: 80")
	s.ReadyApp("web", "image: 'web:2', port: 80")
	awaitImages(s, "web:2")
}

func TestARollbackBringsBackEveryProcessAndItsFilesWithNoHookOrCanary(t *testing.T) {
	s := parallel(t)
	spec := func(version, process string) string {
		return fmt.Sprintf(`image: 'web:%s', port: 80, hooks: {preDeploy: {command: [migrate]}}, rollout: {canary: {steps: [{weight: 50, hold: 0s}]}},
			configFiles: [{path: /a, content: v%s}], processes: [{name: %s}]`, version, version, process)
	}
	first := releaseOf(s, spec("1", "mail"))
	files := kit.Get[*appsv1.Deployment](s, "web").Spec.Template.Spec.Volumes[0].ConfigMap.Name
	releaseOf(s, spec("2", "mail"))
	third := releaseOf(s, spec("3", "queue"))
	kit.Gone[*corev1.ConfigMap](s, files)
	kit.Gone[*appsv1.Deployment](s, "web-mail")
	steps := s.Events(appv1.EventCanaryStep)

	annotate(s, appv1.AnnotationRollback, third+"/"+first)
	s.Await("web", appv1.ReasonRolledBack)
	awaitImages(s, "web:1")
	s.Expect(kit.Appears[*appsv1.Deployment](s, "web-mail").Spec.Template.Spec.Containers[0].Image).To(Equal("web:1"))
	kit.Gone[*appsv1.Deployment](s, "web-queue")
	s.Expect(kit.Get[*corev1.ConfigMap](s, files).Data).To(ConsistOf("v1"))
	s.Expect(jobsCreated(s)).To(Equal(3))
	s.Expect(s.Events(appv1.EventCanaryStep)).To(Equal(steps))
	s.Expect(outcomes(s)).To(Equal([]string{"web:3 RolledBack", "web:2 Succeeded", "web:1 Succeeded"}))

	// The spec now catches up with what runs.
	pods := s.PodUIDs(client.MatchingLabels{"app": "web"})
	s.ReadyApp("web", spec("1", "mail"))
	s.Expect(s.PodUIDs(client.MatchingLabels{"app": "web"})).To(Equal(pods))
	s.Expect(jobsCreated(s)).To(Equal(3))
}

func TestARollbackEndsWithARetryOrWithItsAnnotation(t *testing.T) {
	t.Parallel()
	for name, end := range map[string][]string{"retry": {appv1.AnnotationRetry + "=now"}, "removal": {appv1.AnnotationRollback + "-"}} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			first, second := releaseOf(s, hooked("web:1", "migrate:1")), releaseOf(s, hooked("web:2", "migrate:1"))
			annotate(s, appv1.AnnotationRollback, second+"/"+first)
			awaitImages(s, "web:1")
			s.Kubectl(append([]string{"annotate", "appservice", "web"}, end...)...)
			awaitImages(s, "web:2")
			s.Await("web", appv1.ReasonRolledOut)
			s.Expect(jobsCreated(s)).To(Equal(2))
		})
	}
}

func TestARollbackThatCannotWorkChangesNothing(t *testing.T) {
	s := parallel(t)
	setToken(s, "1")
	first := releaseOf(s, hooked("web:1", "migrate:1")+usesSecret)
	second := releaseOf(s, hooked("web:2", "migrate:1"))
	kit.Delete[*corev1.Secret](s, "token")
	s.AwaitSilence()
	pods := s.PodUIDs()
	for command, says := range map[string]string{
		second + "/" + first: "its pods need Secret token, which is gone",
		second + "/abc":      "no good revision of that name",
		first:                "must be " + second + "/<revision>",
	} {
		annotate(s, appv1.AnnotationRollback, command)
		s.Eventually(func() string { return s.Events(appv1.EventRollbackRefused) }).Should(ContainSubstring(says))
		kit.Until(s, "web", func(g Gomega, app *appv1.AppService) { g.Expect(app.Status.ObservedCommands).To(Equal(app.Commands())) })
		s.Await("web", appv1.ReasonRolledOut)
	}
	s.Expect(s.PodUIDs()).To(Equal(pods))
}

func TestOnlyARevisionWithinTheRollbackWindowSkipsItsHook(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string { return hooked(image, "migrate:1") + ", rollout: {rollbackWindow: 1}" }
	for _, image := range []string{"web:1", "web:2", "web:3", "web:2"} {
		s.ReadyApp("web", spec(image))
	}
	s.Expect(jobsCreated(s)).To(Equal(3))
	s.ReadyApp("web", spec("web:1"))
	s.Expect(jobsCreated(s)).To(Equal(4))
}

func TestTheHistoryKeepsTheLastReleasesAndTheLastFailedJob(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", hooked("web:1", "migrate:1"))
	s.App("web", hooked("web:2", "crash:1"))
	failed := s.Await("web", appv1.ReasonHookFailed).Status.Release.Job
	annotate(s, appv1.AnnotationChangeCause, "the fix")
	s.ReadyApp("web", hooked("web:3", "migrate:1"))
	s.Expect(outcomes(s)).To(Equal([]string{"web:3 Succeeded", "web:2 HookFailed", "web:1 Succeeded"}))
	s.Expect(storedHistory(s)[0].ChangeCause).To(Equal("the fix"))
	s.AwaitSilence()
	s.Expect(kit.Exists[*batchv1.Job](s, failed)).To(BeTrue())

	// With no gates, the app has no record, and each release is quick.
	for i := range stored.Limit {
		s.ReadyApp("web", fmt.Sprintf("image: 'web:1%d', configFiles: [{path: /a, content: a}]", i))
	}
	s.Eventually(func() []string { return outcomes(s) }).Should(And(HaveLen(stored.Limit), HaveEach(MatchRegexp(`web:1\d Succeeded`))))
}

func TestARestartIsNoRelease(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", hooked("web:1", "migrate:1")+", processes: [{name: worker}]")
	main := func() int64 { return kit.Get[*appsv1.Deployment](s, "web").Generation }
	restart := func(annotation string) {
		s.Kubectl("annotate", "--overwrite", "appservice", "web", annotation)
		kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
			g.Expect(app.Status).To(And(HaveField("ObservedCommands", app.Commands()), HaveField("Phase", appv1.PhaseReady)))
		})
	}
	before := main()
	restart(appv1.AnnotationRestart + ".worker=1")
	s.Expect(s.ReplicaSets()).To(HaveLen(3))
	s.Expect(main()).To(Equal(before))

	restart(appv1.AnnotationRestart + "=2")
	restart(appv1.AnnotationRestart + "-")
	restart(appv1.AnnotationRestart + ".worker-")
	s.Expect(s.ReplicaSets()).To(HaveLen(5), "removing a command restarts nothing")
	s.Expect(jobsCreated(s)).To(Equal(1))
}

func TestARevertedRolloutUndoNamesTheRollbackCommand(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", "image: 'web:1'")
	s.ReadyApp("web", "image: 'web:2'")
	s.Kubectl("rollout", "undo", "deployment/web")
	s.Eventually(func() string { return s.Events(appv1.EventDriftRepaired) }).Should(ContainSubstring("kubectl appservice rollback web"))
	awaitImages(s, "web:2")
}

func TestAnAdoptedAppWithAnAutoscalerGetsItsCanaryAsTheMessageSays(t *testing.T) {
	s := parallel(t)
	s.Kubectl("create", "deployment", "web", "--image=web:1", "--replicas=2")
	s.Kubectl("rollout", "status", "deployment/web")
	old := s.PodUIDs()
	s.App("web", canaried("web:2", oneStep)+", adoptionPolicy: IfUnowned, autoscaling: {minReplicas: 2, maxReplicas: 3}")
	_, advice, _ := strings.Cut(s.Await("web", appv1.ReasonSelectorOverlap).Status.Message, "kubectl ")
	first, second, _ := strings.Cut(strings.ReplaceAll(advice, "'", ""), "; and once its new pods are ready: kubectl ")

	s.Kubectl(strings.Fields(first)...)
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	s.Expect(s.PodUIDs(client.MatchingLabels(kit.Get[*corev1.Service](s, "web").Spec.Selector))).To(ContainElements(old))
	s.Kubectl(strings.Fields(second)...)
	awaitImages(s, "web:1", "web:1", "web:2")
	s.Expect(s.PodUIDs()).NotTo(ContainElement(BeElementOf(old)))
}

func TestARevisionStaysGoodWhenItsOldMigrationFails(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", hooked("web:1", "migrate:1"))
	s.ReadyApp("web", hooked("web:2", "migrate:1"))
	s.App("web", hooked("web:1", "crash:1"))
	s.Await("web", appv1.ReasonHookFailed)
	s.ReadyApp("web", hooked("web:1", "crash:1")+", rollout: {rollbackWindow: 1}")
	s.Expect(jobsCreated(s)).To(Equal(3))
}

func TestARollbackThatHasEndedDoesNotReturnWithALostRecord(t *testing.T) {
	s := parallel(t)
	first, second := releaseOf(s, hooked("web:1", "migrate:1")), releaseOf(s, hooked("web:2", "migrate:1"))
	annotate(s, appv1.AnnotationRollback, second+"/"+first)
	s.Await("web", appv1.ReasonRolledBack)
	s.Plugin("retry", "web")
	s.Await("web", appv1.ReasonRolledOut)
	kit.Delete[*corev1.ConfigMap](s, "web-release")
	kit.Appears[*corev1.ConfigMap](s, "web-release")
	s.AwaitSilence()
	s.Expect(servingImages(s)).To(ConsistOf("web:2"))
}

func TestAReplicaSetIsNoWayBackToOtherProcessesOrOtherConfig(t *testing.T) {
	s := parallel(t)
	setToken(s, "1")
	withWorker, plain := releaseOf(s, "image: 'web:1', processes: [{name: worker}]"), releaseOf(s, "image: 'web:2'"+usesSecret)
	setToken(s, "2")
	s.Eventually(func() string { return releaseOf(s, "image: 'web:2'"+usesSecret) }).ShouldNot(Equal(plain))
	s.Eventually(func() []stored.Entry { return storedHistory(s) }).Should(BeEmpty())
	current := releaseOf(s, "image: 'web:2'"+usesSecret)
	for _, test := range [][2]string{{plain, "the same pod templates"}, {withWorker, "no good revision"}} {
		annotate(s, appv1.AnnotationRollback, current+"/"+test[0])
		s.Eventually(func() string { return s.Events(appv1.EventRollbackRefused) }).Should(ContainSubstring(test[1]))
	}
}
