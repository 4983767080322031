package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"

	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// off is the address that turns a server off.
const off = "0"

func (o *options) metricsServer() metricsserver.Options {
	server := metricsserver.Options{BindAddress: o.metricsAddress, SecureServing: o.metricsSecure}
	if o.metricsSecure {
		server.FilterProvider = onlyAuthorized
	}
	return server
}

func (o *options) webhookServer() (webhook.Server, error) {
	if o.webhookAddress == off {
		// The manager starts it only once a webhook is registered.
		return webhook.NewServer(webhook.Options{}), nil
	}
	host, portText, err := net.SplitHostPort(o.webhookAddress)
	port, portErr := strconv.Atoi(portText)
	if err != nil || portErr != nil {
		return nil, fmt.Errorf("--webhook-bind-address is %q: give an address such as :9443, or 0", o.webhookAddress)
	}
	if _, err := os.Stat(filepath.Join(o.webhookCertDir, "tls.crt")); err != nil {
		return nil, fmt.Errorf("the webhooks need tls.crt and tls.key in --webhook-cert-dir: %w", err)
	}
	return webhook.NewServer(webhook.Options{Host: host, Port: port, CertDir: o.webhookCertDir}), nil
}
