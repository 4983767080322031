package integration

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/workload"
	"nebula.io/appservice-operator/tests/kit"
)

// slowRestore has a restore task that runs until the test ends it.
const slowRestore = `, backup: {schedule: "@yearly", save: {image: "save:1"}, restore: {image: "unready:1"}}`

type restoreRun struct {
	*exec.Cmd
	remarks *gbytes.Buffer
}

func startRestore(s *kit.Space) restoreRun {
	run := restoreRun{s.PluginCommand("restore", "web", "--yes"), gbytes.NewBuffer()}
	run.Stderr = run.remarks
	s.Expect(run.Start()).To(Succeed())
	return run
}

func taskJobs(s *kit.Space, task string) []batchv1.Job {
	return kit.List(s, &batchv1.JobList{}, client.MatchingLabels{appv1.LabelTask: task}).Items
}

// interruptedRestore returns the name of the Job that an interrupted command leaves running.
func interruptedRestore(s *kit.Space) string {
	run := startRestore(s)
	s.Eventually(run.remarks).Should(gbytes.Say("Waiting for Job"))
	s.Expect(run.Process.Signal(os.Interrupt)).To(Succeed())
	s.Expect(run.Wait()).NotTo(Succeed())
	return runningTask(s)
}

func clearStopped(s *kit.Space) {
	s.Kubectl("patch", "appservice/web", "--type=merge", "-p", `{"spec": {"stopped": null}}`)
}

// holdPod keeps a pod terminating once it is deleted, until the returned function is called.
func holdPod(s *kit.Space, name string) (release func()) {
	kit.Edit(s, name, func(pod *corev1.Pod) { pod.Finalizers = append(pod.Finalizers, "example.com/hold") })
	return func() { s.Kubectl("patch", "pod", name, "--type=merge", "-p", `{"metadata": {"finalizers": null}}`) }
}

func staysDownFor(s *kit.Space, job string) {
	s.T.Helper()
	kit.Until(s, "web", hasCause(appv1.ReasonRestoring, "Job "+job))
	s.Consistently(func() []appsv1.Deployment { return kit.List(s, &appsv1.DeploymentList{}).Items }).Should(
		HaveEach(HaveField("Spec.Replicas", HaveValue(BeZero()))))
}

func TestRestoresThatRaceShareOneJob(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web+slowRestore)
	runs := []restoreRun{startRestore(s), startRestore(s), startRestore(s)}
	for _, run := range runs {
		s.Eventually(run.remarks).Should(gbytes.Say("Waiting for Job"))
	}
	s.Expect(len(taskJobs(s, appv1.TaskRestore))).To(Equal(1))
	finishJob(s, runningTask(s))
	for _, run := range runs {
		s.Expect(run.Wait()).To(Succeed(), string(run.remarks.Contents()))
	}
	s.Expect(s.Await("web", appv1.ReasonRolledOut).Annotations).NotTo(HaveKey(appv1.AnnotationRestore))
}

func TestNoEditStartsAPodDuringARestore(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web+slowRestore)
	job := interruptedRestore(s)
	clearStopped(s)
	staysDownFor(s, job)
	s.Expect(*kit.Get[*batchv1.CronJob](s, "web-backup").Spec.Suspend).To(BeTrue())

	// Deleting the CronJob would delete its Job halfway.
	s.App("web", "image: 'web:2', port: 80, hooks: {preDeploy: {command: [migrate]}}")
	staysDownFor(s, job)
	s.Expect(taskJobs(s, appv1.TaskPreDeploy)).To(BeEmpty())

	finishJob(s, job)
	s.Await("web", appv1.ReasonRolledOut)
	kit.Gone[*batchv1.CronJob](s, "web-restore")
}

func TestARestoreThatHasSucceededIsForgottenThoughNoPodGetsReady(t *testing.T) {
	s := parallel(t)
	s.App("web", "image: 'unready:1'"+slowRestore)
	kit.Appears[*batchv1.CronJob](s, "web-restore")
	s.Kubectl("create", "job", "by-hand", "--from=cronjob/web-restore")
	kit.Appears[*corev1.ConfigMap](s, "web.restore")
	finishJob(s, "by-hand")
	// While the record is there, a Job that is deleted counts as one that has failed.
	kit.Gone[*corev1.ConfigMap](s, "web.restore")
}

