package integration

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// Each refusal names the field and the rule.
var refusedSpecs = map[string][2]string{
	`port: 80`:                   {"spec.image", "Required"},
	`image: ""`:                  {"spec.image", "must name an image"},
	`image: "nginx 1.25"`:        {"spec.image", "no spaces"},
	`image: a, port: 0`:          {"spec.port", "greater than or equal to 1"},
	`image: a, port: 70000`:      {"spec.port", "less than or equal to 65535"},
	`image: a, replicas: 0`:      {"spec.replicas", "stopped"},
	`image: a, replicas: -1`:     {"spec.replicas", "at least 1"},
	`image: a, replicas: 1.0e10`: {"spec.replicas", "2147483647"},
	`image: a, defaults: V9`:     {"spec.defaults", `"V1", "None"`},

	// Duplicates, which would make the apply of a child fail.
	`image: a, env: [{name: A}, {name: A}]`:                                                            {".spec.env", "duplicate"},
	`image: a, ports: [{containerPort: 1}, {containerPort: 1, protocol: TCP}]`:                         {".spec.ports", "duplicate"},
	`image: a, ports: [{name: a, containerPort: 1}, {name: a, containerPort: 2}]`:                      {"spec.ports", "rename one"},
	`image: a, volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /a}]`:                     {".spec.volumeMounts", "duplicate"},
	`image: a, volumeMounts: [{name: a, mountPath: /a}], configFiles: [{path: /a, content: a}]`:        {"spec.configFiles", "use each path once"},
	`image: a, volumeMounts: [{name: a, mountPath: /a}], storage: [{name: b, size: 1, mountPath: /a}]`: {"spec.storage", "use each path once"},
	`image: a, pod: {volumes: [{name: a}]}, storage: [{name: a, size: 1}]`:                             {"spec.storage", "remove it there"},
	`image: a, pod: {extraContainers: [{name: web}]}`:                                                  {"spec.pod.extraContainers", "rename it"},
	`image: a, pod: {extraContainers: [{name: a}], initContainers: [{name: a}]}`:                       {"spec.pod.extraContainers", "rename one"},
	`image: a, port: 1, extraServices: [{name: web}]`:                                                  {"spec.extraServices", "rename it"},

	// Values that a generated schema admits, but that Go cannot decode or use.
	`image: a, resources: {limits: {cpu: "1e1.5"}}`:                     {"spec.resources.limits.cpu", "such_as_500m"},
	`image: a, resources: {limits: {cpu: "1e999999999999"}}`:            {"spec.resources.limits.cpu", "such_as_500m"},
	`image: a, resources: {limits: {cpu: -0.5}}`:                        {"spec.resources.limits.cpu", "greater than or equal to 0"},
	`image: a, resources: {limits: {cpu: 1.0e+300}}`:                    {"spec.resources.limits.cpu", "less than"},
	`image: a, resources: {limits: {cpu: true}}`:                        {"spec.resources.limits.cpu", "must not"},
	`image: a, resources: {limits: {cpu: {}}}`:                          {"spec.resources.limits.cpu", "at least 1"},
	`image: a, resources: {limits: {cpu: {a: 1}}}`:                      {"spec.resources.limits.cpu", "at most 0"},
	`image: a, resources: {limits: {cpu: []}}`:                          {"spec.resources.limits.cpu", "at least 1"},
	`image: a, resources: {limits: {cpu: [1]}}`:                         {"spec.resources.limits.cpu", "at most 0"},
	`image: a, pod: {volumes: [{name: a, emptyDir: {sizeLimit: 1GB}}]}`: {"emptyDir.sizeLimit", "such_as_500m"},
	`image: a, livenessProbe: {tcpSocket: {port: 99999999999}}`:         {"spec.livenessProbe.tcpSocket.port", "less than"},
	`image: a, livenessProbe: {periodSeconds: 99999999999}`:             {"spec.livenessProbe.periodSeconds", "less than"},

	`image: a, service: {ports: [{name: a, port: 1}, {name: a, port: 2}]}`:                                 {"spec.service.ports", "rename one"},
	`image: a, service: {type: NodePort, ports: []}`:                                                       {"spec.service.ports", "at least 1"},
	`image: a, service: {clusterIP: none}`:                                                                 {"spec.service.clusterIP", "None_or_an_IP"},
	`image: a, selectorLabels: {a: "b c"}`:                                                                 {"spec.selectorLabels.a", "a_label_value"},
	`image: a, disruptionBudget: {maxUnavailable: abc}`:                                                    {"spec.disruptionBudget.maxUnavailable", "percentage"},
	`image: a, storage: [{name: a, size: 0}]`:                                                              {"spec.storage[0].size", "over 0"},
	`image: a, rollout: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}}`:                    {"spec.rollout.strategy", "raise one"},
	`image: a, rollout: {canary: {steps: [{weight: -1}]}}`:                                                 {"steps[0].weight", "greater than or equal to 0"},
	`image: a, rollout: {canary: {steps: [{weight: 101}]}}`:                                                {"steps[0].weight", "less than or equal to 100"},
	`image: a, rollout: {canary: {steps: [{weight: 50}, {weight: 10}]}}`:                                   {"spec.rollout.canary.steps", "rising order"},
	`image: a, rollout: {canary: {steps: [{weight: 1, hold: 1d}]}}`:                                        {"steps[0].hold", "such_as_90s"},
	`image: a, rollout: {blueGreen: {checks: [{name: a, max: 1}]}}`:                                        {"checks[0]", "give a metric"},
	`image: a, rollout: {blueGreen: {checks: [{name: a, max: 1, query: a, metric: a}]}}`:                   {"checks[0].metric", "not both"},
	`image: a, rollout: {blueGreen: {checks: [{name: a, max: 1, query: a, minRequests: 1}]}}`:              {"checks[0].minRequests", "only a metric"},
	`image: a, rollout: {blueGreen: {checks: [{name: a, max: 1, query: a, ignoreBelow: 1}]}}`:              {"checks[0].ignoreBelow", "give that too"},
	`image: a, rollout: {canary: {steps: [{weight: 0}], header: {name: "a b", value: c}}}`:                 {"header.name", "an_HTTP_header_name"},
	`image: a, rollout: {canary: {steps: [{weight: 1}], checks: [{name: a, query: a}]}}`:                   {"checks[0]", "give min, max or both"},
	`image: a, rollout: {canary: {steps: [{weight: 1}], checks: [{name: a, query: a, min: 2, max: 0.5}]}}`: {"checks[0]", "swap them"},
	`image: a, rollout: {canary: {steps: [{weight: 1}]}}, storage: [{name: a, size: 1}]`:                   {"spec.rollout.canary", "ReadWriteOnce"},
	`image: a, hooks: {preDeploy: {timeoutSeconds: 1}}`:                                                    {"spec.hooks.preDeploy", "give a command"},
	`image: a, dependsOn: [{name: web}]`:                                                                   {"spec.dependsOn", "itself"},
	`image: a, backup: {schedule: daily, save: {image: a}}`:                                                {"spec.backup.schedule", "five cron fields"},
	`image: a, backup: {schedule: "@daily"}`:                                                               {"spec.backup", "give both"},
	`image: a, selfHealing: {for: 1m}`:                                                                     {"spec.selfHealing.checks", "at least one"},
	`image: a, monitoring: {path: /metrics}`:                                                               {"spec.monitoring", "set spec.port"},
	`image: a, autoscaling: {maxReplicas: 2}, verticalAutoscaling: {mode: Apply}`:                          {"spec.verticalAutoscaling.mode", "use Recommend"},
	`image: a, autoscaling: {maxReplicas: 2, targetMemoryUtilization: 50}, verticalAutoscaling: {mode: Apply, controlledResources: [memory]}`: {
		"spec.verticalAutoscaling.mode", "same resource"},
	`image: a, port: 1, ports: [{containerPort: 2}]`:                                {"spec.port", "not both"},
	`image: a, ports: [{containerPort: 70000}]`:                                     {"spec.ports", "from 1 to 65535"},
	`image: a, ports: [{containerPort: 1, protocol: tcp}]`:                          {"spec.ports[0].protocol", `"TCP"`},
	`image: a, pod: {labels: {app: other}}`:                                         {"spec.pod.labels", "set spec.selectorLabels"},
	`image: a, selectorLabels: {a: b}, pod: {labels: {a: c}}`:                       {"spec.pod.labels", "remove it here"},
	`image: a, pod: {labels: {app.nebula.io/track: canary}}`:                        {"spec.pod.labels", "another prefix"},
	`image: a, route: {parentRefs: [{name: a}]}`:                                    {"spec.route", "set spec.port"},
	`image: a, port: 1, route: {hostnames: [a.example]}`:                            {"spec.route.parentRefs", "name a Gateway"},
	`image: a, port: 1, service: {enabled: false}, ingress: {paths: [/]}`:           {"spec.ingress", "leave the Service enabled"},
	`image: a, port: 1, ingress: {hosts: ["https://a.example"]}`:                    {"spec.ingress.hosts[0]", "lower_case_host"},
	`image: a, port: 1, service: {type: NodePort, clusterIP: None}`:                 {"spec.service.clusterIP", "remove type or clusterIP"},
	`image: a, service: {ports: [{port: 1}, {port: 2}]}`:                            {"spec.service.ports", "a name for each"},
	`image: a, autoscaling: {minReplicas: 3, maxReplicas: 2}`:                       {"spec.autoscaling.minReplicas", "raise maxReplicas"},
	`image: a, autoscaling: {minReplicas: 3}`:                                       {"spec.autoscaling.maxReplicas", "is required"},
	`image: a, autoscaling: {external: true, maxReplicas: 2}`:                       {"spec.autoscaling.external", "remove"},
	`image: a, disruptionBudget: {minAvailable: 1, maxUnavailable: 1}`:              {"spec.disruptionBudget", "not both"},
	`image: a, network: {allowFrom: [{app: a}]}`:                                    {"spec.network.profile", "Namespace or Isolated"},
	`image: a, network: {profile: Isolated, allowTo: [{}]}`:                         {"spec.network.allowTo[0]", "give an app"},
	`image: a, network: {profile: Isolated, allowTo: [{cidr: 10.0.0.1}]}`:           {"spec.network.allowTo[0].cidr", "cidr"},
	`image: a, configFiles: [{path: a.conf, content: a}]`:                           {"spec.configFiles[0].path", "absolute path"},
	`image: a, rollout: {strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}`: {"spec.rollout.strategy", "remove one"},
}

