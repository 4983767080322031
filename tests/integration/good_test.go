package integration

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// These tests are about which revision counts as good.

func TestAPlainAppRollsBackOnlyToARevisionThatHasRun(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", "image: 'web:1', port: 80")
	s.App("web", "image: 'crash:2', port: 80")
	s.Await("web", appv1.ReasonCrashLoopBackOff)
	crashed := kit.Get[*appsv1.Deployment](s, "web").Annotations[appv1.AnnotationRevision]
	s.ReadyApp("web", "image: 'web:3', port: 80")
	s.Expect(s.TryPlugin("", "rollback", "web", "--to", crashed, "--wait=false").Remarks).To(ContainSubstring("it is not good"))
	s.Expect(s.Plugin("rollback", "web", "--wait=false")).To(ContainSubstring("(web:1)"))
	awaitImages(s, "web:1")
}

func TestAFailureOutlivesTheHistoryThatHadIt(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string { return "image: '" + image + "', port: 80, rollout: {autoRollback: true}" }
	s.ReadyApp("web", spec("web:1"))
	s.App("web", spec("crash:2"))
	crashed := s.Await("web", appv1.ReasonCrashLoopBackOff).Status.Release.Revision
	s.Plugin("abort", "web")
	s.Await("web", appv1.ReasonRolledBack)
	s.ReadyApp("web", spec("web:3"))
	// As ten more releases would.
	kit.Delete[*corev1.ConfigMap](s, "web-revision-"+crashed)
	s.Expect(s.TryPlugin("", "rollback", "web", "--to", crashed, "--wait=false").Remarks).To(ContainSubstring("it is not good"))
}

func TestARollbackAfterAChangeOfConfigNamesThatConfig(t *testing.T) {
	t.Parallel()
	for name, rollout := range map[string]string{"no record": "", "a restart": ", rollout: {autoRollback: true, onConfigChange: Restart}"} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			setSettings(s, "1")
			first := releaseOf(s, "image: 'web:1'"+usesSettings+rollout)
			s.ReadyApp("web", "image: 'web:2'"+usesSettings+rollout)
			setSettings(s, "broken")
			s.Eventually(s.ReplicaSets).Should(HaveLen(3))
			s.Await("web", appv1.ReasonRolledOut)
			s.Expect(s.TryPlugin("", "rollback", "web", "--wait=false")).To(And(
				HaveField("Code", 1), HaveField("Remarks", And(ContainSubstring("ConfigMap settings"), ContainSubstring("--to one of: "+first)))))
		})
	}
}

func TestARollbackOutlivesItsRecordAndItsAppService(t *testing.T) {
	t.Parallel()
	for name, gate := range map[string]string{"a hook": ", hooks: {preDeploy: {command: [migrate]}}", "no gate": ""} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			spec := func(image string) string { return "image: '" + image + "', deletionPolicy: Orphan" + gate }
			staysBack := func() {
				s.T.Helper()
				kit.Appears[*corev1.ConfigMap](s, "web-release")
				s.Await("web", appv1.ReasonRolledBack)
				awaitImages(s, "web:1")
				s.Consistently(func() []string { return servingImages(s) }).Should(ConsistOf("web:1"))
			}
			first, second := releaseOf(s, spec("web:1")), releaseOf(s, spec("web:2"))
			annotate(s, appv1.AnnotationRollback, second+"/"+first)
			staysBack()
			kit.Delete[*corev1.ConfigMap](s, "web-release")
			staysBack()
			s.Kubectl("delete", "appservice", "web")
			s.App("web", spec("web:2"))
			staysBack()
			s.Plugin("retry", "web")
			s.Await("web", appv1.ReasonRolledOut)
			awaitImages(s, "web:2")
		})
	}
}

