package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/tests/kit"
)

// madeByHooks are the Secrets that each chart's hook Job would create on a real node.
var madeByHooks = map[string]string{"argocd.yaml": "argocd-redis", "ingress-nginx.yaml": "ingress-nginx-admission"}

// TestPublicChartsMoveInWhole moves in each rendered chart, without its cluster-scoped objects. Every workload,
// autoscaler and Ingress must end up controlled by an AppService, and no pod, claim, Service or Ingress may change.
func TestPublicChartsMoveInWhole(t *testing.T) {
	t.Parallel()
	for _, file := range kit.Corpus(t, "charts/*.yaml") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			s := parallel(t)
			manifests, hookJobs := inOwnNamespace(s, file)
			if secret, found := madeByHooks[filepath.Base(file)]; found {
				s.Kubectl("create", "secret", "generic", secret, "--from-literal=auth=example")
			}
			applyText(s, manifests)
			before := settled(s)

			imported := s.TryPlugin(manifests+hookJobs, "import", "-f", "-")
			s.Expect(imported.Code).To(BeZero(), imported.Remarks)
			applyText(s, imported.Out)
			expectMovedWhole(s, before)

			if filepath.Base(file) == "chatwoot.yaml" {
				kit.Edit(s, "chatwoot-web", func(app *appv1.AppService) { app.Spec.Image = "chatwoot:next" })
				for _, name := range []string{"chatwoot-web", "chatwoot-worker"} {
					kit.Until(s, name, func(g Gomega, d *appsv1.Deployment) { g.Expect(mainContainer(d).Image).To(Equal("chatwoot:next")) })
				}
				s.Await("chatwoot-web", appv1.ReasonRolledOut)
			}
		})
	}
}

// inOwnNamespace returns a chart without what would reach other tests, such as a webhook that
// nothing answers, and apart from it the hook Jobs, which do nothing on simulated nodes.
func inOwnNamespace(s *kit.Space, file string) (manifests, hookJobs string) {
	text, err := os.ReadFile(file)
	s.Expect(err).NotTo(HaveOccurred())
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		plain := &unstructured.Unstructured{}
		s.Expect(yaml.Unmarshal([]byte(document), &plain.Object)).To(Succeed())
		if plain.GetKind() == "" {
			continue
		}
		namespaced, err := env.Client.IsObjectNamespaced(plain)
		s.Expect(err).NotTo(HaveOccurred())
		if plain.SetNamespace(""); plain.GetKind() == "Job" {
			hookJobs += "---\n" + string(object.Encode(plain)) + "\n"
		} else if namespaced {
			manifests += "---\n" + string(object.Encode(plain)) + "\n"
		}
	}
	return manifests, hookJobs
}

// settled waits until every workload has all its pods, and returns what a move must not change.
func settled(s *kit.Space) []any {
	s.T.Helper()
	for _, autoscaler := range kit.List(s, &autoscalingv2.HorizontalPodAutoscalerList{}).Items {
		kit.Until(s, autoscaler.Spec.ScaleTargetRef.Name, func(g Gomega, d *appsv1.Deployment) {
			g.Expect(*d.Spec.Replicas).To(BeNumerically(">=", *autoscaler.Spec.MinReplicas))
		})
	}
	s.Kubectl("rollout", "status", "deployment,statefulset,daemonset", "--timeout="+kit.Patience.String())
	return unmoved(s)
}

func unmoved(s *kit.Space) []any {
	claims, ingresses := map[types.UID]string{}, map[types.UID]networkingv1.IngressSpec{}
	for _, claim := range kit.List(s, &corev1.PersistentVolumeClaimList{}).Items {
		claims[claim.UID] = claim.Spec.VolumeName
	}
	for _, ingress := range kit.List(s, &networkingv1.IngressList{}).Items {
		ingresses[ingress.UID] = ingress.Spec
	}
	// A hook that comes with the move adds a pod of its own.
	noHook, err := labels.Parse("!" + appv1.LabelTask)
	s.Expect(err).NotTo(HaveOccurred())
	return append(running(s, client.MatchingLabelsSelector{Selector: noHook}), claims, ingresses, len(kit.List(s, &appsv1.ControllerRevisionList{}).Items))
}

