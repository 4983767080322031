package workload

import (
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// stoppedNodeLabel is on no node. A DaemonSet has no replicas, so it is stopped by selecting this label.
const stoppedNodeLabel = "app.nebula.io/stopped"

type daemonSetDriver struct{}

func (daemonSetDriver) Kind() schema.GroupVersionKind {
	return appsv1.SchemeGroupVersion.WithKind("DaemonSet")
}

func (daemonSetDriver) Render(d Desired) object.Config {
	template := d.Template
	if d.Stopped {
		pod := *template.Spec
		pod.NodeSelector = maps.Clone(pod.NodeSelector)
		template = new(*template).WithSpec(pod.WithNodeSelector(map[string]string{stoppedNodeLabel: "true"}))
	}
	spec := appsv1ac.DaemonSetSpec().WithSelector(d.LabelSelector).WithTemplate(template)
	spec.MinReadySeconds, spec.RevisionHistoryLimit = d.Rollout.MinReadySeconds, d.Rollout.RevisionHistoryLimit
	if d.DaemonSet != nil && d.DaemonSet.UpdateStrategy != nil && *d.DaemonSet.UpdateStrategy != (appsv1.DaemonSetUpdateStrategy{}) {
		spec.WithUpdateStrategy(object.Convert[appsv1ac.DaemonSetUpdateStrategyApplyConfiguration](d.DaemonSet.UpdateStrategy))
	}
	return appsv1ac.DaemonSet(d.Workload.Name, d.Namespace).WithAnnotations(deadlineAnnotation(d)).WithSpec(spec)
}

func (daemonSetDriver) read(live client.Object) *Workload {
	set, _ := live.(*appsv1.DaemonSet)
	if set == nil {
		return nil
	}
	status := set.Status
	w := &Workload{
		Selector: set.Spec.Selector, Template: &set.Spec.Template, OnDelete: set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType,
		Wanted: status.DesiredNumberScheduled, Replicas: status.CurrentNumberScheduled + status.NumberMisscheduled,
		Updated: status.UpdatedNumberScheduled, Ready: status.NumberReady, Available: status.NumberAvailable,
		Started: status.ObservedGeneration > 0, Observed: status.ObservedGeneration >= set.Generation, RefusalIsAnEvent: true,
	}
	// A pod may stay on a node that has since been tainted NoSchedule. It is no part of a rollout.
	if _, stopped := set.Spec.Template.Spec.NodeSelector[stoppedNodeLabel]; !stopped {
		w.Replicas, w.NoNodes = status.CurrentNumberScheduled, w.Observed && w.Wanted == 0
	}
	w.RolledOut, w.Replacing = countsAgree(w, set) && !w.NoNodes, w.Updated < w.Replicas && !w.OnDelete
	return w
}

func (daemonSetDriver) appliedTemplate(w *Workload) *corev1ac.PodTemplateSpecApplyConfiguration {
	set, _ := w.Object.(*appsv1.DaemonSet)
	if ours, err := appsv1ac.ExtractDaemonSet(set, appv1.FieldManager); err == nil && ours.Spec != nil {
		return ours.Spec.Template
	}
	return nil
}

// pods finds the current template's hash, which a DaemonSet's status lacks, on a pod of the current template generation.
func (daemonSetDriver) pods(w *Workload, dependents Dependents) Group {
	pods := dependents.Pods(w.UID)
	generation := w.Object.GetAnnotations()[appsv1.DeprecatedTemplateGeneration]
	for _, pod := range pods {
		if pod.Labels["pod-template-generation"] == generation {
			return splitByRevision(pods, pod.Labels[appsv1.ControllerRevisionHashLabelKey])
		}
	}
	if w.Updated == w.Replicas {
		return Group{Pods: pods}
	}
	return Group{Older: pods}
}

func (daemonSetDriver) deadline(w *Workload, pods Group) time.Time { return untimedDeadline(w, pods) }
