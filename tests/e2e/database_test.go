//go:build e2e

package e2e

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// startShop starts the example of a whole application, with no scheduled runs, and returns its Service once that takes orders.
func startShop(s *kit.Space, edits ...string) target {
	s.T.Helper()
	s.Expect(env.ProvideVolumes(s.T.Context(), 1, filepath.Join(env.Dir, "volumes"))).To(Succeed())
	applyShop(s, "v1", append(edits, "0 3 * * *", "@yearly")...)
	return awaitShop(s)
}

func awaitShop(s *kit.Space) target {
	s.T.Helper()
	s.Await("shop-db", appv1.ReasonRolledOut)
	s.Await("shop", appv1.ReasonRolledOut)
	service := viaService(s, "shop")
	awaitAnswer(s, answer{http.StatusOK, "Ordered (v1)"}, service)
	return service
}

func awaitRows(s *kit.Space, from string, count OmegaMatcher) {
	s.T.Helper()
	s.Eventually(func() int { return countRows(s, from) }).WithPolling(time.Second).Should(count)
}

func TestAPasswordIsRotatedUnderLoadAsTheDocsSay(t *testing.T) {
	s := parallel(t)
	steps := kit.CodeBlock(s, kit.Section(kit.Page(s, "recipes.md"), "Rotate a password"), "sh")

	s.Expect(env.ProvideVolumes(t.Context(), 1, filepath.Join(env.Dir, "volumes"))).To(Succeed())
	withLogin := []string{"0 3 * * *", "@yearly", "    - {name: PGUSER, value: postgres}\n", "",
		"    - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: shop-db-password, key: value}}}\n", "  envFrom: [{secretRef: {name: shop-login}}]\n"}
	applyShop(s, "v1", withLogin...)
	first := kit.Appears[*corev1.Secret](s, "shop-db-password").Data["value"]
	s.Kubectl("create", "secret", "generic", "shop-login", "--from-literal=PGUSER=postgres", "--from-literal=PGPASSWORD="+string(first))
	traffic, database := startLoad(s, awaitShop(s)), kit.Get[*corev1.Pod](s, "shop-db-0")
	s.Shell(steps, "NEW="+rand.Text())
	traffic.await(s, answer{http.StatusOK, "Ordered (v1)"}, 2*requestsPerSecond)
	answers := traffic.stop()
	t.Log(answers)
	s.Expect(answers.failed()).To(BeZero(), answers.String())

	s.Expect(kit.Get[*corev1.Pod](s, database.Name)).To(And(HaveField("UID", database.UID), HaveField("Status.ContainerStatuses", HaveEach(HaveField("RestartCount", BeZero())))))
	awaitRows(s, "pg_stat_activity where usename = 'shop_b'", BeNumerically(">", 0))
	awaitRows(s, "pg_authid where rolname = 'postgres' and rolpassword is null", Equal(1))
	s.Expect(kit.List(s, &batchv1.JobList{}).Items).To(HaveLen(1), "the migration ran only at the start")
}

func TestAGeneratedPasswordOutlivesTheOperatorAndTheApp(t *testing.T) {
	s := alone(t)
	startShop(s)
	password := kit.Get[*corev1.Secret](s, "shop-db-password")
	s.Expect(password.Data["value"]).To(HaveLen(32))
	s.Kubectl("delete", "appservices", "--all", "--cascade=foreground")
	s.Eventually(s.Pods).Should(BeEmpty())
	s.Expect(installOperator(t.Context(), "replicas=0")).To(Succeed())
	s.Eventually(operatorSpace(s).Pods).Should(BeEmpty())
	applyShop(s, "v1", "0 3 * * *", "@yearly")
	s.Expect(installOperator(t.Context())).To(Succeed())

	// The old data admits only the old password.
	awaitShop(s)
	awaitRows(s, "orders", BeNumerically(">", 1))
	s.Expect(kit.Get[*corev1.Secret](s, password.Name)).To(Equal(password))
}

func TestARestoreThatFailsHalfwayLeavesTheAppDownUntilOneSucceeds(t *testing.T) {
	s := parallel(t)
	backups := t.TempDir()
	// While the file "full" exists, the restore loads five rows and then fails.
	edits := []string{"  dependsOn:", fmt.Sprintf(`  stopped: false
  pod: {volumes: [{name: backups, hostPath: {path: %q}}]}
  volumeMounts: [{name: backups, mountPath: /backups}]
  backup:
    schedule: "@yearly"
    save: {image: %[2]s, command: [sh, -ec, "psql -c 'copy orders to stdout' >/backups/orders"]}
    restore:
      image: %[2]s
      command: [sh, -ec, "psql -c 'truncate orders'; busybox head -n 5 /backups/orders | psql -c 'copy orders from stdin';
        test ! -e /backups/full; busybox tail -n +6 /backups/orders | psql -c 'copy orders from stdin'"]
  dependsOn:`, backups, postgres)}
	service := startShop(s, edits...)
	for range 20 {
		s.Expect(service.get(t.Context()).status).To(Equal(http.StatusOK))
	}
	s.Plugin("backup", "shop")
	saved, err := os.ReadFile(filepath.Join(backups, "orders"))
	s.Expect(err).NotTo(HaveOccurred())
	rows := bytes.Count(saved, []byte("\n"))
	s.Expect(rows).To(BeNumerically(">", 20))

	s.Expect(os.WriteFile(filepath.Join(backups, "full"), nil, 0o600)).To(Succeed())
	s.Expect(s.TryPlugin("", "restore", "shop", "--yes").Code).To(Equal(1))
	awaitRows(s, "orders", Equal(5))
	applyShop(s, "v1", append(edits, "0 3 * * *", "@yearly")...)
	s.Expect(s.Await("shop", appv1.ReasonRestoreFailed).Spec.Stopped).To(BeFalse())
	s.Consistently(func() []corev1.Pod { return s.Pods(stablePods) }).Should(ConsistOf(HaveField("Name", "shop-db-0")))

	s.Expect(os.Remove(filepath.Join(backups, "full"))).To(Succeed())
	s.Plugin("restore", "shop", "--yes")
	s.Await("shop", appv1.ReasonRolledOut)
	awaitRows(s, "orders", Equal(rows))
	awaitAnswer(s, answer{http.StatusOK, "Ordered (v1)"}, service)
}
