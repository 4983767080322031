// Package observe makes all the reads of a pass, and returns them as the values of package snapshot.
package observe

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/internal/adoption"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/shard"
	"nebula.io/appservice-operator/controllers/watch"
)

// Sources are where Observers read.
type Sources struct {
	// API reads past any cache.
	API client.Reader

	// The rest is left out by a program that has no cache. Its Observers see no pods, and ask no Prometheus.
	Cache      client.Reader
	Stores     *watch.Stores
	Pods       *watch.Pods
	References *watch.References
	Companions *watch.Companions
	Poller     *promql.Poller
	Shard      shard.Shard
	// HistoryLimitIsImmutable is set if the API server refuses a change of a StatefulSet's revisionHistoryLimit.
	HistoryLimitIsImmutable bool
	// Recent holds, by the app's UID, the API server's latest responses, which the cache may not show yet.
	Recent *utilcache.Expiring
}

// Observer reads for one pass of one app. It keeps the newest that it knows of the app and its children.
type Observer struct {
	*Sources
	Now    time.Time
	Kinds  object.Kinds
	Stored *appv1.AppService
	// Children is replaced, and never changed, as a pass may still hold the earlier set.
	Children object.Set
	// Unwritable says why the name of a child cannot be written.
	Unwritable map[object.Ref]error
	// AheadOfCache is set when a child is known only from a recent response. If it is deleted before
	// the informer sees it, there will be no event, so the app needs another pass after watch.CacheLag.
	AheadOfCache bool

	recent   map[object.Ref]response
	adoption adoption.Checker
	// gaveUp is the Err of the last attempt's Snapshot, so that it writes only a status that says so.
	gaveUp error
	// outdated is set when a read has shown that the pass must begin again, and appChanged when it must end.
	outdated, appChanged, searched bool
}

type response struct {
	live client.Object
	at   time.Time
}

// Observe lists an app's children of the given kinds.
func (s *Sources) Observe(ctx context.Context, app *appv1.AppService, of object.Kinds) (*Observer, error) {
	o := &Observer{Sources: s, Now: time.Now(), Kinds: of, Stored: app, Unwritable: map[object.Ref]error{}, recent: map[object.Ref]response{}}
	o.adoption.API = s.API
	if s.Cache == nil {
		return o, o.listPastCache(ctx)
	}
	o.addChildren(s.Stores.Labelled(o.key(), of))
	// Without the last pass's responses, the watch event for one write would start a pass that does
	// not see the other writes yet, and sends them again.
	stored, _ := s.Recent.Get(app.UID)
	earlier, _ := stored.(map[object.Ref]response)
	s.Recent.Delete(app.UID)
	o.addRecent(earlier, false)
	// The class pin, which may be among those, says which kinds of companion to look for.
	o.addCachedCompanions(ctx)
	o.addRecent(earlier, true)
	return o, nil
}

func (o *Observer) addRecent(responses map[object.Ref]response, ofCompanions bool) {
	for ref, last := range responses {
		cached := o.Children[ref]
		if ref.Kind == appv1.Kind {
			cached = o.Stored
		}
		if ref.IsCompanion() == ofCompanions && o.Now.Sub(last.at) <= watch.CacheLag && (cached == nil || watch.IsNewer(last.live, cached)) {
			o.AheadOfCache = o.AheadOfCache || cached == nil
			o.remember(ref, last)
		}
	}
}

// Time returns Now.
func (o *Observer) Time() time.Time { return o.Now }

func (o *Observer) listPastCache(ctx context.Context) error {
	var all []client.Object
	for _, kind := range o.Kinds {
		if kind.Companion {
			continue
		}
		found, err := watch.List[client.Object](ctx, o.API, kinds.NewList(kind.GroupVersionKind),
			client.InNamespace(o.Stored.Namespace), client.MatchingLabels{appv1.LabelName: o.Stored.Name})
		// The plugin lists with its user's rights, and the built-in view and edit roles do not cover other projects' CRDs.
		if all = append(all, found...); err != nil && (!kind.Optional || !apierrors.IsForbidden(err)) {
			return err
		}
	}
	o.addChildren(all)
	return nil
}

func (o *Observer) addChildren(labelled []client.Object) {
	o.Children = o.Children.With(nil)
	for _, live := range labelled {
		// A companion of one of our own kinds is in both caches.
		if ref := object.LiveRef(live); o.isChild(live) && ref.IsCompanion() == (live.GetLabels()[appv1.LabelCompanion] != "") {
			o.Children[ref] = live
		}
	}
}

// Note takes in the responses to writes, for the rest of this pass and for the next.
func (o *Observer) Note(results object.Results) {
	if len(results) > 0 {
		o.Children = o.Children.With(nil)
	}
	for _, result := range results {
		if result.Live == nil && (result.Before != nil || result.Sent) {
			delete(o.Children, result.Ref)
			delete(o.recent, result.Ref)
		} else if result.Live != result.Before {
			o.remember(result.Ref, response{result.Live, time.Now()})
		}
	}
}

func (o *Observer) remember(ref object.Ref, last response) {
	if app, isApp := last.live.(*appv1.AppService); isApp {
		o.Stored = app
	} else {
		o.Children[ref] = last.live
	}
	o.recent[ref] = last
	o.Recent.Set(o.Stored.UID, o.recent, watch.CacheLag)
}
