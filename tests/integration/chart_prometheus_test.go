package integration

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/tests/cluster"
)

func TestChartPointsTheOperatorAtPrometheus(t *testing.T) {
	g := NewWithT(t)
	render := func(values string) corev1.PodSpec {
		return chartObjects[appsv1.Deployment](t, "Deployment", cluster.Release, "--set=prometheus.url=https://prometheus:9090/p,"+values)[0].Spec.Template.Spec
	}

	pod := render("prometheus.timeout=1m30s,prometheus.checkInterval=500ms")
	g.Expect(pod.Containers[0].Args).To(ContainElements("--prometheus-url=https://prometheus:9090/p", "--prometheus-timeout=1m30s", "--check-interval=500ms"))
	g.Expect(pod.Containers[0].Args).NotTo(ContainElement(ContainSubstring("-file=")))
	g.Expect(pod.Volumes).To(BeEmpty())

	g.Expect(pod.Containers[0].Args).NotTo(ContainElement(ContainSubstring("all-namespaces")))
	g.Expect(render("prometheus.allNamespaces=true").Containers[0].Args).To(ContainElement("--prometheus-all-namespaces"))

	NewWithT(t).Expect(render("prometheus.headers.X-Scope-OrgID=team-a").Containers[0].Args).To(ContainElement("--prometheus-header=X-Scope-OrgID: team-a"))

	pod = render("webhook.enabled=true,prometheus.ca.configMapName=roots,prometheus.token.secretName=login,prometheus.token.key=bearer")
	g.Expect(sourceOfFlag(pod, "--prometheus-ca-file=")).To(Equal("ConfigMap roots, key ca.crt"))
	g.Expect(sourceOfFlag(pod, "--prometheus-token-file=")).To(Equal("Secret login, key bearer"))
	g.Expect(pod.Containers[0].VolumeMounts).To(ContainElement(HaveField("MountPath", "/etc/webhook-certificate")))

	pod = render("prometheus.ca.secretName=tls,prometheus.token.serviceAccount=true")
	g.Expect(sourceOfFlag(pod, "--prometheus-ca-file=")).To(Equal("Secret tls, key ca.crt"))
	g.Expect(pod.Containers[0].Args).To(ContainElement("--prometheus-token-file=/var/run/secrets/kubernetes.io/serviceaccount/token"))
}

func TestChartGivesTheOperatorItsMetricsAndDestinations(t *testing.T) {
	g := NewWithT(t)
	pod := chartObjects[appsv1.Deployment](t, "Deployment", cluster.Release, "--set=prometheus.url=http://p,notifications.secretName=hooks",
		`--set-json=prometheus.metrics.orders={"query": "sum(orders{pod=~$pods})"}`)[0].Spec.Template.Spec
	g.Expect(sourceOfFlag(pod, "--notifications-file=")).To(Equal("Secret hooks, key notifications.yaml"))
	var metrics promql.Metrics
	for _, arg := range pod.Containers[0].Args {
		if value, found := strings.CutPrefix(arg, "--prometheus-metrics="); found {
			g.Expect(metrics.Set(value)).To(Succeed())
		}
	}
	g.Expect(metrics.Names()).To(Equal([]string{"error-rate", "latency-p99", "orders"}))
}

// sourceOfFlag follows a flag's file through the mounts to the object that it comes from.
func sourceOfFlag(pod corev1.PodSpec, flag string) string {
	folders := map[string]string{}
	for _, mount := range pod.Containers[0].VolumeMounts {
		folders[mount.Name] = mount.MountPath
	}
	for _, volume := range pod.Volumes {
		var object string
		var items []corev1.KeyToPath
		if volume.Secret != nil {
			object, items = "Secret "+volume.Secret.SecretName, volume.Secret.Items
		} else {
			object, items = "ConfigMap "+volume.ConfigMap.Name, volume.ConfigMap.Items
		}
		for _, item := range items {
			if slices.Contains(pod.Containers[0].Args, flag+folders[volume.Name]+"/"+item.Path) {
				return object + ", key " + item.Key
			}
		}
	}
	return ""
}

func TestChartRefusesBadPrometheusValues(t *testing.T) {
	for values, want := range map[string]string{
		"url=prometheus:9090": "url",
		"timeout=10":          "timeout",
		"checkInterval=0s":    "checkInterval",
		"token.secret=login":  "secret",
		"ca.secretName=tls":   "need a prometheus.url",
		"url=https://p,ca.secretName=a,ca.configMapName=b":           "not both",
		"url=https://p,token.secretName=a,token.serviceAccount=true": "not both",
		"url=http://p,token.serviceAccount=true":                     "needs an https",
	} {
		output, err := helmOnChart(t, "template", "--set=prometheus."+strings.ReplaceAll(values, ",", ",prometheus."))
		if err == nil || !strings.Contains(output, want) {
			t.Errorf("%s: got %v, want a refusal with %q:\n%.500s", values, err, want, output)
		}
	}
}
