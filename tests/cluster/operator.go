package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
)

// stopTimeout is a pod's default grace period.
const stopTimeout = 30 * time.Second

// OperatorOptions says how to run the operator.
type OperatorOptions struct {
	// Args are added to the command line. The harness sets --health-probe-bind-address itself.
	Args []string
	// Config is written to the operator's kubeconfig. Nil means [Cluster.OperatorConfig].
	Config *rest.Config
	// Binary is another program to run in its place.
	Binary string
}

// Operator is the real operator binary, running as its own process.
type Operator struct {
	process *process
}

// operatorsStarted numbers the operators, so that each has its own log and kubeconfig.
var operatorsStarted atomic.Int64

// StartOperator returns once the operator's /readyz answers. The context bounds only the start.
func (c *Cluster) StartOperator(ctx context.Context, options OperatorOptions) (*Operator, error) {
	binary, err := OperatorBinary(ctx)
	if err != nil {
		return nil, err
	}
	config := options.Config
	if config == nil {
		if config, err = c.OperatorConfig(ctx); err != nil {
			return nil, err
		}
	}
	name := fmt.Sprintf("operator-%d", operatorsStarted.Add(1))
	kubeconfig := c.path(name + ".kubeconfig")
	if err := writeKubeconfig(kubeconfig, config); err != nil {
		return nil, err
	}
	probes, err := FreeAddress()
	if err != nil {
		return nil, err
	}
	p, err := c.startProcess(name, cmp.Or(options.Binary, binary), kubeconfig, append([]string{"--health-probe-bind-address=" + probes}, options.Args...))
	if err != nil {
		return nil, err
	}
	if err := p.waitUntil(ctx, answers(http.DefaultClient, "http://"+probes+"/readyz")); err != nil {
		p.kill()
		return nil, err
	}
	return &Operator{process: p}, nil
}

// Stop sends SIGTERM, as a kubelet would. It is an error unless the operator exits with 0 in time.
func (o *Operator) Stop() error {
	p := o.process
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		p.kill()
		return p.withLog(fmt.Errorf("the operator still ran %s after SIGTERM", stopTimeout))
	}
	if p.exitErr != nil {
		return p.withLog(fmt.Errorf("the operator did not stop cleanly: %w", p.exitErr))
	}
	return nil
}

// Kill ends the operator as a crash would, and returns once it is gone.
func (o *Operator) Kill() { o.process.kill() }

// Logs is all that the operator has printed. It can be read until the cluster stops.
func (o *Operator) Logs() string { return o.process.logs() }

// LogPath is the file that Logs reads.
func (o *Operator) LogPath() string { return o.process.logPath }

// Pid is the operator's process ID.
func (o *Operator) Pid() int { return o.process.cmd.Process.Pid }

// OperatorBinary builds the operator, and returns its path.
func OperatorBinary(ctx context.Context) (string, error) {
	return Build(ctx, "./cmd/appservice-operator")
}
