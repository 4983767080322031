// Package release decides which revision runs where: gates, canary steps and
// rollback. It is pure: no client, and the time is passed in.
//
// Each decision goes into a Record, which the pass applies before it acts. A
// crash at any point thus repeats nothing that was recorded, and skips nothing.
package release

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/workload"
)

// NotStarted is the revision of a Deployment that has never been allowed a pod.
const NotStarted = "none"

// Input is all that a decision depends on.
type Input struct {
	App  *appv1.AppService
	Live object.Set
	Pods workload.Pods
	Now  time.Time
	// ConfigMissing is set while new pods could not start.
	ConfigMissing bool

	// These are functions, as most passes need none of them.

	// Target returns the pod template that the spec asks for.
	Target func() Revision
	// Sibling returns another AppService of the namespace, or nil.
	Sibling func(name string) *appv1.AppService
	// Answer returns the last answer to a query, or nil.
	Answer func(query string) *promql.Answer
	// Fault says what is wrong with the pods of a Deployment or a Job, or "".
	Fault func(client.Object) string
}

// Plan says what runs now. The zero Plan runs what the spec asks for.
type Plan struct {
	// Record must be applied before anything else of the Plan.
	Record *Record
	// Stable, if set, is what the stable pods run instead of the target.
	Stable *Revision
	// Held keeps an app that has never started at no pods.
	Held bool
	// Hook names the preDeploy Job that should run.
	Hook   string
	Canary *Canary

	// Wait says why the target is not rolling out, if it is not.
	Wait *Wait
	// Checks are the verdicts at the current step.
	Checks []appv1.CheckStatus
	// Decisions are new in this Record.
	Decisions []Note
	// Again is when time alone may change the Plan.
	Again time.Time

	// spared are Jobs that stay, though they are not rendered.
	spared []string
}

// Canary is the canary Deployment, which runs the target.
type Canary struct {
	Replicas int32
	// Weight is its share of the gateway's traffic, if that is split.
	Weight int32
}

// Wait is why a release is not going on.
type Wait struct {
	Note
	// Stalled is set when only a person can end it.
	Stalled bool
}

// UnderWay reports whether a release is changing pods. One that has failed is not.
func (p Plan) UnderWay() bool {
	return p.Record != nil && p.Record.Failure == nil && p.Record.Finished.IsZero()
}

// Needs reports whether a child that is not rendered must stay all the same: the
// record, a hook's Job, or what the good template would need after a rollback.
func (p Plan) Needs(app *appv1.AppService, child client.Object) bool {
	if p.Record != nil && object.LiveRef(child) == recordRef(app) {
		return true
	}
	var kept []*corev1ac.PodSpecApplyConfiguration
	if p.Stable != nil {
		kept = append(kept, p.Stable.Template.Spec)
	}
	if p.Record != nil && p.Record.Good != nil {
		kept = append(kept, p.Record.Good.Template.Spec)
	}
	is := func(name *string) bool { return name != nil && *name == child.GetName() }
	switch child.(type) {
	case *batchv1.Job:
		return slices.Contains(p.spared, child.GetName())
	case *corev1.ServiceAccount:
		return slices.ContainsFunc(kept, func(pod *corev1ac.PodSpecApplyConfiguration) bool { return is(pod.ServiceAccountName) })
	case *corev1.ConfigMap:
		return slices.ContainsFunc(kept, func(pod *corev1ac.PodSpecApplyConfiguration) bool {
			return slices.ContainsFunc(pod.Volumes, func(v corev1ac.VolumeApplyConfiguration) bool { return v.ConfigMap != nil && is(v.ConfigMap.Name) })
		})
	}
	return false
}

// MustKnow returns the children that are not in sight, but whose absence is too
// weighty to take from a cache: a hook that may be running, and the Deployment,
// without which a release passes fewer gates or has another target.
func MustKnow(app *appv1.AppService, live object.Set) []object.Ref {
	record, err := ReadRecord(app, live)
	if err != nil || !IsRecorded(app) {
		return nil
	}
	refs := []object.Ref{{Kind: "Deployment", Name: app.Name}}
	if record != nil && record.Stage() == appv1.StageHook {
		refs = append(refs, object.Ref{Kind: "Job", Name: record.Job})
	}
	return slices.DeleteFunc(refs, func(ref object.Ref) bool { return live[ref] != nil })
}

// IsTransient reports whether a child serves a release, rather than the app as it
// is once released.
func IsTransient(app *appv1.AppService, ref object.Ref) bool {
	return ref.Kind == "Job" || ref == recordRef(app) || ref == object.Ref{Kind: "Deployment", Name: app.TrackName(appv1.TrackCanary)}
}

func recordRef(app *appv1.AppService) object.Ref {
	return object.Ref{Kind: "ConfigMap", Name: app.RecordName()}
}

// SplitsTraffic reports whether the route leads to a Service for each track. An
// adopted Deployment's pods have no track to select them by.
func SplitsTraffic(app *appv1.AppService, live object.Set) bool {
	return app.Spec.Canary() != nil && app.Spec.Route.Enabled() && isTracked(object.Get[*appsv1.Deployment](live, app.Name))
}

func isTracked(stable *appsv1.Deployment) bool {
	return stable == nil || stable.Spec.Selector.MatchLabels[appv1.LabelTrack] == appv1.TrackStable
}

func revisionOf(deployment *appsv1.Deployment) string {
	return deployment.Annotations[appv1.AnnotationRevision]
}
