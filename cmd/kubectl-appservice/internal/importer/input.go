package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kjson "sigs.k8s.io/json"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/workload"
)

// Kinds are the built-in kinds that affect the result, so a misspelling of one is an error.
var Kinds = []schema.GroupVersionKind{
	appsv1.SchemeGroupVersion.WithKind("Deployment"),
	appsv1.SchemeGroupVersion.WithKind("StatefulSet"),
	appsv1.SchemeGroupVersion.WithKind("DaemonSet"),
	batchv1.SchemeGroupVersion.WithKind("CronJob"),
	corev1.SchemeGroupVersion.WithKind("Service"),
	autoscalingv2.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler"),
	policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"),
	networkingv1.SchemeGroupVersion.WithKind("Ingress"),
}

// entry is an input object. It records whether the object was imported and, if not, why.
type entry struct {
	manifest.Object
	// position is the object's place in the input.
	position   int
	moved      bool
	skipReason string
	// generateName is that of a hook Job.
	generateName string
}

// name also names a Job that has only the start of one.
func (e *entry) name() string { return cmp.Or(e.Name, e.generateName) }

func (e *entry) skip(format string, args ...any) { e.skipReason = ": " + fmt.Sprintf(format, args...) }

// source is an input object together with its decoded form.
type source[T any] struct {
	*entry
	typed T
}

// partialObject holds the few fields that are read from workloads and autoscalers of any kind.
type partialObject struct {
	Spec struct {
		Template    partialTemplate `json:"template"`
		JobTemplate struct {
			Spec struct {
				Template partialTemplate `json:"template"`
			} `json:"spec"`
		} `json:"jobTemplate"`
		ScaleTargetRef autoscalingv1.CrossVersionObjectReference `json:"scaleTargetRef"`
		TargetRef      autoscalingv1.CrossVersionObjectReference `json:"targetRef"`
	} `json:"spec"`
}

type partialTemplate struct {
	Metadata struct {
		Labels map[string]string `json:"labels"`
	} `json:"metadata"`
}

func (p partialObject) podLabels() labels.Set {
	if own := p.Spec.Template.Metadata.Labels; own != nil {
		return own
	}
	return p.Spec.JobTemplate.Spec.Template.Metadata.Labels
}

// input holds the decoded objects, indexed by what they refer to.
type input struct {
	Options
	all []*entry
	// movable are the workloads of the kinds that are imported.
	movable     []*source[client.Object]
	services    []*source[*corev1.Service]
	budgets     []*source[*policyv1.PodDisruptionBudget]
	autoscalers map[*entry]*source[*autoscalingv2.HorizontalPodAutoscaler]
	hookJobs    []*hookJob

	// workloads are the objects of any kind that create pods.
	workloads workloadIndex
	// scalers are the objects of any kind that scale a workload, by its kind and name.
	scalers index[partialObject]
	// verticalScalers are the VerticalPodAutoscalers, by the same.
	verticalScalers index[partialObject]
	// sharers are the workloads and hook Jobs, by image and release.
	sharers index[sharer]
	// entrances are the Ingresses and HTTPRoutes, and exposed has the Services that they lead to.
	entrances []*entrance
	exposed   index[struct{}]
	// monitors are the ServiceMonitors, and monitoredBy the labels by which they select Services.
	monitors    index[labels.Selector]
	monitoredBy sets.Set[string]
	// servicesOf and budgetsOf hold the objects that select each workload's pods, and
	// workloadsOf holds the workloads that each of those selects.
	servicesOf  map[*entry][]*source[*corev1.Service]
	budgetsOf   map[*entry][]*source[*policyv1.PodDisruptionBudget]
	workloadsOf map[*entry][]*source[partialObject]
}

