package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestAnEvictedHookRunsAgainOnceItsPodHasStopped(t *testing.T) {
	s := parallel(t)
	s.App("web", hooked("web:1", "unready:1"))
	job := s.Await("web", appv1.ReasonHookRunning).Status.Release.Job
	evicted := kit.Get[*corev1.Pod](s, runningPodOf(s, job))
	s.Expect(s.Env.Client.SubResource("eviction").Create(t.Context(), evicted, &policyv1.Eviction{})).To(Succeed())
	kit.Until(s, job, func(g Gomega, job *batchv1.Job) { g.Expect(job.Status.Terminating).To(HaveValue(BeEquivalentTo(1))) })
	s.Expect(s.Pods(client.MatchingLabels{batchv1.JobNameLabel: job})).To(BeEmpty())

	// A kubelet reports this once the containers have stopped.
	s.Kubectl("patch", "pod", evicted.Name, "--subresource=status", "--type=merge", "-p", `{"status": {"phase": "Failed"}}`)
	finishJob(s, job)
	s.Await("web", appv1.ReasonRolledOut)
}

func TestAHookWhosePodNeverStartsRunsOutOfTime(t *testing.T) {
	s := parallel(t)
	s.App("web", "image: 'web:1', hooks: {preDeploy: {image: 'missing:1', timeoutSeconds: 1, backoffLimit: 3}}")
	kit.Until(s, "web", hasCause(appv1.ReasonHookFailed, "It ran out of time after 1s"))
}
