// Package outbox decides what an app's destinations are told, and keeps each message until it is delivered. It is pure.
//
// A pass works the news out from the app's state, and not from what has just changed. So a
// crash loses none: the next pass finds the same news, and the outbox knows what it has had.
package outbox

import (
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"nebula.io/appservice-operator/controllers/object"
)

const (
	// Lifetime is how long the delivery of a message is tried.
	Lifetime = 24 * time.Hour
	// Capacity is how many undelivered messages an app has at most.
	Capacity = 100
	// maxTold need only outlast the news that a pass can still find.
	maxTold = 32

	key = "outbox.json"
)

// Type is what a message tells of. With a prefix it is the type of a CloudEvent.
type Type string

// The types of message.
const (
	Started      Type = "release.started"
	Waiting      Type = "release.waiting"
	Succeeded    Type = "release.succeeded"
	Failed       Type = "release.failed"
	RolledBack   Type = "release.rolledback"
	Down         Type = "app.down"
	Back         Type = "app.back"
	BackupFailed Type = "backup.failed"
	ClassHalted  Type = "class.halted"
)

// isRoutine reports whether a message of this type makes way for others in a full outbox.
func (t Type) isRoutine() bool { return t == Started || t == Succeeded || t == Back }

// Message is one notification. Users' clusters store it, and receivers read its Details.
type Message struct {
	// ID is the same whenever it is sent again. The apps of a class share it for news of that class.
	ID   string    `json:"id"`
	Type Type      `json:"type"`
	Time time.Time `json:"time"`
	Details
}

// Details are what a message says.
type Details struct {
	// Summary is the rest of a sentence that begins with the app's name.
	Summary string `json:"summary"`
	Image   string `json:"image,omitempty"`
	Release string `json:"release,omitempty"`
	// Class is set if the news is of that class's rollout, and stands for that of its other apps.
	Class string `json:"class,omitempty"`
	// Triggers, By, ChangeCause and EndedBy are as in the history.
	Triggers    []string `json:"triggers,omitempty"`
	By          string   `json:"by,omitempty"`
	ChangeCause string   `json:"changeCause,omitempty"`
	EndedBy     string   `json:"endedBy,omitempty"`
	// Reason, Cause and Next are as in `kubectl appservice status`.
	Reason string `json:"reason,omitempty"`
	Cause  string `json:"cause,omitempty"`
	Next   string `json:"next,omitempty"`
}

// Pending is a Message, and the destinations that have yet to get it.
type Pending struct {
	Message
	To []string `json:"to"`
}

// Outbox is an app's notifications. Users' clusters store it.
type Outbox struct {
	Pending []Pending `json:"pending,omitempty"`
	// Told holds the keys of the latest news, oldest first.
	Told []string `json:"told,omitempty"`
	// DownSince is set from when an outage is told until its end is.
	DownSince time.Time `json:"downSince,omitzero"`
}

// Read returns the Outbox in a ConfigMap. It is empty if that is nil or damaged, so that what is news now is told again.
func Read(stored *corev1.ConfigMap) (o Outbox) {
	if stored == nil || json.Unmarshal([]byte(stored.Data[key]), &o) != nil {
		return Outbox{}
	}
	return o
}

// Data returns that of its ConfigMap, or nil if there is nothing to store.
func (o Outbox) Data() map[string]string {
	if len(o.Told) == 0 {
		return nil
	}
	return map[string]string{key: string(object.Encode(o))}
}

// Without returns the outbox with each message left only for the destinations that it is not done with.
func (o Outbox) Without(isDone func(destination string, m Message) bool) Outbox {
	all := o.Pending
	o.Pending = nil
	for _, p := range all {
		if p.To = slices.DeleteFunc(slices.Clone(p.To), func(destination string) bool { return isDone(destination, p.Message) }); len(p.To) > 0 {
			o.Pending = append(o.Pending, p)
		}
	}
	return o
}

// trim drops the oldest of what there is no room for. current are the keys of the news that this pass has found.
func (o *Outbox) trim(current []string) {
	for len(o.Pending) > Capacity {
		i := max(0, slices.IndexFunc(o.Pending, func(p Pending) bool { return p.Type.isRoutine() }))
		o.Pending = slices.Delete(o.Pending, i, i+1)
	}
	surplus := len(o.Told) - maxTold
	o.Told = slices.DeleteFunc(o.Told, func(told string) bool {
		if surplus <= 0 || slices.Contains(current, told) {
			return false
		}
		surplus--
		return true
	})
}
