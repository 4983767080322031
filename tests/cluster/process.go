package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// process is a long-running child whose output goes to a file.
type process struct {
	name    string
	logPath string
	cmd     *exec.Cmd
	exited  chan struct{}
	exitErr error // set before exited is closed
}

// startProgram starts one of the programs that [Program] knows, as an administrator.
func (c *Cluster) startProgram(ctx context.Context, name string, args ...string) (*process, error) {
	binary, err := Program(ctx, name)
	if err != nil {
		return nil, err
	}
	return c.startProcess(name, binary, c.Kubeconfig, args, collectLess()...)
}

// collectLess has the cluster's programs spend memory to save a quarter of their CPU time, which is what tests
// wait for. The operator keeps its own setting, and so do the demo and the benchmarks, whose heaps can be large.
func collectLess() []string {
	if !testing.Testing() {
		return nil
	}
	return []string{"GOGC=400"}
}

func (c *Cluster) startProcess(name, binary, kubeconfig string, args []string, env ...string) (*process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()

	log, err := os.OpenFile(c.path(name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := exec.Command(binary, args...) //nolint:noctx // It outlives the caller's context, until Stop.
	cmd.Env = append(c.environment(kubeconfig), env...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = dieWithParent()

	p := &process{name: name, logPath: log.Name(), cmd: cmd, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so hold on to that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.exitErr = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	c.processes = append(c.processes, p)
	return p, nil
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}

// waitUntil waits for check to pass, and gives up at once if the process ends.
func (p *process) waitUntil(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-p.exited:
			cancel(fmt.Errorf("it ended with %s", p.cmd.ProcessState))
		case <-ctx.Done():
		}
	}()
	if err := eventually(ctx, check); err != nil {
		return p.withLog(fmt.Errorf("wait for %s: %w", p.name, err))
	}
	return nil
}

func (p *process) logs() string {
	content, err := os.ReadFile(p.logPath)
	if err != nil {
		return fmt.Sprintf("(no log: %v)", err)
	}
	return string(content)
}

// withLog adds the end of the log to err, as Stop is about to remove the file.
func (p *process) withLog(err error) error {
	const keep = 20
	lines := strings.Split(strings.TrimSpace(p.logs()), "\n")
	return fmt.Errorf("%w\nits log ends:\n%s", err, strings.Join(lines[max(0, len(lines)-keep):], "\n"))
}
