package integration

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// The plugin runs here with the edit role alone. Simulated nodes have no kubelet to ask
// for a log or a stream, so these tests ask for none; tests/e2e does.

func waitFor(s *kit.Space, args ...string) kit.PluginResult {
	s.T.Helper()
	return s.TryPlugin("", append([]string{"wait", "--tail=0", "--timeout", kit.Patience.String()}, args...)...)
}

func exitsWith(code int, text string) OmegaMatcher {
	return And(HaveField("Code", code), WithTransform(func(r kit.PluginResult) string { return r.Out + r.Remarks }, MatchRegexp(text)))
}

func loginSecret(password string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: %s}}", password)
}

const usesLogin = ", envFrom: [{secretRef: {name: login}}]"

func TestWaitExitsWithHowTheReleaseWent(t *testing.T) {
	s := parallel(t).As("edit")
	const gated = ", port: 80, hooks: {preDeploy: {command: [migrate]}}, rollout: {canary: {steps: [{weight: 50}]}}"
	s.App("web", "image: shop:1"+gated)
	s.Expect(waitFor(s, "web")).To(exitsWith(0, `web: Done: Ready 1/1 shop:1`))

	s.App("web", "image: shop:crash"+gated)
	s.Expect(waitFor(s, "web")).To(exitsWith(1, `web has failed\nCause: HookFailed: .*exit code 1.*\nNext: `))

	failed := kit.Get[*appv1.AppService](s, "web").Status.Release.Revision
	s.Plugin("retry", "web")
	s.Expect(waitFor(s, "web")).To(exitsWith(1, "Revision "+failed+"-2 "), "the failure from before the retry does not count")

	s.App("web", "image: shop:2"+gated)
	s.Expect(waitFor(s, "web")).To(exitsWith(3, `web waits for a person\nCause: AwaitingPromotion`))
	s.Plugin("promote", "web")
	s.Expect(waitFor(s, "web")).To(exitsWith(0, `Done: Ready 1/1 shop:2`))
	s.Expect(kit.Get[*appv1.AppService](s, "web").ManagedFields).NotTo(ContainElement(HaveField("Manager", HavePrefix("kubectl"))))
}

func TestWaitTakesSeveralAppsAndGivesUp(t *testing.T) {
	s := parallel(t).As("edit")
	s.App("web", web)
	s.App("idle", web+", stopped: true")
	s.App("broken", "image: nginx:typo")
	s.Kubectl("label", "appservice", "web", "idle", "team=shop")
	s.Expect(waitFor(s, "-l", "team=shop")).To(And(exitsWith(3, "idle waits for a person"), exitsWith(3, "web: Done")))
	s.Expect(s.TryPlugin(kit.Manifest("web", web)+"\n---\n"+loginSecret("a"), "wait", "--tail=0", "-f", "-")).To(exitsWith(0, "web: Done"))
	s.Expect(waitFor(s, "web", "broken", "--fail-fast")).To(exitsWith(1, "broken has failed\nCause: ImagePullBackOff"))
	s.Expect(waitFor(s, "idle", "broken", "--timeout=2s")).To(exitsWith(2, "broken is not ready after 2s"))
	s.Expect(waitFor(s, "wbe")).To(exitsWith(1, "there is no AppService wbe .*; it has broken, idle, web"))
	s.Expect(waitFor(s, "-l", "team=none")).To(exitsWith(1, "no AppService .* matches team=none"))
	s.Expect(waitFor(s)).To(exitsWith(1, "by name, with -f or with -l"))

	s.Expect(s.Plugin("list")).To(MatchRegexp(`^NAME .*\nbroken +Degraded .*ImagePullBackOff: .*\nidle +Stopped .*\nweb +Ready +2/2 +nginx:1.25 +nginx:1.25 +\w+\n$`))
	var rows []struct{ Name string }
	s.Expect(json.Unmarshal([]byte(s.Plugin("list", "-l", "team=shop", "-o", "json")), &rows)).To(Succeed())
	s.Expect(rows).To(HaveExactElements(HaveField("Name", "idle"), HaveField("Name", "web")))
	s.Expect(s.TryPlugin("", "list", "-A")).To(exitsWith(1, "You lack the right to list appservices of app.nebula.io in all namespaces"))
	s.Expect(s.Kubectl("get", "all", "-o", "name")).To(ContainSubstring("appservice.app.nebula.io/web"))
	server, err := discovery.NewDiscoveryClientForConfigOrDie(env.Config).ServerVersion()
	s.Expect(err).NotTo(HaveOccurred())
	degraded, err := s.TryKubectl("", "get", "appservices", "--field-selector", "status.phase=Degraded", "-o", "name")
	if strings.HasPrefix(server.GitVersion, "v1.30.") {
		s.Expect(err).To(MatchError(ContainSubstring("field label not supported")))
	} else {
		s.Expect(strings.Fields(degraded), err).To(ConsistOf("appservice.app.nebula.io/broken"))
	}

	waiting, output := s.StartPlugin("wait", "broken", "--tail=0", "--timeout", kit.Patience.String())
	s.Eventually(output).Should(gbytes.Say("ImagePullBackOff"))
	s.App("broken", "image: nginx:1.25")
	s.Expect(kit.ExitCode(waiting)).To(Equal(1), "another spec's success is not this one's")
	s.Expect(output).To(gbytes.Say("was given another pod template"))
}

