package integration

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// Velero restores the kinds of its priority list, and then the others by the alphabet.
var (
	beforeTheApps = []string{"PersistentVolumeClaim", "ServiceAccount", "Secret", "ConfigMap", "Pod", "ReplicaSet", "Service"}
	afterTheApps  = []string{"ControllerRevision", "CronJob", "DaemonSet", "Deployment", "HorizontalPodAutoscaler", "Job", "StatefulSet"}
)

// clearedByVelero are the fields that it removes from every kind, and from some.
var clearedByVelero = map[string][]string{
	"": {"status", "metadata generateName", "metadata uid", "metadata resourceVersion", "metadata generation",
		"metadata creationTimestamp", "metadata deletionTimestamp", "metadata deletionGracePeriodSeconds", "metadata ownerReferences"},
	"Pod":                   {"spec nodeName", "spec priority"},
	"Service":               {"spec clusterIP", "spec clusterIPs"},
	"PersistentVolumeClaim": {"spec volumeName", "metadata annotations pv.kubernetes.io/bind-completed", "metadata annotations pv.kubernetes.io/bound-by-controller"},
	"Job": {"spec selector matchLabels " + batchv1.ControllerUidLabel,
		"spec template metadata labels " + batchv1.ControllerUidLabel, "spec template metadata labels controller-uid"},
}

// veleroBackup holds a namespace's objects by kind, without those that Velero would not restore.
type veleroBackup map[string][]*unstructured.Unstructured

func backUpWithVelero(s *kit.Space) veleroBackup {
	kinds := strings.Join(slices.Concat(beforeTheApps, []string{appv1.Kind}, afterTheApps), ",")
	var list unstructured.UnstructuredList
	s.Expect(list.UnmarshalJSON([]byte(s.Kubectl("get", kinds, "-o", "json", "--show-managed-fields", "-l", "velero.io/exclude-from-backup!=true")))).To(Succeed())
	backup := veleroBackup{}
	for _, item := range list.Items {
		phase, _, _ := unstructured.NestedString(item.Object, "status", "phase")
		completed, _, _ := unstructured.NestedString(item.Object, "status", "completionTime")
		if item.GetDeletionTimestamp() == nil && completed == "" && phase != string(corev1.PodSucceeded) && phase != string(corev1.PodFailed) {
			backup[item.GetKind()] = append(backup[item.GetKind()], &item)
		}
	}
	return backup
}

// restore makes the requests that Velero makes, and lets the operator act wherever it could overtake Velero.
func (b veleroBackup) restore(s *kit.Space, kinds ...string) {
	s.T.Helper()
	ctx, velero := s.T.Context(), client.FieldOwner("velero-server")
	for _, kind := range kinds {
		for _, saved := range b[kind] {
			object := saved.DeepCopy()
			for _, path := range slices.Concat(clearedByVelero[""], clearedByVelero[kind]) {
				unstructured.RemoveNestedField(object.Object, strings.Fields(path)...)
			}
			object.SetNamespace(s.Name)
			object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{"velero.io/backup-name": "nightly", "velero.io/restore-name": "nightly-1"}))
			err := s.Env.Client.Create(ctx, object, velero)
			if apierrors.IsAlreadyExists(err) {
				continue
			}
			s.Expect(err).NotTo(HaveOccurred())
			if kind == "Deployment" && object.GetName() == "web" {
				kit.Until(s, "web", func(g Gomega, app *appv1.AppService) { g.Expect(app.Status.ReadyReplicas).NotTo(BeZero()) })
			}
			patch := client.MergeFrom(object.DeepCopy())
			object.SetManagedFields(saved.GetManagedFields())
			s.Expect(s.Env.Client.Patch(ctx, object, patch, velero)).To(Succeed())
			if kind == appv1.Kind {
				kit.Until(s, object.GetName(), func(g Gomega, app *appv1.AppService) { g.Expect(app.Status.Conditions).NotTo(BeEmpty()) })
			}
		}
	}
}

// restoredElsewhere restores a namespace into a new one, and checks that the app web takes up its pods as they are.
func restoredElsewhere(from *kit.Space) *kit.Space {
	from.T.Helper()
	from.Plugin("wait", "web")
	from.AwaitSilence()
	backup, s := backUpWithVelero(from), env.NewSpace(from.T)
	backup.restore(s, beforeTheApps...)
	pods := s.PodUIDs()
	s.Expect(pods).To(And(Not(BeEmpty()), HaveLen(len(backup["Pod"]))))
	backup.restore(s, appv1.Kind)
	backup.restore(s, afterTheApps...)

	s.Await("web", appv1.ReasonRolledOut)
	s.AwaitSilence()
	s.Expect(kit.List(s, &batchv1.JobList{}).Items).To(BeEmpty())
	s.Expect(s.PodUIDs()).To(ConsistOf(pods))
	s.Expect(s.Pods()).To(HaveEach(HaveField("OwnerReferences", HaveLen(1))))
	s.Expect(s.ReplicaSets()).To(HaveLen(len(backup["ReplicaSet"])))
	s.Expect(revisionsByOwner(s)).To(Equal(revisionsByOwner(from)))
	s.Plugin("wait", "web", "--timeout", kit.Patience.String())
	return s
}

// revisionsByOwner describes each workload by its name, its owner and its revision.
func revisionsByOwner(s *kit.Space) string {
	return s.Kubectl("get", "deployments,statefulsets,daemonsets", "-o",
		`jsonpath={range .items[*]}{.metadata.name} {.metadata.ownerReferences[*].name} {.metadata.annotations.app\.nebula\.io/revision};{end}`)
}

