package watch

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/workload"
)

const controllerIndex = "controller"

// Pods follows the ReplicaSets and pods below an app's children, where the root
// cause of a failed rollout shows.
type Pods struct {
	cache, api client.Reader
	scheme     *runtime.Scheme
	untracked  *untracked
	// events holds the Event that was last read for a pod, by the pod's UID.
	events *utilcache.LRUExpireCache
}

// NewPods returns Pods that start passes of c.
func NewPods(ctx context.Context, mgr manager.Manager, c controller.Controller) (*Pods, error) {
	api, err := kubernetes.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	pods := &Pods{cache: mgr.GetCache(), api: mgr.GetAPIReader(), scheme: mgr.GetScheme(), events: utilcache.NewLRUExpireCache(rememberedEvents)}
	pods.untracked = &untracked{api: api, watches: map[types.NamespacedName]map[types.UID]*untrackedWatch{}}
	for _, kind := range []client.Object{&appsv1.ReplicaSet{}, &corev1.Pod{}} {
		if err := mgr.GetFieldIndexer().IndexField(ctx, kind, controllerIndex, controllerUID); err != nil {
			return nil, fmt.Errorf("indexing %T: %w", kind, err)
		}
		if err := c.Watch(source.Kind(mgr.GetCache(), kind, handler.EnqueueRequestsFromMapFunc(pods.appAbove))); err != nil {
			return nil, fmt.Errorf("watching %T: %w", kind, err)
		}
	}
	if err := mgr.GetFieldIndexer().IndexField(ctx, &corev1.Pod{}, restoreIndex, restoredApp); err != nil {
		return nil, fmt.Errorf("indexing the pods of restores: %w", err)
	}
	return pods, c.Watch(pods.untracked)
}

// Forget stops following an app that is gone.
func (p *Pods) Forget(app types.NamespacedName) { p.untracked.keepOnly(app, nil) }

// isolatedOf stands in the index for the controller of isolated pods, which changes as their ReplicaSet lets go.
func isolatedOf(app string) string { return "isolated/" + app }

// Isolated returns the pods that self-healing has taken out of an app's service.
func (p *Pods) Isolated(ctx context.Context, app *appv1.AppService) ([]*corev1.Pod, error) {
	return cached{ctx, p.cache}.Pods(&metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name, UID: types.UID(isolatedOf(app.Name))})
}

func controllerUID(owned client.Object) []string {
	if labels := owned.GetLabels(); labels[appv1.LabelTrack] == appv1.TrackIsolated {
		return []string{isolatedOf(labels[appv1.LabelName])}
	}
	if owner := metav1.GetControllerOfNoCopy(owned); owner != nil {
		return []string{string(owner.UID)}
	}
	return nil
}

// appAbove maps a ReplicaSet or a pod to its app, unless the workload between them
// is rolled out: then its own status reports any change, except to a terminating pod.
func (p *Pods) appAbove(ctx context.Context, owned client.Object) []reconcile.Request {
	if requests := OwnerOf(ctx, owned); requests != nil {
		return requests
	}
	ref := workload.ControllerOf(owned)
	if job := (&batchv1.Job{}); ref.Kind == "Job" {
		// The pods of an app that is itself a CronJob do not have its name as a label, but their Jobs do.
		_ = p.cache.Get(ctx, types.NamespacedName{Namespace: owned.GetNamespace(), Name: ref.Name}, job, client.UnsafeDisableDeepCopy)
		return OwnerOf(ctx, job)
	}
	driver := workload.DriverFor(ref.Kind)
	if driver == nil {
		return nil
	}
	empty, _ := p.scheme.New(driver.Kind())
	live, _ := empty.(client.Object)
	err := p.cache.Get(ctx, types.NamespacedName{Namespace: owned.GetNamespace(), Name: ref.Name}, live, client.UnsafeDisableDeepCopy)
	if err != nil || !needsPods(workload.Of(live)) && owned.GetDeletionTimestamp() == nil {
		return nil
	}
	return OwnerOf(ctx, live)
}

