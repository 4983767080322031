package kit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/cluster"
)

// InstallCRD installs a namespaced kind that takes any fields, in place of another project's. It has no controller.
func (s *Space) InstallCRD(group, kind string) {
	s.T.Helper()
	plural := strings.ToLower(kind) + "s"
	s.Apply(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]s.%[1]s}, spec: {group: %[1]s, scope: Namespaced,
		names: {plural: %[2]s, kind: %[3]s}, versions: [{name: v1, served: true, storage: true, subresources: {status: {}},
		schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, group, plural, kind))
	s.Eventually(func() (string, error) { return s.TryKubectl("", "get", plural+"."+group) }).Should(gomega.ContainSubstring("No resources"))
}

// PlatformExample returns a file of that example, in which the class is the test's own. edits are pairs of old and new text.
func (s *Space) PlatformExample(file string, edits ...string) string {
	s.T.Helper()
	text, err := os.ReadFile(filepath.Join(cluster.Root(), "deploy/examples/platform", file))
	s.Expect(err).NotTo(gomega.HaveOccurred())
	for i := 0; i < len(edits); i += 2 {
		s.Expect(string(text)).To(gomega.ContainSubstring(edits[i]))
	}
	return strings.NewReplacer(append(edits, "name: rails\n", "name: "+s.Name+"\n", "ClassName: rails\n", "ClassName: "+s.Name+"\n")...).Replace(string(text))
}

// ApplyPlatform applies the class of that example, which is deleted when the test ends.
func (s *Space) ApplyPlatform(edits ...string) {
	s.T.Helper()
	s.applyClass(s.PlatformExample("class.yaml", edits...))
}

// ProvideSecret makes a Secret, as the controller of an ExternalSecret would.
func (s *Space) ProvideSecret(name string) {
	s.T.Helper()
	s.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {SECRET_KEY_BASE: example}}", name))
}
