package adoption

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
)

func TestAStatefulSetIsNotAdoptedIfItsPodsWouldLoseTheirData(t *testing.T) {
	const (
		template = "volumeClaimTemplates: [{metadata: {name: data}}], "
		mount    = "volumeMounts: [{name: data, mountPath: /data}]"
		mounted  = template + "template: {spec: {containers: [{name: web, " + mount + "}]}}, "
		perPod   = "storage: [{name: data, size: 1, perPod: true, mountPath: /data}]"
	)
	for name, test := range map[string]struct{ set, spec, want string }{
		"the same claims":                  {mounted, perPod, ""},
		"ordinals from 0":                  {mounted + "ordinals: {start: 0}", perPod, ""},
		"ordinals from 5":                  {mounted + "ordinals: {start: 5}", perPod, "spec.ordinals.start"},
		"a template that the spec forgets": {mounted, "", "its pods mount claim template data"},
		"one that is only mounted":         {mounted, mount, ""},
		"one that a sidecar mounts":        {mounted, "pod: {extraContainers: [{name: c, " + mount + "}]}", ""},
		"one that was never mounted":       {template, "", ""},
		"a shared claim in its place":      {mounted, "storage: [{name: data, size: 1, mountPath: /data}]", "set perPod"},
		"a template that it lacks":         {"", perPod, "it has no claim template data"},
	} {
		t.Run(name, func(t *testing.T) {
			g, set, app := NewWithT(t), &appsv1.StatefulSet{}, &appv1.AppService{}
			g.Expect(yaml.UnmarshalStrict([]byte("{metadata: {name: web}, spec: {"+test.set+"}}"), set)).To(Succeed())
			g.Expect(yaml.UnmarshalStrict([]byte("{metadata: {name: web}, spec: {workload: StatefulSet, adoptionPolicy: IfUnowned, "+test.spec+"}}"), app)).To(Succeed())
			want := ContainSubstring(test.want)
			if test.want == "" {
				want = BeEmpty()
			}
			g.Expect((&Checker{App: resolve.Resolve(app, nil)}).Refusal(t.Context(), set)).To(want)
		})
	}
}
