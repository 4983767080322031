package cluster

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func (c *Cluster) startAPIServer(ctx context.Context) error {
	etcdURL, err := c.startEtcd(ctx)
	if err != nil {
		return err
	}
	port, err := reservePort()
	if err != nil {
		return err
	}
	if c.Config, err = c.writeCredentials("https://" + loopback(port)); err != nil {
		return err
	}
	if c.client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}

	// No node lifecycle controller runs, so nothing would lift a new node's not-ready taint.
	disabledPlugins := "TaintNodesByCondition"
	if c.options.Bare {
		// Nothing creates the default ServiceAccount that this plugin demands of every pod.
		disabledPlugins += ",ServiceAccount"
	}
	args := append(c.servingArgs(port),
		"--etcd-servers="+etcdURL,
		"--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none", // Endpoints may not hold a loopback address
		"--service-cluster-ip-range=10.96.0.0/16",
		"--token-auth-file="+c.path(tokensFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+c.path(signingKeyFile),
		"--service-account-signing-key-file="+c.path(signingKeyFile),
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		"--disable-admission-plugins="+disabledPlugins,
		"--allow-privileged",
	)
	streams, err := etcdSupportsWatchList(ctx)
	if err != nil {
		return err
	}
	if !streams {
		// Left on, the server would accept a streamed list and then break it, and informers would only
		// poll, ever more slowly. Refused outright, they fall back to list and watch.
		args = append(args, "--feature-gates=WatchList=false")
	}
	if c.options.Audit {
		auditArgs, err := c.configureAudit()
		if err != nil {
			return err
		}
		args = append(args, auditArgs...)
	}
	c.runAPIServer = func(ctx context.Context) (err error) {
		if c.apiServer != nil {
			c.apiServer.kill()
		}
		if c.apiServer, err = c.startServer(ctx, "kube-apiserver", port, "/readyz", args); err != nil {
			return err
		}
		return c.waitForPath(ctx, c.apiServer, "/api/v1/namespaces/default")
	}
	return c.runAPIServer(ctx)
}

// RestartAPIServer kills the API server, and returns once a new one answers in its place.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	if err := c.runAPIServer(ctx); err != nil || c.options.Bare {
		return err
	}
	// They would come back only after a back-off of up to a minute. The scheduler also exits if it has missed that a pod was made anew.
	c.controllerManager.kill()
	c.scheduler.kill()
	return errors.Join(c.startScheduler(ctx), c.startControllerManager(ctx))
}

func (c *Cluster) startScheduler(ctx context.Context) error {
	var err error
	c.scheduler, err = c.startController(ctx, "kube-scheduler")
	return err
}

func (c *Cluster) startControllerManager(ctx context.Context) error {
	var err error
	c.controllerManager, err = c.startController(ctx, "kube-controller-manager",
		// Simulated nodes send no heartbeats, and would have their pods evicted.
		"--controllers=*,-node-lifecycle-controller",
		"--root-ca-file="+c.path(certFile),
		"--service-account-private-key-file="+c.path(signingKeyFile),
		"--flex-volume-plugin-dir="+c.path("flexvolume"), // the default is created under /usr
	)
	if err != nil {
		return err
	}
	return c.waitForPath(ctx, c.controllerManager, "/api/v1/namespaces/default/serviceaccounts/default")
}

func (c *Cluster) startController(ctx context.Context, name string, extraArgs ...string) (*process, error) {
	port, err := reservePort()
	if err != nil {
		return nil, err
	}
	args := append(c.servingArgs(port),
		"--kubeconfig="+c.Kubeconfig,
		"--leader-elect=false",
		"--kube-api-qps=1000",
		"--kube-api-burst=2000",
	)
	return c.startServer(ctx, name, port, "/healthz", append(args, extraArgs...))
}

func (c *Cluster) servingArgs(port int) []string {
	return []string{
		"--bind-address=127.0.0.1",
		fmt.Sprintf("--secure-port=%d", port),
		"--tls-cert-file=" + c.path(certFile),
		"--tls-private-key-file=" + c.path(keyFile),
	}
}

// startServer starts a program that was given servingArgs, and waits for its health check.
func (c *Cluster) startServer(ctx context.Context, name string, port int, healthPath string, args []string) (*process, error) {
	client, err := rest.HTTPClientFor(rest.AnonymousClientConfig(c.Config))
	if err != nil {
		return nil, err
	}
	p, err := c.startProgram(ctx, name, args...)
	if err != nil {
		return nil, err
	}
	return p, p.waitUntil(ctx, answers(client, "https://"+loopback(port)+healthPath))
}

// waitForPath waits for an object that the process is expected to create.
func (c *Cluster) waitForPath(ctx context.Context, creator *process, path string) error {
	return creator.waitUntil(ctx, func(ctx context.Context) error {
		return c.client.CoreV1().RESTClient().Get().AbsPath(path).Do(ctx).Error()
	})
}
