// Package fleet is the AppServiceClass controller. It hands out turns, and writes only the
// class's status. Each app moves its own pin, in its own pass, when it is given a turn.
//
// Turns are kept only in memory. After a restart, the pins show which apps are changing, which have
// failed, and which revision each had before. The class's status keeps a failure whose app has gone,
// and each shard's wave and places. To an app's release, a moved pin is just a changed spec.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/metrics"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/status"
	"nebula.io/appservice-operator/controllers/watch"
)

// turnTimeout frees the place of an app that has taken its turn and failed to write its pin.
const turnTimeout = time.Minute

// Options configure a Fleet.
type Options struct {
	// Metrics count the applies of the classes' status, and UseMemo skips those that would change nothing.
	Metrics *metrics.Metrics
	UseMemo bool
	// Apps is the AppService controller, whose passes the Fleet starts.
	Apps controller.Controller
	// Shard names the operator's shard, if it has one.
	Shard string
	// Namespaced says that the operator watches only some namespaces, and so may not read classes.
	Namespaced bool
}

// Fleet rolls each class's edits out to its apps.
type Fleet struct {
	Options
	mgr        manager.Manager
	controller controller.Controller
	// classes is a cache of its own, as the manager's holds only what has our label.
	classes  cache.Cache
	watch    lazyWatch
	appQueue atomic.Pointer[queue]

	mu       sync.Mutex
	rollouts map[string]*rollout
}

// rollout is the last decision about a class. A restart loses it, and it is made again from the pins and the class's status.
type rollout struct {
	// apps is how many the class has. Watches read it, and must not wait for a decision.
	apps atomic.Int64

	mu sync.Mutex
	// forgotten is set once the Fleet no longer has this rollout.
	forgotten bool
	// class is the version that was decided on, or nil if there is no such class.
	class    *appv1.AppServiceClass
	decision class.Decision
	fault    *class.UnusableError
	// offered are the apps that may move. taken are those that have, until the cache shows their pins.
	offered sets.Set[types.NamespacedName]
	taken   map[types.NamespacedName]turn
	// proposed are a shard's turns, which it offers once status has their places.
	proposed   *[]types.NamespacedName
	unreported unreported

	// memo and written, the last response, are Reconcile's alone.
	memo    ssa.Memo
	written client.Object
}

type turn struct {
	revision string
	expires  time.Time
}

// New adds the controller to a manager. It runs without classes if the cluster does not serve them.
func New(ctx context.Context, mgr manager.Manager, options Options) (*Fleet, error) {
	f := &Fleet{Options: options, mgr: mgr, rollouts: map[string]*rollout{}}
	if options.Namespaced {
		return f, nil
	}
	var err error
	if f.controller, err = controller.New("appserviceclass", mgr, controller.Options{Reconciler: f}); err != nil {
		return nil, fmt.Errorf("making the controller of classes: %w", err)
	}
	f.classes, err = cache.New(mgr.GetConfig(), cache.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return nil, fmt.Errorf("making the cache of classes: %w", err)
	}
	if fault := f.startWatching(ctx); fault != nil {
		mgr.GetLogger().Info("Running without classes until an app names one", "cause", fault.Message)
	}
	return f, errors.Join(mgr.Add(f.classes), options.Apps.Watch(source.Func(f.keepAppQueue)))
}

// Assign returns the pin that an app should have now, and what is wrong with its class, if anything.
func (f *Fleet) Assign(ctx context.Context, app *appv1.AppService, pin class.Pin, code string) (class.Pin, *class.UnusableError, error) {
	if fault := f.startWatching(ctx); fault != nil {
		return class.Next(app, pin, code, class.State{}, false), fault, nil
	}
	r, key := f.lock(app.Spec.AppServiceClassName), client.ObjectKeyFromObject(app)
	defer r.mu.Unlock()
	latest, err := f.getClass(ctx, app.Spec.AppServiceClassName)
	if err == nil && r.isOutdated(latest) {
		err = f.decide(ctx, r, app.Spec.AppServiceClassName, latest)
	}
	if err != nil {
		return pin, nil, err
	}
	_, hasTaken := r.taken[key]
	mayMove := r.offered.Has(key) || hasTaken && r.taken[key].revision == r.decision.Target.ID
	next := class.Next(app, pin, code, r.decision.State, mayMove)
	if r.offered.Has(key) && next.Revision != pin.Revision {
		r.taken[key] = turn{next.Revision.ID, time.Now().Add(turnTimeout)}
	}
	return next, r.fault, nil
}

