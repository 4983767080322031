package faults

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// choices are groups of which a random spec takes one each. Any mix is valid.
var choices = [][]string{
	{"image: web:1", "image: web:2"},
	{"port: 80", "port: 81", "ports: [{containerPort: 80}, {name: dns, containerPort: 53, protocol: UDP}]", "ports: [{name: web, containerPort: 80}]"},
	{"", "replicas: 2"},
	{"", "defaults: None"},
	{"", "containerName: main"},
	{"", "env: [{name: A, value: a}, {name: B, value: b}]", "env: [{name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: A}]"},
	{"", "envFrom: [{secretRef: {name: token}}]", "envFrom: [{configMapRef: {name: settings}}]"},
	{"", "readinessProbe: {httpGet: {port: 80}}", "readinessProbe: {exec: {command: [a]}, periodSeconds: 3}"},
	{"", "lifecycle: {preStop: {exec: {command: [a]}}}", "resources: {limits: {cpu: 1}}", "securityContext: {runAsUser: 1}"},
	{"", "pod: {labels: {a: b}, volumes: [{name: v, emptyDir: {}}]}", "pod: {volumes: [{name: v, secret: {secretName: token}}], serviceAccountName: default}",
		"pod: {initContainers: [{name: i, image: 'i:1'}], extraContainers: [{name: e, image: 'e:1'}], annotations: {a: b}}"},
	{"", "childLabels: {a: b}", "childAnnotations: {a: b}"},
	{"", "service: {type: NodePort}", "service: {clusterIP: None}", "service: {name: other, sessionAffinity: ClientIP}",
		"service: {type: LoadBalancer, ports: [{name: web, port: 8080, targetPort: 80}]}"},
	{"", "extraServices: [{name: extra}]", "extraServices: [{name: extra, clusterIP: None, selector: {a: b}}]"},
	{"", "configFiles: [{path: /a, content: a}]", "configFiles: [{path: /b, content: b}, {path: /a, content: c}]"},
	{"", "ingress: {hosts: [a.example]}", "ingress: {className: c, paths: [/a], tlsSecretName: t}"},
	{"", "route: {parentRefs: [{name: a}]}", "route: {parentRefs: [{name: b}], hostnames: [a.example]}"},
	{"", "autoscaling: {maxReplicas: 3}", "autoscaling: {maxReplicas: 4, targetMemoryUtilization: 50}", "autoscaling: {external: true}"},
	{"", "disruptionBudget: {maxUnavailable: 1}", "disruptionBudget: {minAvailable: 10%}"},
	{"", "network: {profile: Namespace}", "network: {profile: Isolated, allowTo: [{app: db}]}"},
	{"", "", "storage: [{name: data, size: 1Gi, mountPath: /data, accessModes: [ReadWriteMany]}]"},
	{"", "hooks: {preDeploy: {command: [a]}}"},
	{"", "rollout: {strategy: {type: Recreate}}", "rollout: {autoRollback: true, revisionHistoryLimit: 1}", "rollout: {canary: {steps: [{weight: 50, hold: 0s}]}}"},
	{"", "monitoring: {alerts: true}", "monitoring: {path: /m, interval: 5s}"},
	{"", "backup: {schedule: '@yearly', save: {command: [a]}}", "backup: {restore: {command: [a]}}"},
	{"", "verticalAutoscaling: {mode: Recommend}", "selfHealing: {checks: [{name: a, query: a, max: 1}]}"},
	{"", "", "deletionPolicy: Orphan"},
}

func randomSpec(dice *rand.Rand) string {
	var fields []string
	for _, group := range choices {
		if field := group[dice.IntN(len(group))]; field != "" {
			fields = append(fields, field)
		}
	}
	return strings.Join(fields, ", ")
}

var (
	configHash = regexp.MustCompile(`(?m)^( +annotations:\n +app.nebula.io/config-hash: [*.]+\n( +labels:))|^ +app.nebula.io/config-hash: [*.]+\n`)
	firstHash  = regexp.MustCompile(`(config-baseline:) .+`)
	outcomes   = regexp.MustCompile(`(?m)^    app.nebula.io/(outcomes|origin): .*\n(      .*\n)*`)
	replicas   = regexp.MustCompile(`(?m)^  replicas: \d+\n`)
)

// withoutHistory removes what may tell of an app's past. The comment of package render has the list.
func withoutHistory(children map[string]string, spec string) map[string]string {
	maps.DeleteFunc(children, func(name, _ string) bool {
		keptClaim := strings.HasPrefix(name, "PersistentVolumeClaim/") && !strings.Contains(spec, "storage")
		return keptClaim || strings.HasPrefix(name, "Job/") || name == "ConfigMap/web-release" || name == "ConfigMap/web-revision-*"
	})
	children["Deployment/web"] = firstHash.ReplaceAllString(children["Deployment/web"], "$1 *")
	children["Deployment/web"] = outcomes.ReplaceAllString(children["Deployment/web"], "")
	children["Deployment/web"] = configHash.ReplaceAllString(children["Deployment/web"], "$2")
	if strings.Contains(spec, "autoscaling:") {
		children["Deployment/web"] = replicas.ReplaceAllString(children["Deployment/web"], "")
	}
	return children
}

func TestAnySpecToAnySpecLeavesWhatCreatingItWould(t *testing.T) {
	t.Parallel()
	pairs := map[bool]int{false: 2, true: 20}[*all]
	for _, memo := range []bool{true, false} {
		for pair := range pairs {
			t.Run(fmt.Sprintf("memo=%t/%d", memo, pair), func(t *testing.T) {
				t.Parallel()
				dice := random(t)
				from, to := randomSpec(dice), randomSpec(dice)
				changed, fresh := newRig(t, fmt.Sprint("--apply-cache=", memo)), newRig(t)
				changed.EveryFeature()
				fresh.EveryFeature()
				changed.ReadyApp("web", from)
				changed.ReadyApp("web", to)
				fresh.ReadyApp("web", to)
				changed.Eventually(func(g Gomega) {
					g.Expect(withoutHistory(changed.children(), to)).To(BeComparableTo(withoutHistory(fresh.children(), to)))
				}, "30s", "1s").Should(Succeed(), "from %s\nto %s", from, to)
				count(fmt.Sprintf("any spec to any spec, --apply-cache=%t", memo))
			})
		}
	}
}
