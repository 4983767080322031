package diagnose

import (
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/controllers/workload"
)

func TestHowAJobFailed(t *testing.T) {
	const (
		backoff, deadline = batchv1.JobReasonBackoffLimitExceeded, batchv1.JobReasonDeadlineExceeded

		killed    = "containerStatuses: [{name: web, state: {terminated: {exitCode: 137, reason: Error}}}]"
		crashed   = "{status: {phase: Failed, containerStatuses: [{name: web, state: {terminated: {exitCode: 7, reason: Error}}}]}}"
		timedOut  = "{status: {phase: Failed, reason: DeadlineExceeded, " + killed + "}}"
		disrupted = "{status: {phase: Failed, " + killed + ", conditions: [{type: DisruptionTarget, status: 'True', reason: PreemptionByScheduler, message: for another pod}]}}"
		overLimit = "{status: {phase: Failed, reason: Evicted, message: too much ephemeral storage, " + killed + "}}"
	)
	for name, test := range map[string]struct{ reason, pods, want string }{
		"an exit code":               {backoff, crashed, "Container web ended with exit code 7 (Error)"},
		"the pod's time limit":       {backoff, timedOut, "It ran out of time after 60s"},
		"both time limits":           {deadline, timedOut, "It ran out of time after 60s"},
		"the Job's time limit":       {deadline, "", "It ran out of time after 60s, and no pod is left to have a log"},
		"too late for another try":   {deadline, crashed, "It ran out of time after 60s"},
		"a crash after a preemption": {backoff, disrupted + ", " + crashed, "Container web ended with exit code 7 (Error)"},
		"only a preemption":          {backoff, disrupted, "Its pod was stopped (PreemptionByScheduler): for another pod"},
		"the kubelet's eviction":     {backoff, overLimit, "Its pod was stopped (Evicted): too much ephemeral storage"},
		"a deleted pod":              {backoff, "", "Its own words, and no pod is left to have a log"},
	} {
		t.Run(name, func(t *testing.T) {
			g, job, group := NewWithT(t), &batchv1.Job{}, workload.Group{}
			g.Expect(yaml.UnmarshalStrict([]byte(`{spec: {activeDeadlineSeconds: 73, template: {spec: {activeDeadlineSeconds: 60}}},
				status: {conditions: [{type: Failed, status: 'True', message: Its own words, reason: `+test.reason+`}]}}`), job)).To(Succeed())
			g.Expect(yaml.UnmarshalStrict([]byte("["+test.pods+"]"), &group.Pods)).To(Succeed())
			g.Expect(HowJobFailed(job, group)).To(Equal(test.want))
		})
	}
}
