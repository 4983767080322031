package faults

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func TestARestoreThatTheCacheLacksStillKeepsTheAppStopped(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const spec = "image: web:1, backup: {restore: {image: unready}}"
	becomes(spec+", stopped: true", appv1.ReasonStopped)(r)
	r.proxy.reset(&fault{lag: func(resource string) time.Duration {
		return map[string]time.Duration{"jobs": 10 * time.Second, "pods": 10 * time.Second}[resource]
	}})
	r.Kubectl("create", "job", "by-hand", "--from=cronjob/web-restore")
	becomes(spec, appv1.ReasonRestoring)(r)
	r.Expect(r.proxy.injected.Load()).To(BeNumerically(">", 0), "the cache was not stale")
	const shown = "jsonpath={.metadata.generation} {.spec.replicas} {.spec.template.spec.schedulingGates[*].name}"
	r.Expect(r.Kubectl("get", "deployment/web", "-o", shown)).To(Equal("1 0 app.nebula.io/stopped"))
}