// Of returns the pods of each Job, and of each workload that is not rolled out or whose pods are checked.
// Of any other workload it returns only the terminating pods.
func (p *Pods) Of(ctx context.Context, app *appv1.AppService, children object.Set) (workload.Pods, error) {
	key := client.ObjectKeyFromObject(app)
	pods, untracked := workload.Pods{}, []types.UID{}
	for _, w := range workload.All(children) {
		// Someone's copy of a workload has our label too, but we never applied it.
		isCopy := ownership.Applied(w.Object, appv1.FieldManager, "") == nil
		if isCopy || w.Selector == nil {
			continue
		}
		// Services are pinned to adopted pods by a label that only the pods have.
		mayBePinned := w.Track() == "" && (app.Spec.BlueGreen() != nil || app.Spec.Verify() != nil)
		if !needsPods(w) && !mayBePinned && !app.Spec.SelfHealing.Enabled() && children[workload.CanaryOf(app)] == nil {
			if err := p.addTerminating(ctx, w, pods); err != nil {
				return nil, err
			}
			continue
		}
		var dependents workload.Dependents = cached{ctx, p.cache}
		var err error
		if w.Track() == "" {
			if dependents, err = p.untracked.synced(ctx, key, w); err != nil {
				return nil, err
			}
			untracked = append(untracked, w.UID)
		}
		if pods[w.UID], err = w.Pods(dependents); err != nil {
			return nil, err
		}
		if pods[w.UID], err = p.withRefusal(ctx, w, pods[w.UID]); err != nil {
			return nil, err
		}
	}
	for _, job := range object.All[*batchv1.Job](children) {
		var err error
		if pods[job.UID], err = p.ofJob(ctx, job); err != nil {
			return nil, err
		}
	}
	p.untracked.keepOnly(key, untracked)
	for _, group := range pods {
		p.explainSlowStart(ctx, group.Pods)
	}
	return pods, nil
}

// addTerminating finds the pods that a workload's own status leaves out.
func (p *Pods) addTerminating(ctx context.Context, w *workload.Workload, pods workload.Pods) error {
	group, err := w.Pods(cached{ctx, p.cache})
	terminating := slices.DeleteFunc(slices.Concat(group.Pods, group.Older), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil })
	if len(terminating) > 0 {
		pods[w.UID] = workload.Group{Older: terminating}
	}
	return err
}

// needsPods is true of a canary too, whose pods its checks name.
func needsPods(w *workload.Workload) bool { return !w.RolledOut || w.Track() == appv1.TrackCanary }

// cached implements workload.Dependents with the shared cache, for one pass.
type cached struct {
	ctx   context.Context
	cache client.Reader
}

func (c cached) ReplicaSets(controller metav1.Object) ([]*appsv1.ReplicaSet, error) {
	var list appsv1.ReplicaSetList
	err := c.list(controller, &list)
	return pointersTo(list.Items), err
}

func (c cached) Pods(controller metav1.Object) ([]*corev1.Pod, error) {
	var list corev1.PodList
	err := c.list(controller, &list)
	pods := pointersTo(list.Items)
	workload.SortByName(pods)
	return pods, err
}

func pointersTo[T any](items []T) []*T {
	pointers := make([]*T, len(items))
	for i := range items {
		pointers[i] = &items[i]
	}
	return pointers
}

func (c cached) list(owner metav1.Object, list client.ObjectList) error {
	err := c.cache.List(c.ctx, list, client.InNamespace(owner.GetNamespace()),
		client.MatchingFields{controllerIndex: string(owner.GetUID())}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return fmt.Errorf("listing what %s controls: %w", owner.GetName(), err)
	}
	return nil
}

// OwnerOf maps a child to its app.
func OwnerOf(_ context.Context, child client.Object) []reconcile.Request {
	name, labelled := child.GetLabels()[appv1.LabelName]
	if !labelled {
		return nil
	}
	return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: child.GetNamespace(), Name: name}}}
}
