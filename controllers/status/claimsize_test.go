package status

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

func TestASizeThatTheSpecNoLongerAsksForIsNoFault(t *testing.T) {
	const failed = "phase: Bound, capacity: {storage: 10Gi}, allocatedResourceStatuses: {storage: ControllerResizeInfeasible}"
	for name, test := range map[string]struct {
		size, status string
		reasons      []string
		message      string
	}{
		"it still asks":        {"100Ti", failed, []string{"ClaimResizeFailed"}, "cannot grow to 100Ti"},
		"back at the capacity": {"10Gi", failed, []string{"RolledOut", "ClaimResizing"}, "only to a size above the 10Gi"},
		"above the capacity":   {"20Gi", failed, []string{"RolledOut", "ClaimResizing"}, "has not been lowered to 20Gi"},
		"it has grown":         {"20Gi", "phase: Bound, capacity: {storage: 100Ti}", []string{"RolledOut"}, ""},
		"it is not bound":      {"20Gi", "phase: Pending", []string{"RolledOut", "ClaimPending"}, "delete it, and it is made again with 20Gi"},
	} {
		t.Run(name, func(t *testing.T) {
			o := observe(t, done+"2", "")
			o.App.Spec.Storage = []appv1.Storage{{Name: "data", Size: resource.MustParse(test.size)}}
			claim := parse[corev1.PersistentVolumeClaim](t, "metadata: {name: web-data}, spec: {resources: {requests: {storage: 100Ti}}}, status: {"+test.status+"}")
			o.Children[object.LiveRef(claim)] = claim
			reasons, messages := verdict(o)
			NewWithT(t).Expect(reasons).To(Equal(test.reasons))
			NewWithT(t).Expect(messages).To(ContainSubstring(test.message))
		})
	}
}
