//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"nebula.io/appservice-operator/tests/kit"
)

// prometheusAddress is on the node's own address, which the operator's pod can reach.
const prometheusAddress = "10.200.0.1:9090"

// errorShare is the share of the judged Welcome pods' answers that are errors.
const errorShare = `sum(rate(welcome_requests_total{namespace=$namespace, pod=~$pods, code="500"}[10s]))` +
	` / sum(rate(welcome_requests_total{namespace=$namespace, pod=~$pods}[10s]))`

// Every pod that declares Welcome's port is scraped.
const prometheusConfig = `
global: {scrape_interval: 1s}
scrape_configs:
  - job_name: pods
    kubernetes_sd_configs: [{role: pod, kubeconfig_file: %q}]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_number], regex: "8088", action: keep}
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
`

func startPrometheus(ctx context.Context) error {
	config := filepath.Join(env.Dir, "prometheus.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, prometheusConfig, env.Kubeconfig), 0o600); err != nil {
		return err
	}
	err := env.StartBeside("prometheus", "--config.file="+config, "--web.listen-address="+prometheusAddress,
		"--storage.tsdb.path="+filepath.Join(env.Dir, "prometheus"))
	if err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, kit.Patience, true, func(ctx context.Context) (bool, error) {
		return target{address: prometheusAddress, path: "/-/ready"}.get(ctx).status == http.StatusOK, nil
	})
	if err != nil {
		return fmt.Errorf("wait for Prometheus (see prometheus.log): %w", err)
	}
	return nil
}
