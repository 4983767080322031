// Package cluster runs a throwaway Kubernetes cluster on loopback, with no Docker: a real etcd, API server,
// controller manager and scheduler, and nodes simulated by kwok. Tests, the demo and benchmarks share it.
//
// It never reads the caller's kubeconfig, so nothing started here can reach another cluster.
//
//	c, err := cluster.Start(ctx, cluster.Options{})
//	defer c.Stop()
//	err = c.InstallChart(ctx)
//	operator, err := c.StartOperator(ctx, cluster.OperatorOptions{Args: []string{"--apply-cache=false"}})
//	output, err := c.Kubectl(ctx, manifest, "apply", "-f", "-")
//
// The API server enforces RBAC and OwnerReferencesPermissionEnforcement. With an etcd older than 3.5.13,
// its WatchList feature is off. Take any port from kit.FreeAddress, whose reservation is tested on Linux
// only. On macOS, a test that panics or times out leaves the processes running.
//
// A change to the module tests/tools builds the programs again, and their old cache folders can be deleted.
// Keep the libraries that it shares with the main go.mod at the same versions, so that they are compiled once.
package cluster
