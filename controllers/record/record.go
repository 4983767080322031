// Package record is the stored form of a release: the ConfigMap <app>-release. It is pure.
//
// The ConfigMap holds a Record as versioned JSON and, compressed, all that is needed to run the good revision again. A
// revision whose pod templates take over 880 KiB when compressed is not released (RevisionTooLarge). If its configFiles
// do not fit beside them, their ConfigMap is kept, but cannot be made again once someone deletes it.
//
// A record that cannot be read holds all releases until it is deleted (RecordUnreadable). A failure that cannot be
// written is kept in memory until it can be, so an operator that restarts before then may try that revision once more.
//
// With no record, the template that all the pods run counts as good, if one pod is available and the history does not
// show it as failed or unverified. A revision that has got that far also becomes good if a newer one interrupts its
// release. One that a slow or idle process has kept from finishing does not. It goes on serving while the newer one is
// held, as a Provisional, unless its main process has no available pod or fails, or any process fails under
// autoRollback.
package record

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

// Stage is where a release is. Package release has a file for each.
type Stage string

// The stages, in the order in which a release that has every gate goes through them.
const (
	Waiting      Stage = "Waiting"
	PreDeploy    Stage = "PreDeploy"
	Canary       Stage = "Canary"
	VerifyCanary Stage = "VerifyCanary"
	Switching    Stage = "Switching"
	Promoting    Stage = "Promoting"
	VerifyStable Stage = "VerifyStable"
	PostDeploy   Stage = "PostDeploy"
	Complete     Stage = "Complete"
	Failed       Stage = "Failed"
)

// Traits are what the rest of the operator needs to know of a stage.
type Traits struct {
	// Shown is its name in status.
	Shown appv1.ReleaseStage
	// Promoted is set if the stable pods have been given the target.
	Promoted bool
	// InStep is set if the release is at one of the canary's steps.
	InStep bool
	// Hook is the task label of the Job that it runs, if any.
	Hook string
}

// Stages has a row for each stage. A record in any other is unreadable.
var Stages = map[Stage]Traits{
	Waiting:      {Shown: appv1.StageWaiting},
	PreDeploy:    {Shown: appv1.StageHook, Hook: appv1.TaskPreDeploy},
	Canary:       {Shown: appv1.StageCanary, InStep: true},
	VerifyCanary: {Shown: appv1.StageVerify, InStep: true, Hook: appv1.TaskVerify},
	Switching:    {Shown: appv1.StageCanary, InStep: true},
	Promoting:    {Shown: appv1.StagePromoting, Promoted: true},
	VerifyStable: {Shown: appv1.StageVerify, Promoted: true, Hook: appv1.TaskVerify},
	PostDeploy:   {Shown: appv1.StagePostDeploy, Promoted: true, Hook: appv1.TaskPostDeploy},
	Complete:     {Shown: appv1.StageComplete, Promoted: true},
	Failed:       {Shown: appv1.StageFailed},
}

// Traits returns the stage's row of Stages.
func (s Stage) Traits() Traits { return Stages[s] }

// Record is all that a release remembers. Users' clusters store it, so a field
// can be added, but never renamed or given another meaning.
type Record struct {
	Stage  Stage  `json:"stage"`
	Target Target `json:"target"`
	// Good is the last revision that was fully rolled out, unless it is Provisional.
	Good        *revision.Revision `json:"good,omitempty"`
	Provisional *Provisional       `json:"provisional,omitempty"`
	// Owed is the good revision's postDeploy hook, if another release began before that had succeeded.
	Owed    *OwedHook `json:"owed,omitempty"`
	Failing Failing   `json:"failing,omitzero"`
	Config  Config    `json:"config,omitzero"`
	Passed  Passed    `json:"passed,omitzero"`
	// SkipGates is set for code that is known to be good, which passes no hook and no canary.
	SkipGates bool `json:"skipGates,omitempty"`
	// Job is the last hook Job that was started. LastPreDeploy names the last of that hook, which may be an earlier target's.
	Job           Job    `json:"job,omitzero"`
	LastPreDeploy string `json:"lastPreDeploy,omitempty"`
	Step          Step   `json:"step,omitzero"`
	// Failure is set in the stage Failed.
	Failure *Failure `json:"failure,omitempty"`
	// LastFailure outlasts its release in an app with notify, so that a crash cannot keep it from being told.
	LastFailure *FailedRelease `json:"lastFailure,omitempty"`
	// Ungated is set if only a freeze or a rollback called for the record when this attempt began.
	Ungated bool `json:"ungated,omitempty"`
	// RanWell is set if a process had rolled the target out when it was stopped or restarted, after which no pod shows that.
	RanWell bool `json:"ranWell,omitempty"`
	// Finished is when the target became good.
	Finished time.Time `json:"finished,omitzero"`
	// Unverified is the last revision that the stable pods were given before it had passed its verify
	// hook, until one has. They may serve for want of others, but do not show that their revision is good.
	Unverified string     `json:"unverified,omitempty"`
	GateHashes GateHashes `json:"gateHashes"`
	Seen       Seen       `json:"seen,omitzero"`

	// Lacks is what an older format did not hold, and package release fills in.
	Lacks struct{ Contents, Config bool } `json:"-"`
}