// changeToken changes the Secret, and waits until no pod of before is left.
func changeToken(s *kit.Space, value string) {
	s.T.Helper()
	before := s.PodUIDs(client.MatchingLabels{"app": "web"})
	setSecret(s, value)
	s.Eventually(func() []types.UID { return s.PodUIDs() }).ShouldNot(ContainElement(BeElementOf(before)))
	s.Plugin("wait", "web")
}

func TestVeleroRestoresAnAdoptedAppWithItsOwnPods(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		t.Run(kind, func(t *testing.T) {
			s := parallel(t)
			applyText(s, "---\n"+workloadOf(kind, "web", "run: web", "")+"\n---\n"+serviceOf("web", "run: web"))
			s.Kubectl("rollout", "status", kind+"/web")
			applyText(s, s.Plugin("import", "--all"))
			s.Await("web", appv1.ReasonRolledOut)
			// This leaves an annotation in the pod template that is not the operator's.
			s.Kubectl("rollout", "restart", kind+"/web")
			s.Kubectl("rollout", "status", kind+"/web")
			restoredElsewhere(s)
		})
	}
}

func TestVeleroRestoresAnAppWhoseConfigHasChangedWithNoRollout(t *testing.T) {
	t.Parallel()
	const token = ", envFrom: [{secretRef: {name: token}}]"
	for name, spec := range map[string]string{"Deployment": web + token, "StatefulSet": database("web:1", "1Gi") + token} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			setSecret(s, "first")
			s.ReadyApp("web", spec)
			changeToken(s, "second")
			changeToken(restoredElsewhere(s), "third")
		})
	}
}

func TestVeleroRestoresAReleaseAndRunsNoJobAgain(t *testing.T) {
	s := parallel(t)
	spec := func(image, hookImage string) string {
		return hooked(image, hookImage) + workerAndDigest + `, envFrom: [{secretRef: {name: token}}], dependsOn: [{name: zone}],
			backup: {schedule: "@yearly", save: {image: "crash:1"}}`
	}
	setSecret(s, "first")
	s.App("zone", "image: 'zone:1'")
	first := releaseOf(s, spec("web:1", "migrate:1"))
	// Failed Jobs are kept for people to read. Without their status they would run again.
	s.App("web", spec("web:2", "crash:1"))
	s.Await("web", appv1.ReasonHookFailed)
	s.Expect(s.TryPlugin("", "backup", "web").Remarks).To(ContainSubstring("failed"))
	s.ReadyApp("web", spec("web:3", "migrate:1"))
	history := outcomes(s)

	s = restoredElsewhere(s)
	s.Expect(outcomes(s)).To(Equal(history))
	app := kit.Get[*appv1.AppService](s, "web")
	s.Expect(app.Annotations).To(HaveKeyWithValue(appv1.AnnotationStarted, string(app.UID)))

	// The record alone is enough to keep the config from looking changed.
	s.Kubectl("delete", "deployments,cronjobs", "-l", appv1.LabelName+"=web")
	kit.Appears[*appsv1.Deployment](s, "web")
	s.Plugin("wait", "web")
	s.Plugin("rollback", "web", "--to", first)
	awaitImages(s, "web:1")
	s.Expect(jobsCreated(s)).To(BeZero())
}

func TestAnAppStartsIfVeleroDoesNotRestoreItsWorkload(t *testing.T) {
	from := parallel(t)
	from.ReadyApp("web", web)
	backup := backUpWithVelero(from)

	bare := env.NewSpace(t)
	backup.restore(bare, appv1.Kind)
	bare.Await("web", appv1.ReasonRolledOut)

	s := env.NewSpace(t)
	backup.restore(s, append(slices.Clone(beforeTheApps), appv1.Kind)...)
	app := kit.Get[*appv1.AppService](s, "web")
	s.Expect(app.Status.Message).To(And(ContainSubstring("Deployment web"), HaveSuffix("kubectl label appservice web velero.io/restore-name-")))
	s.Kubectl("label", "appservice", "web", "velero.io/restore-name-")
	app = s.Await("web", appv1.ReasonRolledOut)
	s.Expect(metav1.IsControlledBy(kit.Get[*appsv1.Deployment](s, "web"), app)).To(BeTrue())
}

func TestAStopDoesNotWaitForVelero(t *testing.T) {
	from := parallel(t)
	const spec = web + ", processes: [{name: worker}]"
	from.ReadyApp("web", spec)
	backup := backUpWithVelero(from)
	s := env.NewSpace(t)
	backup.restore(s, append(slices.Clone(beforeTheApps), appv1.Kind)...)
	// Only the worker's Deployment is back so far.
	worker := kit.Get[*appsv1.Deployment](from, "web-worker")
	worker.ObjectMeta = metav1.ObjectMeta{Namespace: s.Name, Name: worker.Name, Labels: worker.Labels, Annotations: worker.Annotations}
	s.Expect(env.Client.Create(t.Context(), worker)).To(Succeed())
	s.Await("web", appv1.ReasonWaitingForVelero)

	s.Kubectl("patch", "appservice", "web", "--type=merge", "-p", `{"spec": {"stopped": true}}`)
	kit.Until(s, worker.Name, func(g Gomega, stopped *appsv1.Deployment) { g.Expect(stopped.Spec.Replicas).To(HaveValue(BeZero())) })
	s.Expect(kit.Exists[*appsv1.Deployment](s, "web")).To(BeFalse())
}
