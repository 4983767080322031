// Package faults tests the operator under crashes, a bad network, arbitrary spec
// changes and hand edits. Each case has a namespace, an operator and a proxy of
// its own. `make test` runs a seeded share of the cases, and `make faults` all.
//
// After a crash, stale caches, missed events, lost replies, a 429, a 500, a time-out or a restart of the API
// server, the outcome must be that of an undisturbed run, with no false Ready and no hot loop. A case fails
// if its fault never strikes.
//
// Through crashes, a class's edit may change no more than maxConcurrent Deployments at once, a bad one may
// touch no more in all, and its undo must leave every pod as it was. A new proxy image must go in the order of
// the waves, and restart no worker. `make faults` has 200 apps for both.
//
// `make test` makes three hand edits of each child. One that the API server refuses, or undoes by a
// default, proves nothing, and the test fails for a kind that has only such edits.
package faults

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

var (
	all  = flag.Bool("all", false, "run every case")
	seed = flag.Uint64("seed", 1, "the seed of every random choice")
	race = flag.Bool("race-operator", false, "run the operator under the race detector, and fail on any report")

	// binary is the operator's program, if it is not the usual build.
	binary string

	env        *kit.Env
	history    *kit.History
	prometheus = kit.NewFakePrometheus()

	countsMu sync.Mutex
	counts   = map[string]int{}
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	_ = flag.Set("test.parallel", "12")
	flag.Parse()
	err := run(m)
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%5d cases: %s\n", counts[kind], kind)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if *race {
		if binary, err = cluster.RaceOperatorBinary(ctx); err != nil {
			return fmt.Errorf("the race detector needs a C compiler, and `make faults RACE=false` does without: %w", err)
		}
	}
	if env, err = kit.StartWithExtras(ctx, cluster.Options{}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, env.Stop()) }()
	if history, err = env.RecordHistory(ctx); err != nil {
		return err
	}
	if m.Run() != 0 {
		err = errors.New("tests failed")
	}
	return errors.Join(err, history.Check(), env.CheckRaces())
}

func count(kind string) {
	countsMu.Lock()
	defer countsMu.Unlock()
	counts[kind]++
}

// random depends only on the seed and the test's name, so a case can be run again alone.
func random(t *testing.T) *rand.Rand {
	t.Helper()
	name := fnv.New64()
	_, _ = name.Write([]byte(t.Name()))
	return rand.New(rand.NewPCG(*seed, name.Sum64()))
}

// share returns n of the cases, or with -all every one.
func share[T any](t *testing.T, cases []T, n int) []T {
	t.Helper()
	if *all || len(cases) <= n {
		return cases
	}
	return shuffled(t, cases)[:n]
}

func shuffled[T any](t *testing.T, cases []T) []T {
	t.Helper()
	cases = slices.Clone(cases)
	random(t).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases
}
