package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

const appServiceCRD = "crd/appservices.app.nebula.io"

func TestChartUpgradesAndReinstallsAroundItsApps(t *testing.T) {
	s := emptyCluster(t)
	s.Expect(s.Env.InstallOptionalCRDs(t.Context())).To(Succeed())
	helm := func(args ...string) {
		t.Helper()
		_, err := s.Env.Helm(t.Context(), append(args, "--namespace", cluster.Namespace)...)
		s.Expect(err).NotTo(HaveOccurred())
	}
	shortNames := func() string { return s.Kubectl("get", appServiceCRD, "-o", "jsonpath={.spec.names.shortNames[*]}") }
	certificates := func() string {
		out, err := s.Env.Kubectl(t.Context(), "", "get", "secrets,mutatingwebhookconfigurations,validatingwebhookconfigurations",
			"--namespace", cluster.Namespace, "-l", "app.kubernetes.io/name=appservice-operator",
			"-o", `jsonpath={.items[*].data.ca\.crt} {.items[*].webhooks[*].clientConfig.caBundle}`)
		s.Expect(err).NotTo(HaveOccurred())
		return out
	}

	helm("install", cluster.Release, chartWithOlderCRD(s), "--create-namespace")
	s.Expect(shortNames()).To(Equal("older"))
	s.Eventually(s.TryApplyAs).WithArguments("user", kit.Manifest("web", web)).Should(Succeed())
	app := kit.Get[*appv1.AppService](s, "web")

	s.Expect(s.Env.InstallChart(t.Context(), everyChartFeature)).To(Succeed())
	s.Expect(shortNames()).To(Equal("appsvc"))
	issued := certificates()
	s.Expect(strings.Fields(issued)).To(And(HaveLen(3), HaveEach(strings.Fields(issued)[0])))

	s.Expect(s.Env.InstallChart(t.Context(), everyChartFeature, "--set=image.tag=next")).To(Succeed())
	s.Expect(certificates()).To(Equal(issued))

	helm("uninstall", cluster.Release)
	s.Expect(strings.Fields(certificates())).To(BeEmpty())
	s.Expect(s.Env.InstallChart(t.Context())).To(Succeed())
	s.Expect(kit.Get[*appv1.AppService](s, "web")).To(Equal(app))
}

func TestChartWebhooksThatAreDownBlockNoDeletion(t *testing.T) {
	s := kit.Start(t, cluster.Options{Bare: true}).NewSpace(t)
	s.App("web", web)
	s.Kubectl("patch", "appservice/web", "--type=merge", "-p", `{"metadata": {"finalizers": ["example.com/hold"]}}`)

	// Without their Service, every call to them fails.
	for _, kind := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"} {
		configuration := chartObjects[unstructured.Unstructured](t, kind, cluster.Release, "--set=webhook.enabled=true,webhook.failurePolicy=Fail")[0]
		s.Expect(s.Env.Client.Create(t.Context(), &configuration)).To(Succeed())
	}
	s.Eventually(func() error {
		_, err := s.TryKubectl("", "patch", "appservice/web", "--dry-run=server", "--type=merge", "-p", `{"spec": {"replicas": 3}}`)
		return err
	}).Should(MatchError(ContainSubstring("failed calling webhook")))

	s.Kubectl("label", "appservice/web", "team=shop")
	s.Kubectl("delete", "appservice/web", "--wait=false")
	s.Kubectl("patch", "appservice/web", "--type=merge", "-p", `{"metadata": {"finalizers": null}, "spec": {"deletionPolicy": "Orphan"}}`)
	kit.Gone[*appv1.AppService](s, "web")
}

func TestInstallManifestRunsTheOperatorAndLeavesApps(t *testing.T) {
	s := emptyCluster(t)
	kubectl := func(args ...string) (string, error) {
		return s.Env.Kubectl(t.Context(), "", append(args, "-f", filepath.Join(cluster.Root(), "deploy", "install.yaml"))...)
	}
	for range 2 {
		s.Expect(kubectl("apply", "--server-side")).NotTo(ContainSubstring("Warning"))
	}
	s.Eventually(s.TryApplyAs).WithArguments("user", kit.Manifest("web", web)).Should(Succeed())
	running := s.Env.StartOperatorFor(t, installedArgs(s)...)
	kit.Appears[*appsv1.Deployment](s, "web")
	s.Expect(running.Stop()).To(Succeed())

	s.Expect(kubectl("delete", "-l", "app.kubernetes.io/name=appservice-operator")).To(ContainSubstring("deployment.apps"))
	left, err := kubectl("get", "--ignore-not-found", "-o", "name")
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(strings.Fields(left)).To(ConsistOf(HavePrefix("namespace/"), HaveSuffix("/appservices.app.nebula.io"), HaveSuffix("/appserviceclasses.app.nebula.io")))
	s.Expect(kit.Get[*appv1.AppService](s, "web").DeletionTimestamp).To(BeNil())
}

// emptyCluster returns a namespace in a bare cluster where nothing is installed.
func emptyCluster(t *testing.T) *kit.Space {
	t.Helper()
	g := NewWithT(t)
	c, err := cluster.Start(t.Context(), cluster.Options{Bare: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(c.Stop()).To(Succeed()) })
	own, err := kit.NewEnv(c)
	g.Expect(err).NotTo(HaveOccurred())
	return own.NewSpace(t)
}

// chartWithOlderCRD copies the chart, and gives the copy's CRD the short name "older".
func chartWithOlderCRD(s *kit.Space) string {
	s.T.Helper()
	chart := s.T.TempDir()
	s.Expect(os.CopyFS(chart, os.DirFS(filepath.Join(cluster.Root(), "deploy", "chart")))).To(Succeed())
	path := filepath.Join(chart, "files", "crd.yaml")
	crd, err := os.ReadFile(path)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(os.WriteFile(path, []byte(strings.Replace(string(crd), "- appsvc\n", "- older\n", 1)), 0o644)).To(Succeed())
	return chart
}
