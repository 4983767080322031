package cluster

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

const argoModule = "github.com/argoproj/argo-rollouts"

func argoTools() string { return filepath.Join(Root(), "tests", "tools", "argo-rollouts") }

// ArgoRolloutsBinary builds the controller of Argo Rollouts, which the benchmarks compare with, and returns its path.
func ArgoRolloutsBinary(ctx context.Context) (string, error) {
	return cachedBuild(ctx, argoTools(), argoModule+"/cmd/rollouts-controller", "argo-rollouts", nil)
}

// StartArgoRollouts runs Argo Rollouts in the operator's place.
func (c *Cluster) StartArgoRollouts(ctx context.Context, args ...string) (*Operator, error) {
	binary, err := ArgoRolloutsBinary(ctx)
	if err != nil {
		return nil, err
	}
	source, err := exec.CommandContext(ctx, "go", "list", "-C", argoTools(), "-find", "-f", "{{.Module.Dir}}", argoModule+"/controller").Output()
	if err != nil {
		return nil, fmt.Errorf("find the source of Argo Rollouts: %w", err)
	}
	for _, command := range [][]string{
		{"apply", "--server-side", "--kustomize", filepath.Join(strings.TrimSpace(string(source)), "manifests", "crds")},
		{"wait", "crd", "--all", "--for=condition=Established"},
	} {
		if _, err := c.Kubectl(ctx, "", command...); err != nil {
			return nil, err
		}
	}
	config, err := c.PeerConfig(ctx)
	if err != nil {
		return nil, err
	}
	kubeconfig := c.path("argo-rollouts.kubeconfig")
	if err := writeKubeconfig(kubeconfig, config); err != nil {
		return nil, err
	}
	// It would listen on every address. Given no valid port, it logs that it cannot, and goes on.
	p, err := c.startProcess("argo-rollouts", binary, kubeconfig, append(args, "--metricsPort=-1", "--healthzPort=-1", "--leader-elect=false"))
	return &Operator{process: p}, err
}
