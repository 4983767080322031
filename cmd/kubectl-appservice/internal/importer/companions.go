package importer

import (
	"context"
	"maps"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/object"
)

// A companion is a workload's autoscaler or PodDisruptionBudget.
// It is imported only if the AppService would render it unchanged. Otherwise it is left
// alone, and keeps working.

// mayAdopt makes the checks that need no rendering, so that a companion that many
// workloads share costs little for each.
func (c *conversion) mayAdopt(e *entry, companion metav1.Object) bool {
	return e.skipReason == "" && !isControlled(e, companion) && !c.isShared(e)
}

// tryCompanion accepts candidate as the new AppService if it renders the companion
// unchanged. from is the source object, got is the rendered one, and differing lists the
// paths at which their specs differ.
func (c *conversion) tryCompanion(ctx context.Context, e *entry, from, got metav1.Object, candidate *appv1.AppService, differing []string) bool {
	remarks := len(c.remarks)
	ownLabels, annotations := c.userMetadata(e, from)
	if c.makeRoom(e, got, candidate, without(ownLabels, got.GetLabels()), without(annotations, got.GetAnnotations())) != nil {
		differing = append(differing, "metadata.annotations")
	}
	_, refused := schema.Admit(ctx, object.Encode(candidate))
	switch {
	case len(differing) > 0:
		e.skip("an AppService cannot express its %s", strings.Join(differing, ", "))
	case refused != nil:
		e.skip("%v", refused)
	default:
		c.app, c.moved = candidate, append(c.moved, e)
		return true
	}
	c.remarks = c.remarks[:remarks]
	return false
}

// makeRoom deals with the metadata of an autoscaler or a budget, which has no fields of its own
// in the spec. It returns the annotations that still do not fit.
func (c *conversion) makeRoom(e *entry, got metav1.Object, candidate *appv1.AppService, ownLabels, annotations map[string]string) map[string]string {
	// Nothing selects these two kinds by label, while in childLabels the labels would reach the Services.
	if ownLabels != nil {
		c.remark("%s: left out the labels that its workload lacks: %s", e.Object, strings.Join(slices.Sorted(maps.Keys(ownLabels)), ", "))
	}
	for key := range annotations {
		if _, taken := got.GetAnnotations()[key]; taken {
			return annotations
		}
	}
	candidate.Spec.ChildAnnotations = merged(candidate.Spec.ChildAnnotations, annotations)
	return nil
}

// ownName returns a companion's name, unless that is the default.
func (c *conversion) ownName(e *entry) string {
	if e.Name == c.workload.Name {
		return ""
	}
	return e.Name
}

func (c *conversion) convertAutoscaler(ctx context.Context) {
	scalers := c.scalers.find(c.workload.Namespace, c.workload.Kind+"/"+c.workload.Name)
	for _, scaler := range scalers {
		autoscaler := c.autoscalers[scaler.entry]
		if len(scalers) > 1 {
			scaler.skip("%s has several autoscalers", c.workload.Name)
		}
		imported := autoscaler != nil && c.mayAdopt(autoscaler.entry, autoscaler.typed) && c.tryAutoscaler(ctx, autoscaler)
		if !imported && c.app.Spec.Autoscaling == nil {
			// The scaler owns the replica count, so 0 replicas does not mean that the app
			// is stopped.
			c.app.Spec.Autoscaling, c.app.Spec.Stopped = &appv1.Autoscaling{External: true}, false
			c.remark("%s scales %s, so the AppService has autoscaling.external", scaler.Object, c.workload.Name)
		}
	}
}

func (c *conversion) tryAutoscaler(ctx context.Context, autoscaler *source[*autoscalingv2.HorizontalPodAutoscaler]) bool {
	from, candidate := autoscaler.typed.Spec, c.app.DeepCopy()
	undefaultAutoscaler(&from)
	to := &appv1.Autoscaling{Name: c.ownName(autoscaler.entry), MinReplicas: from.MinReplicas, MaxReplicas: from.MaxReplicas, Behavior: from.Behavior, Metrics: from.Metrics}
	for _, short := range []struct {
		resource corev1.ResourceName
		target   **int32
	}{{corev1.ResourceCPU, &to.TargetCPUUtilization}, {corev1.ResourceMemory, &to.TargetMemoryUtilization}} {
		if len(to.Metrics) > 0 && utilizationOf(to.Metrics[0], short.resource) != nil {
			*short.target, to.Metrics = utilizationOf(to.Metrics[0], short.resource), to.Metrics[1:]
		}
	}
	candidate.Spec.Autoscaling, candidate.Spec.Replicas = to, nil
	got := rendered[autoscalingv2.HorizontalPodAutoscaler](c, candidate, autoscaler.Name)
	undefaultAutoscaler(&got.Spec)
	return c.tryCompanion(ctx, autoscaler.entry, autoscaler.typed, got, candidate, differences("spec", from, got.Spec))
}

