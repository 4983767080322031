package main

import (
	"flag"
	"fmt"

	"go.uber.org/zap/zapcore"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"nebula.io/appservice-operator/controllers/appservice"
)

type options struct {
	controller     appservice.Options
	log            zap.Options
	probeAddress   string
	metricsAddress string
	leaderElect    bool
	leaseNamespace string
	printVersion   bool
}

func bindFlags(flags *flag.FlagSet) *options {
	// A refused child is an everyday error, and its stack says nothing.
	o := &options{log: zap.Options{StacktraceLevel: zapcore.DPanicLevel}}
	o.log.BindFlags(flags)
	flags.StringVar(&o.probeAddress, "health-probe-bind-address", ":8081", "Address of /healthz and /readyz; 0 turns them off.")
	flags.StringVar(&o.metricsAddress, "metrics-bind-address", "0", "Address of /metrics, such as :8080; 0 turns it off.")
	flags.BoolVar(&o.leaderElect, "leader-elect", false, "Work only while holding a Lease, so that several replicas can run.")
	flags.StringVar(&o.leaseNamespace, "leader-election-namespace", "", "Namespace of the Lease; by default the pod's, or the kubeconfig's.")
	flags.BoolVar(&o.controller.ApplyCache, "apply-cache", true, "Skip applies that are known to change nothing.")
	flags.IntVar(&o.controller.Workers, "workers", 16, "How many AppServices are worked on at once.")
	flags.BoolVar(&o.printVersion, "version", false, "Print the version and exit.")
	return o
}

func (o *options) validate(arguments []string) error {
	if len(arguments) > 0 {
		return fmt.Errorf("unexpected argument %q: there are only flags, and a true-or-false one is written --flag=false", arguments[0])
	}
	if o.controller.Workers < 1 {
		return fmt.Errorf("--workers is %d: give 1 or more", o.controller.Workers)
	}
	return nil
}
