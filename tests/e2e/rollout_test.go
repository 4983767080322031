//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// With V1 no request may fail. With None the failures are only reported, as their number is chance.
// The load runs from a second before each change until a second after its rollout has ended and the last old pod has gone.
func TestRolloutsUnderLoad(t *testing.T) {
	t.Parallel()
	for _, defaults := range []string{"V1", "None"} {
		t.Run(defaults, func(t *testing.T) {
			s := parallel(t)
			host := s.Name + ".example.com"
			setName := func(name string) {
				s.Apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {NAME: %s}}", name))
			}
			setImage := func(image string) {
				s.App("welcome", fmt.Sprintf("image: %s, replicas: 2, port: 8088, defaults: %s, envFrom: [{configMapRef: {name: settings}}], %s",
					image, defaults, ingressFor(host)))
			}
			setName("Ada")
			setImage(welcomeV1)
			s.Await("welcome", appv1.ReasonRolledOut)

			for _, change := range []struct {
				name          string
				apply         func()
				before, after answer
			}{
				{"image change", func() { setImage(welcomeV2) }, greeting("Ada", "v1"), greeting("Ada", "v2")},
				{"config change", func() { setName("Grace") }, greeting("Ada", "v2"), greeting("Grace", "v2")},
			} {
				ways := map[string]target{"Service": viaService(s, "welcome"), "Ingress": viaTraefik(host)}
				for way, answers := range loadDuringRollout(s, ways, change.apply, change.before, change.after) {
					t.Logf("defaults: %s, %s, through the %s: %s", defaults, change.name, way, answers)
					if defaults == "V1" && answers.failed() > 0 {
						t.Errorf("the %s failed requests through the %s", change.name, way)
					}
				}
			}
		})
	}
}

// loadDuringRollout keeps load on each way from before a change until a second after the last old pod has gone.
func loadDuringRollout(s *kit.Space, ways map[string]target, change func(), before, after answer) map[string]tally {
	s.T.Helper()
	loads := map[string]*load{}
	for way, to := range ways {
		awaitAnswer(s, before, to)
		loads[way] = startLoad(s, to)
	}
	awaitASecondOf := func(want answer) {
		for _, l := range loads {
			l.await(s, want, requestsPerSecond)
		}
	}
	awaitASecondOf(before)

	old := s.Pods()
	change()
	for _, pod := range old {
		kit.Gone[*corev1.Pod](s, pod.Name)
	}
	s.Await("welcome", appv1.ReasonRolledOut)
	awaitASecondOf(after)

	// All stop sending before any waits for its hanging requests, so that they cover the same time.
	for _, l := range loads {
		l.cancel()
	}
	answers := map[string]tally{}
	for way, l := range loads {
		answers[way] = l.stop()
	}
	return answers
}
