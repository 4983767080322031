package ssa

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
)

// ApplyTo applies a few fields to an object that is no child and stays someone
// else's. It applies nothing if the object has changed since it was observed.
func (f *Family) ApplyTo(ctx context.Context, config object.Config, live client.Object) (applied bool, err error) {
	request, err := newRequest(f.client, config, "")
	if err != nil {
		return false, err
	}
	_, err = request.send(ctx, live)
	return err == nil, unlessChanged(err)
}

// DeleteOther deletes an object that is no child, unless another has taken its name.
func (f *Family) DeleteOther(ctx context.Context, live client.Object) error {
	return unlessChanged(f.client.Client.Delete(ctx, live, client.Preconditions{UID: new(live.GetUID())}))
}

func unlessChanged(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
