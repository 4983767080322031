//go:build e2e

package e2e

import (
	"crypto/rand"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

var stablePods = client.MatchingLabels{appv1.LabelTrack: appv1.TrackStable}

func TestDataIsBackedUpDestroyedAndRestored(t *testing.T) {
	s := parallel(t)
	s.Expect(env.ProvideVolumes(t.Context(), 2, filepath.Join(env.Dir, "volumes"))).To(Succeed())
	s.ReadyApp("files", "image: "+busybox+`, port: 8080, command: [sh, -c, "trap exit TERM; httpd -f -p 8080 -h /data & wait"],
		storage: [{name: data, size: 1Gi, mountPath: /data}, {name: backups, size: 1Gi, mountPath: /backups}],
		backup: {schedule: "@yearly", save: {command: [tar, -C, /data, -cf, /backups/data.tar, "."]},
			restore: {command: [tar, -C, /data, -xf, /backups/data.tar]}}`)
	shell := func(script string) string {
		return s.Kubectl("exec", s.Pods(stablePods)[0].Name, "--", "sh", "-ec", script)
	}
	const checksums = "sha256sum /data/note /data/blob"
	note, served := rand.Text(), viaService(s, "files").at("/note")
	written := shell("echo " + note + " >/data/note; head -c 8388608 /dev/urandom >/data/blob; " + checksums)
	awaitAnswer(s, answer{http.StatusOK, note}, served)

	started := time.Now()
	s.Plugin("backup", "files")
	t.Logf("the backup took %s", time.Since(started).Round(100*time.Millisecond))
	kit.Until(s, "files", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status.Backup).To(HaveField("LastSuccess", Not(BeNil())))
	})

	shell("rm /data/note; echo ruined >/data/blob")
	s.Expect(served.get(t.Context()).status).To(Equal(http.StatusNotFound))

	started = time.Now()
	s.Plugin("restore", "files", "--yes")
	s.Await("files", appv1.ReasonRolledOut)
	t.Logf("the app was ready %s after the restore began", time.Since(started).Round(100*time.Millisecond))
	awaitAnswer(s, answer{http.StatusOK, note}, served)
	s.Expect(shell(checksums)).To(Equal(written))
}
