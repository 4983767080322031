package class

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

func classWith(t *testing.T, spec string) *appv1.AppServiceClass {
	t.Helper()
	class := &appv1.AppServiceClass{}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("spec: {"+spec+"}"), class)).To(Succeed())
	return class
}

const role = "apiVersion: rbac.authorization.k8s.io/v1, kind: Role"

func TestAFaultOfAPlatformIsNamedWithItsPath(t *testing.T) {
	for spec, fault := range map[string]string{
		"parameters: [{name: a}], defaults: {childLabels: {a: $(params.a), $(app.name): b}}, companions: [{" + role + ", metadata: {name: $(app.name), namespace: $(app.namespace)}}]": "",

		"defaults: {childLabels: {a: $(app.nme)}}":                           `spec.defaults.childLabels.a: Invalid value: "$(app.nme)": is no placeholder: use one of $(app.imageRef), $(app.imageTag), $(app.name), $(app.namespace)`,
		"options: [{name: o, defaults: {args: [$(params.b)]}}]":              "spec.options[o].defaults.args[0]: Invalid value",
		"defaults: {args: [$(param.a)]}":                                     "is no placeholder",
		"defaults: {args: [$( app.name )]}":                                  "is no placeholder",
		"parameters: [{name: b, default: $(params.a)}, {name: a}]":           "spec.parameters[b].default",
		"parameters: [{name: a}], defaults: {childLabels: {$(params.a): a}}": "a key can have only $(app.name)",

		"options: [{name: o, defaults: {readinesProbe: {}}}]":             "spec.options[o].defaults.readinesProbe: unknown field",
		"options: [{name: o, defaults: {pod: {volumes: [{nme: a}]}}}]":    "spec.options[o].defaults.pod.volumes[0].nme: unknown field",
		"options: [{name: o, defaults: {image: a}}]":                      "spec.options[o].defaults.image: unknown field",
		"options: [{name: o, processDefaults: {replicas: two}}]":          "spec.options[o].processDefaults.replicas",
		"options: [{name: o, defaults: {imagePullPolicy: Sometimes}}]":    `supported values: "Always"`,
		"options: [{name: o, defaults: {service: {type: LoadBalancer}}}]": "spec.options[o].defaults.service: Forbidden: a class never exposes an app",
		"processDefaults: {pod: {labels: {app.nebula.io/a: b}}}":          "spec.processDefaults.pod.labels",

		"companions: [{" + role + ", metadata: {name: a, namespace: kube-system}}]":                          "spec.companions[0].metadata.namespace: Forbidden: a companion lives in its app's namespace: remove it",
		"parameters: [{name: a}], companions: [{" + role + ", metadata: {name: a, namespace: $(params.a)}}]": "metadata.namespace",
		"options: [{name: o, companions: [{apiVersion: v1, kind: Namespace, metadata: {name: a}}]}]":         "spec.options[o].companions[0].kind: Forbidden: a Namespace has no namespace",
		"companions: [{" + role + "}]":                    "spec.companions[0].metadata.name",
		"companions: [{kind: Role, metadata: {name: a}}]": "spec.companions[0].apiVersion",
		"parameters: [{name: a}], companions: [{apiVersion: v1, kind: $(params.a), metadata: {name: a}}]":                     "spec.companions[0].kind",
		"companions: [{" + role + ", metadata: {name: a, finalizers: [a]}}]":                                                  `unknown field "metadata.finalizers"`,
		"companions: [{" + role + ", metadata: {name: a, labels: {a: 1}}}]":                                                   "all as text",
		"companions: [{" + role + ", metadata: {name: a}}, {" + role + ", metadata: {name: a}}]":                              "spec.companions[1].metadata.name: Forbidden: an earlier Role has this name",
		"companions: [{apiVersion: app.nebula.io/v1, kind: AppService, metadata: {name: a}, spec: {appServiceClassName: a}}]": "without end",
	} {
		err := Validate(classWith(t, spec), func(kind schema.GroupVersionKind) bool { return kind.Kind == "Namespace" })
		if fault == "" {
			NewWithT(t).Expect(err).NotTo(HaveOccurred(), spec)
		} else {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(fault)), spec)
		}
	}
}

func TestARevisionHoldsAllButTheRollout(t *testing.T) {
	g, seen := NewWithT(t), map[string]bool{}
	for _, spec := range []string{"", "processDefaults: {replicas: 2}", "parameters: [{name: a}]", "options: [{name: a}]", "companions: [{" + role + ", big: 10000000}]"} {
		class := classWith(t, spec)
		revision := RevisionOf(class.Spec)
		g.Expect(seen).NotTo(HaveKey(revision.ID), spec)
		seen[revision.ID], class.Spec.Rollout = true, &appv1.ClassRollout{Paused: true}
		g.Expect(RevisionOf(class.Spec)).To(Equal(revision))
		g.Expect(RevisionOf(*revision.Spec())).To(Equal(revision))
	}
}

func TestAPinThatATeamHasWrittenGivesNoOneCompanionsOrCode(t *testing.T) {
	g, class := NewWithT(t), classWith(t, "companions: [{"+role+", metadata: {name: a}}]")
	for _, spec := range []string{"companions: [{" + role + ", metadata: {name: admin}}]", "defaults: {pod: {initContainers: [{name: a}]}}"} {
		forged := RevisionOf(classWith(t, spec).Spec)
		d := Decide(class, nil, []Member{{App: &appv1.AppService{}, Pin: Pin{Revision: forged}}}, "", now)
		g.Expect(d.Good).NotTo(Equal(forged))
		g.Expect(d.HasCompanionsOf(forged)).To(Equal(forged.Extras == ""))
	}
}

func TestNothingInAPinsDefaultsPassesForACompanion(t *testing.T) {
	const companions = `{"companions":[{"kind":"Role"}]}`
	for _, defaults := range []string{"{}" + companions, "{}\x00" + companions, companions, `{}{"defaults":null}`} {
		spec := Revision{ID: object.ShortHash([]byte(defaults)), JSON: defaults}.Spec()
		NewWithT(t).Expect(spec).To(Or(BeNil(), And(HaveField("Companions", BeEmpty()), HaveField("Defaults", Not(BeNil())))), defaults)
	}
}

func TestAnAppTakesTheRevisionThatItsParametersFit(t *testing.T) {
	good, target := RevisionOf(appv1.AppServiceClassSpec{}), RevisionOf(classWith(t, "parameters: [{name: team}]").Spec)
	for name, c := range map[string]struct {
		pinned       Revision
		gives, halts bool
		want         Revision
	}{
		"it has failed for want of one, and gives it": {target, true, true, target},
		"it gives one ahead of its turn":              {good, true, false, target},
		"not in a halt":                               {good, true, true, good},
		"a new app gives one":                         {Revision{}, true, false, target},
		"it gives none":                               {target, false, true, good},
	} {
		app := &appv1.AppService{}
		if c.gives {
			app.Spec.ClassParameters = map[string]string{"team": "a"}
		}
		next := Next(app, Pin{Revision: c.pinned, Code: "old"}, "new", State{Good: good, Target: target, Halted: c.halts}, false)
		NewWithT(t).Expect(next.Revision).To(Equal(c.want), name)
	}
}