func TestWaitTrustsNoReadyFromBeforeAChangeOfConfig(t *testing.T) {
	s := parallel(t).As("edit")
	s.Apply(loginSecret("first"))
	s.App("web", web+usesLogin)
	s.App("gated", web+usesLogin+", hooks: {preDeploy: {command: [migrate]}}")
	s.Expect(waitFor(s, "web", "gated")).To(HaveField("Code", 0))
	stable := client.MatchingLabels{appv1.LabelTrack: appv1.TrackStable}
	before := s.PodUIDs(stable)

	s.Apply(loginSecret("second"))
	s.Expect(waitFor(s, "web", "gated")).To(HaveField("Code", 0))
	s.Expect(s.PodUIDs(stable)).To(And(HaveLen(4), HaveEach(Not(BeElementOf(before)))))
}

func TestRestartReplacesThePodsOfOneProcessOrAll(t *testing.T) {
	s := parallel(t).As("edit")
	s.ReadyApp("web", "image: shop:1, processes: [{name: worker, command: [work]}]")
	before := s.PodUIDs()
	s.Plugin("restart", "web", "--process", "worker")
	s.Expect(waitFor(s, "web")).To(HaveField("Code", 0))
	s.Expect(s.PodUIDs(client.MatchingLabels{appv1.LabelProcess: "worker"})).To(HaveExactElements(Not(BeElementOf(before))))
	s.Expect(s.PodUIDs(client.MatchingLabels{appv1.LabelApp: "web"})).To(ContainElement(BeElementOf(before)))

	before = s.PodUIDs()
	s.Plugin("restart", "web")
	s.Expect(waitFor(s, "web")).To(HaveField("Code", 0))
	s.Expect(s.PodUIDs()).To(And(HaveLen(2), HaveEach(Not(BeElementOf(before)))))
	s.Expect(kit.Get[*appv1.AppService](s, "web").Annotations[appv1.AnnotationRestart]).To(MatchRegexp(`:\d\d\.\d{9}Z$`))
	s.Expect(s.TryPlugin("", "restart", "web", "--process", "wroker")).To(exitsWith(1, "it has main, worker"))
}

// revisions returns the revisions in an app's history, by image.
func revisions(s *kit.Space) map[string]string {
	s.T.Helper()
	var rows []struct {
		Revision string
		Images   map[string]string
	}
	s.Expect(json.Unmarshal([]byte(s.Plugin("history", "web", "-o", "json")), &rows)).To(Succeed())
	byImage := map[string]string{}
	for _, row := range rows {
		byImage[row.Images["main"]] = row.Revision
	}
	return byImage
}

