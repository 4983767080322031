package ssa

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// DryRun returns the Results that Apply would, and changes nothing.
func (a *Applier) DryRun(ctx context.Context, desired []object.Config, replace ...object.Ref) object.Results {
	var results object.Results
	for _, config := range desired {
		result, blocked := a.check(object.RefOf(config))
		if !blocked {
			if after, err := a.dryRun(ctx, config, result.Before, slices.Contains(replace, result.Ref)); err != nil {
				result = failed(result, err)
			} else {
				result.Action, result.Live = object.Applied, after
			}
		}
		results = append(results, a.note(result))
	}
	return results
}

func (a *Applier) dryRun(ctx context.Context, config object.Config, live client.Object, replace bool) (client.Object, error) {
	if replace {
		return a.dryRunAsNew(ctx, config)
	}
	config = a.withAcceptedSize(ctx, config, live)
	after, err := a.send(ctx, request{config: config}, live, client.DryRunAll)
	switch {
	case apierrors.IsInvalid(err) && live != nil:
		// Apply would take over the fields that make the object invalid, and then succeed.
		// A dry run must not write managedFields, so it shows a new object instead.
		if !a.blockers(config, live).Empty() {
			return a.dryRunAsNew(ctx, config)
		}
	case err == nil && a.inherits(live):
		return a.withoutInherited(ctx, config, live, after)
	}
	return after, err
}

// dryRunAsNew returns the desired object as it would be if none of its name existed, by a dry
// run of its creation under a random name.
func (a *Applier) dryRunAsNew(ctx context.Context, config object.Config) (client.Object, error) {
	name := *config.GetName()
	free := fmt.Sprintf("%.50s-%s", name, utilrand.String(8))
	renamed, metadata := object.WithOwnMetadata(config)
	metadata.WithName(free)
	after, err := a.send(ctx, request{config: renamed}, nil, client.DryRunAll)
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		refusal.ErrStatus.Message = strings.ReplaceAll(refusal.ErrStatus.Message, free, name)
	}
	if err != nil {
		return nil, err
	}
	after.SetName(name)
	return after, nil
}

// withoutInherited finishes the dry run of an adoption. A real adoption removes the fields
// that only the earlier managers set, so this removes them from the result too. A second
// dry run then lets the API server fill in its defaults again.
func (a *Applier) withoutInherited(ctx context.Context, config object.Config, live, applied client.Object) (client.Object, error) {
	document, err := runtime.DefaultUnstructuredConverter.ToUnstructured(applied)
	if err != nil {
		return nil, err
	}
	ownership.RemoveInherited(document, ownership.Inherited(live, applied, a.Manager), applied, a.Manager)
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	var operations []operation
	for field, content := range document {
		operations = append(operations, operation{"add", "/" + field, content})
	}
	after := a.newObject(config)
	return after, a.Client.Patch(ctx, after, client.RawPatch(types.JSONPatchType, object.Encode(operations)), client.DryRunAll)
}
