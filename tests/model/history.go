package model

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// learnGates notes what has passed a gate, before a Snapshot is checked.
func (r *Run) learnGates(now Snapshot) {
	// The class's rollout decides when its edit becomes the app's.
	if defaults := pinOf(now).Revision.Defaults(); defaults != nil && defaults.Env[0].Value != r.spec.Zone {
		r.spec.Zone = defaults.Env[0].Value
		r.beginRelease()
	}
	if r.restarted && now.Children[object.Ref{Kind: "Deployment", Name: AppName}] == nil && now.Children[recordRef] == nil && r.spec.Recorded() {
		// Only the memory of an operator that has since restarted knew it.
		r.good = ""
	}
	// A rollout can end while the operator waits for further changes of config.
	r.secretIsReleased = r.secretIsReleased || r.secretUnseen && r.releasesConfig(now)
	for _, job := range object.All[*batchv1.Job](now.Children) {
		if end := workload.JobEnd(job); end != nil && end.Type == batchv1.JobComplete {
			r.passed[job.Labels[appv1.LabelTask]].Insert(codeOf(&job.Spec.Template.Spec))
		}
	}
	for _, pod := range now.Pods {
		if isCanary(pod) && workload.IsReady(pod) {
			r.canaried.Insert(codeOf(&pod.Spec))
		}
	}
}

// learnOutcome notes what is good and what has failed, after a Snapshot is checked.
func (r *Run) learnOutcome(now Snapshot, moment Moment) {
	if r.previous = now; moment == AtRest {
		r.evicted = nil
	}
	stable := stablePods(now)
	for _, pod := range stable {
		code := codeOf(&pod.Spec)
		r.served.Insert(code)
		if workload.IsReady(pod) && !slices.ContainsFunc(stable, func(other *corev1.Pod) bool { return codeOf(&other.Spec) != code }) {
			r.proven.Insert(code)
		}
	}
	if moment < AfterPass {
		return
	}
	r.codeUnseen, r.secretUnseen = false, false
	code := r.spec.code()
	// A release can finish and the next begin with no moment of Ready between them.
	if release := now.App.Status.Release; release != nil {
		name, _, _ := strings.Cut(release.Revision, "-")
		r.named[name] = code
		if good := r.named[release.GoodRevision]; r.proven.Has(good) && good != r.failed {
			r.good = good
		}
	}
	if isReady(now.App) {
		r.good, r.failed = code, ""
		clear(r.deleted)
	} else if hasFailed(now.App) && code != r.good {
		// A failure of the good code is one of a config change, which leaves that code in service.
		r.failed = code
	}
}

// releasesConfig reports whether an edit of the Secret would be a release of its own.
func (r *Run) releasesConfig(now Snapshot) bool {
	code := r.spec.code()
	onlyConfigDiffers := code == r.good || anyPod(now, func(pod *corev1.Pod) bool { return codeOf(&pod.Spec) != code }) == ""
	return r.spec.Recorded() && !r.spec.RestartOnly && onlyConfigDiffers
}

func pinOf(now Snapshot) class.Pin {
	return class.ReadPin(now.App, object.Get[*corev1.ConfigMap](now.Children, now.App.ClassPinName()))
}
