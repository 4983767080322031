package watch

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/object"
)

// Stores reads the stores of a cache's informers. The cache's own List copies each object and makes an empty
// one for each kind, which a pass would do some twenty times. What Stores returns is shared: never change it.
type Stores struct {
	mu sync.RWMutex
	// byKind has an informer for all namespaces, or one for each that is watched.
	byKind map[string][]toolscache.SharedIndexInformer
}

// NewInformer is for the cache's options.
func (s *Stores) NewInformer(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
	informer, name := toolscache.NewSharedIndexInformer(pagedIfLarge(source, kind), kind, resync, indexers), reflect.TypeOf(kind).Elem().Name()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKind == nil {
		s.byKind = map[string][]toolscache.SharedIndexInformer{}
	}
	s.byKind[name] = append(s.byKind[name], informer)
	return informer
}

// forget drops a kind that the cache no longer has.
func (s *Stores) forget(kind string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byKind, kind)
}

func (s *Stores) informers(kind string) []toolscache.SharedIndexInformer {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byKind[kind]
}

// index finds the objects of a namespace by a value. Those whose value is empty are left out.
type index struct {
	name    string
	valueOf func(client.Object) string
}

func (i index) addTo(ctx context.Context, c cache.Informers, kind client.Object) error {
	// Once the cache has started, this waits until the informer has filled.
	informer, err := c.GetInformer(ctx, kind)
	if err != nil {
		return fmt.Errorf("indexing %T: %w", kind, err)
	}
	return informer.AddIndexers(i.indexers())
}

func (i index) indexers() toolscache.Indexers {
	return toolscache.Indexers{i.name: func(stored any) ([]string, error) {
		live, _ := stored.(client.Object)
		if value := i.valueOf(live); value != "" {
			return []string{live.GetNamespace() + "/" + value}, nil
		}
		return nil, nil
	}}
}

// find returns the objects of a kind that have a value in an index, by name.
func find[T client.Object](s *Stores, kind string, by index, namespace, value string) (found []T) {
	for _, informer := range s.informers(kind) {
		found = append(found, lookUp[T](informer, by, namespace, value)...)
	}
	return byName(found)
}

func lookUp[T client.Object](informer toolscache.SharedIndexInformer, by index, namespace, value string) (found []T) {
	// It fails only if the index is yet to be added, as when a removed kind has just come back.
	stored, _ := informer.GetIndexer().ByIndex(by.name, namespace+"/"+value)
	for _, item := range stored {
		typed, _ := item.(T)
		found = append(found, typed)
	}
	return found
}

// get returns an object, or nil.
func (s *Stores) get(namespace string, ref object.Ref) client.Object {
	for _, informer := range s.informers(ref.Kind) {
		if stored, found, _ := informer.GetStore().GetByKey(namespace + "/" + ref.Name); found {
			live, _ := stored.(client.Object)
			return live
		}
	}
	return nil
}

// Labelled returns the objects of some kinds that name an app in their label, whoever controls them.
func (s *Stores) Labelled(app types.NamespacedName, of object.Kinds) (all []client.Object) {
	for _, kind := range of {
		all = append(all, find[client.Object](s, kind.Kind, byApp, app.Namespace, app.Name)...)
	}
	return all
}
