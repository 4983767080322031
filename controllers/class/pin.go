// Package class decides which revision of an AppServiceClass each app has. It is pure.
//
// Each app is pinned to a revision by a ConfigMap of its own, which holds that revision's
// defaults. So an edit of the class, or its deletion, changes no app by itself. Decide
// says whose turn it is to take the new revision, and Next moves that app's pin.
//
// A large class looks at its apps less often: with 1,000 of them, its status and the next turns can lag by 3 s. A shard
// stores its places in status.shards before it moves an app. To find the apps that match no shard, each shard lists all
// AppServices at each edit, and each minute while it waits for one.
package class

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/merge"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Pin ties an app to a revision of its class. The zero Pin is that of an app that has none yet.
type Pin struct {
	Class    string
	Revision Revision
	// Code is a hash of the app's own pod templates, and Retry its retry annotation. A change
	// of either is a release by the app's team, and not by the class.
	Code, Retry string
	// FrozenUntil is the class's annotation of that name, while its freeze lasts.
	FrozenUntil string
	// Kinds has a line for each kind of which the app may have a companion. It is stored before the first is made.
	Kinds string

	// Previous is set from when a rollout moves the app until both have settled. It is the
	// last revision that the app had settled on, and WasReady says whether it was Ready then.
	Previous Revision
	WasReady bool
	// Failure outlives the failed release, so that the rollout stays halted if the team
	// stops the app or releases it on the last good revision.
	Failure Failure
}

// Failure says how an app failed under a revision.
type Failure struct {
	Revision, Reason, Message string
	// Retry is the class's retry annotation at the time. A new value forgives the failure.
	Retry string
}

// fields gives each field its key in the ConfigMap. Users' clusters store these, so a key
// can be added, but never renamed or given another meaning.
func (p *Pin) fields() map[string]*string {
	return map[string]*string{
		"class": &p.Class, "revision": &p.Revision.ID, "defaults": &p.Revision.JSON, "code": &p.Code, "retry": &p.Retry, "frozenUntil": &p.FrozenUntil,
		"extras": &p.Revision.Extras, "previousExtras": &p.Previous.Extras, kindsKey: &p.Kinds,
		"previousRevision": &p.Previous.ID, "previousDefaults": &p.Previous.JSON,
		"failedRevision": &p.Failure.Revision, "failedReason": &p.Failure.Reason, "failedMessage": &p.Failure.Message, "failedRetry": &p.Failure.Retry,
	}
}

const wasReadyKey, kindsKey = "wasReady", "companionKinds"

// Data returns the data of the pin's ConfigMap.
func (p Pin) Data() map[string]string {
	data := map[string]string{}
	for key, field := range p.fields() {
		data[key] = *field
	}
	if p.WasReady {
		data[wasReadyKey] = strconv.FormatBool(true)
	}
	maps.DeleteFunc(data, func(_, value string) bool { return value == "" })
	return data
}

// ReadPin returns the pin in an app's ConfigMap, which may be nil. A pin to another class is none.
func ReadPin(app *appv1.AppService, stored *corev1.ConfigMap) Pin {
	var pin Pin
	if stored == nil || stored.Labels[appv1.LabelName] != app.Name || stored.Data["class"] != app.Spec.AppServiceClassName {
		return pin
	}
	for key, field := range pin.fields() {
		*field = stored.Data[key]
	}
	pin.WasReady, _ = strconv.ParseBool(stored.Data[wasReadyKey])
	return pin
}

// MaxKinds is how many kinds of companion a class can have.
const MaxKinds = 64

// ReadKinds returns the Kinds of a pin's ConfigMap, which may be nil, whichever class that is of.
func ReadKinds(stored *corev1.ConfigMap) (kinds []schema.GroupVersionKind) {
	if stored == nil {
		return nil
	}
	for line := range strings.Lines(stored.Data[kindsKey]) {
		// The kinds of two revisions may be in use at once.
		if words := strings.Fields(line); len(words) == 2 && len(kinds) < 2*MaxKinds {
			kinds = append(kinds, schema.FromAPIVersionAndKind(words[0], words[1]))
		}
	}
	return kinds
}

// WithKinds returns the pin with these Kinds.
func (p Pin) WithKinds(kinds []schema.GroupVersionKind) Pin {
	var lines []string
	for _, kind := range kinds {
		lines = append(lines, kind.GroupVersion().String()+" "+kind.Kind)
	}
	p.Kinds = strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), "\n")
	return p
}

// IsWhole reports whether the pin holds a revision that can be used.
func (p Pin) IsWhole() bool { return p.Revision.Spec() != nil }

// Fill returns the app with the pinned defaults, or as it is if there are none.
func (p Pin) Fill(app *appv1.AppService) *appv1.AppService {
	if !p.IsWhole() {
		return app
	}
	return merge.Of(app, p.Revision.Spec()).App
}

// Resolve returns the app with the pinned defaults, and with any freeze that is in force.
func (p Pin) Resolve(app *appv1.AppService, now time.Time) resolve.App {
	return resolve.Resolve(app, p.Revision.Spec()).FrozenAt(now, p.FrozenUntil)
}

func (p Pin) isMoving() bool { return p.Previous.ID != "" }
