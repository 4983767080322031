package status

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func TestTheNextStepForAnUnschedulablePodFollowsTheSchedulersMessage(t *testing.T) {
	for message, want := range map[string]string{
		"3 Insufficient cpu": "lower spec.resources.requests",
		"pod has unbound immediate PersistentVolumeClaims":                    "StorageClass",
		`persistentvolumeclaim "data" not found`:                              "StorageClass",
		"3 node(s) didn't find available persistent volumes to bind":          "StorageClass",
		"3 node(s) did not have enough free storage":                          "StorageClass",
		"3 node(s) had volume node affinity conflict":                         "StorageClass",
		"3 node(s) didn't match PersistentVolume's node affinity":             "StorageClass",
		"1 node(s) had no available volume zone":                              "StorageClass",
		"1 node(s) had untolerated taint {storageclass: fast}, Too many pods": "lower spec.resources.requests",
	} {
		ready := &metav1.Condition{Reason: appv1.ReasonUnschedulable, Message: "Pod a-0 cannot be scheduled: 0/3 nodes are available: " + message}
		NewWithT(t).Expect(NextStep(&appv1.AppService{}, ready)).To(ContainSubstring(want), message)
	}
}
