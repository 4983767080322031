//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// applyShop applies the example of a whole application, for a node that has no registry, no DNS and little time.
// edits are further pairs of old and new text.
func applyShop(s *kit.Space, version string, edits ...string) {
	s.T.Helper()
	example, err := os.ReadFile(filepath.Join(cluster.Root(), "deploy/examples/whole-application.yaml"))
	s.Expect(err).NotTo(HaveOccurred())
	_, err = s.TryKubectl(strings.NewReplacer(append(edits, "shop:v1", "shop:"+version, "postgres:17", postgres,
		"value: shop-db}", `value: "$(SHOP_DB_SERVICE_HOST)"}`, "0 3 * * *", "@every 15s")...).Replace(string(example)), "apply", "-f", "-")
	s.Expect(err).NotTo(HaveOccurred())
}

// countRows returns the number of rows that a clause selects, or -1 while the database does not answer.
func countRows(s *kit.Space, from string) int {
	out, _ := s.TryKubectl("", "exec", "shop-db-0", "--", "psql", "-U", "postgres", "-Atc", "select count(*) from "+from)
	if rows, err := strconv.Atoi(strings.TrimSpace(out)); err == nil {
		return rows
	}
	return -1
}

func TestAWholeApplicationIsReleasedAroundItsDatabase(t *testing.T) {
	s := parallel(t)
	ordered := func(version string) answer { return answer{http.StatusOK, "Ordered (" + version + ")"} }
	count := func(from string) int { return countRows(s, from) }
	longRunning := func() []corev1.Pod {
		return append(s.Pods(client.MatchingLabels{"app": "shop"}), s.Pods(client.MatchingLabels{appv1.LabelProcess: "worker"})...)
	}
	s.Expect(env.ProvideVolumes(t.Context(), 1, filepath.Join(env.Dir, "volumes"))).To(Succeed())
	applyShop(s, "v1")
	s.Await("shop-db", appv1.ReasonRolledOut)
	s.Await("shop", appv1.ReasonRolledOut)
	service := viaService(s, "shop")
	awaitAnswer(s, ordered("v1"), service)
	traffic, old := startLoad(s, service), longRunning()

	applyShop(s, "v2")
	s.Await("shop", appv1.ReasonRolledOut)
	for _, pod := range old {
		kit.Gone[*corev1.Pod](s, pod.Name)
	}
	s.Eventually(count).WithArguments("orders where carrier = 'post'").WithPolling(time.Second).Should(BeNumerically(">", 0), "the new worker works")
	s.Expect(s.Kubectl("logs", "shop-db-0")).NotTo(ContainSubstring("does not exist"), "a process met a missing column")

	good := longRunning()
	applyShop(s, "v3")
	s.Expect(s.Kubectl("logs", "job/"+s.Await("shop", appv1.ReasonHookFailed).Status.Release.Job)).To(ContainSubstring("no_such_table"))
	traffic.await(s, ordered("v2"), requestsPerSecond)
	s.Expect(longRunning()).To(Equal(good))
	s.Expect(kit.Get[*batchv1.CronJob](s, "shop-digest").Spec.JobTemplate.Spec.Template.Spec.Containers[0].Image).To(HaveSuffix(":v2"))
	answers := traffic.stop()
	t.Log(answers)
	s.Expect(answers.failed()).To(BeZero(), answers.String())
	// A CronJob names its Jobs by the minute, so this can take over one.
	s.Eventually(count).WithArguments("digests where version = 'v2'").WithPolling(time.Second).Should(BeNumerically(">", 0), "the new job has run")
	s.Expect(s.Kubectl("logs", "shop-db-0")).NotTo(MatchRegexp(`column .* does not exist`), "the new job met a missing column")

	// kubectl exec can lose the output of a command that ends at once, so the rows are counted until there is an answer.
	var rows int
	s.Eventually(func() int { rows = count("orders"); return rows }).WithPolling(time.Second).Should(BeNumerically(">=", answers.total()))
	database := kit.Get[*corev1.Pod](s, "shop-db-0")
	kit.Delete[*corev1.Pod](s, database.Name)
	kit.Until(s, database.Name, func(g Gomega, pod *corev1.Pod) { g.Expect(pod.UID).NotTo(Equal(database.UID)) })
	s.Eventually(count).WithArguments("orders").WithPolling(time.Second).Should(Equal(rows))
}
