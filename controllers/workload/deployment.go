package workload

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

type deploymentDriver struct{}

func (deploymentDriver) Kind() schema.GroupVersionKind {
	return appsv1.SchemeGroupVersion.WithKind("Deployment")
}

func (deploymentDriver) Render(d Desired) object.Config {
	spec := appsv1ac.DeploymentSpec().WithSelector(d.LabelSelector).WithTemplate(d.Template).WithStrategy(deploymentStrategy(d.Process))
	spec.Replicas = d.replicas()
	if d.gated() {
		spec.WithPaused(true)
	}
	spec.MinReadySeconds = d.Rollout.MinReadySeconds
	spec.ProgressDeadlineSeconds = d.Rollout.ProgressDeadlineSeconds
	spec.RevisionHistoryLimit = d.Rollout.RevisionHistoryLimit
	return appsv1ac.Deployment(d.Workload.Name, d.Namespace).WithSpec(spec)
}

func (deploymentDriver) Parts(rendered object.Config) Parts {
	deployment, _ := rendered.(*appsv1ac.DeploymentApplyConfiguration)
	return Parts{Selector: deployment.Spec.Selector, Template: deployment.Spec.Template, Replicas: &deployment.Spec.Replicas}
}

func deploymentStrategy(p resolve.Process) *appsv1ac.DeploymentStrategyApplyConfiguration {
	chosen := ptr.Deref(p.Rollout.Strategy, appsv1.DeploymentStrategy{})
	rolling := ptr.Deref(chosen.RollingUpdate, appsv1.RollingUpdateDeployment{})
	unset := chosen.Type == "" && rolling == appsv1.RollingUpdateDeployment{}

	if unset && p.Defaults != appv1.DefaultsNone && slices.ContainsFunc(p.Storage, appv1.Storage.SingleNode) {
		// A new pod on another node would wait for ever for the old one's volume.
		chosen.Type = appsv1.RecreateDeploymentStrategyType
	}
	if chosen.Type == appsv1.RecreateDeploymentStrategyType {
		return appsv1ac.DeploymentStrategy().WithType(chosen.Type)
	}
	if p.ProtectsTraffic() && rolling.MaxUnavailable == nil && !isZero(rolling.MaxSurge) {
		rolling.MaxUnavailable, unset = new(intstr.FromInt32(0)), false
	}
	if unset {
		return nil
	}
	config := appsv1ac.DeploymentStrategy().WithType(appsv1.RollingUpdateDeploymentStrategyType)
	if rolling != (appsv1.RollingUpdateDeployment{}) {
		config.WithRollingUpdate(object.Convert[appsv1ac.RollingUpdateDeploymentApplyConfiguration](rolling))
	}
	return config
}

func isZero(amount *intstr.IntOrString) bool {
	scaled, err := intstr.GetScaledValueFromIntOrPercent(amount, 100, true)
	return err == nil && scaled == 0
}

func (deploymentDriver) read(live client.Object) *Workload {
	deployment, _ := live.(*appsv1.Deployment)
	if deployment == nil {
		return nil
	}
	status := deployment.Status
	w := &Workload{
		Selector: deployment.Spec.Selector, Template: &deployment.Spec.Template, Paused: deployment.Spec.Paused, MayRecreate: true,
		Wanted: Wanted(deployment), Replicas: status.Replicas, Updated: status.UpdatedReplicas, Ready: status.ReadyReplicas, Available: status.AvailableReplicas,
		Started: status.ObservedGeneration > 0, Observed: Observed(deployment), RolledOut: RolledOut(deployment),
	}
	if refusal := Condition(deployment, appsv1.DeploymentReplicaFailure); refusal.Status == corev1.ConditionTrue {
		w.Refusal = refusal.Message
	}
	// The controller gives up before it raises observedGeneration.
	if progress := Condition(deployment, appsv1.DeploymentProgressing); progress.Reason == ReplicaSetCreateError && !w.Observed {
		w.TemplateRefusal = progress.Message
	}
	if rolling := deployment.Spec.Strategy.RollingUpdate; rolling != nil {
		// Kubernetes rounds a percentage down, and takes 1 if there is no surge either.
		spare, err := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(w.Wanted), false)
		w.KeepsOldPods = err == nil && spare == 0 && !isZero(rolling.MaxSurge)
	}
	if wasComplete(deployment) {
		w.CompletedAt = Condition(deployment, appsv1.DeploymentProgressing).LastUpdateTime.Time
	}
	return w
}

func (deploymentDriver) appliedTemplate(w *Workload) *corev1ac.PodTemplateSpecApplyConfiguration {
	deployment, _ := w.Object.(*appsv1.Deployment)
	if ours, err := appsv1ac.ExtractDeployment(deployment, appv1.FieldManager); err == nil && ours.Spec != nil {
		return ours.Spec.Template
	}
	return nil
}

func (deploymentDriver) pods(w *Workload, dependents Dependents) (Group, error) {
	deployment, _ := w.Object.(*appsv1.Deployment)
	replicaSets, err := dependents.ReplicaSets(deployment)
	if err != nil {
		return Group{}, err
	}
	var group Group
	for _, replicaSet := range replicaSets {
		pods, err := dependents.Pods(replicaSet)
		if err != nil {
			return Group{}, err
		}
		if IsNewest(replicaSet, deployment) {
			group.ReplicaSet, group.Pods = replicaSet.Name, pods
		} else {
			group.Older = append(group.Older, pods...)
		}
	}
	SortByName(group.Older)
	return group, nil
}

func (deploymentDriver) deadline(w *Workload, pods Group) time.Time {
	deployment, _ := w.Object.(*appsv1.Deployment)
	if w.TemplateRefusal != "" {
		return lastApplied(deployment).Add(ProgressDeadline(deployment.Spec.ProgressDeadlineSeconds))
	}
	if reportsDeadline(deployment, pods) {
		return latest(time.Unix(0, 0), Condition(deployment, appsv1.DeploymentProgressing).LastTransitionTime.Time)
	}
	return OwnDeadline(deployment, pods)
}
