package integration

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	psaapi "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/tests/cluster"
)

func TestChartLints(t *testing.T) {
	if output, err := helmOnChart(t, "lint", "--strict"); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestChartPassesRestrictedPodSecurity(t *testing.T) {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		t.Fatal(err)
	}
	pod := chartObjects[appsv1.Deployment](t, "Deployment", cluster.Release)[0].Spec.Template
	restricted := psaapi.LevelVersion{Level: psaapi.LevelRestricted, Version: psaapi.LatestVersion()}
	if result := policy.AggregateCheckResults(evaluator.EvaluatePod(restricted, &pod.ObjectMeta, &pod.Spec)); !result.Allowed {
		t.Error(result.ForbiddenDetail())
	}
}

func TestChartGrantsNoWildcards(t *testing.T) {
	for _, kind := range []string{"ClusterRole", "Role"} {
		for _, role := range chartObjects[rbacv1.ClusterRole](t, kind, cluster.Release) {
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
	for _, kind := range []string{"ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Deployment"} {
		first := chartObjects[metav1.PartialObjectMetadata](t, kind, prefix+"1")
		second := chartObjects[metav1.PartialObjectMetadata](t, kind, prefix+"2")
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

// chartObjects renders the chart and returns its objects of one kind, of which there must be some.
func chartObjects[T any](t *testing.T, kind, release string) []T {
	t.Helper()
	output, err := helmOnChart(t, "template", release)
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
