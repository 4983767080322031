package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/internal/adoption"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/ssa"
)

// The cache may be stale, and holds only what has our label. This file reads past it where that matters.

// ErrAppChanged means that the app was changed or deleted. The pass ends, as the watch event for that change starts the next.
var ErrAppChanged = errors.New("the AppService changed during the pass")

// maxAttempts is high because each attempt reads only one more child from the API server,
// and an app can adopt dozens of objects that are not in the cache.
const maxAttempts = 100

// UntilCurrent calls attempt until that has worked from current children. attempt returns the write that met a conflict, if any.
func (o *Observer) UntilCurrent(ctx context.Context, attempt func() (*object.Result, error)) error {
	for attempts := 1; ; attempts++ {
		if o.outdated = false; attempts == maxAttempts {
			o.gaveUp = errors.New("the children keep changing during the pass")
		}
		conflict, err := attempt()
		if conflict != nil && conflict.Kind != appv1.Kind && !o.appChanged {
			o.resolveConflict(ctx, *conflict)
		}
		switch {
		case o.appChanged, conflict != nil && conflict.Kind == appv1.Kind:
			return ErrAppChanged
		case err != nil, o.gaveUp != nil, conflict == nil && !o.outdated:
			return cmp.Or(err, o.gaveUp)
		}
	}
}

// resolveConflict reads a child that is not as it was observed. What that does not mend becomes the child's own failure.
func (o *Observer) resolveConflict(ctx context.Context, conflict object.Result) {
	live, err := o.read(ctx, conflict.Ref)
	if err == nil && versionOf(live) == versionOf(o.Children[conflict.Ref]) {
		err = conflict.Err
	} else if err == nil {
		err = o.update(ctx, conflict.Ref, live)
	}
	if err != nil {
		o.Unwritable[conflict.Ref] = err
	}
}

func versionOf(live client.Object) string {
	if live == nil {
		return ""
	}
	return live.GetResourceVersion()
}

// read returns what the API server has under a child's name, or nil.
func (o *Observer) read(ctx context.Context, ref object.Ref) (client.Object, error) {
	kind, _ := o.Kinds.Of(ref)
	live := kinds.NewChild(kind)
	if err := o.API.Get(ctx, client.ObjectKey{Namespace: o.Stored.Namespace, Name: ref.Name}, live); err != nil {
		return nil, client.IgnoreNotFound(fmt.Errorf("reading %s past the cache: %w", ref, err))
	}
	return live, nil
}

// update takes in what read has found. The error is a *ssa.NameTakenError if that belongs to someone else.
func (o *Observer) update(ctx context.Context, ref object.Ref, live client.Object) (err error) {
	if live != nil {
		if err = o.checkOwnership(ctx, live); err != nil {
			live = nil
		}
	}
	o.Children = o.Children.With(object.Results{{Ref: ref, Live: live}})
	delete(o.recent, ref)
	if err == nil && (live == nil || o.lacksOwnerReference(live)) {
		err = o.ConfirmApp(ctx)
	}
	if err == nil && live != nil && o.isInAnotherShard(live) && !o.searched {
		// There may be more.
		err = o.search(ctx)
	}
	return err
}

// isChild reports whether live belongs to the app. A controller reference decides that.
// An object without one, such as an orphan or one restored from a backup, belongs to the
// app that its label names. Without the label too, it is a child if we have applied it.
func (o *Observer) isChild(live client.Object) bool {
	if controller := metav1.GetControllerOfNoCopy(live); controller != nil {
		return controller.UID == o.Stored.UID
	}
	if name, labelled := live.GetLabels()[appv1.LabelName]; labelled {
		return name == o.Stored.Name
	}
	return !ssa.NeverApplied(live, appv1.FieldManager)
}

// AdoptFor has the app with its class's defaults decide which objects may be adopted.
func (o *Observer) AdoptFor(app resolve.App) { o.adoption.App = app }

// checkOwnership returns a *ssa.NameTakenError unless live is a child or may be adopted.
func (o *Observer) checkOwnership(ctx context.Context, live client.Object) error {
	name, labelled := live.GetLabels()[appv1.LabelName]
	isCompanion := object.LiveRef(live).IsCompanion()
	switch controller := metav1.GetControllerOfNoCopy(live); {
	case isCompanion && o.isChild(live):
		return o.checkNotOwn(live)
	case o.isChild(live), object.LiveRef(live).Kind == claimKind && adoption.IsCollectableClaim(o.Stored, live):
		return nil
	case controller != nil && controller.Kind == appv1.Kind && controller.Name == o.Stored.Name:
		return &ssa.NameTakenError{Why: "it belongs to a deleted " + appv1.Kind + " " + controller.Name + " and awaits garbage collection", Temporary: true}
	case controller != nil:
		return &ssa.NameTakenError{Why: "it is controlled by " + controller.Kind + " " + controller.Name}
	case labelled:
		return &ssa.NameTakenError{Why: fmt.Sprintf("its label %s gives it to %q", appv1.LabelName, name)}
	case isCompanion:
		return &ssa.NameTakenError{Why: fmt.Sprintf("someone else made it; delete it, or give it to the app with the label %s=%s", appv1.LabelName, o.Stored.Name)}
	}
	if o.adoption.App.AppService == nil {
		o.adoption.App = resolve.Resolve(o.Stored, nil)
	}
	refusal, err := o.adoption.Refusal(ctx, live)
	if err == nil && refusal != "" {
		return &ssa.NameTakenError{Why: refusal}
	}
	return err
}

// lacksOwnerReference reports whether an apply would give a child the owner reference that it does not have.
func (o *Observer) lacksOwnerReference(live client.Object) bool {
	ref := object.LiveRef(live)
	return metav1.GetControllerOfNoCopy(live) == nil && o.Stored.Spec.DeletionPolicy != appv1.DeletionOrphan && !kinds.HoldsData(ref) && ref.Kind != "Job"
}

// ConfirmApp returns ErrAppChanged unless the API server has the app with the spec and the labels that the pass saw.
// The garbage collector deletes or orphans the children of a deleted app, and the informers may see the change
// to a child first. So this comes before a child is made again, or given its owner reference back.
func (o *Observer) ConfirmApp(ctx context.Context) error {
	if o.Cache == nil {
		return nil
	}
	current, err := o.readMetadata(ctx, appv1.SchemeGroupVersion.WithKind(appv1.Kind), o.Stored.Name)
	if err != nil {
		return err
	}
	// A deletion raises the generation too.
	if current.UID != o.Stored.UID || current.Generation != o.Stored.Generation || !maps.Equal(current.Labels, o.Stored.Labels) {
		o.appChanged = true
		return ErrAppChanged
	}
	return nil
}
