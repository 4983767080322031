package integration

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	psaapi "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/tests/cluster"
)

// everyChartFeature makes the chart render each of its templates.
const everyChartFeature = "--set=replicas=2,metrics.enabled=true,webhook.enabled=true,webhook.defaults.resources.requests.cpu=10m," +
	"prometheus.url=https://prometheus:9090,prometheus.ca.configMapName=ca,prometheus.token.secretName=login," +
	"selfHealing.enabled=true," + chartMonitoring

func TestChartLints(t *testing.T) {
	for _, values := range []string{"--set=replicas=1", everyChartFeature} {
		if output, err := helmOnChart(t, "lint", "--strict", values); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
}

func TestChartPassesRestrictedPodSecurity(t *testing.T) {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		t.Fatal(err)
	}
	pod := chartObjects[appsv1.Deployment](t, "Deployment", cluster.Release, everyChartFeature)[0].Spec.Template
	restricted := psaapi.LevelVersion{Level: psaapi.LevelRestricted, Version: psaapi.LatestVersion()}
	if result := policy.AggregateCheckResults(evaluator.EvaluatePod(restricted, &pod.ObjectMeta, &pod.Spec)); !result.Allowed {
		t.Error(result.ForbiddenDetail())
	}
}

func TestChartGrantsNoWildcards(t *testing.T) {
	for _, kind := range []string{"ClusterRole", "Role"} {
		for _, role := range chartObjects[rbacv1.ClusterRole](t, kind, cluster.Release, everyChartFeature) {
			for _, rule := range role.Rules {
				if slices.Contains(slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs), "*") {
					t.Errorf("%s %s grants %+v", kind, role.Name, rule)
				}
			}
		}
	}
}

// Helm allows release names of 53 characters, and the chart adds to them.
func TestChartNamesFitTheLongestReleaseName(t *testing.T) {
	prefix := strings.Repeat("a", 37) + "-" + strings.Repeat("a", 14)
	for _, kind := range []string{"ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Deployment", "Service", "Secret"} {
		first := chartObjects[metav1.PartialObjectMetadata](t, kind, prefix+"1", everyChartFeature)
		second := chartObjects[metav1.PartialObjectMetadata](t, kind, prefix+"2", everyChartFeature)
		for i, object := range first {
			if problems := validation.IsDNS1123Label(object.Name); len(problems) > 0 {
				t.Errorf("%s %s: %v", kind, object.Name, problems)
			}
			if object.Name == second[i].Name {
				t.Errorf("two releases share the %s %s", kind, object.Name)
			}
		}
	}
}

func TestChartRefusesReplicasWithoutLeaderElection(t *testing.T) {
	output, err := helmOnChart(t, "template", "--set=replicas=2,leaderElection.enabled=false")
	if err == nil || !strings.Contains(output, "leaderElection.enabled=true") {
		t.Errorf("got %v, want a refusal that names the value:\n%s", err, output)
	}
}

func TestChartServiceNamesSuitAnyReleaseName(t *testing.T) {
	for _, release := range []string{"a.b", "1a"} {
		for _, service := range chartObjects[metav1.PartialObjectMetadata](t, "Service", release, everyChartFeature) {
			if problems := validation.IsDNS1035Label(service.Name); len(problems) > 0 {
				t.Errorf("%s: %v", service.Name, problems)
			}
		}
	}
}

func TestChartRefusesBadValuesByName(t *testing.T) {
	for values, name := range map[string]string{
		"replicaCount=2":                             "replicaCount",
		"metrics.alerts.enabled=true":                "needs metrics.enabled",
		"metrics.serviceMonitor.interval=often":      "interval",
		"metrics.dashboard.label=x":                  "label",
		"replicas=two":                               "replicas",
		"webhook.enable=true":                        "enable",
		"webhook.enabled=yes":                        "enabled",
		"webhook.failurePolicy=fail":                 "failurePolicy",
		"webhook.defaults.resources.limits.cpu=much": "cpu",
		"resources.limits.memroy=1Gi":                "memroy",
		"imagePullSecrets={login}":                   "imagePullSecrets",
		"watchNamespaces=shop":                       "watchNamespaces",
		"watchNamespaces={Shop}":                     "watchNamespaces",
		"tolerations[0].efect=NoSchedule":            "efect",
		"metrics.enabled=true,metrics.port=8081":     "metrics.port",
		`podLabels.app\.kubernetes\.io/name=x`:       "podLabels",
	} {
		if output, err := helmOnChart(t, "template", "--set="+values); err == nil || !strings.Contains(output, name) {
			t.Errorf("%s: got %v, want a refusal that names %s:\n%.500s", values, err, name, output)
		}
	}
}

func TestChartPlacesTheOperator(t *testing.T) {
	pod := chartObjects[appsv1.Deployment](t, "Deployment", cluster.Release, "--set=nodeSelector.pool=system,tolerations[0].key=system",
		"--set=priorityClassName=high,imagePullSecrets[0].name=login,extraArgs={--workers=2},replicas=2")[0].Spec.Template.Spec
	NewWithT(t).Expect(pod).To(And(
		HaveField("NodeSelector", HaveKeyWithValue("pool", "system")),
		HaveField("Tolerations", ConsistOf(HaveField("Key", "system"))),
		HaveField("PriorityClassName", "high"),
		HaveField("ImagePullSecrets", ConsistOf(HaveField("Name", "login"))),
		HaveField("TopologySpreadConstraints", HaveLen(1)),
		HaveField("Containers", ConsistOf(HaveField("Args", ContainElement("--workers=2")))),
	))
}

// Helm 4 applies server-side, and would conflict with cert-manager over a caBundle.
func TestChartLeavesTheCABundleToCertManager(t *testing.T) {
	output, err := helmOnChart(t, "template", "--set=webhook.enabled=true,webhook.certManager.enabled=true,crd.install=false")
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred(), output)
	g.Expect(strings.Count(output, "cert-manager.io/inject-ca-from: default/release-name-appservice-operator\n")).To(Equal(2))
	g.Expect(output).To(And(ContainSubstring("\nkind: Certificate\n"), ContainSubstring("\nkind: Issuer\n")))
	g.Expect(output).NotTo(Or(ContainSubstring("caBundle"), ContainSubstring("\nkind: Secret\n")))
}

// chartObjects renders the chart and returns its objects of one kind, of which there must be some.
func chartObjects[T any](t *testing.T, kind, release string, helmArgs ...string) []T {
	t.Helper()
	output, err := helmOnChart(t, append([]string{"template", release}, helmArgs...)...)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var objects []T
	for document := range strings.SplitSeq(output, "\n---\n") {
		if !strings.Contains(document, "\nkind: "+kind+"\n") {
			continue
		}
		var object T
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		objects = append(objects, object)
	}
	if len(objects) == 0 {
		t.Fatalf("the chart has no %s", kind)
	}
	return objects
}

// helmOnChart runs a Helm command that needs no cluster, with none of the caller's settings.
func helmOnChart(t *testing.T, args ...string) (string, error) {
	t.Helper()
	helm, err := cluster.Program(t.Context(), "helm")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), helm, append(args, filepath.Join(cluster.Root(), "deploy", "chart"))...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	output, err := cmd.CombinedOutput()
	return string(output), err
}