func rollBack(s *kit.Space, args ...string) kit.PluginResult {
	s.T.Helper()
	return s.TryPlugin("", append([]string{"rollback", "web", "--timeout", kit.Patience.String()}, args...)...)
}

func TestRollbackCommandRefusesWhatCannotWork(t *testing.T) {
	s := parallel(t).As("edit")
	const hook = ", hooks: {preDeploy: {command: [migrate]}}"
	s.Apply(loginSecret("first"))
	s.ReadyApp("web", "image: shop:1"+hook+usesLogin)
	s.Expect(rollBack(s)).To(exitsWith(1, "no earlier good revision"))
	s.App("web", "image: shop:crash"+hook)
	s.Await("web", appv1.ReasonHookFailed)
	s.Expect(rollBack(s)).To(exitsWith(1, "has failed; the good revision .* already serves.*--to"))
	s.ReadyApp("web", "image: shop:2"+hook)
	s.Kubectl("annotate", "appservice", "web", appv1.AnnotationChangeCause+"=Add coupons")
	s.Eventually(func() string { return s.Plugin("history", "web") }).Should(MatchRegexp(
		`^REVISION .*\n.* Succeeded +serving,spec +shop:2 +Add coupons .*\n.* HookFailed +shop:crash .*\n.* Succeeded +shop:1 .*\n\n.* did not succeed.*\n$`))
	s.Expect(s.Plugin("history", "web", "--limit=1")).NotTo(ContainSubstring("shop:1"))
	of := revisions(s)
	s.Expect(s.Plugin("history", "web", "--revision", of["shop:2"])).To(MatchRegexp(`\n-.* image: shop:crash\n\+.* image: shop:2\n`))

	kit.Delete[*corev1.Secret](s, "login")
	s.Expect(rollBack(s)).To(exitsWith(1, "its pods need Secret login, which is gone. Nothing was changed"))
	s.Expect(rollBack(s, "--to", "absent")).To(exitsWith(1, "no revision absent; it has "+of["shop:2"]))
	s.Expect(rollBack(s, "--to", of["shop:crash"])).To(exitsWith(1, "is not good: its outcome is HookFailed"))
	s.Expect(rollBack(s, "--to", of["shop:2"])).To(exitsWith(1, "the spec's own pod templates"))
	s.Expect(kit.Get[*appv1.AppService](s, "web").Annotations).NotTo(HaveKey(appv1.AnnotationRollback))

	// The operator refuses this too, and the same value must count once the Secret is back.
	s.Kubectl("annotate", "appservice", "web", appv1.AnnotationRollback+"="+of["shop:2"]+"/"+of["shop:1"])
	s.Eventually(func() string { return s.Events(appv1.EventRollbackRefused) }).ShouldNot(BeEmpty())
	s.Apply(loginSecret("first"))
	s.Expect(rollBack(s)).To(exitsWith(0, `web runs revision \w+ \(shop:1\).\nThe spec is unchanged`))
}

func TestRollbackCommandGoesByReplicaSetsInAPlainApp(t *testing.T) {
	s := parallel(t).As("edit")
	runs := func(image string) OmegaMatcher {
		return HaveExactElements(HaveField("Spec.Containers", HaveExactElements(HaveField("Image", image))))
	}
	for _, image := range []string{"shop:1", "shop:2", "shop:3"} {
		s.ReadyApp("web", "image: "+image)
	}
	s.Expect(s.Plugin("history", "web")).To(MatchRegexp(`\n.* Succeeded +serving,spec +shop:3 .*\n.* Succeeded +shop:2 .*\n.* Succeeded +shop:1 .*\n$`))
	s.Expect(rollBack(s)).To(HaveField("Code", 0))
	s.Expect(s.Pods()).To(runs("shop:2"))
	s.Expect(waitFor(s, "web")).To(exitsWith(1, "Cause: RolledBack"))
	s.Expect(rollBack(s)).To(exitsWith(1, `already rolled back.*--to one of: \w+ \(shop:1\)`))
	s.Expect(rollBack(s, "--to", revisions(s)["shop:1"])).To(HaveField("Code", 0))
	s.Expect(s.Pods()).To(runs("shop:1"))
	s.Plugin("retry", "web")
	s.Expect(waitFor(s, "web")).To(HaveField("Code", 0))
	s.Expect(s.Pods()).To(runs("shop:3"))
}

