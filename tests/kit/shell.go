package kit

import (
	"context"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"

	"nebula.io/appservice-operator/tests/cluster"
)

// ReaderEnvironment is what `make cluster` tells a reader to export, but with the test's namespace as the default.
func (s *Space) ReaderEnvironment() []string {
	dir := s.T.TempDir()
	bin, kubeconfig := filepath.Join(dir, "bin"), filepath.Join(dir, "kubeconfig")
	s.Expect(cluster.LinkTools(s.T.Context(), bin)).To(gomega.Succeed())
	config, err := clientcmd.LoadFromFile(s.Env.Kubeconfig)
	s.Expect(err).NotTo(gomega.HaveOccurred())
	config.Contexts[config.CurrentContext].Namespace = s.Name
	s.Expect(clientcmd.WriteToFile(*config, kubeconfig)).To(gomega.Succeed())
	return []string{"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + dir, "KUBECONFIG=" + kubeconfig}
}

// Shell runs commands from the docs, which must all succeed, with further variables.
func (s *Space) Shell(script string, variables ...string) {
	s.T.Helper()
	ctx, cancel := context.WithTimeout(s.T.Context(), 3*Patience)
	defer cancel()
	command := exec.CommandContext(ctx, "/bin/sh", "-ec", script)
	command.Env, command.WaitDelay = append(s.ReaderEnvironment(), variables...), time.Second
	output, err := command.CombinedOutput()
	s.Expect(err).NotTo(gomega.HaveOccurred(), string(output))
}
