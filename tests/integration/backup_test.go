package integration

import (
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func backedUp(save, restore string) string {
	return fmt.Sprintf(`image: 'web:1', storage: [{name: data, size: 1Gi, mountPath: /data}],
		backup: {schedule: "@yearly", save: {image: %q}, restore: {image: %q}}`, save, restore)
}

func runningTask(s *kit.Space) string {
	return kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status.Backup).To(HaveField("Running", Not(BeEmpty())))
	}).Status.Backup.Running
}

func TestBackupsRunBesideTheAppAndShowInStatus(t *testing.T) {
	s := parallel(t)
	s.Expect(s.ReadyApp("web", backedUp("save:1", "restore:1")).Status.Backup.OverdueAfter).NotTo(BeNil())
	s.Expect(s.Plugin("backup", "web")).To(Equal("Backed up web\n"))
	s.Expect(s.Pods()).To(And(HaveLen(2), HaveEach(HaveField("Spec.NodeName", s.Pods()[0].Spec.NodeName))))

	s.ReadyApp("web", backedUp("crash:1", "restore:1"))
	s.Expect(s.TryPlugin("", "backup", "web")).To(And(HaveField("Code", 1), HaveField("Remarks", ContainSubstring("kubectl logs job/"))))
	kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status.Backup).To(And(HaveField("LastSuccess", Not(BeNil())), HaveField("Failure", ContainSubstring("exit code 1"))))
	})
	s.Expect(s.Plugin("status", "web")).To(ContainSubstring("Backup: last succeeded 2"))
}

func TestNothingRunsBesideABackup(t *testing.T) {
	s := parallel(t)
	generation := s.ReadyApp("web", backedUp("unready:1", "restore:1")).Generation
	s.Plugin("backup", "web", "--wait=false")
	first := runningTask(s)
	runningPodOf(s, first)

	s.Expect(s.TryPlugin("", "backup", "web").Remarks).To(ContainSubstring("still running"))
	s.Expect(s.TryPlugin("", "restore", "web", "--yes").Remarks).To(ContainSubstring("Nothing was changed"))
	s.Expect(kit.Get[*appv1.AppService](s, "web").Generation).To(Equal(generation))

	// As the schedule would, which does not know of a backup started by hand.
	s.Kubectl("create", "job", "second", "--from=cronjob/web-backup")
	s.Eventually(func() []corev1.Pod { return s.Pods(client.MatchingLabels{batchv1.JobNameLabel: "second"}) }).Should(
		ConsistOf(HaveField("Status.Conditions", ContainElement(HaveField("Reason", corev1.PodReasonUnschedulable)))))
	finishJob(s, first)
	runningPodOf(s, "second")
}

func TestARestoreAsksStopsRunsAndStarts(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("plain", web)
	s.Expect(s.TryPlugin("", "restore", "plain", "--yes").Remarks).To(ContainSubstring("has no spec.backup.restore"))
	s.ReadyApp("web", backedUp("save:1", "crash:1"))
	s.Expect(s.TryPlugin("", "restore", "web").Remarks).To(ContainSubstring("not confirmed"))
	s.Expect(kit.Get[*appv1.AppService](s, "web").Spec.Stopped).To(BeFalse())

	s.Expect(s.TryPlugin("y\n", "restore", "web")).To(And(HaveField("Code", 1), HaveField("Remarks", ContainSubstring("web stays stopped"))))
	s.Await("web", appv1.ReasonRestoreFailed)
	s.Expect(*kit.Get[*batchv1.CronJob](s, "web-backup").Spec.Suspend).To(BeTrue(), "half-restored data must not be saved")
	s.Expect(s.TryPlugin("", "backup", "web").Remarks).To(ContainSubstring("could overwrite a good one"))

	s.App("web", backedUp("save:1", "unready:1"))
	s.Await("web", appv1.ReasonRestoreFailed)
	restore, remarks := s.PluginCommand("restore", "web", "--yes"), gbytes.NewBuffer()
	restore.Stderr = remarks
	s.Expect(restore.Start()).To(Succeed())
	s.Eventually(remarks).Should(gbytes.Say("Waiting for Job"))
	s.Expect(restore.Process.Signal(os.Interrupt)).To(Succeed())
	s.Expect(restore.Wait()).NotTo(Succeed())
	s.Expect(remarks).To(gbytes.Say("To go on or try again: kubectl appservice restore web"))
	s.Expect(servingImages(s)).To(BeEmpty())

	// Run again, it waits for the same Job.
	job := runningTask(s)
	restore = s.PluginCommand("restore", "web", "--yes")
	restore.Stderr = remarks
	s.Expect(restore.Start()).To(Succeed())
	s.Eventually(remarks).Should(gbytes.Say("Waiting for Job " + job))
	finishJob(s, job)
	s.Expect(restore.Wait()).To(Succeed())
	s.Await("web", appv1.ReasonRolledOut)
}

func TestABadScheduleOrZoneIsReportedInTheAPIServersWords(t *testing.T) {
	s := parallel(t)
	s.App("web", web+`, backup: {schedule: "61 * * * *", save: {image: a}}`)
	kit.Until(s, "web", hasCause(appv1.ReasonChildRejected, "above maximum"))
	s.App("web", web+`, backup: {schedule: "@daily", timeZone: Mars/Olympus, save: {image: a}}`)
	kit.Until(s, "web", hasCause(appv1.ReasonChildRejected, "unknown time zone"))
}
