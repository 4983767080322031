package appservice

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

// pinned is the revision of its class that an app has. It is zero for an app with no class.
type pinned struct {
	class.Pin
	// defaults is nil if the app has no revision yet.
	defaults *appv1.ClassDefaults
	// class is the state of the class's rollout, and fault says what is wrong with the class.
	class   class.State
	fault   *class.UnusableError
	results object.Results
	memory  *classMemory
	err     error
}

// classMemory is the part of Memory that only an app with a class has.
type classMemory struct {
	pin class.Pin
	// code is a hash of the app's pod templates without its class, at a generation.
	code       string
	generation int64
}

// pinClass applies the app's pin, which moves if the class's rollout has come to the app. A pin that cannot be written stays as it was.
func (p Pass) pinClass(ctx context.Context, stored *appv1.AppService, children object.Set) (result pinned) {
	if stored.Spec.AppServiceClassName == "" {
		return pinned{}
	}
	known := ptr.Deref(p.Memory.class, classMemory{})
	if known.generation != stored.Generation {
		known.generation, known.code = stored.Generation, revision.CodeOf(stored)
	}
	// If the stored pin was deleted or edited, the last one that was seen stands in.
	if pin := class.ReadPin(stored, object.Get[*corev1.ConfigMap](children, stored.ClassPinName())); pin.IsWhole() {
		known.pin = pin
	} else if known.pin.Class != stored.Spec.AppServiceClassName {
		known.pin = class.Pin{}
	}
	if stored.DeletionTimestamp == nil && (!stored.Spec.Paused || known.pin.Revision.ID != "") {
		var next class.Pin
		if next, result.fault, result.err = p.Classes.Assign(ctx, stored, known.pin, known.code); result.err == nil && next.Revision.ID != "" {
			if result.results = p.Applier.Apply(ctx, render.ClassPin(resolve.App{AppService: next.Fill(stored)}, next)); result.results.Accepted() {
				known.pin = next
			}
			// A freeze holds even if it cannot be stored.
			known.pin.FrozenUntil = next.FrozenUntil
		}
	}
	result.class = p.Classes.State(stored.Spec.AppServiceClassName)
	result.Pin, result.defaults, result.memory = known.pin, known.pin.Revision.Defaults(), &known
	return result
}

// resolve returns the app with the defaults of its pin, its freeze and its checks.
func (p Pass) resolve(stored *appv1.AppService, pin pinned) resolve.App {
	app := pin.Resolve(stored, p.Observer.Time()).WithMetrics(p.Metrics)
	for i, check := range app.Checks {
		app.Checks[i].Trusted = check.Trusted || pin.defaults != nil && pin.class.HasQuery(check.Query)
	}
	return app
}

// missing returns why an app that names a class has no revision of it, or nil. Its children are then left as they are.
func (pin pinned) missing(stored *appv1.AppService) error {
	if stored.Spec.AppServiceClassName == "" || pin.defaults != nil {
		return nil
	}
	return cmp.Or(pin.fault, &class.UnusableError{Reason: appv1.ReasonClassUnavailable, Message: "the app is held until its class's defaults can be stored"})
}

// warnings returns what is wrong with the class of an app that runs on regardless.
func (pin pinned) warnings() []appv1.Warning {
	if pin.fault == nil || pin.defaults == nil {
		return nil
	}
	return []appv1.Warning{{
		Kind: appv1.ClassKind, Name: pin.Class, Reason: pin.fault.Reason,
		Message: pin.fault.Message + ". The app keeps the defaults of revision " + pin.Revision.ID,
	}}
}

// status returns the pin as status shows it, or nil.
func (pin pinned) status() *appv1.ClassPin {
	if pin.defaults == nil {
		return nil
	}
	return &appv1.ClassPin{Name: pin.Class, Revision: pin.Revision.ID}
}
