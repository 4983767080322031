// Command appservice-operator runs the AppService controller.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"syscall"

	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"nebula.io/appservice-operator/controllers/admission"
	"nebula.io/appservice-operator/controllers/appservice"
)

// version is set by the linker.
var version = "dev"

func main() {
	options := bindFlags(flag.CommandLine)
	flag.Parse()
	if options.printVersion {
		fmt.Println("appservice-operator", version)
		return
	}
	if os.Getenv("GOGC") == "" {
		paceGarbageCollector()
	}
	if err := run(ctrl.SetupSignalHandler(), options); err != nil {
		fmt.Fprintln(os.Stderr, "appservice-operator:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, options *options) error {
	if err := options.validate(flag.Args()); err != nil {
		return err
	}
	webhooks, err := options.webhookServer()
	if err != nil {
		return err
	}
	config, leaseNamespace, err := connect(options)
	if err != nil {
		return err
	}
	logger := zap.New(zap.UseFlagOptions(&options.log))
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)

	mgr, err := appservice.NewManager(ctx, config, ctrl.Options{
		HealthProbeBindAddress:        options.probeAddress,
		PprofBindAddress:              options.pprofAddress,
		Metrics:                       options.metricsServer(),
		WebhookServer:                 webhooks,
		LeaderElection:                options.leaderElect,
		LeaderElectionID:              options.controller.Shard.Qualify("appservice-operator.app.nebula.io"),
		LeaderElectionNamespace:       leaseNamespace,
		LeaderElectionReleaseOnCancel: true,
	}, options.controller)
	if errors.Is(err, syscall.EADDRINUSE) {
		return portInUse("--health-probe-bind-address (or --pprof-bind-address)", err)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("cache", cacheSynced(mgr))); err != nil {
		return err
	}
	if options.webhookAddress != off {
		if err := admission.Setup(mgr, &options.appDefaults); err != nil {
			return err
		}
	}

	logger.Info("Starting", "version", version, "shard", options.controller.Shard.String())
	err = mgr.Start(ctx)
	if errors.Is(err, syscall.EADDRINUSE) {
		return portInUse("--metrics-bind-address or --webhook-bind-address", err)
	}
	return err
}

func cacheSynced(mgr ctrl.Manager) healthz.Checker {
	return func(request *http.Request) error {
		if !mgr.GetCache().WaitForCacheSync(request.Context()) {
			return errors.New("the cache is still filling")
		}
		return nil
	}
}

func portInUse(flagName string, err error) error {
	return fmt.Errorf("%w: give %s another address, or 0 to turn it off", err, flagName)
}
