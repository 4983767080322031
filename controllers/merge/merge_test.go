package merge

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

func parse[T any](t *testing.T, inside string) *T {
	t.Helper()
	parsed := new(T)
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+inside+"}"), parsed)).To(Succeed(), inside)
	return parsed
}

// applied returns an app as the API server stores it after an apply.
func applied(t *testing.T, spec string) *appv1.AppService {
	t.Helper()
	app := parse[appv1.AppService](t, "metadata: {name: shop, namespace: team}, spec: {"+spec+"}")
	app.ManagedFields = []metav1.ManagedFieldsEntry{ownership.Entry("user", *parse[map[string]any](t, "spec: {"+spec+"}"))}
	return app
}

func merged(t *testing.T, spec, classSpec string) Merged {
	t.Helper()
	app, class := applied(t, spec), parse[appv1.AppServiceClassSpec](t, classSpec)
	stored, given := app.DeepCopy(), class.DeepCopy()
	result := Of(app, class)
	NewWithT(t).Expect(app).To(Equal(stored), "the stored app was edited")
	NewWithT(t).Expect(class).To(Equal(given), "the class was edited")
	return result
}

func TestAnAppIsLaidOverItsClass(t *testing.T) {
	const (
		probe   = "livenessProbe: {httpGet: {port: 1}, periodSeconds: 2}"
		proxy   = "pod: {extraContainers: [{name: proxy, image: p, resources: {limits: {cpu: 1}}}]}"
		migrate = "hooks: {preDeploy: {command: [a], args: [b]}}"
		secret  = "envFrom: [{secretRef: {name: a}}]"
		http    = "{name: http, containerPort: 80, protocol: TCP}"
		metrics = "{name: metrics, containerPort: 9, protocol: TCP}"
		daily   = "cronJob: {schedule: '@daily'}"
	)
	for name, c := range map[string]struct{ app, defaults, want string }{
		"a probe":                         {"", probe, probe},
		"a probe is replaced whole":       {"livenessProbe: {exec: {command: [a]}}", probe, "livenessProbe: {exec: {command: [a]}}"},
		"an empty probe is none":          {"livenessProbe: {}", probe, ""},
		"a volume is replaced whole":      {"pod: {volumes: [{name: a, secret: {}}]}", "pod: {volumes: [{name: a, emptyDir: {}}, {name: b}]}", "pod: {volumes: [{name: a, secret: {}}, {name: b}]}"},
		"a sidecar is merged":             {"pod: {extraContainers: [{name: proxy, resources: {limits: {memory: 1}}}]}", proxy, "pod: {extraContainers: [{name: proxy, image: p, resources: {limits: {cpu: 1, memory: 1}}}]}"},
		"the class's init runs first":     {"pod: {initContainers: [{name: b}]}", "pod: {initContainers: [{name: a}]}", "pod: {initContainers: [{name: a}, {name: b}]}"},
		"a file keeps its containers":     {"configFiles: [{path: /a, content: own}]", "configFiles: [{path: /a, content: x, containers: [p]}]", "configFiles: [{path: /a, content: own, containers: [p]}]"},
		"args go with their command":      {"command: [own], hooks: {preDeploy: {command: [own]}}", "command: [a], args: [b], " + migrate, "command: [own], hooks: {preDeploy: {command: [own]}}"},
		"a hook is merged":                {"hooks: {preDeploy: {timeoutSeconds: 9}}", migrate, "hooks: {preDeploy: {command: [a], args: [b], timeoutSeconds: 9}}"},
		"empty hooks are none":            {"hooks: {}", migrate, ""},
		"half a hook makes none":          {"", "hooks: {preDeploy: {timeoutSeconds: 9}}", "hooks: {}"},
		"envFrom adds up":                 {"envFrom: [{configMapRef: {name: b}}]", secret, "envFrom: [{secretRef: {name: a}}, {configMapRef: {name: b}}]"},
		"an empty envFrom is none":        {"envFrom: []", secret, ""},
		"port replaces http":              {"port: 80", "ports: [{name: http, containerPort: 1}, " + metrics + "]", "ports: [" + http + ", " + metrics + "]"},
		"http stays first":                {"ports: [" + metrics + "]", "port: 80", "ports: [" + http + ", " + metrics + "]"},
		"autoscaling is merged":           {"autoscaling: {minReplicas: 3}", "autoscaling: {minReplicas: 2, maxReplicas: 9}", "autoscaling: {minReplicas: 3, maxReplicas: 9}"},
		"an external autoscaler":          {"autoscaling: {external: true}", "autoscaling: {maxReplicas: 9}", "autoscaling: {external: true}"},
		"no autoscaler for a daemon":      {"workload: DaemonSet", "autoscaling: {maxReplicas: 9}, replicas: 3", "workload: DaemonSet"},
		"an identity of the app's":        {"pod: {serviceAccountName: a}", "serviceAccount: {create: true}", "pod: {serviceAccountName: a}"},
		"no app waits for itself":         {"", "dependsOn: [{name: shop}, {name: db}]", "dependsOn: [{name: db}]"},
		"a schedule has no sidecar":       {daily, "port: 80, configFiles: [{path: /a, content: a, containers: [proxy]}], " + probe + ", " + proxy, daily + ", pod: {}"},
		"no canary on its claim":          {"", "storage: [{name: a, size: 1}], rollout: {canary: {steps: [{weight: 1}]}}", "storage: [{name: a, size: 1}], rollout: {}"},
		"hosts are for those who ask":     {"", "ingress: {hosts: [a]}, route: {hostnames: [a]}", ""},
		"hosts":                           {"ingress: {paths: [/]}, route: {paths: [/]}", "ingress: {hosts: [a]}, route: {hostnames: [a]}", "ingress: {paths: [/], hosts: [a]}, route: {paths: [/], hostnames: [a]}"},
		"hosts of its own":                {"ingress: {hosts: [b]}, route: {hostnames: [b]}", "ingress: {hosts: [a]}, route: {hostnames: [a]}", "ingress: {hosts: [b]}, route: {hostnames: [b]}"},
		"access modes of its own":         {"storage: [{name: a, size: 1, accessModes: [ReadWriteMany]}]", "storage: [{name: a, size: 1, accessModes: [ReadWriteOnce]}]", "storage: [{name: a, size: 1, accessModes: [ReadWriteMany]}]"},
		"a claim in place of a volume":    {"storage: [{name: a, size: 1}]", "pod: {volumes: [{name: a}, {name: b}]}", "storage: [{name: a, size: 1}], pod: {volumes: [{name: b}]}"},
		"a variable in place of a Secret": {"env: [{name: A}]", "generatedSecrets: [{name: a, env: A}]", "env: [{name: A}], generatedSecrets: [{name: a}]"},
		"a process's own security": {
			"processes: [{name: a, securityContext: {runAsUser: 1}, pod: {securityContext: {fsGroup: 1}}}]", "securityContext: {privileged: false}, pod: {securityContext: {runAsNonRoot: true}}",
			`securityContext: {privileged: false}, pod: {securityContext: {runAsNonRoot: true}},
  processes: [{name: a, securityContext: {runAsUser: 1, privileged: false}, pod: {securityContext: {fsGroup: 1, runAsNonRoot: true}}}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := merged(t, c.app, "defaults: {"+c.defaults+"}")
			NewWithT(t).Expect(object.Encode(got.App.Spec), got.Faults.ToAggregate()).To(MatchJSON(object.Encode(applied(t, c.want).Spec)))
		})
	}
}

func TestOptionsAndProcessDefaults(t *testing.T) {
	const options = `defaults: {rollout: {autoRollback: true}, env: [{name: A, value: class}]}, options: [
  {name: a, default: true, defaults: {env: [{name: A, value: a}], monitoring: {path: /a}}},
  {name: b, defaults: {env: [{name: A, value: b}], rollout: {autoRollback: false}}}]`
	const forAll = "processDefaults: {omit: {containers: [proxy]}, port: 9, replicas: 2, cronJob: {timeZone: UTC}}"
	for name, c := range map[string]struct{ app, class, want string }{
		"by default":       {"", options, "rollout: {autoRollback: true}, env: [{name: A, value: a}], monitoring: {path: /a}"},
		"turned off":       {"classOptions: {a: false}", options, "rollout: {autoRollback: true}, env: [{name: A, value: class}]"},
		"a later one wins": {"classOptions: {b: true}, monitoring: {}", options, "rollout: {}, env: [{name: A, value: b}], monitoring: {}"},
		"the app wins":     {"classOptions: {a: false, b: true}, env: [{name: A}], rollout: {autoRollback: true}", options, "env: [{name: A}], rollout: {autoRollback: true}"},
		"a worker":         {"processes: [{name: a, replicas: 1, omit: {env: [A]}}]", forAll, "processes: [{name: a, port: 9, replicas: 1, omit: {containers: [proxy], env: [A]}}]"},
		"a schedule":       {"processes: [{name: a, cronJob: {schedule: x}}]", forAll, "processes: [{name: a, cronJob: {schedule: x, timeZone: UTC}, omit: {containers: [proxy]}}]"},
		"a port of its own": {
			"processes: [{name: a, ports: [{name: b, containerPort: 1}]}]", "processDefaults: {port: 9}",
			"processes: [{name: a, ports: [{name: b, containerPort: 1, protocol: TCP}, {name: http, containerPort: 9, protocol: TCP}]}]",
		},
		"omitted defaults": {
			"processes: [{name: a, readinessProbe: {}, omit: {env: [A], fields: [ports, resources]}}]", "processDefaults: {port: 9, env: [{name: A}], resources: {}}",
			"processes: [{name: a, omit: {env: [A], fields: [ports, resources]}}]",
		},
		"no option adopts":                     {"", "options: [{name: a, default: true, defaults: {adoptionPolicy: IfUnowned, workloadName: b, args: [a]}}]", "args: [a]"},
		"a parameter of an option that is off": {"", "parameters: [{name: p}], options: [{name: a, defaults: {args: [$(params.p)]}}]", ""},
		"a hook of the class's": {
			"processes: [{name: a, args: [b]}]", forAll + ", defaults: {processes: [{name: a, hook: {phase: PreDeploy}}]}",
			"processes: [{name: a, args: [b], hook: {phase: PreDeploy}, omit: {containers: [proxy]}}]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := merged(t, c.app, c.class)
			got.App.Spec.ClassOptions = nil
			NewWithT(t).Expect(object.Encode(got.App.Spec), got.Faults.ToAggregate()).To(MatchJSON(object.Encode(applied(t, c.want).Spec)))
		})
	}
}

func TestAClassGivesReplicasOnlyInPlaceOfTheDefault(t *testing.T) {
	created := func(spec string) metav1.ManagedFieldsEntry {
		entry := applied(t, spec).ManagedFields[0]
		entry.Operation = metav1.ManagedFieldsOperationUpdate
		return entry
	}
	const defaulted = "replicas: 1, defaults: V1"
	for name, c := range map[string]struct {
		entry       metav1.ManagedFieldsEntry
		lastApplied string
		want        int
	}{
		"applied without":             {applied(t, "image: a").ManagedFields[0], "", 3},
		"applied with":                {applied(t, defaulted).ManagedFields[0], "", 1},
		"created":                     {created(defaulted), "", 3},
		"applied client-side without": {created(defaulted), `{"spec": {}}`, 3},
		"applied client-side with":    {created(defaulted), `{"spec": {"replicas": 1}}`, 1},
		"scaled":                      {created("replicas: 1"), "", 1},
	} {
		app := applied(t, defaulted)
		app.ManagedFields[0], app.Annotations = c.entry, map[string]string{corev1.LastAppliedConfigAnnotation: c.lastApplied}
		NewWithT(t).Expect(*Of(app, parse[appv1.AppServiceClassSpec](t, "defaults: {replicas: 3}")).App.Spec.Replicas).To(BeEquivalentTo(c.want), name)
	}
}

func TestPlaceholders(t *testing.T) {
	const hostile = "a\"}, {\"b\": [\n- $(app.name) $(params.p) ${1} \\"
	for text, want := range map[string]string{
		"$(app.name).$(app.namespace):$(app.imageTag)": "shop.team:2",
		"$(app.imageRef) $(params.url)":                "host:5000/shop:2@sha256:0 https://shop.example.com",
		"$(params.host)":                               "shop.example.com",
		"<$(params.p)>":                                "<" + hostile + ">",
		"$(HOME) $$(app.name) $app.name $(app)":        "$(HOME) $$(app.name) $app.name $(app)",
		"$$$(app.name)":                                "$$shop",
		"$(app.mode)":                                  "$(app.mode)",
	} {
		got := merged(t, "image: 'host:5000/shop:2@sha256:0', classParameters: {p: "+string(object.Encode(hostile))+"}",
			"parameters: [{name: p}, {name: host, default: $(app.name).example.com}, {name: url, default: 'https://$(params.host)'}], defaults: {env: [{name: app.mode}], args: ['"+text+"']},"+
				"companions: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {$(app.name).conf: '"+text+"'}}]")
		g := NewWithT(t)
		g.Expect(got.App.Spec.Args, got.Faults.ToAggregate()).To(Equal([]string{want}))
		g.Expect(got.Companions[0].Fields["data"]).To(Equal(map[string]any{"shop.conf": want}))
	}
	for image, tag := range map[string]string{"shop": "latest", "host:5000/shop": "latest", "shop@sha256:0123456789abcdef": "0123456789ab"} {
		NewWithT(t).Expect(tagOf(image)).To(Equal(tag))
	}
}

func TestAnOptionsCompanionReplacesTheClasss(t *testing.T) {
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: $(app.name)}, from: "
	got := merged(t, "", "companions: ["+role+"class}, {apiVersion: other.example.com/v1, kind: Role, metadata: {name: $(app.name)}, from: other}],"+
		"options: [{name: a, default: true, companions: ["+role+"a}]}, {name: b, companions: ["+role+"b}]}]")
	NewWithT(t).Expect(got.Companions).To(HaveExactElements(HaveField("Fields", HaveKeyWithValue("from", "a")), HaveField("Fields", HaveKeyWithValue("from", "other"))))
	NewWithT(t).Expect(*got.Companions[0].Namespace).To(Equal("team"))
}

func TestWrongChoicesAreNamed(t *testing.T) {
	for _, c := range []struct{ app, class, fault string }{
		{"classOptions: {sentri: false}", "options: [{name: sentry}]", "spec.classOptions.sentri: Forbidden: class c has no such option: use one of sentry"},
		{"classParameters: {a: b}", "", "spec.classParameters.a: Forbidden: class c has no such parameter: remove it"},
		{"", "parameters: [{name: team, description: Who owns it.}]", "spec.classParameters.team: Required value: class c has no default for it: give a value. Who owns it."},
		{"classParameters: {a: A}", "parameters: [{name: a}], defaults: {env: [{name: A}, {name: $(params.a)}]}", `duplicate entries for key [name="A"]`},
		{"classParameters: {a: " + strings.Repeat("a", 200<<10) + "}", "parameters: [{name: a}], defaults: {args: ['" + strings.Repeat("$(params.a)", 10000) + "']}", "would add over 1024 KiB"},
	} {
		NewWithT(t).Expect(merged(t, strings.TrimSuffix("appServiceClassName: c, "+c.app, ", "), c.class).Faults.ToAggregate()).To(MatchError(ContainSubstring(c.fault)))
	}
}
