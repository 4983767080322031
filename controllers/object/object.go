// Package object holds the types that the steps of a reconcile share: desired objects
// (apply configurations), live objects, the references that match one to the other, and
// the results of writes.
package object

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Config is a desired object: any generated, typed apply configuration.
type Config interface {
	runtime.ApplyConfiguration
	GetAPIVersion() *string
	GetKind() *string
	GetNamespace() *string
	GetName() *string
}

// Metadata returns a pointer to config's metadata. It uses reflection because the
// generated With methods each return their own concrete type, so no interface covers them.
func Metadata(config Config) *metav1ac.ObjectMetaApplyConfiguration {
	field := reflect.ValueOf(config).Elem().FieldByName("ObjectMetaApplyConfiguration")
	metadata, _ := reflect.TypeAssert[*metav1ac.ObjectMetaApplyConfiguration](field)
	return metadata
}

// WithOwnMetadata returns a copy of config whose metadata's fields can be set, and that metadata.
func WithOwnMetadata(config Config) (Config, *metav1ac.ObjectMetaApplyConfiguration) {
	value, metadata := reflect.New(reflect.TypeOf(config).Elem()), new(*Metadata(config))
	value.Elem().Set(reflect.ValueOf(config).Elem())
	value.Elem().FieldByName("ObjectMetaApplyConfiguration").Set(reflect.ValueOf(metadata))
	copied, _ := reflect.TypeAssert[Config](value)
	return copied, metadata
}

// GVK returns config's group, version and kind.
func GVK(config Config) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(*config.GetAPIVersion(), *config.GetKind())
}

// Ref identifies one of an owner's children, which all share its namespace.
type Ref struct {
	Kind string
	Name string
}

// RefOf returns the Ref of a desired object.
func RefOf(config Config) Ref {
	if untyped, is := config.(*Untyped); is && untyped.Companion {
		return Ref{Kind: CompanionKind(GVK(config).GroupKind()), Name: *config.GetName()}
	}
	return Ref{Kind: *config.GetKind(), Name: *config.GetName()}
}

func (r Ref) String() string { return r.PlainKind() + " " + r.Name }

// PlainKind returns the kind without a companion's group.
func (r Ref) PlainKind() string {
	kind, _, _ := strings.Cut(r.Kind, ".")
	return kind
}

// IsCompanion reports whether the Ref has a CompanionKind.
func (r Ref) IsCompanion() bool { return strings.Contains(r.Kind, ".") }

// Compare orders by kind, then name.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Kind, other.Kind), cmp.Compare(r.Name, other.Name))
}

// Set holds live objects. They are shared with the informer cache, so they must not be
// modified.
type Set map[Ref]client.Object

// NewSet returns a Set of objects.
func NewSet(objects ...client.Object) Set {
	set := Set{}
	for _, live := range objects {
		set[LiveRef(live)] = live
	}
	return set
}

// With returns the set as some writes have left it.
func (s Set) With(results Results) Set {
	next := make(Set, len(s)+len(results))
	maps.Copy(next, s)
	for _, result := range results {
		if next[result.Ref] = result.Live; result.Live == nil {
			delete(next, result.Ref)
		}
	}
	return next
}

// Refs returns the set's Refs in order.
func (s Set) Refs() []Ref { return slices.SortedFunc(maps.Keys(s), Ref.Compare) }

// LiveRef returns the Ref of a live object. It takes the kind from the name of the Go
// type, because typed objects often have an empty TypeMeta.
func LiveRef(live client.Object) Ref {
	if companion, is := live.(*unstructured.Unstructured); is {
		return Ref{Kind: CompanionKind(companion.GroupVersionKind().GroupKind()), Name: live.GetName()}
	}
	return Ref{Kind: reflect.TypeOf(live).Elem().Name(), Name: live.GetName()}
}

// Get returns the object of type T with that name, or nil.
func Get[T client.Object](set Set, name string) T {
	live, _ := set[Ref{Kind: reflect.TypeFor[T]().Elem().Name(), Name: name}].(T)
	return live
}

// All returns the objects of type T, sorted by name.
func All[T client.Object](set Set) []T {
	var all []T
	for _, live := range set {
		if typed, ok := live.(T); ok {
			all = append(all, typed)
		}
	}
	slices.SortFunc(all, func(a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return all
}

// WithoutKeys returns a copy of labels or annotations that lacks some.
func WithoutKeys(all map[string]string, keys []string) map[string]string {
	kept := Merge(all)
	for _, key := range keys {
		delete(kept, key)
	}
	return kept
}

// Merge returns the union of labels or annotations, in which later ones win.
func Merge(all ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, one := range all {
		maps.Copy(merged, one)
	}
	return merged
}