func TestARestoreMadeWithKubectlStopsTheAppUntilItsPodHasStopped(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web+slowRestore)
	stopping := holdPod(s, s.Pods()[0].Name)
	s.Kubectl("create", "job", "by-hand", "--from=cronjob/web-restore")
	staysDownFor(s, "by-hand")
	s.Expect(s.Pods(client.MatchingLabels{batchv1.JobNameLabel: "by-hand"})).To(BeEmpty(), "a pod of the app is left")
	stopping()
	// The pod of a deleted Job can write until it has stopped.
	release := holdPod(s, runningPodOf(s, "by-hand"))
	s.Kubectl("delete", "job", "by-hand")
	staysDownFor(s, "by-hand")
	release()
	s.Await("web", appv1.ReasonRestoreFailed)
	s.Plugin("restore", "web", "--abandon", "--yes")
	s.Await("web", appv1.ReasonRolledOut)
	kit.Gone[*corev1.ConfigMap](s, "web.restore")
}

func TestThePreDeleteHookWaitsForARestore(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web+slowRestore+", hooks: {preDelete: {command: [bye]}}")
	job := interruptedRestore(s)
	s.Kubectl("delete", "appservice/web", "--wait=false")
	s.Await("web", appv1.ReasonTerminating)
	s.Consistently(func() int { return len(taskJobs(s, appv1.TaskPreDelete)) }).Should(BeZero())
	finishJob(s, job)
	kit.Gone[*appv1.AppService](s, "web")
	s.Expect(taskJobs(s, appv1.TaskPreDelete)).To(HaveLen(1))
}

func TestAnInterruptedRestoreThatSucceededIsFinishedNotRepeated(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web+slowRestore)
	succeed := func(job string) {
		finishJob(s, job)
		s.Kubectl("wait", "--for=condition=Complete", "job/"+job, "--timeout=90s")
		s.Await("web", appv1.ReasonStopped)
	}
	first := interruptedRestore(s)
	succeed(first)
	again := startRestore(s)
	s.Eventually(again.remarks).Should(gbytes.Say("Job " + first))
	s.Expect(again.Wait()).To(Succeed())
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(taskJobs(s, appv1.TaskRestore)).To(HaveLen(1))

	// The next one is meant, and so is one after the app has run again, even if it is stopped by then.
	succeed(interruptedRestore(s))
	clearStopped(s)
	s.Await("web", appv1.ReasonRolledOut)
	s.App("web", web+slowRestore+", stopped: true")
	interruptedRestore(s)
	s.Expect(taskJobs(s, appv1.TaskRestore)).To(HaveLen(3))
}

func TestARestoreGoesOnWhenAGitOpsToolResetsStopped(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web+slowRestore)
	release := holdPod(s, s.Pods()[0].Name)
	run := startRestore(s)
	app := kit.Until(s, "web", func(g Gomega, app *appv1.AppService) { g.Expect(app.Spec.Stopped).To(BeTrue()) })
	// Flux removes the fields of managers whose names begin with kubectl.
	s.Expect(ownership.Owns(app, "appservice-restore", "spec", "stopped")).To(BeTrue())

	s.App("web", web+slowRestore+", stopped: false")
	job := runningTask(s)
	staysDownFor(s, job)
	release()
	runningPodOf(s, job)
	s.Expect(servingImages(s)).To(BeEmpty())
	finishJob(s, job)
	s.Expect(run.Wait()).To(Succeed())
	s.Await("web", appv1.ReasonRolledOut)
}

func TestAFailedRestoreHoldsTheAppAndItsBackupsUntilOneSucceeds(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", backedUp("save:1", "crash:1"))
	s.Expect(s.TryPlugin("", "restore", "web", "--yes").Code).To(Equal(1))
	s.App("web", backedUp("save:1", "restore:1")+", stopped: false")
	s.Kubectl("delete", "jobs", "--all")
	s.Expect(kit.Is(s.Await("web", appv1.ReasonRestoreFailed), appv1.ConditionStalled)).To(BeTrue())
	s.Expect(s.TryPlugin("", "backup", "web", "--force").Remarks).To(ContainSubstring("could overwrite a good one"))
	s.Expect(kit.Get[*batchv1.CronJob](s, "web-backup").Spec).To(And(HaveField("Suspend", HaveValue(BeTrue())), HaveField("StartingDeadlineSeconds", Not(BeNil()))))
	s.Kubectl("create", "job", "by-hand", "--from=cronjob/web-backup")
	s.Kubectl("wait", "--for=condition=Failed", "job/by-hand", "--timeout=90s")
	s.Expect(placedPods(s)).To(BeEmpty())

	s.Plugin("restore", "web", "--yes")
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(*kit.Get[*batchv1.CronJob](s, "web-backup").Spec.Suspend).To(BeFalse())
}