func TestAWorkerThatCrashesAndIsStoppedDoesNotMakeItsRevisionGood(t *testing.T) {
	s := parallel(t)
	spec := func(worker string) string {
		return "image: 'web:1', rollout: {autoRollback: true}, processes: [{name: worker, " + worker + "}]"
	}
	good := releaseOf(s, spec("image: 'work:1'")+", defaults: None")
	s.App("web", spec("image: 'crash:2'")+", defaults: None")
	s.Await("web", appv1.ReasonCrashLoopBackOff)
	s.App("web", spec("image: 'crash:2', stopped: true")+", defaults: None")
	s.Expect(s.Await("web", appv1.ReasonProcessFailed).Status.Release.GoodRevision).To(Equal(good))

	kit.Delete[*corev1.ConfigMap](s, "web-release")
	kit.Appears[*corev1.ConfigMap](s, "web-release")
	s.AwaitSilence()
	s.Expect(s.Await("web", appv1.ReasonProcessFailed).Status.Release.GoodRevision).To(Equal(good), "the history knows too")
}

func TestAReleaseEndsThoughTheMainProcessIsIdle(t *testing.T) {
	s := parallel(t)
	spec := func(image, hook string) string {
		return hooked(image, hook) + ", " + external + ", processes: [{name: worker}]"
	}
	s.ReadyApp("web", spec("web:1", "migrate:1"))
	s.Kubectl("scale", "deployment/web", "--replicas=0")
	s.App("web", spec("web:2", "migrate:1"))
	kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status).To(And(HaveField("ObservedGeneration", app.Generation), HaveField("Release.Stage", appv1.StageComplete)))
		g.Expect(kit.Condition(app, appv1.ConditionAvailable).Reason).To(Equal(appv1.ReasonScaledToZero))
	})
	s.App("web", spec("web:3", "crash:1"))
	s.Await("web", appv1.ReasonHookFailed)
	s.Expect(kit.Get[*appsv1.Deployment](s, "web-worker").Spec.Template.Spec.Containers[0].Image).To(Equal("web:2"))
}

func TestADaemonSetThatAChangeLeavesOnNoNodeHasFailed(t *testing.T) {
	s := parallel(t)
	const spec, typo = "image: 'agent:1', workload: DaemonSet, port: 80", ", pod: {nodeSelector: {kubernetes.io/os: linxu}}"
	s.ReadyApp("web", spec)
	s.App("web", spec+typo)
	s.Expect(kit.Is(s.Await("web", appv1.ReasonNoNodes), appv1.ConditionStalled)).To(BeTrue())
	s.Expect(s.TryPlugin("", "wait", "web", "--tail=0").Code).To(Equal(1))

	s.ReadyApp("web", spec+", rollout: {autoRollback: true}")
	s.App("web", spec+typo+", rollout: {autoRollback: true}")
	kit.Until(s, "web", hasCause(appv1.ReasonRolledBack, "fits no node"))
	s.Eventually(s.Pods).ShouldNot(BeEmpty())
}

func TestARolloutIsAtRestAtItsPartition(t *testing.T) {
	s := parallel(t)
	spec := func(image string, partition int) string {
		return fmt.Sprintf("image: %q, replicas: 3, port: 80, workload: StatefulSet, rollout: {autoRollback: true}, "+
			"statefulSet: {updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: %d}}}", image, partition)
	}
	good := s.ReadyApp("web", spec("db:1", 2)).Status.Release.GoodRevision
	s.App("web", spec("db:2", 2))
	s.Plugin("wait", "web", "--tail=0", "--timeout=90s")
	s.Expect(kit.Until(s, "web", hasCause(appv1.ReasonPartitioned, "partition of 2")).Status.Release.GoodRevision).To(Equal(good))
	s.Expect(s.ReadyApp("web", spec("db:2", 0)).Status.Release.GoodRevision).NotTo(Equal(good))
}

