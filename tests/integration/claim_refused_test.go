package integration

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"nebula.io/appservice-operator/tests/kit"
)

// A webhook stands in for Kubernetes 1.30, which lowers no request.
func TestAClaimKeepsASizeThatTheServerWillNotLower(t *testing.T) {
	s := parallel(t)
	spec := func(image, size string) string {
		return "image: '" + image + "', storage: [{name: data, size: " + size + "}]"
	}
	s.Admit("persistentvolumeclaims", func(request admission.Request) admission.Response {
		if strings.Contains(string(request.Object.Raw), `"200Gi"`) {
			return admission.Denied("field can not be less than previous value")
		}
		return admission.Allowed("")
	})
	s.ReadyApp("web", spec("web:1", "1Gi"))
	s.ReadyApp("web", spec("web:1", "100Ti"))
	s.Kubectl("patch", "pvc/web-data", "--subresource=status", "--type=merge", "-p", `{"status": {"allocatedResourceStatuses": {"storage": "ControllerResizeInfeasible"}}}`)

	app := s.ReadyApp("web", spec("web:2", "200Gi"))
	s.Expect(app.Status.Warnings).To(ConsistOf(HaveField("Message", And(ContainSubstring("cannot grow to 100Ti"), ContainSubstring("has not been lowered to 200Gi")))))
	s.Expect(claimSizes(s)).To(HaveKeyWithValue("web-data", "100Ti"))
	s.Expect(s.TryPlugin(kit.Manifest("web", spec("web:2", "200Gi")), "diff", "-f", "-")).To(HaveField("Code", 0))
}
