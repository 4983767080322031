package observe

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"nebula.io/appservice-operator/controllers/object"
)

func TestARestoredPodOrReplicaSetIsTracedToItsWorkload(t *testing.T) {
	replicaSet := map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: "7889c6f9ff"}
	daemon := map[string]string{appsv1.ControllerRevisionHashLabelKey: "59fc8db497"}
	stateful := map[string]string{appsv1.ControllerRevisionHashLabelKey: "web-59fc8db497", appsv1.StatefulSetPodNameLabel: "web-0"}
	long := strings.Repeat("a", 63)
	for name, test := range map[string]struct {
		kind, workload string
		dependent      metav1.ObjectMeta
		want           bool
	}{
		"a ReplicaSet":           {"Deployment", "web", metav1.ObjectMeta{Name: "web-7889c6f9ff", Labels: replicaSet}, true},
		"a StatefulSet's pod":    {"StatefulSet", "web", metav1.ObjectMeta{Name: "web-0", Labels: stateful}, true},
		"a DaemonSet's pod":      {"DaemonSet", "web", metav1.ObjectMeta{Name: "web-x7k2p", Labels: daemon}, true},
		"a name that was cut":    {"DaemonSet", long, metav1.ObjectMeta{Name: long[:58] + "x7k2p", Labels: daemon}, true},
		"a longer name's":        {"Deployment", "web", metav1.ObjectMeta{Name: "web-worker-7889c6f9ff", Labels: replicaSet}, false},
		"another kind's":         {"Deployment", "web", metav1.ObjectMeta{Name: "web-0", Labels: stateful}, false},
		"one that has its owner": {"Deployment", "web", metav1.ObjectMeta{Name: "web-7889c6f9ff", Labels: replicaSet, OwnerReferences: []metav1.OwnerReference{{Controller: new(true)}}}, false},
	} {
		NewWithT(t).Expect(isOrphanOf(object.Ref{Kind: test.kind, Name: test.workload}, &test.dependent)).To(Equal(test.want), name)
	}
}