func TestHistoryAndRollbackFindADeploymentOfAnotherName(t *testing.T) {
	s := parallel(t)
	for _, image := range []string{"shop:1", "shop:2"} {
		s.ReadyApp("web", "workloadName: legacy, image: "+image)
	}
	s.Expect(s.Plugin("history", "web")).To(MatchRegexp(`\n.* Succeeded +serving,spec +shop:2 .*\n.* Succeeded +shop:1 .*\n$`))
	s.Expect(rollBack(s)).To(HaveField("Code", 0))
	awaitImages(s, "shop:1")
}

func TestStatusAndWaitAimTheNextStepAtTheWorkload(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", "image: shop:1, workloadName: legacy, processes: [{name: mail}]")
	for _, deployment := range []string{"deployment/legacy", "deployment/web-mail"} {
		s.Kubectl("rollout", "pause", deployment)
		s.Await("web", appv1.ReasonDeploymentPaused)
		next := "Next:  kubectl rollout resume " + deployment + "\n"
		s.Expect(s.Plugin("status", "web")).To(ContainSubstring(next))
		s.Expect(waitFor(s, "web")).To(exitsWith(3, next))
		s.Kubectl("rollout", "resume", deployment)
		s.Await("web", appv1.ReasonRolledOut)
	}
}

