package integration

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func kubectlApply(s *kit.Space, manifest string) {
	s.T.Helper()
	_, err := s.TryKubectl(manifest, "apply", "-f", "-")
	s.Expect(err).NotTo(HaveOccurred())
}

func TestThePlatformExample(t *testing.T) {
	s := parallel(t)
	s.InstallCRD("external-secrets.io", "ExternalSecret")
	s.ApplyPlatform()
	manifest := s.PlatformExample("app.yaml")
	s.Expect(strings.Count(manifest, "\n")).To(BeNumerically("<=", 25))
	kubectlApply(s, manifest)

	s.Expect(s.Await("orders", appv1.ReasonConfigMissing).Status.Message).To(ContainSubstring("Secret orders-env"))
	s.Expect(s.Kubectl("get", "externalsecret", "orders-env", "-o", "jsonpath={.spec.dataFrom[0].extract.key}")).To(Equal(s.Name + "/checkout/orders"))
	s.Expect(kit.List(s, &batchv1.JobList{}).Items).To(BeEmpty(), "a hook ran without its Secret")
	s.ProvideSecret("orders-env")
	app := s.Await("orders", appv1.ReasonRolledOut)
	s.Expect(app.Status.Companions).To(And(HaveLen(3), HaveEach(HaveField("Ready", true))))
	s.Expect(app.Status.ReplicaSummary).To(Equal("2/2"))
	s.Expect(childNames(s)).To(ContainElements("ServiceMonitor/orders", "ServiceMonitor/orders.processes", "CronJob/orders-cleanup", "ServiceAccount/orders"))
	s.Expect(kit.Get[*networkingv1.Ingress](s, "orders").Spec.Rules).To(ConsistOf(HaveField("Host", "orders.example.com")))
	s.Expect(kit.Get[*appsv1.Deployment](s, "orders-worker").Spec.Template.Spec.Containers).To(HaveLen(1))
	web := kit.Get[*appsv1.Deployment](s, "orders").Spec.Template.Spec
	s.Expect(web.Containers[1].VolumeMounts).To(ContainElement(HaveField("MountPath", "/etc/nginx/conf.d/default.conf")))
	s.Expect(kit.Get[*corev1.ConfigMap](s, web.Volumes[1].ConfigMap.Name).Data).To(ContainElement(ContainSubstring("X-Served-By orders always")))
	upload := kit.Get[*batchv1.Job](s, app.Status.Release.Job).Spec.Template.Spec
	s.Expect(upload.InitContainers).To(ConsistOf(HaveField("Image", app.Spec.Image)))
	s.Expect(kit.List(s, &batchv1.JobList{}).Items).To(HaveLen(2))
	s.AwaitClass(appv1.ClassReady, kit.Updated(1))

	team := s.As("edit")
	s.Expect(team.Plugin("status", "orders")).To(And(MatchRegexp(`ExternalSecret/orders-env +companion, ready`), ContainSubstring("metrics on (the class's default)"),
		ContainSubstring(`team="checkout"`), MatchRegexp(`From its option migrate:\n  spec.hooks.preDeploy.command: \["bin/rails"`)))
	s.Expect(team.Plugin("export", "orders")).To(And(ContainSubstring("kind: RoleBinding"), Not(ContainSubstring("app.nebula.io"))))
	s.Expect(team.TryPlugin(manifest, "diff", "-f", "-")).To(And(HaveField("Code", 0), HaveField("Remarks", ContainSubstring("Not compared: Role orders"))))
	otherTeam := s.PlatformExample("app.yaml", "team: checkout", "team: cart")
	s.Expect(s.TryPlugin(otherTeam, "diff", "-f", "-")).To(And(HaveField("Code", 1), HaveField("Out", MatchRegexp(`(?s)new/ExternalSecret/orders-env.*\+ +key: \S+/cart/orders`))))
	s.Expect(s.TryPlugin(s.PlatformExample("class.yaml")+"---\n"+manifest, "render", "-f", "-")).To(And(HaveField("Code", 0), HaveField("Out", ContainSubstring("key: "+s.Name+"/checkout/orders"))))

	both := s.PlatformExample("class.yaml") + "---\n" + manifest
	s.Expect(s.TryPlugin(both, "render", "--hooks", "-f", "-").Out).To(And(ContainSubstring("name: orders-upload-assets"), ContainSubstring("db:migrate")))
	s.Expect(s.TryPlugin(strings.Replace(both, "  rules:", "  rulez:", 1), "render", "-f", "-").Remarks).To(MatchRegexp("companion Role orders: .*rulez"))
	s.Expect(s.TryPlugin(strings.Replace(both, "metadata: {name: $(app.name)-env}", "metadata: {name: env}", 1)+"---\n"+s.PlatformExample("app.yaml", "name: orders", "name: other"),
		"render", "-f", "-").Remarks).To(ContainSubstring("app orders makes ExternalSecret env already"))

	// Bad input changes nothing that runs.
	pods, role := s.PodUIDs(podsOfApp("orders")), kit.Get[*rbacv1.Role](s, "orders")
	for fault, edit := range map[string][]string{
		"spec.classOptions.migrat: class " + s.Name + " has no such option: use one of metrics, migrate, assets": {"migrate: true", "migrat: true"},
		"spec.classParameters.team: class " + s.Name + " has no default for it":                                  {"{team: checkout}", "{host: a}"},
	} {
		bad := s.PlatformExample("app.yaml", edit...)
		s.Expect(s.TryPlugin(s.PlatformExample("class.yaml")+"---\n"+bad, "render", "-f", "-").Remarks).To(ContainSubstring(fault))
		kubectlApply(s, bad)
		s.Expect(s.Await("orders", appv1.ReasonInvalidSpec).Status.Message).To(ContainSubstring(fault))
	}
	kubectlApply(s, manifest)
	s.Await("orders", appv1.ReasonRolledOut)
	for fault, edit := range map[string][]string{
		"spec.companions[1].kind: Forbidden: a ClusterRole has no namespace": {"kind: Role\n", "kind: ClusterRole\n"},
		"spec.options[migrate].defaults.hooks.predeploy: unknown field":      {"preDeploy: {", "predeploy: {"},
		`"$(params.hots)": is no placeholder`:                                {"value: $(params.host)", "value: $(params.hots)"},
	} {
		s.Expect(s.TryPlugin(s.PlatformExample("class.yaml", edit...), "render", "-f", "-").Remarks).To(ContainSubstring(fault))
		s.ApplyPlatform(edit...)
		s.AwaitClass(appv1.ClassInvalid, HaveField("Message", ContainSubstring(fault)))
	}
	s.Expect(s.Await("orders", appv1.ReasonRolledOut).Status.Class).To(Equal(app.Status.Class))
	s.Expect(s.PodUIDs(podsOfApp("orders"))).To(Equal(pods))
	s.Expect(kit.Get[*rbacv1.Role](s, "orders")).To(Equal(role))
}

