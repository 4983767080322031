package object

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind describes a kind of child, and how it is applied and pruned.
type Kind struct {
	schema.GroupVersionKind
	// Prerequisite marks a kind that pods need in order to start, such as a ConfigMap.
	Prerequisite bool
	// Referenced marks a kind that later children select or refer to by name, such as the
	// Service behind an Ingress. If an object that is not ours has its name, those
	// children are not applied, as they would act on someone else's object.
	Referenced bool
	// Independent marks a kind that refers to no other, and so is applied even after a name conflict.
	Independent bool
	// HoldsData marks a kind that is never pruned, and that is adopted with all its fields.
	HoldsData bool
	// ForegroundDelete marks a kind that stays visible until its pods are gone.
	ForegroundDelete bool
	// Optional marks a kind whose CRD may not be installed.
	Optional bool
	// Companion marks a kind that a class has named. Its objects are unstructured, even if the operator has a type for them.
	Companion bool
	// Unusable says why no companion of the kind can be read or written.
	Unusable error
}

// RefKind returns the Kind in its objects' Refs.
func (k Kind) RefKind() string {
	if k.Companion {
		return CompanionKind(k.GroupKind())
	}
	return k.Kind
}

// Kinds is a list of kinds of child.
type Kinds []Kind

// Of returns the kind of a child, and whether the list has it.
func (all Kinds) Of(ref Ref) (Kind, bool) {
	if i := slices.IndexFunc(all, func(kind Kind) bool { return kind.RefKind() == ref.Kind }); i >= 0 {
		return all[i], true
	}
	return Kind{}, false
}
