package traffic

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

func TestARoutingFollowsThePodsIfTheirReadinessCanMoveAService(t *testing.T) {
	const blueGreen = "port: 80, rollout: {blueGreen: {}}"
	for name, test := range map[string]struct {
		before, after string
		follows       bool
	}{
		"the same port":          {"port: 80", "port: 80", false},
		"the same port's number": {"ports: [{containerPort: 80}]", "ports: [{containerPort: 80}]", false},
		"another number":         {"ports: [{containerPort: 80}]", "ports: [{containerPort: 8080}]", true},
		"another name":           {"ports: [{name: a, containerPort: 80}]", "ports: [{name: b, containerPort: 81}]", true},
		"blue/green":             {blueGreen, blueGreen, true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			_, before := newApp(t, test.before)
			app, plan := newApp(t, test.after)
			plan.Promoting = true
			live := serving("web")
			live.Spec.Template = *object.Convert[corev1.PodTemplateSpec](plan.Target.Main())
			live.Spec.Replicas, live.Status.Replicas, live.Status.UpdatedReplicas, live.Status.ReadyReplicas = new(int32(2)), 4, 2, 2
			live.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{}
			service := &corev1.Service{}
			service.Name, service.Spec.Ports = "web", before.Target.Ports["web"]
			pod := func(of release.Plan, hash string, ready bool) *corev1.Pod {
				pod := object.Convert[corev1.Pod](of.Target.Main())
				if pod.Labels[revisionKey] = hash; ready {
					pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
				}
				return pod
			}

			// Each bit says whether one of two old and two new pods is ready.
			distinct := sets.New[string]()
			for ready := range 1 << 4 {
				s := snap(live, service)
				s.Pods = workload.Pods{live.UID: {
					Older: []*corev1.Pod{pod(before, "old", ready&1 > 0), pod(before, "old", ready&2 > 0)},
					Pods:  []*corev1.Pod{pod(plan, "new", ready&4 > 0), pod(plan, "new", ready&8 > 0)},
				}}
				routing := Plan(app, plan, s, snapshot.Signals{})
				g.Expect(routing.FollowsPods).To(Equal(test.follows), "ready: %04b", ready)
				distinct.Insert(fmt.Sprint(routing.Services))
			}
			g.Expect(distinct.Len() > 1).To(Equal(test.follows), "%v", distinct)
		})
	}
}
