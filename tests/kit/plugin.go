package kit

import (
	"errors"
	"os/exec"
	"strings"

	"github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/cluster"
)

// PluginResult is what a run of the plugin gave.
type PluginResult struct {
	Out, Remarks string
	Code         int
}

// PluginCommand prepares a run of kubectl-appservice in the namespace.
func (s *Space) PluginCommand(args ...string) *exec.Cmd {
	s.T.Helper()
	binary, err := cluster.Build(s.T.Context(), "./cmd/kubectl-appservice")
	s.Expect(err).NotTo(gomega.HaveOccurred())
	command := exec.CommandContext(s.T.Context(), binary, append([]string{args[0], "--namespace", s.Name}, args[1:]...)...)
	command.Env = []string{"HOME=" + s.Env.Dir, "KUBECONFIG=" + s.Env.Kubeconfig}
	return command
}

// TryPlugin runs kubectl-appservice in the namespace.
func (s *Space) TryPlugin(stdin string, args ...string) PluginResult {
	s.T.Helper()
	var out, remarks strings.Builder
	command := s.PluginCommand(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &out, &remarks
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		s.Expect(err).NotTo(gomega.HaveOccurred())
	}
	return PluginResult{out.String(), remarks.String(), command.ProcessState.ExitCode()}
}

// Plugin runs a kubectl-appservice command that must succeed, and returns its output.
func (s *Space) Plugin(args ...string) string {
	s.T.Helper()
	result := s.TryPlugin("", args...)
	s.Expect(result.Code).To(gomega.BeZero(), result.Remarks)
	return result.Out
}
