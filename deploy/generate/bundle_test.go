package main

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	interfaces "github.com/operator-framework/api/pkg/validation/interfaces"

	"nebula.io/appservice-operator/deploy/internal/helm"
)

func TestBundlePassesOperatorFrameworkValidators(t *testing.T) {
	bundle, err := manifests.GetBundleFromDir("../olm")
	if err != nil {
		t.Fatal(err)
	}
	// Every validator for a bundle but the deprecated ones, and MultipleArchitectures, which pulls the image.
	validators := append(interfaces.Validators{
		validation.OperatorHubV2Validator,
		validation.StandardCapabilitiesValidator,
		validation.StandardCategoriesValidator,
		validation.ObjectValidator,
		validation.AlphaDeprecatedAPIsValidator,
		validation.GoodPracticesValidator,
	}, validation.DefaultBundleValidators...)
	for _, result := range validators.Validate(bundle.ObjectsToValidate()...) {
		for _, problem := range append(result.Errors, result.Warnings...) {
			t.Error(problem)
		}
	}
}

func TestBundleFollowsItsOperatorGroup(t *testing.T) {
	g := NewWithT(t)
	bundle, err := manifests.GetBundleFromDir("../olm")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(bundle.CSV.Spec.InstallModes).To(And(HaveLen(4), HaveEach(HaveField("Supported", true))))
	install := bundle.CSV.Spec.InstallStrategy.StrategySpec
	g.Expect(install.ClusterPermissions).To(BeEmpty())
	operator := install.DeploymentSpecs[0].Spec.Template.Spec.Containers[0]
	g.Expect(operator.Env[1].ValueFrom.FieldRef.FieldPath).To(ContainSubstring("olm.targetNamespaces"))
	g.Expect(operator.Args).To(ContainElement("--watch-namespaces=$(" + operator.Env[1].Name + ")"))
	g.Expect(operator.Env[0]).To(And(HaveField("Name", "GOMEMLIMIT"), HaveField("ValueFrom.ResourceFieldRef.Resource", "limits.memory")))
}

func TestBundleClaimsTheLastLevelOfTheDocsAndASubscriptionCanTurnItOn(t *testing.T) {
	g := NewWithT(t)
	bundle, err := manifests.GetBundleFromDir("../olm")
	g.Expect(err).NotTo(HaveOccurred())
	page, err := os.ReadFile("../../docs/install.md")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.ToLower(string(page))).To(ContainSubstring("| 5. %s |", strings.ToLower(bundle.CSV.Annotations["capabilities"])))

	operator := bundle.CSV.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec.Containers[0]
	for flag, variable := range map[string]string{
		"prometheus-url": "PROMETHEUS_URL", "prometheus-all-namespaces": "PROMETHEUS_ALL_NAMESPACES",
		"metrics-bind-address": "METRICS_ADDRESS", "self-healing": "SELF_HEALING",
	} {
		g.Expect(operator.Args).To(ContainElement("--" + flag + "=$(" + variable + ")"))
		g.Expect(operator.Env).To(ContainElement(HaveField("Name", variable)), "an undefined variable is not expanded")
	}
}

func TestBundleAndChartAgreeOnTheOldestKubernetes(t *testing.T) {
	NewWithT(t).Expect(helm.Run(t.Context(), "show", "chart", "../chart")).To(ContainSubstring(">=" + helm.MinKubeVersion + "-0"))
}