func utilizationOf(metric autoscalingv2.MetricSpec, resource corev1.ResourceName) *int32 {
	if metric.Resource == nil || metric.Resource.Name != resource {
		return nil
	}
	return metric.Resource.Target.AverageUtilization
}

func (c *conversion) convertBudget(ctx context.Context) {
	for _, budget := range c.budgetsOf[c.workload.entry] {
		if !c.mayAdopt(budget.entry, budget.typed) {
			continue
		}
		if c.app.Spec.DisruptionBudget != nil {
			budget.skip("%s has another budget", c.workload.Name)
			continue
		}
		from, candidate := budget.typed.Spec, c.app.DeepCopy()
		candidate.Spec.DisruptionBudget = &appv1.DisruptionBudget{Name: c.ownName(budget.entry), MaxUnavailable: from.MaxUnavailable, MinAvailable: from.MinAvailable}
		got := rendered[policyv1.PodDisruptionBudget](c, candidate, budget.Name)
		gainsPolicy := from.UnhealthyPodEvictionPolicy == nil
		if gainsPolicy {
			got.Spec.UnhealthyPodEvictionPolicy = nil
		}
		reselects := len(differences("", from.Selector, got.Spec.Selector)) > 0 && c.isEquivalent(from.Selector)
		if reselects {
			from.Selector = got.Spec.Selector
		}
		if !c.tryCompanion(ctx, budget.entry, budget.typed, got, candidate, differences("spec", from, got.Spec)) {
			continue
		}
		if reselects {
			c.remarkOnce("Budgets that get their workload's selector, which selects the same pods", budget.Name)
		}
		if gainsPolicy {
			c.remarkOnce("Budgets that gain unhealthyPodEvictionPolicy: AlwaysAllow, so that crashing pods block no drain", budget.Name)
		}
	}
}

// isEquivalent reports whether the workload's selector can stand in for one that selects only
// this workload today. One that matches pods with no labels is meant for others too.
func (c *conversion) isEquivalent(given *metav1.LabelSelector) bool {
	selector, err := metav1.LabelSelectorAsSelector(given)
	return err == nil && !selector.Matches(labels.Set{}) && len(c.workloads.selectedBy(c.workload.Namespace, labels.SelectorFromValidatedSet(c.selector()))) == 1
}

// addVerticalScaler files a VerticalPodAutoscaler by its target.
func (in *input) addVerticalScaler(scaler *source[partialObject]) {
	target := scaler.typed.Spec.TargetRef
	in.verticalScalers.add(scaler, target.Kind+"/"+target.Name)
	// Its workload may be in another file.
	if scaler.Source != "" && target.Kind != appv1.Kind {
		scaler.skip("if its workload moves, make the AppService its targetRef, as it accepts only the topmost controller")
	}
}

// retargetVerticalScalers says what becomes of the VerticalPodAutoscalers of an app's workloads. They accept
// only the topmost controller, and the AppService leads them only to the pods of its main process.
func (c *conversion) retargetVerticalScalers() {
	for _, process := range c.parts() {
		w := process.workload
		for _, scaler := range c.verticalScalers.find(w.Namespace, w.Kind+"/"+w.Name) {
			if process == c && w.Kind != "CronJob" {
				scaler.skip("it accepts only the topmost controller, so once %s has moved, give it targetRef: {apiVersion: %s, kind: %s, name: %s}",
					w.Name, appv1.SchemeGroupVersion, appv1.Kind, c.app.Name)
			} else {
				scaler.skip("it stops working once %s has moved, as it cannot size a CronJob or a further process of an AppService; "+
					"write its recommendation into resources, or leave %[1]s out of the import", w.Name)
			}
		}
	}
}
