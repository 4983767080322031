package integration

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

const single = "image: nginx:1.25, port: 80"

func zone(value string) string { return "env: [{name: ZONE, value: " + value + "}]" }

func zoneOf(s *kit.Space, deployment string) string {
	s.T.Helper()
	return kit.Get[*appsv1.Deployment](s, deployment).Spec.Template.Spec.Containers[0].Env[0].Value
}

func podsOfApp(app string) client.ListOption { return client.MatchingLabels{"app": app} }

func TestAClassFillsAnAppItsProcessesAndItsTasks(t *testing.T) {
	s := parallel(t)
	s.Class("defaults: {" + zone("a") + `, resources: {limits: {memory: 1Gi}}, ingress: {className: public}, network: {profile: Namespace}, rollout: {autoRollback: true}}`)
	spec := s.OfClass(single + `, processes: [{name: worker, resources: {requests: {cpu: 1m}}}], hooks: {preDeploy: {args: [migrate]}}, network: {allowFrom: [{namespace: a}]}`)
	app := s.ReadyApp("web", spec)
	class := s.AwaitClass(appv1.ClassReady, kit.Updated(1))
	s.Expect(app.Status.Class).To(Equal(&appv1.ClassPin{Name: s.Name, Revision: class.Revision}))
	s.Expect(app.Spec.Env).To(BeEmpty(), "the stored spec is not edited")
	s.Expect(childNames(s)).To(And(ContainElement("NetworkPolicy/web"), Not(ContainElement(HavePrefix("Ingress/")))))
	for _, pod := range []corev1.PodSpec{
		kit.Get[*appsv1.Deployment](s, "web-worker").Spec.Template.Spec, kit.Get[*batchv1.Job](s, app.Status.Release.Job).Spec.Template.Spec,
	} {
		s.Expect(pod.Containers[0].Env).To(ContainElement(corev1.EnvVar{Name: "ZONE", Value: "a"}))
		s.Expect(pod.Containers[0].Resources.Limits.Memory().String()).To(Equal("1Gi"))
	}
	s.Expect(s.Kubectl("get", "appserviceclass", s.Name)).To(MatchRegexp(`APPS +UPDATED +FAILED +PHASE +AGE\n\S+ +1 +1 +0 +Ready `))

	// Both of kubectl's ways to apply must keep a false that the Go type cannot.
	for name, serverSide := range map[string]string{"client": "false", "server": "true"} {
		_, err := s.TryKubectl(kit.Manifest(name, s.OfClass(single+", rollout: {autoRollback: false}")), "apply", "--server-side="+serverSide, "-f", "-")
		s.Expect(err).NotTo(HaveOccurred())
		s.Expect(s.Await(name, appv1.ReasonRolledOut).Status.Release).To(BeNil(), name)
	}

	team := s.As("edit")
	s.Expect(team.Plugin("status", "web")).To(And(ContainSubstring("From class "+s.Name), ContainSubstring(`spec.env[ZONE].value: "a"`), Not(ContainSubstring("spec.image"))))
	s.Expect(team.Plugin("export", "web")).To(And(ContainSubstring("name: ZONE"), Not(ContainSubstring("web-class"))))
	s.Expect(team.TryPlugin(kit.Manifest("web", spec), "diff", "-f", "-")).To(HaveField("Code", 0))
	for verb, allowed := range map[string]string{"list": "yes", "patch": "no", "create": "no", "delete": "no"} {
		answer, _ := s.TryKubectl("", "auth", "can-i", verb, "appserviceclasses", "--as", "system:serviceaccount:"+s.Name+":edit")
		s.Expect(strings.TrimSpace(answer)).To(HaveSuffix(allowed), verb)
	}

	s.ReadyApp("web", single)
	kit.Gone[*corev1.ConfigMap](s, "web-class")
}

