package integration

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestAClaimGrowsOnlyOnceItIsBound(t *testing.T) {
	s := parallel(t)
	spec := func(size string) string {
		return fmt.Sprintf("image: 'web:1', storage: [{name: data, size: %s, storageClassName: %s}]", size, s.Name)
	}
	s.App("web", spec("1Gi"))
	s.Await("web", appv1.ReasonUnschedulable)
	s.App("web", spec("2Gi"))
	kit.Until(s, "web", hasCause(appv1.ReasonUnschedulable, "kubectl describe pvc"))

	s.Apply(fmt.Sprintf("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: example.com/none, allowVolumeExpansion: true}", s.Name))
	s.Apply(manifestOf("v1", "PersistentVolume", s.Name, fmt.Sprintf(`storageClassName: %s, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce],
		hostPath: {path: /simulated}, claimRef: {namespace: %[1]s, name: web-data}`, s.Name)))
	s.Eventually(func() any { return claimSizes(s) }).Should(HaveKeyWithValue("web-data", "2Gi"))
}

// The simulated volumes have 100Gi, and nothing grows them.
func TestASizeThatWasAMistakeIsTakenBack(t *testing.T) {
	s := parallel(t)
	for _, size := range []string{"1Gi", "100Ti", "200Gi"} {
		s.ReadyApp("web", "image: 'web:1', storage: [{name: data, size: "+size+"}]")
		s.Expect(claimSizes(s)).To(HaveKeyWithValue("web-data", size))
	}
}

func TestNoClaimOfAnAdoptedStatefulSetIsLeftToTheGarbageCollector(t *testing.T) {
	s := parallel(t)
	const size = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	s.Apply(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
		persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete},
		volumeClaimTemplates: [{metadata: {name: data}, ` + size + `}, {metadata: {name: unlisted}, ` + size + `}], ` + podTemplateOf("app: web", "") + `}}`)
	s.Kubectl("rollout", "status", "statefulset/web")
	s.Kubectl("scale", "statefulset/web", "--replicas=1")
	kit.Gone[*corev1.Pod](s, "web-1")
	// With whenScaled: Delete, a pod that is stopping owns its claim.
	s.Apply("{apiVersion: v1, kind: Pod, metadata: {name: web-2}, spec: {containers: [{name: a, image: a}]}}")
	owner := fmt.Sprintf("ownerReferences: [{apiVersion: v1, kind: Pod, name: web-2, controller: true, uid: %s}]", kit.Get[*corev1.Pod](s, "web-2").UID)
	for _, name := range []string{"data-web-2", "web-2-scratch"} {
		s.Apply(fmt.Sprintf("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, %s}, %s}", name, owner, size))
	}

	s.ReadyApp("web", database("db:1", "1Gi")+", adoptionPolicy: IfUnowned")
	for _, claim := range kit.List(s, &corev1.PersistentVolumeClaimList{}).Items {
		s.Expect(claim.OwnerReferences != nil).To(Equal(claim.Name == "web-2-scratch"), "%s has the owners %v", claim.Name, claim.OwnerReferences)
	}
	s.Expect(claimSizes(s)).To(HaveLen(6))
	s.Expect(history.In(s.Name)).NotTo(ContainElement(HaveField("Status.Phase", appv1.PhaseDegraded)))
}

func TestAClaimThatAnEarlierAdoptionLeftToItsStatefulSetIsSaved(t *testing.T) {
	s := alone(t)
	s.ReadyApp("web", database("db:1", "1Gi"))
	s.Expect(operator.Stop()).To(Succeed())
	claim := &corev1.PersistentVolumeClaim{Spec: kit.Get[*appsv1.StatefulSet](s, "web").Spec.VolumeClaimTemplates[0].Spec}
	claim.Namespace, claim.Name = s.Name, "data-web-3"
	claim.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(kit.Get[*appsv1.StatefulSet](s, "web"), appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
	s.Expect(s.Env.Client.Create(t.Context(), claim)).To(Succeed())
	s.Expect(startOperator(t.Context())).To(Succeed())
	kit.Until(s, claim.Name, func(g Gomega, claim *corev1.PersistentVolumeClaim) { g.Expect(claim.OwnerReferences).To(BeEmpty()) })
}

// exclusiveClaim provides a ReadWriteOncePod volume, and returns the spec of an app that mounts it.
func exclusiveClaim(s *kit.Space) string {
	s.Apply(manifestOf("v1", "PersistentVolume", s.Name, fmt.Sprintf(`storageClassName: %s, capacity: {storage: 1Gi}, accessModes: [ReadWriteOncePod],
		hostPath: {path: /simulated}`, s.Name)))
	return fmt.Sprintf("image: 'web:1', storage: [{name: data, size: 1Gi, mountPath: /data, storageClassName: %s, accessModes: [ReadWriteOncePod]}]", s.Name)
}

func TestAHookRunsBesideAReadWriteOncePodClaimThatItOmits(t *testing.T) {
	s := parallel(t)
	spec := exclusiveClaim(s)
	s.ReadyApp("web", spec)
	s.App("web", spec+", args: [v2], hooks: {preDeploy: {command: [migrate]}}")
	kit.Until(s, "web", hasCause(appv1.ReasonInvalidSpec, "spec.hooks.preDeploy.omit.volumes"))
	s.ReadyApp("web", spec+", args: [v2], hooks: {preDeploy: {command: [migrate], omit: {volumes: [data]}}}")
	s.Expect(s.Events(appv1.EventHookSucceeded)).NotTo(BeEmpty())
}
