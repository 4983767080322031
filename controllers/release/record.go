package release

import (
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

const (
	// RecordKey is the record's key in its ConfigMap.
	RecordKey = "record.json"
	// recordVersion rises only when an older operator would misread a record.
	recordVersion = 1
)

// Record is all that a release remembers. Users' clusters store it, so a field can
// be added, but never renamed or given another meaning.
type Record struct {
	Version int `json:"version"`
	// Good is the last pod template that was fully rolled out.
	Good *Revision `json:"good,omitempty"`
	// Retry is the last retry annotation that was seen.
	Retry string `json:"retry,omitempty"`

	Target  string    `json:"target"`
	Attempt int       `json:"attempt"`
	Started time.Time `json:"started"`

	// Job is the last hook Job that was started, which may be an earlier target's.
	Job      string `json:"job,omitempty"`
	HookDone bool   `json:"hookDone,omitempty"`
	// HookHash and StepsHash are of the hook and the steps that this attempt follows.
	HookHash  string `json:"hookHash,omitempty"`
	StepsHash string `json:"stepsHash,omitempty"`

	// Step counts from 1. It began when its pods were first all ready.
	Step      int       `json:"step,omitempty"`
	StepBegan time.Time `json:"stepBegan,omitzero"`
	// StuckSince is since when the canary has lacked ready pods or an answer.
	StuckSince time.Time `json:"stuckSince,omitzero"`

	// Promoted is set once every gate is passed, and the stable pods get the target.
	Promoted bool      `json:"promoted,omitempty"`
	Finished time.Time `json:"finished,omitzero"`
	Failure  *Note     `json:"failure,omitempty"`
}

// Revision is a pod template and its hash.
type Revision struct {
	ID       string                                      `json:"id"`
	Template *corev1ac.PodTemplateSpecApplyConfiguration `json:"template"`
}

// NewRevision hashes a template with its keys sorted, so that the order of
// fields in Go's types plays no part.
func NewRevision(template *corev1ac.PodTemplateSpecApplyConfiguration) Revision {
	return Revision{ID: hashOf(template), Template: template}
}

func hashOf(value any) string { return object.ShortHash(object.Encode(object.Convert[any](value))) }

// Note is a reason and a message.
type Note struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Name names an attempt in commands and Jobs.
func (r *Record) Name() string {
	if r.Attempt > 1 {
		return fmt.Sprintf("%s-%d", r.Target, r.Attempt)
	}
	return r.Target
}

// Stage returns how far the recorded release has come.
func (r *Record) Stage() appv1.ReleaseStage {
	switch {
	case r.Failure != nil:
		return appv1.StageFailed
	case !r.Finished.IsZero():
		return appv1.StageComplete
	case r.Promoted:
		return appv1.StagePromoting
	case r.Step > 0:
		return appv1.StageCanary
	case r.Job != "" && !r.HookDone:
		return appv1.StageHook
	default:
		return appv1.StageWaiting
	}
}

// IsRecorded reports whether an app's releases need a record.
func IsRecorded(app *appv1.AppService) bool {
	return app.Spec.PreDeploy() != nil || app.Spec.Canary() != nil || autoRollback(app)
}

func autoRollback(app *appv1.AppService) bool {
	return app.Spec.Rollout != nil && app.Spec.Rollout.AutoRollback
}

// ReadRecord returns an app's record, or nil if it has none. One that cannot be
// read is an error: guessing could repeat a hook or skip a canary.
func ReadRecord(app *appv1.AppService, children object.Set) (*Record, error) {
	configMap := object.Get[*corev1.ConfigMap](children, app.RecordName())
	if configMap == nil || !IsRecorded(app) {
		return nil, nil
	}
	record := &Record{}
	err := json.Unmarshal([]byte(configMap.Data[RecordKey]), record)
	if err != nil || record.Version != recordVersion || record.Good != nil && (record.Good.Template == nil || record.Good.Template.Spec == nil) {
		return nil, fmt.Errorf("the release record in ConfigMap %s is damaged, or from a newer operator; delete it to start from the running pods", configMap.Name)
	}
	return record, nil
}

// GoodAnnotation returns an annotation of the recorded good template, or "".
func GoodAnnotation(app *appv1.AppService, children object.Set, key string) string {
	record, _ := ReadRecord(app, children)
	if record == nil || record.Good == nil || record.Good.Template.ObjectMetaApplyConfiguration == nil {
		return ""
	}
	return record.Good.Template.Annotations[key]
}
