//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func TestAFailedMigrationLeavesTheOldVersionServing(t *testing.T) {
	s := parallel(t)
	spec := func(image, migration string) string {
		return fmt.Sprintf("image: %s, port: 8088, hooks: {preDeploy: {image: %s, command: [sh, -c, %q]}}", image, busybox, migration)
	}
	stable := client.MatchingLabels{appv1.LabelTrack: appv1.TrackStable}
	s.ReadyApp("shop", spec(welcomeV1, "true"))
	pods, service, old := s.PodUIDs(stable), viaService(s, "shop"), greeting("stranger", "v1")
	awaitAnswer(s, old, service)
	traffic := startLoad(s, service)

	s.App("shop", spec(welcomeV2, "echo no such table; exit 7"))
	app := s.Await("shop", appv1.ReasonHookFailed)
	t.Log(app.Status.Message)
	s.Expect(app.Status.Message).To(And(ContainSubstring("exit code 7"), ContainSubstring("job/"+app.Status.Release.Job)))
	s.Expect(s.Kubectl("logs", "job/"+app.Status.Release.Job)).To(ContainSubstring("no such table"))

	traffic.await(s, old, 2*requestsPerSecond)
	answers := traffic.stop()
	t.Log(answers)
	s.Expect(answers).To(Equal(tally{old: answers.total()}))
	s.Expect(s.PodUIDs(stable)).To(Equal(pods))
	s.Expect(s.ReplicaSets()).To(HaveLen(1))
}

// The shell is process 1 and so ignores SIGTERM: the kubelet needs the whole grace period.
func TestAHookThatRunsOutOfTimeKeepsItsLog(t *testing.T) {
	s := parallel(t)
	s.App("shop", fmt.Sprintf("image: %s, hooks: {preDeploy: {image: %s, timeoutSeconds: 15, command: [sh, -c, %q]}}",
		welcomeV1, busybox, "echo waiting for a lock; while true; do sleep 1; done"))
	status := s.Await("shop", appv1.ReasonHookFailed).Status
	s.Expect(status.Message).To(HaveSuffix("It ran out of time after 15s"))
	s.Expect(s.Kubectl("logs", "job/"+status.Release.Job)).To(ContainSubstring("waiting for a lock"))
}
