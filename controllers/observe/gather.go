package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/watch"
)

// Gather makes the reads that a pass has asked for. A change to any object that it has read starts another pass.
func (o *Observer) Gather(ctx context.Context, reads snapshot.Reads) snapshot.Signals {
	in := snapshot.Signals{
		Config: revision.Config{Namespace: reads.ConfigNamespace, Data: map[object.Ref]*revision.Data{}},
		Apps:   map[types.NamespacedName]*appv1.AppService{}, Endpoints: map[string]time.Time{}, Answers: map[string]*promql.Answer{},
	}
	for _, ref := range reads.Uncached {
		in.Err = cmp.Or(in.Err, o.lookFor(ctx, ref))
	}
	in.Outdated = o.outdated
	for _, ref := range reads.Config.Sorted() {
		if data, err := o.configData(ctx, ref); err != nil {
			in.Problems = append(in.Problems, err)
		} else {
			in.Config.Data[ref] = data
		}
	}
	for _, ref := range reads.Borrowed {
		if found, err := o.exists(ctx, ref); err != nil {
			in.Problems = append(in.Problems, err)
		} else if !found {
			in.Absent = append(in.Absent, ref)
		}
	}
	for waiting := slices.Clone(reads.Dependencies); len(waiting) > 0; waiting = waiting[1:] {
		if _, known := in.Apps[waiting[0]]; known {
			continue
		}
		other, err := o.otherApp(ctx, waiting[0])
		if in.Apps[waiting[0]] = other; err != nil {
			in.Problems = append(in.Problems, err)
		} else if other != nil && !resolve.IsAvailable(other) {
			waiting = append(waiting, resolve.Dependencies(other)...)
		}
	}
	for _, key := range reads.Peers {
		other, err := o.otherApp(ctx, key)
		in.Apps[key], in.Err = other, cmp.Or(in.Err, err)
	}
	if o.Cache == nil {
		return in
	}
	if len(reads.Selectors) > 0 {
		lookup := o.Pods.For(ctx, o.Stored)
		in.Pods, in.Jobs = lookup.PodsPastCache(reads.Selectors), lookup.Jobs()
		in.Err = cmp.Or(in.Err, lookup.Err)
	}
	for _, service := range reads.Endpoints {
		in.Endpoints[service] = o.endpointsSince(ctx, service)
	}
	for _, query := range reads.Queries {
		answer, due := o.Poller.Latest(o.key(), query, reads.Pods...)
		in.Answers[query], in.RequeueAt = answer, object.NextTime(o.Now, in.RequeueAt, due)
	}
	for _, query := range reads.TrustedQueries {
		answer, due := o.Poller.LatestTrusted(o.key(), query, reads.Pods...)
		in.Answers[query], in.RequeueAt = answer, object.NextTime(o.Now, in.RequeueAt, due)
	}
	return in
}

func (o *Observer) key() types.NamespacedName { return client.ObjectKeyFromObject(o.Stored) }

// lookFor has the pass begin again if the API server has a child that the cache lacks. An object
// of that name that may not be adopted is no child, and the apply reports it.
func (o *Observer) lookFor(ctx context.Context, ref object.Ref) error {
	live, err := o.read(ctx, ref)
	if live == nil {
		return err
	}
	err = o.update(ctx, ref, live)
	if _, taken := errors.AsType[*ssa.NameTakenError](err); taken {
		return nil
	}
	o.outdated = o.outdated || err == nil
	return err
}

func (o *Observer) configData(ctx context.Context, ref object.Ref) (*revision.Data, error) {
	if o.Cache != nil {
		return o.References.Data(ctx, o.key(), ref)
	}
	live := kinds.New(corev1.SchemeGroupVersion.WithKind(ref.Kind))
	if err := o.API.Get(ctx, client.ObjectKey{Namespace: o.Stored.Namespace, Name: ref.Name}, live); err != nil {
		return nil, client.IgnoreNotFound(fmt.Errorf("reading %s: %w", ref, err))
	}
	return revision.DataOf(live), nil
}

func (o *Observer) exists(ctx context.Context, ref object.Ref) (bool, error) {
	gvk, key := corev1.SchemeGroupVersion.WithKind(ref.Kind), client.ObjectKey{Namespace: o.Stored.Namespace, Name: ref.Name}
	if o.Cache != nil {
		version, err := o.References.Version(ctx, o.key(), gvk, key)
		return version != "", err
	}
	if err := o.API.Get(ctx, key, kinds.New(gvk)); err != nil {
		return false, client.IgnoreNotFound(fmt.Errorf("reading %s: %w", ref, err))
	}
	return true, nil
}

// otherApp returns nil if there is no app of that name, or if a user may not read it.
func (o *Observer) otherApp(ctx context.Context, key types.NamespacedName) (*appv1.AppService, error) {
	from := o.API
	if o.Cache != nil {
		from = o.Cache
		o.References.Track(o.key(), appv1.Kind, key)
	}
	if other := (&appv1.AppService{}); from.Get(ctx, key, other, client.UnsafeDisableDeepCopy) == nil {
		return other, nil
	}
	if o.Shard.IsZero() {
		return nil, nil
	}
	return o.References.OtherApp(ctx, o.key(), key)
}

// endpointsSince returns a time since which a Service has had a ready endpoint, or zero. EndpointSlices
// are not cached, as they matter only in the seconds before a route gains a backend.
func (o *Observer) endpointsSince(ctx context.Context, service string) time.Time {
	all, err := watch.List[*discoveryv1.EndpointSlice](ctx, o.API, &discoveryv1.EndpointSliceList{},
		client.InNamespace(o.Stored.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: service})
	if err != nil {
		// That counts as no endpoints, so that the route stays as it is and the rest goes on.
		log.FromContext(ctx).Error(err, "The release waits for endpoints that cannot be read", "service", service)
	}
	var times []time.Time
	for _, slice := range all {
		written := slice.CreationTimestamp.Time
		for _, entry := range slice.ManagedFields {
			if entry.Time != nil && entry.Time.After(written) {
				written = entry.Time.Time
			}
		}
		if slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return ptr.Deref(e.Conditions.Ready, true) }) {
			times = append(times, written)
		}
	}
	return object.NextTime(time.Time{}, times...)
}