func TestAnOutageOutranksAFailedRelease(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", hooked("web:1", "migrate:1"))
	s.App("web", hooked("web:2", "crash:1"))
	s.Await("web", appv1.ReasonHookFailed)
	for _, pod := range s.Pods(stablePods) {
		crash(s, pod.Name)
	}
	app := kit.Until(s, "web", hasCause(appv1.ReasonCrashLoopBackOff, "preDeploy hook did not succeed"))
	s.Expect(kit.Condition(app, appv1.ConditionAvailable).Reason).To(Equal(appv1.ReasonDeploymentUnavailable))
	s.Eventually(func() string { return s.Events(appv1.ReasonCrashLoopBackOff) }).Should(HavePrefix("No pod is available"))
	s.Expect(s.Plugin("status", "web")).To(ContainSubstring("No pod is available"))
}

func TestAMigrationWaitsForThePodOfADeletedOne(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", hooked("web:1", "migrate:1"))
	s.App("web", hooked("web:2", "unready:1"))
	job := s.Await("web", appv1.ReasonHookRunning).Status.Release.Job
	pod := runningPodOf(s, job)
	stop := holdPod(s, pod)
	s.App("web", hooked("web:3", "migrate:1"))
	kit.Until(s, "web", hasCause(appv1.ReasonHookRunning, "of an earlier revision"))
	s.Kubectl("delete", "job", job)
	kit.Until(s, "web", hasCause(appv1.ReasonHookRunning, "Waiting for pod "+pod))
	s.Expect(jobsCreated(s)).To(Equal(2))
	stop()
	s.Await("web", appv1.ReasonRolledOut)
}

func TestFilesStayForAJobThatStillRuns(t *testing.T) {
	s := parallel(t)
	spec := func(content string) string {
		return "image: 'web:1', configFiles: [{path: /a, content: " + content + "}], processes: [{name: report, image: 'unready:1', cronJob: {schedule: '@yearly'}}]"
	}
	s.ReadyApp("web", spec("old"))
	files := kit.Get[*appsv1.Deployment](s, "web").Spec.Template.Spec.Volumes[0].ConfigMap.Name
	s.Kubectl("create", "job", "report", "--from=cronjob/web-report")
	runningPodOf(s, "report")
	s.ReadyApp("web", spec("new"))
	s.Consistently(func() bool { return kit.Exists[*corev1.ConfigMap](s, files) }).Should(BeTrue())
	finishJob(s, "report")
	kit.Gone[*corev1.ConfigMap](s, files)
}

func TestADatabaseThatIsRecoveringIsNotReplaced(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", "image: 'db:1', port: 5432, workload: StatefulSet")
	pods, started := s.PodUIDs(), time.Now().UTC().Format(time.RFC3339)
	s.Kubectl("patch", "pod", "web-0", "--subresource=status", "--type=merge", "-p", `{"status": {"startTime": "`+started+`",
		"conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": "`+started+`"}],
		"containerStatuses": [{"name": "web", "image": "db:1", "imageID": "", "ready": false, "restartCount": 0, "state": {"running": {"startedAt": "`+started+`"}}}]}}`)
	kit.Until(s, "web", func(g Gomega, set *appsv1.StatefulSet) { g.Expect(set.Status.ReadyReplicas).To(BeZero()) })
	s.App("web", "image: 'db:2', port: 5432, workload: StatefulSet")
	kit.Until(s, "web", func(g Gomega, set *appsv1.StatefulSet) {
		g.Expect(set.Status.UpdateRevision).NotTo(Equal(set.Status.CurrentRevision))
	})
	s.Consistently(s.PodUIDs).Should(Equal(pods))
	crash(s, "web-0")
	s.Await("web", appv1.ReasonRolledOut)
}

func TestAStoppedAppThatVeleroIsRestoringGetsAStatusThoughItHasARollback(t *testing.T) {
	s := parallel(t)
	s.Apply(`{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web-abc, labels: {velero.io/restore-name: r, pod-template-hash: abc}},
		spec: {replicas: 0, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}}}`)
	s.Apply(`{apiVersion: app.nebula.io/v1, kind: AppService, metadata: {name: web, labels: {velero.io/restore-name: r}, annotations: {app.nebula.io/rollback: a/b}},
		spec: {image: web, stopped: true}}`)
	s.Await("web", appv1.ReasonStopped)
}

