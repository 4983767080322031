package integration

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// These tests check that a revision that failed, or has not passed its gates, stays away from users.

// imagesStartedFromNow returns a function that lists the image of each serving pod
// made since this call, however briefly it lived.
func imagesStartedFromNow(s *kit.Space) func() []string {
	s.T.Helper()
	now := kit.List(s, &corev1.PodList{})
	from := &client.ListOptions{Namespace: s.Name, Raw: &metav1.ListOptions{ResourceVersion: now.ResourceVersion}}
	watcher, err := env.Client.Watch(s.T.Context(), &corev1.PodList{}, from, client.MatchingLabels{"app": "web"})
	s.Expect(err).NotTo(HaveOccurred())
	s.T.Cleanup(watcher.Stop)
	var mu sync.Mutex
	var images []string
	seen := sets.New[types.UID]()
	for _, pod := range now.Items {
		seen.Insert(pod.UID)
	}
	go func() {
		for event := range watcher.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok && event.Type == watch.Added {
				mu.Lock()
				images = append(images, pod.Spec.Containers[0].Image)
				seen.Insert(pod.UID)
				mu.Unlock()
			}
		}
	}()
	return func() []string {
		// A watch may lag behind a list, so it must first catch up with the pods that there are.
		running := s.PodUIDs(client.MatchingLabels{"app": "web"})
		s.Eventually(func() bool {
			mu.Lock()
			defer mu.Unlock()
			return seen.HasAll(running...)
		}).Should(BeTrue(), "the watch has not reported every pod")
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(images)
	}
}

var (
	stablePods = client.MatchingLabels{"app": "web", appv1.LabelTrack: appv1.TrackStable}
	canaryPods = client.MatchingLabels{"app": "web", appv1.LabelTrack: appv1.TrackCanary}
)

// rotateAndAwaitRestart edits the Secret, and waits until each stable pod has been replaced.
func rotateAndAwaitRestart(s *kit.Space) {
	s.T.Helper()
	before := s.PodUIDs(stablePods)
	setToken(s, "rotated")
	s.Eventually(func() []types.UID { return s.PodUIDs(stablePods) }).Should(
		And(HaveLen(len(before)), Not(ContainElement(BeElementOf(before)))), "the serving pods restart with the new Secret")
}

func TestEditingASecretRestartsTheGoodPodsAndRevivesNoFailure(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ gate, image, reason string }{
		"aborted":       {"rollout: {canary: {steps: [{weight: 50}]}}", "web:2", appv1.ReasonReleaseAborted},
		"rolled back":   {"rollout: {autoRollback: true, progressDeadlineSeconds: 6}", "crash:2", appv1.ReasonRolledBack},
		"a failed hook": {"hooks: {preDeploy: {command: [migrate]}}", "crash:2", appv1.ReasonHookFailed},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			spec := func(image string) string {
				return fmt.Sprintf("image: %q, replicas: 2, port: 80, %s", image, test.gate) + usesSecret
			}
			setToken(s, "1")
			s.ReadyApp("web", spec("web:1"))
			s.App("web", spec(test.image))
			if test.reason == appv1.ReasonReleaseAborted {
				atStep(s, 1, appv1.ReasonAwaitingPromotion)
				s.Plugin("abort", "web")
			}
			revision := s.Await("web", test.reason).Status.Release.Revision
			awaitImages(s, "web:1", "web:1")
			started, jobs := imagesStartedFromNow(s), jobsCreated(s)

			rotateAndAwaitRestart(s)
			s.Expect(s.Await("web", test.reason).Status.Release.Revision).To(Equal(revision))
			s.Expect(started()).To(HaveEach("web:1"))
			s.Expect(jobsCreated(s)).To(Equal(jobs))
		})
	}
}

