package appservice

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
)

// ownMetadata is what became of the operator's part of the AppService's metadata.
type ownMetadata struct {
	applied bool
	// preDelete is the state of that hook, in an app that is being deleted.
	preDelete release.PreDelete
	err       error
}

// applyMetadata applies the operator's annotations and its finalizer. That is there only if a
// deletion needs the operator, so that any other app can be deleted while the operator is down.
func (p Pass) applyMetadata(ctx context.Context, app resolve.App, snap snapshot.Snapshot) (own ownMetadata) {
	metadata := appv1ac.AppService(app.Name, app.Namespace)
	switch orphans := app.Spec.DeletionPolicy == appv1.DeletionOrphan; {
	case app.DeletionTimestamp == nil:
		if orphans || app.Spec.PreDelete() != nil {
			metadata.WithFinalizers(appv1.Finalizer)
		}
		if orphans && !ownsWhatServes(app, snap) {
			metadata.WithAnnotations(map[string]string{appv1.AnnotationOrphaned: string(app.UID)})
		}
		if hold.HasRun(app, snap.Children) {
			metadata.WithAnnotations(map[string]string{appv1.AnnotationStarted: string(app.UID)})
		}
	case orphans:
		// Children lose their owner references when the policy is set. This is for those that could not be applied since.
		if slices.ContainsFunc(slices.Collect(maps.Values(snap.Children)), func(child client.Object) bool { return metav1.IsControlledBy(child, app) }) {
			if !slices.Contains(app.Finalizers, metav1.FinalizerOrphanDependents) {
				own.err = p.Applier.OrphanChildren(ctx)
			}
			return own
		}
	default:
		if own = p.runPreDelete(ctx, app, snap); own.preDelete.Job != "" {
			return own
		}
	}
	if made := cmp.Or(madeSecrets(snap.Secrets), app.Annotations[appv1.AnnotationGenerated]); made != "" {
		metadata.WithAnnotations(map[string]string{appv1.AnnotationGenerated: made})
	}
	if p.TakenBy != "" {
		metadata.WithAnnotations(map[string]string{appv1.AnnotationTakenBy: p.TakenBy})
	}
	result := p.Applier.ApplyMetadata(ctx, metadata, appv1.Finalizer)
	own.applied, own.err = result.Accepted(), result.Failure()
	return own
}

// ownsWhatServes reports whether the garbage collector would delete more than the leftovers of releases with the app.
func ownsWhatServes(app resolve.App, snap snapshot.Snapshot) bool {
	return slices.ContainsFunc(snap.Children.Refs(), func(ref object.Ref) bool {
		return metav1.IsControlledBy(snap.Children[ref], app) && (snap.Workload(ref) != nil || !release.IsTransient(app, ref))
	})
}

// runPreDelete applies the hook's Job, unless a restore must end first. The deletion goes on once it names none.
func (p Pass) runPreDelete(ctx context.Context, app resolve.App, snap snapshot.Snapshot) ownMetadata {
	hook := release.NextPreDelete(app, snap)
	if hook.Job == "" || snap.Restore.Running {
		return ownMetadata{preDelete: hook}
	}
	// After a failed read, a restore may be running unseen.
	err := snap.Err
	if err == nil {
		err = cmp.Or(p.Applier.Apply(ctx, []object.Config{render.PreDeleteJob(app, snap.Preserved, hook.Job)}).Failures()...)
	}
	if err == nil || !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) && !snap.Now.After(hook.Deadline) {
		return ownMetadata{preDelete: hook, err: err}
	}
	gaveUp := record.Transition{Reason: appv1.ReasonHookFailed, Message: "The deletion goes on without the preDelete hook: " + err.Error()}
	return ownMetadata{preDelete: release.PreDelete{Transitions: []record.Transition{gaveUp}}}
}
