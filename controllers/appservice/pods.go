package appservice

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/healing"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

// tended is what a pass has found of an app's pods, and done about them. Pods are not among the children, as a workload makes them.
type tended struct {
	snapshot.Dependents
	// healing is what status shows of self-healing, and remembered what the next pass starts from.
	healing, remembered *appv1.SelfHealingStatus
	events              []Event
	problems            []error
}

// tendPods deletes the pods that block a rollout, and then lets self-healing act.
func (p Pass) tendPods(ctx context.Context, app resolve.App, snap snapshot.Snapshot, held hold.Hold, rel release.Result, live object.Set, found snapshot.Dependents) tended {
	found.Pods = history.MarkUnproven(app, snap.History.Stored, live, found.Pods)
	t := tended{Dependents: found, remembered: p.Memory.healing}
	if held.Level >= hold.StopOnly || found.Err != nil {
		return t
	}
	for _, w := range workload.All(live) {
		group := found.Pods[w.UID]
		hasWorked := func(pod *corev1.Pod) bool {
			return !history.NeverWorked(snap.History.Stored, w.Revision(), pod, group.Completed)
		}
		for _, pod := range slices.Concat(group.Blocking, slices.DeleteFunc(slices.Clone(group.Starting), hasWorked)) {
			// Without the right to delete it, it stays, and status gives the command.
			if deleted, err := p.Applier.DeleteOther(ctx, pod); deleted {
				t.events = append(t.events, Event{appv1.EventPodReplaced, "Deleted pod " + pod.Name + ", which is of an earlier template and blocked the rollout", pod})
			} else if !apierrors.IsForbidden(err) {
				t.problems = append(t.problems, err)
			}
		}
	}
	if len(found.Isolated) == 0 && !app.Spec.SelfHealing.Enabled() {
		return t
	}
	stable := cmp.Or(workload.Of(live[app.Main().Workload]), &workload.Workload{})
	return p.heal(ctx, app, snap, t, healing.Input{
		App: app.AppService, Allowed: p.MayWritePods, Serving: found.Pods[stable.UID].Pods, Isolated: found.Isolated, Earlier: p.Memory.healing,
		Settled: stable.RolledOut && stable.Wanted > 0 && !rel.Record.UnderWay(), Now: snap.Now,
	})
}

// heal takes a pod that fails the app's checks out of service, and deletes one that has been kept long enough.
func (p Pass) heal(ctx context.Context, app resolve.App, snap snapshot.Snapshot, t tended, in healing.Input) tended {
	answers := p.Observer.Gather(ctx, snapshot.Reads{Queries: in.Queries(), Pods: workload.Names(in.Serving)})
	in.Answers = answers.Answers
	plan := healing.Decide(in)
	t.RequeueAt = object.NextTime(snap.Now, t.RequeueAt, answers.RequeueAt, plan.RequeueAt)
	if pod := plan.Isolate; pod != nil {
		if applied, err := p.Applier.ApplyTo(ctx, render.Isolation(app, snap.Preserved, pod.Name, pod.Labels, snap.Now), pod); !applied {
			t.healing, t.problems = cmp.Or(t.remembered, app.Status.SelfHealing), append(t.problems, err)
			return t
		}
		t.events = append(t.events, Event{appv1.EventPodIsolated, "Took pod " + pod.Name + " out of service: " + plan.Why, pod})
	}
	t.healing, t.remembered = plan.Status, plan.Status
	for _, pod := range plan.Delete {
		_, err := p.Applier.DeleteOther(ctx, pod)
		t.problems = append(t.problems, err)
	}
	for _, pod := range in.Isolated {
		if p.MayWritePods && pod.DeletionTimestamp == nil && metav1.GetControllerOfNoCopy(pod) == nil {
			_, err := p.Applier.ApplyTo(ctx, render.IsolatedPod(app, pod.Name, pod.Labels), pod)
			t.problems = append(t.problems, err)
		}
	}
	return t
}
