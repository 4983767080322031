package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/deploy/internal/helm"
)

const packageName = "appservice-operator"

// OLM wants these twice: in metadata/annotations.yaml, and as the bundle image's labels.
var bundleAnnotations = map[string]string{
	"operators.operatorframework.io.bundle.mediatype.v1":       "registry+v1",
	"operators.operatorframework.io.bundle.manifests.v1":       "manifests/",
	"operators.operatorframework.io.bundle.metadata.v1":        "metadata/",
	"operators.operatorframework.io.bundle.package.v1":         packageName,
	"operators.operatorframework.io.bundle.channels.v1":        "stable",
	"operators.operatorframework.io.bundle.channel.default.v1": "stable",
}

// writeBundle turns the rendered chart into an OLM bundle.
func writeBundle(ctx context.Context, dir string) error {
	// OLM makes its own view, edit and admin roles for a CRD that the bundle owns. A bundle cannot hold admission policies.
	objects, err := helm.Objects(ctx, chart, "--set=rbac.aggregate=false,admissionPolicies.enabled=false")
	if err != nil {
		return err
	}
	var (
		deployment appsv1.Deployment
		rules      []rbacv1.PolicyRule
	)
	for _, object := range objects {
		switch object.GetKind() {
		case "CustomResourceDefinition":
			err = writeYAML(filepath.Join(dir, "manifests", object.GetName()+".crd.yaml"), object.Object)
		case "Deployment":
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment)
		case "ClusterRole", "Role":
			var role rbacv1.Role
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role)
			rules = append(rules, role.Rules...)
		case "ServiceAccount", "ClusterRoleBinding", "RoleBinding": // OLM makes these
		default:
			err = errors.New("the bundle has no place for this kind: give it one in writeBundle")
		}
		if err != nil {
			return fmt.Errorf("the chart's %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	typed, err := newCSV(&deployment, rules)
	if err != nil {
		return err
	}
	csv, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return err
	}
	delete(csv, "status")
	return errors.Join(
		writeYAML(filepath.Join(dir, "manifests", packageName+".clusterserviceversion.yaml"), csv),
		writeYAML(filepath.Join(dir, "metadata", "annotations.yaml"), map[string]any{"annotations": bundleAnnotations}),
		write(filepath.Join(dir, "bundle.Dockerfile"), bundleDockerfile()),
	)
}

func bundleDockerfile() []byte {
	file := []byte("FROM scratch\n")
	for _, key := range slices.Sorted(maps.Keys(bundleAnnotations)) {
		file = fmt.Appendf(file, "LABEL %s=%s\n", key, bundleAnnotations[key])
	}
	return append(file, "COPY manifests /manifests/\nCOPY metadata /metadata/\n"...)
}

func writeYAML(path string, content map[string]any) error {
	manifest, err := yaml.Marshal(content)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", path, err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return write(path, manifest)
}
