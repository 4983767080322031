package resolve

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// filled returns an app, with the managedFields that the API server would give it, under a class.
func filled(t *testing.T, spec, class string) *appv1.AppService {
	t.Helper()
	g, app, defaults := NewWithT(t), newApp(t, spec), &appv1.ClassDefaults{}
	g.Expect(yaml.UnmarshalStrict([]byte("{"+class+"}"), defaults)).To(Succeed())
	var document map[string]any
	g.Expect(yaml.Unmarshal([]byte("spec: {"+spec+"}"), &document)).To(Succeed())
	app.ManagedFields = []metav1.ManagedFieldsEntry{ownership.Entry("user", document)}

	stored, given := app.DeepCopy(), defaults.DeepCopy()
	result := Resolve(app, &appv1.AppServiceClassSpec{Defaults: defaults}).AppService
	g.Expect(app).To(Equal(stored), "the stored app was edited")
	g.Expect(defaults).To(Equal(given), "the class was edited")
	return result
}

func TestAClassFillsWhatAnAppLeavesOut(t *testing.T) {
	const (
		canary    = "rollout: {canary: {steps: [{weight: 10}]}, strategy: {type: RollingUpdate}}"
		claim     = "storage: [{name: a, size: 1}]"
		exposure  = "ingress: {className: a, tlsSecretName: b}, route: {parentRefs: [{name: a}]}, monitoring: {path: /a, alerts: true}"
		placement = "pod: {nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {podAffinity: {}}, priorityClassName: a}"
		budget    = "disruptionBudget: {maxUnavailable: 1}"
		memory    = "resources: {limits: {memory: 1Gi}}"
	)
	for name, c := range map[string]struct{ app, class, want string }{
		"an empty class":  {"port: 80", "", "port: 80"},
		"maps by key":     {"pod: {labels: {a: own}}, childLabels: {c: own}", "pod: {labels: {a: x, b: x}}, childLabels: {c: x, d: x}", "pod: {labels: {a: own, b: x}}, childLabels: {c: own, d: x}"},
		"env keeps order": {"env: [{name: C}, {name: A, value: $(C)}]", "env: [{name: A, value: x}, {name: B}]", "env: [{name: B}, {name: C}, {name: A, value: $(C)}]"},
		"resources":       {"resources: {requests: {cpu: 2}}", "resources: {requests: {cpu: 1, memory: 1}, limits: {memory: 2}}", "resources: {requests: {cpu: 2, memory: 1}, limits: {memory: 2}}"},
		"pull Secrets":    {"pod: {imagePullSecrets: [{name: b}]}", "pod: {imagePullSecrets: [{name: a}, {name: b}]}", "pod: {imagePullSecrets: [{name: a}, {name: b}]}"},
		"security": {
			"securityContext: {readOnlyRootFilesystem: false, capabilities: {add: [A]}}", "securityContext: {readOnlyRootFilesystem: true, runAsUser: 1, capabilities: {drop: [ALL]}}",
			"securityContext: {readOnlyRootFilesystem: false, runAsUser: 1, capabilities: {add: [A], drop: [ALL]}}",
		},
		"the app's pod beats the class's container": {"pod: {securityContext: {runAsUser: 5}}", "securityContext: {runAsUser: 1, runAsGroup: 1}", "pod: {securityContext: {runAsUser: 5}}, securityContext: {runAsGroup: 1}"},
		"a profile is one value": {
			"pod: {securityContext: {seccompProfile: {type: RuntimeDefault}}}", "pod: {securityContext: {seccompProfile: {type: Localhost, localhostProfile: a}}}",
			"pod: {securityContext: {seccompProfile: {type: RuntimeDefault}}}",
		},
		"placement":             {"", placement, placement},
		"placement of its own":  {"pod: {nodeSelector: {c: d}, tolerations: [{key: c}]}", placement, "pod: {nodeSelector: {a: b, c: d}, tolerations: [{key: c}], affinity: {podAffinity: {}}, priorityClassName: a}"},
		"no placement":          {"pod: {nodeSelector: {}, tolerations: [], affinity: {}, priorityClassName: ''}", placement, "pod: {affinity: {}}"},
		"true":                  {"rollout: {minReadySeconds: 1}", "rollout: {autoRollback: true, rollbackWindow: 2}", "rollout: {minReadySeconds: 1, autoRollback: true, rollbackWindow: 2}"},
		"a delay for traffic":   {"", "rollout: {trafficDelaySeconds: 20}", "rollout: {trafficDelaySeconds: 20}"},
		"an explicit false":     {"rollout: {autoRollback: false, rollbackWindow: 0}", "rollout: {autoRollback: true, rollbackWindow: 2}", "rollout: {}"},
		"nothing is exposed":    {"port: 80", exposure, "port: 80"},
		"nor by an empty block": {"ingress: {}, route: {}, monitoring: {}", exposure, "ingress: {}, route: {}, monitoring: {}"},
		"what the app exposes": {
			"ingress: {hosts: [a]}, extraIngresses: [{name: b, rules: [{host: b}]}], route: {hostnames: [a]}, monitoring: {port: 1, alerts: false}", exposure,
			`ingress: {hosts: [a], className: a, tlsSecretName: b}, extraIngresses: [{name: b, className: a, rules: [{host: b}]}],
  route: {hostnames: [a], parentRefs: [{name: a}]}, monitoring: {port: 1, path: /a}`,
		},
		"a network profile":       {"network: {allowTo: [{app: db}]}", "network: {profile: Isolated, allowFrom: [{app: a}]}", "network: {profile: Isolated, allowFrom: [{app: a}], allowTo: [{app: db}]}"},
		"an open network":         {"network: {profile: Open}", "network: {profile: Isolated, allowFrom: [{app: a}]}", "network: {profile: Open}"},
		"a budget":                {"", budget, budget},
		"a budget of its own":     {"disruptionBudget: {minAvailable: 1}", budget, "disruptionBudget: {minAvailable: 1}"},
		"no budget for a CronJob": {"cronJob: {schedule: '@daily'}", budget, "cronJob: {schedule: '@daily'}"},
		"a canary":                {"", canary, canary},
		"no canary on a claim":    {claim, canary, claim + ", rollout: {}"},
		"no canary for a set":     {"workload: StatefulSet", canary, "workload: StatefulSet, rollout: {}"},
		"no canary by Recreate":   {"rollout: {strategy: {type: Recreate}}", canary, "rollout: {strategy: {type: Recreate}}"},
		"no canary by blueGreen":  {"rollout: {blueGreen: {}}", canary, "rollout: {blueGreen: {}, strategy: {type: RollingUpdate}}"},
		"processes and tasks": {
			"processes: [{name: a}, {name: b, resources: {requests: {cpu: 1}}}], hooks: {preDeploy: {resources: {requests: {cpu: 1}}}}", memory,
			memory + `, processes: [{name: a}, {name: b, resources: {requests: {cpu: 1}, limits: {memory: 1Gi}}}],
  hooks: {preDeploy: {resources: {requests: {cpu: 1}, limits: {memory: 1Gi}}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(object.Encode(filled(t, c.app, c.class).Spec)).To(MatchJSON(object.Encode(newApp(t, c.want).Spec)))
		})
	}
}

func TestWhatAClassCouldGiveIsCheckedOnceItIsFilledIn(t *testing.T) {
	const gateway = "route: {parentRefs: [{name: a}]}"
	for _, c := range []struct{ app, class, fault string }{
		{"port: 80, route: {hostnames: [a]}", gateway, ""},
		{"port: 80, route: {hostnames: [a]}", "", "spec.route.parentRefs: name a Gateway"},
		{"route: {hostnames: [a]}", gateway, "spec.route: process main has no Service"},
		{"network: {allowFrom: [{app: a}]}", "network: {profile: Isolated}", ""},
		{"network: {allowFrom: [{app: a}]}", "", "spec.network.profile: allowFrom and allowTo are exceptions"},
		{"resources: {requests: {memory: 2Gi}}", "resources: {limits: {memory: 1Gi}}", "spec.resources: with class standard, the request of memory (2Gi) is over its limit (1Gi)"},
		{"processes: [{name: a, omit: {env: [GONE]}}]", "", ""},
		{"port: 80, route: {paths: [/]}, extraServices: [{name: shop-stable}]", gateway + ", rollout: {canary: {steps: [{weight: 1}]}}", "needs the name shop-stable"},
	} {
		if err := Resolve(filled(t, "appServiceClassName: standard, "+c.app, c.class), nil).Invalid; c.fault == "" {
			NewWithT(t).Expect(err).NotTo(HaveOccurred(), c.app)
		} else {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.fault)), c.app)
		}
	}
}

func TestAClassSpreadsEachProcessByItsOwnPods(t *testing.T) {
	app := Resolve(filled(t, "appServiceClassName: standard, processes: [{name: a}]", "pod: {topologySpreadConstraints: [{topologyKey: zone}]}"), nil)
	NewWithT(t).Expect(app.Processes, app.Invalid).To(HaveLen(2))
	for _, p := range app.Processes {
		NewWithT(t).Expect(p.Pod.TopologySpreadConstraints).To(ConsistOf(HaveField("LabelSelector.MatchLabels", p.Selector)))
	}
}

func TestAMergedSpecIsHeldToTheCRD(t *testing.T) {
	for _, c := range []struct{ app, class, fault string }{
		{"ingress: {hosts: [a]}", "port: 80", ""},
		{"ingress: {hosts: [a]}", "", "spec.ingress: with class c, needs a Service to lead to"},
		{"autoscaling: {minReplicas: 3}", "autoscaling: {maxReplicas: 2}", "spec.autoscaling.minReplicas: with class c, is over maxReplicas"},
		{"hooks: {preDeploy: {timeoutSeconds: 9}}", "", "spec.hooks.preDeploy: with class c, give a command"},
		{"port: 1", "ports: [{name: rails, containerPort: 1}], livenessProbe: {tcpSocket: {port: rails}}", "spec.ports: a probe of class c needs a port named rails"},
		{"port: 1", "args: [$(app.home)]", ""},
		{"containerName: proxy", "pod: {extraContainers: [{name: proxy}]}", "one has the main container's name"},
		{"port: 80", "extraServices: [{name: $(app.name)_a}]", "spec.extraServices[0].name: with class c,"},
		{"selectorLabels: {a: own}, monitoring: {alerts: true}", "pod: {labels: {a: b}}, monitoring: {path: /a}", ""},
		{"processes: [{name: a, omit: {containers: [gone], volumes: [gone]}}]", "", ""},
	} {
		class := &appv1.AppServiceClassSpec{}
		NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("defaults: {"+c.class+"}"), class)).To(Succeed())
		if err := Resolve(newApp(t, "appServiceClassName: c, "+c.app), class).Invalid; c.fault == "" {
			NewWithT(t).Expect(err).NotTo(HaveOccurred(), c.app)
		} else {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.fault)), c.app)
		}
	}
}
