package integration

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

func TestTheSampleBecomesADeploymentAndAService(t *testing.T) {
	s := parallel(t)
	s.Kubectl("apply", "-f", filepath.Join(cluster.Root(), "deploy/examples/appservice-sample.yaml"))
	s.Kubectl("wait", "--for=condition=Ready", "appsvc", "--all", "--timeout=90s")

	app := &kit.List(s, &appv1.AppServiceList{}).Items[0]
	table := strings.Fields(s.Kubectl("get", "appservice"))
	s.Expect(table[:13]).To(Equal([]string{"NAME", "READY", "REPLICAS", "PHASE", "IMAGE", "SERVING", "AGE", app.Name, "True", "2/2", "Ready", "nginx:1.25", "nginx:1.25"}))
	s.Expect(app.Status.Message).To(Equal("All replicas are ready"))
	s.Expect(app.Status.CurrentImage).To(Equal("nginx:1.25"))
	s.Expect(kit.Condition(app, appv1.ConditionAvailable).Reason).To(Equal(appv1.ReasonDeploymentAvailable))

	deployment, service := kit.Get[*appsv1.Deployment](s, app.Name), kit.Get[*corev1.Service](s, app.Name)
	for _, child := range []client.Object{deployment, service} {
		s.Expect(metav1.IsControlledBy(child, app)).To(BeTrue())
		s.Expect(child.GetLabels()).To(HaveKeyWithValue("app", app.Name))
		s.Expect(ownership.Applied(child, appv1.FieldManager, "")).NotTo(BeNil())
	}
	s.Expect(ownership.Applied(app, appv1.FieldManager, "status")).NotTo(BeNil())
	s.Expect(app.Finalizers).To(BeEmpty())
	s.Expect(service.Spec.Selector).To(Equal(map[string]string{"app": app.Name}))
	s.Expect(s.Kubectl("get", "pods", "-o", "name", "-l", app.Status.Selector)).To(MatchRegexp(`^(pod/.*\n){2}$`))
}

func TestScaleSubresource(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web)
	s.Kubectl("scale", "appservice/web", "--replicas=3")
	s.Expect(s.Await("web", appv1.ReasonRolledOut).Status.ReplicaSummary).To(Equal("3/3"))

	_, err := s.TryKubectl("", "scale", "appservice/web", "--replicas=0")
	s.Expect(err).To(MatchError(ContainSubstring("stopped")))
}

func TestAnAppThatLosesItsPortLosesItsService(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web)
	s.Expect(s.ReadyApp("web", "image: nginx:1.25").Status.URL).To(BeEmpty())
	kit.Gone[*corev1.Service](s, "web")
	s.Expect(kit.Get[*appsv1.Deployment](s, "web").Spec.Template.Spec.Containers[0].ReadinessProbe).To(BeNil())
}

// Argo CD would prune a child that has its tracking label.
func TestTheAppsOwnLabelsAreNotCopied(t *testing.T) {
	s := parallel(t)
	s.Apply(`{apiVersion: app.nebula.io/v1, kind: AppService, spec: {` + web + `},
		metadata: {name: web, labels: {app.kubernetes.io/instance: argo}, annotations: {argocd.argoproj.io/tracking-id: argo}}}`)
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(s.Kubectl("get", "deployments,services,pods", "-o", "yaml")).To(And(ContainSubstring("nginx"), Not(ContainSubstring("argo"))))
}

func TestTheOperatorWritesOnlyAsTheDesignAllows(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web)
	kit.Edit(s, "web", func(service *corev1.Service) { service.Spec.Ports[0].Port = 81 })
	s.Eventually(s.Events).WithArguments(appv1.EventDriftRepaired).ShouldNot(BeEmpty())
	s.ReadyApp("web", "image: nginx:1.26")
	s.AwaitSilence()

	writes := s.Writes()
	s.Expect(kit.CheckWrites(writes)).To(Succeed())
	s.Expect(writes).To(ContainElements(HaveField("Verb", "delete"), HaveField("Subresource", "status"), Satisfy(kit.IsOwnershipPatch)))
	s.Expect(kit.CheckWrites([]cluster.Request{{Verb: "update", Resource: "services"}})).NotTo(Succeed())
}

func TestAPassThatChangesNothingSendsNothing(t *testing.T) {
	if !*applyCache {
		kit.Skip(t, "this is what --apply-cache=false turns off")
	}
	s := parallel(t)
	s.ReadyApp("web", web)
	s.AwaitSilence()
	before := len(s.Writes())
	poke(s, "web")
	s.Consistently(s.Writes).WithPolling(time.Second).Should(HaveLen(before))
}

// Empty maps, defaults and fresh transition times can each make a repeated apply a write.
func TestWithoutTheMemoRepeatedPassesMoveNoResourceVersion(t *testing.T) {
	s := alone(t)
	restartOperator(s, "--apply-cache=false", "--check-interval=1h")
	s.ReadyApp("web", s.EveryFeature())
	// The autoscaler's own controller looks every 15 s and, from Kubernetes 1.37 on, also at once, when the hook
	// still holds the app at zero pods. Its writes end only when it has seen the pods, and found no metrics for them.
	kit.Until(s, "web", func(g Gomega, autoscaler *autoscalingv2.HorizontalPodAutoscaler) {
		g.Expect(autoscaler.Status.CurrentReplicas).To(BeEquivalentTo(2))
		g.Expect(autoscaler.Status.Conditions).To(ContainElement(HaveField("Reason", "FailedGetResourceMetric")))
	})
	s.AwaitSilence()
	versions := func() []string {
		return strings.Fields(s.Kubectl("get", childResources(), "-l", appv1.LabelName,
			"-o", `jsonpath={range .items[*]}{.kind}/{.metadata.name}@{.metadata.resourceVersion} {end}`))
	}
	before := versions()
	for range 2 {
		sent := len(s.Writes())
		poked := poke(s, "web")
		s.Eventually(func() []cluster.Request { return s.Writes()[sent:] }).Should(ContainElements(
			HaveField("Resource", "deployments"), HaveField("Resource", "services"), HaveField("Subresource", "status")))
		s.AwaitSilence()
		s.Expect(versions()).To(ConsistOf(before))
		s.Expect(kit.Get[*appv1.AppService](s, "web").ResourceVersion).To(Equal(poked))
	}
}

// poke starts a pass without changing the spec, and returns the app's new resourceVersion.
func poke(s *kit.Space, name string) string {
	return s.Kubectl("annotate", "--overwrite", "appservice/"+name, "poke="+strconv.FormatInt(time.Now().UnixNano(), 10),
		"-o", "jsonpath={.metadata.resourceVersion}")
}

func mainContainer(deployment *appsv1.Deployment) *corev1.Container {
	containers := deployment.Spec.Template.Spec.Containers
	return &containers[max(0, slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == deployment.Name }))]
}
