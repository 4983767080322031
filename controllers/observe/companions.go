package observe

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/watch"
)

func (o *Observer) pinnedKinds() []schema.GroupVersionKind {
	return class.ReadKinds(object.Get[*corev1.ConfigMap](o.Children, o.Stored.ClassPinName()))
}

// addKind keeps the first version of each kind, and reports whether that is this one. Kinds is replaced, as others share it.
func (o *Observer) addKind(kind object.Kind) bool {
	first, known := o.Kinds.Of(object.Ref{Kind: kind.RefKind()})
	if !known {
		o.Kinds = append(slices.Clip(o.Kinds), kind)
	}
	return !known || first.Version == kind.Version
}

// addCachedCompanions has the kinds in the app's pin watched. It takes the app's companions
// of all watched kinds, as the cache may show one only once the pin has dropped its kind.
func (o *Observer) addCachedCompanions(ctx context.Context) {
	pinned := o.pinnedKinds()
	if o.Companions == nil || len(pinned) == 0 && o.Stored.Spec.AppServiceClassName == "" {
		return
	}
	for _, kind := range pinned {
		o.addKind(o.Companions.Watch(ctx, kind))
	}
	var labelled []client.Object
	for kind, found := range o.Companions.Labelled(o.key()) {
		if len(found) > 0 && o.addKind(kinds.Companion(kind)) {
			labelled = append(labelled, found...)
		}
	}
	o.addChildren(labelled)
}

// ListCompanions adds, from past the cache, the app's companions of the kinds in its pin and of those that are desired.
func (o *Observer) ListCompanions(ctx context.Context, desired ...*object.Untyped) error {
	var all []schema.GroupVersionKind
	for _, companion := range desired {
		all = append(all, object.GVK(companion))
	}
	listed := map[schema.GroupKind]bool{}
	for _, gvk := range append(all, o.pinnedKinds()...) {
		if listed[gvk.GroupKind()] {
			continue
		}
		kind, list := kinds.Companion(gvk), &unstructured.UnstructuredList{}
		if listed[gvk.GroupKind()] = true; o.Companions != nil {
			kind = o.Companions.Watch(ctx, gvk)
		}
		list.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
		found, err := watch.List[client.Object](ctx, o.API, list, client.InNamespace(o.Stored.Namespace),
			client.MatchingLabels{appv1.LabelName: o.Stored.Name, appv1.LabelCompanion: "true"})
		switch {
		case meta.IsNoMatchError(err), apierrors.IsNotFound(err):
			kind.Unusable = ssa.ErrKindNotServed
		case apierrors.IsForbidden(err):
			kind.Unusable = err
		case err != nil:
			return err
		}
		o.addKind(kind)
		o.addChildren(found)
	}
	return nil
}

// checkNotOwn returns a *ssa.NameTakenError if a companion's name is that of one of the app's own children, which comes first.
func (o *Observer) checkNotOwn(live client.Object) error {
	own := o.Children[object.Ref{Kind: object.LiveRef(live).PlainKind(), Name: live.GetName()}]
	if own != nil && own.GetUID() == live.GetUID() && !ssa.NeverApplied(own, appv1.FieldManager) {
		return &ssa.NameTakenError{Why: "the app's own spec makes it; give the class's companion another name"}
	}
	return nil
}