// Target is the revision that is being released, and the attempt at it.
type Target struct {
	ID      string    `json:"id"`
	Code    string    `json:"code,omitempty"`
	Attempt int       `json:"attempt"`
	Started time.Time `json:"started"`
	// RetriedBy is who has asked for this attempt by the retry command.
	RetriedBy string `json:"retriedBy,omitempty"`
}

// Provisional says that Good has yet to roll out. It is what to go back to all the same,
// as users are on it already or a person has named it.
type Provisional struct {
	// Shown is the revision that status calls good meanwhile.
	Shown string `json:"shown"`
	// Unverified is set if its verify hook has yet to run.
	Unverified bool `json:"unverified,omitempty"`
}

// OwedHook is a postDeploy hook that has yet to succeed. Its Job has no name if it has not begun.
type OwedHook struct {
	Attempt int `json:"attempt"`
	Job     Job `json:"job"`
	// Jobs are those of Passed.
	Jobs map[string]string `json:"jobs,omitempty"`
}

// Failing lists the processes that have failed on the stable pods' revision, and not run it well since.
type Failing struct {
	Revision  string   `json:"revision"`
	Processes []string `json:"processes"`
}

// Config says which version of their config the target's pods have, and the good revision's.
type Config struct {
	Target revision.Stamps `json:"target,omitempty"`
	Good   revision.Stamps `json:"good,omitempty"`
}

// IsZero reports whether no process has config.
func (c Config) IsZero() bool { return len(c.Target)+len(c.Good) == 0 }

// Passed says which hooks have succeeded. PreDeploy outlasts a new attempt.
type Passed struct {
	PreDeploy bool `json:"preDeploy,omitempty"`
	Verify    bool `json:"verify,omitempty"`
	// Jobs holds, by the hook's name, the Job of each that has succeeded with more of its phase to come. PreDeploy's outlast a new attempt too.
	Jobs map[string]string `json:"jobs,omitempty"`
}

// Job is a hook's Job.
type Job struct {
	Name string `json:"name"`
	// Hash is of the verify or postDeploy hook as it last was while the Job ran.
	Hash string `json:"hash,omitempty"`
	// Failed is set for a postDeploy hook, whose failure does not fail the release.
	Failed bool `json:"failed,omitempty"`
}

// Step is the canary's current step, or its last.
type Step struct {
	// Index counts from 1. The step began when its pods were first all ready.
	Index int       `json:"index"`
	Began time.Time `json:"began,omitzero"`
	// HadBegun is set for a step that has to begin again.
	HadBegun bool `json:"hadBegun,omitempty"`
	// StuckSince is since when the canary has lacked ready pods or an answer.
	StuckSince time.Time `json:"stuckSince,omitzero"`
	// Pods names the canary's ready pods, and Losses counts how often the step has begun again because it lost one.
	Pods   []string `json:"pods,omitempty"`
	Losses int      `json:"losses,omitempty"`
	// Replicas is how many stable pods there were when the canary began.
	Replicas int32 `json:"replicas,omitempty"`
	// Switched is set once a blue/green release has given the canary all the traffic, which it keeps through Promoting.
	Switched bool `json:"switched,omitempty"`
	// Tolerated holds, by the check's name, the failed answers in a row that a failureLimit has let pass.
	Tolerated map[string]Tolerated `json:"tolerated,omitempty"`
}

