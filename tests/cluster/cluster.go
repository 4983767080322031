package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// Options says what kind of cluster to start.
type Options struct {
	// Bare starts only etcd and the API server: no pods, no garbage collection.
	Bare bool
	// Audit records the operator's requests, for [Cluster.Requests].
	Audit bool
}

// Cluster is a running local cluster.
type Cluster struct {
	// Config is an administrator's, with no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file with the same credentials as Config.
	Kubeconfig string
	// Dir holds the cluster's data, and a <program>.log for each process. Stop removes it.
	Dir string

	audit        auditLog
	options      Options
	client       kubernetes.Interface
	apiServer    *process
	scheduler    *process
	runAPIServer func(context.Context) error

	mu        sync.Mutex
	processes []*process // in starting order

	chartMu           sync.Mutex
	controllerManager *process
	crdKnown          bool // whether controllerManager started after the CRD was installed
}

// Start returns once the cluster can run pods or, if it is bare, answer requests.
// The context bounds only the start; the cluster runs until Stop.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	dir, err := os.MkdirTemp("", "appservice-cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig"), options: options}

	steps := []func(context.Context) error{c.startAPIServer}
	if !options.Bare {
		steps = append(steps, c.startNodes, c.startScheduler, c.startControllerManager)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("start the local cluster: %w", err), c.Stop())
		}
	}
	return c, nil
}

// Stop ends every process of the cluster, operators included, and removes Dir. It may be called again.
func (c *Cluster) Stop() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	// The data is thrown away, so a graceful shutdown would only cost time.
	for _, p := range slices.Backward(c.processes) {
		p.kill()
	}
	c.processes = nil
	return os.RemoveAll(c.Dir)
}

func (c *Cluster) path(name string) string {
	return filepath.Join(c.Dir, name)
}

// environment is all that the cluster's programs inherit. Variables such as HELM_KUBEAPISERVER or
// KUBERNETES_SERVICE_HOST, or a file in the caller's home, could point them at another cluster.
func (c *Cluster) environment(kubeconfig string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.Dir, "TMPDIR=" + c.Dir, "KUBECONFIG=" + kubeconfig}
}
