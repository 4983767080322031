package importer

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
	"nebula.io/appservice-operator/tests/kit"
)

// TestEachImageOfAPublicChartIsOneApp checks that the apps made of a chart name each image once, and render the chart's
// own pod templates.
func TestEachImageOfAPublicChartIsOneApp(t *testing.T) {
	for _, file := range kit.Corpus(t, "charts/*.yaml") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			expectJoined(t, string(text), importWithRest(t, string(text)))
		})
	}
}

func importWithRest(t *testing.T, text string) *Result {
	t.Helper()
	g := NewWithT(t)
	objects, err := manifest.Read("app.yaml", strings.NewReader(text))
	g.Expect(err).NotTo(HaveOccurred())
	noCluster := func(string, string) (map[string][]byte, error) { return nil, errors.New("no cluster") }
	result, err := Import(t.Context(), objects, Options{Rest: true, Secrets: noCluster})
	g.Expect(result, err).To(HaveField("Unfit", BeEmpty()))
	return result
}

func restNames(result *Result) string {
	var names []string
	for _, plain := range result.Rest {
		names = append(names, plain.GetName())
	}
	return strings.Join(names, " ")
}

// expectJoined checks the printed apps of one release: the Deployments and CronJobs of an image
// are in one app, which names it once, and every workload has the pods and the selector that it had.
func expectJoined(t *testing.T, text string, result *Result) {
	t.Helper()
	g, sources := NewWithT(t), map[object.Ref]client.Object{}
	objects, err := manifest.Read("app.yaml", strings.NewReader(text))
	g.Expect(err).NotTo(HaveOccurred())
	var live []client.Object
	for _, from := range objects {
		if workload.DriverFor(from.Kind) != nil {
			typed := kinds.New(from.GroupVersionKind())
			g.Expect(from.Decode(typed)).To(Succeed())
			sources[object.LiveRef(typed)], live = typed, append(live, typed)
		}
	}
	appOf := map[string]string{}
	for _, app := range result.Apps {
		printed := object.Encode(Short(app))
		g.Expect(strings.Count(string(printed), `"image":"`+app.Spec.Image+`"`)).To(Equal(1), "the image of %s", app.Name)
		admitted, err := schema.Admit(t.Context(), printed)
		g.Expect(err).NotTo(HaveOccurred())
		children, err := renderAdopting(admitted, live...)
		g.Expect(err).NotTo(HaveOccurred())
		for ref, child := range children {
			from := sources[ref]
			if delete(sources, ref); from == nil {
				continue
			}
			if ref.Kind == "Deployment" || ref.Kind == "CronJob" {
				appOf[app.Spec.Image] = cmp.Or(appOf[app.Spec.Image], app.Name)
				g.Expect(appOf).To(HaveKeyWithValue(app.Spec.Image, app.Name), "%s", ref)
			}
			got := kinds.New(from.GetObjectKind().GroupVersionKind())
			g.Expect(manifest.Object{JSON: object.Encode(child)}.Decode(got)).To(Succeed())
			undefaultWorkload(from)
			undefaultWorkload(got)
			before, after := workload.Of(from), workload.Of(got)
			maps.DeleteFunc(after.Template.Labels, func(key, _ string) bool {
				return ref.Kind == "CronJob" && before.Template.Labels[key] == "" && (key == appv1.LabelApp || strings.HasPrefix(key, operatorPrefix))
			})
			before.Template.Name, before.Template.Namespace = "", ""
			g.Expect(object.Encode(after.Template)).To(MatchJSON(object.Encode(before.Template)), "%s", ref)
			g.Expect(after.Selector).To(Equal(before.Selector), "%s", ref)
		}
	}
	g.Expect(sources).To(BeEmpty())
}
