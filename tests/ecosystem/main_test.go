//go:build ecosystem

// Package ecosystem tests the operator beside other projects' real controllers, on a cluster with simulated nodes.
// `make ecosystem` builds them, and runs it. They listen on loopback, and dial nothing else.
package ecosystem

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

const chartMonitoring = "--set=metrics.enabled=true,metrics.serviceMonitor.enabled=true,metrics.alerts.enabled=true"

var (
	env *kit.Env
	// operatorMetrics is the address of the shared operator's metrics.
	operatorMetrics string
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
	if err := errors.Join(env.InstallChart(ctx, chartMonitoring, kit.CompanionRights), env.ProvideVolumes(ctx, 2, "/simulated")); err != nil {
		return err
	}
	history, err := env.RecordHistory(ctx)
	if err != nil {
		return err
	}
	if operatorMetrics, err = cluster.FreeAddress(); err != nil {
		return err
	}
	operator, err := env.StartOperator(ctx, cluster.OperatorOptions{Args: []string{"--metrics-bind-address=" + operatorMetrics, "--metrics-secure"}})
	if err != nil {
		return err
	}
	if m.Run() != 0 {
		err = errors.New("tests failed")
	}
	return errors.Join(err, history.Check(), operator.Stop())
}

func parallel(t *testing.T) *kit.Space {
	t.Helper()
	t.Parallel()
	return env.NewSpace(t)
}

// installCRDs installs a folder of CRDs from the module that a controller is built from, and waits until they are served.
func installCRDs(s *kit.Space, controller, module, path string) {
	s.T.Helper()
	pinned, err := exec.CommandContext(s.T.Context(), "go", "list", "-C", cluster.EcosystemModule(controller), "-m", "-f", "{{.Path}}@{{.Version}}", module).Output()
	s.Expect(err).NotTo(HaveOccurred())
	path, err = kit.ModuleFile(s.T.Context(), strings.TrimSpace(string(pinned)), path)
	s.Expect(err).NotTo(HaveOccurred())
	// Warnings come in the same output.
	installed := regexp.MustCompile(`(?m)^customresourcedefinition.apiextensions.k8s.io/(.*)$`).
		FindAllStringSubmatch(s.Kubectl("apply", "--server-side", "--force-conflicts", "-o", "name", "-f", path), -1)
	s.Expect(installed).NotTo(BeEmpty())
	s.Eventually(func(g Gomega) {
		served, err := s.TryKubectl("", "api-resources", "-o", "name")
		for _, crd := range installed {
			g.Expect(strings.Fields(served), err).To(ContainElement(crd[1]))
		}
	}).Should(Succeed())
}

// start runs a controller for as long as the test, and shows the end of its log if that fails.
func start(s *kit.Space, name string, options cluster.ControllerOptions) *cluster.Controller {
	s.T.Helper()
	controller, err := s.Env.StartController(s.T.Context(), name, options)
	s.Expect(err).NotTo(HaveOccurred())
	s.T.Cleanup(func() {
		controller.Kill()
		if logs := controller.Logs(); s.T.Failed() {
			s.T.Logf("The log of %s ends:\n%s", name, logs[max(0, len(logs)-4000):])
		}
	})
	return controller
}

// field returns a function that reads a JSONPath of an object, for kinds whose Go types the main module does not have.
func field(s *kit.Space, object, path string) func() (string, error) {
	return func() (string, error) { return s.TryKubectl("", "get", object, "-o", "jsonpath="+path) }
}

func podNames(pods []corev1.Pod) (names []string) {
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	return names
}
