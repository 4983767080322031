package importer

import (
	"context"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/object"
)

// An autoscaler, a budget or an Ingress moves in only if the AppService would
// render it as it is. Otherwise it is left alone, and goes on working.

// tryCompanion makes candidate the app if it renders the companion unchanged.
func (c *conversion) tryCompanion(ctx context.Context, e *entry, from, got metav1.Object, candidate *appv1.AppService, differing []string) bool {
	remarks := len(c.remarks)
	ownLabels, annotations := c.ownMetadata(e, from)
	if without(ownLabels, got.GetLabels()) != nil {
		differing = append(differing, "metadata.labels")
	}
	if without(annotations, got.GetAnnotations()) != nil {
		differing = append(differing, "metadata.annotations")
	}
	_, refusal := schema.Admit(ctx, object.Encode(candidate))
	switch {
	case isControlled(e, from):
	case e.Name != c.app.Name:
		e.leave("an AppService would name it %s", c.app.Name)
	case len(differing) > 0:
		e.leave("an AppService cannot express its %s", strings.Join(differing, ", "))
	case refusal != nil:
		e.leave("%v", refusal)
	default:
		c.app, c.moved = candidate, append(c.moved, e)
		return true
	}
	c.remarks = c.remarks[:remarks]
	return false
}

func (c *conversion) convertAutoscaler(ctx context.Context) {
	for _, scaler := range c.scalers {
		target := scaler.typed.Spec.ScaleTargetRef
		if !scaler.sharesNamespace(c.deployment.entry) || target.Name != c.app.Name || target.Kind != "" && target.Kind != "Deployment" {
			continue
		}
		i := slices.IndexFunc(c.autoscalers, func(a *source[*autoscalingv2.HorizontalPodAutoscaler]) bool { return a.entry == scaler.entry })
		if (i < 0 || !c.tryAutoscaler(ctx, c.autoscalers[i])) && c.app.Spec.Autoscaling == nil {
			// The count is the scaler's, also when it is 0.
			c.app.Spec.Autoscaling, c.app.Spec.Stopped = &appv1.Autoscaling{External: true}, false
			c.remark("%s scales %s, so the AppService has autoscaling.external", scaler.Object, c.app.Name)
		}
	}
}

func (c *conversion) tryAutoscaler(ctx context.Context, autoscaler *source[*autoscalingv2.HorizontalPodAutoscaler]) bool {
	from, candidate := autoscaler.typed.Spec, c.app.DeepCopy()
	undefaultAutoscaler(&from)
	to := &appv1.Autoscaling{MinReplicas: from.MinReplicas, MaxReplicas: from.MaxReplicas, Behavior: from.Behavior, Metrics: from.Metrics}
	for _, short := range []struct {
		resource corev1.ResourceName
		target   **int32
	}{{corev1.ResourceCPU, &to.TargetCPUUtilization}, {corev1.ResourceMemory, &to.TargetMemoryUtilization}} {
		if len(to.Metrics) > 0 && utilizationOf(to.Metrics[0], short.resource) != nil {
			*short.target, to.Metrics = utilizationOf(to.Metrics[0], short.resource), to.Metrics[1:]
		}
	}
	candidate.Spec.Autoscaling, candidate.Spec.Replicas = to, nil
	got := rendered[autoscalingv2.HorizontalPodAutoscaler](c, candidate, candidate.Name)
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
	for _, budget := range c.budgets {
		from := budget.typed.Spec
		selector, err := metav1.LabelSelectorAsSelector(from.Selector)
		if err != nil || !budget.sharesNamespace(c.deployment.entry) || !selector.Matches(labels.Set(c.deployment.typed.Spec.Template.Labels)) {
			continue
		}
		candidate := c.app.DeepCopy()
		candidate.Spec.DisruptionBudget = &appv1.DisruptionBudget{MaxUnavailable: from.MaxUnavailable, MinAvailable: from.MinAvailable}
		got := rendered[policyv1.PodDisruptionBudget](c, candidate, candidate.Name)
		gainsPolicy := from.UnhealthyPodEvictionPolicy == nil
		if gainsPolicy {
			got.Spec.UnhealthyPodEvictionPolicy = nil
		}
		if c.tryCompanion(ctx, budget.entry, budget.typed, got, candidate, differences("spec", from, got.Spec)) && gainsPolicy {
			c.remark("%s gains unhealthyPodEvictionPolicy: AlwaysAllow, so that crashing pods block no drain", budget.Object)
		}
	}
}

func (c *conversion) convertIngress(ctx context.Context) {
	for _, ingress := range c.ingresses {
		from := ingress.typed.Spec.DeepCopy()
		if !ingress.sharesNamespace(c.deployment.entry) || !c.leadsHere(from) {
			continue
		}
		to := &appv1.Ingress{ClassName: ptr.Deref(from.IngressClassName, "")}
		for _, rule := range from.Rules {
			if rule.Host != "" {
				to.Hosts = append(to.Hosts, rule.Host)
			}
		}
		for _, path := range ptr.Deref(from.Rules[0].HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			to.Paths = append(to.Paths, path.Path)
		}
		if len(to.Hosts) > 0 && slices.Equal(to.Paths, []string{"/"}) {
			to.Paths = nil
		}
		if len(from.TLS) > 0 {
			to.TLSSecretName = from.TLS[0].SecretName
		}
		annotations, _ := withoutToolKeys(ingress.typed.Annotations)
		to.Annotations = without(annotations, c.app.Spec.ChildAnnotations)

		candidate := c.app.DeepCopy()
		candidate.Spec.Ingress = to
		got := rendered[networkingv1.Ingress](c, candidate, candidate.Name)
		c.tryCompanion(ctx, ingress.entry, ingress.typed, got, candidate, differences("spec", from, got.Spec))
	}
}

// leadsHere reports whether an Ingress leads to the app's main Service, and
// respells its ports as the operator would: by name where they have one.
func (c *conversion) leadsHere(ingress *networkingv1.IngressSpec) (found bool) {
	service := rendered[corev1.Service](c, c.app, c.app.ServiceName())
	for _, rule := range ingress.Rules {
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			backend := path.Backend.Service
			if backend == nil || backend.Name != service.Name {
				continue
			}
			found = true
			for _, port := range service.Spec.Ports {
				if port.Name != "" && port.Port == backend.Port.Number {
					backend.Port = networkingv1.ServiceBackendPort{Name: port.Name}
				}
			}
		}
	}
	return found
}
