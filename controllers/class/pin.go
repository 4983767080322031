// Package class decides which revision of an AppServiceClass each app has. It is pure.
//
// Each app is pinned to a revision by a ConfigMap of its own, which holds that revision's
// defaults. So an edit of the class, or its deletion, changes no app by itself. Decide
// says whose turn it is to take the new revision, and Next moves that app's pin.
package class

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/internal/reuse"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Revision is one version of a class's defaults. The zero Revision stands for none.
type Revision struct {
	// ID is a hash of JSON, which holds the defaults.
	ID, JSON string
}

// RevisionOf returns the revision that has these defaults.
func RevisionOf(defaults *appv1.ClassDefaults) Revision {
	// The keys are sorted, so that the order of fields in Go's types plays no part.
	encoded := object.Encode(object.Convert[any](cmp.Or(defaults, &appv1.ClassDefaults{})))
	return Revision{ID: object.ShortHash(encoded), JSON: string(encoded)}
}

// Defaults returns the revision's defaults, or nil if it has been edited by hand. They are shared: never change them.
func (r Revision) Defaults() *appv1.ClassDefaults {
	if encoded := []byte(r.JSON); object.ShortHash(encoded) == r.ID {
		return decoded.Of(encoded)
	}
	return nil
}

var decoded = reuse.New(2<<20, func(encoded []byte) (*appv1.ClassDefaults, int) {
	defaults := &appv1.ClassDefaults{}
	if json.Unmarshal(encoded, defaults) != nil {
		return nil, 0
	}
	return defaults, object.DecodedSize(len(encoded))
})

// Pin ties an app to a revision of its class. The zero Pin is that of an app that has none yet.
type Pin struct {
	Class    string
	Revision Revision
	// Code is a hash of the app's own pod templates, and Retry its retry annotation. A change
	// of either is a release by the app's team, and not by the class.
	Code, Retry string
	// FrozenUntil is the class's annotation of that name, while its freeze lasts.
	FrozenUntil string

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
		"previousRevision": &p.Previous.ID, "previousDefaults": &p.Previous.JSON,
		"failedRevision": &p.Failure.Revision, "failedReason": &p.Failure.Reason, "failedMessage": &p.Failure.Message, "failedRetry": &p.Failure.Retry,
	}
}

const wasReadyKey = "wasReady"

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

// IsWhole reports whether the pin holds a revision that can be used.
func (p Pin) IsWhole() bool { return p.Revision.Defaults() != nil }

// Fill returns the app with the pinned defaults, or as it is if there are none.
func (p Pin) Fill(app *appv1.AppService) *appv1.AppService {
	if p.Revision.ID == "" {
		return app
	}
	return resolve.WithDefaults(app, p.Revision.Defaults())
}

// Resolve returns the app with the pinned defaults, and with any freeze that is in force.
func (p Pin) Resolve(app *appv1.AppService, now time.Time) resolve.App {
	return resolve.Resolve(app, p.Revision.Defaults()).FrozenAt(now, p.FrozenUntil)
}

func (p Pin) isMoving() bool { return p.Previous.ID != "" }
