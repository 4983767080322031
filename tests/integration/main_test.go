// Package integration tests the real operator binary, as the chart's
// ServiceAccount, on a cluster with simulated nodes.
//
// A test that calls parallel shares the operator. One that calls alone runs before
// those, and may stop it. After all tests, every status that was ever shown and
// every request that the operator made are checked against the design's rules.
package integration

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

const web = "image: nginx:1.25, replicas: 2, port: 80"

var (
	env        *kit.Env
	history    *kit.History
	operator   *cluster.Operator
	prometheus = kit.NewFakePrometheus()
	receiver   = &kit.Receiver{}

	applyCache = flag.Bool("apply-cache", true, "the operator's --apply-cache")
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	// The tests mostly wait, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "8")
	flag.Parse()
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if env, err = kit.StartWithExtras(ctx, cluster.Options{Audit: true}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, env.Stop()) }()
	if err := env.ProvideVolumes(ctx, 100, "/simulated"); err != nil {
		return err
	}
	if history, err = env.RecordHistory(ctx); err != nil {
		return err
	}
	endpoint := httptest.NewServer(receiver)
	defer endpoint.Close()
	if err := os.WriteFile(destinationsFile(), []byte(kit.Destinations(endpoint.URL)), 0o600); err != nil {
		return err
	}
	if err := startOperator(ctx); err != nil {
		return err
	}
	if m.Run() != 0 {
		err = errors.New("tests failed")
	}
	requests, auditErr := env.Requests()
	return errors.Join(err, auditErr, kit.CheckWrites(requests), history.Check(), operator.Stop())
}

func destinationsFile() string { return filepath.Join(env.Dir, "destinations.yaml") }

func startOperator(ctx context.Context, args ...string) error {
	args = append([]string{
		fmt.Sprintf("--apply-cache=%t", *applyCache),
		"--prometheus-url=" + prometheus.URL, "--prometheus-timeout=3s", "--check-interval=500ms", "--self-healing",
		"--notifications-file=" + destinationsFile(),
	}, args...)
	started, err := env.StartOperator(ctx, cluster.OperatorOptions{Args: args})
	if err == nil {
		// After a failed start, clean-ups still have the last operator to kill.
		operator = started
	}
	return err
}

func parallel(t *testing.T) *kit.Space {
	t.Helper()
	t.Parallel()
	return env.NewSpace(t)
}

// alone leaves a default operator running, whatever the test did to it.
func alone(t *testing.T) *kit.Space {
	t.Helper()
	s := env.NewSpace(t)
	t.Cleanup(func() {
		operator.Kill()
		s.Expect(startOperator(context.Background())).To(Succeed())
	})
	return s
}

func restartOperator(s *kit.Space, args ...string) {
	s.T.Helper()
	s.Expect(operator.Stop()).To(Succeed())
	s.Expect(startOperator(s.T.Context(), args...)).To(Succeed())
}
