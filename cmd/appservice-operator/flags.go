package main

import (
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"nebula.io/appservice-operator/controllers/admission"
	"nebula.io/appservice-operator/controllers/appservice"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/shard"
)

type options struct {
	controller     appservice.Options
	log            zap.Options
	probeAddress   string
	metricsAddress string
	pprofAddress   string
	metricsSecure  bool
	webhookAddress string
	webhookCertDir string
	appDefaults    admission.Defaults
	selector       string
	leaderElect    bool
	leaseNamespace string
	printVersion   bool
}

func bindFlags(flags *flag.FlagSet) *options {
	// Errors such as a rejected apply are routine, so they are logged without a stack
	// trace.
	o := &options{log: zap.Options{StacktraceLevel: zapcore.DPanicLevel}}
	o.log.BindFlags(flags)
	flags.StringVar(&o.probeAddress, "health-probe-bind-address", ":8081", "Address of /healthz and /readyz; 0 turns them off.")
	flags.StringVar(&o.metricsAddress, "metrics-bind-address", off, "Address of /metrics, such as :8080; 0 turns it off.")
	flags.StringVar(&o.pprofAddress, "pprof-bind-address", off, "Address of Go's profiler, such as 127.0.0.1:6060; 0 turns it off. It has no authentication.")
	flags.BoolVar(&o.metricsSecure, "metrics-secure", false, "Serve /metrics over HTTPS, to callers whom Kubernetes authorises.")
	flags.StringVar(&o.webhookAddress, "webhook-bind-address", off, "Address of the admission webhooks, such as :9443; 0 turns them off.")
	flags.StringVar(&o.webhookCertDir, "webhook-cert-dir", "/tmp/k8s-webhook-server/serving-certs", "Folder with the webhooks' tls.crt and tls.key, which are read again when they change.")
	flags.Func("app-defaults", "JSON with the resources and imagePullSecrets that the webhook gives new apps.", o.appDefaults.Set)
	flags.Func("watch-namespaces", "Namespaces to work in, separated by commas; by default all.", o.setNamespaces)
	flags.StringVar(&o.selector, "watch-label-selector", "", "Work only on the AppServices that this label selector matches, such as app.nebula.io/shard=a, 'team in (a,b)' or '!team'; by default on all. Each selector has its own Lease, and every app must match exactly one operator's.")
	flags.BoolVar(&o.leaderElect, "leader-elect", false, "Work only while holding a Lease, so that several replicas can run.")
	flags.StringVar(&o.leaseNamespace, "leader-election-namespace", "", "Namespace of the Lease; by default the pod's, or the kubeconfig's.")
	flags.BoolVar(&o.controller.ApplyCache, "apply-cache", true, "Skip applies that are known to change nothing.")
	flags.IntVar(&o.controller.Workers, "workers", appservice.DefaultWorkers, "How many AppServices are worked on at once. While all workers are busy, edits get spare ones, of which there are 7 for each worker.")
	flags.BoolVar(&o.controller.SelfHealing, "self-healing", false, "Act on apps' selfHealing; needs the right to patch and delete pods.")
	flags.StringVar(&o.controller.NotificationsFile, "notifications-file", "", "YAML file with the destinations that an app's notify can name. It is read again when it changes.")
	prometheus := &o.controller.Prometheus
	flags.StringVar(&prometheus.URL, "prometheus-url", "", "The Prometheus that answers apps' checks.")
	flags.StringVar(&prometheus.CAFile, "prometheus-ca-file", "", "File with the CA of Prometheus's certificate; by default the system's CAs, or the public ones if it has none.")
	flags.StringVar(&prometheus.TokenFile, "prometheus-token-file", "", "File with a bearer token for Prometheus. It is read again when it changes.")
	flags.Func("prometheus-header", "A header for every query, such as 'X-Scope-OrgID: team-a'; may be repeated.", prometheus.AddHeader)
	flags.BoolVar(&prometheus.AllNamespaces, "prometheus-all-namespaces", false, "Let a query in an app's own spec read the series of any namespace.")
	prometheus.Metrics = promql.DefaultMetrics
	flags.Func("prometheus-metrics", "JSON with the metrics that a check can name, each with its query and requests, as in the chart's prometheus.metrics; by default error-rate and latency-p99.", prometheus.Metrics.Set)
	flags.DurationVar(&prometheus.Timeout, "prometheus-timeout", 10*time.Second, "Time limit of one query.")
	flags.DurationVar(&prometheus.Interval, "check-interval", 10*time.Second, "Time between two queries of one check.")
	flags.BoolVar(&o.printVersion, "version", false, "Print the version and exit.")
	return o
}

func (o *options) setNamespaces(list string) error {
	for namespace := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("%q is not a namespace's name", namespace)
		}
		o.controller.Namespaces = append(o.controller.Namespaces, namespace)
	}
	return nil
}

func (o *options) validate(arguments []string) (err error) {
	if len(arguments) > 0 {
		return fmt.Errorf("unexpected argument %q: there are only flags, and a true-or-false one is written --flag=false", arguments[0])
	}
	if o.controller.Workers < 1 {
		return fmt.Errorf("--workers is %d: give 1 or more", o.controller.Workers)
	}
	if o.controller.Shard, err = shard.Parse(o.selector); err != nil {
		return fmt.Errorf("--watch-label-selector is %q: %w", o.selector, err)
	}
	return nil
}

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
