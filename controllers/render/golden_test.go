package render_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/traffic"
)

var (
	update = flag.Bool("update", false, "rewrite the golden files")
	noon   = time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
)

// goldenCase renders testdata/<spec>.spec.yaml, in a state of the cluster and of the release.
type goldenCase struct {
	spec   string
	live   object.Set
	plan   release.Plan
	record *record.Record
	// render stands in for the record and the children.
	render func(resolve.App, preserved.Values) object.Config
}

// goldenCases are named after their files, testdata/<name>.golden.yaml.
func goldenCases(t *testing.T) map[string]goldenCase {
	t.Helper()
	previous := revisionOf(decode[corev1ac.PodTemplateSpecApplyConfiguration](t, `{
		metadata: {labels: {app: web, app.nebula.io/track: stable}},
		spec: {containers: [{name: web, image: "shop:1", ports: [{name: http, containerPort: 80, protocol: TCP}]}]}}`))
	released := object.NewSet(
		decode[appsv1.Deployment](t, `{metadata: {name: web}, spec: {replicas: 4, selector: {matchLabels: {app: web, app.nebula.io/track: stable}}}}`),
		decode[corev1.Service](t, `{metadata: {name: web-stable}, spec: {ports: [{name: http, port: 80, targetPort: http}]}}`))
	withCanary := object.NewSet(decode[appsv1.Deployment](t, `{metadata: {name: web-canary}, spec: {replicas: 1, template: {metadata: {labels: {app.nebula.io/track: canary}}}}}`))
	maps.Copy(withCanary, released)
	adopted := object.NewSet(
		decode[appsv1.Deployment](t, `{metadata: {name: web}, spec: {replicas: 7, selector: {matchLabels: {component: shop}},
			template: {spec: {containers: [{name: server, ports: [{containerPort: 80}]}]}}}}`),
		decode[corev1.Service](t, `{metadata: {name: web}, spec: {ports: [{port: 80, targetPort: 80}]}}`))
	target, job := record.Target{ID: "0123456789", Attempt: 1, Started: noon}, &release.Hook{Job: "web-predeploy-0123456789", Task: appv1.TaskPreDeploy}

	return map[string]goldenCase{
		"minimal":     {spec: "minimal"},
		"no-defaults": {spec: "no-defaults"},
		"processes":   {spec: "processes"},
		"statefulset": {spec: "statefulset"},
		"daemonset":   {spec: "daemonset"},
		"worker":      {spec: "worker"},
		"everything":  {spec: "everything"},
		"backup":      {spec: "backup"},
		"monitoring":  {spec: "monitoring"},
		"exposure":    {spec: "exposure"},
		"adopted":     {spec: "adopted", live: adopted},
		"first-hook": {spec: "release", plan: release.Plan{ScaledToZero: true, Job: job}, record: &record.Record{
			Stage: record.PreDeploy, Target: target, Job: record.Job{Name: job.Job},
		}},
		"later-hook": {spec: "release", live: released, plan: release.Plan{Stable: &previous, Job: job}},
		"canary":     {spec: "release", live: withCanary, plan: release.Plan{Stable: &previous, Canary: &release.Canary{Replicas: 1, Weight: 10}}},
		"aborted":    {spec: "release", live: withCanary, plan: release.Plan{Stable: &previous, EndCanary: true}},
		"pre-delete": {spec: "release", live: released, render: func(app resolve.App, kept preserved.Values) object.Config {
			return render.PreDeleteJob(app, kept, "web-predelete")
		}},
		"isolated-pod": {spec: "everything", render: func(app resolve.App, kept preserved.Values) object.Config {
			return render.Isolation(app, kept, "web-1", map[string]string{"app": "web", "team": "a"}, noon)
		}},
	}
}

func revisionOf(template *revision.Template) revision.Revision {
	templates := revision.Templates{resolve.MainProcess: template}
	return revision.Revision{ID: templates.Hash(), Contents: revision.Contents{Templates: templates}}
}

// childrenUnder renders an app under a Plan, to which it adds the processes and the target.
func childrenUnder(stored *appv1.AppService, plan release.Plan, live object.Set) ([]object.Config, traffic.Routing) {
	app := resolve.Resolve(stored, nil)
	snap := snapshot.New(app, live, noon)
	plan.Processes, plan.Target = app.Processes, new(revision.Of(app, snap.Preserved, revision.Config{}))
	if len(revision.AppRefs(app)) > 0 {
		plan.Target.Marks[resolve.MainProcess] = revision.Marks{Baseline: "hash", Hash: "hash"}
	}
	routing := traffic.Plan(app, plan, snap, snapshot.Signals{})
	return append(render.Prerequisites(app, snap.Preserved), render.Objects(app, plan, routing, snap.Preserved)...), routing
}

func (c goldenCase) objects(t *testing.T) []object.Config {
	t.Helper()
	app := &appv1.AppService{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "uid"},
		Spec:       *decode[appv1.AppServiceSpec](t, read(t, "testdata/"+c.spec+".spec.yaml")),
	}
	resolved := resolve.Resolve(app, nil)
	kept := preserved.From(resolved, c.live, "", time.Time{})
	if c.render != nil {
		return []object.Config{c.render(resolved, kept)}
	}
	children, _ := childrenUnder(app, c.plan, c.live)
	return append(render.Record(resolved, c.record, kept), children...)
}

// A difference in a pod template restarts every such app when the operator is upgraded.
func TestGoldenFiles(t *testing.T) {
	for name, c := range goldenCases(t) {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var documents []string
			for _, config := range c.objects(t) {
				document, err := yaml.Marshal(config)
				g.Expect(err).NotTo(HaveOccurred())
				documents = append(documents, string(document))
			}
			got, golden := strings.Join(documents, "---\n"), "testdata/"+name+".golden.yaml"
			if *update {
				g.Expect(os.WriteFile(golden, []byte(got), 0o644)).To(Succeed())
			}
			g.Expect(got).To(BeComparableTo(read(t, golden)))
		})
	}
}

func TestEveryKindOfChildHasAGoldenFile(t *testing.T) {
	var all strings.Builder
	for name := range goldenCases(t) {
		all.WriteString(read(t, "testdata/"+name+".golden.yaml"))
	}
	for _, kind := range kinds.Children {
		if !strings.Contains(all.String(), "\nkind: "+kind.Kind+"\n") {
			t.Errorf("no golden file holds a %s: add a case to goldenCases, and run this package's tests with -update", kind.Kind)
		}
	}
}

func TestEveryFileOfTestdataBelongsToACase(t *testing.T) {
	var used []string
	for name, c := range goldenCases(t) {
		used = append(used, "testdata/"+name+".golden.yaml", "testdata/"+c.spec+".spec.yaml")
	}
	NewWithT(t).Expect(filepath.Glob("testdata/*.yaml")).To(HaveEach(BeElementOf(used)))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(content)
}

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(text), value)).To(Succeed())
	return value
}
