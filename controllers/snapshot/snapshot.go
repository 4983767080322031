// Package snapshot holds what a pass has read. Package observe fills these values in, and no later step changes them.
package snapshot

import (
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/restore"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// Snapshot is an app's children, and what is stored in them, at the start of a pass.
type Snapshot struct {
	Children object.Set
	// Pods are those of the Jobs, and of the workloads that have not settled. It is nil outside the operator.
	Pods workload.Pods
	// Record is nil if the app has none, or if Unreadable says why it cannot be read.
	Record     *record.Record
	Unreadable error
	// History has the entries' contents, and the ReplicaSets, only while a rollback is pending.
	History   history.Log
	Preserved preserved.Values
	Restore   restore.State
	// TaskPods are the pods of hooks and other tasks, also of those whose Job is gone.
	TaskPods []*corev1.Pod
	// Unrestored are the workloads that Velero has yet to restore.
	Unrestored []object.Ref
	Secrets    Secrets
	Now        time.Time
	// RequeueAt is when something that is not watched should be read again, and Err why the Snapshot is incomplete.
	RequeueAt time.Time
	Err       error
}

// Secrets says which entries of generatedSecrets have their Secret.
type Secrets struct {
	Present []Secret
	Absent  []appv1.GeneratedSecret
	// Made is the app's AnnotationGenerated.
	Made string
	// OlderClaim names a claim of the app's that is older than the app. It is looked for only if a Secret is absent.
	OlderClaim string
	// Uncached is set if the API server has shown that the cache is behind.
	Uncached bool
}

// Secret is one that exists. App is the one that its label names, if any.
type Secret struct {
	appv1.GeneratedSecret
	App string
}

// New returns the part of a Snapshot that an app's children give.
func New(app resolve.App, children object.Set, now time.Time) Snapshot {
	s := Snapshot{Children: children, History: history.Log{Stored: history.Summaries(app, children)}, Now: now}
	var goodConfigHash string
	if s.Record, s.Unreadable = record.Read(app, children); s.Record != nil && s.Record.Good != nil {
		goodConfigHash = revision.ConfigAnnotation(s.Record.Good.Main())
	}
	s.Preserved = preserved.From(app, children, goodConfigHash, now)
	return s
}

// IsRecorded reports whether the app's releases go by a record.
func (s Snapshot) IsRecorded(app resolve.App) bool { return s.Record != nil || record.IsNeeded(app) }

// Workload returns a live workload, or nil.
func (s Snapshot) Workload(ref object.Ref) *workload.Workload { return workload.Of(s.Children[ref]) }

// PendingRollback returns the revision that a rollback annotation asks for, unless the record has dealt with it.
func (s Snapshot) PendingRollback(app resolve.App) string {
	command := app.Annotations[appv1.AnnotationRollback]
	if s.Record != nil && s.Record.Seen.Rollback == command {
		return ""
	}
	_, to, _ := strings.Cut(command, "/")
	return to
}

// Reads lists what a pass needs besides its Snapshot. For a settled app it costs no request.
type Reads struct {
	// Uncached are children that the cache lacks, and that must be looked for on the API server.
	Uncached []object.Ref
	// Config is to be hashed as in ConfigNamespace.
	Config          revision.Refs
	ConfigNamespace string
	// Borrowed are objects of others, of which it matters only whether they exist.
	Borrowed []object.Ref
	// Peers are the apps that the network rules name. Dependencies are those that a first start waits
	// for; those that they wait for are read too.
	Peers, Dependencies []types.NamespacedName
	// Selectors choose pods to read whole, past the cache. The app's Jobs are read with them.
	Selectors []map[string]string
	// Endpoints names Services.
	Endpoints []string
	// Queries are for Prometheus. Each should give one value or, with Pods, one for each of those.
	Queries, Pods []string
	// TrustedQueries may read the series of any namespace.
	TrustedQueries []string
}

// Signals are the answers to Reads.
type Signals struct {
	Config revision.Config
	// Absent are those of Borrowed that do not exist.
	Absent []object.Ref
	// Apps holds the peers and the dependencies, with nil for one that does not exist.
	Apps map[types.NamespacedName]*appv1.AppService
	// Endpoints says since when each Service has had a ready endpoint, if it has one.
	Endpoints map[string]time.Time
	// Answers holds the last answer to each query that has one.
	Answers map[string]*promql.Answer
	// Pods are those that the Selectors choose, and Jobs all that have the app's label.
	Pods []*corev1.Pod
	Jobs []*batchv1.Job
	// Outdated is set if an uncached child exists, so that the pass must begin again.
	Outdated bool
	// RequeueAt is when a query is next due.
	RequeueAt time.Time
	// Err is a failed read without which the pass cannot go on, and Problems are the others.
	Err      error
	Problems []error
}

// Missing returns what the spec's pods could not start without.
func (in Signals) Missing(app resolve.App) []revision.Missing {
	missing := in.Config.Missing(revision.NeededRefs(app))
	for _, ref := range in.Absent {
		missing = append(missing, revision.Missing{Ref: ref})
	}
	return missing
}

// Dependents are what an app's children control, once a pass has applied those.
type Dependents struct {
	Pods workload.Pods
	// Isolated are the pods that self-healing has taken out of service.
	Isolated []*corev1.Pod
	// BackupJobs are the Jobs of the backup and the restore, and ScheduledJobs those of the scheduled processes.
	BackupJobs, ScheduledJobs []*batchv1.Job
	// BackendPolicies are the namespace's, while a route may lead to a canary.
	BackendPolicies []*gatewayv1.BackendTLSPolicy
	// Rivals are the other apps' Ingresses and routes that have a host and path of this app's.
	Rivals []client.Object
	// RequeueAt is when something that is not watched should be read again, and Err why these are incomplete.
	RequeueAt time.Time
	Err       error
}
