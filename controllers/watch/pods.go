package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

const controllerIndex = "controller"

// Pods follows the ReplicaSets and pods below an app's children, where the root
// cause of a failed rollout shows.
type Pods struct {
	cache, api client.Reader
	untracked  *untracked
}

// NewPods returns Pods that start passes of c.
func NewPods(ctx context.Context, mgr manager.Manager, c controller.Controller) (*Pods, error) {
	api, err := kubernetes.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	pods := &Pods{cache: mgr.GetCache(), api: mgr.GetAPIReader(), untracked: &untracked{api: api, watches: map[types.NamespacedName]*untrackedWatch{}}}
	for _, kind := range []client.Object{&appsv1.ReplicaSet{}, &corev1.Pod{}} {
		if err := mgr.GetFieldIndexer().IndexField(ctx, kind, controllerIndex, controllerUID); err != nil {
			return nil, fmt.Errorf("indexing %T: %w", kind, err)
		}
		if err := c.Watch(source.Kind(mgr.GetCache(), kind, handler.EnqueueRequestsFromMapFunc(pods.appAbove))); err != nil {
			return nil, fmt.Errorf("watching %T: %w", kind, err)
		}
	}
	return pods, c.Watch(pods.untracked)
}

// Forget stops following an app that is gone.
func (p *Pods) Forget(app types.NamespacedName) { p.untracked.forget(app) }

// isolatedOf stands in the index for the controller that isolated pods lack.
func isolatedOf(app string) string { return "isolated/" + app }

// Isolated returns the pods that self-healing has taken out of an app's service.
func (p *Pods) Isolated(ctx context.Context, app *appv1.AppService) ([]*corev1.Pod, error) {
	return p.podsOf(ctx, &metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name, UID: types.UID(isolatedOf(app.Name))})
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

// appAbove maps a ReplicaSet or a pod to its app, unless the Deployment between
// them has settled: then nothing below it is read, and it reports any change itself.
func (p *Pods) appAbove(ctx context.Context, owned client.Object) []reconcile.Request {
	if requests := OwnerOf(ctx, owned); requests != nil {
		return requests
	}
	deployment := &appsv1.Deployment{}
	err := p.cache.Get(ctx, types.NamespacedName{Namespace: owned.GetNamespace(), Name: workload.Above(owned)}, deployment, client.UnsafeDisableDeepCopy)
	if err != nil || !needsPods(deployment) {
		return nil
	}
	return OwnerOf(ctx, deployment)
}

// Of returns the newest pods of each child that has not settled, or whose pods are checked.
func (p *Pods) Of(ctx context.Context, app *appv1.AppService, children object.Set) (workload.Pods, error) {
	key := client.ObjectKeyFromObject(app)
	pods, watchingUntracked := workload.Pods{}, false
	for _, deployment := range object.All[*appsv1.Deployment](children) {
		if !workload.Observed(deployment) || !needsPods(deployment) && !app.Spec.SelfHealing.Enabled() {
			continue
		}
		var err error
		if _, tracked := deployment.Spec.Template.Labels[appv1.LabelTrack]; tracked {
			pods[deployment.UID], err = p.newest(ctx, deployment)
		} else {
			pods[deployment.UID], err = p.untracked.newest(key, deployment)
			watchingUntracked = true
		}
		if err != nil {
			return nil, err
		}
	}
	for _, job := range object.All[*batchv1.Job](children) {
		var err error
		if pods[job.UID], err = p.ofJob(ctx, job); err != nil {
			return nil, err
		}
	}
	if !watchingUntracked {
		p.untracked.forget(key)
	}
	return pods, nil
}

// needsPods is true of a canary too, whose pods its checks name.
func needsPods(deployment *appsv1.Deployment) bool {
	return !workload.RolledOut(deployment) || deployment.Spec.Template.Labels[appv1.LabelTrack] == appv1.TrackCanary
}

func (p *Pods) newest(ctx context.Context, deployment *appsv1.Deployment) (workload.Group, error) {
	var replicaSets appsv1.ReplicaSetList
	if err := p.listControlled(ctx, deployment, &replicaSets); err != nil {
		return workload.Group{}, err
	}
	for i := range replicaSets.Items {
		if replicaSet := &replicaSets.Items[i]; workload.IsNewest(replicaSet, deployment) {
			pods, err := p.podsOf(ctx, replicaSet)
			return workload.Group{ReplicaSet: replicaSet.Name, Pods: pods}, err
		}
	}
	return workload.Group{}, nil
}

func (p *Pods) podsOf(ctx context.Context, owner metav1.Object) ([]*corev1.Pod, error) {
	var list corev1.PodList
	if err := p.listControlled(ctx, owner, &list); err != nil {
		return nil, err
	}
	pods := make([]*corev1.Pod, len(list.Items))
	for i := range list.Items {
		pods[i] = &list.Items[i]
	}
	sortByName(pods)
	return pods, nil
}

// sortByName keeps status from naming a different pod on every pass.
func sortByName(pods []*corev1.Pod) {
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
}

func (p *Pods) listControlled(ctx context.Context, owner metav1.Object, list client.ObjectList) error {
	err := p.cache.List(ctx, list, client.InNamespace(owner.GetNamespace()),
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
