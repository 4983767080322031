// Package healing decides which ready but unhealthy pod to take out of service. It
// is pure: no client, and the time is passed in.
package healing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/workload"
)

// Input is all that a decision depends on.
type Input struct {
	App *appv1.AppService
	// Allowed is whether the operator has the right to write pods.
	Allowed bool
	// Settled is whether the app is fully rolled out, with no release under way.
	Settled bool
	// Serving are the stable pods, and Isolated those taken out earlier.
	Serving, Isolated []*corev1.Pod
	// Earlier is the Status of the last Plan, which says since when each pod has failed.
	// If it is nil, the App's status stands in for it.
	Earlier *appv1.SelfHealingStatus
	// Answers holds the last answer to each of Queries that has one.
	Answers map[string]*promql.Answer
	Now     time.Time
}

// Plan is what to do about the pods.
type Plan struct {
	// Isolate is the pod to take out of service, and Why the reason.
	Isolate *corev1.Pod
	Why     string
	// Delete are isolated pods that have been kept long enough, and the one to Isolate if it is not to be kept.
	Delete []*corev1.Pod
	// Status is nil for an app with no self-healing.
	Status *appv1.SelfHealingStatus
	// RequeueAt is when time alone may change the Plan.
	RequeueAt time.Time
}

// Decide returns what to do now.
func Decide(in Input) Plan {
	var plan Plan
	spec, status := in.App.Spec.SelfHealing, &appv1.SelfHealingStatus{}
	for _, pod := range in.Isolated {
		if until := keptUntil(pod, in.App); in.Now.Before(until) {
			status.Isolated, plan.RequeueAt = pod.Name, until
		} else if in.Allowed && pod.DeletionTimestamp == nil {
			plan.Delete = append(plan.Delete, pod)
		}
	}
	if !spec.Enabled() {
		return plan
	}
	plan.Status = status
	switch {
	case !in.Allowed:
		status.Message = "Off: the operator was installed without selfHealing.enabled, so it may not write pods"
	case !in.Settled:
		status.Message = "Holding back until the app is fully rolled out"
	default:
		plan.judge(in)
	}
	return plan
}

func keptUntil(pod *corev1.Pod, app *appv1.AppService) time.Time {
	keep := keepFor(app)
	if keep <= 0 {
		return time.Time{}
	}
	at, _ := strconv.ParseInt(pod.Labels[appv1.LabelIsolatedAt], 10, 64)
	return time.Unix(at, 0).Add(keep)
}

// keepFor returns how long an isolated pod stays.
func keepFor(app *appv1.AppService) time.Duration {
	spec := app.Spec.SelfHealing
	// A stopped app has no pods, as a restore counts on.
	if !spec.Enabled() || app.Spec.Stopped || !isFedByServices(app) {
		return 0
	}
	return ptr.Deref(spec.Keep, metav1.Duration{Duration: time.Hour}).Duration
}

func (in Input) running() []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(in.Serving), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || pod.Status.Phase != corev1.PodRunning
	})
}

// Queries returns each check's query, or none while no pod is judged.
func (in Input) Queries() (queries []string) {
	if in.App.Spec.SelfHealing.Enabled() && in.Allowed && in.Settled {
		for _, check := range in.App.Spec.SelfHealing.Checks {
			queries = append(queries, promql.Expand(check.Query, in.App, workload.Names(in.running())))
		}
	}
	return queries
}

func (p *Plan) judge(in Input) {
	pods := in.running()
	found, status := findFailures(in, pods), p.Status
	earlier := ptr.Deref(cmp.Or(in.Earlier, in.App.Status.SelfHealing), appv1.SelfHealingStatus{})
	switch {
	case found.waiting:
		status.Message, status.Failing = "Waiting for Prometheus to answer", earlier.Failing
		return
	case found.gap != "":
		status.Message = "Holding back for want of data: " + found.gap
		return
	case 2*len(found.why) > len(pods):
		status.Message = fmt.Sprintf("Holding back, as %d of %d pods fail: the cause is probably shared", len(found.why), len(pods))
		return
	}

	status.Message = fmt.Sprintf("%d of %d pods fail a check", len(found.why), len(pods))
	grace := ptr.Deref(in.App.Spec.SelfHealing.For, metav1.Duration{Duration: time.Minute}).Duration
	for _, pod := range pods {
		if found.why[pod.Name] == "" {
			continue
		}
		failing := appv1.FailingPod{Pod: pod.Name, Since: metav1.NewTime(in.Now)}
		if i := slices.IndexFunc(earlier.Failing, func(f appv1.FailingPod) bool { return f.Pod == pod.Name }); i >= 0 {
			failing = earlier.Failing[i]
		}
		status.Failing = append(status.Failing, failing)
		if len(in.Isolated) == 0 && !found.at.Before(failing.Since.Add(grace)) {
			// Every clock starts again, so the next pod is not taken on the same evidence.
			p.Isolate, p.Why, status.Failing = pod, found.why[pod.Name], nil
			if keepFor(in.App) > 0 {
				status.Isolated = pod.Name
			} else {
				p.Delete, p.Why = append(p.Delete, pod), p.Why+". It is deleted, so that it takes no more work"
			}
			return
		}
	}
	if len(status.Failing) > 0 && status.Isolated != "" {
		status.Message += "; the next is isolated once " + status.Isolated + " is gone"
	}
}

type failures struct {
	// why holds each failing pod's first failed check.
	why map[string]string
	// at is the time of the oldest answer.
	at      time.Time
	waiting bool
	// gap says what data is missing.
	gap string
}

func findFailures(in Input, pods []*corev1.Pod) failures {
	found := failures{why: map[string]string{}, at: in.Now, waiting: len(pods) == 0}
	for i, query := range in.Queries() {
		check, answer := in.App.Spec.SelfHealing.Checks[i], in.Answers[query]
		if answer == nil {
			found.waiting = true
			continue
		}
		if answer.At.Before(found.at) {
			found.at = answer.At
		}
		byPod := map[string][]promql.Sample{}
		for _, sample := range answer.Samples {
			byPod[sample.Pod] = append(byPod[sample.Pod], sample)
		}
		for _, name := range workload.Names(pods) {
			own := *answer
			own.Samples = byPod[name]
			switch result, value := promql.Judge(check, own); {
			case result == appv1.CheckUnknown && found.gap == "":
				found.gap = fmt.Sprintf("check %s of pod %s gives: %s", check.Name, name, value)
			case result == appv1.CheckFailed && found.why[name] == "":
				found.why[name] = fmt.Sprintf("check %s was %s", check.Name, value)
			}
		}
	}
	return found
}
