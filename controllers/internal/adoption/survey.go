package adoption

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/watch"
	"nebula.io/appservice-operator/controllers/workload"
)

const (
	defaultAccount = "default"
	// pageSize bounds how many whole objects are in memory at once.
	pageSize = 250
)

// pods describes a pod, or all that a template makes.
type pods struct {
	// of is the workload that makes them, or the pod itself if it has none.
	of     object.Ref
	labels labels.Set
	// uses are their ServiceAccount, claims and ConfigMaps.
	uses []object.Ref
}

// survey divides the namespace's pods into the app's and the rest. Templates count too,
// since a workload that has no pod now may have one later.
type survey struct {
	own, others []pods
	// isOwn has an entry for each workload and Job.
	isOwn map[object.Ref]bool
}

func (c *Checker) survey(ctx context.Context) (*survey, error) {
	if c.surveyed != nil {
		return c.surveyed, nil
	}
	found := &survey{isOwn: map[object.Ref]bool{}}
	// Controllers come before what they control. Any other kind of workload shows through its pods.
	for _, empty := range []client.ObjectList{
		&appsv1.DeploymentList{}, &appsv1.StatefulSetList{}, &appsv1.DaemonSetList{}, &batchv1.CronJobList{}, &batchv1.JobList{}, &corev1.PodList{},
	} {
		for next, more := "", true; more; more = next != "" {
			page, _ := empty.DeepCopyObject().(client.ObjectList)
			items, err := watch.List[client.Object](ctx, c.API, page, client.InNamespace(c.App.Namespace), client.Limit(pageSize), client.Continue(next))
			if next = page.GetContinue(); err != nil {
				return nil, fmt.Errorf("looking for other pods that it serves: %w", err)
			}
			for _, live := range items {
				c.add(found, live)
			}
		}
	}
	for _, p := range c.App.Processes {
		// A dry run creates no workload, and must reach the same answer as a real pass.
		if _, exists := found.isOwn[p.Workload]; !exists {
			found.own = append(found.own, pods{of: p.Workload, labels: labels.Merge(p.Pod.Labels, p.Selector)})
		}
	}
	c.surveyed = found
	return found, nil
}

func (c *Checker) add(found *survey, live client.Object) {
	template := templateOf(live)
	if template == nil {
		return
	}
	ref, controller := object.LiveRef(live), workload.ControllerOf(live)
	described := pods{of: ref, labels: template.Labels, uses: usedBy(&template.Spec)}
	_, taken := live.GetLabels()[appv1.LabelName]
	free := !taken && controller == object.Ref{}
	own := c.isLabelled(live) || found.isOwn[controller] || metav1.IsControlledBy(live, c.App) ||
		free && (c.isWorkload(ref) || c.isTask(ref) && found.mountsOnlyOwnClaims(described))

	if _, isPod := live.(*corev1.Pod); isPod {
		described.of = cmp.Or(controller, ref)
	} else {
		found.isOwn[ref] = own
	}
	if !own {
		found.others = append(found.others, described)
		return
	}
	// A workload that is held back names what it waits for, which does not make that its own.
	if w := workload.Of(live); w != nil && w.Revision() == workload.NotStarted {
		described.uses = nil
	}
	found.own = append(found.own, described)
}

func (c *Checker) isLabelled(live client.Object) bool {
	return live.GetLabels()[appv1.LabelName] == c.App.Name
}

// mountsOnlyOwnClaims reports whether pods mount some of the app's claims, and no others.
func (s *survey) mountsOnlyOwnClaims(task pods) bool {
	claims := slices.DeleteFunc(slices.Clone(task.uses), func(ref object.Ref) bool { return ref.Kind != "PersistentVolumeClaim" })
	for _, claim := range claims {
		if !slices.ContainsFunc(s.own, func(p pods) bool { return slices.Contains(p.uses, claim) }) {
			return false
		}
	}
	return len(claims) > 0
}

// templateOf returns nil for a Job or a pod that has ended.
func templateOf(live client.Object) *corev1.PodTemplateSpec {
	switch live := live.(type) {
	case *appsv1.Deployment:
		return &live.Spec.Template
	case *appsv1.StatefulSet:
		return &live.Spec.Template
	case *appsv1.DaemonSet:
		return &live.Spec.Template
	case *batchv1.CronJob:
		return &live.Spec.JobTemplate.Spec.Template
	case *batchv1.Job:
		if workload.JobEnd(live) == nil {
			return &live.Spec.Template
		}
	case *corev1.Pod:
		if workload.IsActive(live) {
			return &corev1.PodTemplateSpec{ObjectMeta: live.ObjectMeta, Spec: live.Spec}
		}
	}
	return nil
}

func usedBy(pod *corev1.PodSpec) []object.Ref {
	refs := append(revision.AllRefs(pod).Sorted(), object.Ref{Kind: "ServiceAccount", Name: cmp.Or(pod.ServiceAccountName, defaultAccount)})
	for _, volume := range pod.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			refs = append(refs, object.Ref{Kind: "PersistentVolumeClaim", Name: claim.ClaimName})
		}
	}
	return refs
}
