package ssa

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// noSuchVersion makes an apply create-only. The API server ignores the
// resourceVersion of an object that it creates, and no stored object has this
// one, so if the name is in use the apply ends in a conflict and changes
// nothing. Reading first would cost a request and still leave a gap.
const noSuchVersion = "1"

// request is one apply of one desired object.
type request struct {
	client      *Client
	config      object.Config
	subresource string
	// body and hash are of the intent alone, with no preconditions.
	body []byte
	hash [sha256.Size]byte
	// unblocked is set once others' fields have been moved out of its way.
	unblocked bool
}

func newRequest(c *Client, config object.Config, subresource string) (*request, error) {
	body, err := json.Marshal(config)
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", object.RefOf(config), err)
	}
	return &request{client: c, config: config, subresource: subresource, body: body, hash: sha256.Sum256(body)}, nil
}

// send applies the request to the observed version of the object, or creates it
// if live is nil, and returns the object as the API server now has it.
func (r *request) send(ctx context.Context, live client.Object, options ...client.ApplyOption) (client.Object, error) {
	metadata := object.Metadata(r.config)
	defer func() { metadata.UID, metadata.ResourceVersion = nil, nil }()
	metadata.WithResourceVersion(noSuchVersion)
	if live != nil {
		// The uid keeps the apply from bringing a deleted object back.
		metadata.WithUID(live.GetUID()).WithResourceVersion(live.GetResourceVersion())
	}
	response, err := newOf[client.Object](r.client, object.GVK(r.config))
	if err != nil {
		return nil, err
	}

	// Force takes back any field of ours that someone else has changed.
	manager, body := client.FieldOwner(r.client.Manager), &exchange{r.config, response}
	if r.subresource != "" {
		return response, r.client.Client.SubResource(r.subresource).Apply(ctx, body, manager, client.ForceOwnership)
	}
	return response, r.client.Client.Apply(ctx, body, append(options, manager, client.ForceOwnership)...)
}

// sendUnblocking is send, tried once more if fields of live make the merged
// object invalid. It also returns the version of live that it was sent against.
// Those fields are moved for real, even for a dry run.
func (r *request) sendUnblocking(ctx context.Context, live client.Object, options ...client.ApplyOption) (applied, against client.Object, err error) {
	applied, refusal := r.send(ctx, live, options...)
	if live == nil || !apierrors.IsInvalid(refusal) {
		return applied, live, refusal
	}
	blockers, err := r.blockers(live)
	if err != nil {
		return nil, nil, err
	}
	unblocked, err := r.client.moveFields(ctx, object.GVK(r.config), live, blockers)
	if err != nil {
		return nil, nil, err
	}
	if unblocked.GetResourceVersion() == live.GetResourceVersion() {
		return nil, nil, refusal
	}
	r.unblocked = true
	applied, err = r.send(ctx, unblocked, options...)
	return applied, unblocked, err
}

func (r *request) blockers(live client.Object) (ownership.Fields, error) {
	desired, err := r.client.emptyLike(live)
	if err == nil {
		err = json.Unmarshal(r.body, desired)
	}
	if err != nil {
		return ownership.Fields{}, fmt.Errorf("decoding the desired object: %w", err)
	}
	return ownership.Blockers(live, desired), nil
}

// moveFields makes us the only owner of fields, so that our next apply can remove
// them. It is the one write that cannot be an apply, and it changes no value.
func (c *Client) moveFields(ctx context.Context, gvk schema.GroupVersionKind, live client.Object, fields ownership.Fields) (client.Object, error) {
	if ownership.Exclusive(live, fields, c.Manager) {
		return live, nil
	}
	entries, err := ownership.Move(live, fields, c.Manager, gvk.GroupVersion().String())
	if err != nil {
		return nil, err
	}
	patch, err := json.Marshal(metav1.PartialObjectMetadata{
		ObjectMeta: metav1.ObjectMeta{ResourceVersion: live.GetResourceVersion(), ManagedFields: entries},
	})
	if err != nil {
		return nil, fmt.Errorf("encoding managedFields: %w", err)
	}
	moved, err := c.emptyLike(live)
	if err != nil {
		return nil, err
	}
	return moved, c.Client.Patch(ctx, moved, client.RawPatch(types.MergePatchType, patch), client.FieldOwner(c.Manager))
}

// exchange steers an apply's response into a typed object. Left alone, the
// client would decode it into the apply configuration, which has no room for
// managedFields and would no longer hold our intent alone.
type exchange struct {
	object.Config
	response client.Object
}

func (e *exchange) MarshalJSON() ([]byte, error)    { return json.Marshal(e.Config) }
func (e *exchange) UnmarshalJSON(body []byte) error { return json.Unmarshal(body, e.response) }
