package model

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// learnGates notes what has passed a gate, before a Snapshot is checked.
func (r *Run) learnGates(now Snapshot) {
	r.learnFailure(now)
	// The class's rollout decides when its edit becomes the app's.
	if class := pinOf(now).Revision.Spec(); class != nil && class.Defaults.Env[0].Value != r.spec.Zone {
		r.spec.Zone = class.Defaults.Env[0].Value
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
		r.disturbed = r.out
		if !r.out {
			r.evicted = nil
		}
	}
	if r.behindService = r.countServing(now); moment == AtRest && !r.out {
		r.wasAvailable = r.behindService > 0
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
	r.learnProcesses(now)
	code := r.spec.code()
	// A release can finish and the next begin with no moment of Ready between them.
	if release := now.App.Status.Release; release != nil {
		name, _, _ := strings.Cut(release.Revision, "-")
		r.named[name] = code
		r.wasGood.Insert(r.named[release.GoodRevision])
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

// learnProcesses notes what the operator has just seen of each process.
func (r *Run) learnProcesses(now Snapshot) {
	for _, d := range object.All[*appsv1.Deployment](now.Children) {
		w, code := workload.Of(d), codeOf(&d.Spec.Template.Spec)
		crashes := func(pod *corev1.Pod) bool {
			return workload.ControllerOf(pod).Name == d.Name && codeOf(&pod.Spec) == code && isCrashing(pod)
		}
		if d.Name == AppName && code == r.spec.code() {
			r.given[code] = len(r.log)
		}
		if d.Name == AppName && code != r.crashedNow {
			r.crashedNow = ""
		}
		switch {
		case w.IsCanary() || !w.Observed:
		case slices.ContainsFunc(now.Pods, crashes) && code == r.spec.code():
			r.crashedNow = code
		case w.RunsWell() && (!r.spec.Verify || r.wasGood.Has(code)):
			r.ranWell[d.Name] = code
		}
	}
	if hasFailed(now.App) {
		maps.DeleteFunc(r.ranWell, func(_, code string) bool { return code == r.spec.code() })
	}
}

// releasesConfig reports whether an edit of the Secret would be a release of its own.
func (r *Run) releasesConfig(now Snapshot) bool {
	code := r.spec.code()
	onlyConfigDiffers := code == r.good || anyPod(now, func(pod *corev1.Pod) bool { return codeOf(&pod.Spec) != code }) == ""
	return r.spec.Recorded() && r.spec.OnConfigChange == appv1.ConfigChangeRelease && onlyConfigDiffers
}

func pinOf(now Snapshot) class.Pin {
	return class.ReadPin(now.App, object.Get[*corev1.ConfigMap](now.Children, now.App.ClassPinName()))
}