// State returns that of a class, as of the last call of Assign.
func (f *Fleet) State(name string) class.State {
	r := f.lock(name)
	defer r.mu.Unlock()
	return r.decision.State
}

// Reconcile decides whose turn it is, and applies the class's status.
func (f *Fleet) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	r := f.lock(request.Name)
	latest, err := f.getClass(ctx, request.Name)
	if err == nil {
		err = f.decide(ctx, r, request.Name, latest)
	}
	// Time alone can end a turn, or a halt whose app has recovered. No watch tells of an unreported app.
	decision, proposed, looksAgain := r.decision, r.proposed, len(r.taken) > 0 || r.decision.Halted || len(r.unreported.members) > 0
	r.mu.Unlock()
	if err != nil || latest == nil {
		r.memo, r.written = ssa.Memo{}, nil
		return reconcile.Result{}, err
	}
	stored, err := f.applyStatus(ctx, r, latest, decision)
	if stored && proposed != nil {
		r.mu.Lock()
		// An app's pass may have decided on a newer spec meanwhile.
		if r.proposed == proposed {
			f.offer(r, *proposed)
		}
		r.mu.Unlock()
	}
	var times []time.Time
	if looksAgain {
		times = append(times, decision.Now.Add(turnTimeout))
	}
	if freeze := resolve.FreezeOf(decision.FrozenUntil, decision.Now); freeze != nil {
		times = append(times, freeze.Until)
	}
	if next := object.NextTime(decision.Now, times...); err == nil && !next.IsZero() {
		return reconcile.Result{RequeueAfter: max(time.Until(next), time.Millisecond)}, nil
	}
	return reconcile.Result{}, err
}

// applyStatus stores the status only if the class is still at the version that was decided on. If it is not, an event starts the next pass.
func (f *Fleet) applyStatus(ctx context.Context, r *rollout, live *appv1.AppServiceClass, decision class.Decision) (stored bool, err error) {
	if r.written != nil && watch.IsNewer(r.written, live) {
		return false, nil
	}
	// The memo cannot see the writes of other shards, as all share one field manager.
	useMemo := f.UseMemo && (f.Shard == "" || r.written != nil && r.written.GetResourceVersion() == live.ResourceVersion)
	applier := ssa.Applier{Client: f.mgr.GetClient(), Manager: appv1.FieldManager, Memo: &r.memo, UseMemo: useMemo, Now: time.Now(), Owner: live}
	computed := class.Status(live, decision)
	result := applier.ApplyStatus(ctx, appv1ac.AppServiceClass(live.Name).WithStatus(computed))
	if f.Metrics.Applied(result); result.Action == object.Conflict {
		return false, nil
	}
	r.written, err = result.Live, result.Err
	if phase := *computed.Phase; err == nil && phase != live.Status.Phase && (phase == appv1.ClassHalted || phase == appv1.ClassInvalid) {
		f.mgr.GetEventRecorder(appv1.FieldManager).Eventf(live, nil, corev1.EventTypeWarning, *computed.Conditions[0].Reason, "Reconcile", "%s", status.Truncate(*computed.Message))
	}
	return err == nil, err
}

// decide replaces a rollout's decision, and starts a pass of each app that this concerns.
func (f *Fleet) decide(ctx context.Context, r *rollout, name string, latest *appv1.AppServiceClass) error {
	members, err := f.members(ctx, r, name)
	if err != nil {
		return err
	}
	r.apps.Store(int64(len(members)))
	decision, fault := class.Decision{}, class.Missing(name)
	switch {
	case latest != nil:
		if r.unreported, err = f.findUnreported(ctx, r.unreported, latest); err != nil {
			return err
		}
		invalid := r.decision.Invalid
		if r.isOutdated(latest) {
			invalid = class.Validate(latest, f.isClusterScoped)
		}
		decision, fault = class.Decide(r.withUnsaved(latest), invalid, slices.Concat(members, r.unreported.members), f.Shard, time.Now()), nil
		if decision.Invalid != nil {
			fault = class.Invalid(name, decision.Invalid)
		}
	case len(members) == 0:
		f.forget(r, name)
	}
	// Each app's status says what is wrong with its class.
	faultChanged := r.offered != nil && !ptr.Equal(r.fault, fault)
	for _, member := range members {
		if faultChanged || member.HasNews(decision.State) {
			f.enqueue(client.ObjectKeyFromObject(member.App))
		}
	}
	var turns []types.NamespacedName
	for _, member := range decision.Turns {
		turns = append(turns, client.ObjectKeyFromObject(member.App))
	}
	r.class, r.decision, r.fault = latest, decision, fault
	r.decision.Turns = nil
	if f.Shard != "" {
		r.proposed, turns = new(turns), nil
	}
	f.offer(r, turns)
	return nil
}