// Tolerated counts a check's failed answers, of which the last was asked for at Last.
type Tolerated struct {
	Count int32     `json:"count"`
	Last  time.Time `json:"last"`
}

// Failure says how a release has failed.
type Failure struct {
	// Stage is the one in which it failed.
	Stage   Stage     `json:"stage"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	At      time.Time `json:"at,omitzero"`
	// Manual is set while a person's rollback holds.
	Manual bool `json:"manual,omitempty"`
	// App is the UID of the AppService that had the rollback annotation. One that is made anew has not taken it back.
	App types.UID `json:"app,omitempty"`
	// Aborted is set if a person has aborted the release. By is who has, or who has rolled it back.
	Aborted bool   `json:"aborted,omitempty"`
	By      string `json:"by,omitempty"`
	// Detail says how a hook's Job has failed. Status reads that from the Job, for as long as it is there.
	Detail string `json:"detail,omitempty"`
}

// Cause returns the message with its detail.
func (f Failure) Cause() string {
	if f.Detail == "" {
		return f.Message
	}
	return f.Message + ". " + f.Detail
}

// FailedRelease is a Failure, with the attempt that it has ended.
type FailedRelease struct {
	Release string  `json:"release"`
	Image   string  `json:"image"`
	Failure Failure `json:"failure"`
}

// GateHashes are of the preDeploy hook that is due and of the steps that this attempt follows.
type GateHashes struct {
	PreDeploy string `json:"preDeploy"`
	Steps     string `json:"steps"`
}

// Seen holds the last value of each command that counts only once.
type Seen struct {
	Retry    string `json:"retry,omitempty"`
	Rollback string `json:"rollback,omitempty"`
}

// Name names an attempt in commands and Jobs.
func (r *Record) Name() string {
	if r.Target.Attempt > 1 {
		return fmt.Sprintf("%s-%d", r.Target.ID, r.Target.Attempt)
	}
	return r.Target.ID
}

// JobName returns the name of this attempt's Job of a hook, given by its name.
func (r *Record) JobName(app resolve.App, hook string) string {
	if hook == appv1.TaskPreDeploy {
		hook = "deploy"
	}
	return app.JobName(hook + "-" + r.Name())
}

// DueHooks returns those of the app's hooks with a task label that have yet to succeed, in order.
func (r *Record) DueHooks(app resolve.App, task string) []resolve.Hook {
	return slices.DeleteFunc(app.HooksOf(task), func(hook resolve.Hook) bool { return r.Passed.Jobs[hook.Name] != "" })
}

// DueJob returns the name of this attempt's Job of the first of those.
func (r *Record) DueJob(app resolve.App, task string) string {
	if due := r.DueHooks(app, task); len(due) > 0 {
		return r.JobName(app, due[0].Name)
	}
	return r.JobName(app, task)
}

// UnderWay reports whether there is a release that has neither failed nor finished.
func (r *Record) UnderWay() bool { return r != nil && r.Stage != Failed && r.Finished.IsZero() }

// IsRolledBackByHand reports whether a person's rollback holds.
func (r *Record) IsRolledBackByHand() bool { return r != nil && r.Failure != nil && r.Failure.Manual }

// InheritsRollback reports whether a person's rollback was of an earlier AppService, whose children this one has taken over.
func (r *Record) InheritsRollback(app resolve.App) bool {
	return r.IsRolledBackByHand() && r.Failure.App != "" && r.Failure.App != app.UID
}

// isUngatedAbort reports whether a person has aborted a release that only a freeze held. It must not ship when the freeze ends.
func (r *Record) isUngatedAbort() bool {
	return r != nil && r.Ungated && r.Failure != nil && r.Failure.Aborted
}

// IsNeeded reports whether an app's releases need a record.
func IsNeeded(app resolve.App) bool {
	return IsAlwaysNeeded(&app.Spec) || app.Freeze != nil || app.Annotations[appv1.AnnotationRollback] != ""
}

// IsAlwaysNeeded reports whether a spec has a gate, can go back, or has its releases told.
func IsAlwaysNeeded(spec *appv1.AppServiceSpec) bool {
	return spec.HasHook(appv1.HookPreDeploy) || spec.Verify() != nil || spec.HasHook(appv1.HookPostDeploy) || spec.Canary() != nil || spec.BlueGreen() != nil ||
		spec.Rollout != nil && spec.Rollout.AutoRollback || len(spec.Notify) > 0
}
