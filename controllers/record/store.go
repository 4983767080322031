package record

import (
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

// The keys of the record's ConfigMap.
const (
	// Key holds the Record, as JSON.
	Key = "record.json"
	// ContentsKey holds the good revision's Contents, as gzipped JSON.
	ContentsKey = "good.json.gz"
)

// version rises only when an older operator would misread a record.
const version = 3

// ErrUnreadable means that the record cannot be read. Guessing could repeat a hook or skip a canary.
var ErrUnreadable = errors.New("is damaged, or from a newer operator; delete it to start from the running pods")

type versioned struct {
	Version int `json:"version"`
	*Record
}

// RefOf names the ConfigMap of an app's record.
func RefOf(app resolve.App) object.Ref { return object.Ref{Kind: "ConfigMap", Name: app.RecordName()} }

// Encode returns the record as the data and the binaryData of its ConfigMap.
func (r *Record) Encode() (data map[string]string, binaryData map[string][]byte) {
	if r.Good != nil {
		binaryData = map[string][]byte{ContentsKey: r.Good.Compress()}
	}
	return map[string]string{Key: string(object.Encode(versioned{version, r}))}, binaryData
}

// Read returns an app's record, in whichever format it was stored, or nil if it has or needs none. The error wraps ErrUnreadable.
func Read(app resolve.App, children object.Set) (*Record, error) {
	stored := object.Get[*corev1.ConfigMap](children, app.RecordName())
	if stored == nil {
		return nil, nil
	}
	r := decode(app, []byte(stored.Data[Key]), stored.BinaryData[ContentsKey])
	if !IsNeeded(app) && !r.InheritsRollback(app) && !r.isUngatedAbort() {
		return nil, nil
	} else if r != nil && r.isSound() {
		return r, nil
	}
	return nil, fmt.Errorf("the release record in ConfigMap %s %w", app.RecordName(), ErrUnreadable)
}

func decode(app resolve.App, text, compressed []byte) *Record {
	stored := versioned{Record: &Record{}}
	// The version is decoded even if a field of another format is not.
	if err := json.Unmarshal(text, &stored); stored.Version == 1 || stored.Version == 2 {
		stored.Record = decodeFlags(app, text)
	} else if err != nil || stored.Version != version {
		return nil
	}
	r := stored.Record
	if r == nil || r.Good == nil || r.Lacks.Config {
		return r
	}
	if contents := revision.Decompress(compressed); contents != nil {
		r.Good.Contents, r.Lacks.Contents = *contents, false
		*r.Good = r.Good.Stamped(r.Config.Good)
	}
	return r
}

// isSound refuses what no operator has written, and a stage could not work from.
func (r *Record) isSound() bool {
	traits, known := Stages[r.Stage]
	return known && r.Target.ID != "" && (r.Failure != nil) == (r.Stage == Failed) && (r.Step.Index > 0 || r.Step.Index == 0 && !traits.InStep) &&
		(r.Good == nil || r.Good.Main() != nil && r.Good.Main().Spec != nil)
}
