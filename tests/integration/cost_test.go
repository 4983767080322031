package integration

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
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
	const status = "appservices/status"
	writes, news := map[string]int{}, sets.New[string]()
	for _, r := range requests {
		// A conflict means that a controller wrote the object's status at that very moment.
		if r.Namespace == s.Name && r.Time.After(began) && !kit.IsRead(r) && r.Code != http.StatusConflict {
			if writes[r.Target()]++; r.Target() == status {
				news.Insert(withoutCounts(s, r.Body))
			}
		}
	}
	s.Expect(news).To(HaveLen(6), "each step waits and then runs, the release is promoted, and it is Ready")
	// The pass that follows one of the three changes to the Deployments may find that counts have moved. Otherwise they wait for the lag.
	s.Expect(writes[status]).To(BeNumerically("<=", len(news)+3+int(took/watch.ProgressLag)))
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

// withoutCounts returns the status in an apply, but for the counts of pods and the messages that give them.
func withoutCounts(s *kit.Space, body []byte) string {
	var app appv1.AppService
	s.Expect(json.Unmarshal(body, &app)).To(Succeed())
	status := app.Status
	status.Replicas, status.ReadyReplicas, status.AvailableReplicas, status.UpdatedReplicas = 0, 0, 0, 0
	status.ReplicaSummary, status.Message, status.Release.Traffic = "", "", ""
	for i := range status.Conditions {
		status.Conditions[i].Message = ""
	}
	return string(object.Encode(status))
}
