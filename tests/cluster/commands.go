package cluster

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// Kubectl runs kubectl as an administrator and returns its combined output. An error includes the output.
func (c *Cluster) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	if strings.HasPrefix(stdin, "{") {
		// kubectl 1.30 would take YAML's flow style for bad JSON.
		stdin = "---\n" + stdin
	}
	return c.run(ctx, "kubectl", stdin, args)
}

// Helm runs helm as an administrator and returns its combined output. An error includes the output.
func (c *Cluster) Helm(ctx context.Context, args ...string) (string, error) {
	return c.run(ctx, "helm", "", args)
}

func (c *Cluster) run(ctx context.Context, name, stdin string, args []string) (string, error) {
	binary, err := Program(ctx, name)
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = append(c.environment(c.Kubeconfig), collectLess()...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.SysProcAttr = dieWithParent()
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, output)
	}
	return string(output), err
}
