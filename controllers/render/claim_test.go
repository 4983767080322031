package render

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
)

func TestAClaimAsksForASizeThatKubernetesAllows(t *testing.T) {
	const (
		request = "fieldsV1: {'f:spec': {'f:resources': {'f:requests': {'f:storage': {}}}}}"
		us      = "{manager: appservice-operator, operation: Apply, " + request + "}"
		ours    = "managedFields: [" + us + "]"
		edited  = "managedFields: [" + us + ", {manager: kubectl-edit, operation: Update, " + request + "}]"
		doomed  = "ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: web}]"
		bound   = "phase: Bound, capacity: {storage: 10Gi}"
	)
	for name, test := range map[string]struct{ size, request, metadata, status, want string }{
		"it grows":                       {"20Gi", "10Gi", ours, bound, "20Gi"},
		"not before it is bound":         {"20Gi", "10Gi", ours, "phase: Pending", "10Gi"},
		"nor is it lowered before":       {"5Gi", "10Gi", ours, "phase: Pending", "10Gi"},
		"it never shrinks":               {"5Gi", "10Gi", ours, bound, "10Gi"},
		"a mistake is taken back":        {"20Gi", "100Ti", ours, bound, "20Gi"},
		"but only to above the capacity": {"10Gi", "100Ti", ours, bound, "100Ti"},
		"and not someone else's request": {"20Gi", "50Gi", edited, bound, "50Gi"},
		"it is saved before it is grown": {"20Gi", "10Gi", doomed, bound, "10Gi"},
	} {
		for claimName, perPod := range map[string]bool{"web-data": false, "data-web-0": true} {
			t.Run(name+", "+claimName, func(t *testing.T) {
				g, claim, set := NewWithT(t), &corev1.PersistentVolumeClaim{}, &appsv1.StatefulSet{}
				g.Expect(yaml.UnmarshalStrict(fmt.Appendf(nil, "{metadata: {name: %s, %s}, spec: {resources: {requests: {storage: %s}}}, status: {%s}}",
					claimName, test.metadata, test.request, test.status), claim)).To(Succeed())
				g.Expect(yaml.UnmarshalStrict([]byte("{metadata: {name: web}, spec: {selector: {}, volumeClaimTemplates: [{metadata: {name: data}}]}}"), set)).To(Succeed())
				app := resolve.Resolve(newApp(t, fmt.Sprintf("{workload: StatefulSet, storage: [{name: data, size: %s, perPod: %t}]}", test.size, perPod)), nil)
				configs := Prerequisites(app, preserved.From(app, object.NewSet(claim, set), "", time.Time{}))
				g.Expect(configs).To(HaveLen(1))
				g.Expect(object.Convert[corev1.PersistentVolumeClaim](configs[0]).Spec.Resources.Requests.Storage().String()).To(Equal(test.want))
			})
		}
	}
}
