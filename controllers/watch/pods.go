package watch

import (
	"cmp"
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/workload"
)

// The indexes of the cache that find pods and ReplicaSets by their controller, and the pods of tasks by their app.
var (
	byController = index{"controller", controllerUID}
	byTaskOf     = index{"task", appOfTask}
)

// Pods follows the ReplicaSets and pods below an app's children, where the root
// cause of a failed rollout shows.
type Pods struct {
	stores    *Stores
	api       client.Reader
	untracked *untracked
	// events holds the Event that was last read for a pod, by the pod's UID.
	events *utilcache.LRUExpireCache
}

// NewPods returns Pods that start passes of c.
func NewPods(ctx context.Context, mgr manager.Manager, stores *Stores, c controller.Controller, progress *Progress) (*Pods, error) {
	api, err := kubernetes.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	pods := &Pods{stores: stores, api: mgr.GetAPIReader(), events: utilcache.NewLRUExpireCache(rememberedEvents)}
	pods.untracked = &untracked{api: api, watches: map[types.NamespacedName]map[types.UID]*untrackedWatch{}}
	for _, kind := range []client.Object{&appsv1.ReplicaSet{}, &corev1.Pod{}} {
		if err := byController.addTo(ctx, mgr.GetCache(), kind); err != nil {
			return nil, err
		}
		if err := c.Watch(source.Kind(mgr.GetCache(), kind, progress.handler(pods.appAbove, pods.isNews))); err != nil {
			return nil, fmt.Errorf("watching %T: %w", kind, err)
		}
	}
	if err := byTaskOf.addTo(ctx, mgr.GetCache(), &corev1.Pod{}); err != nil {
		return nil, err
	}
	return pods, c.Watch(pods.untracked)
}

// Forget stops following an app that is gone.
func (p *Pods) Forget(app types.NamespacedName) { p.untracked.keepOnly(app, nil) }

// isolatedOf stands in the index for the controller of isolated pods, which changes as their ReplicaSet lets go.
func isolatedOf(app string) string { return "isolated/" + app }

func controllerUID(owned client.Object) string {
	if labels := owned.GetLabels(); labels[appv1.LabelTrack] == appv1.TrackIsolated {
		return isolatedOf(labels[appv1.LabelName])
	}
	if owner := metav1.GetControllerOfNoCopy(owned); owner != nil {
		return string(owner.UID)
	}
	return ""
}

func appOfTask(pod client.Object) string {
	if labels := pod.GetLabels(); labels[appv1.LabelTask] != "" {
		return labels[appv1.LabelName]
	}
	return ""
}

// appAbove maps a ReplicaSet or a pod to its app, unless the workload between them
// is rolled out: then its own status reports any change, except to a terminating pod.
func (p *Pods) appAbove(ctx context.Context, owned client.Object) []reconcile.Request {
	if requests := OwnerOf(ctx, owned); requests != nil {
		return requests
	}
	// The pods of an app that is itself a CronJob do not have its name as a label, but their Jobs do.
	above := p.stores.get(owned.GetNamespace(), workload.ControllerOf(owned))
	if w := workload.Of(above); above == nil || w != nil && !needsPods(w) && owned.GetDeletionTimestamp() == nil {
		return nil
	}
	return OwnerOf(ctx, above)
}

// isNews is false of a ReplicaSet, whose Deployment says all that it does.
func (p *Pods) isNews(before, after client.Object) bool {
	was, _ := before.(*corev1.Pod)
	now, _ := after.(*corev1.Pod)
	pod := cmp.Or(now, was)
	return pod != nil && podIsNews(was, now, workload.Of(p.stores.get(pod.Namespace, workload.ControllerOf(pod))), time.Now())
}

// OwnerOf maps a child to its app.
func OwnerOf(_ context.Context, child client.Object) []reconcile.Request {
	if app := appOfChild(child); app.Name != "" {
		return []reconcile.Request{{NamespacedName: app}}
	}
	return nil
}
