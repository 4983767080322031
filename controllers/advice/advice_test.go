package advice

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func TestBudget(t *testing.T) {
	for spec, warns := range map[string]bool{
		`{}`: false,
		`{disruptionBudget: {maxUnavailable: 1}}`:                                                           false,
		`{disruptionBudget: {maxUnavailable: 0}}`:                                                           true,
		`{disruptionBudget: {maxUnavailable: 10%}}`:                                                         false,
		`{disruptionBudget: {minAvailable: 1}}`:                                                             true,
		`{workload: DaemonSet, disruptionBudget: {minAvailable: 1}}`:                                        false,
		`{replicas: 2, disruptionBudget: {minAvailable: 1}}`:                                                false,
		`{replicas: 3, disruptionBudget: {minAvailable: 70%}}`:                                              true,
		`{replicas: 9, autoscaling: {minReplicas: 2, maxReplicas: 9}, disruptionBudget: {minAvailable: 2}}`: true,
	} {
		g, app := NewWithT(t), &appv1.AppService{}
		g.Expect(yaml.UnmarshalStrict([]byte(spec), &app.Spec)).To(Succeed())
		g.Expect(Budget(app) != "").To(Equal(warns), spec)
	}
}

func TestImage(t *testing.T) {
	for image, warns := range map[string]bool{
		"nginx": true, "nginx:latest": true, "registry.example:5000/nginx": true,
		"nginx:1.25": false, "nginx@sha256:abc": false, "nginx:latest@sha256:abc": false,
	} {
		NewWithT(t).Expect(Image(&appv1.AppService{Spec: appv1.AppServiceSpec{Image: image}}) != "").To(Equal(warns), image)
	}
}

func TestCallersThatANetworkProfileShutsOut(t *testing.T) {
	const (
		scraped, routed = "monitoring: {path: /metrics}, ", "route: {parentRefs: [{name: public, namespace: edge}]}, "
		isolated        = "network: {profile: Isolated}"
	)
	for spec, want := range map[string]string{
		isolated:                              "",
		scraped + isolated:                    "Prometheus",
		routed + isolated:                     "{namespace: edge}",
		"ingress: {className: a}," + isolated: "ingress controller",
		"service: {type: LoadBalancer}, port: 80, " + isolated:                        "cidr",
		"rollout: {canary: {steps: [{weight: 5}], checks: [{name: a}]}}, " + isolated: "Prometheus",
		scraped + "network: {profile: Namespace}":                                     "Prometheus",
		routed + "network: {profile: Namespace}":                                      "{namespace: edge}",
		"route: {parentRefs: [{name: a}]}, network: {profile: Namespace}":             "",
		routed + "network: {profile: Isolated, allowFrom: [{app: front}]}":            "{namespace: edge}",
		routed + "network: {profile: Isolated, allowFrom: [{namespace: edge}]}":       "",
		routed + "network: {profile: Isolated, allowFrom: [{ports: [{}]}]}":           "",
		routed + scraped + "network: {profile: Open}":                                 "",
	} {
		g, app := NewWithT(t), &appv1.AppService{}
		g.Expect(yaml.UnmarshalStrict([]byte("{image: 'a:1', "+spec+"}"), &app.Spec)).To(Succeed())
		if want == "" {
			g.Expect(All(app)).To(BeEmpty(), spec)
		} else {
			g.Expect(All(app)).To(ConsistOf(And(ContainSubstring(want), ContainSubstring("spec.network.allowFrom"))), spec)
		}
	}
}

func TestMonitoring(t *testing.T) {
	for spec, warns := range map[string]bool{
		`{port: 80, monitoring: {path: /m}}`:                           false,
		`{port: 80, monitoring: {port: http}}`:                         false,
		`{port: 80, monitoring: {port: 9090}}`:                         true,
		`{port: 80, monitoring: {port: metric}}`:                       true,
		`{service: {ports: [{port: 80}]}, monitoring: {alerts: true}}`: true,
		`{port: 80, monitoring: {port: 9090}, pod: {extraContainers: [{name: a, ports: [{containerPort: 9090}]}]}}`: false,
	} {
		g, app := NewWithT(t), &appv1.AppService{}
		g.Expect(yaml.UnmarshalStrict([]byte(spec), &app.Spec)).To(Succeed())
		g.Expect(Monitoring(app) != "").To(Equal(warns), spec)
	}
}

func TestATaskThatOnlySometimesGetsItsVolume(t *testing.T) {
	const claim = "storage: [{name: data, size: 1, mountPath: /data, accessModes: [ReadWriteOncePod]}], "
	for spec, want := range map[string]OmegaMatcher{
		"hooks: {preDelete: {command: [a]}}":                            ConsistOf(ContainSubstring("spec.hooks.preDelete.omit.volumes")),
		"autoscaling: {external: true}, backup: {save: {command: [a]}}": ConsistOf(ContainSubstring("spec.backup.save.omit.volumes")),
		"backup: {restore: {command: [a]}}":                             BeEmpty(),
		"hooks: {preDeploy: {command: [a]}}":                            BeEmpty(), // It is invalid.
	} {
		g, app := NewWithT(t), &appv1.AppService{}
		g.Expect(yaml.UnmarshalStrict([]byte("{"+claim+spec+"}"), &app.Spec)).To(Succeed())
		g.Expect(Risks(app)).To(want, spec)
	}
}

func TestNamesThatAClassDoesNotGive(t *testing.T) {
	for spec, want := range map[string]string{
		"pod: {extraContainers: [{name: ngnix}]}":                        "container ngnix has no image",
		"processes: [{name: workers, replicas: 2}]":                      "process workers has no image",
		"processes: [{name: a, args: [a], omit: {containers: [ngnix]}}]": "process a omits container ngnix",
	} {
		g, app := NewWithT(t), &appv1.AppService{}
		g.Expect(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &app.Spec)).To(Succeed())
		g.Expect(Names(app)).To(BeEmpty())
		app.Spec.AppServiceClassName = "c"
		g.Expect(Names(app)).To(ConsistOf(HavePrefix(want)))
	}
}
