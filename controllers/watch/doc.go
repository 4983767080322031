// Package watch starts a pass whenever something that an app depends on changes,
// while holding as little of the cluster in memory as it can.
//
// The caches hold:
//
//   - all AppServices, and all classes unless the operator is limited to some namespaces;
//   - children with the label app.nebula.io/name;
//   - companions with the label app.nebula.io/companion, once some app has that kind;
//   - ReplicaSets and pods with the label app.nebula.io/track, without most of their specs. An adopted
//     workload's pods lack it, so they get watches of their own, whose events never wait;
//   - the names and versions of ConfigMaps and Secrets, once some app refers to that kind, and the hash
//     of each version that one refers to;
//   - no Events. A pod's are read once it has waited 20 s for its volumes or its network.
//
// A cache can lag behind the operator's own writes. So for CacheLag, a response stands
// in for a cached object that is older or missing.
package watch
