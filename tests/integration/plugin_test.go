package integration

import (
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	appsv1 "k8s.io/api/apps/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestDiffSaysWhatWouldChange(t *testing.T) {
	s := parallel(t)
	diff := func(spec string) kit.PluginResult { return s.TryPlugin(kit.Manifest("web", spec), "diff", "-f", "-") }
	s.Expect(diff(web)).To(And(HaveField("Code", 1), HaveField("Remarks", "web: new pods would start\n")))
	s.Expect(kit.Exists[*appv1.AppService](s, "web")).To(BeFalse())

	applyText(s, kit.Manifest("web", web))
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(diff(web)).To(Equal(kit.PluginResult{Remarks: "web: no pod would restart\n"}))
	s.Expect(diff("image: nginx:1.25, replicas: 3, port: 80")).To(And(
		HaveField("Code", 1), HaveField("Out", ContainSubstring("+  replicas: 3")), HaveField("Remarks", "web: no pod would restart\n")))
	s.Expect(diff("image: nginx:1.25, replicas: 2")).To(And(
		HaveField("Out", ContainSubstring("--- live/Service/web")), HaveField("Remarks", "web: the pods would restart\n")))
	s.Expect(diff(web + ", volumeMounts: [{name: a, mountPath: /a}]")).To(And(HaveField("Code", 2), HaveField("Remarks", ContainSubstring("Not found"))))
	s.Expect(kit.Get[*appsv1.Deployment](s, "web").Generation).To(BeEquivalentTo(1))
}

func TestRenderRefusesOfflineWhatTheAPIServerRefuses(t *testing.T) {
	s := parallel(t)
	var manifests []string
	for spec := range refusedSpecs {
		manifests = append(manifests, strings.Replace(kit.Manifest("web", spec), "metadata: {", "metadata: {namespace: ns"+strconv.Itoa(len(manifests))+", ", 1))
	}
	result := s.TryPlugin(strings.Join(manifests, "\n---\n"), "render", "-f", "-", "--kubeconfig", os.DevNull)
	s.Expect(result).To(And(HaveField("Code", 1), HaveField("Out", "")))
	s.Expect(strings.Count(result.Remarks, ": AppService web: ")).To(Equal(len(refusedSpecs)), result.Remarks)

	result = s.TryPlugin(kit.Manifest("web", s.EveryFeature()), "render", "-f", "-", "--kubeconfig", os.DevNull)
	s.Expect(result.Code).To(BeZero(), result.Remarks)
	applyText(s, result.Out, "--dry-run=server")
}

func TestStatusAndOwnersExplainAnApp(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web)
	s.Kubectl("rollout", "restart", "deployment/web")
	s.Expect(s.Plugin("owners", "web")).To(And(
		MatchRegexp(`appservice-operator \(Apply\)\n(    .*\n)*    spec.template.spec.containers\[name=web\].\{image, `),
		ContainSubstring("kubectl-rollout (Update)\n    spec.template.metadata.annotations.kubectl.kubernetes.io/restartedAt\n")))

	watch, shown := s.PluginCommand("status", "web", "--watch"), gbytes.NewBuffer()
	watch.Stdout = shown
	s.Expect(watch.Start()).To(Succeed())
	s.Eventually(shown).Should(gbytes.Say(`AppService/web  Ready  2/2`))
	s.App("web", "image: nginx:typo, replicas: 2, port: 80")
	s.Eventually(shown).Should(gbytes.Say(`(?s)Degraded.*─ Pod/web-\S+  ImagePullBackOff  nginx:typo.*Cause: ImagePullBackOff.*Next:  check the image`))
	s.Expect(watch.Process.Signal(os.Interrupt)).To(Succeed())
	s.Expect(watch.Wait()).To(Succeed())
	s.Expect(string(shown.Contents())).NotTo(ContainSubstring("\x1b"), "colour is for terminals")

	var report struct{ Reason string }
	s.Expect(json.Unmarshal([]byte(s.Plugin("status", "web", "-o", "json")), &report)).To(Succeed())
	s.Expect(report.Reason).To(Equal(appv1.ReasonImagePullBackOff))
	s.Expect(s.Plugin("__complete", "status", "")).To(HavePrefix("web\n"))
	s.Expect(s.TryPlugin("", "status", "absent").Remarks).To(ContainSubstring("there is no AppService absent"))
}

func TestExportIsTheWayOut(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", s.EveryFeature()+", deletionPolicy: Orphan")
	plain := s.Plugin("export", "web")
	s.Expect(strings.ToLower(plain)).NotTo(Or(ContainSubstring("nebula"), ContainSubstring("appservice")))
	elsewhere := env.NewSpace(t)
	applyText(elsewhere, strings.ReplaceAll(plain, s.Name, elsewhere.Name))
	elsewhere.Kubectl("rollout", "status", "deployment")

	before, inPlace := running(s), s.Plugin("export", "web", "--in-place")
	s.Kubectl("delete", "appservice/web")
	applyText(s, inPlace)
	s.Kubectl("rollout", "status", "deployment")
	s.Expect(running(s)).To(BeComparableTo(before))
}
