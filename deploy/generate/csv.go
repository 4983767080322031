package main

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"os"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/deploy/internal/helm"
)

var (
	//go:embed csv.yaml
	csvBase []byte
	//go:embed icon.svg
	icon []byte
)

// newCSV describes to OLM the chart's Deployment and the rules that the chart grants it.
func newCSV(deployment *appsv1.Deployment, rules []rbacv1.PolicyRule) (*olm.ClusterServiceVersion, error) {
	csv := &olm.ClusterServiceVersion{}
	if err := yaml.UnmarshalStrict(csvBase, csv); err != nil {
		return nil, fmt.Errorf("reading csv.yaml: %w", err)
	}
	version, err := semver.ParseTolerant(deployment.Labels["app.kubernetes.io/version"])
	if err != nil {
		return nil, fmt.Errorf("OLM needs a semantic version as the chart's appVersion: %w", err)
	}
	var samples [][]byte
	for _, name := range []string{"appservice-sample.yaml", "classes/standard.yaml"} {
		sample, err := os.ReadFile("deploy/examples/" + name)
		if err == nil {
			sample, err = yaml.YAMLToJSON(sample)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the example %s: %w", name, err)
		}
		samples = append(samples, sample)
	}

	pod := &deployment.Spec.Template.Spec
	operator := &pod.Containers[0]
	watchTargetNamespaces(operator)
	takeSettingsFromEnv(operator)

	csv.Name = fmt.Sprintf("%s.v%s", packageName, version)
	csv.Annotations["alm-examples"] = fmt.Sprintf("[%s]", bytes.Join(samples, []byte(",")))
	csv.Annotations["containerImage"] = operator.Image
	// Any earlier version upgrades straight to this one.
	csv.Annotations["olm.skipRange"] = "<" + version.String()
	csv.Spec.Version.Version = version
	csv.Spec.MinKubeVersion = helm.MinKubeVersion
	csv.Spec.Icon = []olm.Icon{{MediaType: "image/svg+xml", Data: base64.StdEncoding.EncodeToString(icon)}}
	csv.Spec.InstallStrategy = olm.NamedInstallStrategy{
		StrategyName: olm.InstallStrategyNameDeployment,
		StrategySpec: olm.StrategyDetailsDeployment{
			DeploymentSpecs: []olm.StrategyDeploymentSpec{{Name: deployment.Name, Label: deployment.Labels, Spec: deployment.Spec}},
			// Not ClusterPermissions: OLM grants these in the target namespaces only, be that one or all.
			Permissions: []olm.StrategyDeploymentPermissions{{ServiceAccountName: pod.ServiceAccountName, Rules: rules}},
		},
	}
	return csv, nil
}

// watchTargetNamespaces follows the OperatorGroup, whose namespaces OLM lists on the pod: none means all.
func watchTargetNamespaces(operator *corev1.Container) {
	operator.Args = append(operator.Args, "--watch-namespaces=$(TARGET_NAMESPACES)")
	operator.Env = append(operator.Env, corev1.EnvVar{
		Name:      "TARGET_NAMESPACES",
		ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['olm.targetNamespaces']"}},
	})
}

// takeSettingsFromEnv opens flags to a Subscription, which can replace a variable but not an argument.
func takeSettingsFromEnv(operator *corev1.Container) {
	for _, setting := range []struct{ flag, variable, off string }{
		{"prometheus-url", "PROMETHEUS_URL", ""},
		{"prometheus-all-namespaces", "PROMETHEUS_ALL_NAMESPACES", "false"},
		{"metrics-bind-address", "METRICS_ADDRESS", "0"},
		{"self-healing", "SELF_HEALING", "false"},
	} {
		operator.Args = append(operator.Args, fmt.Sprintf("--%s=$(%s)", setting.flag, setting.variable))
		operator.Env = append(operator.Env, corev1.EnvVar{Name: setting.variable, Value: setting.off})
	}
	// A PodMonitor finds only a declared port.
	operator.Ports = append(operator.Ports, corev1.ContainerPort{Name: "metrics", ContainerPort: 8080})
}
