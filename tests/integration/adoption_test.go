package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
	"nebula.io/appservice-operator/tests/kit"
)

func applyText(s *kit.Space, manifests string, args ...string) {
	s.T.Helper()
	_, err := s.TryKubectl(manifests, append([]string{"apply", "-f", "-"}, args...)...)
	s.Expect(err).NotTo(HaveOccurred())
}

// running is what moving in must not change.
func running(s *kit.Space, pods ...client.ListOption) []any {
	services := map[string]corev1.ServiceSpec{}
	for _, service := range kit.List(s, &corev1.ServiceList{}).Items {
		services[service.Name] = service.Spec
	}
	return []any{s.PodUIDs(pods...), len(s.ReplicaSets()), services}
}

// moveIn runs manifests, imports them, and checks that nothing restarted.
func moveIn(s *kit.Space, manifests string, live bool, applyArgs ...string) {
	s.T.Helper()
	applyText(s, manifests, applyArgs...)
	// Or the app's own autoscaler would add pods in the middle of the move.
	for _, autoscaler := range kit.List(s, &autoscalingv2.HorizontalPodAutoscalerList{}).Items {
		kit.Until(s, autoscaler.Spec.ScaleTargetRef.Name, func(g Gomega, d *appsv1.Deployment) {
			g.Expect(*d.Spec.Replicas).To(BeNumerically(">=", *autoscaler.Spec.MinReplicas))
		})
	}
	s.Eventually(func() []appsv1.Deployment { return kit.List(s, &appsv1.DeploymentList{}).Items }).Should(
		HaveEach(Satisfy(func(d appsv1.Deployment) bool { return workload.Of(&d).RolledOut })))
	deployments := kit.List(s, &appsv1.DeploymentList{}).Items
	before := running(s)

	imported := s.TryPlugin(manifests, "import", "-f", "-")
	if live {
		imported = s.TryPlugin("", "import", "--all")
	}
	s.Expect(imported.Code).To(BeZero(), imported.Remarks)
	applyText(s, imported.Out)

	for _, deployment := range deployments {
		app := kit.Until(s, deployment.Name, func(g Gomega, app *appv1.AppService) {
			// Some applications leave their Secret to the user.
			g.Expect(kit.Condition(app, appv1.ConditionReady).Reason).To(BeElementOf(appv1.ReasonRolledOut, appv1.ReasonConfigMissing), app.Status.Message)
		})
		after := kit.Get[*appsv1.Deployment](s, deployment.Name)
		s.Expect(metav1.IsControlledBy(after, app)).To(BeTrue())
		s.Expect(after.Spec).To(BeComparableTo(deployment.Spec))
	}
	s.Expect(running(s)).To(BeComparableTo(before))
}

// TestPublicApplicationsMoveInWithNoRestart moves in each application of CORPUS, once from its files and once from the
// cluster. Every Deployment must keep its pods and Services.
func TestPublicApplicationsMoveInWithNoRestart(t *testing.T) {
	files := kit.Corpus(t, "*.yaml")
	// Each test has a namespace of its own.
	ownNamespace := regexp.MustCompile(`(?m)^ +namespace: .*\n|(?s:apiVersion: v1\nkind: Namespace\n.*?---)`)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			// In turn, and before the other tests, as some ask for fixed node ports.
			for _, live := range []bool{false, true} {
				s := env.NewSpace(t)
				manifests, err := os.ReadFile(file)
				s.Expect(err).NotTo(HaveOccurred())
				moveIn(s, ownNamespace.ReplaceAllString(string(manifests), ""), live)
				rollAndLeave(s)
				s.Kubectl("delete", "services,deployments", "--all", "--wait=false")
			}
		})
	}
}

// rollAndLeave changes every app's image, then deletes the apps and leaves them running.
func rollAndLeave(s *kit.Space) {
	apps := kit.List(s, &appv1.AppServiceList{}).Items
	for _, app := range apps {
		// No pod is given up for one that lacks its Secret.
		for ref, need := range revision.AppRefs(resolve.Resolve(&app, nil)) {
			if ref.Kind == "Secret" && need.Required && !kit.Exists[*corev1.Secret](s, ref.Name) {
				secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.Name, Name: ref.Name}, StringData: map[string]string{}}
				for _, key := range need.Keys {
					secret.StringData[key] = "left to the user"
				}
				s.Expect(s.Env.Client.Create(s.T.Context(), secret)).To(Succeed())
			}
		}
		kit.Edit(s, app.Name, func(app *appv1.AppService) { app.Spec.Image, app.Spec.DeletionPolicy = "next:2", appv1.DeletionOrphan })
	}
	for _, app := range apps {
		kit.Until(s, app.Name, func(g Gomega, app *appv1.AppService) { g.Expect(app.Status.CurrentImage).To(Equal("next:2")) })
	}
	before := running(s)
	s.Kubectl("delete", "appservices", "--all", "--timeout=90s")
	s.Expect(kit.List(s, &appsv1.DeploymentList{}).Items).To(And(HaveLen(len(apps)), HaveEach(HaveField("OwnerReferences", BeEmpty()))))
	s.Expect(running(s)).To(BeComparableTo(before))
}