func TestAnAdoptedAppThatLosesItsDeploymentGetsTheGoodRevision(t *testing.T) {
	s := parallel(t)
	s.Kubectl("create", "deployment", "web", "--image=web:1", "--replicas=2")
	s.Kubectl("rollout", "status", "deployment/web")
	const adopts = ", replicas: 2, adoptionPolicy: IfUnowned" + rollsBack
	s.ReadyApp("web", "image: 'web:1'"+adopts)
	s.App("web", "image: 'crash:2'"+adopts)
	s.Await("web", appv1.ReasonRolledBack)
	awaitImages(s, "web:1", "web:1")

	started := imagesStartedFromNow(s)
	kit.Delete[*appsv1.Deployment](s, "web")
	s.Eventually(started).Should(HaveLen(2))
	s.Consistently(started).Should(HaveEach("web:1"))
	s.Await("web", appv1.ReasonRolledBack)
}

func TestACanaryThatKeepsLosingItsPodsIsAborted(t *testing.T) {
	s := parallel(t)
	const heldStep = ", replicas: 1, port: 80, rollout: {canary: {steps: [{weight: 50, hold: 8s}]}}"
	s.ReadyApp("web", "image: 'web:1'"+heldStep)
	s.App("web", "image: 'web:2'"+heldStep)
	atStep(s, 1, appv1.ReasonCanaryRunning)

	s.Eventually(func() string {
		for _, pod := range s.Pods(canaryPods) {
			s.Expect(client.IgnoreNotFound(env.Client.SubResource("eviction").Create(t.Context(), &pod, &policyv1.Eviction{}))).To(Succeed())
		}
		return kit.Condition(kit.Get[*appv1.AppService](s, "web"), appv1.ConditionReady).Reason
	}).WithPolling(2 * time.Second).Should(BeElementOf(appv1.ReasonReleaseAborted, appv1.ReasonRolledOut))
	s.Expect(kit.Condition(kit.Get[*appv1.AppService](s, "web"), appv1.ConditionReady).Reason).To(Equal(appv1.ReasonReleaseAborted))
	awaitImages(s, "web:1")
}

func TestAStepCountsOnlyWhileItsPodsStayUp(t *testing.T) {
	s := parallel(t)
	const hold = 6 * time.Second
	heldStep := fmt.Sprintf(", replicas: 1, port: 80, rollout: {canary: {steps: [{weight: 50, hold: %s}]}}", hold)
	s.ReadyApp("web", "image: 'web:1'"+heldStep)
	s.App("web", "image: 'web:2'"+heldStep)
	atStep(s, 1, appv1.ReasonCanaryRunning)
	stableImage := func() string { return mainContainer(kit.Get[*appsv1.Deployment](s, "web")).Image }
	s.Consistently(stableImage, hold/2).Should(Equal("web:1"))

	lost := time.Now()
	kit.Delete[*corev1.Pod](s, s.Pods(canaryPods)[0].Name)
	s.Eventually(stableImage).Should(Equal("web:2"), "one lost pod is no failure")
	// Kubernetes' timestamps are whole seconds.
	s.Expect(time.Since(lost)).To(BeNumerically(">", hold-time.Second), "the hold began again")
}

func TestACanaryKeepsPodsForItsShareWhenTheStableSideShrinks(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string {
		return canaried(image, "steps: [{weight: 90}]") + withRoute + ", autoscaling: {minReplicas: 1, maxReplicas: 20}"
	}
	replicas := func(name string) func() int32 {
		return func() int32 { return *kit.Get[*appsv1.Deployment](s, name).Spec.Replicas }
	}
	s.ReadyApp("web", spec("web:1"))
	s.Kubectl("scale", "deployment/web", "--replicas=10")
	kit.Until(s, "web", func(g Gomega, app *appv1.AppService) { g.Expect(app.Status.AvailableReplicas).To(BeEquivalentTo(10)) })
	s.App("web", spec("web:2"))
	atStep(s, 1, appv1.ReasonAwaitingPromotion)

	s.Kubectl("scale", "deployment/web", "--replicas=1")
	s.Eventually(func() []corev1.Pod { return s.Pods(stablePods) }).Should(HaveLen(1))
	s.Consistently(replicas("web-canary")).Should(BeNumerically(">=", 9))
}
