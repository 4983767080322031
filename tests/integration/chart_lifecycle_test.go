package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

	older := editedChart(s, filepath.Join("files", "crd.yaml"), func(crd string) string { return strings.Replace(crd, "- appsvc\n", "- older\n", 1) })
	helm("install", cluster.Release, older, "--create-namespace")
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
	t.Parallel()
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

	s.Eventually(func() error {
		_, err := s.TryKubectl("", "delete", appServiceCRD, "--dry-run=server")
		return err
	}).Should(MatchError(ContainSubstring("Forbidden")))
	installed := func() []string {
		left, err := kubectl("get", "--ignore-not-found", "-o", "name")
		s.Expect(err).NotTo(HaveOccurred())
		return strings.Fields(left)
	}
	kept := ConsistOf(HavePrefix("namespace/"), HaveSuffix("/appservices.app.nebula.io"), HaveSuffix("/appserviceclasses.app.nebula.io"),
		ContainSubstring("-protect-crds"), ContainSubstring("-protect-crds"))

	s.Expect(kubectl("delete", "-l", "app.kubernetes.io/name=appservice-operator")).To(ContainSubstring("deployment.apps"))
	s.Expect(installed()).To(kept)

	// The first run also deletes the policy that refuses it, and the API server reads its policies once a second.
	s.Consistently(func(g Gomega) {
		out, _ := kubectl("delete", "--ignore-not-found", "--timeout=10s")
		g.Expect(strings.Count(out, "make uninstall")).To(Equal(2), out)
	}).WithTimeout(3 * time.Second).Should(Succeed())
	s.Expect(installed()).To(kept)
	s.Expect(kit.Get[*appv1.AppService](s, "web").DeletionTimestamp).To(BeNil())

	uninstall := func() (string, error) {
		program, err := cluster.Program(t.Context(), "kubectl")
		s.Expect(err).NotTo(HaveOccurred())
		command := exec.CommandContext(t.Context(), kit.Tool(t, "make"), "-C", cluster.Root(), "uninstall", "KUBECTL="+program)
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "KUBECONFIG=" + s.Env.Kubeconfig}
		out, err := command.CombinedOutput()
		return string(out), err
	}
	out, err := uninstall()
	s.Expect(err).To(HaveOccurred())
	s.Expect(out).To(ContainSubstring(s.Name + "/web"))
	kit.Delete[*appv1.AppService](s, "web")
	for range 2 {
		out, err = uninstall()
		s.Expect(err).NotTo(HaveOccurred(), out)
	}
	s.Expect(installed()).To(ConsistOf(HavePrefix("namespace/")))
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

// editedChart copies the chart, and edits one file of the copy.
func editedChart(s *kit.Space, file string, edit func(string) string) string {
	s.T.Helper()
	chart := s.T.TempDir()
	s.Expect(os.CopyFS(chart, os.DirFS(filepath.Join(cluster.Root(), "deploy", "chart")))).To(Succeed())
	text, err := os.ReadFile(filepath.Join(chart, file))
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(os.WriteFile(filepath.Join(chart, file), []byte(edit(string(text))), 0o644)).To(Succeed())
	return chart
}
