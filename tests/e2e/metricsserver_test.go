//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// metrics-server runs beside the cluster, on the node's own address, so its endpoint is written out.
const metricsServerObjects = `
{apiVersion: v1, kind: Service, metadata: {name: metrics-server, namespace: kube-system}, spec: {ports: [{name: https, port: 443}]}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: metrics-server, namespace: kube-system, labels: {kubernetes.io/service-name: metrics-server}}
addressType: IPv4
ports: [{name: https, port: 4443}]
endpoints: [{addresses: [10.200.0.1], conditions: {ready: true}}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.k8s.io}
spec:
  service: {name: metrics-server, namespace: kube-system}
  group: metrics.k8s.io
  version: v1beta1
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 100
  versionPriority: 100
`

func startMetricsServer(ctx context.Context) error {
	// StartBeside looks in PATH, and ./prepare builds into bin/e2e.
	if err := os.Setenv("PATH", filepath.Join(cluster.Root(), "bin", "e2e")+":"+os.Getenv("PATH")); err != nil {
		return err
	}
	err := env.StartBeside("metrics-server", "--bind-address=10.200.0.1", "--secure-port=4443", "--cert-dir="+filepath.Join(env.Dir, "metrics-server"),
		"--kubeconfig="+env.Kubeconfig, "--authentication-kubeconfig="+env.Kubeconfig, "--authorization-kubeconfig="+env.Kubeconfig,
		"--kubelet-insecure-tls", "--kubelet-preferred-address-types=InternalIP", "--kubelet-request-timeout=5s", "--metric-resolution=10s")
	if err != nil {
		return err
	}
	if _, err := env.Kubectl(ctx, "---"+metricsServerObjects, "apply", "-f", "-"); err != nil {
		return err
	}
	_, err = env.Kubectl(ctx, "", "wait", "--for=condition=Available", "apiservice/v1beta1.metrics.k8s.io", "--timeout", kit.Patience.String())
	if err != nil {
		return fmt.Errorf("wait for metrics-server (see metrics-server.log): %w", err)
	}
	return nil
}
