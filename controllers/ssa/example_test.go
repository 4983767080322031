package ssa_test

import (
	"context"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/tests/cluster"
)

const manager = "example"

// pass is all that a controller does for one owner. The same lines create, update, repair and delete.
func pass(ctx context.Context, c client.Client, memo *ssa.Memo, children object.Set, desired ...object.Config) object.Results {
	applier := ssa.Applier{
		Client: c, Manager: manager, Memo: memo, UseMemo: true, Now: time.Now(), Children: children,
		Kinds: object.Kinds{{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("ConfigMap")}},
	}
	keep := object.Keep{}
	for _, result := range applier.Apply(ctx, desired) {
		keep.Add("it is desired", result.Ref)
	}
	applier.Prune(ctx, ssa.Unwanted(children, keep, manager))
	return applier.Results
}

// This example keeps a ConfigMap, on a real API server that it starts.
func Example() {
	ctx := context.Background()
	log.SetLogger(logr.Discard())
	server, err := cluster.Start(ctx, cluster.Options{Bare: true})
	check(err)
	defer func() { check(server.Stop()) }()
	c, err := client.New(server.Config, client.Options{})
	check(err)

	// An operator reads the children from its cache.
	observe := func() object.Set {
		stored := &corev1.ConfigMap{}
		if err := c.Get(ctx, client.ObjectKey{Namespace: "default", Name: "settings"}, stored); err != nil {
			check(client.IgnoreNotFound(err))
			return nil
		}
		return object.NewSet(stored)
	}
	settings := func(data map[string]string) object.Config {
		return corev1ac.ConfigMap("settings", "default").WithLabels(map[string]string{"app": "shop"}).WithData(data)
	}
	memo := &ssa.Memo{}
	step := func(title string, children object.Set, desired ...object.Config) {
		result := pass(ctx, c, memo, children, desired...)[0]
		fmt.Println(title)
		fmt.Println(" ", result.Action, result.Reverted)
		if stored := object.Get[*corev1.ConfigMap](observe(), "settings"); stored != nil {
			fmt.Println(" ", stored.Data)
		}
	}
	red := settings(map[string]string{"color": "red"})

	step("The first pass creates the child.", observe(), settings(map[string]string{"color": "red", "size": "large"}))
	step("A pass that repeats it sends nothing.", observe(), settings(map[string]string{"color": "red", "size": "large"}))
	stale := observe()
	step("A field that is left out is removed.", observe(), red)
	step("A pass that has observed an older version changes nothing.", stale, settings(map[string]string{"color": "green"}))
	step("Nor does one that does not know that the name is in use.", nil, settings(map[string]string{"color": "green"}))
	check(c.Apply(ctx, corev1ac.ConfigMap("settings", "default").WithData(map[string]string{"color": "blue", "note": "mine"}),
		client.FieldOwner("alice"), client.ForceOwnership))
	step("Our field is taken back, and Alice's own stays.", observe(), red)
	step("A child that is left out is deleted.", observe())

	// Output:
	// The first pass creates the child.
	//   Applied []
	//   map[color:red size:large]
	// A pass that repeats it sends nothing.
	//   Unchanged []
	//   map[color:red size:large]
	// A field that is left out is removed.
	//   Applied []
	//   map[color:red]
	// A pass that has observed an older version changes nothing.
	//   Conflict []
	//   map[color:red]
	// Nor does one that does not know that the name is in use.
	//   Conflict []
	//   map[color:red]
	// Our field is taken back, and Alice's own stays.
	//   Applied [alice changed data.color]
	//   map[color:red note:mine]
	// A child that is left out is deleted.
	//   Deleted []
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
