package ssa

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// DryRun returns a child as Apply would leave it, in place or by replacing
// it, and changes nothing. Its errors are Apply's.
func (f *Family) DryRun(ctx context.Context, config object.Config, replace bool) (client.Object, error) {
	ref := object.RefOf(config)
	if _, served := f.kinds[ref.Kind]; !served {
		return nil, ErrKindNotServed
	}
	request, err := newRequest(f.client, config, "")
	if err != nil {
		return nil, err
	}
	live := f.Children[ref]
	if replace {
		return request.dryRunAfresh(ctx, live)
	}
	after, err := request.send(ctx, live, client.DryRunAll)
	switch {
	case apierrors.IsConflict(err):
		return nil, f.catchUp(ctx, ref, err)
	case apierrors.IsInvalid(err) && live != nil:
		// A dry run cannot move fields first, so it would stay blocked where Apply would not.
		if blockers, decodeErr := request.blockers(live); decodeErr == nil && !blockers.Empty() {
			return request.dryRunAfresh(ctx, live)
		}
	case err == nil && f.neverApplied(live):
		return f.withoutInherited(ctx, live, after)
	}
	return after, err
}

// dryRunAfresh shows the desired object alone, by creating it under a free name.
func (r *request) dryRunAfresh(ctx context.Context, live client.Object) (client.Object, error) {
	metadata, name := object.Metadata(r.config), live.GetName()
	defer metadata.WithName(name)
	free := fmt.Sprintf("%.50s-%s", name, utilrand.String(8))
	metadata.WithName(free)
	after, err := r.send(ctx, nil, client.DryRunAll)
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		refusal.ErrStatus.Message = strings.ReplaceAll(refusal.ErrStatus.Message, free, name)
	}
	if err != nil {
		return nil, err
	}
	after.SetName(name)
	return after, nil
}

// withoutInherited finishes the dry run of an adoption. It removes what the
// earlier managers' fields would take with them, and has the API server put back
// the defaults among those.
func (f *Family) withoutInherited(ctx context.Context, live, applied client.Object) (client.Object, error) {
	document, err := runtime.DefaultUnstructuredConverter.ToUnstructured(applied)
	if err != nil {
		return nil, err
	}
	ownership.RemoveInherited(document, ownership.Inherited(live, applied, f.client.Manager), applied, f.client.Manager)
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	var operations []operation
	for field, content := range document {
		operations = append(operations, operation{"add", "/" + field, content})
	}
	patch, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	after, err := f.client.emptyLike(live)
	if err != nil {
		return nil, err
	}
	return after, f.client.Client.Patch(ctx, after, client.RawPatch(types.JSONPatchType, patch), client.DryRunAll)
}
