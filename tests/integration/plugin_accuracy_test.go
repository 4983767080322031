package integration

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestTheRestHoldsOnlyTheClustersSecretValues(t *testing.T) {
	s := parallel(t).As("edit")
	s.Apply(loginSecret("running"))
	rest := filepath.Join(t.TempDir(), "rest.yaml")
	rendered := everyImportedKind + "---\n" + loginSecret("generated") + "\n---\n" + strings.Replace(loginSecret("generated"), "login", "absent", 1)
	s.Expect(s.TryPlugin(rendered, "import", "-f", "-", "--rest", rest)).To(exitsWith(0, `Not in the rest, .*: Secret absent\n`))
	s.Expect(os.ReadFile(rest)).To(And(ContainSubstring(base64.StdEncoding.EncodeToString([]byte("running"))), Not(ContainSubstring("generated"))))
	s.Kubectl("apply", "-f", rest)
	s.Expect(kit.Get[*corev1.Secret](s, "login").Data).To(Equal(map[string][]byte{"password": []byte("running")}))

	s.Expect(s.As("view").TryPlugin(rendered, "import", "-f", "-", "--rest", rest)).To(exitsWith(0, `Not in the rest, .*: Secret absent, Secret login\n`))
	s.Expect(os.ReadFile(rest)).To(BeEmpty())
}

func TestAfterAFailedReleaseThePluginShowsWhatRuns(t *testing.T) {
	s := parallel(t)
	const gates = ", hooks: {preDeploy: {command: [migrate]}}, rollout: {canary: {steps: [{weight: 50}]}}"
	s.ReadyApp("web", "image: shop:1, port: 80, configFiles: [{path: /etc/a, content: first}], processes: [{name: worker}, {name: dropped}]"+gates)
	const next = ", port: 81, configFiles: [{path: /etc/a, content: second}], processes: [{name: worker}, {name: added}]" + gates
	expectFirstRevision := func() string {
		inPlace := s.Plugin("export", "web", "--in-place")
		s.Expect(regexp.MustCompile(`image: \S+`).FindAllString(inPlace, -1)).To(HaveExactElements("image: shop:1", "image: shop:1", "image: shop:1"))
		s.Expect(inPlace).To(And(ContainSubstring("name: web-dropped"), ContainSubstring(": first"), Not(MatchRegexp(`name: web-added|: second|ort: 81`))))
		return inPlace
	}
	s.App("web", "image: shop:crash"+next)
	s.Await("web", appv1.ReasonHookFailed)
	const images = `IMAGE +SERVING .*\nweb .* shop:crash +shop:1 `
	s.Expect([]string{s.Kubectl("get", "appservices"), s.Plugin("list")}).To(HaveEach(MatchRegexp(images)))
	expectFirstRevision()

	s.App("web", "image: shop:2"+next)
	s.Await("web", appv1.ReasonAwaitingPromotion)
	expectFirstRevision()
	s.Plugin("abort", "web")
	s.Await("web", appv1.ReasonReleaseAborted)
	expectFirstRevision()
	s.Plugin("retry", "web")
	s.Expect(waitFor(s, "web")).To(HaveField("Code", 3))
	s.Plugin("promote", "web")
	s.Expect(waitFor(s, "web")).To(HaveField("Code", 0))
	s.Expect(rollBack(s)).To(HaveField("Code", 0))
	inPlace := expectFirstRevision()

	templates := func() string {
		return s.Kubectl("get", "deploy", "web", "web-worker", "web-dropped", "-o", "jsonpath={..template}")
	}
	before := templates()
	generation := s.Kubectl("patch", "appservice/web", "--type=merge", "-p", `{"spec": {"deletionPolicy": "Orphan"}}`, "-o", "jsonpath={.metadata.generation}")
	s.Kubectl("wait", "--for=jsonpath={.status.observedGeneration}="+generation, "appservice/web")
	s.Kubectl("delete", "appservice/web")
	applyText(s, inPlace)
	s.Expect(templates()).To(Equal(before))

	s.App("new", "image: shop:crash"+gates+", port: 80")
	s.Await("new", appv1.ReasonHookFailed)
	s.Expect(s.TryPlugin("", "export", "new", "--in-place")).To(exitsWith(1, "new has never run"))
}