func decode(objects []manifest.Object, options Options) (*input, error) {
	in := &input{
		Options: options, exposed: index[struct{}]{}, sharers: index[sharer]{}, monitors: index[labels.Selector]{}, monitoredBy: sets.New[string](),
		autoscalers: map[*entry]*source[*autoscalingv2.HorizontalPodAutoscaler]{},
		workloads:   workloadIndex{}, scalers: index[partialObject]{}, verticalScalers: index[partialObject]{},
	}
	var errs []error
	for position, object := range objects {
		e := &entry{Object: object, position: position}
		in.all = append(in.all, e)
		err := in.add(e)
		if err == nil {
			err = in.addPartial(e)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", object, err))
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	in.matchSelectors()
	in.indexSharers()
	return in, nil
}

func (in *input) add(e *entry) error {
	switch e.APIVersion + " " + e.Kind {
	case "apps/v1 Deployment", "apps/v1 StatefulSet", "apps/v1 DaemonSet", "batch/v1 CronJob":
		typed := kinds.New(e.GroupVersionKind())
		in.movable = append(in.movable, &source[client.Object]{e, typed})
		return e.Decode(typed)
	case "gateway.networking.k8s.io/v1 HTTPRoute", "gateway.networking.k8s.io/v1beta1 HTTPRoute":
		return decodeNamed(e, in.addRoute)
	case "batch/v1 Job":
		in.addJob(e)
		return nil
	case "monitoring.coreos.com/v1 ServiceMonitor":
		return in.addMonitor(e)
	case "v1 Service":
		return decodeNamed(e, func(service *source[*corev1.Service]) { in.services = append(in.services, service) })
	case "autoscaling/v2 HorizontalPodAutoscaler":
		return decodeNamed(e, func(autoscaler *source[*autoscalingv2.HorizontalPodAutoscaler]) { in.autoscalers[e] = autoscaler })
	case "autoscaling/v1 HorizontalPodAutoscaler":
		return decodeNamed(e, in.addV1Autoscaler)
	case "policy/v1 PodDisruptionBudget":
		return decodeNamed(e, func(budget *source[*policyv1.PodDisruptionBudget]) { in.budgets = append(in.budgets, budget) })
	case "networking.k8s.io/v1 Ingress":
		return decodeNamed(e, func(ingress *source[*networkingv1.Ingress]) { in.addEntrance(ingressEntrance(ingress)) })
	}
	err := e.CheckServed()
	switch {
	case err == nil:
		return e.CheckSpelling(Kinds...)
	case workload.DriverFor(e.Kind) != nil:
		return err
	}
	e.skip("%v", err)
	return nil
}

// decodeNamed decodes an object that an AppService could only adopt by name, and passes it to add.
func decodeNamed[T any](e *entry, add func(*source[*T])) error {
	typed := new(T)
	if err := e.Decode(typed); err != nil {
		return err
	}
	switch metadata, _ := any(typed).(metav1.Object); {
	case e.Name != "":
		add(&source[*T]{e, typed})
	case metadata.GetGenerateName() != "":
		e.skip("it has metadata.generateName, and only an object with a known name can be adopted")
	default:
		return manifest.ErrNoName
	}
	return nil
}

func (in *input) addPartial(e *entry) error {
	isWorkload := workload.DriverFor(e.Kind) != nil || e.Kind == "ReplicationController" || e.Kind == "Rollout"
	if !isWorkload && !slices.Contains([]string{"HorizontalPodAutoscaler", "ScaledObject", "VerticalPodAutoscaler"}, e.Kind) {
		return nil
	}
	partial := &source[partialObject]{entry: e}
	if kjson.UnmarshalCaseSensitivePreserveInts(e.JSON, &partial.typed) != nil {
		return manifest.CheckFields(e.JSON, partial.typed)
	}
	switch target := partial.typed.Spec.ScaleTargetRef; {
	case isWorkload:
		in.workloads.add(partial)
	case e.Kind == "VerticalPodAutoscaler":
		in.addVerticalScaler(partial)
	default:
		in.scalers.add(partial, cmp.Or(target.Kind, "Deployment")+"/"+target.Name)
	}
	return nil
}

func serviceBackends(ingress *networkingv1.IngressSpec) []*networkingv1.IngressServiceBackend {
	var backends []*networkingv1.IngressServiceBackend
	for _, rule := range ingress.Rules {
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			if path.Backend.Service != nil {
				backends = append(backends, path.Backend.Service)
			}
		}
	}
	return backends
}

func (in *input) addV1Autoscaler(autoscaler *source[*autoscalingv1.HorizontalPodAutoscaler]) {
	old := autoscaler.typed
	current := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: old.ObjectMeta, Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference(old.Spec.ScaleTargetRef),
		MinReplicas:    old.Spec.MinReplicas, MaxReplicas: old.Spec.MaxReplicas,
	}}
	if percent := old.Spec.TargetCPUUtilizationPercentage; percent != nil {
		current.Spec.Metrics = []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
			Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: percent},
		}}}
	}
	in.autoscalers[autoscaler.entry] = &source[*autoscalingv2.HorizontalPodAutoscaler]{autoscaler.entry, current}
}

// matchSelectors evaluates the selector of each Service and PodDisruptionBudget once.
func (in *input) matchSelectors() {
	in.servicesOf, in.workloadsOf = map[*entry][]*source[*corev1.Service]{}, map[*entry][]*source[partialObject]{}
	for _, service := range in.services {
		spec := service.typed.Spec
		if len(spec.Selector) == 0 || spec.Type == corev1.ServiceTypeExternalName {
			continue
		}
		in.workloadsOf[service.entry] = in.workloads.selectedBy(service.Namespace, labels.SelectorFromValidatedSet(spec.Selector))
		if selectsOnePod(service.typed) {
			in.workloadsOf[service.entry] = in.workloads.withPod(service.Namespace, spec.Selector)
		}
		for _, workload := range in.workloadsOf[service.entry] {
			in.servicesOf[workload.entry] = append(in.servicesOf[workload.entry], service)
		}
	}
	in.budgetsOf = map[*entry][]*source[*policyv1.PodDisruptionBudget]{}
	for _, budget := range in.budgets {
		selector, err := metav1.LabelSelectorAsSelector(budget.typed.Spec.Selector)
		if err != nil {
			budget.skip("spec.selector: %v", err)
			continue
		}
		in.workloadsOf[budget.entry] = in.workloads.selectedBy(budget.Namespace, selector)
		for _, workload := range in.workloadsOf[budget.entry] {
			in.budgetsOf[workload.entry] = append(in.budgetsOf[workload.entry], budget)
		}
	}
}

// isControlled reports whether an object has a controller reference, and records that
// as the reason for not importing it.
func isControlled(e *entry, object metav1.Object) bool {
	controller := metav1.GetControllerOf(object)
	if controller != nil {
		e.skip("it is controlled by %s %s", controller.Kind, controller.Name)
	}
	return controller != nil
}