// proxied returns a server that passes each request on to the API server, unless answer has dealt with it.
func proxied(s *kit.Space, answer func(http.ResponseWriter, *http.Request) bool) *httptest.Server {
	s.T.Helper()
	target, err := url.Parse(env.Config.Host)
	s.Expect(err).NotTo(HaveOccurred())
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog, proxy.FlushInterval = log.New(io.Discard, "", 0), -1
	proxy.Transport, err = rest.TransportFor(env.Config)
	s.Expect(err).NotTo(HaveOccurred())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !answer(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	s.T.Cleanup(server.Close)
	return server
}

func TestWaitOutlivesADroppedWatch(t *testing.T) {
	s := parallel(t)
	var down atomic.Bool
	server := proxied(s, func(w http.ResponseWriter, _ *http.Request) bool {
		isDown := down.Load()
		if isDown {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return isDown
	})

	s.App("web", web+", dependsOn: [{name: db}]")
	waiting, output := s.StartPlugin("wait", "web", "--tail=0", "--server", server.URL, "--timeout", kit.Patience.String())
	s.Eventually(output).Should(gbytes.Say(appv1.ReasonWaitingForDependency))
	down.Store(true)
	server.CloseClientConnections()
	s.Eventually(output).Should(gbytes.Say("Trying again"))
	s.App("db", web)
	s.Await("web", appv1.ReasonRolledOut)
	down.Store(false)
	s.Expect(kit.ExitCode(waiting)).To(BeZero(), string(output.Contents()))
}

func TestRunStartsAJobOfTheServingRevision(t *testing.T) {
	s := parallel(t).As("edit")
	const rest = ", port: 80, serviceAccount: {create: true}, hooks: {preDeploy: {command: [migrate]}}, " +
		"processes: [{name: worker, command: [work], env: [{name: QUEUE, value: mail}]}, {name: report, image: report:unready, cronJob: {schedule: '@yearly', concurrencyPolicy: Forbid}}]"
	start := func(args ...string) *batchv1.Job {
		name := s.Plugin(append([]string{"run", "web", "--detach"}, args...)...)
		return kit.Get[*batchv1.Job](s, strings.TrimPrefix(strings.TrimSpace(name), "job/"))
	}
	s.ReadyApp("web", "image: shop:1"+rest)
	s.App("web", "image: shop:crash"+rest)
	s.Await("web", appv1.ReasonHookFailed)

	job := start("--", "echo", "$(HOME)")
	s.Expect(job.Spec.Template.Spec).To(And(HaveField("ServiceAccountName", "web"), HaveField("Containers", HaveExactElements(And(
		HaveField("Image", "shop:1"), HaveField("Command", []string{"echo", "$$(HOME)"}), HaveField("Ports", BeEmpty()))))))
	s.Expect(job.Spec).To(And(HaveField("ActiveDeadlineSeconds", HaveValue(BeEquivalentTo(3600))), HaveField("TTLSecondsAfterFinished", Not(BeNil()))))
	worker := start("--process", "worker", "--", "true").Spec.Template
	s.Expect(worker.Spec.Containers[0].Env).To(ContainElement(corev1.EnvVar{Name: "QUEUE", Value: "mail"}))
	s.Expect(worker.Labels).NotTo(HaveKey(appv1.LabelProcess))
	s.Expect(metav1.GetControllerOf(start("--process", "report"))).To(HaveField("Name", "web-report"))
	s.Expect(s.TryPlugin("", "run", "web", "--detach", "--process", "report")).To(exitsWith(1, "is still running"))

	s.Expect(s.TryPlugin("", "run", "web", "--process", "wroker", "--", "true")).To(exitsWith(1, "no process wroker; it has main, worker, report"))
	s.Expect(s.TryPlugin("", "run", "web", "--process", "worker")).To(exitsWith(1, "has no schedule, so give a command"))
	s.Expect(s.TryPlugin("", "run", "web", "true")).To(exitsWith(1, "put the command after --"))
	s.Expect(s.As("view").TryPlugin("", "run", "web", "--", "true")).To(exitsWith(1, "You lack the right to create jobs of batch in namespace "+s.Name))
}

func TestARunningCommandIsFencedAndHoldsNoRelease(t *testing.T) {
	s := parallel(t).As("edit")
	const rest = ", port: 80, network: {profile: Isolated}"
	s.App("web", "image: shop:unready"+rest)
	kit.Appears[*appsv1.Deployment](s, "web")
	name := strings.TrimPrefix(strings.TrimSpace(s.Plugin("run", "web", "--detach", "--", "sleep", "600")), "job/")
	ofJob := client.MatchingLabels{batchv1.JobNameLabel: name}
	s.Eventually(func() []corev1.Pod { return s.Pods(ofJob) }).Should(HaveLen(1))
	pod := s.Pods(ofJob)[0]
	s.Expect(policyOf(s, pod).PolicyTypes).To(ContainElement(networkingv1.PolicyTypeEgress))
	s.Expect(selects(s, &metav1.LabelSelector{MatchLabels: kit.Appears[*corev1.Service](s, "web").Spec.Selector}, pod)).To(BeFalse())

	s.ReadyApp("web", "image: shop:2, hooks: {preDeploy: {command: [migrate]}}"+rest)
	s.Expect(s.PodUIDs(ofJob)).To(ConsistOf(pod.UID))
	s.Kubectl("delete", "appservice", "web")
	kit.Gone[*batchv1.Job](s, name)
}

func TestRunLeavesNoJobBehindAndAvoidsARestore(t *testing.T) {
	s := parallel(t).As("edit")
	s.App("web", "image: shop:typo, storage: [{name: data, size: 1Gi, mountPath: /data}], backup: {restore: {image: tool:unready}}")
	kit.Appears[*appsv1.Deployment](s, "web")
	jobs := func() []batchv1.Job { return kit.List(s, &batchv1.JobList{}).Items }

	running, output := s.StartPlugin("run", "web", "--", "true")
	s.Eventually(output).Should(gbytes.Say("Waiting: .*cannot pull its image"))
	s.Expect(running.Process.Signal(os.Interrupt)).To(Succeed())
	s.Expect(kit.ExitCode(running)).To(Equal(130))
	s.Expect(jobs()).To(BeEmpty())
	s.Expect(s.TryPlugin("", "run", "web", "--pod-running-timeout=1s", "--", "true")).To(exitsWith(1, "has not started after 1s"))
	s.Expect(jobs()).To(BeEmpty())

	restoring, output := s.StartPlugin("restore", "web", "--yes")
	s.Eventually(output).Should(gbytes.Say("Waiting for the pods"))
	refused := func() kit.PluginResult { return s.TryPlugin("", "run", "web", "--detach", "--", "true") }
	s.Expect(refused()).To(exitsWith(1, "is being restored"))
	s.Eventually(output).Should(gbytes.Say("Waiting for Job"))
	s.Expect(refused()).To(exitsWith(1, "is being restored"))
	s.Expect(restoring.Process.Signal(os.Interrupt)).To(Succeed())
	kit.ExitCode(restoring)
}

func TestDiffSaysWhatAReleaseWouldRun(t *testing.T) {
	s := parallel(t).As("edit")
	const rest = usesLogin + ", port: 80, processes: [{name: worker, command: [work]}], " +
		"hooks: {preDeploy: {command: [migrate]}}, rollout: {canary: {steps: [{weight: 10}, {weight: 50}]}}"
	const release = "web: the release would run the preDeploy hook, then a canary at 10%, 50%\n"
	diff := func(image, secret string) kit.PluginResult {
		return s.TryPlugin(kit.Manifest("web", "image: "+image+rest)+"\n---\n"+secret, "diff", "-f", "-")
	}
	s.Apply(loginSecret("hunter1"))
	s.Expect(diff("shop:1", loginSecret("hunter1")).Remarks).To(Equal("web: no pod would restart; new pods of main, worker would start\nweb: the release would run the preDeploy hook\n"))
	s.ReadyApp("web", "image: shop:1"+rest)

	s.Expect(diff("shop:1", loginSecret("hunter1"))).To(Equal(kit.PluginResult{Remarks: "web: no pod would restart\n"}))
	s.Expect(diff("shop:2", loginSecret("hunter1"))).To(And(HaveField("Code", 1), HaveField("Remarks", "web: the pods of main, worker would restart\n"+release)))
	s.Expect(diff("shop:1", loginSecret("hunter2"))).To(Equal(kit.PluginResult{
		Code: 1, Out: "Secret/login: these keys would change: password\n",
		Remarks: "web: the pods of main, worker would restart\n",
	}))
	blueGreen := kit.Manifest("web", "image: shop:2, port: 80, hooks: {verify: {command: [smoke]}}, rollout: {blueGreen: {}}")
	s.Expect(s.TryPlugin(blueGreen, "diff", "-f", "-")).To(exitsWith(1, "would run the verify hook, then a blue/green switch"))
	s.Expect(diff("shop:1", loginSecret("20240229"))).To(And(exitsWith(2, "no valid Secret"), Not(exitsWith(2, "20240229"))))
}

func TestTheEditRoleIsEnoughToInspectAndBackUpAnApp(t *testing.T) {
	s := parallel(t).As("edit")
	s.Kubectl("create", "deployment", "plain", "--image", "nginx:1.25")
	s.ReadyApp("web", web+", storage: [{name: data, size: 1Gi, mountPath: /data}], backup: {schedule: '@yearly', save: {command: [save]}, restore: {command: [load]}}")
	for _, command := range []string{"status web", "owners web", "export web", "import deploy/plain", "import --all", "backup web", "restore web --yes"} {
		s.Expect(s.TryPlugin("", strings.Fields(command)...)).To(HaveField("Code", 0), command)
	}
	// The edit role covers no other project's CRD, such as HTTPRoute.
	spec := s.EveryFeature()
	s.ReadyApp("full", spec)
	s.Expect(s.TryPlugin("", "status", "full")).To(HaveField("Code", 0))
	s.Expect(s.TryPlugin(kit.Manifest("full", spec), "diff", "-f", "-")).To(exitsWith(0, `(?s)Not compared: HTTPRoute full; you lack the right to .*no pod would restart`))
}