func TestAnEditOfAClassGoesWaveByWaveAndRestartsOnlyWhatChanges(t *testing.T) {
	s := parallel(t)
	class := func(value, more string) string {
		return "defaults: {" + zone(value) + "}, rollout: {maxConcurrent: 5, waves: [{selector: {matchLabels: {wave: first}}}], " + more + "}"
	}
	s.Class(class("a", ""))
	for name, spec := range map[string]string{
		"plain": single, "own": single + ", " + zone("own"), "stopped": single + ", stopped: true", "broken": "image: crash:1",
		"tried": single + ", rollout: {canary: {steps: [{weight: 50}]}}", "paused": single,
	} {
		s.App(name, s.OfClass(spec))
	}
	s.Kubectl("label", "appservice", "tried", "broken", "stopped", "paused", "wave=first")
	for name, reason := range map[string]string{
		"plain": appv1.ReasonRolledOut, "own": appv1.ReasonRolledOut, "tried": appv1.ReasonRolledOut, "paused": appv1.ReasonRolledOut,
		"stopped": appv1.ReasonStopped, "broken": appv1.ReasonCrashLoopBackOff,
	} {
		s.Await(name, reason)
	}
	s.App("paused", s.OfClass(single+", paused: true"))
	s.Await("paused", appv1.ReasonPaused)
	own := s.PodUIDs(podsOfApp("own"))

	s.Expect(s.TryPlugin(s.ClassManifest(class("b", "")), "diff", "-f", "-")).To(And(HaveField("Code", 1), HaveField("Out", ContainSubstring("+      value: b")),
		HaveField("Remarks", ContainSubstring("5 of 6 apps would change, and 4 would restart"))))
	s.Class(class("b", "paused: true"))
	s.Expect(s.AwaitClass(appv1.ClassPaused, kit.Updated(0)).SkippedApps).To(HaveLen(3))
	s.Expect(zoneOf(s, "tried")).To(Equal("a"))

	s.Class(class("b", ""))
	s.AwaitClass(appv1.ClassProgressing, HaveField("Message", ContainSubstring("/tried (AwaitingPromotion)")))
	s.Expect(zoneOf(s, "plain")).To(Equal("a"), "the first wave has not ended")
	s.Plugin("promote", "tried")
	s.AwaitClass(appv1.ClassReady, kit.Updated(5), HaveField("SkippedApps", ConsistOf(appv1.ClassApp{Namespace: s.Name, Name: "paused", Reason: appv1.ReasonPaused})))
	for _, name := range []string{"plain", "tried", "stopped", "broken"} {
		s.Expect(zoneOf(s, name)).To(Equal("b"), name)
	}
	s.Expect(s.PodUIDs(podsOfApp("own"))).To(Equal(own))

	s.App("paused", s.OfClass(single))
	s.AwaitClass(appv1.ClassReady, kit.Updated(6))
	s.AwaitSilence()
}

func TestABadEditOfAClassHaltsAndTeamsGoOnWithTheLastGoodRevision(t *testing.T) {
	s := parallel(t)
	const rollsBack = "rollout: {autoRollback: true, progressDeadlineSeconds: 8}"
	good, bad := "defaults: {"+zone("a")+"}", "defaults: {"+zone("b")+", pod: {nodeSelector: {none: such}}}"
	s.Class(good)
	s.ReadyApp("a", s.OfClass(single+", "+rollsBack))
	s.ReadyApp("b", s.OfClass(single))
	pods := s.PodUIDs()

	s.Class(bad)
	halted := HaveField("Message", ContainSubstring("Halted by "+s.Name+"/a"))
	s.AwaitClass(appv1.ClassHalted, halted, HaveField("FailedApps", ConsistOf(HaveField("Reason", appv1.ReasonUnschedulable))))
	s.Await("a", appv1.ReasonRolledBack)
	s.Eventually(func() any { return s.PodUIDs() }).Should(Equal(pods))

	// Status is not where the halt and the good revision are kept.
	s.Kubectl("patch", "appserviceclass", s.Name, "--subresource=status", "--type=json", "-p", `[{"op": "replace", "path": "/status", "value": {}}]`)
	s.AwaitClass(appv1.ClassHalted, halted)
	s.ReadyApp("new", s.OfClass(single))
	s.ReadyApp("a", s.OfClass("image: nginx:1.26, port: 80, "+rollsBack))
	s.AwaitClass(appv1.ClassHalted, halted, HaveField("Apps", BeEquivalentTo(3)))
	for _, name := range []string{"a", "b", "new"} {
		s.Expect(zoneOf(s, name)).To(Equal("a"), name)
	}

	pods = s.PodUIDs()
	s.Class(good)
	s.AwaitClass(appv1.ClassReady, kit.Updated(3))
	s.Expect(s.PodUIDs()).To(Equal(pods))
}

