package importer

import (
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
)

// entry is an object of the input, and what has become of it.
type entry struct {
	manifest.Object
	moved   bool
	whyLeft string
}

func (e *entry) leave(format string, args ...any) { e.whyLeft = ": " + fmt.Sprintf(format, args...) }

// sharesNamespace takes an object with no namespace to be in whichever is meant.
func (e *entry) sharesNamespace(other *entry) bool {
	return e.Namespace == other.Namespace || e.Namespace == "" || other.Namespace == ""
}

type source[T any] struct {
	*entry
	typed T
}

// outline is the little that is read from workloads and autoscalers of any kind.
type outline struct {
	Spec struct {
		Template struct {
			Metadata struct {
				Labels map[string]string `json:"labels"`
			} `json:"metadata"`
		} `json:"template"`
		ScaleTargetRef autoscalingv1.CrossVersionObjectReference `json:"scaleTargetRef"`
	} `json:"spec"`
}

type input struct {
	all         []*entry
	deployments []*source[*appsv1.Deployment]
	services    []*source[*corev1.Service]
	autoscalers []*source[*autoscalingv2.HorizontalPodAutoscaler]
	budgets     []*source[*policyv1.PodDisruptionBudget]
	ingresses   []*source[*networkingv1.Ingress]
	// workloads are all that make pods, and scalers all that scale one.
	workloads, scalers []source[outline]
}

func decode(objects []manifest.Object) (*input, error) {
	in := &input{}
	var errs []error
	for _, object := range objects {
		e := &entry{Object: object}
		in.all = append(in.all, e)
		errs = append(errs, in.add(e))

		var o outline
		if kjson.UnmarshalCaseSensitivePreserveInts(e.JSON, &o) != nil {
			continue
		}
		switch e.Kind {
		case "Deployment", "StatefulSet", "DaemonSet", "ReplicationController", "Rollout":
			in.workloads = append(in.workloads, source[outline]{e, o})
		case "HorizontalPodAutoscaler", "ScaledObject":
			in.scalers = append(in.scalers, source[outline]{e, o})
		}
	}
	return in, errors.Join(errs...)
}

func (in *input) add(e *entry) error {
	switch e.APIVersion + " " + e.Kind {
	case "apps/v1 Deployment":
		return add(&in.deployments, e)
	case "extensions/v1beta1 Deployment", "apps/v1beta1 Deployment", "apps/v1beta2 Deployment":
		return fmt.Errorf("%s: apiVersion: %s is no longer served; convert it to apps/v1", e.Object, e.APIVersion)
	case "v1 Service":
		return add(&in.services, e)
	case "autoscaling/v2 HorizontalPodAutoscaler":
		return add(&in.autoscalers, e)
	case "autoscaling/v1 HorizontalPodAutoscaler":
		return in.addOldAutoscaler(e)
	case "policy/v1 PodDisruptionBudget":
		return add(&in.budgets, e)
	case "networking.k8s.io/v1 Ingress":
		return add(&in.ingresses, e)
	}
	return nil
}

func add[T any](to *[]*source[*T], e *entry) error {
	typed := new(T)
	*to = append(*to, &source[*T]{e, typed})
	return e.Decode(typed)
}

func (in *input) addOldAutoscaler(e *entry) error {
	var old autoscalingv1.HorizontalPodAutoscaler
	if err := e.Decode(&old); err != nil {
		return err
	}
	current := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: old.ObjectMeta, Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference(old.Spec.ScaleTargetRef),
		MinReplicas:    old.Spec.MinReplicas, MaxReplicas: old.Spec.MaxReplicas,
	}}
	if percent := old.Spec.TargetCPUUtilizationPercentage; percent != nil {
		current.Spec.Metrics = []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
			Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: percent},
		}}}
	}
	in.autoscalers = append(in.autoscalers, &source[*autoscalingv2.HorizontalPodAutoscaler]{e, current})
	return nil
}

// isControlled leaves an object alone if another controller owns it.
func isControlled(e *entry, object metav1.Object) bool {
	controller := metav1.GetControllerOf(object)
	if controller != nil {
		e.leave("it is controlled by %s %s", controller.Kind, controller.Name)
	}
	return controller != nil
}
