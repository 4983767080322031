// Package ssa writes an owner's children and status by server-side apply. It is the
// operator's only writer. It reads nothing, and knows nothing of AppServices.
//
// This file is the whole apply. The others handle what an apply does not do by itself:
// the order of children, adoption, deletion, and another controller that fights back. example_test.go shows it at work.
package ssa

import (
	"context"
	"crypto/sha256"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
)

// noSuchVersion makes an apply create-only. The API server ignores the resourceVersion of an
// object that it creates, and no stored object has this one. So if the name is in use, the apply
// ends in a conflict and changes nothing. Reading first would cost a request and still leave a gap.
const noSuchVersion = "1"

// request is one apply: all the fields of one object that its manager wants.
type request struct {
	config object.Config
	// subresource is "status", or empty for the object itself.
	subresource string
	hash        [sha256.Size]byte
}

func newRequest(config object.Config, subresource string) request {
	return request{config: config, subresource: subresource, hash: sha256.Sum256(object.Encode(config))}
}

// send submits a request, and returns the object as the API server then has it.
func (a *Applier) send(ctx context.Context, r request, live client.Object, options ...client.PatchOption) (client.Object, error) {
	// An apply does not know that it is stale. With these preconditions, one that was computed from
	// an old cache ends in a conflict, and neither undoes a newer write nor brings a deleted object back.
	config, metadata := object.WithOwnMetadata(r.config)
	if live == nil {
		metadata.WithResourceVersion(noSuchVersion)
	} else {
		metadata.WithResourceVersion(live.GetResourceVersion()).WithUID(live.GetUID())
	}

	// An apply is a PATCH with a content type of its own. Client.Apply sends the same, but decodes
	// the response into the apply configuration: from JSON only, and without managedFields.
	patch := client.RawPatch(types.ApplyYAMLPatchType, object.EncodeForApply(config))

	// The field manager is the name under which the API server notes the fields that we have set. It
	// removes those that a later apply leaves out. Force takes back any that someone else has changed.
	manager, force := client.FieldOwner(a.Manager), client.ForceOwnership

	response := a.newObject(config)
	if r.subresource != "" {
		return response, a.Client.SubResource(r.subresource).Patch(ctx, response, patch, manager, force)
	}
	return response, a.Client.Patch(ctx, response, patch, append(options, manager, force)...)
}

// apply makes an object as the request describes it. live is that object as the pass observed
// it, or nil. The same lines create it, update it, repair a hand edit and remove a field:
// the API server works out what differs.
func (a *Applier) apply(ctx context.Context, r request, live client.Object) object.Result {
	result := object.Result{Ref: object.RefOf(r.config), Action: object.Unchanged, Before: live, Live: live}

	// The memo compares no fields. It knows only that this very request has left the object as it still is.
	last := a.Memo.entry(result.Ref, r.subresource)
	if a.UseMemo && last.request == r.hash && a.isAsLeft(last, live) {
		return result
	}
	// A request that times out may still take effect.
	last.response = fingerprint{}

	applied, err := a.send(ctx, r, live)
	if result.Sent = true; err != nil {
		return failed(result, err)
	}
	last.request, last.response, last.expires = r.hash, a.fingerprintOf(applied, r.subresource), a.Now.Add(memoLifetime)
	result.Action, result.Live = object.Applied, applied
	return result
}

// newObject returns an object with only config's type and name, to decode a response into. The
// client's scheme must have that type, unless it is a companion's.
func (a *Applier) newObject(config object.Config) client.Object {
	var named client.Object = &unstructured.Unstructured{}
	if object.RefOf(config).IsCompanion() {
		named.GetObjectKind().SetGroupVersionKind(object.GVK(config))
	} else {
		empty, err := a.Client.Scheme().New(object.GVK(config))
		utilruntime.Must(err)
		named, _ = empty.(client.Object)
	}
	named.SetNamespace(ptr.Deref(config.GetNamespace(), ""))
	named.SetName(*config.GetName())
	return named
}

// failed tells a broken precondition, after which the pass must observe the object again, from a refusal.
func failed(result object.Result, err error) object.Result {
	if result.Action, result.Err = object.Failed, err; apierrors.IsConflict(err) {
		result.Action = object.Conflict
	}
	return result
}
