//go:build ecosystem

package ecosystem

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

func TestFlux(t *testing.T) {
	startFlux(parallel(t))
	for name, test := range map[string]func(*kustomization){
		"a commit releases, a failed migration fails, and a revert mends it": releaseFailAndRevert,
		"the Kustomization gives the root cause":                             showRootCause,
		"a rollback and a freeze survive a sync":                             rollBackAndFreeze,
		"a chart moves in with pruning on":                                   moveChartIn,
	} {
		t.Run(name, func(t *testing.T) { test(newKustomization(parallel(t))) })
	}
}

func releaseFailAndRevert(flux *kustomization) {
	s := flux.s
	for _, image := range []string{"shop:1", "shop:2"} {
		flux.commit(shopAt(image))
		flux.await(metav1.ConditionTrue)
		s.Expect(runningImages(s)).To(ConsistOf(image, image), "Flux must not be ready before every process is")
	}
	pods := workloadPods(s)

	flux.commit(shopAt("shop:crash"))
	s.Expect(flux.await(metav1.ConditionFalse)).To(HaveSuffix("failed early due to stalled resources: [AppService/%s/shop status: 'Failed']", s.Name))
	s.Await("shop", appv1.ReasonHookFailed)

	flux.git("revert", "--no-edit", "HEAD")
	flux.await(metav1.ConditionTrue)
	s.Await("shop", appv1.ReasonRolledOut)
	s.Expect(podNames(workloadPods(s))).To(Equal(podNames(pods)))
}

// Flux drops the message of an object that has failed, so the manual gives a health check that passes it on.
func showRootCause(flux *kustomization) {
	s := flux.s
	healthCheck := kit.CodeBlock(s, kit.Section(kit.Page(s, "integrations.md"), "Flux"), "yaml")
	s.Kubectl("patch", "kustomization/apps", "--type=merge", "--patch", healthCheck)
	flux.commit(shopAt("shop:1"))
	flux.await(metav1.ConditionTrue)

	s.Kubectl("patch", "kustomization/apps", "--type=merge", "--patch", "spec: {timeout: 30s}") // the least that Flux takes
	flux.commit(shopAt("shop:crash"))
	cause := s.Await("shop", appv1.ReasonHookFailed).Status.Message
	s.Expect(cause).To(ContainSubstring("code 1"))
	s.Expect(flux.await(metav1.ConditionFalse)).To(ContainSubstring("HookFailed: " + cause))

	flux.git("revert", "--no-edit", "HEAD")
	s.Await("shop", appv1.ReasonRolledOut)
	// This also has Flux look again, should the short wait have ended first.
	s.Kubectl("patch", "kustomization/apps", "--type=merge", "--patch", "spec: {timeout: 5m}")
	flux.await(metav1.ConditionTrue)
}

func rollBackAndFreeze(flux *kustomization) {
	s := flux.s
	for _, image := range []string{"shop:1", "shop:2"} {
		flux.commit(shopAt(image))
		flux.await(metav1.ConditionTrue)
	}
	s.Plugin("rollback", "shop")
	s.Plugin("freeze", "shop", "--for", "1h")
	// Flux removes what kubectl has set, which shows that the sync has cleaned up and applied.
	s.Kubectl("annotate", "appservice/shop", "by-kubectl=yes")
	s.Kubectl("annotate", "kustomization/apps", "reconcile.fluxcd.io/requestedAt=now")
	flux.await(metav1.ConditionFalse)
	s.Expect(s.Await("shop", appv1.ReasonRolledBack).Annotations).To(And(
		HaveKey(appv1.AnnotationRollback), HaveKey(appv1.AnnotationFrozenUntil), Not(HaveKey("by-kubectl"))))
	s.Expect(runningImages(s)).To(ConsistOf("shop:1", "shop:1"))

	flux.commit(shopAt("shop:3"))
	s.Await("shop", appv1.ReasonFrozen)
	s.Consistently(func() []string { return runningImages(s) }).Should(ConsistOf("shop:1", "shop:1"))
	s.Plugin("unfreeze", "shop")
	flux.await(metav1.ConditionTrue)
	s.Expect(runningImages(s)).To(ConsistOf("shop:3", "shop:3"))
}

