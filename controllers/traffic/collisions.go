package traffic

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Collision is what another app claims too, of all that one Ingress or route does.
type Collision struct {
	App types.NamespacedName
	// Places are the hosts with their paths, sorted. "*" stands for any host.
	Places []string
}

// Collisions returns one for each other app that has a claim of own's among some live objects.
// The app with the oldest object comes first, so that a newcomer moves none of the others.
func Collisions(own client.Object, among []client.Object) (all []Collision) {
	if len(among) == 0 {
		return nil
	}
	listeners := map[match][]listener{}
	for _, claim := range ClaimsOf(own) {
		listeners[claim.match] = append(listeners[claim.match], claim.listener)
	}
	places := map[types.NamespacedName]sets.Set[string]{}
	for _, other := range slices.SortedFunc(slices.Values(among), oldestFirst) {
		app := appOf(other)
		if app == appOf(own) {
			continue
		}
		for _, claim := range ClaimsOf(other) {
			if !slices.ContainsFunc(listeners[claim.match], claim.listener.overlaps) {
				continue
			}
			if places[app] == nil {
				places[app], all = sets.New[string](), append(all, Collision{App: app})
			}
			places[app].Insert(cmp.Or(claim.host, "*") + claim.path)
		}
	}
	for i := range all {
		all[i].Places = sets.List(places[all[i].App])
	}
	return all
}

func oldestFirst(a, b client.Object) int {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
}

// overlaps is false for a name against a port: only the Gateway, which is not read, knows whether they are one listener.
func (l listener) overlaps(other listener) bool {
	switch {
	case l == listener{}, other == listener{}:
		return true
	case l.name != "" && other.name != "":
		return l.name == other.name
	}
	return l.port == other.port
}
