package render

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/traffic"
)

// duringAPreview renders an app whose canary runs, and is hidden.
func duringAPreview(t *testing.T, spec string) input {
	t.Helper()
	in := released(newApp(t, "{image: web, port: 80, "+spec+"}"))
	in.Plan.Exposure = release.Hidden
	canary := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web-canary"}}
	in.Routing = traffic.Plan(in.App, in.Plan, snapshot.Snapshot{Children: object.NewSet(canary)}, snapshot.Signals{})
	return in
}

func TestTheCanarysServiceAsksForNothingThatOnlyOneCanHave(t *testing.T) {
	in := duringAPreview(t, `rollout: {blueGreen: {}}, route: {parentRefs: [{name: g}]}, service: {type: NodePort, annotations: {
		service.beta.openshift.io/serving-cert-secret-name: tls, prometheus.io/scrape: "true", team: shop,
		cloud.google.com/neg: '{"ingress": true, "exposed_ports": {"80": {"name": "web"}}}'}}`)
	g, service := NewWithT(t), object.Convert[corev1.Service](canaryServices(in)[0])
	g.Expect(service.Annotations).To(Equal(map[string]string{"team": "shop", "cloud.google.com/neg": `{"ingress": true}`}))
	g.Expect(service.Labels).To(HaveKeyWithValue(appv1.LabelTrack, appv1.TrackCanary))
	g.Expect(service.Spec.Type).To(Equal(corev1.ServiceTypeNodePort))

	unrouted := duringAPreview(t, "rollout: {blueGreen: {}}, service: {type: NodePort}")
	g.Expect(object.Convert[corev1.Service](canaryServices(unrouted)[0]).Spec.Type).To(Equal(corev1.ServiceTypeClusterIP))
}

func TestACanaryThatTheMainServiceLeavesOutIsScrapedUnderTheSameJob(t *testing.T) {
	for _, rollout := range []string{"blueGreen: {}", "canary: {steps: [{weight: 10}]}"} {
		g, in := NewWithT(t), duringAPreview(t, "rollout: {"+rollout+"}, monitoring: {path: /metrics}")
		g.Expect(object.Metadata(canaryServices(in)[0]).Labels).To(HaveKeyWithValue(appv1.LabelMonitored, "web"), rollout)
		g.Expect(object.Convert[monitoringv1.ServiceMonitor](serviceMonitors(in)[0]).Spec.Endpoints).To(ConsistOf(
			HaveField("RelabelConfigs", ConsistOf(And(HaveField("TargetLabel", "job"), HaveField("Replacement", HaveValue(Equal("web"))))))), rollout)
	}
}

func TestTheBudgetCountsOnlyPodsThatServe(t *testing.T) {
	in := duringAPreview(t, "rollout: {blueGreen: {}}, disruptionBudget: {minAvailable: 1}")
	NewWithT(t).Expect(object.Convert[policyv1.PodDisruptionBudget](disruptionBudgets(in)[0]).Spec.Selector.MatchLabels).To(Equal(in.Routing.Services["web"].Selector))
}

func TestArgoCDLeavesAChildWithNoOwnerAlone(t *testing.T) {
	const storage = "image: web, storage: [{name: data, size: 1Gi, mountPath: /d, annotations: {argocd.argoproj.io/sync-options: Replace=false}}]"
	for _, policy := range []string{"Delete", "Orphan"} {
		in := released(newApp(t, "{"+storage+", deletionPolicy: "+policy+"}"))
		for _, child := range in.render(claims, workloads) {
			metadata := object.Metadata(child)
			protected := strings.HasSuffix(metadata.Annotations["argocd.argoproj.io/sync-options"], "Prune=false,Delete=false") &&
				metadata.Annotations["argocd.argoproj.io/compare-options"] == "IgnoreExtraneous"
			NewWithT(t).Expect(protected).To(Equal(len(metadata.OwnerReferences) == 0), "%s, %s", policy, object.RefOf(child))
		}
	}
}
