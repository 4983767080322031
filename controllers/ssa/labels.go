package ssa

import (
	"context"
	"maps"
	"slices"

	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// ApplyLabels sets some labels of a child and removes others, and changes nothing else of it. It
// repeats all the fields that we own, as an apply of the labels alone would remove the rest.
func (a *Applier) ApplyLabels(ctx context.Context, live client.Object, set map[string]string, remove []string) object.Result {
	result := object.Result{Ref: object.LiveRef(live), Action: object.Conflict, Before: live, Live: live}
	if a.Halted {
		return result
	}
	kind, _ := a.Kinds.Of(result.Ref)
	config := &object.Untyped{Companion: kind.Companion, ObjectMetaApplyConfiguration: metav1ac.ObjectMeta().WithNamespace(live.GetNamespace()).WithName(result.Name)}
	config.WithAPIVersion(kind.GroupVersion().String()).WithKind(kind.Kind)
	live, err := a.moveFields(ctx, config, live, ownership.Labels(remove...))
	if err == nil {
		config.Fields, err = ownership.Extract(live, a.Manager)
	}
	if err != nil {
		return a.note(failed(result, err))
	}
	config.ObjectMetaApplyConfiguration = object.Convert[metav1ac.ObjectMetaApplyConfiguration](config.Fields["metadata"]).
		WithNamespace(live.GetNamespace()).WithName(result.Name)
	maps.DeleteFunc(config.Labels, func(key, _ string) bool { return slices.Contains(remove, key) })
	config.WithLabels(set)
	return a.note(a.apply(ctx, newRequest(config, ""), live))
}