func awkward(s *kit.Space) string {
	manifests, err := os.ReadFile("testdata/awkward.yaml")
	s.Expect(err).NotTo(HaveOccurred())
	return string(manifests)
}

// Adoption keeps container and port names as they were, and takes over the fields of the
// previous manager, so that a later spec can remove them or change the strategy.
func TestAwkwardManifestsMoveInAndCanThenBeChanged(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		live  bool
		apply string
	}{
		"files": {false, "--server-side=false"}, "live": {true, "--server-side=false"},
		"files, applied on the server": {false, "--server-side"}, "live, applied on the server": {true, "--server-side"},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			moveIn(s, awkward(s), test.live, test.apply)
			s.Expect(childNames(s)).To(ConsistOf("Deployment/front", "Deployment/back", "Service/store", "Service/front-metrics",
				"HorizontalPodAutoscaler/front", "HorizontalPodAutoscaler/back-scaler", "PodDisruptionBudget/front", "Ingress/front"))
			s.Expect(s.Events(appv1.EventDriftRepaired)).To(BeEmpty())

			kit.Edit(s, "front", func(app *appv1.AppService) {
				app.Spec.Env, app.Spec.LivenessProbe = app.Spec.Env[:1], nil
				app.Spec.Rollout.Strategy = &appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
			})
			s.Await("front", appv1.ReasonRolledOut)
			server := mainContainer(kit.Get[*appsv1.Deployment](s, "front"))
			s.Expect(server.Env).To(HaveLen(1))
			s.Expect(server.LivenessProbe).To(BeNil())

			// Its pods have no label of ours, and still their faults are found.
			kit.Edit(s, "back", func(app *appv1.AppService) { app.Spec.Image = "back:typo" })
			s.Await("back", appv1.ReasonImagePullBackOff)
		})
	}
}

func TestLiveObjectsGiveTheSameAppServicesAsTheirFiles(t *testing.T) {
	s := parallel(t)
	applyText(s, awkward(s))
	s.Kubectl("rollout", "restart", "deployment/front")
	s.Kubectl("rollout", "status", "deployment")
	before := running(s)
	want := s.TryPlugin(awkward(s), "import", "-f", "-", "deploy/front").Out

	s.Expect(s.Plugin("import", "deploy/front")).To(BeComparableTo(want))
	dump := s.Kubectl("get", "deployments,services,hpa,pdb,ingress", "-o", "yaml")
	s.Expect(s.TryPlugin(dump, "import", "-f", "-", "deploy/front").Out).To(BeComparableTo(want))

	s.Expect(s.TryPlugin(want, "diff", "-f", "-")).To(And(HaveField("Code", 1), HaveField("Remarks", ContainSubstring("no pod would restart"))))
	withoutProbe := regexp.MustCompile(`(?s)  livenessProbe:.*?8080\n`).ReplaceAllString(want, "")
	s.Expect(s.TryPlugin(withoutProbe, "diff", "-f", "-").Remarks).To(ContainSubstring("the pods would restart"))
	applyText(s, want)
	s.Await("front", appv1.ReasonRolledOut)
	s.Expect(running(s)).To(BeComparableTo(before))
}

func TestWhatIsControlledOrSharedIsNeverAdopted(t *testing.T) {
	s := parallel(t)
	applyText(s, awkward(s))
	owner := kit.Get[*corev1.ConfigMap](s, "front")
	kit.Edit(s, "front", func(d *appsv1.Deployment) {
		d.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "front", UID: owner.UID, Controller: new(true)}}
	})
	s.App("front", web+", adoptionPolicy: IfUnowned")
	kit.Until(s, "front", hasCause(appv1.ReasonNameTaken, "it is controlled by ConfigMap front"))
	s.App("all", web+", adoptionPolicy: IfUnowned")
	kit.Until(s, "all", hasCause(appv1.ReasonNameTaken, "it also serves Deployment back"))
}

// helm uninstall deletes an adopted Deployment unless the chart itself says to keep it.
func TestAnAppThatItsChartKeepsOutlivesHelmUninstall(t *testing.T) {
	s := parallel(t)
	chart := t.TempDir()
	s.Expect(os.Mkdir(filepath.Join(chart, "templates"), 0o755)).To(Succeed())
	s.Expect(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: web, version: 1.0.0}"), 0o644)).To(Succeed())
	s.Expect(os.WriteFile(filepath.Join(chart, "templates", "web.yaml"), []byte(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: { {{ if .Values.keep }}helm.sh/resource-policy: keep{{ end }} }}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "nginx:1.25"}]}}`), 0o644)).To(Succeed())
	helm := func(args ...string) {
		_, err := env.Helm(t.Context(), append(args, "--namespace", s.Name)...)
		s.Expect(err).NotTo(HaveOccurred())
	}
	helm("install", "web", chart)
	s.Kubectl("rollout", "status", "deployment")
	before := running(s)
	s.Expect(s.TryPlugin("", "import", "deploy/web").Remarks).To(ContainSubstring(`Do not run "helm uninstall"`))

	helm("upgrade", "web", chart, "--set", "keep=true")
	applyText(s, s.Plugin("import", "deploy/web"))
	s.Await("web", appv1.ReasonRolledOut)
	helm("uninstall", "web")
	s.Consistently(func() []any { return running(s) }).Should(BeComparableTo(before))
}
