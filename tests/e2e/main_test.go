//go:build e2e

// Package e2e tests the operator's image, installed by its chart, on a node that runs real containers.
// `make e2e` runs it inside the sandbox of real-node.sh.
//
// A test that calls parallel shares the operator. One that calls alone runs before those, and may
// change the release. After all tests, every status that was ever shown is checked.
//
// A new test can use:
//
//	operator_test.go     installOperator(ctx, "replicas=2"), awaitLeader
//	request_test.go      viaService, viaTraefik, viaPod, awaitAnswer, breakPod
//	load_test.go         startLoad: steady requests, with answers counted by status and body
//	traefik_test.go      ingressFor and routeFor, on the IngressClass traefik and the Gateway gateways/public
//	prometheus_test.go   a Prometheus that scrapes port 8088 of every pod each second, and the query errorShare
//	welcome/main.go      an app with a request counter, which can answer 500 or burn CPU on demand
//	images_test.go       the images on the node
package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

var env *kit.Env

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	// The tests mostly wait, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "6")
	flag.Parse()
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	c, err := cluster.AttachRealNode()
	if err != nil {
		return err
	}
	if env, err = kit.NewEnv(c); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{loadImages, startTraefik, startPrometheus, startMetricsServer} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := installOperator(ctx); err != nil {
		return err
	}
	history, err := env.RecordHistory(ctx)
	if err != nil {
		return err
	}
	if m.Run() != 0 {
		err = errors.New("tests failed; the logs of the cluster and its pods are in " + os.Getenv("REAL_NODE_LOGS"))
	}
	return errors.Join(err, history.Check())
}

func parallel(t *testing.T) *kit.Space {
	t.Helper()
	t.Parallel()
	return newSpace(t)
}

// alone leaves the usual release installed, whatever the test did to it.
func alone(t *testing.T) *kit.Space {
	t.Helper()
	s := newSpace(t)
	t.Cleanup(func() { s.Expect(installOperator(context.Background())).To(Succeed()) })
	return s
}

// newSpace frees the small node of a passed test's pods. A failed test's stay, for their logs.
func newSpace(t *testing.T) *kit.Space {
	t.Helper()
	s := env.NewSpace(t)
	t.Cleanup(func() {
		if !t.Failed() {
			_, err := env.Kubectl(context.Background(), "", "delete", "namespace", s.Name, "--wait=false")
			s.Expect(err).NotTo(HaveOccurred())
		}
	})
	return s
}
