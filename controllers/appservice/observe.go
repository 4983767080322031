package appservice

import (
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/controllers/watch"
	"nebula.io/appservice-operator/controllers/workload"
)

// pass is what one pass knows of one app.
type pass struct {
	// app is the version that the pass began with.
	app    *appv1.AppService
	family *ssa.Family
	now    time.Time

	missingConfig []object.Ref
	answers       map[string]*promql.Answer
	plan          release.Plan
	healing       *appv1.SelfHealingStatus
	// farewell names the preDelete Job that a deletion waits for.
	farewell string
	// next is when time alone calls for another pass.
	next time.Time
}

// observe reads an app and its children from the cache. It returns no pass for
// an app that is gone.
func (r *Reconciler) observe(ctx context.Context, key types.NamespacedName) (*pass, error) {
	cached := &appv1.AppService{}
	if err := r.cache.Get(ctx, key, cached, client.UnsafeDisableDeepCopy); err != nil {
		if apierrors.IsNotFound(err) {
			r.applier.Forget(key)
			r.pods.Forget(key)
			r.reporter.metrics.Forget(key)
		}
		return nil, client.IgnoreNotFound(err)
	}
	family, err := r.applier.Observe(ctx, cached, r.children.Kinds())
	if err != nil {
		return nil, err
	}
	p := &pass{family: family, now: time.Now(), answers: map[string]*promql.Answer{}}
	p.app = p.latest()
	family.Adopt = Adoption(r.api, p.app)
	return p, nil
}

// observeInput gathers what the children are rendered from.
func (r *Reconciler) observeInput(ctx context.Context, p *pass) (in render.Input, err error) {
	in = render.Input{App: p.app, Live: p.family.Children, Peers: map[types.NamespacedName]*appv1.AppService{}}
	for _, key := range render.PeerApps(p.app) {
		in.Peers[key] = r.observeApp(ctx, p, key)
	}
	in.ConfigHash, p.missingConfig, err = r.configs.Hash(ctx, p.key(), render.ConfigRefs(p.app))
	return in, err
}

// observeApp returns another app if the cache holds it, and has its next change
// start another pass.
func (r *Reconciler) observeApp(ctx context.Context, p *pass, key types.NamespacedName) *appv1.AppService {
	r.references.Track(p.key(), appv1.Kind, key)
	if app := (&appv1.AppService{}); r.cache.Get(ctx, key, app, client.UnsafeDisableDeepCopy) == nil {
		return app
	}
	return nil
}

func (r *Reconciler) observePods(ctx context.Context, p *pass) (workload.Pods, error) {
	// A refusal of a Job's pods changes nothing that we watch.
	if slices.ContainsFunc(object.All[*batchv1.Job](p.family.Children), workload.LacksPods) {
		p.again(p.now.Add(watch.RefusalDelay))
	}
	return r.pods.Of(ctx, p.app, p.family.Children)
}

// observeOutcome gathers what status is computed from, once the children are applied.
func (r *Reconciler) observeOutcome(ctx context.Context, p *pass, failure error) (status.Observation, error) {
	pods, err := r.observePods(ctx, p)
	if err != nil {
		return status.Observation{}, err
	}
	for _, deployment := range object.All[*appsv1.Deployment](p.family.Children) {
		if deadline := workload.OwnDeadline(deployment, pods[deployment.UID]); deadline.After(p.now) {
			p.again(deadline)
		}
	}
	backups, err := r.pods.BackupJobs(ctx, p.app, pods)
	return status.Observation{
		App: p.app, Children: p.family.Children, Pods: pods, Plan: p.plan, Farewell: p.farewell, Healing: p.healing, BackupJobs: backups,
		MissingConfig: p.missingConfig, Failure: explain(failure), Now: p.now,
	}, err
}

// again asks for another pass no later than at, unless that is zero.
func (p *pass) again(at time.Time) {
	if !at.IsZero() && (p.next.IsZero() || at.Before(p.next)) {
		p.next = at
	}
}

func (p *pass) key() types.NamespacedName { return client.ObjectKeyFromObject(p.app) }

// latest returns the app as the pass's own applies left it.
func (p *pass) latest() *appv1.AppService {
	app, _ := p.family.Owner().(*appv1.AppService)
	return app
}

// stillNeeded spares what the release needs, and what older pods need in order
// to be replaced, until the rollout has left none of them.
func (p *pass) stillNeeded(kind ssa.Kind, child client.Object) bool {
	deployment := object.Get[*appsv1.Deployment](p.family.Children, p.app.Name)
	return p.plan.Needs(p.app, child) || kind.Prerequisite && deployment != nil && !workload.RolledOut(deployment)
}
