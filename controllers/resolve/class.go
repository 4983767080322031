package resolve

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/merge"
	"nebula.io/appservice-operator/controllers/schema"
)

func withClass(stored *appv1.AppService, class *appv1.AppServiceClassSpec) App {
	merged := merge.Of(stored, class)
	app := Resolve(merged.App, nil)
	app.Own, app.Class, app.Companions = stored, class, merged.Companions
	var faults []error
	for _, fault := range merged.Faults {
		faults = append(faults, &FieldError{fault.Field, schema.Fix(fault)})
	}
	if len(faults) == 0 && app.Invalid == nil {
		faults = append(checkMerged(merged.App), checkProbes(app)...)
	}
	// Other faults may only follow from a wrong option or parameter.
	app.Invalid = cmp.Or(errors.Join(faults...), app.Invalid)
	return app
}

// checkProbes finds a probe of the class's whose port the app has renamed or taken away.
func checkProbes(app App) []error {
	own, main := app.Own.Spec, app.Main().Container
	for _, probes := range [][2]*corev1.Probe{{own.ReadinessProbe, main.ReadinessProbe}, {own.LivenessProbe, main.LivenessProbe}, {own.StartupProbe, main.StartupProbe}} {
		if probes[0] != nil || probes[1] == nil {
			continue
		}
		name := cmp.Or(ptr.Deref(probes[1].HTTPGet, corev1.HTTPGetAction{}).Port, ptr.Deref(probes[1].TCPSocket, corev1.TCPSocketAction{}).Port).StrVal
		if name != "" && !slices.ContainsFunc(main.Ports, func(port corev1.ContainerPort) bool { return port.Name == name }) {
			return []error{&FieldError{"spec.ports", "a probe of class " + own.AppServiceClassName + " needs a port named " + name + ": add one, or give a probe of your own"}}
		}
	}
	return nil
}

// StoredAs returns the app with the metadata and the status of a later version that has the same spec.
func (app App) StoredAs(stored *appv1.AppService) App {
	merged := *stored
	merged.Spec = app.Spec
	app.AppService, app.Own = &merged, stored
	return app
}

// checkMerged holds a merged spec to the CRD, which has seen only the app's part of it.
func checkMerged(app *appv1.AppService) (faults []error) {
	alone := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: app.Name}, Spec: app.Spec}
	alone.Spec.AppServiceClassName, alone.Spec.ClassOptions, alone.Spec.ClassParameters = "", nil, nil
	// These tell an app's author of a value that does nothing, which a class may well give.
	harmless := func(fault *field.Error) bool {
		return fault.Field == "spec.monitoring" || fault.Field == "spec.notify" || fault.Field == "spec.pod.labels" && strings.Contains(fault.Detail, "selectorLabels")
	}
	for _, fault := range slices.DeleteFunc(slices.Clone(schema.Check(alone)), harmless) {
		faults = append(faults, &FieldError{fault.Field, "with class " + app.Spec.AppServiceClassName + ", " + schema.Fix(fault)})
	}
	return faults
}

// spreadOwnPods gives the process's selector to each spread constraint that has none, as a class cannot know it.
func (p *Process) spreadOwnPods() {
	p.Pod.TopologySpreadConstraints = slices.Clone(p.Pod.TopologySpreadConstraints)
	for i := range p.Pod.TopologySpreadConstraints {
		constraint := &p.Pod.TopologySpreadConstraints[i]
		constraint.LabelSelector = cmp.Or(constraint.LabelSelector, &metav1.LabelSelector{MatchLabels: p.Selector})
	}
}