func TestAClassGivesReplicasToAnAppThatGivesNone(t *testing.T) {
	s := parallel(t)
	s.Class("defaults: {replicas: 2}")
	for _, serverSide := range []string{"false", "true"} {
		for name, own := range map[string]string{"none": "", "one": ", replicas: 1"} {
			_, err := s.TryKubectl(kit.Manifest(name+serverSide, s.OfClass("image: a"+own)), "apply", "--server-side="+serverSide, "-f", "-")
			s.Expect(err).NotTo(HaveOccurred())
		}
		s.Expect(s.Await("none"+serverSide, appv1.ReasonRolledOut).Status.ReplicaSummary).To(Equal("2/2"))
		s.Expect(s.Await("one"+serverSide, appv1.ReasonRolledOut).Status.ReplicaSummary).To(Equal("1/1"))
	}
}

func TestProcessesRunAsHooksOneByOne(t *testing.T) {
	s := parallel(t)
	spec := func(version, second string) string {
		return "image: 'web:" + version + `', hooks: {preDeploy: {args: [migrate]}}, processes: [{name: announce, args: [a], hook: {phase: PostDeploy}},
			{name: first, args: [a], hook: {phase: PreDeploy}}, {name: second, image: '` + second + `', hook: {phase: PreDeploy, timeoutSeconds: 70}},
			{name: purge, args: [a], hook: {phase: PostDeploy}}]`
	}
	started := func() (hooks []string) {
		seen := map[string]bool{}
		for _, write := range s.Writes() {
			if write.Resource == "jobs" && !seen[write.Name] {
				seen[write.Name], hooks = true, append(hooks, strings.Split(write.Name, "-")[1])
			}
		}
		return hooks
	}
	app := s.ReadyApp("web", spec("1", "tool:1"))
	s.Eventually(started).Should(Equal([]string{"deploy", "first", "second", "announce", "purge"}))
	s.Expect(app.Status.Processes).To(BeEmpty())
	s.Expect(kit.List(s, &appsv1.DeploymentList{}).Items).To(HaveLen(1))
	s.Expect(kit.List(s, &batchv1.JobList{}).Items).To(HaveLen(5), "each hook's log is kept")
	s.Expect(s.Plugin("logs", "web", "--process", "first", "--server", withLogs(s))).To(MatchRegexp(`^\[web-first-.*\n$`))

	s.App("web", spec("2", "crash:1"))
	app = s.Await("web", appv1.ReasonHookFailed)
	s.Expect(app.Status).To(And(HaveField("CurrentImage", "web:1"), HaveField("Message", ContainSubstring("job/web-second-"))))
	s.Expect(kit.Get[*batchv1.Job](s, app.Status.Release.Job).Spec.Template.Spec.ActiveDeadlineSeconds).To(HaveValue(BeEquivalentTo(70)))
	s.ReadyApp("web", spec("2", "tool:1"))
	s.Eventually(func() []string { return started()[5:] }).Should(Equal([]string{"deploy", "first", "second", "second", "announce", "purge"}))
}

