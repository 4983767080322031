//go:build ecosystem

package ecosystem

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// oldestPrometheus is the version that the configuration is written for. Later ones read it too.
const oldestPrometheus = "v2.34.0"

// monitoring is a namespace with Prometheus objects, for which prometheus-operator writes configuration.
type monitoring struct {
	*kit.Space
	// appMetrics stands in for the metrics of every simulated pod of an app.
	appMetrics string
}

// prometheus is a real Prometheus that runs with such a configuration.
type prometheus struct {
	*kit.Space
	api promv1.API
}

// declare makes a Prometheus object. Its scrape class sends each scrape to loopback, since no simulated pod listens,
// and keeps the address that was discovered as the instance.
func (m monitoring) declare(name, spec string) {
	ca := filepath.Join(m.T.TempDir(), "ca.crt")
	m.Expect(os.WriteFile(ca, env.Config.CAData, 0o600)).To(Succeed())
	m.Apply(fmt.Sprintf(`{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: %s}, spec: {
		version: %s, scrapeInterval: 2s, evaluationInterval: 2s,
		serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {}, ruleSelector: {}, ruleNamespaceSelector: {},
		apiserverConfig: {host: %q, bearerToken: %q, tlsConfig: {caFile: %q}},
		scrapeClasses: [{name: loopback, default: true, relabelings: [
			{sourceLabels: [__address__], targetLabel: instance},
			{targetLabel: __address__, replacement: %q},
			{sourceLabels: [service], regex: %s-metrics, targetLabel: __address__, replacement: %q}]}],
		%s}}`, name, oldestPrometheus, env.Config.Host, env.Config.BearerToken, ca,
		m.appMetrics, cluster.Release, operatorMetrics, spec))
}

// run starts a Prometheus once its configuration and its rules have the given texts. It does what the kubelet and the
// config reloader would: it writes the files, and fills in the pod's variables.
func (m monitoring) run(name, configHas, rulesHave string) prometheus {
	m.T.Helper()
	dir, rulesName := m.T.TempDir(), "prometheus-"+name+"-rulefiles-0"
	var config []byte
	kit.Until(m.Space, "prometheus-"+name, func(g Gomega, secret *corev1.Secret) {
		unzipped, err := gzip.NewReader(bytes.NewReader(secret.Data["prometheus.yaml.gz"]))
		g.Expect(err).NotTo(HaveOccurred())
		config, err = io.ReadAll(unzipped)
		g.Expect(string(config), err).To(ContainSubstring(configHas))
	})
	rules := kit.Until(m.Space, rulesName, func(g Gomega, rules *corev1.ConfigMap) {
		g.Expect(rules.Data).To(And(HaveLen(2), ContainElement(ContainSubstring(rulesHave))), "the chart's rules and the app's")
	})
	m.Expect(os.Mkdir(filepath.Join(dir, rulesName), 0o700)).To(Succeed())
	for file, content := range rules.Data {
		m.Expect(os.WriteFile(filepath.Join(dir, rulesName, file), []byte(content), 0o600)).To(Succeed())
	}
	filled := strings.NewReplacer("/etc/prometheus/rules", dir, "$(SHARD)", "0", "$(POD_NAME)", name).Replace(string(config))
	m.Expect(os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(filled), 0o600)).To(Succeed())

	address, log := kit.FreeAddress(m.T), &bytes.Buffer{}
	server := exec.CommandContext(m.T.Context(), kit.Tool(m.T, "prometheus"), "--storage.tsdb.path=data", "--web.listen-address="+address)
	server.Dir, server.Stderr = dir, log
	m.Expect(server.Start()).To(Succeed())
	m.T.Cleanup(func() {
		if _ = server.Wait(); m.T.Failed() {
			m.T.Logf("The log of Prometheus %s:\n%s", name, log)
		}
	})
	client, err := api.NewClient(api.Config{Address: "http://" + address})
	m.Expect(err).NotTo(HaveOccurred())
	return prometheus{m.Space, promv1.NewAPI(client)}
}

// awaitValue waits until a query gives one value.
func (p prometheus) awaitValue(want int, query string, args ...any) {
	p.T.Helper()
	query = fmt.Sprintf(query, args...)
	p.Eventually(func(g Gomega) {
		value, _, err := p.api.Query(p.T.Context(), query, time.Time{})
		g.Expect(value, err).To(ConsistOf(HaveField("Value", BeEquivalentTo(want))), query)
	}).WithPolling(time.Second).Should(Succeed())
}

