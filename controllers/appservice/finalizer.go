package appservice

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/ssa"
)

// keepFinalizer has the finalizer on an app for just as long as its deletion needs
// the operator. Any other app can be deleted while the operator is down.
func (r *Reconciler) keepFinalizer(ctx context.Context, p *pass) error {
	wanted := p.app.Spec.DeletionPolicy == appv1.DeletionOrphan || p.app.Spec.PreDelete() != nil
	if wanted && p.app.DeletionTimestamp != nil {
		if done, err := r.finalize(ctx, p); !done {
			return err
		}
		wanted = false
	}
	return p.family.ApplyFinalizer(ctx, appv1ac.AppService(p.app.Name, p.app.Namespace), appv1.Finalizer, wanted)
}

func (r *Reconciler) finalize(ctx context.Context, p *pass) (done bool, err error) {
	if p.app.Spec.DeletionPolicy == appv1.DeletionOrphan {
		// Children lose their owner references when the policy is set. This is for
		// those that could not be applied since.
		return p.family.OrphanChildren(ctx)
	}
	farewell := release.DecideFarewell(p.app, p.family.Children, p.now)
	if farewell.Outcome != nil {
		r.reporter.decided(p, *farewell.Outcome)
	}
	if farewell.Job == "" {
		return true, nil
	}
	p.farewell = farewell.Job
	p.again(farewell.Deadline)
	err = p.family.Apply(ctx, []object.Config{render.PreDeleteJob(render.Input{App: p.app, Live: p.family.Children}, farewell.Job)})
	_, refused := errors.AsType[*ssa.ChildError](err)
	if refused && (apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) || p.now.After(farewell.Deadline)) {
		r.reporter.decided(p, release.Note{Reason: appv1.ReasonHookFailed, Message: "The deletion goes on without the preDelete hook: " + err.Error()})
		return true, nil
	}
	return false, err
}
