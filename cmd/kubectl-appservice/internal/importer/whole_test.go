package importer

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
)

// importWhole imports the test application, after replacing some of its text.
func importWhole(t *testing.T, options Options, oldNew ...string) *Result {
	t.Helper()
	g := NewWithT(t)
	text, err := os.ReadFile("../../../../tests/integration/testdata/whole.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	objects, err := manifest.Read("app.yaml", strings.NewReader(strings.NewReplacer(oldNew...).Replace(string(text))))
	g.Expect(err).NotTo(HaveOccurred())
	result, err := Import(t.Context(), objects, options)
	g.Expect(result, err).To(HaveField("Unfit", BeEmpty()))
	return result
}

func TestAWholeAppIsImported(t *testing.T) {
	secrets := func(string, string) (map[string][]byte, error) {
		return map[string][]byte{"password": []byte("live")}, nil
	}
	g, result := NewWithT(t), importWhole(t, Options{Rest: true, Secrets: secrets})
	g.Expect(result.Apps).To(HaveExactElements(
		And(HaveField("Name", "shop-web"), HaveField("Spec.ContainerIndex", int32(1)), HaveField("Spec.DisruptionBudget.Name", "front"),
			HaveField("Spec.Ingress.Name", "several"), HaveField("Spec.Route.Rules", HaveLen(2)), HaveField("Spec.ChildAnnotations", BeEmpty())),
		And(HaveField("Name", "shop-db"), HaveField("Spec.Service.Name", "first-db"), HaveField("Spec.Ingress.Name", "shared")),
		And(HaveField("Name", "shop-agent"), HaveField("Spec.WorkloadName", "shop.agent")),
		And(HaveField("Name", "shop-db-cronjob"), HaveField("Spec.WorkloadName", "shop-db")),
	), "%v", result.Remarks)
	g.Expect(result.Apps[0].Spec.Processes).To(HaveExactElements(HaveField("Name", "jobs"), HaveField("WorkloadName", "shop-backup"),
		And(HaveField("Name", "migrate"), HaveField("Hook.Phase", appv1.HookPreDeploy))))
	g.Expect(yaml.Marshal(result.Apps[0].Spec.Processes[0].Omit)).To(MatchYAML(
		"{command: true, containers: [reloader], env: [A, B], envFrom: true, mounts: [/a], podLabels: [tier]}"))

	g.Expect(result.Rest).To(HaveExactElements(HaveField("GetName()", "everyone"), HaveField("GetLabels()", BeEmpty())))
}

func TestARemarkSaysWhatKeptAnObjectApart(t *testing.T) {
	for remark, edit := range map[string][]string{
		"a process cannot have its own containers[0].restartPolicy":   {"args: [work]", "restartPolicy: Always"},
		"Service first-db: it selects a pod that StatefulSet shop-db": {"shop-db-0", "shop-db-1"},
		"PodDisruptionBudget front: it is shared by":                  {"matchLabels: {tier: front}", "matchLabels: {tier: back}"},
		"HTTPRoute shop: an AppService cannot express":                {"[{name: shop, port: 80}]", "[{name: shop, port: 80}, {name: jobs, port: 9000}]"},
		"made anew that lacks spec.volumeMode":                        {"accessModes:", "volumeMode: Block, accessModes:"},
	} {
		NewWithT(t).Expect(importWhole(t, Options{}, edit...).Remarks).To(ContainElement(ContainSubstring(remark)))
	}
}
