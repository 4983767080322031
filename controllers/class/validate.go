package class

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// MaxDefaults is the most bytes of defaults, as JSON. Each app's pin holds them, and during a rollout the earlier ones too.
const MaxDefaults = 128 << 10

// Validate returns the first fault of a class that its CRD cannot find, and that would break any app.
func Validate(class *appv1.AppServiceClass) error {
	at, defaults := field.NewPath("spec", "defaults"), ptr.Deref(class.Spec.Defaults, appv1.ClassDefaults{})
	if size := len(object.Encode(defaults)); size > MaxDefaults {
		return fmt.Errorf("%s: takes %d KiB, and the limit is %d: move large values of env into a ConfigMap", at, size>>10, MaxDefaults>>10)
	}
	if err := resolve.ValidateQueries(at.String(), defaults.Rollout); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	if canary := ptr.Deref(defaults.Rollout, appv1.Rollout{}).Canary; canary != nil && len(canary.Steps) == 0 && (canary.Header != nil || len(canary.Processes) > 0) {
		return field.Required(at.Child("rollout", "canary", "steps"), "header and processes act during steps: give at least one")
	}
	pod, ingress, route := ptr.Deref(defaults.Pod, appv1.ClassPod{}), ptr.Deref(defaults.Ingress, appv1.ClassIngress{}), ptr.Deref(defaults.Route, appv1.ClassRoute{})
	faults := slices.Concat(
		checkMetadata(defaults.ChildLabels, at.Child("childLabels"), defaults.ChildAnnotations, at.Child("childAnnotations")),
		checkMetadata(pod.Labels, at.Child("pod", "labels"), pod.Annotations, at.Child("pod", "annotations")),
		checkMetadata(ingress.Labels, at.Child("ingress", "labels"), ingress.Annotations, at.Child("ingress", "annotations")),
		checkMetadata(route.Labels, at.Child("route", "labels"), route.Annotations, at.Child("route", "annotations")),
		metav1validation.ValidateLabels(pod.NodeSelector, at.Child("pod", "nodeSelector")),
		checkResources(ptr.Deref(defaults.Resources, corev1.ResourceRequirements{}), at.Child("resources")),
	)
	if _, found := pod.Labels[appv1.LabelApp]; found {
		faults = append(faults, field.Forbidden(at.Child("pod", "labels"), "the label app is each app's own name: remove it"))
	}
	if network := ptr.Deref(defaults.Network, appv1.Network{}); !network.Enabled() && len(network.AllowFrom)+len(network.AllowTo) > 0 {
		faults = append(faults, field.Required(at.Child("network", "profile"), "allowFrom and allowTo are exceptions to a profile: set it to Namespace or Isolated"))
	}
	for i, wave := range ptr.Deref(class.Spec.Rollout, appv1.ClassRollout{}).Waves {
		faults = append(faults, metav1validation.ValidateLabelSelector(&wave.Selector, metav1validation.LabelSelectorValidationOptions{},
			field.NewPath("spec", "rollout", "waves").Index(i).Child("selector"))...)
	}
	if len(faults) == 0 {
		return nil
	}
	// Maps are checked in no order, and a message that varied would rewrite status without end.
	return slices.MinFunc(faults, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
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

func checkResources(resources corev1.ResourceRequirements, at *field.Path) (faults field.ErrorList) {
	for name, request := range resources.Requests {
		if limit, limited := resources.Limits[name]; limited && request.Cmp(limit) > 0 {
			faults = append(faults, field.Invalid(at.Child("requests", string(name)), request.String(), "is over the limit of "+limit.String()+": lower it, or raise the limit"))
		}
	}
	if len(resources.Claims) > 0 {
		faults = append(faults, field.Forbidden(at.Child("claims"), "each app declares its own in pod.resourceClaims: remove them"))
	}
	return faults
}
