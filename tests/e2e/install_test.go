//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

func TestAReleaseInstallsWithNoCheckoutAndNoValues(t *testing.T) {
	const version = "v1.2.3"
	s, registry := alone(t), kit.StartRegistry(t)+"/platform"
	checkout, downloads := t.TempDir(), t.TempDir()
	shell := func(dir, script string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
		command.Dir = dir
		command.Env = append(os.Environ(), "checkout="+checkout, "downloads="+downloads, "registry="+registry, "version="+version, "platform=linux/"+runtime.GOARCH)
		output, err := command.CombinedOutput()
		s.Expect(err).NotTo(HaveOccurred(), string(output))
		return string(output)
	}

	shell(cluster.Root(), `tar -c --exclude=./bin --exclude=./.git . | tar -x -C "$checkout"`)
	const release = "make release VERSION=$version REGISTRY=$registry PLATFORMS=$platform PLUGIN_PLATFORMS=$platform HELM_FLAGS=--plain-http"
	shell(checkout, release)
	s.Expect(shell(checkout, "! "+release)).To(ContainSubstring(version + " is already released"))
	shell(checkout, `cp bin/dist/* deploy/examples/appservice-sample.yaml "$downloads"`)
	// The cluster is then as a new user's, with no CRD.
	shell(checkout, `kubectl delete appservice --all --all-namespaces; make undeploy uninstall`)
	s.Expect(os.RemoveAll(checkout)).To(Succeed())

	shell(downloads, `helm install appservice-operator oci://$registry/charts/appservice-operator --version 1.2.3 \
		--namespace appservice-system --create-namespace --wait --plain-http`)
	s.Kubectl("apply", "-f", filepath.Join(downloads, "appservice-sample.yaml"))
	s.Await("appservice-sample", appv1.ReasonRolledOut)
	awaitAnswer(s, answer{http.StatusOK, "the sample"}, viaService(s, "appservice-sample"))
	image := registry + "/appservice-operator:" + version
	s.Expect(awaitLeader(s).Spec.Containers[0].Image).To(Equal(image))

	read := func(name string) string {
		t.Helper()
		content, err := os.ReadFile(filepath.Join(downloads, name))
		s.Expect(err).NotTo(HaveOccurred())
		return string(content)
	}
	archive := "kubectl-appservice_1.2.3_linux_" + runtime.GOARCH + ".tar.gz"
	const imageSBOM = "appservice-operator_1.2.3.sbom.json"
	s.Expect(strings.Fields(shell(downloads, "sha256sum --check checksums.txt | cut -d: -f1"))).
		To(ConsistOf("appservice-operator-1.2.3.tgz", "install.yaml", archive, archive+".sbom.json", imageSBOM))
	s.Expect(read("install.yaml")).To(ContainSubstring("image: " + image + "\n"))
	s.Expect(read(imageSBOM)).To(And(ContainSubstring("spdxVersion"), ContainSubstring("sigs.k8s.io/controller-runtime")))
	s.Expect(read("appservice.yaml")).To(And(ContainSubstring("version: "+version+"\n"), ContainSubstring("/"+archive+"\n"),
		ContainSubstring(fmt.Sprintf("sha256: %x\n", sha256.Sum256([]byte(read(archive)))))))
	s.Expect(shell(downloads, "tar -xf "+archive+"; ./kubectl-appservice --version; ./kubectl-appservice list --namespace "+s.Name)).
		To(And(ContainSubstring(version), ContainSubstring("appservice-sample")))
}
