package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

const connectTimeout = 10 * time.Second

type connection struct {
	config         *rest.Config
	leaseNamespace string
}

// connect finds the cluster and checks that it has the CRD, so that a wrong
// set-up ends at once with advice instead of in a cache that never fills.
func connect(options *options) (connection, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.WarnIfAllMissing = false
	rules.ExplicitPath = flag.Lookup(config.KubeconfigFlagName).Value.String()
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	cluster, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return connection{}, errors.New("no cluster is configured: set KUBECONFIG to a kubeconfig file, or run in a pod")
	}
	if err != nil {
		return connection{}, fmt.Errorf("cannot use the kubeconfig; fix it or set KUBECONFIG to another: %w", err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return connection{}, fmt.Errorf("finding the operator's namespace: %w", err)
	}
	// The API server's priority and fairness paces us better than a fixed rate can.
	cluster.QPS = -1
	cluster.UserAgent = appv1.FieldManager + "/" + version
	return connection{config: cluster, leaseNamespace: cmp.Or(options.leaseNamespace, namespace)}, requireCRD(cluster)
}

func requireCRD(cluster *rest.Config) error {
	impatient := rest.CopyConfig(cluster)
	impatient.Timeout = connectTimeout
	apis, err := discovery.NewDiscoveryClientForConfig(impatient)
	if err != nil {
		return fmt.Errorf("cannot use the kubeconfig; fix it or set KUBECONFIG to another: %w", err)
	}
	_, err = apis.ServerResourcesForGroupVersion(appv1.SchemeGroupVersion.String())
	if apierrors.IsNotFound(err) {
		return errors.New("the cluster has no AppService CRD: install the Helm chart, or run `make install`")
	}
	if err != nil {
		return fmt.Errorf("cannot reach the cluster at %s; check that it runs and that KUBECONFIG names it: %w", cluster.Host, err)
	}
	return nil
}
