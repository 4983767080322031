package object

import (
	"cmp"
	"encoding/json"
	"maps"

	"k8s.io/apimachinery/pkg/runtime/schema"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
)

// Untyped is an apply configuration of any kind.
type Untyped struct {
	metav1ac.TypeMetaApplyConfiguration
	*metav1ac.ObjectMetaApplyConfiguration
	// Fields are the rest of the object, such as spec.
	Fields map[string]any
	// Companion is set for a child that is unstructured when live, and has a CompanionKind.
	Companion bool
}

// IsApplyConfiguration implements runtime.ApplyConfiguration.
func (*Untyped) IsApplyConfiguration() {}

// MarshalJSON implements json.Marshaler.
func (u *Untyped) MarshalJSON() ([]byte, error) {
	whole := map[string]any{}
	maps.Copy(whole, u.Fields)
	whole["apiVersion"], whole["kind"], whole["metadata"] = u.APIVersion, u.Kind, u.ObjectMetaApplyConfiguration
	return json.Marshal(whole)
}

// CompanionKind returns the Kind in the Ref of a companion. With its group in it, nothing
// takes a companion for the app's own Deployment or Job, nor for another project's kind of that name.
func CompanionKind(kind schema.GroupKind) string { return kind.Kind + "." + cmp.Or(kind.Group, "core") }
