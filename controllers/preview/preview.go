// Package preview takes the steps of a pass with no cache and no write, to say what the
// operator would do with a spec. The validating webhook and the plugin share it.
package preview

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/observe"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/shard"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/traffic"
)

// Observe reads an app's children of the given kinds, as far as the cluster serves those.
func Observe(ctx context.Context, c client.Client, app *appv1.AppService, of object.Kinds) (*observe.Observer, error) {
	served := slices.DeleteFunc(slices.Clone(of), func(kind object.Kind) bool {
		_, err := c.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		return kind.Optional && err != nil
	})
	return (&observe.Sources{API: c}).Observe(ctx, app, served)
}

// Render returns all of an app's children as they are once any release has finished, and where
// they send requests. children are those that exist, and peers the apps that its network rules name. Both may be nil.
func Render(app resolve.App, children object.Set, peers map[types.NamespacedName]*appv1.AppService) ([]object.Config, traffic.Routing) {
	snap := snapshot.New(app, children, time.Now())
	plan := release.Released(app, revision.Of(app, snap.Preserved, revision.Config{}))
	routing := traffic.Plan(app, plan, snap, snapshot.Signals{Apps: peers})
	return slices.Concat(render.Prerequisites(app, snap.Preserved), render.Companions(app), render.Objects(app, plan, routing, snap.Preserved)), routing
}

// Changes returns what would become of each child that an app has or should have, once any release has finished.
func Changes(ctx context.Context, c client.Client, stored *appv1.AppService) (changes object.Results, err error) {
	app, err := WithClass(ctx, c, stored)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(app.Invalid, resolve.ValidateQueries("spec", app.Spec.Rollout)); err != nil {
		return nil, err
	}
	o, err := Observe(ctx, c, stored, kinds.Children)
	if err == nil {
		err = o.ListCompanions(ctx, app.Companions...)
	}
	if err != nil {
		return nil, err
	}
	o.AdoptFor(app)
	peers := o.Gather(ctx, snapshot.Reads{Peers: app.Peers()}).Apps
	err = o.UntilCurrent(ctx, func() (*object.Result, error) {
		desired, routing := Render(app, o.Children, peers)
		keep, shardLabels := object.Keep{}, shard.Shard{}.ChildLabels(stored, o.Children)
		for i, config := range desired {
			desired[i] = shard.Label(config, shardLabels)
			keep.Add("it is desired", object.RefOf(config))
		}
		applier := ssa.Applier{Client: c, Manager: appv1.FieldManager, Kinds: o.Kinds, Children: o.Children, Unwritable: o.Unwritable}
		changes = applier.DryRun(ctx, desired, routing.Replace...)
		for _, live := range ssa.Unwanted(o.Children, keep, appv1.FieldManager) {
			ref := object.LiveRef(live)
			if !kinds.HoldsData(ref) && !release.IsTransient(app, ref) {
				changes = append(changes, object.Result{Ref: ref, Action: object.Deleted, Before: live})
			}
		}
		return changes.First(object.Conflict), nil
	})
	return changes, err
}

// Next returns what the release of an app would do in its next pass, if nothing held it. digests
// stand in for those of the ConfigMaps and Secrets that are about to change, and may be nil.
func Next(ctx context.Context, c client.Client, app resolve.App, digests map[object.Ref]*revision.Data) (in release.Input, next release.Result, err error) {
	o, err := Observe(ctx, c, app.AppService, kinds.Workloads("Job", "ConfigMap"))
	if err != nil {
		return in, next, err
	}
	err = o.UntilCurrent(ctx, func() (*object.Result, error) {
		in = release.Input{App: app, Snapshot: o.Snapshot(ctx, app, o.Children)}
		in.Signals = o.Gather(ctx, release.Reads(app, in.Snapshot, hold.Hold{}))
		return nil, cmp.Or(in.Err, in.Unreadable, in.Signals.Err)
	})
	if err != nil {
		return in, next, err
	}
	maps.Copy(in.Signals.Config.Data, digests)
	in.Want = revision.Of(app, in.Preserved, in.Signals.Config)
	return in, release.Next(in, hold.Hold{}), nil
}

// ReadClassPin reads an app's pin. It is the zero Pin for an app that has no class, or no revision of it.
func ReadClassPin(ctx context.Context, c client.Reader, app *appv1.AppService) (class.Pin, error) {
	if app.Spec.AppServiceClassName == "" {
		return class.Pin{}, nil
	}
	stored := &corev1.ConfigMap{}
	err := c.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: app.ClassPinName()}, stored)
	if pin := class.ReadPin(app, stored); pin.IsWhole() {
		return pin, nil
	}
	return class.Pin{}, client.IgnoreNotFound(err)
}

// WithClass returns an app with the defaults that the operator would give it. If the class
// cannot be read, an app that has a revision of it keeps that.
func WithClass(ctx context.Context, c client.Reader, app *appv1.AppService) (resolve.App, error) {
	name := app.Spec.AppServiceClassName
	if name == "" {
		return class.Pin{}.Resolve(app, time.Now()), nil
	}
	pin, err := ReadClassPin(ctx, c, app)
	if err != nil {
		return resolve.App{}, err
	}
	var state class.State
	named := &appv1.AppServiceClass{}
	fault := c.Get(ctx, client.ObjectKey{Name: name}, named)
	if apierrors.IsNotFound(fault) {
		fault = class.Missing(name)
	} else if fault == nil {
		state, fault = class.StateOf(named, time.Now()), class.Invalid(name, class.Validate(named, nil))
	}
	if pin = class.Next(app, pin, revision.OwnCodeOf(app), state, false); pin.Revision.ID == "" {
		return resolve.App{}, fault
	}
	return pin.Resolve(app, time.Now()), nil
}