func TestDiffOfConfigAloneNamesTheAppsThatWouldRestart(t *testing.T) {
	s := parallel(t).As("edit")
	settings := func(level string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {level: " + level + "}}"
	}
	s.Apply(loginSecret("first"))
	s.Apply(settings("info"))
	apps := map[string]string{
		"web":   "image: shop:1" + usesLogin,
		"mail":  "image: shop:1, processes: [{name: worker" + usesLogin + "}]",
		"calm":  "image: shop:1, restartOnConfigChange: false" + usesLogin,
		"gated": "image: shop:1, envFrom: [{configMapRef: {name: settings}}], hooks: {preDeploy: {command: [migrate]}}",
	}
	for name, spec := range apps {
		s.App(name, spec)
	}
	for name := range apps {
		s.Await(name, appv1.ReasonRolledOut)
	}
	diff := func(text string) kit.PluginResult { return s.TryPlugin(text, "diff", "-f", "-") }
	const others = "calm: no pod would restart\nmail: the pods of worker would restart\n"
	s.Expect(diff(loginSecret("second"))).To(Equal(kit.PluginResult{
		Code: 1, Out: "Secret/login: these keys would change: password\n", Remarks: others + "web: the pods would restart\n"}))
	s.Expect(diff(loginSecret("second") + "\n---\n" + kit.Manifest("web", apps["web"])).Remarks).To(Equal("web: the pods would restart\n" + others))
	s.Expect(diff(settings("debug"))).To(exitsWith(1, "level\ngated: the pods would restart\ngated: the release would run the preDeploy hook\n$"))
	s.Expect(diff(loginSecret("first"))).To(Equal(kit.PluginResult{}))
	s.Expect(diff(strings.Replace(loginSecret("a"), "login", "unused", 1))).To(exitsWith(0, "Skipped: Secret unused"))
}

func TestDiffShowsWhatAnApplyWouldDo(t *testing.T) {
	s := parallel(t).As("edit")
	const spec = "image: shop:1, port: 80, rollout: {canary: {steps: [{weight: 50}]}}, processes: [{name: worker, args: [a]}]"
	diff := func(name, spec string) kit.PluginResult {
		return s.TryPlugin(kit.Manifest(name, spec), "diff", "-f", "-")
	}
	s.ReadyApp("web", spec+", args: [old]")
	s.Kubectl("scale", "appservice/web", "--replicas=2")
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(diff("web", spec+", args: [old]")).To(Equal(kit.PluginResult{Remarks: "web: no pod would restart\n"}))
	s.Expect(diff("web", spec).Out).To(And(ContainSubstring("-  - old"), Not(MatchRegexp(`[-+]  replicas`))))
	s.Expect(diff("web", strings.Replace(spec, "[a]", "[b]", 1)+", args: [old]").Remarks).To(Equal("web: the pods of worker would restart\n"))
	kit.Edit(s, "web", func(app *appv1.AppService) { app.Spec.Replicas = new(int32(1)) })
	s.Expect(diff("web", spec+", args: [old], replicas: 3")).To(exitsWith(1, `(?s)\+  replicas: 3.*--force-conflicts.*\.spec\.replicas`))

	// An apply removes nothing from an object that was created, but Helm removes what it has set.
	for manager, code := range map[string]int{"kubectl-create": 0, "helm": 1} {
		_, err := s.TryKubectl(kit.Manifest(manager, "image: shop:1, args: [old]"), "create", "-f", "-", "--field-manager", manager)
		s.Expect(err).NotTo(HaveOccurred())
		s.Kubectl("scale", "appservice", manager, "--replicas=2")
		s.Await(manager, appv1.ReasonRolledOut)
		s.Expect(diff(manager, "image: shop:1")).To(And(HaveField("Code", code), HaveField("Out", Not(MatchRegexp(`[-+]  replicas`)))))
	}
}

