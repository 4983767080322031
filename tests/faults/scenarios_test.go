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

func release(spec string) (setUp, act func(*rig)) {
	return becomes("image: web:1"+spec, appv1.ReasonRolledOut), becomes("image: web:2"+spec, appv1.ReasonRolledOut)
}

func scenarios() []scenario {
	everything := func(r *rig) { r.ReadyApp("web", r.EveryFeature()) }
	hook, canary, rollback := scenario{name: "hook"}, scenario{name: "canary"}, scenario{name: "rollback"}
	hook.setUp, hook.act = release(", port: 80, hooks: {preDeploy: {command: [migrate]}}")
	canary.setUp, canary.act = release(`, port: 80, route: {parentRefs: [{name: public}]}, rollout: {canary: {
		steps: [{weight: 10, hold: 0s}, {weight: 50, hold: 1s}], checks: [{name: c, query: 'e{n=$namespace, pod=~$pods}', max: 1}]}}`)
	const rollsBack = ", port: 80, rollout: {autoRollback: true%s}, configFiles: [{path: /a, content: %s}]"
	rollback.setUp = becomes("image: web:1"+fmt.Sprintf(rollsBack, "", "old"), appv1.ReasonRolledOut)
	// The deadline outlasts a stale cache, or the operator could not know the cause that it records.
	rollback.act = becomes("image: web:typo"+fmt.Sprintf(rollsBack, ", progressDeadlineSeconds: 6", "new"), appv1.ReasonRolledBack)
	processes, statefulSet := scenario{name: "processes"}, scenario{name: "statefulset"}
	processes.setUp, processes.act = release(`, port: 80, hooks: {preDeploy: {command: [migrate]}}, rollout: {canary: {steps: [{weight: 50, hold: 0s}]}},
		processes: [{name: worker}, {name: digest, cronJob: {schedule: "@yearly"}}]`)
	// The first revision never starts, so its pod must be deleted before the second can.
	const database = ", workload: StatefulSet, storage: [{name: data, size: 1Gi, mountPath: /data, perPod: true}], hooks: {preDeploy: {image: 'migrate:1'}}"
	statefulSet.setUp, statefulSet.act = becomes("image: web:crash"+database, appv1.ReasonCrashLoopBackOff), becomes("image: web:2"+database, appv1.ReasonRolledOut)

	blueGreen := scenario{name: "bluegreen"}
	blueGreen.setUp, blueGreen.act = release(", port: 80, rollout: {blueGreen: {hold: 0s}}, hooks: {verify: {command: [smoke]}, postDeploy: {command: [tell]}}")

	hooks := scenario{name: "hooks"}
	hooks.setUp, hooks.act = release(`, processes: [{name: a, args: [a], hook: {phase: PreDeploy}}, {name: b, args: [b], hook: {phase: PreDeploy}},
		{name: c, args: [c], hook: {phase: PostDeploy}}, {name: d, args: [d], hook: {phase: PostDeploy}}]`)

	return []scenario{
		hooks, {"secret", func(*rig) {}, becomes("image: web:1, generatedSecrets: [{name: password, env: PASSWORD}], hooks: {preDeploy: {args: [a]}}", appv1.ReasonRolledOut)},
		{"create", func(*rig) {}, everything},
		{"update", everything, becomes("image: web:2, port: 81, service: {clusterIP: None}, rollout: {strategy: {type: Recreate}}", appv1.ReasonRolledOut)},
		hook, canary, rollback, processes, statefulSet, blueGreen, rollbackByCommand(),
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

// rollbackByCommand goes back to a revision whose files and process are gone.
func rollbackByCommand() scenario {
	const spec = "image: 'web:%d', port: 80, hooks: {preDeploy: {command: [migrate]}}, configFiles: [{path: /a, content: v%d}], processes: [{name: worker%d}]"
	return scenario{"undo", func(r *rig) {
		r.ReadyApp("web", fmt.Sprintf(spec, 1, 1, 1))
		r.ReadyApp("web", fmt.Sprintf(spec, 2, 2, 2))
		kit.Gone[*appsv1.Deployment](r.Space, "web-worker1")
	}, func(r *rig) {
		// The Deployment's ReplicaSets name both revisions, whatever has become of the operator.
		revisions := map[string]string{}
		for _, rs := range kit.List(r.Space, &appsv1.ReplicaSetList{}, client.MatchingLabels{appv1.LabelApp: "web"}).Items {
			revisions[rs.Spec.Template.Spec.Containers[0].Image] = rs.Annotations[appv1.AnnotationRevision]
		}
		r.Kubectl("annotate", "appservice", "web", appv1.AnnotationRollback+"="+revisions["web:2"]+"/"+revisions["web:1"])
		r.Await("web", appv1.ReasonRolledBack)
	}}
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
		if name := w.resource + "/" + w.name; w.created {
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
	writes []write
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
	return baseline{r.outcome(), writes}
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
	r.Expect(attempts).To(BeNumerically("<", 10*len(want.writes)+100), "a hot loop")
	for _, app := range history.In(r.Name) {
		if kit.Is(app, appv1.ConditionReady) && app.Status.ObservedGeneration == app.Generation {
			r.Expect(app.Status.CurrentImage).To(And(Equal(app.Spec.Image), Not(ContainSubstring("typo"))), "a false Ready")
		}
	}
	return r.proxy.injected.Load() > 0
}
