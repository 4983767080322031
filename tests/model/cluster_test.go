package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/outbox"
	"nebula.io/appservice-operator/controllers/workload"
)

// cluster simulates the API server and Kubernetes' controllers for one namespace.
// The operator is the only writer of its children's specs, so an apply replaces them.
type cluster struct {
	// told are the messages that the destination has had.
	told     []outbox.Message
	now      time.Time
	app      *appv1.AppService
	class    *appv1.AppServiceClass
	secret   string
	refused  string
	children object.Set
	applied  map[object.Ref][]byte

	replicaSets []*appsv1.ReplicaSet
	pods        []*corev1.Pod
	// stopping are the pods that are being deleted, each with the steps that this still takes.
	stopping map[*corev1.Pod]int
	// restores are Jobs that people have made, and so no children.
	restores []*batchv1.Job
	// out is set while there are no nodes.
	out bool
	// endpointsSince says since when each Service has had a ready pod.
	endpointsSince map[string]time.Time

	// version counts the changes, and so names new objects.
	version int
}

func newCluster() *cluster {
	c := &cluster{
		now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), children: object.Set{}, applied: map[object.Ref][]byte{},
		endpointsSince: map[string]time.Time{}, stopping: map[*corev1.Pod]int{},
	}
	c.app = &appv1.AppService{ObjectMeta: c.newMetadata(AppName)}
	return c
}

func (c *cluster) time() metav1.Time { return metav1.NewTime(c.now) }

func (c *cluster) newMetadata(name string) metav1.ObjectMeta {
	c.version++
	return metav1.ObjectMeta{Namespace: "model", Name: name, UID: types.UID(fmt.Sprint("uid-", c.version)), CreationTimestamp: c.time()}
}

// changes reports whether applying config would write anything.
func (c *cluster) changes(config object.Config, encoded []byte) bool {
	return !bytes.Equal(c.applied[object.RefOf(config)], encoded)
}

func (c *cluster) apply(config object.Config, encoded []byte) error {
	ref := object.RefOf(config)
	old := c.children[ref]
	if old == nil && ref.Kind == c.refused {
		return apierrors.NewForbidden(schema.GroupResource{Resource: ref.Kind}, ref.Name, errors.New("exceeded quota"))
	}
	child := kinds.New(object.GVK(config))
	utilruntime.Must(json.Unmarshal(encoded, child))

	metadata := c.newMetadata(ref.Name)
	child.SetUID(metadata.UID)
	child.SetCreationTimestamp(metadata.CreationTimestamp)
	child.SetGeneration(1)
	if old != nil {
		if err := carryOver(old, child); err != nil {
			return err
		}
	}
	// With no fields in the entry, the whole of a Deployment's template counts as the operator's, as it is here.
	child.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager: appv1.FieldManager, Operation: metav1.ManagedFieldsOperationApply, Time: new(c.time()), FieldsV1: metav1.NewFieldsV1("{}"),
	}})
	if claim, ok := child.(*corev1.PersistentVolumeClaim); ok {
		claim.Status.Phase = corev1.ClaimBound
	}
	c.children[ref], c.applied[ref] = child, encoded
	return nil
}

// carryOver keeps what an apply does not change, and refuses a change of what is immutable.
func carryOver(old, child client.Object) error {
	child.SetUID(old.GetUID())
	child.SetCreationTimestamp(old.GetCreationTimestamp())
	child.SetGeneration(old.GetGeneration() + 1)
	var immutable [2]any
	switch child := child.(type) {
	case *appsv1.Deployment:
		old, _ := old.(*appsv1.Deployment)
		child.Status, immutable = old.Status, [2]any{old.Spec.Selector, child.Spec.Selector}
		child.Annotations[workload.RevisionAnnotation] = old.Annotations[workload.RevisionAnnotation]
	case *batchv1.Job:
		old, _ := old.(*batchv1.Job)
		child.Status, immutable = old.Status, [2]any{old.Spec.Template, child.Spec.Template}
	}
	if !reflect.DeepEqual(immutable[0], immutable[1]) {
		return apierrors.NewBadRequest("field is immutable")
	}
	return nil
}

// remove deletes a child and, as the garbage collector would, its dependents.
func (c *cluster) remove(ref object.Ref) {
	child := c.children[ref]
	delete(c.children, ref)
	delete(c.applied, ref)
	c.version++
	for _, replicaSet := range controlledBy(child, c.replicaSets) {
		c.removePods(controlledBy(replicaSet, c.pods)...)
	}
	c.replicaSets = slices.DeleteFunc(c.replicaSets, func(replicaSet *appsv1.ReplicaSet) bool { return metav1.IsControlledBy(replicaSet, child) })
	c.removePods(controlledBy(child, c.pods)...)
}

func controlledBy[T metav1.Object](controller metav1.Object, all []T) []T {
	var own []T
	for _, dependent := range all {
		if metav1.IsControlledBy(dependent, controller) {
			own = append(own, dependent)
		}
	}
	return own
}

func (c *cluster) ReplicaSets(controller types.UID) []*appsv1.ReplicaSet {
	return controlledBy(&metav1.ObjectMeta{UID: controller}, c.replicaSets)
}

func (c *cluster) Pods(controller types.UID) []*corev1.Pod {
	return controlledBy(&metav1.ObjectMeta{UID: controller}, c.pods)
}

func (c *cluster) jobs() []*batchv1.Job {
	return append(object.All[*batchv1.Job](c.children), c.restores...)
}

// allPods has those that are being deleted too.
func (c *cluster) allPods() []*corev1.Pod {
	return slices.Concat(c.pods, slices.SortedFunc(maps.Keys(c.stopping), func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) }))
}

// runControllers lets each of Kubernetes' controllers act once.
func (c *cluster) runControllers() {
	for pod := range c.stopping {
		if c.stopping[pod]--; c.stopping[pod] == 0 {
			delete(c.stopping, pod)
		}
		c.version++
	}
	for _, pod := range c.pods {
		c.runPod(pod)
	}
	for _, job := range c.jobs() {
		c.runJob(job)
	}
	for _, deployment := range object.All[*appsv1.Deployment](c.children) {
		c.runDeployment(deployment)
	}
	for _, service := range object.All[*corev1.Service](c.children) {
		if len(readyPodsOf(service, c.pods)) == 0 {
			delete(c.endpointsSince, service.Name)
		} else if c.endpointsSince[service.Name].Before(service.CreationTimestamp.Time) {
			c.endpointsSince[service.Name] = c.now
		}
	}
}
