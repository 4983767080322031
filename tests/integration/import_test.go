package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// everyImportedKind has an Ingress that gives the same port once by number and once by name.
const everyImportedKind = `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
 template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "nginx:1.25", ports: [{name: http, containerPort: 80}]}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
 spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: [{host: web.example.com, http: {paths: [
 {path: /a, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}},
 {path: /b, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}]}}]}}
`

func TestAControllersLabelsAndAnnotationsAreNeitherImportedNorRemoved(t *testing.T) {
	s := parallel(t)
	applyText(s, "---"+everyImportedKind)
	const kinds, key = "deployment,service,hpa,pdb,ingress", "field.cattle.io/publicEndpoints"
	s.Kubectl("annotate", kinds, "--all", key+"=theirs", "--field-manager=agent")
	s.Kubectl("label", kinds, "--all", key+"=theirs", "--field-manager=agent")
	s.Kubectl("annotate", "deployment/web", "team=shop")
	// This controller also owns a field that the operator takes over.
	kit.EditAs(s, "image-updater", "web", func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.Containers[0].Image = "nginx:1.26"
		d.Annotations["updated"], d.Spec.Template.Annotations = "theirs", map[string]string{"updated": "theirs"}
	})
	s.Kubectl("rollout", "status", "deployment")
	before := kit.Get[*appsv1.Deployment](s, "web").Spec.Template

	imported := s.TryPlugin("", "import", "deploy/web")
	s.Expect(imported.Out).To(And(ContainSubstring("team: shop"), Not(ContainSubstring("theirs"))))
	s.Expect(imported.Remarks).To(And(ContainSubstring(key+" (agent)"), Not(ContainSubstring("Left alone"))))
	dump := s.Kubectl("get", kinds, "-o", "yaml", "--show-managed-fields")
	s.Expect(s.TryPlugin(dump, "import", "-f", "-").Out).To(Equal(imported.Out))
	dump = s.Kubectl("get", kinds, "-o", "yaml")
	s.Expect(s.TryPlugin(dump, "import", "-f", "-").Remarks).To(ContainSubstring("--show-managed-fields"))

	applyText(s, imported.Out)
	s.Await("web", appv1.ReasonRolledOut)
	deployment := kit.Get[*appsv1.Deployment](s, "web")
	for _, child := range []client.Object{
		deployment, kit.Get[*corev1.Service](s, "web"), kit.Get[*autoscalingv2.HorizontalPodAutoscaler](s, "web"),
		kit.Get[*policyv1.PodDisruptionBudget](s, "web"), kit.Get[*networkingv1.Ingress](s, "web"),
	} {
		s.Expect(child.GetLabels()).To(And(HaveKey(appv1.LabelName), HaveKeyWithValue(key, "theirs")), "%T", child)
		s.Expect(child.GetAnnotations()).To(HaveKeyWithValue(key, "theirs"), "%T", child)
	}
	s.Expect(deployment.Annotations).To(HaveKeyWithValue("updated", "theirs"))
	s.Expect(deployment.Spec.Template).To(BeComparableTo(before))
}

func TestAnAdoptedIngressKeepsItsPortNumbers(t *testing.T) {
	s := parallel(t)
	applyText(s, "---"+everyImportedKind)
	before := kit.Get[*networkingv1.Ingress](s, "web")
	applyText(s, s.Plugin("import", "deploy/web"))
	s.Await("web", appv1.ReasonRolledOut)
	kit.Edit(s, "web", func(app *appv1.AppService) {
		app.Spec.AdoptionPolicy, app.Spec.ChildLabels = "", map[string]string{"applied": "again"}
	})
	after := kit.Until(s, "web", func(g Gomega, ingress *networkingv1.Ingress) { g.Expect(ingress.Labels).To(HaveKey("applied")) })
	s.Expect(after.Spec).To(BeComparableTo(before.Spec))
	s.Expect(after.Generation).To(Equal(before.Generation))
	s.Expect(s.Plugin("export", "web", "--in-place")).To(And(ContainSubstring("number: 80"), Not(ContainSubstring("port-numbers"))))

	// The number must not outlive the port that it stood for.
	kit.Edit(s, "web", func(app *appv1.AppService) { app.Spec.Port = new(int32(8080)) })
	kit.Until(s, "web", func(g Gomega, ingress *networkingv1.Ingress) {
		g.Expect(ingress.Spec.Rules[0].HTTP.Paths).To(HaveEach(HaveField("Backend.Service.Port", networkingv1.ServiceBackendPort{Name: "http"})))
	})
}

func TestAHookThatMovesInWaitsForTheNextRelease(t *testing.T) {
	s := parallel(t)
	const pod = `containers: [{name: app, image: "shop:1", envFrom: [{configMapRef: {name: shop}}]`
	// The selector of shop matches the worker's pods too.
	const workloads = `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {A: a}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop}, spec: {selector: {matchLabels: {app: shop}},
 template: {metadata: {labels: {app: shop, role: web}}, spec: {` + pod + `}]}}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop-worker}, spec: {selector: {matchLabels: {app: shop, role: worker}},
 template: {metadata: {labels: {app: shop, role: worker}}, spec: {affinity: {}, initContainers: [{name: wait, image: "shop:1"}], ` + pod + `}]}}}}
`
	const job = `---
{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}},
 spec: {template: {spec: {restartPolicy: Never, ` + pod + `, command: [migrate]}]}}}}
`
	applyText(s, workloads+job)
	s.Kubectl("rollout", "restart", "deployment")
	s.Kubectl("wait", "job/migrate", "--for=condition=Complete")
	before, imported := settled(s), s.TryPlugin(workloads+job, "import", "-f", "-", "-n", s.Name).Out
	s.Expect(s.Plugin("import", "--all")).To(Equal(imported))
	applyText(s, imported)
	s.Await("shop", appv1.ReasonRolledOut)
	expectMovedWhole(s, before)
	s.Expect(kit.List(s, &batchv1.JobList{}, client.HasLabels{appv1.LabelTask}).Items).To(BeEmpty())

	kit.Edit(s, "shop", func(app *appv1.AppService) { app.Spec.Image = "shop:2" })
	kit.Until(s, "shop-worker", func(g Gomega, d *appsv1.Deployment) {
		g.Expect(d.Spec.Template.Spec.InitContainers[0].Image).To(Equal("shop:2"))
	})
	s.Expect(kit.List(s, &batchv1.JobList{}).Items).To(ContainElement(HaveField("Spec.Template.Spec.Containers", HaveExactElements(HaveField("Image", "shop:2")))))
}
