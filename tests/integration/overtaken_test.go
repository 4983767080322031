package integration

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// These tests are about what serves when a newer revision comes before a release has finished.

func imageOf(s *kit.Space, deployment string) string {
	return mainContainer(kit.Get[*appsv1.Deployment](s, deployment)).Image
}

func awaitRollout(s *kit.Space, deployment, image string) {
	s.T.Helper()
	kit.Until(s, deployment, func(g Gomega, d *appsv1.Deployment) {
		g.Expect(mainContainer(d).Image).To(Equal(image))
		g.Expect(d.Status).To(And(HaveField("ObservedGeneration", d.Generation), HaveField("Replicas", *d.Spec.Replicas),
			HaveField("UpdatedReplicas", *d.Spec.Replicas), HaveField("AvailableReplicas", *d.Spec.Replicas)))
	})
}

// withWorker is an app whose main process, worker and migration each have an image of their own.
func withWorker(image, worker, migration, moreHooks string) string {
	return fmt.Sprintf("image: %q, port: 80, processes: [{name: worker, image: %q, rollout: {minReadySeconds: 0}}], hooks: {preDeploy: {image: %q}%s}",
		image, worker, migration, moreHooks)
}

func TestARevisionThatServesNoUserIsNotKept(t *testing.T) {
	s := parallel(t)
	const recreates = ", rollout: {autoRollback: true, strategy: {type: Recreate}}"
	s.ReadyApp("web", withWorker("web:1", "work:1", "migrate:1", "")+recreates)
	s.App("web", withWorker("unready:2", "work:2", "migrate:1", "")+recreates)
	awaitRollout(s, "web-worker", "work:2")
	s.App("web", withWorker("web:3", "work:3", "crash:1", "")+recreates)
	awaitRollout(s, "web", "web:1")
}

func TestARevisionThatIsKeptGoesOnceItRunsOutOfTime(t *testing.T) {
	s := parallel(t)
	const rollsBack = ", rollout: {autoRollback: true, progressDeadlineSeconds: 8}"
	s.ReadyApp("web", withWorker("web:1", "work:1", "migrate:1", "")+rollsBack)
	s.App("web", withWorker("unready:2", "work:2", "migrate:1", "")+rollsBack)
	awaitRollout(s, "web-worker", "work:2")
	s.App("web", withWorker("web:3", "work:3", "crash:1", "")+rollsBack)
	awaitRollout(s, "web", "web:1")
	awaitRollout(s, "web-worker", "work:1")
}

func TestUsersStayOnARevisionWhoseVerifyWaitsForAWorker(t *testing.T) {
	s := parallel(t)
	const passes, fails = ", verify: {image: 'smoke:1'}", ", verify: {image: 'crash:1'}"
	good := s.ReadyApp("web", withWorker("web:1", "work:1", "migrate:1", passes)).Status.Release.GoodRevision
	slow := withWorker("web:2", "work:2", "migrate:1", fails)
	release := pauseWorker(s)
	s.App("web", slow)
	awaitRollout(s, "web", "web:2")
	s.App("web", withWorker("web:3", "work:3", "crash:1", passes))
	s.Await("web", appv1.ReasonHookFailed)
	s.Expect(imageOf(s, "web")).To(Equal("web:2"))

	// It is not good for having rolled out, and must pass the hook when it is put back.
	release()
	awaitRollout(s, "web-worker", "work:2")
	s.App("web", slow)
	s.Expect(s.Await("web", appv1.ReasonVerifyFailed).Status.Release.GoodRevision).To(Equal(good))
	awaitRollout(s, "web", "web:1")
}

// pauseWorker keeps the worker from rolling out until the returned function is called.
func pauseWorker(s *kit.Space) (release func()) {
	s.Kubectl("rollout", "pause", "deployment/web-worker")
	return func() { s.Kubectl("rollout", "resume", "deployment/web-worker") }
}

func TestAWorkerStaysOnARevisionWhoseVerifyHasNoPodToTest(t *testing.T) {
	s := parallel(t)
	const verify = ", verify: {image: 'smoke:1'}"
	s.ReadyApp("web", withWorker("web:1", "work:1", "migrate:1", verify)+", "+external)
	s.Kubectl("scale", "deployment/web", "--replicas=0")
	s.App("web", withWorker("web:2", "work:2", "migrate:1", verify)+", "+external)
	s.Await("web", appv1.ReasonAwaitingScaleUp)
	s.App("web", withWorker("web:3", "work:3", "crash:1", verify)+", "+external)
	s.Await("web", appv1.ReasonHookFailed)
	s.Expect(imageOf(s, "web-worker")).To(Equal("work:2"))
}
