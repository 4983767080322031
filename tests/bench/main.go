package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"nebula.io/appservice-operator/tests/cluster"
)

const (
	// clients is how many create apps at once.
	clients = 16
	// patience ends a run that makes no end by itself.
	patience = 30 * time.Minute
)

type options struct {
	apps, runs int
	parts      []string
	// operator is zero unless someone is profiling, or measuring another build.
	operator cluster.OperatorOptions
}

func main() {
	var o options
	flag.IntVar(&o.apps, "apps", 0, "How many apps to create: by default 100 for a release, and otherwise 1000.")
	flag.IntVar(&o.runs, "runs", 1, "How often to repeat each measurement; the median is reported.")
	flag.StringVar(&o.operator.Binary, "operator", "", "Another build of the operator to measure.")
	names := flag.String("parts", "floor,classic,operator,requests", "What to measure, out of "+partNames()+".")
	flag.Parse()
	o.parts, o.operator.Args = strings.Split(*names, ","), flag.Args()
	log.SetLogger(logr.Discard())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// figures collects each measure's value in every run.
type figures struct {
	order  []string
	values map[string][]float64
}

func (f *figures) add(measure string, value float64) {
	fmt.Fprintf(os.Stderr, "  %s: %.3f\n", measure, value)
	if f.values[measure] == nil {
		f.order = append(f.order, measure)
	}
	f.values[measure] = append(f.values[measure], value)
}

func (f *figures) median(measure string) float64 {
	return slices.Sorted(slices.Values(f.values[measure]))[len(f.values[measure])/2]
}

// part is one measurement.
type part struct {
	cluster cluster.Options
	measure func(context.Context, *bench) error
	// apps is its number of apps, unless the user gives one.
	apps int
}

var parts = map[string][]part{
	"floor":    {{cluster.Options{Bare: true}, measureFloor, 1000}},
	"classic":  {{cluster.Options{Bare: true}, measureClassic, 1000}},
	"operator": {{cluster.Options{Bare: true}, measureOperator, 1000}},
	// Apart from those three, as the audit log slows the server.
	"requests": {{cluster.Options{Bare: true, Audit: true}, measureRequests, 1000}},
	"pods":     {{cluster.Options{}, measureWithPods, 1000}},
	"full":     {{cluster.Options{}, measureFullApps, 1000}},
	"release": {
		{cluster.Options{Audit: true}, measureFloorRelease, 100},
		{cluster.Options{Audit: true}, measureArgoRelease, 100},
		{cluster.Options{Audit: true}, measureOperatorRelease, 100},
	},
	"release-alone": {{cluster.Options{Audit: true}, measureOperatorRelease, 100}},
	// These have a fixed number of apps.
	"slow":    {{cluster.Options{Bare: true}, measureSlowNamespace, 0}},
	"answers": {{cluster.Options{}, measureLargeAnswers, 0}},
	"files":   {{cluster.Options{Bare: true}, measureLargeFiles, 0}},
}

// ratios are printed if both their measures were taken.
var ratios = []struct{ of, to, measure string }{
	{"operator", "floor", "seconds"},
	{"operator", "classic", "seconds"},
	{"operator", "classic", "own CPU seconds"},
	{"release, operator", "release, floor", "seconds"},
	{"release, operator", "release, Argo Rollouts", "seconds"},
	{"release, operator", "release, Argo Rollouts", "own CPU seconds"},
	{"release, operator", "release, Argo Rollouts", "peak MiB"},
}

func run(ctx context.Context, o options) error {
	if o.apps != 0 && o.apps < 20 || o.runs < 1 || slices.ContainsFunc(o.parts, func(name string) bool { return parts[name] == nil }) {
		return errors.New("give at least 20 apps and 1 run, and parts from " + partNames())
	}
	if slices.Contains(o.parts, "release") {
		if _, err := cluster.ArgoRolloutsBinary(ctx); err != nil {
			return err
		}
	}
	results := &figures{values: map[string][]float64{}}
	for i := range o.runs {
		for _, name := range o.parts {
			for _, p := range parts[name] {
				fmt.Fprintf(os.Stderr, "Run %d of %d: %s\n", i+1, o.runs, name)
				b := &bench{options: o, figures: results}
				b.apps = cmp.Or(o.apps, p.apps)
				if err := onFreshCluster(ctx, p.cluster, b, p.measure); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
			}
		}
	}

	const row = "%-72s %10.3f\n"
	fmt.Printf("\nMedians of %d, on %d cores\n", o.runs, runtime.NumCPU())
	for _, measure := range results.order {
		fmt.Printf(row, measure, results.median(measure))
	}
	for _, r := range ratios {
		if of, to := r.of+": "+r.measure, r.to+": "+r.measure; results.values[of] != nil && results.values[to] != nil {
			fmt.Printf(row, r.of+" / "+r.to+": "+r.measure, results.median(of)/results.median(to))
		}
	}
	return nil
}

func partNames() string { return strings.Join(slices.Sorted(maps.Keys(parts)), ", ") }
