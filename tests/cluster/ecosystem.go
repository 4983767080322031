package cluster

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
)

// ecosystemPackages maps other projects' controllers to a module in tests/tools and their main package there.
var ecosystemPackages = map[string]struct{ module, main string }{
	"cert-manager":         {"ecosystem", "./cert-manager"},
	"keda":                 {"ecosystem", "github.com/kedacore/keda/v2/cmd/operator"},
	"prometheus-operator":  {"ecosystem", "github.com/prometheus-operator/prometheus-operator/cmd/operator"},
	"vpa-recommender":      {"ecosystem", "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/recommender"},
	"kustomize-controller": {"flux", "github.com/fluxcd/kustomize-controller"},
	"source-controller":    {"flux", "github.com/fluxcd/source-controller"},
}

// EcosystemModule is the folder of the module that a controller is built from.
func EcosystemModule(controller string) string {
	return filepath.Join(Root(), "tests", "tools", ecosystemPackages[controller].module)
}

// PrepareEcosystem builds the controllers that are not in the user's cache folder yet.
func PrepareEcosystem(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(ecosystemPackages)) {
		if _, err := ecosystemProgram(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func ecosystemProgram(ctx context.Context, name string) (string, error) {
	pkg, known := ecosystemPackages[name]
	if !known {
		return "", fmt.Errorf("unknown controller %q", name)
	}
	own, err := filepath.Glob(filepath.Join(EcosystemModule(name), name, "*.go"))
	if err != nil {
		return "", err
	}
	// They have little to do in a test, and compile much sooner without optimisation.
	return cachedBuild(ctx, EcosystemModule(name), pkg.main, name, own, "-gcflags=all=-N -l -dwarf=false")
}

// ControllerOptions says how to run another project's controller.
type ControllerOptions struct {
	// Args must keep it from listening on anything but loopback.
	Args, Env []string
	// ReadyURL, if set, answers once it has started.
	ReadyURL string
}

// Controller is another project's controller, running as an administrator.
type Controller struct {
	process *process
}

// StartController starts one of the controllers that [PrepareEcosystem] builds. The context bounds only the start.
func (c *Cluster) StartController(ctx context.Context, name string, options ControllerOptions) (*Controller, error) {
	binary, err := ecosystemProgram(ctx, name)
	if err != nil {
		return nil, err
	}
	p, err := c.startProcess(name, binary, c.Kubeconfig, options.Args, options.Env...)
	if err == nil && options.ReadyURL != "" {
		err = p.waitUntil(ctx, answers(http.DefaultClient, options.ReadyURL))
	}
	if err != nil {
		return nil, err
	}
	return &Controller{process: p}, nil
}

// Kill ends the controller, and returns once it is gone.
func (c *Controller) Kill() { c.process.kill() }

// Logs is all that the controller has printed.
func (c *Controller) Logs() string { return c.process.logs() }
