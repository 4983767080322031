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

// pinned is the revision of its class that an app has. An app with no class has only the field app.
type pinned struct {
	class.Pin
	// app is resolved with the pin's revision. Its Class is nil if there is none yet.
	app resolve.App
	// unvouched is set if the pin has companions that its class does not, or no longer does. The app then has none to apply.
	unvouched bool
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
	// vouched are the Extras of the last revision that was seen to be the class's.
	vouched string
	// merged is the app at that generation with the revision mergedWith. It is kept only while the app is changing, as passes then come in bursts.
	merged     *resolve.App
	mergedWith class.Revision
}

// pinClass applies the app's pin, which moves if the class's rollout has come to the app. A pin that cannot be written stays as it was.
func (p Pass) pinClass(ctx context.Context, stored *appv1.AppService, children object.Set) (result pinned) {
	if stored.Spec.AppServiceClassName == "" {
		return pinned{app: resolve.Resolve(stored, nil)}
	}
	known := ptr.Deref(p.Memory.class, classMemory{})
	if known.generation != stored.Generation {
		known.generation, known.code, known.merged = stored.Generation, revision.OwnCodeOf(stored), nil
	}
	// If the stored pin was deleted or edited, the last one that was seen stands in.
	if pin := class.ReadPin(stored, object.Get[*corev1.ConfigMap](children, stored.ClassPinName())); pin.IsWhole() {
		known.pin = pin
	} else if known.pin.Class != stored.Spec.AppServiceClassName {
		known.pin = class.Pin{}
	}
	var next class.Pin
	switch hasPin := known.pin.Revision.ID != ""; {
	case stored.DeletionTimestamp != nil && !hasPin:
		// A foreground deletion takes the pin first, and the class may have a preDelete hook.
		known.pin, result.fault, result.err = p.Classes.Assign(ctx, stored, known.pin, known.code)
	case stored.DeletionTimestamp == nil && (!stored.Spec.Paused || hasPin):
		next, result.fault, result.err = p.Classes.Assign(ctx, stored, known.pin, known.code)
	}
	result.class = p.Classes.State(stored.Spec.AppServiceClassName)
	if result.err == nil && next.Revision.ID != "" {
		result.resolve(stored, next, &known)
		next = next.WithKinds(p.kindsToPin(stored, result.app.Companions, children))
		if result.results = p.Applier.Apply(ctx, render.ClassPin(result.app, next)); result.results.Accepted() {
			known.pin = next
		}
		// A freeze holds even if it cannot be stored.
		known.pin.FrozenUntil = next.FrozenUntil
	}
	if len(result.results) == 0 || !result.results.Accepted() {
		result.resolve(stored, known.pin, &known)
	}
	if result.class.HasCompanionsOf(known.pin.Revision) {
		known.vouched = known.pin.Revision.Extras
	}
	result.Pin, result.memory = known.pin, &known
	return result
}

func (pin *pinned) resolve(stored *appv1.AppService, to class.Pin, known *classMemory) {
	if known.merged == nil || known.mergedWith != to.Revision {
		known.merged, known.mergedWith = new(resolve.Resolve(stored, to.Revision.Spec())), to.Revision
	}
	if pin.app = known.merged.StoredAs(stored); stored.Status.Phase != appv1.PhaseProgressing {
		known.merged = nil
	}
	if pin.unvouched = len(pin.app.Companions) > 0 && !pin.class.HasCompanionsOf(to.Revision) && to.Revision.Extras != known.vouched; pin.unvouched {
		pin.app.Companions = nil
	}
}

// resolve returns the app with its class, its freeze and its checks.
func (p Pass) resolve(pin pinned) resolve.App {
	app := pin.app.FrozenAt(p.Observer.Time(), pin.FrozenUntil).WithMetrics(p.Metrics)
	for i, check := range app.Checks {
		app.Checks[i].Trusted = check.Trusted || app.Class != nil && pin.class.HasQuery(check.Query)
	}
	return app
}

// missing returns why an app that names a class has no revision of it, or nil. Its children are then left as they are.
func (pin pinned) missing(stored *appv1.AppService) error {
	if stored.Spec.AppServiceClassName == "" || pin.app.Class != nil {
		return nil
	}
	return cmp.Or(pin.fault, &class.UnusableError{Reason: appv1.ReasonClassUnavailable, Message: "the app is held until its class's defaults can be stored"})
}

// warnings returns what is wrong with the class of an app that runs on regardless.
func (pin pinned) warnings() (all []appv1.Warning) {
	if pin.fault != nil && pin.app.Class != nil {
		all = append(all, appv1.Warning{
			Kind: appv1.ClassKind, Name: pin.Class, Reason: pin.fault.Reason,
			Message: pin.fault.Message + ". The app keeps the defaults of revision " + pin.Revision.ID,
		})
	}
	if pin.unvouched {
		all = append(all, appv1.Warning{
			Kind: appv1.ClassKind, Name: pin.Class, Reason: appv1.WarningCompanionsHeld,
			Message: "The companions of revision " + pin.Revision.ID + " are not those that the class has now. They are left as they are until the app has a current revision",
		})
	}
	return all
}

// status returns the pin as status shows it, or nil.
func (pin pinned) status() *appv1.ClassPin {
	if pin.app.Class == nil {
		return nil
	}
	return &appv1.ClassPin{Name: pin.Class, Revision: pin.Revision.ID}
}
