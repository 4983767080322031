package watch

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ssa"
)

// Children caches each kind of child, and starts a pass when one changes.
type Children struct {
	mgr        manager.Manager
	controller controller.Controller
	kinds      []ssa.Kind
}

// NewChildren watches kinds, and starts passes of c.
func NewChildren(ctx context.Context, mgr manager.Manager, c controller.Controller, kinds []ssa.Kind) (*Children, error) {
	children := &Children{mgr: mgr, controller: c, kinds: kinds}
	for _, kind := range kinds {
		if err := children.watch(ctx, kind); err != nil {
			return nil, fmt.Errorf("watching %s: %w", kind.Kind, err)
		}
	}
	return children, nil
}

// Kinds returns the kinds that are watched.
func (c *Children) Kinds() []ssa.Kind { return c.kinds }

func (c *Children) watch(ctx context.Context, kind ssa.Kind) error {
	empty, err := c.mgr.GetScheme().New(kind.GroupVersionKind)
	if err != nil {
		return err
	}
	child, _ := empty.(client.Object)
	err = c.mgr.GetFieldIndexer().IndexField(ctx, child, ssa.OwnerIndex, func(child client.Object) []string {
		return []string{child.GetLabels()[appv1.LabelName]}
	})
	if err != nil {
		return err
	}
	return c.controller.Watch(source.Kind(c.mgr.GetCache(), child, handler.EnqueueRequestsFromMapFunc(OwnerOf)))
}
