package cluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/rest"
)

// Where InstallChart puts the operator.
const (
	Release        = "appservice-operator"
	Namespace      = "appservice-system"
	ServiceAccount = Release
)

const apiGroup = "app.nebula.io"

// InstallChart installs or upgrades deploy/chart with Helm, in a namespace that enforces restricted
// Pod Security, and returns once AppServices can be used and its admission policies hold.
// The chart's own pod is only simulated: [Cluster.StartOperator] runs the operator.
func (c *Cluster) InstallChart(ctx context.Context, helmArgs ...string) error {
	return c.InstallChartFrom(ctx, filepath.Join(Root(), "deploy", "chart"), helmArgs...)
}

// InstallChartFrom is [Cluster.InstallChart] for the chart in another folder, such as an earlier release's.
func (c *Cluster) InstallChartFrom(ctx context.Context, chart string, helmArgs ...string) error {
	c.chartMu.Lock()
	defer c.chartMu.Unlock()

	namespace := corev1ac.Namespace(Namespace).
		WithLabels(map[string]string{"pod-security.kubernetes.io/enforce": "restricted"})
	if _, err := c.client.CoreV1().Namespaces().Apply(ctx, namespace, metav1.ApplyOptions{FieldManager: "harness"}); err != nil {
		return fmt.Errorf("create the operator's namespace: %w", err)
	}
	args := []string{"upgrade", "--install", Release, chart, "--namespace", Namespace}
	if _, err := c.Helm(ctx, append(args, helmArgs...)...); err != nil {
		return err
	}
	if err := eventually(ctx, c.servesAppServices); err != nil {
		return fmt.Errorf("wait for the AppService CRD: %w", err)
	}
	if err := eventually(ctx, c.enforcesPolicies); err != nil {
		return fmt.Errorf("wait for the chart's admission policies: %w", err)
	}
	if c.options.Bare || c.crdKnown {
		return nil
	}
	// The garbage collector looks for new kinds only every 30 seconds. A restart is quicker.
	c.crdKnown = true
	c.controllerManager.kill()
	return c.startControllerManager(ctx)
}

// servesAppServices waits for each of the group's CRDs, as a client that finds the group does not look again for a kind that came later.
func (c *Cluster) servesAppServices(ctx context.Context) error {
	_, lists, err := c.client.Discovery().ServerGroupsAndResources()
	i := slices.IndexFunc(lists, func(list *metav1.APIResourceList) bool { return list.GroupVersion == apiGroup+"/v1" })
	if i < 0 {
		return errors.Join(err, errors.New("discovery does not list "+apiGroup))
	}
	api := c.client.CoreV1().RESTClient()
	for _, resource := range []string{"appservices", "appserviceclasses"} {
		// An earlier release's chart has no classes.
		err := api.Get().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", resource+"."+apiGroup).Do(ctx).Error()
		if apierrors.IsNotFound(err) && resource != "appservices" {
			continue
		}
		if !slices.ContainsFunc(lists[i].APIResources, func(r metav1.APIResource) bool { return r.Name == resource }) {
			return errors.New("discovery does not list " + resource)
		}
	}
	return api.Get().AbsPath("/apis", apiGroup, "v1", "appservices").Do(ctx).Error()
}

// enforcesPolicies tries the policy that Helm binds last, as the API server takes up to a second to load them.
func (c *Cluster) enforcesPolicies(ctx context.Context) error {
	_, err := c.client.AdmissionregistrationV1().ValidatingAdmissionPolicyBindings().Get(ctx, Release+"-protect-crds."+Namespace, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil // turned off, or an earlier release's chart
	} else if err != nil {
		return err
	}
	err = c.client.CoreV1().RESTClient().Delete().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "appservices."+apiGroup).
		Param("dryRun", metav1.DryRunAll).Do(ctx).Error()
	if apierrors.IsForbidden(err) {
		return nil
	}
	return errors.Join(err, errors.New("the CRD could be deleted"))
}

// OperatorConfig authenticates as the chart's ServiceAccount, and so has exactly the chart's rights.
func (c *Cluster) OperatorConfig(ctx context.Context) (*rest.Config, error) {
	const lifetime = 365 * 24 * time.Hour // `make cluster` may be left running
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(lifetime.Seconds()))},
	}
	response, err := c.client.CoreV1().ServiceAccounts(Namespace).CreateToken(ctx, ServiceAccount, request, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("get a token for the operator (is the chart installed?): %w", err)
	}
	config := rest.AnonymousClientConfig(c.Config)
	config.BearerToken = response.Status.Token
	return config, nil
}

// PeerConfig is OperatorConfig with every right, for a controller that the operator is compared with. So both
// have the same kind of token and the same priority in the API server, and [Cluster.Requests] lists what either sends.
func (c *Cluster) PeerConfig(ctx context.Context) (*rest.Config, error) {
	if _, err := c.Kubectl(ctx, "", "create", "clusterrolebinding", "peer", "--clusterrole=cluster-admin", "--user="+operatorUser); err != nil {
		return nil, err
	}
	return c.OperatorConfig(ctx)
}
