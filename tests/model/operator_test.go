package model

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/appservice"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/outbox"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/restore"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

// operator runs the real pass, and makes that pass's reads and writes in the simulated cluster. It has no cache that could lag.
type operator struct {
	*cluster
	memory appservice.Memory
	// next is when the last pass asked for another.
	next time.Time
	// diesAfter, unless it is 0, counts the writes until the operator is dead.
	diesAfter int
	dead      bool
	// The writes to pods and to an app that is being deleted are left out, and would panic.
	appservice.Applier
}

// reconcile makes a pass, and reports whether that has written status.
func (o *operator) reconcile() bool {
	out := appservice.Pass{Observer: o, Applier: o, Classes: o, Notifier: o, Metrics: promql.DefaultMetrics, Memory: o.memory}.Run(context.Background(), o.app, maps.Clone(o.children))
	if o.memory, o.next = out.Memory, out.RequeueAt; o.dead || out.Status == nil {
		return false
	}
	for _, pending := range out.Notifications {
		if !o.IsDone("", pending.Message) {
			o.told, o.version = append(o.told, pending.Message), o.version+1
		}
	}
	app := *o.app
	app.Status = *object.Convert[appv1.AppServiceStatus](out.Status)
	if o.class != nil && !reflect.DeepEqual(app.Status, o.app.Status) {
		// The class's controller would look at the app, and may give it its turn.
		o.version++
	}
	o.app = &app
	return true
}

func (o *operator) Time() time.Time { return o.now }

func (o *operator) Fault(string, string) string { return "" }

func (o *operator) IsDone(_ string, m outbox.Message) bool {
	return slices.ContainsFunc(o.told, func(told outbox.Message) bool { return told.ID == m.ID })
}

func (o *operator) Snapshot(ctx context.Context, app resolve.App, children object.Set) snapshot.Snapshot {
	snap := snapshot.New(app, children, o.now)
	snap.TaskPods = slices.DeleteFunc(o.allPods(), func(pod *corev1.Pod) bool { return pod.Labels[appv1.LabelTask] == "" })
	snap.Restore = restore.Of(app, children, o.restores, snap.TaskPods)
	if snap.Pods = o.Dependents(ctx, app, children).Pods; snap.PendingRollback(app) != "" {
		snap.History.Stored = history.Read(app, children)
	}
	return snap
}

// Gather answers only what is asked, so that a missing read shows.
func (o *operator) Gather(_ context.Context, reads snapshot.Reads) snapshot.Signals {
	in := snapshot.Signals{Endpoints: map[string]time.Time{}, Answers: map[string]*promql.Answer{}}
	in.Config.Data = map[object.Ref]*revision.Data{}
	for ref := range reads.Config {
		in.Config.Data[ref] = revision.DataOf(&corev1.Secret{Data: map[string][]byte{"token": []byte(o.secret)}})
	}
	for _, selector := range reads.Selectors {
		others := func(pod *corev1.Pod) bool {
			return !labels.SelectorFromValidatedSet(selector).Matches(labels.Set(pod.Labels))
		}
		in.Pods, in.Jobs = append(in.Pods, slices.DeleteFunc(o.allPods(), others)...), o.jobs()
	}
	for _, service := range reads.Endpoints {
		in.Endpoints[service] = o.endpointsSince[service]
	}
	for _, query := range slices.Concat(reads.Queries, reads.TrustedQueries) {
		errors := promql.Sample{}
		if slices.ContainsFunc(o.pods, func(pod *corev1.Pod) bool { return strings.Contains(query, pod.Name) && misbehaves(&pod.Spec) }) {
			errors.Value = 1
		}
		if strings.HasPrefix(query, "sum(") {
			// It counts the requests.
			errors.Value = 100
		}
		if len(reads.TrustedQueries) > 0 && errors.Value == 1 {
			// A failure that is tolerated needs a further answer.
			in.RequeueAt = o.now.Add(10 * time.Second)
		}
		in.Answers[query] = &promql.Answer{At: o.now, Samples: []promql.Sample{errors}}
	}
	return in
}

// Dependents shows no pods of a workload that has settled, unless there is a canary.
func (o *operator) Dependents(_ context.Context, _ resolve.App, children object.Set) snapshot.Dependents {
	pods := workload.Pods{}
	for _, w := range workload.All(children) {
		if !w.RolledOut || children[workload.CanaryOf(o.app)] != nil {
			pods[w.UID] = w.Pods(o.cluster)
		}
	}
	for _, job := range object.All[*batchv1.Job](children) {
		pods[job.UID] = workload.Group{Pods: controlledBy(job, o.pods)}
	}
	return snapshot.Dependents{Pods: pods}
}

// Assign has the class's controller decide, with this app as the only member.
func (o *operator) Assign(_ context.Context, app *appv1.AppService, pin class.Pin, code string) (class.Pin, *class.UnusableError, error) {
	decision := class.Decide(o.class, nil, []class.Member{{App: app, Pin: pin}}, "", o.now)
	o.class.Status = *object.Convert[appv1.AppServiceClassStatus](class.Status(o.class, decision))
	return class.Next(app, pin, code, decision.State, len(decision.Turns) > 0), nil, nil
}

func (o *operator) State(string) class.State { return class.StateOf(o.class, o.now) }

func (o *operator) Apply(_ context.Context, desired []object.Config, _ ...object.Ref) (results object.Results) {
	for _, config := range desired {
		result := object.Result{Ref: object.RefOf(config), Action: object.Applied, Before: o.children[object.RefOf(config)]}
		if encoded := object.Encode(config); !o.changes(config, encoded) {
			result.Action = object.Unchanged
		} else if !o.mayWrite() {
			result.Action = object.Conflict
		} else if result.Err = o.apply(config, encoded); result.Err != nil {
			result.Action = object.Failed
		}
		result.Live = o.children[result.Ref]
		results = append(results, result)
	}
	return results
}

func (o *operator) Prune(_ context.Context, unwanted []client.Object) (results object.Results) {
	for _, live := range unwanted {
		if o.mayWrite() {
			o.remove(object.LiveRef(live))
			results = append(results, object.Result{Ref: object.LiveRef(live), Action: object.Deleted, Before: live})
		}
	}
	return results
}

// ApplyTo resumes a restore's Job.
func (o *operator) ApplyTo(_ context.Context, config object.Config, live client.Object) (bool, error) {
	if !o.mayWrite() {
		return false, nil
	}
	o.version++
	return true, json.Unmarshal(object.Encode(config), live)
}

func (o *operator) ApplyMetadata(context.Context, object.Config, string) object.Result {
	return object.Result{Action: object.Unchanged}
}

func (o *operator) mayWrite() bool {
	if o.dead {
		return false
	}
	o.dead, o.diesAfter = o.diesAfter == 1, max(0, o.diesAfter-1)
	return true
}