func TestBadSpecsAreRefused(t *testing.T) {
	s := parallel(t)
	for spec, want := range refusedSpecs {
		if err := s.TryApplyAs("user", kit.Manifest("web", spec)); err == nil ||
			!strings.Contains(err.Error(), want[0]) || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%s\n\twant a refusal with %q, got: %v", spec, want, err)
		}
	}
}

func TestAQuantityIsWrittenAsOnADeployment(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web+`, resources: {requests: {cpu: 0.25, memory: 1000000}, limits: {cpu: "1.5", memory: 1Gi}}`)
	s.Expect(s.Kubectl("get", "deployment/web", "-o", "jsonpath={..resources}")).To(
		Equal(`{"limits":{"cpu":"1500m","memory":"1Gi"},"requests":{"cpu":"250m","memory":"1M"}}`))
}

func TestANameIsRefusedWithTheRuleOrWorks(t *testing.T) {
	s := parallel(t)
	for _, name := range []string{"a.b", "1a", strings.Repeat("a", 64)} {
		_, err := s.TryKubectl(kit.Manifest(name, web), "apply", "-f", "-")
		s.Expect(err).To(MatchError(ContainSubstring("metadata.name also names the Service: use at most 63")), name)
	}
	s.ReadyApp(strings.Repeat("a", 63), s.EveryFeature())
}

func TestTheCRDCanBeAppliedAndExplainsItself(t *testing.T) {
	s := parallel(t)
	s.Kubectl("apply", "--server-side", "--dry-run=server", "-f", filepath.Join(cluster.Root(), "deploy/chart/files/crd.yaml"))
	s.Eventually(s.TryKubectl).WithArguments("", "explain", "appservice.spec.port").Should(ContainSubstring("listens on"))
}
