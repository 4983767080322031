package record

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

// flags is a record of version 1 or 2, which stored no stage. They differ only in where the
// good template is: version 1 has it here too, and version 2 only under ContentsKey. Each
// key is its field's name, with a small first letter.
type flags struct {
	Good *struct {
		ID, Code string
		Template *revision.Template
	}
	Config  *Config
	Failure *Failure

	Target, Code, Retry, Rollback, Unverified               string
	Job, LaterJob, HookHash, StepsHash, LaterHash, StepPods string
	Attempt, Step, Losses                                   int
	Replicas                                                int32
	Started, StepBegan, StuckSince, Finished, FailedAt      time.Time
	HookDone, Verified, Returning, Switched, Promoted       bool
	PostDeployDue, PostDeployFailed, RolledBack             bool
}

func decodeFlags(app resolve.App, text []byte) *Record {
	var f flags
	if json.Unmarshal(text, &f) != nil {
		return nil
	}
	r := &Record{
		Target: Target{ID: f.Target, Code: f.Code, Attempt: f.Attempt, Started: f.Started}, Config: ptr.Deref(f.Config, Config{}),
		Passed: Passed{PreDeploy: f.HookDone, Verify: f.Verified}, SkipGates: f.Returning,
		Job: Job{cmp.Or(f.LaterJob, f.Job), f.LaterHash, f.PostDeployFailed}, LastPreDeploy: f.Job,
		Step:    Step{Index: f.Step, Began: f.StepBegan, StuckSince: f.StuckSince, Losses: f.Losses, Replicas: f.Replicas, Switched: f.Switched},
		Failure: f.Failure, Finished: f.Finished, Unverified: f.Unverified,
		GateHashes: GateHashes{f.HookHash, f.StepsHash}, Seen: Seen{f.Retry, f.Rollback},
	}
	r.Step.Pods = slices.Collect(strings.FieldsSeq(f.StepPods))
	r.Stage, r.Lacks.Config = f.stage(r.JobName(app, appv1.TaskPreDeploy)), f.Config == nil
	if f.Good != nil {
		r.Good, r.Lacks.Contents = &revision.Revision{ID: f.Good.ID, Code: f.Good.Code}, true
		r.Good.Templates = revision.Templates{resolve.MainProcess: f.Good.Template}
	}
	if r.Failure != nil {
		r.Failure.Stage, r.Failure.At, r.Failure.Manual = Waiting, f.FailedAt, f.RolledBack
		if f.Promoted {
			r.Failure.Stage = Promoting
		}
	}
	return r
}

// stage returns the first that the flags match. ownJob names this attempt's preDeploy Job.
func (f flags) stage(ownJob string) Stage {
	switch verifying := f.LaterJob != "" && !f.Verified; {
	case f.Failure != nil:
		return Failed
	case f.PostDeployDue:
		return PostDeploy
	case !f.Finished.IsZero():
		return Complete
	case f.Promoted && verifying:
		return VerifyStable
	case f.Promoted:
		return Promoting
	case f.Switched:
		return Switching
	case f.Step > 0 && verifying:
		return VerifyCanary
	case f.Step > 0:
		return Canary
	case !f.HookDone && f.Job == ownJob:
		return PreDeploy
	default:
		return Waiting
	}
}