func TestHooksWaitForTheirConfigAndRunNoMoreOrLessThanTheyMust(t *testing.T) {
	s := parallel(t)
	spec := func(version, migration, argument string) string {
		return "image: 'web:" + version + "', hooks: {preDeploy: {image: '" + migration + `'}, postDeploy: {args: [a]}}, processes: [
			{name: upload, args: [` + argument + `], envFrom: [{secretRef: {name: bucket}}], hook: {phase: PreDeploy}}, {name: purge, args: [a], hook: {phase: PostDeploy}}]`
	}
	s.App("web", spec("1", "tool:1", "a"))
	s.Await("web", appv1.ReasonConfigMissing)
	s.Expect(kit.List(s, &batchv1.JobList{}).Items).To(BeEmpty())
	s.ProvideSecret("bucket")
	first := s.Await("web", appv1.ReasonRolledOut).Status.Release.Revision

	second := s.ReadyApp("web", spec("2", "tool:1", "a")).Status.Release.Revision
	s.Kubectl("annotate", "appservice", "web", appv1.AnnotationRollback+"="+second+"/"+first)
	s.Await("web", appv1.ReasonRolledBack)
	s.Kubectl("annotate", "appservice", "web", appv1.AnnotationRollback+"-")
	kit.Appears[*batchv1.Job](s, "web-purge-"+second+"-2")
	kit.Appears[*batchv1.Job](s, "web-post-deploy-"+second+"-2")

	// The image's Job runs for ever.
	s.App("web", spec("3", "unready:1", "a"))
	running := s.Await("web", appv1.ReasonHookRunning).Status.Release
	s.App("web", spec("3", "unready:1", "b"))
	s.Expect(s.Await("web", appv1.ReasonHookRunning).Status.Release).To(Equal(running), "an edit of a later hook began another attempt")
}
