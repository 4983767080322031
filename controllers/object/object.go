// Package object is the vocabulary that the steps of a pass share: desired
// objects, live objects, and the names that pair them.
package object

import (
	"cmp"
	"reflect"
	"slices"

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

// Metadata returns config's metadata, to read or change. Every generated
// configuration embeds it, but no interface can reach it: the With methods
// return their own concrete type.
func Metadata(config Config) *metav1ac.ObjectMetaApplyConfiguration {
	field := reflect.ValueOf(config).Elem().FieldByName("ObjectMetaApplyConfiguration")
	metadata, _ := reflect.TypeAssert[*metav1ac.ObjectMetaApplyConfiguration](field)
	return metadata
}

// GVK returns config's group, version and kind.
func GVK(config Config) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(*config.GetAPIVersion(), *config.GetKind())
}

// Ref names an object among one owner's children.
type Ref struct {
	Kind string
	Name string
}

// RefOf returns the name of a desired object.
func RefOf(config Config) Ref {
	return Ref{Kind: *config.GetKind(), Name: *config.GetName()}
}

func (r Ref) String() string { return r.Kind + " " + r.Name }

// Compare orders by kind, then name.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Kind, other.Kind), cmp.Compare(r.Name, other.Name))
}

// Set holds live objects. They are shared with the cache: never change one.
type Set map[Ref]client.Object

// NewSet returns a Set of objects.
func NewSet(objects ...client.Object) Set {
	set := Set{}
	for _, live := range objects {
		set[LiveRef(live)] = live
	}
	return set
}

// LiveRef returns the name of a live object. Typed objects often arrive with
// no TypeMeta, but their Go type is named after their kind.
func LiveRef(live client.Object) Ref {
	return Ref{Kind: reflect.TypeOf(live).Elem().Name(), Name: live.GetName()}
}

// Get returns the object of type T with that name, or nil.
func Get[T client.Object](set Set, name string) T {
	live, _ := set[Ref{Kind: reflect.TypeFor[T]().Elem().Name(), Name: name}].(T)
	return live
}

// All returns the objects of type T, by name.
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
