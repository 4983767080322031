package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/tests/cluster"
)

// The namespace, the CRDs and their policy have no app label, which is what spares them from the command given here.
const installPreamble = `# Install or upgrade with:
#   kubectl apply --server-side -f install.yaml
# Uninstall, and keep the CRDs and the apps, with:
#   kubectl delete -f install.yaml -l app.kubernetes.io/name=appservice-operator
apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/enforce: restricted
  name: ` + cluster.Namespace + "\n"

// InstallManifest renders a chart as one file for `kubectl apply --server-side`. It orders
// and encodes the objects itself, so that every version of Helm gives the same bytes.
func InstallManifest(ctx context.Context, chart string, helmArgs ...string) ([]byte, error) {
	objects, err := Objects(ctx, chart, helmArgs...)
	if err != nil {
		return nil, err
	}
	// The operator exits if it starts before its CRD and its rights exist.
	last := map[string]int{"Deployment": 1}
	slices.SortFunc(objects, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(last[a.GetKind()]-last[b.GetKind()], cmp.Compare(a.GetKind(), b.GetKind()),
			cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	manifest := []byte(installPreamble)
	for _, object := range objects {
		if strings.HasSuffix(object.GetName(), "-protect-crds."+cluster.Namespace) {
			keepWithTheCRDs(object)
		}
		document, err := yaml.Marshal(object)
		if err != nil {
			return nil, fmt.Errorf("encoding %s %s: %w", object.GetKind(), object.GetName(), err)
		}
		manifest = append(append(manifest, "---\n"...), document...)
	}
	return manifest, nil
}

// keepWithTheCRDs makes the policy that protects the CRDs, or its binding, outlast `kubectl delete -f`. That goes on
// after the refusal, and no policy can protect a policy, so a second run would take the CRDs. A policy stays in
// force while a finalizer holds it. `make uninstall` removes it after the CRDs.
func keepWithTheCRDs(policy *unstructured.Unstructured) {
	policy.SetLabels(nil)
	policy.SetFinalizers([]string{"app.nebula.io/protects-crds"})
}
