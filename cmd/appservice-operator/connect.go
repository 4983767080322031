package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

const connectTimeout = 10 * time.Second

// connect loads the kubeconfig and checks that the cluster has the CRD. A wrong set-up
// then fails at once with advice, and not after waiting for a cache that never syncs.
func connect(options *options) (_ *rest.Config, leaseNamespace string, _ error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.WarnIfAllMissing = false
	rules.ExplicitPath = flag.Lookup(config.KubeconfigFlagName).Value.String()
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	cluster, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured: set KUBECONFIG to a kubeconfig file, or run in a pod")
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot use the kubeconfig; fix it or set KUBECONFIG to another: %w", err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, "", fmt.Errorf("finding the operator's namespace: %w", err)
	}
	// Client-side rate limiting is off, in favour of API Priority and Fairness.
	cluster.QPS = -1
	cluster.UserAgent = appv1.FieldManager + "/" + version
	return cluster, cmp.Or(options.leaseNamespace, namespace), requireCRD(cluster)
}

func requireCRD(cluster *rest.Config) error {
	withTimeout := rest.CopyConfig(cluster)
	withTimeout.Timeout = connectTimeout
	apis, err := discovery.NewDiscoveryClientForConfig(withTimeout)
	if err != nil {
		return fmt.Errorf("cannot use the kubeconfig; fix it or set KUBECONFIG to another: %w", err)
	}
	served, err := apis.ServerResourcesForGroupVersion(appv1.SchemeGroupVersion.String())
	isApp := func(resource metav1.APIResource) bool { return resource.Kind == appv1.Kind }
	if apierrors.IsNotFound(err) || err == nil && !slices.ContainsFunc(served.APIResources, isApp) {
		return errors.New("the cluster has no AppService CRD: install the Helm chart, or run `make install`")
	}
	if err != nil {
		return fmt.Errorf("cannot reach the cluster at %s; check that it runs and that KUBECONFIG names it: %w", cluster.Host, err)
	}
	return nil
}
