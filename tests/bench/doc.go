// Command bench measures the operator against references, each on a fresh API
// server. docs/performance.md gives the loads and the figures.
//
// # Method
//
// It needs Linux. The operator has its default flags and no GOMEMLIMIT. Kubernetes' controllers run only for loads with pods.
// Writes include Events. They come from the audit log, refused ones included; for three-field apps that
// is a separate run, and for full apps they come from the operator's metrics.
//
// In a release, each contender has 16 workers, no rate limit and a ServiceAccount's token. Its cost is counted
// until its requests have stopped. Argo Rollouts takes minutes to build from tests/tools/argo-rollouts. It gets the same
// pods and Service, with maxUnavailable: 0, and stores the start of a pause in whole seconds.
//
// The classic operator has as many workers as ours. The part slow edits an app 11 times, a second apart: status showed an
// edit after a median of 0.02 s, and after at most 0.02 s with the slow apps and 0.05 s without. The part answers asks a
// stand-in for Prometheus, and counts CPU over 20 s. The changed Secret is one that 10 of 1,000 apps use.
//
// # Where the time goes
//
// To take a profile, add ARGS=--pprof-bind-address=127.0.0.1:6060 to `make bench`. In that of the release, sending
// applies and decoding the answers is 8 of the passes' 41 points. Decoding watches takes 17% of the CPU, the HTTP/2
// connection 14%, and collecting garbage 9%. Besides status, each app takes these writes:
//
//	                           operator   Argo Rollouts
//	Deployments, ReplicaSets   5.3        9.4
//	ConfigMaps, the Rollout    8          1
//	Events                     5          14.6
//
// Of the ConfigMaps, 6 are the record and 2 the history. A release that ends within the lag of the counts takes
// 24 writes, 6 of them status, which tests/integration/cost_test.go counts. An apply of status costs the API server
// 4 to 5 ms, two fifths of it for the CRD's CEL rules, which run on the whole object.
//
// Canary pods cannot become stable ones, as their label app.nebula.io/track is in each ReplicaSet's selector.
// Relabelling them would take the right to patch every pod, and would race the stable ReplicaSet.
//
// Among 1,000 apps, Kubernetes' controllers slow down, so an app's release has 26 passes and 14 writes of status.
// A new image for a full app takes 9 passes, against 21 in f5c8daa. Each new spec is also merged
// with its class and checked by the CRD's rules, and the operator uses an eighth of the two cores.
//
// Creating an app takes 11 ms among 10,000 and 8 ms among 1,000, because the API server counts all addresses in use for
// each new Service (ipallocator.Used). A three-field app costs no read past the cache, and a full app about one.
package main