func TestADefaultThatOneAppsChildrenRefuseIsThatAppsFailure(t *testing.T) {
	s := parallel(t)
	s.Class("")
	s.ReadyApp("admin", s.OfClass(single+", securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}}"))
	pods := s.PodUIDs()
	// Some versions of Kubernetes refuse the Deployment, and others only its ReplicaSet.
	reason := appv1.ReasonChildRejected
	if _, err := s.TryKubectl("", "patch", "deployment", "admin", "--dry-run=server", "--type=json", "-p",
		`[{"op": "add", "path": "/spec/template/spec/containers/0/securityContext/allowPrivilegeEscalation", "value": false}]`); err == nil {
		reason = appv1.ReasonPodsRefused
	}
	s.Class("defaults: {securityContext: {allowPrivilegeEscalation: false}}")
	s.AwaitClass(appv1.ClassHalted, HaveField("FailedApps", ConsistOf(HaveField("Reason", reason))), HaveField("Message", ContainSubstring("CAP_SYS_ADMIN")))
	s.Expect(kit.Is(kit.Get[*appv1.AppService](s, "admin"), appv1.ConditionAvailable)).To(BeTrue())
	s.Expect(s.PodUIDs()).To(Equal(pods))

	s.ReadyApp("admin", s.OfClass(single+", securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}, allowPrivilegeEscalation: true}"))
	s.Kubectl("annotate", "appserviceclass", s.Name, appv1.AnnotationRetry+"=1")
	s.AwaitClass(appv1.ClassReady, kit.Updated(1))
}

func TestAMissingOrInvalidClassHoldsNewAppsAndLeavesRunningOnes(t *testing.T) {
	s := parallel(t)
	warns := func(reason string) {
		t.Helper()
		kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
			g.Expect(app.Status).To(And(HaveField("Phase", appv1.PhaseReady), HaveField("Warnings", ConsistOf(HaveField("Reason", reason)))))
		})
	}
	s.App("web", s.OfClass(single))
	s.Expect(s.Await("web", appv1.ReasonClassMissing).Status.Message).To(ContainSubstring(s.Name + " does not exist"))
	const invalid = "defaults: {pod: {labels: {team: a b}}}"
	s.Class(invalid)
	s.Expect(s.Await("web", appv1.ReasonClassInvalid).Status.Message).To(ContainSubstring("spec.defaults.pod.labels"))
	s.Expect(childNames(s)).To(BeEmpty())

	s.Class("defaults: {" + zone("a") + "}")
	s.Await("web", appv1.ReasonRolledOut)
	pods := s.PodUIDs()
	s.Class(invalid)
	s.AwaitClass(appv1.ClassInvalid)
	warns(appv1.ReasonClassInvalid)
	s.Kubectl("delete", "appserviceclass", s.Name)
	warns(appv1.ReasonClassMissing)

	kit.Delete[*corev1.ConfigMap](s, "web-class")
	pin := kit.Appears[*corev1.ConfigMap](s, "web-class")
	kit.Edit(s, pin.Name, func(edited *corev1.ConfigMap) { edited.Data["defaults"] = "{}" })
	kit.Until(s, pin.Name, func(g Gomega, repaired *corev1.ConfigMap) { g.Expect(repaired.Data).To(Equal(pin.Data)) })
	s.Expect(s.PodUIDs()).To(Equal(pods))
	s.ReadyApp("web", s.OfClass("image: nginx:1.26"))
	s.Expect(zoneOf(s, "web")).To(Equal("a"))

	for spec, fault := range map[string]string{
		"rollout: {maxConcurrent: 0}": "give at least 1", "rollout: {maxConcurrent: 0%}": "give at least 1", "rollout: {maxConcurrent: ten}": "a_number_or_a_percentage",
		"defaults: {image: a}": "field not declared", "defaults: {resources: {limits: {memory: 1GB}}}": "a_quantity_such_as",
	} {
		s.Expect(s.TryApplyAs("user", s.ClassManifest(spec))).To(MatchError(ContainSubstring(fault)), spec)
	}
}

