package render

import (
	"reflect"
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

func newApp(t *testing.T, spec string) *appv1.AppService {
	t.Helper()
	app := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "uid"}}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(spec), &app.Spec)).To(Succeed())
	return app
}

func released(stored *appv1.AppService) input {
	app := resolve.Resolve(stored, nil)
	return input{App: app, Plan: release.Released(app, revision.Of(app, preserved.Values{}, revision.Config{}))}
}

func toYAML(t *testing.T, value any) string {
	t.Helper()
	out, err := yaml.Marshal(value)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(out)
}

func TestEveryContainerAndPodFieldIsCarriedOrExplained(t *testing.T) {
	notCarried := map[string]string{
		"Container.Name":                   "is containerName",
		"Container.Image":                  "is image",
		"PodSpec.Containers":               "are the main container and pod.extraContainers",
		"PodSpec.EphemeralContainers":      "cannot be in a template",
		"PodSpec.RestartPolicy":            "is Always in every Deployment",
		"PodSpec.ActiveDeadlineSeconds":    "is refused in a Deployment",
		"PodSpec.DeprecatedServiceAccount": "follows serviceAccountName",
	}
	app := newApp(t, "{image: a, defaults: None}")
	filler := randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).Funcs(
		func(b *bool, _ randfill.Continue) { *b = true },
		func(s *string, c randfill.Continue) { *s = "a" + c.String(5) },
		func(*metav1.ObjectMeta, randfill.Continue) {})
	filler.Fill(&app.Spec.Container)
	filler.Fill(&app.Spec.Pod)
	pod := object.Convert[corev1.PodSpec](revision.PodSpec(resolve.Resolve(app, nil).Main()))

	for given, rendered := range map[any]any{&app.Spec.Container: pod.Containers[0], app.Spec.Pod: *pod} {
		for field, value := range reflect.ValueOf(rendered).Fields() {
			name := reflect.TypeOf(rendered).Name() + "." + field.Name
			source := reflect.ValueOf(given).Elem().FieldByName(field.Name)
			if _, explained := notCarried[name]; explained == source.IsValid() {
				t.Errorf("%s must be either in the API or in notCarried", name)
			} else if !explained && toYAML(t, source.Interface()) != toYAML(t, value.Interface()) {
				t.Errorf("%s is not carried through as given", name)
			}
		}
	}
}

func TestADefaultNeverMakesAValidSpecInvalid(t *testing.T) {
	const port = "image: a, port: 80, "
	for spec, want := range map[string]struct {
		strategy     string
		probe, sleep bool
	}{
		port:                    {"{type: RollingUpdate, rollingUpdate: {maxUnavailable: 0}}", true, true},
		port + "defaults: None": {"null", false, false},
		"image: a":              {"null", false, false},
		"image: a, ports: [{containerPort: 53, protocol: UDP}]":                 {"null", false, false},
		port + `rollout: {strategy: {rollingUpdate: {maxSurge: "0%"}}}`:         {`{type: RollingUpdate, rollingUpdate: {maxSurge: "0%"}}`, true, true},
		port + "rollout: {strategy: {rollingUpdate: {maxSurge: 2}}}":            {"{type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}", true, true},
		port + "pod: {terminationGracePeriodSeconds: 5}, rollout: {}":           {"{type: RollingUpdate, rollingUpdate: {maxUnavailable: 0}}", true, false},
		port + "storage: [{name: a, size: 1}]":                                  {"{type: Recreate}", true, true},
		port + "storage: [{name: a, size: 1}], defaults: None":                  {"null", false, false},
		"image: a, storage: [{name: a, size: 1, accessModes: [ReadWriteMany]}]": {"null", false, false},
	} {
		g, app := NewWithT(t), newApp(t, "{"+spec+"}")
		rendered := workloads(released(app))[0].(*appsv1ac.DeploymentApplyConfiguration).Spec
		g.Expect(toYAML(t, rendered.Strategy)).To(MatchYAML(want.strategy), spec)
		g.Expect(rendered.Template.Spec.Containers[0].ReadinessProbe != nil).To(Equal(want.probe), spec)
		g.Expect(rendered.Template.Spec.Containers[0].Lifecycle != nil).To(Equal(want.sleep), spec)
	}
}

func TestATaskMayJoinTheAppsPodsAndFollowsItsClaim(t *testing.T) {
	app := newApp(t, `{image: a, backup: {schedule: "@daily", save: {command: [a]}}, pod: {
		volumes: [{name: v, persistentVolumeClaim: {claimName: theirs}}],
		affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
			{topologyKey: own, labelSelector: {matchLabels: {app: web}}}, {topologyKey: other, labelSelector: {matchLabels: {app: db}}}]}}}}`)
	affinity := object.Convert[batchv1.CronJob](backups(released(app))[0]).Spec.JobTemplate.Spec.Template.Spec.Affinity
	g := NewWithT(t)
	g.Expect(affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution).To(ConsistOf(HaveField("TopologyKey", corev1.LabelHostname)))
	g.Expect(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution).To(ConsistOf(
		HaveField("TopologyKey", "other"), HaveField("TopologyKey", corev1.LabelOSStable)))
}
