//go:build e2e

package e2e

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestKubectlGetShowsWhyAnAppIsDown(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct{ spec, cause string }{
		"failed pull": {
			"image: localhost/welcome:absent, port: 8088",
			`ImagePullBackOff .*cannot pull its image.*localhost/welcome:absent`,
		},
		"crash loop": {
			"image: " + busybox + ", port: 8088, command: [sh, -c, exit 3]",
			`CrashLoopBackOff .*exit code 3`,
		},
		"missing Secret": {
			// A Secret may come late, so the app is Degraded only after half the deadline.
			"image: " + welcomeV1 + ", port: 8088, envFrom: [{secretRef: {name: passwords}}], rollout: {progressDeadlineSeconds: 10}",
			`ConfigMissing .*Secret.*passwords`,
		},
		"missing Secret key": {
			"image: " + welcomeV1 + ", port: 8088, env: [{name: NAME, valueFrom: {secretKeyRef: {name: names, key: first}}}]",
			`CreateContainerConfigError .*key first in Secret \S+/names`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: names}, stringData: {last: Lovelace}}")
			s.App("broken", fault.spec)
			var table string
			s.Eventually(func() string {
				table = s.Kubectl("get", "appservice", "-o", "wide")
				return table
			}).WithPolling(time.Second).Should(MatchRegexp(`broken +False +0/1 +Degraded .* ` + fault.cause))
			t.Log("\n" + table)
		})
	}
}
