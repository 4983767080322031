package watch

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
	"k8s.io/utils/lru"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/internal/intern"
	"nebula.io/appservice-operator/controllers/workload"
)

// These transforms shrink objects on their way into a cache.

// commonFields holds recent managedFields sets. Most are the same for every app.
var commonFields = lru.New(256)

// Slim shares equal managedFields and long strings between objects. The fields stay
// whole, as drift is read from them. An app's copy of its own manifest is of use only to
// tell whether its one replica is the CRD's default, which a class may replace.
func Slim(in any) (any, error) {
	object, ok := in.(metav1.Object)
	if !ok {
		return in, nil
	}
	if app, ok := in.(*appv1.AppService); ok && (app.Spec.AppServiceClassName == "" || ptr.Deref(app.Spec.Replicas, 1) != 1) {
		delete(app.Annotations, corev1.LastAppliedConfigAnnotation)
	}
	entries := slices.Clone(object.GetManagedFields())
	for i, entry := range entries {
		if entry.FieldsV1 == nil {
			continue
		}
		key := entry.FieldsV1.GetRawString()
		if known, found := commonFields.Get(key); found {
			entries[i].FieldsV1, _ = known.(*metav1.FieldsV1)
		} else {
			commonFields.Add(key, entry.FieldsV1)
		}
	}
	object.SetManagedFields(entries)
	intern.Strings(object)
	return in, nil
}

// SlimPod keeps what explains a pod's state, and of its spec, which is the bulk of it,
// only its node, its gates, which init containers are sidecars, and each container's image and ports.
func SlimPod(in any) (any, error) {
	pod, ok := in.(*corev1.Pod)
	if !ok {
		return in, nil
	}
	for i, c := range pod.Spec.Containers {
		pod.Spec.Containers[i] = corev1.Container{Name: c.Name, Image: c.Image, Ports: c.Ports}
	}
	for i, c := range pod.Spec.InitContainers {
		pod.Spec.InitContainers[i] = corev1.Container{Name: c.Name, RestartPolicy: c.RestartPolicy}
	}
	pod.ManagedFields, pod.Annotations = nil, nil
	pod.Spec = corev1.PodSpec{
		Containers: pod.Spec.Containers, InitContainers: pod.Spec.InitContainers, NodeName: pod.Spec.NodeName,
		SchedulerName: pod.Spec.SchedulerName, SchedulingGates: pod.Spec.SchedulingGates, ReadinessGates: pod.Spec.ReadinessGates,
	}
	for _, containers := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i, c := range containers {
			containers[i] = corev1.ContainerStatus{
				Name: c.Name, State: c.State, LastTerminationState: c.LastTerminationState, Ready: c.Ready, Started: c.Started, RestartCount: c.RestartCount,
			}
		}
	}
	return pod, nil
}

// SlimReplicaSet keeps only what ties a ReplicaSet to its Deployment.
func SlimReplicaSet(in any) (any, error) {
	if replicaSet, ok := in.(*appsv1.ReplicaSet); ok {
		replicaSet.ManagedFields, replicaSet.Labels, replicaSet.Spec = nil, nil, appsv1.ReplicaSetSpec{}
		replicaSet.Annotations = map[string]string{workload.RevisionAnnotation: replicaSet.Annotations[workload.RevisionAnnotation]}
	}
	return in, nil
}

// pageSize is small because one object can take a megabyte, and several while it is decoded.
const pageSize = 10

// pagedIfLarge lists the kinds that hold an app's files and variables
// in small pages. This matters only if the API server cannot stream a list: an informer
// would then ask for all objects in one response, and hold that several times over.
func pagedIfLarge(source toolscache.ListerWatcher, kind runtime.Object) toolscache.ListerWatcher {
	switch kind.(type) {
	case *appv1.AppService, *corev1.ConfigMap, *appsv1.Deployment:
		return inPages(toolscache.ToListerWatcherWithContext(source))
	}
	return source
}

func inPages(source toolscache.ListerWatcherWithContext) toolscache.ListerWatcher {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page, err := source.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		return page, meta.EachListItem(page, func(item runtime.Object) error {
			_, err := Slim(item)
			return err
		})
	})
	return &toolscache.ListWatch{
		WatchFuncWithContext: source.WatchWithContext,
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// The API server ignores the limit for the resourceVersion "0". With none, the list is the newest.
			options.Limit, options.ResourceVersion, options.ResourceVersionMatch = pageSize, "", ""
			list, _, err := pages.ListWithAlloc(ctx, options)
			return list, err
		},
	}
}
