package class

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/merge"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/schema"
)

// MaxSize is the most bytes of a revision, as JSON. Each app's pin holds it, and during a rollout the earlier one too.
const MaxSize = 256 << 10

// Validate returns the first fault of a class that its CRD cannot find, and that would break any app.
// isClusterScoped may be nil.
func Validate(class *appv1.AppServiceClass, isClusterScoped func(runtimeschema.GroupVersionKind) bool) error {
	if revision := RevisionOf(class.Spec); len(revision.JSON)+len(revision.Extras) > MaxSize {
		return fmt.Errorf("spec: takes %d KiB, and the limit is %d: move large values into a ConfigMap", (len(revision.JSON)+len(revision.Extras)+1023)>>10, MaxSize>>10)
	}
	for _, option := range class.Spec.Options {
		if err := checkOption(option); err != nil {
			return err
		}
	}
	layers, faults := merge.Layers(sampleApp(class), &class.Spec)
	for _, layer := range layers {
		if err := resolve.ValidateQueries(layer.Path.Child("defaults").String(), layer.Spec.Rollout); err != nil {
			return errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
		}
		faults = append(faults, checkDefaults(layer.Spec, layer.Path.Child("defaults"))...)
		if layer.Process != nil {
			faults = append(faults, checkProcess(*layer.Process, layer.Path.Child("processDefaults"))...)
		}
	}
	if network := ptr.Deref(layers[0].Spec.Network, appv1.Network{}); !network.Enabled() && len(network.AllowFrom)+len(network.AllowTo) > 0 {
		faults = append(faults, field.Required(field.NewPath("spec", "defaults", "network", "profile"), "allowFrom and allowTo are exceptions to a profile: set it to Namespace or Isolated"))
	}
	for i, wave := range ptr.Deref(class.Spec.Rollout, appv1.ClassRollout{}).Waves {
		faults = append(faults, metav1validation.ValidateLabelSelector(&wave.Selector, metav1validation.LabelSelectorValidationOptions{},
			field.NewPath("spec", "rollout", "waves").Index(i).Child("selector"))...)
	}
	if len(faults) == 0 {
		faults = checkCompanions(class, layers, isClusterScoped)
	}
	if len(faults) == 0 {
		return nil
	}
	// Maps are checked in no order, and a message that varied would rewrite status without end. A
	// value with an unknown placeholder has other faults too, which do not name the cause.
	rank := func(fault *field.Error) int { return -strings.Count(fault.Detail, "placeholder") }
	return slices.MinFunc(faults, func(a, b *field.Error) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Error(), b.Error()))
	})
}

// sampleApp has every option, and values that any field would take and that no class would write itself.
func sampleApp(class *appv1.AppServiceClass) *appv1.AppService {
	app := &appv1.AppService{
		ObjectMeta: metav1.ObjectMeta{Name: "any-app", Namespace: "any-namespace"},
		Spec:       appv1.AppServiceSpec{ClassOptions: map[string]bool{}, ClassParameters: map[string]string{}},
	}
	for _, option := range class.Spec.Options {
		app.Spec.ClassOptions[option.Name] = true
	}
	for i, parameter := range class.Spec.Parameters {
		if ptr.Deref(parameter.Default, "") == "" {
			app.Spec.ClassParameters[parameter.Name] = fmt.Sprint(i + 1)
		}
	}
	return app
}

// checkOption holds an option to the schema of a class's own defaults, which the CRD has no room to repeat.
func checkOption(option appv1.ClassOption) error {
	if option.Defaults == nil && option.ProcessDefaults == nil {
		return nil
	}
	var spec map[string]any
	utilruntime.Must(utiljson.Unmarshal(object.Encode(appv1.ClassOption{Defaults: option.Defaults, ProcessDefaults: option.ProcessDefaults}), &spec))
	delete(spec, "name")
	for _, fault := range schema.Class().Admit(context.Background(), map[string]any{"metadata": map[string]any{"name": "option"}, "spec": spec}) {
		return fmt.Errorf("spec.options[%s]%s: %s", option.Name, strings.TrimPrefix(fault.Field, "spec"),
			strings.NewReplacer(fault.Field+" in body ", "", "appserviceclass.spec`", "appserviceclass.spec.defaults`").Replace(schema.Fix(fault)))
	}
	return nil
}

