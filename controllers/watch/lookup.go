package watch

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/workload"
)

// RefusalDelay is how long a Job or a workload may lack pods before we ask why.
const RefusalDelay = 5 * time.Second

// Lookup finds what is below one app's children, for one pass. It goes on after a read has failed, and Err then has the first cause.
type Lookup struct {
	Err error

	pods *Pods
	ctx  context.Context
	app  *appv1.AppService
}

// For returns a Lookup for an app.
func (p *Pods) For(ctx context.Context, app *appv1.AppService) *Lookup {
	return &Lookup{pods: p, ctx: ctx, app: app}
}

// list asks the API server for objects of the app's namespace.
func list[T client.Object](l *Lookup, into client.ObjectList, options ...client.ListOption) []T {
	found, err := List[T](l.ctx, l.pods.api, into, append(options, client.InNamespace(l.app.Namespace))...)
	l.Err = cmp.Or(l.Err, err)
	return byName(found)
}

// byName has status name the same object on every pass.
func byName[T metav1.Object](all []T) []T {
	slices.SortFunc(all, func(a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return all
}

// ReplicaSets implements workload.Dependents.
func (l *Lookup) ReplicaSets(controller types.UID) []*appsv1.ReplicaSet {
	return find[*appsv1.ReplicaSet](l.pods.stores, "ReplicaSet", byController, l.app.Namespace, string(controller))
}

// Pods implements workload.Dependents.
func (l *Lookup) Pods(controller types.UID) []*corev1.Pod {
	return find[*corev1.Pod](l.pods.stores, "Pod", byController, l.app.Namespace, string(controller))
}

// Isolated returns the pods that self-healing has taken out of service.
func (l *Lookup) Isolated() []*corev1.Pod { return l.Pods(types.UID(isolatedOf(l.app.Name))) }

// Of returns the pods of each Job, and of each workload that is not rolled out or whose pods are checked.
// Of any other workload it returns only the terminating pods, which its own status leaves out.
func (l *Lookup) Of(children object.Set) workload.Pods {
	key, spec := client.ObjectKeyFromObject(l.app), &l.app.Spec
	pods, untracked := workload.Pods{}, []types.UID{}
	for _, w := range workload.All(children) {
		// A Service selects adopted pods by a label that only the pods have.
		selectedByRevision := w.Track() == "" && (spec.HasPreview() || spec.Verify() != nil)
		switch {
		case w.Selector == nil, ownership.Applied(w.Object, appv1.FieldManager, "") == nil:
			// Someone's copy of a workload has our label too, but we never applied it.
		case !needsPods(w) && !selectedByRevision && !spec.SelfHealing.Enabled() && children[workload.CanaryOf(l.app)] == nil:
			if terminating := slices.DeleteFunc(w.Pods(l).All(), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil }); len(terminating) > 0 {
				pods[w.UID] = workload.Group{Older: terminating}
			}
		case w.Track() != "":
			pods[w.UID] = l.withRefusal(w, w.Pods(l))
		default:
			own, err := l.pods.untracked.synced(l.ctx, key, w)
			untracked, l.Err = append(untracked, w.UID), cmp.Or(l.Err, err)
			pods[w.UID] = l.withRefusal(w, w.Pods(own))
		}
	}
	l.pods.untracked.keepOnly(key, untracked)
	for _, job := range object.All[*batchv1.Job](children) {
		pods[job.UID] = l.OfJob(job)
	}
	for _, group := range pods {
		l.explainSlowStart(group.Pods)
	}
	return pods
}

// needsPods is true of a canary too, whose pods its checks name.
func needsPods(w *workload.Workload) bool { return !w.RolledOut || w.IsCanary() }

// Jobs returns all that have the app's label. Those of its CronJobs are not its own children.
func (l *Lookup) Jobs() []*batchv1.Job {
	return find[*batchv1.Job](l.pods.stores, "Job", byApp, l.app.Namespace, l.app.Name)
}

// TaskPods returns the pods of the app's tasks, whether or not their Jobs still exist.
func (l *Lookup) TaskPods() []*corev1.Pod {
	return find[*corev1.Pod](l.pods.stores, "Pod", byTaskOf, l.app.Namespace, l.app.Name)
}

// PodsPastCache asks the API server for the whole of the pods that any of some selectors choose.
func (l *Lookup) PodsPastCache(selectors []map[string]string) (pods []*corev1.Pod) {
	for _, selector := range selectors {
		pods = append(pods, list[*corev1.Pod](l, &corev1.PodList{}, client.MatchingLabels(selector))...)
	}
	return pods
}

// RestoresPastCache asks the API server for the app's restore Jobs.
func (l *Lookup) RestoresPastCache() []*batchv1.Job {
	return list[*batchv1.Job](l, &batchv1.JobList{}, client.MatchingLabels{appv1.LabelName: l.app.Name, appv1.LabelTask: appv1.TaskRestore})
}

// List returns the items of a list that it reads.
func List[T client.Object](ctx context.Context, from client.Reader, into client.ObjectList, options ...client.ListOption) (items []T, _ error) {
	if err := from.List(ctx, into, options...); err != nil {
		return nil, fmt.Errorf("reading a %s: %w", reflect.TypeOf(into).Elem().Name(), err)
	}
	err := meta.EachListItem(into, func(item runtime.Object) error {
		typed, _ := item.(T)
		items = append(items, typed)
		return nil
	})
	return items, err
}
