package cluster

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

// AttachRealNode returns the cluster that tests/e2e/real-node.sh started, and refuses outside that script's
// sandbox. The cluster ends with the script, so it needs no Stop.
func AttachRealNode() (*Cluster, error) {
	dir := os.Getenv("REAL_NODE_DIR")
	// A variable can be left over in a shell, but only in the sandbox does process 1 have it.
	initEnvironment, _ := os.ReadFile("/proc/1/environ")
	if dir == "" || !slices.Contains(strings.Split(string(initEnvironment), "\x00"), "REAL_NODE_DIR="+dir) {
		return nil, errors.New("not inside the sandbox of tests/e2e/real-node.sh: run `make e2e`")
	}
	// crdKnown, as the controller manager is the script's and cannot be restarted from here.
	c := &Cluster{Dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig"), crdKnown: true}
	var err error
	if c.Config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig); err != nil {
		return nil, err
	}
	c.Config.QPS = -1
	c.client, err = kubernetes.NewForConfig(c.Config)
	return c, err
}

// StartBeside starts a program from PATH, such as a proxy, with an administrator's kubeconfig.
// It logs to <name>.log in Dir, and runs as long as the cluster.
func (c *Cluster) StartBeside(name string, args ...string) error {
	_, err := c.startProcess(name, name, c.Kubeconfig, args)
	return err
}