// placedPods returns the names of the pods that have a node, and have not ended.
func placedPods(s *kit.Space) (names []string) {
	for _, pod := range s.Pods() {
		if pod.Spec.NodeName != "" && !workload.HasEnded(&pod) {
			names = append(names, pod.Name)
		}
	}
	return names
}

// A pause keeps the operator from undoing what others do, so these tests show what Kubernetes alone makes of it.
func pause(s *kit.Space) {
	s.Kubectl("patch", "appservice/web", "--type=merge", "-p", `{"spec": {"paused": true}}`)
	s.Await("web", appv1.ReasonPaused)
}

func TestNoScheduledRunStartsOnHalfRestoredData(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", "image: 'web:1', backup: {restore: {image: 'crash:1'}}, processes: [{name: mail, cronJob: {schedule: '@yearly'}}]")
	s.Expect(s.TryPlugin("", "restore", "web", "--yes").Code).To(Equal(1))
	s.Await("web", appv1.ReasonRestoreFailed)
	s.Kubectl("create", "job", "by-hand", "--from=cronjob/web-mail")
	s.Kubectl("wait", "job/by-hand", "--for=condition=Failed")
	s.Expect(placedPods(s)).To(BeEmpty())

	s.Plugin("restore", "web", "--abandon", "--yes")
	s.Await("web", appv1.ReasonRolledOut)
	s.Kubectl("create", "job", "later", "--from=cronjob/web-mail")
	s.Kubectl("wait", "job/later", "--for=condition=Complete")
}

func TestResumingTheRestoresCronJobStartsNoRestore(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web+slowRestore)
	pause(s)
	s.Kubectl("patch", "cronjob/web-restore", "--subresource=status", "--type=merge", "-p", `{"status": {"lastScheduleTime": "2020-06-01T00:00:00Z"}}`)
	s.Kubectl("patch", "cronjob/web-restore", "--type=merge", "-p", `{"spec": {"suspend": false}}`)
	s.Consistently(func() []batchv1.Job { return taskJobs(s, appv1.TaskRestore) }).Should(BeEmpty())
}

func TestNoPodOfAStoppedAppStartsWhoeverScalesIt(t *testing.T) {
	t.Parallel()
	for target, spec := range map[string]string{"deployment/web": "", "statefulset/web": ", workload: StatefulSet, " + external} {
		t.Run(target, func(t *testing.T) {
			s := parallel(t)
			s.ReadyApp("web", web+spec)
			s.App("web", web+spec+", stopped: true")
			s.Await("web", appv1.ReasonStopped)
			s.Eventually(func() []corev1.Pod { return kit.List(s, &corev1.PodList{}).Items }).Should(BeEmpty())
			pause(s)
			s.Kubectl("scale", target, "--replicas=2")
			s.Eventually(s.Pods).ShouldNot(BeEmpty())
			s.Consistently(func() []string { return placedPods(s) }).Should(BeEmpty())
			s.ReadyApp("web", web+spec+", paused: false")
			s.Expect(placedPods(s)).To(HaveLen(2))
		})
	}
}

func TestARunThatWasDueDuringAStopDoesNotStartAfterIt(t *testing.T) {
	s := parallel(t)
	spec := fmt.Sprintf("image: 'web:1', processes: [{name: mail, cronJob: {schedule: '0 %d * * *', timeZone: UTC}}]", (time.Now().UTC().Hour()+12)%24)
	s.ReadyApp("web", spec)
	s.App("web", spec+", stopped: true")
	s.Await("web", appv1.ReasonStopped)
	s.Kubectl("patch", "cronjob/web-mail", "--subresource=status", "--type=merge", "-p",
		fmt.Sprintf(`{"status": {"lastScheduleTime": %q}}`, time.Now().Add(-36*time.Hour).UTC().Format(time.RFC3339)))
	s.AwaitSilence()
	s.ReadyApp("web", spec)
	s.Consistently(func() []batchv1.Job { return kit.List(s, &batchv1.JobList{}).Items }).Should(BeEmpty())
}