func TestCommandsThatCouldNotBeRecordedActOnceTheyCan(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]string{"a retry": "web:2", "a new image": "web:3"} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			startCanary(s, "")
			var refuses atomic.Bool
			s.Admit("configmaps", func(request admission.Request) admission.Response {
				return admission.ValidationResponse(!refuses.Load() || request.Name != "web-release", "not now")
			})
			refuses.Store(true)
			s.Plugin("abort", "web")
			kit.Until(s, "web", func(g Gomega, app *appv1.AppService) { g.Expect(app.Status.Release.Stage).To(Equal(appv1.StageFailed)) })
			if next == "web:2" {
				s.Plugin("retry", "web")
				kit.Until(s, "web", func(g Gomega, app *appv1.AppService) { g.Expect(app.Status.ObservedCommands).To(Equal(app.Commands())) })
			}
			refuses.Store(false)
			s.App("web", canaried(next, oneStep))
			atStep(s, 1, appv1.ReasonAwaitingPromotion)
			awaitImages(s, "web:1", "web:1", next)
			s.Eventually(func() string { return s.Events(appv1.EventReleaseFailed) }).Should(ContainSubstring("a person aborted it"))
		})
	}
}

func TestACrashDoesNotTurnGoodWhenItsRecordGoes(t *testing.T) {
	s := parallel(t)
	const files = ", configFiles: [{path: /a, content: a}]"
	s.ReadyApp("web", hooked("web:1", "migrate:1")+files)
	s.App("web", hooked("crash:2", "crash:1")+files)
	s.Await("web", appv1.ReasonHookFailed)
	s.App("web", "image: 'crash:2', port: 80"+files)
	s.Await("web", appv1.ReasonCrashLoopBackOff)
	s.ReadyApp("web", "image: 'web:3', port: 80"+files)
	s.Expect(s.Plugin("rollback", "web", "--wait=false")).To(ContainSubstring("(web:1"))
}

func TestAPlainAppRemembersItsGoodRevisionThroughAnIdleSpell(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string { return "image: '" + image + "', port: 80, " + external }
	s.ReadyApp("web", spec("web:0"))
	s.ReadyApp("web", spec("web:1"))
	s.Kubectl("scale", "deployment/web", "--replicas=0")
	s.Eventually(s.Pods).Should(BeEmpty())
	s.App("web", spec("crash:2"))
	s.Eventually(s.ReplicaSets).Should(HaveLen(3))
	s.Kubectl("scale", "deployment/web", "--replicas=1")
	s.Await("web", appv1.ReasonCrashLoopBackOff)
	s.Expect(s.Plugin("rollback", "web", "--wait=false")).To(ContainSubstring("(web:1)"))
}

func TestADaemonSetIsReleasedWhileItsNodesAreGone(t *testing.T) {
	s := parallel(t)
	label := "example.com/" + s.Name
	spec := func(image string) string {
		return "image: '" + image + "', port: 80, rollout: {autoRollback: true}, workload: DaemonSet, pod: {nodeSelector: {" + label + ": gpu}}"
	}
	s.Kubectl("label", "node/simulated-1", label+"=gpu")
	s.ReadyApp("web", spec("web:1"))
	s.Kubectl("label", "node/simulated-1", label+"-")
	kit.Until(s, "web", hasCause(appv1.ReasonRolledOut, "No node fits"))
	s.ReadyApp("web", spec("web:2"))
	s.Kubectl("label", "node/simulated-1", label+"=gpu")
	awaitImages(s, "web:2")
	kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status.Release.Stage).To(Equal(appv1.StageComplete))
	})
}
