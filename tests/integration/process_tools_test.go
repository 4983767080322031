package integration

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestAFailedRunIsReportedAndLeavesTheAppReady(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string {
		return "image: 'web:1', processes: [{name: worker}, {name: digest, image: '" + image + "', cronJob: {schedule: '@yearly', backoffLimit: 0}}]"
	}
	s.Expect(s.ReadyApp("web", spec("crash:1")).Status.ProcessSummary).To(Equal("3/3"))
	s.Expect(s.Kubectl("get", "appservice", "-o", "wide")).To(MatchRegexp(`PROCESSES.*\n.* 3/3 `))
	s.Kubectl("create", "job", "first", "--from=cronjob/web-digest")
	app := kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status.Processes[2].Failure).To(ContainSubstring("Job first failed: Container web ended with exit code 1"))
	})
	s.Expect(app.Status.Phase).To(Equal(appv1.PhaseReady))
	s.Eventually(s.Events).WithArguments(appv1.EventRunFailed).Should(ContainSubstring("Process digest: Job first"))
	shown := s.Plugin("status", "web")
	t.Log(shown)
	s.Expect(shown).To(MatchRegexp(`CronJob/web-digest.*\n.*─ Job/first  Failed\n.*─ Pod/first-(?s:.*)Ready, but a run failed`))

	server := withLogs(s)
	asked := func(args ...string) string {
		result := s.TryPlugin("", append([]string{"logs", "web", "--server", server}, args...)...)
		return result.Out + result.Remarks
	}
	s.Expect(asked()).To(And(ContainSubstring("[first-"), ContainSubstring("[web-worker-")))
	s.Expect(asked("--process", "digest")).To(And(ContainSubstring("[first-"), Not(ContainSubstring("[web-"))))
	s.Expect(asked("--process", "wroker")).To(ContainSubstring("one of: digest, main, worker"))

	for changed, want := range map[string]string{
		spec("digest:2"): "no pod would restart; the next run of digest would change",
		strings.Replace(spec("crash:1"), "web:1", "web:2", 1): "the pods of main, worker would restart",
		"image: 'web:1', processes: [{name: mail}]":           "no pod would restart; new pods of mail would start; the pods of worker would stop; digest would no longer be scheduled",
	} {
		s.Expect(s.TryPlugin(kit.Manifest("web", changed), "diff", "-f", "-").Remarks).To(Equal("web: " + want + "\n"))
	}

	s.ReadyApp("web", spec("digest:2"))
	s.Kubectl("create", "job", "second", "--from=cronjob/web-digest")
	kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status.Processes[2]).To(And(HaveField("FailedJob", ""), HaveField("LastSuccess", Not(BeNil()))))
		g.Expect(app.Status.Warnings).To(BeEmpty())
	})
}

// expectSelectorsToAgree checks that the worker's Service and budget select its pod, and that a policy covers every pod.
func expectSelectorsToAgree(s *kit.Space) {
	s.T.Helper()
	selected := func(given *metav1.LabelSelector) []corev1.Pod {
		selector, err := metav1.LabelSelectorAsSelector(given)
		s.Expect(err).NotTo(HaveOccurred())
		return s.Pods(client.MatchingLabelsSelector{Selector: selector})
	}
	worker := ConsistOf(HaveField("Name", HavePrefix("web-worker-")))
	s.Expect(selected(&metav1.LabelSelector{MatchLabels: kit.Get[*corev1.Service](s, "web-worker").Spec.Selector})).To(worker)
	s.Expect(selected(kit.Get[*policyv1.PodDisruptionBudget](s, "web-worker").Spec.Selector)).To(worker)
	var covered []corev1.Pod
	for _, policy := range kit.List(s, &networkingv1.NetworkPolicyList{}).Items {
		covered = append(covered, selected(&policy.Spec.PodSelector)...)
	}
	s.Expect(covered).To(HaveLen(len(s.Pods())))
}

func TestEveryKindOfWorkloadIsExported(t *testing.T) {
	t.Parallel()
	for kind, main := range map[string]string{
		"StatefulSet": "workload: StatefulSet, port: 80, storage: [{name: data, size: 1Gi, mountPath: /data, perPod: true}]",
		"DaemonSet":   "workload: DaemonSet",
		"CronJob":     "cronJob: {schedule: '@yearly'}",
	} {
		t.Run(kind, func(t *testing.T) {
			s, elsewhere := parallel(t), env.NewSpace(t)
			s.ReadyApp("web", main+`, image: 'web:1', deletionPolicy: Orphan, network: {profile: Isolated},
				processes: [{name: worker, port: 81, disruptionBudget: {maxUnavailable: 1}}, {name: digest, cronJob: {schedule: '@yearly'}}]`)
			plain := s.Plugin("export", "web")
			s.Expect(plain).NotTo(Or(ContainSubstring("nebula"), ContainSubstring("data-web-0")))
			applyText(elsewhere, strings.ReplaceAll(plain, s.Name, elsewhere.Name))
			elsewhere.Eventually(elsewhere.Pods).Should(HaveLen(len(s.Pods())))
			expectSelectorsToAgree(elsewhere)

			templates := func() string { return s.Kubectl("get", "deploy,sts,ds,cronjob", "-o", "jsonpath={..template}") }
			before, inPlace := []any{running(s), templates()}, s.Plugin("export", "web", "--in-place")
			s.Kubectl("delete", "appservice/web")
			applyText(s, inPlace)
			s.Expect([]any{running(s), templates()}).To(BeComparableTo(before))
			expectSelectorsToAgree(s)
		})
	}
}

func TestAScheduledRunHoldsUpARestoreButNoBackup(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", backedUp("save:1", "restore:1")+`, workload: StatefulSet,
		processes: [{name: digest, image: 'unready:1', omit: {volumes: [data]}, cronJob: {schedule: '@yearly'}}]`)
	s.Kubectl("create", "job", "run", "--from=cronjob/web-digest")
	runningPodOf(s, "run")
	s.Expect(s.Plugin("backup", "web")).To(Equal("Backed up web\n"))

	restore := s.PluginCommand("restore", "web", "--yes")
	s.Expect(restore.Start()).To(Succeed())
	kit.Gone[*corev1.Pod](s, "web-0")
	s.Consistently(s.Pods, "2s").WithArguments(client.MatchingLabels{appv1.LabelTask: appv1.TaskRestore}).Should(BeEmpty())
	finishJob(s, "run")
	s.Expect(restore.Wait()).To(Succeed())
	s.Await("web", appv1.ReasonRolledOut)
}
