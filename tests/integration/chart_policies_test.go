package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

func TestChartKeepsWorkloadsThatAreOrphanedWhileTheOperatorIsDown(t *testing.T) {
	s, doomed := alone(t), env.NewSpace(t)
	const orphan, hook = ", deletionPolicy: Orphan", ", hooks: {preDelete: {command: [clean]}}"
	apps := map[string]string{"late": single, "cascade": single, "hooked": single + hook, "paused": single}
	doomed.App("late", single)
	for name, spec := range apps {
		s.App(name, spec)
	}
	for name := range apps {
		s.Await(name, appv1.ReasonRolledOut)
	}
	s.App("paused", single+orphan+", paused: true")
	s.Await("paused", appv1.ReasonPaused)
	pods := s.PodUIDs()

	s.Expect(operator.Stop()).To(Succeed())
	for _, name := range []string{"late", "cascade", "hooked"} {
		s.App(name, apps[name]+orphan)
	}
	s.App("unseen", single+orphan)
	remove := func(name string, policy metav1.DeletionPropagation) error {
		return s.Env.Client.Delete(t.Context(), kit.Get[*appv1.AppService](s, name), client.PropagationPolicy(policy))
	}
	refused := MatchError(ContainSubstring("--cascade=orphan"))
	s.Expect(remove("late", metav1.DeletePropagationBackground)).To(refused)
	s.Expect(s.Env.Client.DeleteAllOf(t.Context(), &appv1.AppService{}, client.InNamespace(s.Name), client.MatchingFields{"metadata.name": "late"})).To(refused)
	for name := range apps {
		s.Expect(remove(name, metav1.DeletePropagationForeground)).To(refused, name)
	}
	s.Expect(remove("cascade", metav1.DeletePropagationOrphan)).To(Succeed())
	s.Expect(remove("hooked", metav1.DeletePropagationBackground)).To(Succeed(), "its finalizer waits for the operator")
	s.Expect(remove("hooked", metav1.DeletePropagationForeground)).To(refused, "a second deletion would change the first one's policy")
	s.Expect(remove("paused", metav1.DeletePropagationBackground)).To(Succeed())
	s.Expect(remove("unseen", metav1.DeletePropagationForeground)).To(Succeed(), "it has never owned anything")

	doomed.App("late", single+orphan)
	s.Expect(s.Env.Client.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: doomed.Name}})).To(Succeed())
	kit.Gone[*appv1.AppService](doomed, "late")

	s.Expect(startOperator(t.Context())).To(Succeed())
	s.Eventually(remove).WithArguments("late", metav1.DeletePropagationForeground).Should(Succeed())
	for name := range apps {
		kit.Gone[*appv1.AppService](s, name)
		s.Expect(kit.Get[*appsv1.Deployment](s, name)).To(And(HaveField("OwnerReferences", BeEmpty()), HaveField("DeletionTimestamp", BeNil())), name)
	}
	s.Expect(s.PodUIDs()).To(ConsistOf(pods))
}

func TestChartPoliciesPassTheTypeCheck(t *testing.T) {
	s := parallel(t)
	policies := chartObjects[registrationv1.ValidatingAdmissionPolicy](t, "ValidatingAdmissionPolicy", cluster.Release, "--namespace", cluster.Namespace)
	for _, policy := range policies {
		// A policy is checked once, and the installed ones may have come before the CRD's schema. This copy has no binding.
		policy.Name = s.Name + "-" + policy.Name
		s.Expect(s.Env.Client.Create(t.Context(), &policy)).To(Succeed())
		kit.Until(s, policy.Name, func(g Gomega, live *registrationv1.ValidatingAdmissionPolicy) {
			g.Expect(live.Status.TypeChecking).To(HaveValue(HaveField("ExpressionWarnings", BeEmpty())))
		})
	}
}

func TestChartPoliciesAreEachReleasesOwnAndCanBeLeftOut(t *testing.T) {
	g := NewWithT(t)
	var names []string
	for _, namespace := range []string{"a", "b"} {
		for _, binding := range chartObjects[registrationv1.ValidatingAdmissionPolicyBinding](t, "ValidatingAdmissionPolicyBinding", "same",
			"--namespace", namespace, "--set=crd.install=false,watchNamespaces={"+namespace+"}") {
			g.Expect(names).NotTo(ContainElement(binding.Name))
			g.Expect(binding.Spec.PolicyName).To(Equal(binding.Name))
			g.Expect(binding.Spec.MatchResources.NamespaceSelector.MatchExpressions).To(ConsistOf(HaveField("Values", ConsistOf(namespace))))
			names = append(names, binding.Name)
		}
	}
	g.Expect(helmOnChart(t, "template", "--set=admissionPolicies.enabled=false")).NotTo(ContainSubstring("kind: ValidatingAdmissionPolicy"))

	// These values are for an installer who has no cluster-wide right.
	g.Expect(helmOnChart(t, "template", "--set=watchNamespaces={a},crd.install=false,rbac.aggregate=false")).
		NotTo(MatchRegexp(`(?m)^kind: (Cluster|Custom|Validating|Mutating)`))
}

func TestChartLetsAnAppGoThatHasLetGoOfItsWorkloads(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", "image: 'web:1'")
	s.App("web", "image: 'crash:2', deletionPolicy: Orphan")
	s.Await("web", appv1.ReasonCrashLoopBackOff)
	s.Eventually(func() error {
		return s.Env.Client.Delete(t.Context(), kit.Get[*appv1.AppService](s, "web"), client.PropagationPolicy(metav1.DeletePropagationForeground))
	}).Should(Succeed())
	kit.Gone[*appv1.AppService](s, "web")
	s.Expect(kit.Get[*appsv1.Deployment](s, "web").DeletionTimestamp).To(BeNil())
}
