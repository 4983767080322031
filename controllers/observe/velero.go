package observe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/storage/names"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/watch"
)

// Velero restores pods and ReplicaSets first, then AppServices, and only then workloads, of
// which it skips any that exists. One that we made in between would lack what only the original
// knows: an adopted selector, the config baseline, an autoscaler's count, and other managers'
// fields in the pod template. It would replace the restored pods, or run beside them.
const (
	// maxVeleroWait ends the wait, as Velero's label stays on the app for good.
	maxVeleroWait = time.Hour
	// maxManagedFieldsWait is how long Velero gets to put managedFields back, which takes a second request.
	maxManagedFieldsWait = 30 * time.Second
)

// unrestored returns the workloads that Velero has yet to restore.
func (o *Observer) unrestored(ctx context.Context, app resolve.App, snap snapshot.Snapshot) ([]object.Ref, error) {
	restore := app.Labels[appv1.LabelVeleroRestore]
	if restore == "" || o.Now.After(app.CreationTimestamp.Add(maxVeleroWait)) {
		return nil, nil
	}
	var absent, awaited []object.Ref
	for _, p := range app.Processes {
		switch live := snap.Children[p.Workload]; {
		case live == nil:
			absent = append(absent, p.Workload)
		case ssa.NeverApplied(live, appv1.FieldManager) && o.Now.Before(live.GetCreationTimestamp().Add(maxManagedFieldsWait)):
			// Until then Velero owns every field, and adopting would remove those that are not ours.
			awaited = append(awaited, p.Workload)
		}
	}
	if len(awaited) > 0 || len(absent) == 0 {
		return awaited, nil
	}
	// One is awaited if Velero has brought back its ReplicaSets or its pods. An adopted workload's are not cached.
	var restored []*metav1.PartialObjectMetadata
	for kind, revisionLabel := range map[schema.GroupVersionKind]string{
		appsv1.SchemeGroupVersion.WithKind("ReplicaSetList"): appsv1.DefaultDeploymentUniqueLabelKey,
		corev1.SchemeGroupVersion.WithKind("PodList"):        appsv1.ControllerRevisionHashLabelKey,
	} {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind)
		found, err := watch.List[*metav1.PartialObjectMetadata](ctx, o.API, list,
			client.InNamespace(app.Namespace), client.MatchingLabels{appv1.LabelVeleroRestore: restore}, client.HasLabels{revisionLabel})
		if restored = append(restored, found...); err != nil {
			return nil, fmt.Errorf("looking for what Velero has restored: %w", err)
		}
	}
	return slices.DeleteFunc(absent, func(ref object.Ref) bool {
		return !slices.ContainsFunc(restored, func(dependent *metav1.PartialObjectMetadata) bool { return isOrphanOf(ref, dependent) })
	}), nil
}

// isOrphanOf tells by its labels and its name whether a workload made a ReplicaSet or a pod
// that has no controller. Velero removes owner references and generateName.
func isOrphanOf(workload object.Ref, dependent metav1.Object) bool {
	labels, kind, prefix := dependent.GetLabels(), "Deployment", workload.Name+"-"
	switch {
	case labels[appsv1.StatefulSetPodNameLabel] != "":
		kind = "StatefulSet"
	case labels[appsv1.ControllerRevisionHashLabelKey] != "":
		kind, prefix = "DaemonSet", prefix[:min(len(prefix), names.MaxGeneratedNameLength)]
	}
	suffix, found := strings.CutPrefix(dependent.GetName(), prefix)
	return kind == workload.Kind && found && !strings.Contains(suffix, "-") && metav1.GetControllerOfNoCopy(dependent) == nil
}
