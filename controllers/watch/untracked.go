package watch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"nebula.io/appservice-operator/controllers/workload"
)

// untracked follows the pods of adopted workloads. These lack the label that the
// shared cache filters by, and adding it would restart them. So each such workload
// gets watches of its own, for only as long as a pass needs its pods.
type untracked struct {
	api kubernetes.Interface

	mu      sync.Mutex
	start   func(*untrackedWatch, types.NamespacedName) error
	watches map[types.NamespacedName]map[types.UID]*untrackedWatch
}

type untrackedWatch struct {
	replicaSets, pods toolscache.SharedIndexInformer
	stop              context.CancelFunc
	started           time.Time
}

// syncTimeout is how long after its start a watch is waited for.
const syncTimeout = 10 * time.Second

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

// These return what is known so far. The rest starts a pass as it arrives.

func (w *untrackedWatch) ReplicaSets(controller types.UID) []*appsv1.ReplicaSet {
	return controlledBy[*appsv1.ReplicaSet](w.replicaSets, controller)
}

func (w *untrackedWatch) Pods(controller types.UID) []*corev1.Pod {
	return controlledBy[*corev1.Pod](w.pods, controller)
}

func controlledBy[T metav1.Object](informer toolscache.SharedIndexInformer, controller types.UID) (found []T) {
	for _, item := range informer.GetStore().List() {
		if typed, ok := item.(T); ok && metav1.IsControlledBy(typed, &metav1.ObjectMeta{UID: controller}) {
			found = append(found, typed)
		}
	}
	return byName(found)
}

// synced waits for a new watch's first list. Without it, the first pass after a restart
// would see no pods, and report a stalled rollout as progressing.
func (u *untracked) synced(ctx context.Context, app types.NamespacedName, live *workload.Workload) (*untrackedWatch, error) {
	w, err := u.watch(app, live)
	return w, wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(context.Context) (bool, error) {
		// A list that keeps failing must not keep the app from being stopped or repaired.
		return w.replicaSets.HasSynced() && w.pods.HasSynced() || time.Since(w.started) > syncTimeout, err
	})
}

func (u *untracked) watch(app types.NamespacedName, live *workload.Workload) (*untrackedWatch, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if w := u.watches[app][live.UID]; w != nil {
		return w, nil
	}
	informer := func(api rest.Interface, resource string, kind runtime.Object) toolscache.SharedIndexInformer {
		return toolscache.NewSharedIndexInformer(toolscache.NewFilteredListWatchFromClient(api, resource, app.Namespace,
			func(options *metav1.ListOptions) {
				options.LabelSelector = metav1.FormatLabelSelector(live.Selector)
			}), kind, 0, nil)
	}
	w := &untrackedWatch{
		started:     time.Now(),
		replicaSets: informer(u.api.AppsV1().RESTClient(), "replicasets", &appsv1.ReplicaSet{}),
		pods:        informer(u.api.CoreV1().RESTClient(), "pods", &corev1.Pod{}),
	}
	if u.watches[app] == nil {
		u.watches[app] = map[types.UID]*untrackedWatch{}
	}
	u.watches[app][live.UID] = w
	return w, errors.Join(w.replicaSets.SetTransform(SlimReplicaSet), w.pods.SetTransform(SlimPod), u.start(w, app))
}

// keepOnly stops the watches of an app's other workloads.
func (u *untracked) keepOnly(app types.NamespacedName, workloads []types.UID) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for uid, w := range u.watches[app] {
		if !slices.Contains(workloads, uid) {
			w.stop()
			delete(u.watches[app], uid)
		}
	}
	if len(u.watches[app]) == 0 {
		delete(u.watches, app)
	}
}
