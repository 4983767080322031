package kit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"k8s.io/client-go/util/retry"

	"nebula.io/appservice-operator/tests/cluster"
)

// optionalCRDs are the real ones, as module and file. prometheus-operator's are in its
// main module, which go.mod has no other use for.
var optionalCRDs = [][2]string{
	{"sigs.k8s.io/gateway-api", "config/crd/standard/gateway.networking.k8s.io_httproutes.yaml"},
	{"sigs.k8s.io/gateway-api", "config/crd/standard/gateway.networking.k8s.io_backendtlspolicies.yaml"},
	{"k8s.io/autoscaler/vertical-pod-autoscaler", "deploy/vpa-v1-crd-gen.yaml"},
	{prometheusOperator, "example/prometheus-operator-crd/monitoring.coreos.com_servicemonitors.yaml"},
	{prometheusOperator, "example/prometheus-operator-crd/monitoring.coreos.com_prometheusrules.yaml"},
}

// CompanionRights is Helm's argument for the kinds that the tests' classes have as companions.
const CompanionRights = `--set-json=rbac.companions=[{"apiGroup": "external-secrets.io", "resource": "externalsecrets"}, {"apiGroup": "keda.sh", "resource": "scaledobjects"},` +
	`{"apiGroup": "rbac.authorization.k8s.io", "resource": "roles"}, {"apiGroup": "rbac.authorization.k8s.io", "resource": "rolebindings"}]`

const prometheusOperator = "github.com/prometheus-operator/prometheus-operator@v0.94.0"

// StartWithExtras starts a cluster that has the chart, with every optional right, and the optional CRDs.
func StartWithExtras(ctx context.Context, options cluster.Options) (*Env, error) {
	c, err := cluster.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	env, err := NewEnv(c)
	if err == nil {
		// The CRDs first, so that the garbage collector knows them from its start.
		err = cmp.Or(env.InstallOptionalCRDs(ctx), c.InstallChart(ctx, "--set", "selfHealing.enabled=true,generatedSecrets.enabled=true", CompanionRights))
	}
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return env, nil
}

// ModuleFile returns the path of a file in a module: one that go.mod requires, or module@version.
func ModuleFile(ctx context.Context, module, path string) (string, error) {
	download := exec.CommandContext(ctx, "go", "mod", "download", "-json", module)
	download.Dir = cluster.Root()
	out, err := download.Output()
	var found struct{ Dir string }
	if err = cmp.Or(err, json.Unmarshal(out, &found)); err != nil {
		return "", fmt.Errorf("finding %s: %w\n%s", module, err, out)
	}
	return filepath.Join(found.Dir, path), nil
}

// InstallOptionalCRDs installs the CRD of each optional kind of child, and waits until they are served.
func (e *Env) InstallOptionalCRDs(ctx context.Context) error {
	var files []string
	for _, crd := range optionalCRDs {
		file, err := ModuleFile(ctx, crd[0], crd[1])
		if err != nil {
			return err
		}
		files = append(files, "-f", file)
	}
	if _, err := e.Kubectl(ctx, "", append([]string{"apply", "--server-side", "--force-conflicts"}, files...)...); err != nil {
		return err
	}
	// kubectl gives up on a CRD that has no conditions yet.
	return retry.OnError(retry.DefaultBackoff, func(error) bool { return true }, func() error {
		_, err := e.Kubectl(ctx, "", append([]string{"wait", "--for=condition=Established"}, files...)...)
		return err
	})
}
