package workload

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

func desired(g Gomega, spec string) Desired {
	app := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: *decode[appv1.AppServiceSpec](g, "image: web, "+spec)}
	return Desired{Process: resolve.Resolve(app, nil).Main(), Template: corev1ac.PodTemplateSpec().WithSpec(corev1ac.PodSpec())}
}

func TestWhichStoppedWorkloadsGetAGate(t *testing.T) {
	const stopped, external = "stopped: true, ", "autoscaling: {external: true}, "
	for name, test := range map[string]struct {
		spec            string
		live            Preserved
		restoring, want bool
	}{
		"it runs":                     {external, Preserved{Wanted: 2}, false, false},
		"it is being stopped":         {stopped, Preserved{Wanted: 2}, false, true},
		"it has the gate":             {stopped, Preserved{gated: true}, false, true},
		"it is started again":         {"", Preserved{gated: true}, false, false},
		"an upgrade finds it stopped": {stopped, Preserved{}, false, false},
		"KEDA may scale it":           {stopped + external, Preserved{}, false, true},
		"a restore holds it":          {stopped, Preserved{}, true, true},
		"it has a partition":          {stopped + "workload: StatefulSet, statefulSet: {updateStrategy: {rollingUpdate: {partition: 1}}}", Preserved{Wanted: 2}, false, false},
	} {
		g := NewWithT(t)
		d := desired(g, test.spec)
		d.Preserved, d.Restoring = &test.live, test.restoring
		template := object.Convert[corev1.PodTemplateSpec](d.gatedTemplate())
		g.Expect(IsGated(&template.Spec)).To(Equal(test.want), name)
		g.Expect(WithoutStop(template).Spec.SchedulingGates).To(BeEmpty(), name)
	}
}

func TestAJobMadeFromAStoppedDaemonSetFitsItsNodes(t *testing.T) {
	g := NewWithT(t)
	set := object.Convert[appsv1.DaemonSet](daemonSetDriver{}.Render(desired(g, "workload: DaemonSet, stopped: true")))
	g.Expect(set.Spec.Template.Spec.NodeSelector).To(HaveKey(stoppedNodeLabel))
	g.Expect(Of(set).Template.Spec.NodeSelector).To(BeEmpty())
}