// withLogs returns a server that gives each pod a log, as simulated nodes have none.
func withLogs(s *kit.Space) string {
	s.T.Helper()
	return proxied(s, func(w http.ResponseWriter, r *http.Request) bool {
		pod, isLog := strings.CutSuffix(r.URL.Path, "/log")
		if isLog {
			_, _ = fmt.Fprintln(w, "\x1b[1mwritten by", path.Base(pod))
		}
		return isLog
	}).URL
}

func TestWaitGivesTheLogOfThePodThatItBlames(t *testing.T) {
	s := parallel(t)
	server := withLogs(s)
	crashing := func(count int) {
		s.Eventually(func() int { return strings.Count(s.Plugin("status", "web"), "  CrashLoopBackOff  shop:crash") }).Should(Equal(count))
	}
	s.App("web", "image: shop:crash")
	crashing(1)
	s.App("web", "image: shop:crash, processes: [{name: worker, replicas: 2}]")
	crashing(3)
	result := s.TryPlugin("", "wait", "web", "--fail-fast", "--server", server)
	pods := regexp.MustCompile(`Cause: .* of pod (\S+) .*\nLog: .* of pod (\S+)\n.*written by (\S+)\n`).FindStringSubmatch(result.Out)
	s.Expect(pods).To(HaveLen(4), result.Out)
	s.Expect(pods[2:]).To(HaveEach(pods[1]))
	s.Expect(result.Out).NotTo(ContainSubstring("\x1b"))
	s.Expect(s.Plugin("logs", "web", "--server", server)).To(ContainSubstring("] \x1b[1mwritten by "+pods[1]), "a log stays as it was written")
}

func TestNoCommandPrintsAnInvisibleCharacter(t *testing.T) {
	s := parallel(t)
	const spec = `image: "shop\e[2J\u202e:1", rollout: {autoRollback: true}`
	s.Apply(strings.Replace(kit.Manifest("web", spec), "metadata: {", `metadata: {annotations: {kubernetes.io/change-cause: "fix\u202e"}, `, 1))
	s.Await("web", appv1.ReasonRolledOut)
	s.Eventually(func() string { return s.Plugin("history", "web") }).Should(ContainSubstring("fix"))
	for _, command := range []string{"wait web --tail=0", "history web", "history web -o json", "list", "status web", "status web -o yaml", "export web", "diff -f -"} {
		result := s.TryPlugin(kit.Manifest("web", "image: shop:2"), strings.Fields(command)...)
		s.Expect(result.Out+result.Remarks).To(And(ContainSubstring(`\u202e`), Not(MatchRegexp("[\x1b\u202e]"))), command)
	}
}

func TestAppsAreNamedAsKubectlNamesThem(t *testing.T) {
	s, dir := parallel(t), t.TempDir()
	for name, text := range map[string]string{"kustomization.yaml": "resources: [web.yaml]", "web.yaml": kit.Manifest("web", web)} {
		s.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	s.Kubectl("apply", "-k", dir)
	for _, command := range []string{
		"wait --tail=0 appservice/web appsvc/web", "wait --tail=0 -k " + dir, "diff -k " + dir, "status appservice web",
		"owners " + strings.TrimSpace(s.Kubectl("get", "appservices", "-o", "name")), "run AppService/web --detach -- true",
	} {
		s.Expect(s.TryPlugin("", strings.Fields(command)...)).To(HaveField("Code", 0), command)
	}
	s.Expect(s.TryPlugin("", "status", "deploy/web")).To(exitsWith(1, "name an AppService as NAME or appservice/NAME"))
}