func TestAnOperatorThatCannotReadClassesRunsAsBeforeAndSaysWhy(t *testing.T) {
	own := kit.Start(t, cluster.Options{Bare: true})
	s := own.NewSpace(t)
	s.App("classed", s.OfClass(single))
	limited := own.StartOperatorFor(t, "--watch-namespaces="+s.Name)
	s.Expect(s.Await("classed", appv1.ReasonClassUnavailable).Status.Message).To(ContainSubstring("limited to some namespaces"))
	limited.Kill()

	s.Kubectl("annotate", "crd", "appserviceclasses.app.nebula.io", "app.nebula.io/allow-deletion=true")
	s.Kubectl("delete", "crd", "appserviceclasses.app.nebula.io")
	own.StartOperatorFor(t)
	s.App("plain", single)
	kit.Appears[*appsv1.Deployment](s, "plain")
	kit.Until(s, "classed", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status.Message).To(ContainSubstring("lacks the CRD"))
	})

	s.Kubectl("apply", "--server-side", "-f", filepath.Join(cluster.Root(), "deploy/chart/files/class-crd.yaml"))
	s.Eventually(func() error { return s.TryApplyAs("user", s.ClassManifest("defaults: {"+zone("a")+"}")) }).Should(Succeed())
	kit.Appears[*appsv1.Deployment](s, "classed")
	s.Expect(zoneOf(s, "classed")).To(Equal("a"))
}

func TestTheExampleOfAClassAndItsPolicy(t *testing.T) {
	s := parallel(t)
	s.Kubectl("label", "namespace", s.Name, "example.com/policy=standard")
	s.Kubectl("apply", "-f", filepath.Join(cluster.Root(), "deploy/examples/classes"))
	s.Await("catalog", appv1.ReasonRolledOut)
	resources := kit.Get[*appsv1.Deployment](s, "catalog").Spec.Template.Spec.Containers[0].Resources
	s.Expect(resources.Requests.Memory().String() + " " + resources.Limits.Memory().String()).To(Equal("64Mi 512Mi"))

	const classed = "appServiceClassName: standard, " + single
	try := func(args ...string) func(string) error {
		return func(stdin string) error {
			_, err := s.TryKubectl(stdin, append(args, "--dry-run=server")...)
			return err
		}
	}
	for spec, refusal := range map[string]string{
		single: "name a class", classed + ", replicas: 21": "at most 20", classed + ", processes: [{name: a, autoscaling: {maxReplicas: 21}}]": "at most 20",
	} {
		s.Eventually(try("apply", "-f", "-")).WithArguments(kit.Manifest("web", spec)).Should(MatchError(ContainSubstring(refusal)), spec)
	}
	s.Expect(try("apply", "-f", "-")(kit.Manifest("web", classed+", replicas: 20, processes: [{name: a}]"))).To(Succeed())
	s.Eventually(try("scale", "appservice", "catalog", "--replicas=21")).WithArguments("").Should(MatchError(ContainSubstring("at most 20")))
}

func TestAQueryThatATeamPutsIntoItsPinIsNotTheClasss(t *testing.T) {
	s := parallel(t)
	asked := make(chan string, 1)
	prometheus.Answer(s, func(w http.ResponseWriter, r *http.Request) {
		if query := r.FormValue("query"); strings.Contains(query, "forged") {
			select {
			case asked <- query:
			default:
			}
		}
		kit.Value("0")(w, r)
	})
	s.Class("defaults: {rollout: {canary: {steps: [{weight: 10, hold: 1h}], checks: [{name: a, query: 'max(own{team=$namespace, pod=~$pods})', max: 1}]}}}")
	s.ReadyApp("web", s.OfClass("image: 'web:1', port: 80"))
	s.App("web", s.OfClass("image: 'web:2', port: 80"))
	s.Await("web", appv1.ReasonCanaryRunning)
	kit.Edit(s, "web-class", func(pin *corev1.ConfigMap) {
		pin.Data["defaults"] = strings.Replace(pin.Data["defaults"], "own", "forged", 1)
		pin.Data["revision"] = object.ShortHash([]byte(pin.Data["defaults"]))
	})
	s.Eventually(asked).Should(Receive(ContainSubstring(`namespace="` + s.Name + `"`)))
}
