package render

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
)

func preDeleteJob(t *testing.T, spec string, live object.Set) *batchv1.Job {
	t.Helper()
	app := resolve.Resolve(newApp(t, "{image: a, hooks: {preDelete: {command: [bye]}}, "+spec+"}"), nil)
	return object.Convert[batchv1.Job](PreDeleteJob(app, preserved.From(app, live, "", time.Time{}), "bye"))
}

func TestATaskNamesNothingThatItLeavesOut(t *testing.T) {
	const (
		sidecar = "extraContainers: [{name: proxy, image: b, resources: {claims: [{name: gpu}]}}]"
		limit   = "resourceFieldRef: {containerName: proxy, resource: limits.cpu}"
		items   = "downwardAPI: {items: [{path: cpu, " + limit + "}]}"
	)
	for name, test := range map[string]struct{ spec, pod, gone, kept string }{
		"env":               {"env: [{name: CPU, valueFrom: {" + limit + "}}], ", "", "proxy", "containerName: web"},
		"an init's env":     {"", "initContainers: [{name: i, env: [{name: CPU, valueFrom: {" + limit + "}}]}]", "proxy", "containerName: web"},
		"downwardAPI":       {"", "volumes: [{name: v, " + items + "}]", "proxy", "path: cpu"},
		"projected":         {"", "volumes: [{name: v, projected: {sources: [{" + items + "}]}}]", "proxy", "path: cpu"},
		"AppArmor":          {"", "annotations: {container.apparmor.security.beta.kubernetes.io/proxy: unconfined, container.apparmor.security.beta.kubernetes.io/web: unconfined}", "proxy", "io/web"},
		"default container": {"", "annotations: {kubectl.kubernetes.io/default-container: proxy, team: a}", "proxy", "team: a"},
		"an agent's checks": {"", "annotations: {ad.datadoghq.com/proxy.checks: a, example.com/proxy: b}", "proxy.checks", "example.com/proxy"},
		"scraping":          {"", "annotations: {prometheus.io/scrape: 'true', prometheus.io/port: '80'}", "prometheus", ""},
		"readiness gates":   {"", "readinessGates: [{conditionType: lb}]", "conditionType", ""},
		"a device":          {"", "resourceClaims: [{name: gpu, resourceClaimName: a}, {name: nic, resourceClaimName: b}]", "gpu", "nic"},
		"a host port":       {"", "initContainers: [{name: i, restartPolicy: Always, ports: [{containerPort: 81, hostPort: 81}]}]", "hostPort", "containerPort: 81"},
		"the host name":     {"", "hostnameOverride: shop", "hostnameOverride", ""},
		"a selecting label": {`env: [{name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}], `, "", "fieldRef", "value: web"},
		"affinity to itself": {"", "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}}",
			"required", "topologyKey: zone"},
	} {
		t.Run(name, func(t *testing.T) {
			job := preDeleteJob(t, test.spec+"pod: {"+sidecar+", "+test.pod+"}", nil)
			NewWithT(t).Expect(toYAML(t, job.Spec.Template)).To(And(Not(ContainSubstring(test.gone)), ContainSubstring(test.kept)))
		})
	}
}

func TestAJobKeepsTheTemplateThatItWasCreatedWith(t *testing.T) {
	earlier := preDeleteJob(t, "", nil)
	earlier.Spec.Template.Annotations = map[string]string{"prometheus.io/scrape": "true"}
	NewWithT(t).Expect(preDeleteJob(t, "", object.NewSet(earlier)).Spec.Template).To(Equal(earlier.Spec.Template))
}
