package render

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/release"
)

func deployments(in Input) []object.Config {
	deployment := in.deployment(in.App.Name, in.stableRevision())
	deployment.Spec.WithSelector(in.deploymentSelector()).Replicas = in.replicas()
	if in.Plan.Held {
		deployment.WithAnnotations(map[string]string{appv1.AnnotationRevision: release.NotStarted})
	}
	if baseline, current := in.configHashes(); current != "" {
		deployment.WithAnnotations(map[string]string{appv1.AnnotationConfigBaseline: baseline, appv1.AnnotationConfigHash: current})
	}
	return []object.Config{deployment}
}

func (in Input) stableRevision() release.Revision {
	held := in.Plan.Stable
	if held == nil {
		return Target(in)
	}
	// An adopted Deployment that is made anew has a new selector, which its old template must match.
	template := object.Convert[corev1ac.PodTemplateSpecApplyConfiguration](held.Template)
	return release.Revision{ID: held.ID, Template: template.WithLabels(in.deploymentSelector().MatchLabels)}
}

// Target returns the revision that the spec asks for.
func Target(in Input) release.Revision { return release.NewRevision(Template(in)) }

// deployment returns what the stable and the canary Deployment have in common.
func (in Input) deployment(name string, revision release.Revision) *appsv1ac.DeploymentApplyConfiguration {
	rollout := ptr.Deref(in.App.Spec.Rollout, appv1.Rollout{})
	spec := appsv1ac.DeploymentSpec().WithTemplate(revision.Template).WithStrategy(strategy(in.App, rollout.Strategy))
	spec.MinReadySeconds = rollout.MinReadySeconds
	spec.ProgressDeadlineSeconds = rollout.ProgressDeadlineSeconds
	spec.RevisionHistoryLimit = rollout.RevisionHistoryLimit
	return appsv1ac.Deployment(name, in.App.Namespace).
		WithAnnotations(map[string]string{appv1.AnnotationRevision: revision.ID}).WithSpec(spec)
}

func (in Input) liveDeployment() *appsv1.Deployment {
	return object.Get[*appsv1.Deployment](in.Live, in.App.Name)
}

// deploymentSelector keeps an existing Deployment's selector, which cannot change.
func (in Input) deploymentSelector() *metav1ac.LabelSelectorApplyConfiguration {
	if live := in.liveDeployment(); live != nil {
		return object.Convert[metav1ac.LabelSelectorApplyConfiguration](live.Spec.Selector)
	}
	return selecting(in.trackLabels(appv1.TrackStable))
}

// appLabels select the pods that serve the app, on any track.
func (in Input) appLabels() map[string]string {
	if len(in.App.Spec.SelectorLabels) > 0 {
		return in.App.Spec.SelectorLabels
	}
	if live := in.liveDeployment(); live != nil {
		labels := merge(live.Spec.Selector.MatchLabels)
		if delete(labels, appv1.LabelTrack); len(labels) > 0 {
			return labels
		}
	}
	return map[string]string{appv1.LabelApp: in.App.Name}
}

// replicas returns the number of pods, or nil to leave it to an autoscaler.
func (in Input) replicas() *int32 {
	spec, live := in.App.Spec, in.liveDeployment()
	start := new(ptr.Deref(spec.Replicas, 1))
	if spec.Autoscaling.Managed() {
		start = new(ptr.Deref(spec.Autoscaling.MinReplicas, 1))
	}
	switch {
	case spec.Stopped || in.Plan.Held:
		return new(int32(0))
	case !spec.Autoscaling.Enabled() || live == nil:
		return start
	}
	ours := ownership.Owns(live, appv1.FieldManager, "spec", "replicas")
	adopting := ownership.Applied(live, appv1.FieldManager, "") == nil
	switch {
	case ptr.Deref(live.Spec.Replicas, 1) == 0 && (ours || spec.Autoscaling.Managed()):
		// A HorizontalPodAutoscaler never leaves 0.
		return start
	case ours || adopting:
		// A field that its only owner drops is reset, here to 1. So repeat the
		// count until the autoscaler's first write makes the field its own.
		return live.Spec.Replicas
	default:
		return nil
	}
}

func strategy(app *appv1.AppService, given *appsv1.DeploymentStrategy) *appsv1ac.DeploymentStrategyApplyConfiguration {
	chosen := ptr.Deref(given, appsv1.DeploymentStrategy{})
	rolling := ptr.Deref(chosen.RollingUpdate, appsv1.RollingUpdateDeployment{})
	unset := chosen.Type == "" && rolling == appsv1.RollingUpdateDeployment{}

	if unset && app.Spec.Defaults != appv1.DefaultsNone && slices.ContainsFunc(app.Spec.Storage, appv1.Storage.SingleNode) {
		// A new pod on another node would wait for ever for the old one's volume.
		chosen.Type = appsv1.RecreateDeploymentStrategyType
	}
	if chosen.Type == appsv1.RecreateDeploymentStrategyType {
		return appsv1ac.DeploymentStrategy().WithType(chosen.Type)
	}
	if _, guarded := guardedPort(app); guarded && rolling.MaxUnavailable == nil && !isZero(rolling.MaxSurge) {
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