// These are the steps in docs/moving.md, for the chart that `helm create` writes.
func moveChartIn(flux *kustomization) {
	const noPrune = "kustomize.toolkit.fluxcd.io/prune"
	s, chart := flux.s, filepath.Join(flux.s.T.TempDir(), "shop")
	s.Expect(s.Env.Helm(s.T.Context(), "create", chart)).Error().NotTo(HaveOccurred())
	rendered, err := s.Env.Helm(s.T.Context(), "template", "shop", chart, "--skip-tests", "--set", "replicaCount=2,ingress.enabled=true")
	s.Expect(err).NotTo(HaveOccurred())
	flux.commit(rendered)
	flux.await(metav1.ConditionTrue)
	uids := func() string {
		return s.Kubectl("get", "deployment/shop", "service/shop", "ingress/shop", "serviceaccount/shop", "-o", "jsonpath={.items[*].metadata.uid}")
	}
	pods, objects := s.PodUIDs(), uids()
	s.Expect(pods).To(HaveLen(2))

	rendered = strings.ReplaceAll(rendered, "\nmetadata:\n", "\nmetadata:\n  annotations: {"+noPrune+": disabled}\n")
	flux.commit(rendered)
	flux.await(metav1.ConditionTrue)

	restFile := filepath.Join(s.T.TempDir(), "rest.yaml")
	imported := s.TryPlugin(rendered, "import", "-f", "-", "--rest", restFile)
	s.Expect(imported.Code).To(BeZero(), imported.Remarks)
	rest, err := os.ReadFile(restFile)
	s.Expect(err).NotTo(HaveOccurred())
	flux.commit(imported.Out + "\n---\n" + string(rest))
	flux.await(metav1.ConditionTrue)
	s.Expect(metav1.IsControlledBy(kit.Get[*appsv1.Deployment](s, "shop"), kit.Get[*appv1.AppService](s, "shop"))).To(BeTrue())

	flux.commit(regexp.MustCompile(`(?m)^.*(adoptionPolicy|`+noPrune+`).*\n`).ReplaceAllString(imported.Out, "") + "\n---\n" + string(rest))
	flux.await(metav1.ConditionTrue)
	s.Expect(kit.Get[*appsv1.Deployment](s, "shop").Annotations).NotTo(HaveKey(noPrune))
	s.Expect(uids()).To(Equal(objects))
	s.Expect(s.PodUIDs()).To(Equal(pods))
}

func shopAt(image string) string {
	return "---\n" + kit.Manifest("shop", "image: '"+image+"', port: 8080, hooks: {preDeploy: {command: [shop, migrate]}}, "+
		"processes: [{name: worker, command: [shop, work]}]")
}

// workloadPods leaves out the pods of hooks, and those that are ending.
func workloadPods(s *kit.Space) (pods []corev1.Pod) {
	for _, pod := range s.Pods() {
		if pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && pod.DeletionTimestamp == nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

func runningImages(s *kit.Space) (images []string) {
	for _, pod := range workloadPods(s) {
		images = append(images, pod.Spec.Containers[0].Image)
	}
	return images
}

func startFlux(s *kit.Space) {
	storage := kit.FreeAddress(s.T)
	controllers := map[string][]string{
		"source-controller":    {"--storage-path=" + s.T.TempDir(), "--storage-addr=" + storage, "--storage-adv-addr=" + storage},
		"kustomize-controller": {"--concurrent=8"},
	}
	for name := range controllers {
		installCRDs(s, name, "github.com/fluxcd/"+name, "config/crd/bases")
	}
	for name, args := range controllers {
		probes := kit.FreeAddress(s.T)
		start(s, name, cluster.ControllerOptions{Args: append(args, "--metrics-addr=0", "--health-addr="+probes), ReadyURL: "http://" + probes + "/readyz"})
	}
}

// kustomization is a namespace that Flux keeps as a repository says, with pruning and waiting on.
type kustomization struct{ *repository }

func newKustomization(s *kit.Space) *kustomization {
	r := newRepository(s)
	r.commit("{apiVersion: v1, kind: ConfigMap, metadata: {name: first-commit}}")
	s.Apply(fmt.Sprintf(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: apps},
		spec: {url: %q, ref: {branch: main}, interval: 1s}}`, r.url))
	s.Apply(fmt.Sprintf(`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps},
		spec: {sourceRef: {kind: GitRepository, name: apps}, targetNamespace: %s, prune: true, wait: true, interval: 1h, timeout: %s}}`,
		s.Name, (2 * kit.Patience).Round(time.Second)))
	flux := &kustomization{r}
	flux.await(metav1.ConditionTrue)
	return flux
}

// await waits for Flux's verdict on the newest commit, and returns its message.
func (k *kustomization) await(ready metav1.ConditionStatus) (message string) {
	k.s.T.Helper()
	head := k.git("rev-parse", "HEAD")
	k.s.Eventually(func(g Gomega) {
		text, err := field(k.s, "kustomization/apps", "{.status}")()
		var status struct {
			LastAttemptedRevision string
			Conditions            []metav1.Condition
		}
		g.Expect(yaml.Unmarshal([]byte(text), &status), err).To(Succeed())
		g.Expect(status.LastAttemptedRevision).To(HaveSuffix(head))
		condition := meta.FindStatusCondition(status.Conditions, "Ready")
		g.Expect(condition).To(HaveField("Status", ready))
		message = condition.Message
	}).Should(Succeed())
	return message
}