func checkDefaults(spec *appv1.AppServiceSpec, at *field.Path) field.ErrorList {
	pod, ingress, route := ptr.Deref(spec.Pod, appv1.Pod{}), ptr.Deref(spec.Ingress, appv1.Ingress{}), ptr.Deref(spec.Route, appv1.Route{})
	faults := slices.Concat(
		checkProcess(appv1.Process{
			ChildLabels: spec.ChildLabels, ChildAnnotations: spec.ChildAnnotations, Pod: (*appv1.ProcessPod)(spec.Pod), Resources: spec.Resources, Service: spec.Service, Port: spec.Port, Ports: spec.Ports,
		}, at),
		checkMetadata(ingress.Labels, at.Child("ingress", "labels"), ingress.Annotations, at.Child("ingress", "annotations")),
		checkMetadata(route.Labels, at.Child("route", "labels"), route.Annotations, at.Child("route", "annotations")),
	)
	refuse := func(holds bool, at *field.Path, fix string) {
		if holds {
			faults = append(faults, field.Forbidden(at, fix))
		}
	}
	if canary := ptr.Deref(spec.Rollout, appv1.Rollout{}).Canary; canary != nil && len(canary.Steps) == 0 && (canary.Header != nil || len(canary.Processes) > 0) {
		faults = append(faults, field.Required(at.Child("rollout", "canary", "steps"), "header and processes act during steps: give at least one"))
	}
	_, labelsApp := pod.Labels[appv1.LabelApp]
	refuse(labelsApp, at.Child("pod", "labels"), "the label app is each app's own name: remove it")
	for _, process := range spec.Processes {
		faults = append(faults, checkProcess(process, at.Child("processes").Key(process.Name))...)
	}
	for _, service := range spec.ExtraServices {
		faults = append(faults, checkService(service.ServiceSettings, at.Child("extraServices").Key(service.Name))...)
	}
	for _, storage := range spec.Storage {
		refuse(storage.PerPod, at.Child("storage").Key(storage.Name).Child("perPod"), "a StatefulSet's claim templates cannot change: give it in each app")
	}
	const onDelete = "OnDelete would keep the class's rollout waiting: give it in each app"
	set, daemons := ptr.Deref(spec.StatefulSet, appv1.StatefulSet{}).UpdateStrategy, ptr.Deref(spec.DaemonSet, appv1.DaemonSet{}).UpdateStrategy
	refuse(set != nil && set.Type == appsv1.OnDeleteStatefulSetStrategyType, at.Child("statefulSet", "updateStrategy"), onDelete)
	refuse(daemons != nil && daemons.Type == appsv1.OnDeleteDaemonSetStrategyType, at.Child("daemonSet", "updateStrategy"), onDelete)
	return faults
}

func checkProcess(p appv1.Process, at *field.Path) field.ErrorList {
	pod := ptr.Deref(p.Pod, appv1.ProcessPod{})
	faults := slices.Concat(
		checkMetadata(p.ChildLabels, at.Child("childLabels"), p.ChildAnnotations, at.Child("childAnnotations")),
		checkMetadata(pod.Labels, at.Child("pod", "labels"), pod.Annotations, at.Child("pod", "annotations")),
		metav1validation.ValidateLabels(pod.NodeSelector, at.Child("pod", "nodeSelector")),
		checkResources(ptr.Deref(p.Resources, corev1.ResourceRequirements{}), len(pod.ResourceClaims) > 0, at.Child("resources")),
		checkService(ptr.Deref(p.Service, appv1.Service{}).ServiceSettings, at.Child("service")),
	)
	if p.Port != nil && len(p.Ports) > 0 {
		faults = append(faults, field.Forbidden(at.Child("port"), "give port or ports, not both"))
	}
	if len(p.SelectorLabels) > 0 {
		faults = append(faults, field.Forbidden(at.Child("selectorLabels"), "a Deployment's selector cannot change: give it in each app"))
	}
	return faults
}

func checkService(service appv1.ServiceSettings, at *field.Path) field.ErrorList {
	if cmp.Or(service.Type, corev1.ServiceTypeClusterIP) != corev1.ServiceTypeClusterIP || len(service.ExternalIPs) > 0 {
		return field.ErrorList{field.Forbidden(at, "a class never exposes an app: give type and externalIPs in each app that needs them")}
	}
	return nil
}

func checkMetadata(labels map[string]string, labelsAt *field.Path, annotations map[string]string, annotationsAt *field.Path) field.ErrorList {
	faults := append(metav1validation.ValidateLabels(labels, labelsAt), apivalidation.ValidateAnnotations(annotations, annotationsAt)...)
	for at, keys := range map[*field.Path]map[string]string{labelsAt: labels, annotationsAt: annotations} {
		if resolve.HasReservedKey(keys) {
			faults = append(faults, field.Forbidden(at, resolve.ReservedKeyFault))
		}
	}
	return faults
}

func checkResources(resources corev1.ResourceRequirements, hasClaims bool, at *field.Path) (faults field.ErrorList) {
	for name, request := range resources.Requests {
		if limit, limited := resources.Limits[name]; limited && request.Cmp(limit) > 0 {
			faults = append(faults, field.Invalid(at.Child("requests", string(name)), request.String(), "is over the limit of "+limit.String()+": lower it, or raise the limit"))
		}
	}
	if len(resources.Claims) > 0 && !hasClaims {
		faults = append(faults, field.Forbidden(at.Child("claims"), "they name entries of pod.resourceClaims: add those, or remove them"))
	}
	return faults
}
