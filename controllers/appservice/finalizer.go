package appservice

import (
	"context"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
)

// keepFinalizer has the finalizer on an app for just as long as its deletion needs
// the operator. Any other app can be deleted while the operator is down.
func (p *pass) keepFinalizer(ctx context.Context) error {
	wanted := p.app.Spec.DeletionPolicy == appv1.DeletionOrphan
	if wanted && p.app.DeletionTimestamp != nil {
		// Children lose their owner references when the policy is set. This is for
		// those that could not be applied since.
		if done, err := p.family.OrphanChildren(ctx); !done {
			return err
		}
		wanted = false
	}
	return p.family.ApplyFinalizer(ctx, appv1ac.AppService(p.app.Name, p.app.Namespace), appv1.Finalizer, wanted)
}
