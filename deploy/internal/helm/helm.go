// Package helm renders and packages the chart with the Helm program, which keeps
// Helm's libraries out of go.mod.
package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"nebula.io/appservice-operator/tests/cluster"
)

// MinKubeVersion is the oldest Kubernetes that Chart.yaml admits.
const MinKubeVersion = "1.30.0"

// Run runs a Helm command that needs no cluster, with none of the caller's settings.
func Run(ctx context.Context, args ...string) ([]byte, error) {
	program, err := cluster.Program(ctx, "helm")
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "appservice-helm-")
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.Stderr = []string{"HOME=" + home}, &stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	return out, errors.Join(err, os.RemoveAll(home))
}

// Objects renders a chart for an installer other than Helm, and so without Helm's own labels.
func Objects(ctx context.Context, chart string, helmArgs ...string) ([]*unstructured.Unstructured, error) {
	args := []string{"template", cluster.Release, chart, "--namespace", cluster.Namespace, "--kube-version", MinKubeVersion}
	out, err := Run(ctx, append(args, helmArgs...)...)
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for documents := yaml.NewYAMLToJSONDecoder(bytes.NewReader(out)); ; {
		object := &unstructured.Unstructured{}
		if err := documents.Decode(object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("reading the rendered chart: %w", err)
		}
		if object.Object == nil {
			continue
		}
		for _, label := range []string{"app.kubernetes.io/managed-by", "helm.sh/chart"} {
			unstructured.RemoveNestedField(object.Object, "metadata", "labels", label)
			unstructured.RemoveNestedField(object.Object, "spec", "template", "metadata", "labels", label)
		}
		objects = append(objects, object)
	}
}
