package workload

import (
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	spec := appsv1ac.DeploymentSpec().WithSelector(d.LabelSelector).WithTemplate(d.gatedTemplate()).WithStrategy(deploymentStrategy(d.Process))
	spec.Replicas = d.replicas()
	if d.gated() {
		spec.WithPaused(true)
	}
	spec.MinReadySeconds = d.Rollout.MinReadySeconds
	spec.ProgressDeadlineSeconds = d.Rollout.ProgressDeadlineSeconds
	spec.RevisionHistoryLimit = d.Rollout.RevisionHistoryLimit
	deployment := appsv1ac.Deployment(d.Workload.Name, d.Namespace).WithSpec(spec)
	if d.KeepOldPods {
		keepOldPods(deployment)
	}
	return deployment
}

// keepOldPods uses that a rolling update stops old pods only as new ones turn available, and that Kubernetes gives
// minReadySeconds to the newest ReplicaSet alone. Should the operator die, the rollout goes on at the deadline.
func keepOldPods(deployment *appsv1ac.DeploymentApplyConfiguration) {
	spec := deployment.WithAnnotations(map[string]string{appv1.AnnotationKeepsOldPods: "true"}).Spec
	spec.WithMinReadySeconds(int32(ProgressDeadline(spec.ProgressDeadlineSeconds).Seconds()) - 1).
		WithStrategy(appsv1ac.DeploymentStrategy().WithType(appsv1.RollingUpdateDeploymentStrategyType).
			WithRollingUpdate(appsv1ac.RollingUpdateDeployment().WithMaxSurge(intstr.FromString("100%")).WithMaxUnavailable(intstr.FromInt32(0))))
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

// StopsOldPodsFirst reports whether a process's rollout may give up an old pod, or a run, before a new one is available.
func StopsOldPodsFirst(p resolve.Process) bool {
	strategy := deploymentStrategy(p)
	return p.Workload.Kind != "Deployment" || strategy == nil || strategy.RollingUpdate == nil || !isZero(strategy.RollingUpdate.MaxUnavailable)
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
		Wanted: ptr.Deref(deployment.Spec.Replicas, 1), Replicas: status.Replicas, Updated: status.UpdatedReplicas, Ready: status.ReadyReplicas, Available: status.AvailableReplicas,
		Started: status.ObservedGeneration > 0, Observed: status.ObservedGeneration >= deployment.Generation,
	}
	// The controller gives up before it raises observedGeneration, and leaves its counts as they were.
	progress := Condition(deployment, appsv1.DeploymentProgressing)
	switch refused := progress.Reason == ReplicaSetCreateError; {
	case refused && w.Wanted == 0 && IsGated(&w.Template.Spec):
		// It has scaled down by then.
		w.Replicas, w.Updated, w.Ready, w.Available, w.Observed = 0, 0, 0, 0, true
	case refused && !w.Observed:
		w.TemplateRefusal = progress.Message
	}
	w.RolledOut, w.GaveUp = countsAgree(w, deployment), progress.Reason == "ProgressDeadlineExceeded"
	if w.AwaitsSwitch = deployment.Annotations[appv1.AnnotationKeepsOldPods] != ""; w.AwaitsSwitch {
		w.Available = w.Ready
	}
	if refusal := Condition(deployment, appsv1.DeploymentReplicaFailure); refusal.Status == corev1.ConditionTrue {
		w.Refusal = refusal.Message
	}
	if rolling := deployment.Spec.Strategy.RollingUpdate; rolling != nil {
		// Kubernetes rounds a percentage down, and takes 1 if there is no surge either.
		spare, err := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(w.Wanted), false)
		w.KeepsOldPods, w.MinAvailable = err == nil && spare == 0 && !isZero(rolling.MaxSurge), max(1, w.Wanted-int32(spare))
	}
	if w.Observed && progress.Reason == "NewReplicaSetAvailable" && w.Replicas == w.Updated {
		w.CompletedAt = latest(time.Unix(0, 0), progress.LastUpdateTime.Time)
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

func (deploymentDriver) pods(w *Workload, dependents Dependents) (group Group) {
	deployment, _ := w.Object.(*appsv1.Deployment)
	for _, replicaSet := range dependents.ReplicaSets(w.UID) {
		if pods := dependents.Pods(replicaSet.UID); IsNewest(replicaSet, deployment) {
			group.ReplicaSet, group.Pods = replicaSet.Name, pods
		} else {
			group.Older = append(group.Older, pods...)
		}
	}
	return group
}

func (deploymentDriver) deadline(w *Workload, pods Group) time.Time {
	deployment, _ := w.Object.(*appsv1.Deployment)
	allowed, progress := ProgressDeadline(deployment.Spec.ProgressDeadlineSeconds), Condition(deployment, appsv1.DeploymentProgressing)
	// The condition outlives the rollout that caused it, so it counts only if it names the newest ReplicaSet, or none at all.
	isCurrent := w.Observed && (!strings.HasPrefix(progress.Message, "ReplicaSet ") || strings.Contains(progress.Message, strconv.Quote(pods.ReplicaSet)))
	refusal := Condition(deployment, appsv1.DeploymentReplicaFailure)
	switch last, waiting := lastProgress(pods.Pods); {
	case w.TemplateRefusal != "":
		return LastApplied(deployment).Add(allowed)
	case isCurrent && w.GaveUp:
		return latest(time.Unix(0, 0), progress.LastTransitionTime.Time)
	case !w.CompletedAt.IsZero() && !w.RolledOut && !w.Paused && (waiting || refusal.Status == corev1.ConditionTrue):
		// Kubernetes stops timing a Deployment that was once complete, even at no pods, until it makes a ReplicaSet
		// or has pods of two. So it misses a start from zero, and a Recreate that returns to an earlier template.
		return latest(last, refusal.LastTransitionTime.Time).Add(allowed)
	}
	return time.Time{}
}

// RevisionAnnotation ties a Deployment to its newest ReplicaSet.
const RevisionAnnotation = "deployment.kubernetes.io/revision"

// ReplicaSetCreateError is the reason of a Deployment's condition, and of its Event, when its ReplicaSet is refused.
const ReplicaSetCreateError = "ReplicaSetCreateError"

// IsNewest reports whether a ReplicaSet runs a Deployment's current template.
func IsNewest(replicaSet *appsv1.ReplicaSet, deployment *appsv1.Deployment) bool {
	return metav1.IsControlledBy(replicaSet, deployment) &&
		replicaSet.Annotations[RevisionAnnotation] == deployment.Annotations[RevisionAnnotation]
}

// Condition returns one of a Deployment's conditions, or an empty one.
func Condition(deployment *appsv1.Deployment, conditionType appsv1.DeploymentConditionType) appsv1.DeploymentCondition {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return appsv1.DeploymentCondition{}
}
