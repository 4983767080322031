package faults

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// scenario is something that a user does. Faults strike during act, which returns at its end.
type scenario struct {
	name       string
	setUp, act func(*rig)
}

func becomes(spec, reason string) func(*rig) {
	return func(r *rig) {
		r.App("web", spec)
		r.Await("web", reason)
	}
}

func release(spec, from, to, reason string) (setUp, act func(*rig)) {
	return becomes("image: "+from+spec, appv1.ReasonRolledOut), becomes("image: "+to+spec, reason)
}

func scenarios() []scenario {
	everything := func(r *rig) { r.ReadyApp("web", r.EveryFeature()) }
	hook, canary, rollback := scenario{name: "hook"}, scenario{name: "canary"}, scenario{name: "rollback"}
	hook.setUp, hook.act = release(", port: 80, hooks: {preDeploy: {command: [migrate]}}", "web:1", "web:2", appv1.ReasonRolledOut)
	canary.setUp, canary.act = release(`, port: 80, route: {parentRefs: [{name: public}]}, rollout: {canary: {
		steps: [{weight: 10, hold: 0s}, {weight: 50, hold: 1s}], checks: [{name: c, query: 'e{n=$namespace}', max: 1}]}}`, "web:1", "web:2", appv1.ReasonRolledOut)
	const rollsBack = ", port: 80, rollout: {autoRollback: true%s}, configFiles: [{path: /a, content: %s}]"
	rollback.setUp = becomes("image: web:1"+fmt.Sprintf(rollsBack, "", "old"), appv1.ReasonRolledOut)
	// The deadline outlasts a stale cache, or the operator could not know the cause that it records.
	rollback.act = becomes("image: web:typo"+fmt.Sprintf(rollsBack, ", progressDeadlineSeconds: 6", "new"), appv1.ReasonRolledBack)

	return []scenario{
		{"create", func(*rig) {}, everything},
		{"update", everything, becomes("image: web:2, port: 81, service: {clusterIP: None}, rollout: {strategy: {type: Recreate}}", appv1.ReasonRolledOut)},
		hook, canary, rollback,
		{"adoption", func(r *rig) {
			r.Apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {old: label}}, spec: {selector: {matchLabels: {app: web}},
				template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", ports: [{name: http, containerPort: 80}]}]}}}}`)
			r.Apply(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}}`)
		}, becomes("image: web:1, port: 80, defaults: None, adoptionPolicy: IfUnowned", appv1.ReasonRolledOut)},
		{"deletion", becomes("image: web:1, port: 80, hooks: {preDelete: {command: [bye]}}", appv1.ReasonRolledOut), func(r *rig) {
			kit.Delete[*appv1.AppService](r.Space, "web")
			// Not kit.Gone, which takes an API server that is down for a failure.
			r.Eventually(func() error { return env.Client.Get(r.T.Context(), r.Key("web"), &appv1.AppService{}) }).Should(Satisfy(apierrors.IsNotFound))
		}},
	}
}

// outcome is what a run must have in common with an undisturbed one.
type outcome struct {
	Children map[string]string
	Status   string
	// ReplicaSets counts the stable pods' templates, and so their restarts.
	ReplicaSets int
	// Created and Deleted hold an entry for each time, so a repeated hook shows.
	Created, Deleted []string
}

func (r *rig) outcome() outcome {
	o := outcome{Children: r.children()}
	for _, app := range kit.List(r.Space, &appv1.AppServiceList{}).Items {
		o.Status = fmt.Sprint(app.Status.Phase, app.Status.ReplicaSummary, app.Status.CurrentImage, strings.ReplaceAll(app.Status.URL, r.Name, "*"), app.Finalizers)
	}
	o.ReplicaSets = len(kit.List(r.Space, &appsv1.ReplicaSetList{}, client.MatchingLabels{appv1.LabelApp: "web"}).Items)
	writes, _ := r.proxy.seen()
	for _, w := range writes {
		if name := particular.ReplaceAllString(w.resource+"/"+w.name, "*"); w.created {
			o.Created = append(o.Created, name)
		} else if w.method == http.MethodDelete {
			o.Deleted = append(o.Deleted, name)
		}
	}
	slices.Sort(o.Created)
	slices.Sort(o.Deleted)
	// A Job is deleted in the foreground, and can be asked to go twice.
	o.Deleted = slices.Compact(o.Deleted)
	return o
}

// awaitSilence waits until the operator has tried no write for a while.
func (r *rig) awaitSilence(period time.Duration) {
	r.T.Helper()
	last := -1
	r.Eventually(func() bool {
		before := last
		_, last = r.proxy.seen()
		return last == before
	}).WithPolling(period).Should(BeTrue(), "the operator keeps writing")
}

// baseline is an undisturbed run.
type baseline struct {
	outcome
	writes int
}

// baselines holds a func() baseline for each scenario, which runs it only once.
var baselines sync.Map

func (s scenario) baseline(t *testing.T) baseline {
	t.Helper()
	stored, _ := baselines.LoadOrStore(s.name, sync.OnceValue(func() baseline { return s.runUndisturbed(t) }))
	once, _ := stored.(func() baseline)
	return once()
}

func (s scenario) runUndisturbed(t *testing.T) baseline {
	t.Helper()
	r := newRig(t)
	s.setUp(r)
	r.awaitSilence(500 * time.Millisecond)
	r.proxy.reset(&fault{})
	s.act(r)
	// Longer than a promoted canary lingers.
	r.awaitSilence(6 * time.Second)
	writes, _ := r.proxy.seen()
	return baseline{r.outcome(), len(writes)}
}

// endsAs runs a scenario with a fault, and checks it against the undisturbed run.
// It reports whether the fault struck.
func (s scenario) endsAs(t *testing.T, want baseline, disturb func(*rig)) bool {
	t.Helper()
	r := newRig(t)
	s.setUp(r)
	r.awaitSilence(500 * time.Millisecond)
	disturb(r)
	s.act(r)
	r.Eventually(r.outcome).WithPolling(time.Second).Should(BeComparableTo(want.outcome))
	r.awaitSilence(time.Second)
	r.Eventually(r.outcome).WithPolling(time.Second).Should(BeComparableTo(want.outcome), "it did not stay so")

	_, attempts := r.proxy.seen()
	r.Expect(attempts).To(BeNumerically("<", 10*want.writes+100), "a hot loop")
	for _, app := range history.In(r.Name) {
		if kit.Is(app, appv1.ConditionReady) && app.Status.ObservedGeneration == app.Generation {
			r.Expect(app.Status.CurrentImage).To(And(Equal(app.Spec.Image), Not(ContainSubstring("typo"))), "a false Ready")
		}
	}
	return r.proxy.injected.Load() > 0
}