// awaitAlerts waits until so many alerts fire for the failed first release of one app, as many for its lack of pods, and no others.
func (p prometheus) awaitAlerts(app string, count int) {
	p.T.Helper()
	p.Eventually(func(g Gomega) {
		result, err := p.api.Alerts(p.T.Context())
		g.Expect(err).NotTo(HaveOccurred())
		var firing []string
		for _, alert := range result.Alerts {
			if alert.State == promv1.AlertStateFiring {
				firing = append(firing, string(alert.Annotations["summary"]))
			}
		}
		g.Expect(firing).To(ConsistOf(slices.Repeat([]string{"AppService " + app + " has a failed release", "AppService " + app + " should run, and has no ready pod"}, count)))
	}).WithPolling(time.Second).WithTimeout(time.Minute + kit.Patience).Should(Succeed())
}

func TestPrometheusOperator(t *testing.T) {
	kit.Tool(t, "prometheus")
	s := parallel(t)
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		_, _ = fmt.Fprintf(w, "orders{path=%q} 7\n", r.URL.Path)
	}))
	t.Cleanup(app.Close)
	m, probes := monitoring{env.NewSpace(t), app.Listener.Addr().String()}, kit.FreeAddress(t)
	installCRDs(s, "prometheus-operator", "github.com/prometheus-operator/prometheus-operator", "example/prometheus-operator-crd")

	// A port of the Service, and one that only the container declares.
	s.ReadyApp("web", "image: 'web:1', replicas: 2, port: 80, monitoring: {path: /stats}")
	s.ReadyApp("exported", `image: 'web:1', port: 80, monitoring: {port: exporter},
		pod: {extraContainers: [{name: exporter, image: 'exporter:1', ports: [{name: exporter, containerPort: 9100}]}]}`)
	// An app of the same name in another namespace must not be mistaken for the one that fails.
	m.ReadyApp("failing", "image: 'web:1'")
	s.App("failing", "image: 'web:1', port: 80, monitoring: {alerts: true}, hooks: {preDeploy: {image: 'crash:1'}}")
	s.Await("failing", appv1.ReasonHookFailed)

	m.declare("plain", "")
	m.declare("excluding", fmt.Sprintf(`enforcedNamespaceLabel: namespace, excludedFromEnforcement: [
		{group: monitoring.coreos.com, resource: servicemonitors, namespace: %[1]s},
		{group: monitoring.coreos.com, resource: prometheusrules, namespace: %[1]s}]`, cluster.Namespace))
	m.declare("enforcing", "enforcedNamespaceLabel: namespace")
	start(s, "prometheus-operator", cluster.ControllerOptions{Args: []string{"--web.listen-address=" + probes}, ReadyURL: "http://" + probes + "/healthz"})
	plain, excluding := m.run("plain", "honor_labels: true", "by (namespace"), m.run("excluding", "honor_labels: true", "by (namespace")
	overwriting := m.run("enforcing", "honor_labels: true", "by (namespace")

	s.Expect(env.InstallChart(t.Context(), chartMonitoring, "--set=metrics.serviceMonitor.honorLabels=false")).To(Succeed())
	enforcing := m.run("enforcing", cluster.Release+"/0\n  honor_labels: false", "exported_namespace")

	for _, p := range []prometheus{plain, enforcing} {
		p.awaitValue(14, `sum(orders{namespace=%q, service="web", path="/stats", instance=~".*:80"})`, s.Name)
		p.awaitValue(7, `sum(orders{namespace=%q, service="exported", path="/metrics", instance=~".*:9100"})`, s.Name)
		p.awaitValue(3, `count(orders{namespace=%q})`, s.Name)
	}
	// This is why one of the two settings is needed.
	overwriting.awaitValue(1, `appservice_ready{name="exported", namespace=%q}`, cluster.Namespace)
	// Both the chart's alert and the app's own.
	plain.awaitAlerts(s.Name+"/failing", 2)
	excluding.awaitAlerts(s.Name+"/failing", 2)
	// The app's own rule may read only its own namespace, so this is the chart's.
	enforcing.awaitAlerts(s.Name+"/failing", 1)
}