// isClusterScoped is false for a kind that the cluster does not serve. Each app then says so itself.
func (f *Fleet) isClusterScoped(kind schema.GroupVersionKind) bool {
	namespaced, err := apiutil.IsGVKNamespaced(kind, f.mgr.GetRESTMapper())
	return err == nil && !namespaced
}

func (f *Fleet) offer(r *rollout, turns []types.NamespacedName) {
	r.offered = sets.New(turns...)
	for _, app := range turns {
		f.enqueue(app)
	}
}

// withUnsaved returns the class with the last decision's failures that its status has yet
// to show, or has lost. Their apps may be gone by now.
func (r *rollout) withUnsaved(latest *appv1.AppServiceClass) *appv1.AppServiceClass {
	whole := *latest
	for _, failure := range r.decision.Failures {
		if latest.Status.Revision == "" || !slices.Contains(r.class.Status.Failures, failure) {
			whole.Status.Failures = append(slices.Clip(whole.Status.Failures), failure)
		}
	}
	return &whole
}

// members reads a class's apps and their pins from the cache, and ends the turns that it shows.
func (f *Fleet) members(ctx context.Context, r *rollout, name string) ([]class.Member, error) {
	var apps appv1.AppServiceList
	if err := f.mgr.GetCache().List(ctx, &apps, client.MatchingFields{classIndex: name}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing the apps of class %s: %w", name, err)
	}
	maps.DeleteFunc(r.taken, func(_ types.NamespacedName, t turn) bool { return time.Now().After(t.expires) })
	members := make([]class.Member, 0, len(apps.Items))
	for i := range apps.Items {
		app := &apps.Items[i]
		if app.DeletionTimestamp != nil {
			continue
		}
		member, err := f.member(ctx, app)
		if err != nil {
			return nil, fmt.Errorf("reading the pins of class %s: %w", name, err)
		}
		key := client.ObjectKeyFromObject(app)
		if r.taken[key].revision == member.Pin.Revision.ID {
			delete(r.taken, key)
		}
		_, member.Taken = r.taken[key]
		members = append(members, member)
	}
	return members, nil
}

func (f *Fleet) member(ctx context.Context, app *appv1.AppService) (class.Member, error) {
	stored := &corev1.ConfigMap{}
	err := f.mgr.GetCache().Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: app.ClassPinName()}, stored, client.UnsafeDisableDeepCopy)
	return class.Member{App: app, Pin: class.ReadPin(app, stored)}, client.IgnoreNotFound(err)
}

// getClass returns nil for a class that does not exist.
func (f *Fleet) getClass(ctx context.Context, name string) (*appv1.AppServiceClass, error) {
	found := &appv1.AppServiceClass{}
	err := f.classes.Get(ctx, client.ObjectKey{Name: name}, found, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return found, err
}

// lock returns a class's rollout, locked.
func (f *Fleet) lock(name string) *rollout {
	for {
		f.mu.Lock()
		if f.rollouts[name] == nil {
			f.rollouts[name] = &rollout{taken: map[types.NamespacedName]turn{}}
		}
		r := f.rollouts[name]
		f.mu.Unlock()
		if r.mu.Lock(); !r.forgotten {
			return r
		}
		r.mu.Unlock()
	}
}

// forget drops the locked rollout of a class that does not exist, and that no app names.
func (f *Fleet) forget(r *rollout, name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r.forgotten = true
	delete(f.rollouts, name)
}

// sizeOf returns how many apps a class had at its last decision.
func (f *Fleet) sizeOf(name string) int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.rollouts[name]; r != nil {
		return r.apps.Load()
	}
	return 0
}

// isOutdated reports whether the last decision, if there was one, is about another spec or another freeze.
func (r *rollout) isOutdated(latest *appv1.AppServiceClass) bool {
	if r.class == nil || latest == nil {
		return r.offered == nil || r.class != latest
	}
	return r.class.UID != latest.UID || r.class.Generation != latest.Generation ||
		r.class.Annotations[appv1.AnnotationFrozenUntil] != latest.Annotations[appv1.AnnotationFrozenUntil]
}
