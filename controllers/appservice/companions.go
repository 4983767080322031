package appservice

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/watch"
	"nebula.io/appservice-operator/controllers/workload"
)

// A kind is in the app's pin from before its first companion is made until its last is gone. A pass
// looks for the kinds that it finds there, so no crash can leave a companion that none would prune.

// kindsToPin returns the kinds of the desired companions, and the pinned ones of which some may be left.
func (p Pass) kindsToPin(app *appv1.AppService, desired []*object.Untyped, children object.Set) (all []schema.GroupVersionKind) {
	for _, companion := range desired {
		all = append(all, object.GVK(companion))
	}
	for _, pinned := range class.ReadKinds(object.Get[*corev1.ConfigMap](children, app.ClassPinName())) {
		name := object.CompanionKind(pinned.GroupKind())
		kind, observed := p.Kinds.Of(object.Ref{Kind: name})
		isNone := errors.Is(kind.Unusable, ssa.ErrKindNotServed) || errors.Is(kind.Unusable, watch.ErrClusterScoped)
		mayBeLeft := !observed || kind.Unusable != nil && !isNone || slices.ContainsFunc(children.Refs(), func(ref object.Ref) bool { return ref.Kind == name })
		if mayBeLeft && !slices.ContainsFunc(all, func(k schema.GroupVersionKind) bool { return k.GroupKind() == pinned.GroupKind() }) {
			all = append(all, pinned)
		}
	}
	return all
}

// companionWarnings names each kind that the class has dropped, and of which the operator may not look for what is left.
func (p Pass) companionWarnings(app resolve.App) (all []appv1.Warning) {
	for _, kind := range p.Kinds {
		if apierrors.IsForbidden(kind.Unusable) && !slices.ContainsFunc(app.Companions, func(c *object.Untyped) bool { return object.RefOf(c).Kind == kind.RefKind() }) {
			all = append(all, appv1.Warning{Kind: "ConfigMap", Name: app.ClassPinName(), Reason: appv1.WarningCompanionsHeld, Message: fmt.Sprintf(
				"A %s that the class has dropped may be left, as the operator has no right to that kind. Grant it in the chart value rbac.companions, "+
					"or delete any such object and its line under companionKinds in ConfigMap %s", kind.Kind, app.ClassPinName())})
		}
	}
	return all
}

// awaitKinds ends a pass that has only just pinned a kind. The next one has its cache.
func (p Pass) awaitKinds(app resolve.App, pin pinned, snap snapshot.Snapshot) hold.Hold {
	isNew := func(companion *object.Untyped) bool {
		_, observed := p.Kinds.Of(object.RefOf(companion))
		return !observed
	}
	if len(pin.results) > 0 && pin.results.Accepted() && slices.ContainsFunc(app.Companions, isNew) {
		return hold.Hold{Level: hold.NoStatus, Until: snap.Now.Add(time.Second)}
	}
	return hold.Hold{}
}

// keepCompanions returns those that stay though the class has dropped them. Which pods
// need which cannot be told, so all stay for as long as pods of an earlier revision may run.
func (p Pass) keepCompanions(app resolve.App, pin pinned, rel release.Result, live object.Set) object.Keep {
	keep, reason := object.Keep{}, ""
	hasOlderPods := func(w *workload.Workload) bool { return !w.Observed || w.Replicas > w.Updated }
	switch {
	case pin.unvouched:
		reason = "the app's companions are not known"
	case rel.Plan.Stable != nil, rel.Record.UnderWay() && rel.Plan.Good != nil, slices.ContainsFunc(workload.All(live), hasOlderPods):
		reason = "an earlier revision may need it"
	}
	for ref := range live {
		if ref.IsCompanion() && reason != "" {
			keep.Add(reason, ref)
		}
	}
	if len(p.kindsToPin(app.AppService, nil, live)) > 0 {
		keep.Add("it lists the kinds of companion", object.Ref{Kind: "ConfigMap", Name: app.ClassPinName()})
	}
	return keep
}
