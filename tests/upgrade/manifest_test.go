package upgrade

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"nebula.io/appservice-operator/tests/cluster"
)

// Releases up to f5c8daa told users to apply install.yaml client-side, which keeps a copy of each object in an annotation.
func TestAClientSideInstallIsUpgradedServerSideWithNoConflict(t *testing.T) {
	for _, commit := range releasedCommits(t) {
		t.Run("from "+short(commit), func(t *testing.T) {
			t.Parallel()
			g, ctx := NewWithT(t), t.Context()
			released, today := installManifest(t, releasedSource(t, commit), "old"), installManifest(t, cluster.Root(), "new")
			c, err := cluster.Start(ctx, cluster.Options{Bare: true})
			g.Expect(err).NotTo(HaveOccurred())
			t.Cleanup(func() { g.Expect(c.Stop()).To(Succeed()) })
			apply := func(manifest string, flags ...string) (string, error) {
				return c.Kubectl(ctx, manifest, append([]string{"apply", "-f", "-"}, flags...)...)
			}
			get := func(object, path string) (string, error) {
				return c.Kubectl(ctx, "", "get", object, "--namespace", cluster.Namespace, "-o", "jsonpath={"+path+"}")
			}
			const crd, deployment = "crd/appservices.app.nebula.io", "deployment/" + cluster.Release
			// kubectl only warns if it cannot take over the fields of a client-side apply.
			noWarning := Not(ContainSubstring("Warning"))

			g.Expect(apply(released)).To(noWarning)
			g.Expect(get(crd, ".metadata.annotations")).To(ContainSubstring(corev1.LastAppliedConfigAnnotation))

			// The title makes each CRD outgrow the annotation, as later fields will.
			title := strings.Repeat("a", apivalidation.TotalAnnotationSizeLimitB)
			grown := strings.ReplaceAll(today, "openAPIV3Schema:\n", "openAPIV3Schema:\n        title: "+title+"\n")
			_, err = apply(grown, "--dry-run=server")
			g.Expect(err).To(MatchError(ContainSubstring("metadata.annotations: Too long")))
			g.Expect(apply(grown, "--server-side", "--dry-run=server")).To(ContainSubstring("/appservices.app.nebula.io serverside-applied"),
				"a user may skip today's release")

			g.Expect(apply(today, "--server-side")).To(noWarning)
			g.Expect(get(deployment, ".spec.template.spec.containers[0].image")).To(HaveSuffix(":new"))
			g.Expect(get(crd, ".metadata.annotations")).To(ContainSubstring("ServerSideApply=true"))

			g.Expect(apply(grown, "--server-side")).To(noWarning)
			g.Expect(get(crd, ".spec.versions[0].schema.openAPIV3Schema.title")).To(HaveLen(len(title)))
			g.Expect(get(crd, ".metadata.annotations")).NotTo(ContainSubstring(corev1.LastAppliedConfigAnnotation))

			// Only a field that was changed by hand needs force.
			g.Expect(c.Kubectl(ctx, "", "set", "image", deployment, "--namespace", cluster.Namespace, "*=by-hand:1")).To(noWarning)
			_, err = apply(today, "--server-side")
			g.Expect(err).To(MatchError(ContainSubstring(`1 conflict: conflict with "kubectl-set"`)))
			g.Expect(apply(today, "--server-side", "--force-conflicts")).To(noWarning)
			g.Expect(get(deployment, ".spec.template.spec.containers[0].image")).To(HaveSuffix(":new"))
		})
	}
}

// installManifest returns the install.yaml of a source folder, with another tag on the image, as a user would set it.
func installManifest(t *testing.T, source, tag string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(source, "deploy", "install.yaml"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return regexp.MustCompile(`image: appservice-operator:.*`).ReplaceAllString(string(text), "image: appservice-operator:"+tag)
}
