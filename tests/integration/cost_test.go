package integration

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	"nebula.io/appservice-operator/controllers/watch"
	"nebula.io/appservice-operator/tests/kit"
)

// The release is that of `make bench PARTS=release`. If a change must add a write to it, say so in docs/performance.md too.
func TestTheWritesOfOneReleaseAreCounted(t *testing.T) {
	s := alone(t)
	restartOperator(s, "--apply-cache=true")
	spec := func(image string) string {
		return fmt.Sprintf("image: %q, replicas: 4, port: 80, rollout: {canary: {steps: [{weight: 25, hold: 1s}, {weight: 50, hold: 1s}]}}", image)
	}
	s.ReadyApp("web", spec("web:1"))
	s.AwaitSilence()

	began := time.Now()
	s.ReadyApp("web", spec("web:2"))
	took := time.Since(began)
	kit.Gone[*appsv1.Deployment](s, "web-canary")
	s.AwaitSilence()

	requests, err := env.Requests()
	s.Expect(err).NotTo(HaveOccurred())
	writes := map[string]int{}
	for _, r := range requests {
		// A conflict means that a controller wrote the object's status at that very moment.
		if r.Namespace == s.Name && r.Time.After(began) && !kit.IsRead(r) && r.Code != http.StatusConflict {
			writes[r.Target()]++
		}
	}
	const status = "appservices/status"
	// It says six new things: that each step waits and then runs, the promotion, and Ready. The pass that follows
	// one of the three changes to the Deployments may find that counts have moved. Otherwise they wait for the lag.
	s.Expect(writes[status]).To(And(BeNumerically(">=", 6), BeNumerically("<=", 6+3+int(took/watch.ProgressLag))))
	delete(writes, status)
	s.Expect(writes).To(Equal(map[string]int{
		// The canary is made, grown, emptied and deleted, and the stable one is given the image.
		"deployments": 5,
		// The record is written along with those six, and the history at the start and at the end.
		"configmaps": 8,
		// ReleaseStarted, a CanaryStep for each, Promoted and Released.
		"events": 5,
	}))
}