func expectMovedWhole(s *kit.Space, before []any) {
	s.T.Helper()
	for _, app := range kit.List(s, &appv1.AppServiceList{}).Items {
		kit.Until(s, app.Name, func(g Gomega, app *appv1.AppService) {
			g.Expect(kit.Is(app, appv1.ConditionReady)).To(BeTrue(), app.Status.Message)
		})
	}
	owners := s.Kubectl("get", "deployments,statefulsets,daemonsets,cronjobs,ingresses,httproutes,hpa", "-o",
		`jsonpath={range .items[*]}{.kind}/{.metadata.name}:{.metadata.ownerReferences[?(@.controller==true)].kind} {end}`)
	s.Expect(strings.Fields(owners)).To(HaveEach(HaveSuffix(":AppService")))
	s.Expect(unmoved(s)).To(BeComparableTo(before))
}

func wholeApp(s *kit.Space) string {
	manifests, err := os.ReadFile("testdata/whole.yaml")
	s.Expect(err).NotTo(HaveOccurred())
	return string(manifests)
}

func TestAWholeAppMovesInFromTheCluster(t *testing.T) {
	s := parallel(t)
	manifests, _, _ := strings.Cut(wholeApp(s), "# Helm's hooks")
	applyText(s, manifests)
	before, rest := settled(s), filepath.Join(t.TempDir(), "rest.yaml")
	apps := s.Plugin("import", "--all", "--rest", rest)
	s.Expect(strings.Count(apps, "kind: AppService")).To(Equal(strings.Count(s.TryPlugin(manifests, "import", "-f", "-").Out, "kind: AppService")))
	applyText(s, apps)
	expectMovedWhole(s, before)
	s.Expect(os.ReadFile(rest)).To(And(ContainSubstring("kind: Secret"), Not(ContainSubstring("uid:")), Not(ContainSubstring("kind: Pod\n"))))
	s.Kubectl("apply", "-f", rest)
	s.Expect(unmoved(s)).To(BeComparableTo(before))
}

// TestTheWayOutOfHelmDeletesOnlyItsRecords follows the steps for Helm in docs/moving.md, with real Helm.
func TestTheWayOutOfHelmDeletesOnlyItsRecords(t *testing.T) {
	s := parallel(t)
	chart := t.TempDir()
	s.Expect(os.Mkdir(filepath.Join(chart, "templates"), 0o755)).To(Succeed())
	s.Expect(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o644)).To(Succeed())
	s.Expect(os.WriteFile(filepath.Join(chart, "templates", "all.yaml"), []byte(wholeApp(s)), 0o644)).To(Succeed())
	helm := func(args ...string) string {
		out, err := env.Helm(t.Context(), append(args, "--namespace", s.Name)...)
		s.Expect(err).NotTo(HaveOccurred())
		return out
	}
	everything := func() string {
		return s.Kubectl("get", "deploy,sts,ds,cj,svc,ing,pdb,secret,pvc", "-l", "owner!=helm", "-o", "jsonpath={.items[*].metadata.uid}")
	}
	helm("install", "shop", chart)
	before, objects, rest := settled(s), everything(), filepath.Join(t.TempDir(), "rest.yaml")

	imported := s.TryPlugin(helm("get", "manifest", "shop")+helm("get", "hooks", "shop"), "import", "-f", "-", "--rest", rest)
	s.Expect(imported.Code).To(BeZero(), imported.Remarks)
	s.Expect(imported.Remarks).To(ContainSubstring("kubectl delete secret -l owner=helm,name=RELEASE"))
	s.Expect(imported.Out).NotTo(ContainSubstring("helm.sh"))
	applyText(s, imported.Out)
	expectMovedWhole(s, before)
	s.Kubectl("delete", "secret", "-l", "owner=helm,name=shop")
	s.Expect(helm("list", "--short")).To(BeEmpty())

	s.Expect(os.Stat(rest)).To(HaveField("Mode()", os.FileMode(0o600)))
	s.Kubectl("apply", "-f", rest)
	s.Consistently(func() []any { return unmoved(s) }).Should(BeComparableTo(before))
	s.Expect(everything()).To(Equal(objects))
}
