package faults

import (
	"bytes"
	"net/http"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// Taking a failed revision's pods away also takes away the only sign that it failed.
func TestAFailureThatCannotBeRecordedYetIsNotForgotten(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ rollout, image, reason, cause string }{
		"a rollback": {"autoRollback: true, progressDeadlineSeconds: 6", "web:typo", appv1.ReasonRolledBack, "did not roll out in time"},
		"a canary":   {"canary: {steps: [{weight: 50}], checks: [{name: c, query: 'e{n=$namespace, pod=~$pods}', min: 1}]}", "web:2", appv1.ReasonReleaseAborted, "check c was 0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			spec := ", port: 80, rollout: {" + test.rollout + "}"
			r.ReadyApp("web", "image: web:1"+spec)

			const refusals = 4
			var failuresSent, shippedAgain atomic.Int64
			r.proxy.reset(&fault{refuse: func(body []byte) int {
				has := func(text string) bool { return bytes.Contains(body, []byte(text)) }
				// A canary that has ended is scaled to zero, with its template as it was.
				if has(`"kind":"Deployment"`) && has(`"image":"`+test.image) && !has(`"replicas":0`) && failuresSent.Load() > 0 {
					shippedAgain.Add(1)
				}
				if has("record.json") && has(`\"stage\":\"Failed\"`) && failuresSent.Add(1) <= refusals {
					return http.StatusInternalServerError
				}
				return 0
			}})
			r.App("web", "image: "+test.image+spec)
			kit.Until(r.Space, "web-release", func(g Gomega, record *corev1.ConfigMap) {
				g.Expect(record.Data).To(ContainElement(ContainSubstring(test.cause)))
			})
			r.Await("web", test.reason)
			r.Expect(r.proxy.injected.Load()).To(BeEquivalentTo(refusals))
			r.Expect(shippedAgain.Load()).To(BeZero(), "the failed revision was applied again")
			count("a failure that cannot be recorded")
		})
	}
}
