package appservice

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/controllers/workload"
)

// pass is what one pass knows of one app.
type pass struct {
	// app is the version that the pass began with.
	app    *appv1.AppService
	family *ssa.Family
	now    time.Time

	missingConfig []object.Ref
}

// observe reads an app and its children from the cache. It returns no pass for
// an app that is gone.
func (r *Reconciler) observe(ctx context.Context, key types.NamespacedName) (*pass, error) {
	cached := &appv1.AppService{}
	if err := r.cache.Get(ctx, key, cached, client.UnsafeDisableDeepCopy); err != nil {
		if apierrors.IsNotFound(err) {
			r.applier.Forget(key)
			r.pods.Forget(key)
		}
		return nil, client.IgnoreNotFound(err)
	}
	family, err := r.applier.Observe(ctx, cached, r.children.Kinds())
	if err != nil {
		return nil, err
	}
	p := &pass{family: family, now: time.Now()}
	p.app = p.latest()
	family.Adopt = Adoption(r.api, p.app)
	return p, nil
}

// observeInput gathers what the children are rendered from.
func (r *Reconciler) observeInput(ctx context.Context, p *pass) (in render.Input, err error) {
	in = render.Input{App: p.app, Live: p.family.Children, Peers: r.observeApps(ctx, p, render.PeerApps(p.app))}
	in.ConfigHash, p.missingConfig, err = r.configs.Hash(ctx, p.key(), render.ConfigRefs(p.app))
	return in, err
}

// observeApps returns those of the named apps that the cache holds, and has a
// change to any of them start another pass.
func (r *Reconciler) observeApps(ctx context.Context, p *pass, keys []types.NamespacedName) map[types.NamespacedName]*appv1.AppService {
	apps := map[types.NamespacedName]*appv1.AppService{}
	for _, key := range keys {
		r.references.Track(p.key(), appv1.Kind, key)
		if app := (&appv1.AppService{}); r.cache.Get(ctx, key, app, client.UnsafeDisableDeepCopy) == nil {
			apps[key] = app
		}
	}
	return apps
}

// observeOutcome gathers what status is computed from, once the children are applied.
func (r *Reconciler) observeOutcome(ctx context.Context, p *pass, failure error) (status.Observation, error) {
	pods, err := r.pods.Of(ctx, p.key(), p.family.Children)
	return status.Observation{
		App: p.app, Children: p.family.Children, Pods: pods, MissingConfig: p.missingConfig, Failure: explain(failure), Now: p.now,
	}, err
}

func (p *pass) key() types.NamespacedName { return client.ObjectKeyFromObject(p.app) }

// latest returns the app as the pass's own applies left it.
func (p *pass) latest() *appv1.AppService {
	app, _ := p.family.Owner().(*appv1.AppService)
	return app
}

// stillNeeded spares what older pods need in order to be replaced, until the
// rollout has left none of them.
func (p *pass) stillNeeded(kind ssa.Kind, _ client.Object) bool {
	deployment := object.Get[*appsv1.Deployment](p.family.Children, p.app.Name)
	return kind.Prerequisite && deployment != nil && !workload.RolledOut(deployment)
}
