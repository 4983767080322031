package watch

import (
	"context"
	"errors"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"nebula.io/appservice-operator/controllers/workload"
)

// untracked follows the pods of adopted Deployments. These lack the label that the
// shared cache filters by, and adding it would restart them. So each Deployment
// gets watches of its own, for only as long as it has not settled.
type untracked struct {
	api kubernetes.Interface

	mu      sync.Mutex
	start   func(*untrackedWatch, types.NamespacedName) error
	watches map[types.NamespacedName]*untrackedWatch
}

type untrackedWatch struct {
	deployment        types.UID
	replicaSets, pods toolscache.SharedIndexInformer
	stop              context.CancelFunc
}

// Start implements source.Source. The controller calls it before its first pass.
func (u *untracked) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.start = func(w *untrackedWatch, app types.NamespacedName) error {
		changed := func(any) { queue.Add(reconcile.Request{NamespacedName: app}) }
		handler := toolscache.ResourceEventHandlerFuncs{AddFunc: changed, UpdateFunc: func(_, now any) { changed(now) }, DeleteFunc: changed}
		var watching context.Context
		watching, w.stop = context.WithCancel(ctx)
		for _, informer := range []toolscache.SharedIndexInformer{w.replicaSets, w.pods} {
			if _, err := informer.AddEventHandler(handler); err != nil {
				return err
			}
			go informer.RunWithContext(watching)
		}
		return nil
	}
	return nil
}

// newest returns what is known so far. The rest starts a pass as it arrives.
func (u *untracked) newest(app types.NamespacedName, deployment *appsv1.Deployment) (workload.Group, error) {
	w, err := u.watch(app, deployment)
	if err != nil {
		return workload.Group{}, err
	}
	for _, item := range w.replicaSets.GetStore().List() {
		replicaSet, _ := item.(*appsv1.ReplicaSet)
		if !workload.IsNewest(replicaSet, deployment) {
			continue
		}
		group := workload.Group{ReplicaSet: replicaSet.Name}
		for _, item := range w.pods.GetStore().List() {
			if pod, _ := item.(*corev1.Pod); metav1.IsControlledBy(pod, replicaSet) {
				group.Pods = append(group.Pods, pod)
			}
		}
		sortByName(group.Pods)
		return group, nil
	}
	return workload.Group{}, nil
}

func (u *untracked) watch(app types.NamespacedName, deployment *appsv1.Deployment) (*untrackedWatch, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if w := u.watches[app]; w != nil && w.deployment == deployment.UID {
		return w, nil
	} else if w != nil {
		w.stop()
	}
	informer := func(api rest.Interface, resource string, kind runtime.Object) toolscache.SharedIndexInformer {
		return toolscache.NewSharedIndexInformer(toolscache.NewFilteredListWatchFromClient(api, resource, app.Namespace,
			func(options *metav1.ListOptions) {
				options.LabelSelector = metav1.FormatLabelSelector(deployment.Spec.Selector)
			}), kind, 0, nil)
	}
	w := &untrackedWatch{
		deployment:  deployment.UID,
		replicaSets: informer(u.api.AppsV1().RESTClient(), "replicasets", &appsv1.ReplicaSet{}),
		pods:        informer(u.api.CoreV1().RESTClient(), "pods", &corev1.Pod{}),
	}
	u.watches[app] = w
	return w, errors.Join(w.replicaSets.SetTransform(SlimReplicaSet), w.pods.SetTransform(SlimPod), u.start(w, app))
}

func (u *untracked) forget(app types.NamespacedName) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if w := u.watches[app]; w != nil {
		w.stop()
		delete(u.watches, app)
	}
}
