// Package status works out an AppService's status from what a pass observed. It
// is pure: no client, and the time is passed in.
package status

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/workload"
)

// MaxMessage is the most bytes in a message; an Event may hold no more.
const MaxMessage = 1024

// Observation is what a pass saw and did.
type Observation struct {
	App *appv1.AppService
	// Children are the live children, as the pass's applies left them.
	Children object.Set
	// Pods are the newest pods of the children that have not settled.
	Pods workload.Pods
	// Plan is the release's, if the pass came that far.
	Plan release.Plan
	// Farewell names the preDelete Job that a deletion waits for.
	Farewell string
	// Healing is what self-healing found, if the pass came that far.
	Healing *appv1.SelfHealingStatus
	// BackupJobs are the Jobs of the app's CronJobs.
	BackupJobs []*batchv1.Job
	// MissingConfig are the required ConfigMaps and Secrets that do not exist.
	MissingConfig []object.Ref
	// Failure says why the pass could not write every child, or is nil.
	Failure *Cause
	Now     time.Time
}

// Cause says why an app is not ready.
type Cause struct {
	Phase   appv1.Phase
	Reason  string
	Message string
	// Stalled is set when waiting will not help.
	Stalled bool
}

// Compute returns the app's whole status.
func Compute(o Observation) *appv1ac.AppServiceStatusApplyConfiguration {
	cause := rootCause(o)
	ready := cause.Phase == appv1.PhaseReady
	atRest := ready || cause.Phase == appv1.PhasePaused || cause.Phase == appv1.PhaseStopped

	status := appv1ac.AppServiceStatus().
		WithObservedGeneration(o.App.Generation).
		WithPhase(cause.Phase).
		WithMessage(Truncate(cause.Message)).
		WithConditions(
			o.condition(appv1.ConditionReady, ready, cause.Reason, cause.Message),
			o.available(),
			o.flag(appv1.ConditionReconciling, !atRest && !cause.Stalled, cause),
			o.flag(appv1.ConditionStalled, cause.Stalled, cause),
		)
	o.addReplicas(status)
	status.WithRelease(o.release()).WithAutoscaling(o.autoscaling()).WithStorage(o.storage()...).
		WithVerticalAutoscaling(o.verticalAutoscaling()).WithSelfHealing(o.selfHealing()).WithBackup(o.backup())
	if image := o.currentImage(); image != "" {
		status.WithCurrentImage(image)
	}
	if url := o.url(); url != "" {
		status.WithURL(url)
	}
	return status
}

func (o Observation) deployment() *appsv1.Deployment {
	return object.Get[*appsv1.Deployment](o.Children, o.App.Name)
}

func (o Observation) addReplicas(status *appv1ac.AppServiceStatusApplyConfiguration) {
	var have appsv1.DeploymentStatus
	want := ptr.Deref(o.App.Spec.Replicas, 1)
	if deployment := o.deployment(); deployment != nil {
		have, want = deployment.Status, workload.Wanted(deployment)
		status.WithSelector(metav1.FormatLabelSelector(deployment.Spec.Selector))
	}
	status.WithReplicas(have.Replicas).
		WithReadyReplicas(have.ReadyReplicas).
		WithAvailableReplicas(have.AvailableReplicas).
		WithUpdatedReplicas(have.UpdatedReplicas).
		WithReplicaSummary(fmt.Sprintf("%d/%d", have.ReadyReplicas, want))
}

func (o Observation) currentImage() string {
	if deployment := o.deployment(); deployment != nil && workload.RolledOut(deployment) && workload.Wanted(deployment) > 0 {
		for _, container := range deployment.Spec.Template.Spec.Containers {
			if container.Name == o.App.MainContainerName() {
				return container.Image
			}
		}
	}
	return o.App.Status.CurrentImage
}

// available counts pods. The Deployment's own Available condition will not do:
// with maxUnavailable 0 it is False whenever one pod of many is missing.
func (o Observation) available() *metav1ac.ConditionApplyConfiguration {
	serves := func(deployment *appsv1.Deployment) bool { return deployment.Status.AvailableReplicas > 0 }
	if slices.ContainsFunc(object.All[*appsv1.Deployment](o.Children), serves) {
		return o.condition(appv1.ConditionAvailable, true, appv1.ReasonDeploymentAvailable, "At least one pod is available")
	}
	return o.condition(appv1.ConditionAvailable, false, appv1.ReasonDeploymentUnavailable, "No pod is available")
}

// flag returns a condition that has something to say only when True.
func (o Observation) flag(conditionType string, holds bool, cause Cause) *metav1ac.ConditionApplyConfiguration {
	if !holds {
		cause.Message = ""
	}
	return o.condition(conditionType, holds, cause.Reason, cause.Message)
}

func (o Observation) condition(conditionType string, holds bool, reason, message string) *metav1ac.ConditionApplyConfiguration {
	value := metav1.ConditionFalse
	if holds {
		value = metav1.ConditionTrue
	}
	// A fresh time on every pass would make every pass a write.
	since := metav1.NewTime(o.Now)
	if old := meta.FindStatusCondition(o.App.Status.Conditions, conditionType); old != nil && old.Status == value {
		since = old.LastTransitionTime
	}
	return metav1ac.Condition().
		WithType(conditionType).
		WithStatus(value).
		WithReason(reason).
		WithMessage(Truncate(message)).
		WithObservedGeneration(o.App.Generation).
		WithLastTransitionTime(since)
}

// Truncate cuts a message to MaxMessage bytes, between characters.
func Truncate(message string) string {
	const ellipsis = "..."
	if len(message) <= MaxMessage {
		return message
	}
	end := MaxMessage - len(ellipsis)
	for !utf8.RuneStart(message[end]) {
		end--
	}
	return message[:end] + ellipsis
}
