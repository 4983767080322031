package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/tests/kit"
	"nebula.io/appservice-operator/tests/model"
)

// quiet is how long nothing changes in a real cluster that is at rest. It is longer than the
// operator waits for further changes of config.
const quiet = 3 * time.Second

// realWorld is the model test's World on a real API server.
type realWorld struct {
	*rig
	run *model.Run
}

func TestRandomSequencesBreakNoInvariantOnARealCluster(t *testing.T) {
	t.Parallel()
	const maxActions = 8
	for name, gates := range map[string]model.Gates{
		"plain":      {},
		"canary":     {Canary: true},
		"rollback":   {Hook: true, AutoRollback: true},
		"verify":     {Hook: true, Verify: true, Canary: true, Rollback: true},
		"everything": {Hook: true, Canary: true, AutoRollback: true, Route: true},
	} {
		for i := range map[bool]int{false: 1, true: 5}[*all] {
			t.Run(fmt.Sprint(name, "/", i), func(t *testing.T) {
				t.Parallel()
				sequences, sequence := model.Sequences(gates, random(t).Uint64()), []model.Action(nil)
				for example := 0; len(sequence) < maxActions; example++ {
					sequence = append(sequence, sequences.Example(example)...)
				}
				world := &realWorld{rig: newRig(t)}
				world.run = model.NewRun(world, gates)
				world.Expect(world.run.Play(sequence[:maxActions])).To(Succeed())
				count("a random sequence of the model test")
			})
		}
	}
}

func (w *realWorld) Timing() model.Timing {
	return model.Timing{Hold: 2 * time.Second, Deadline: 12 * time.Second}
}

// Snapshot reads effects before their causes, so that it shows no pod without the Job that let it start.
func (w *realWorld) Snapshot() model.Snapshot {
	now := model.Snapshot{Children: object.Set{}}
	for _, pod := range w.Pods(client.HasLabels{appv1.LabelTrack}) {
		if pod.Labels[batchv1.JobNameLabel] == "" {
			now.Pods = append(now.Pods, &pod)
		}
	}
	slices.SortStableFunc(now.Pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for _, list := range []client.ObjectList{
		&appsv1.DeploymentList{}, &batchv1.JobList{}, &corev1.ServiceList{}, &corev1.ConfigMapList{},
		&corev1.PersistentVolumeClaimList{}, &gatewayv1.HTTPRouteList{},
	} {
		w.Expect(meta.EachListItem(kit.List(w.Space, list, client.HasLabels{appv1.LabelName}), func(item runtime.Object) error {
			child, _ := item.(client.Object)
			now.Children[object.LiveRef(child)] = child
			return nil
		})).To(Succeed())
	}
	now.App = kit.Get[*appv1.AppService](w.Space, model.AppName)
	return now
}

func (w *realWorld) Apply(spec appv1.AppServiceSpec) {
	fields := string(object.Encode(spec))
	w.App(model.AppName, fields[1:len(fields)-1])
}

func (w *realWorld) Annotate(key, value string) {
	w.Kubectl("annotate", "--overwrite", "appservice/"+model.AppName, key+"="+value)
}

func (w *realWorld) SetSecret(value string) {
	w.Space.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {value: %q}}", model.SecretName, value))
}

func (w *realWorld) SetQuota(kind string) {
	w.Kubectl("delete", "resourcequota", "full", "--ignore-not-found")
	if kind == "" {
		return
	}
	w.Space.Apply(fmt.Sprintf("{apiVersion: v1, kind: ResourceQuota, metadata: {name: full}, spec: {hard: {%s: 0}}}", model.QuotaResources[kind]))
	kit.Until(w.Space, "full", func(g Gomega, quota *corev1.ResourceQuota) { g.Expect(quota.Status.Used).NotTo(BeEmpty()) })
}

func (w *realWorld) Delete(child object.Ref) {
	w.Kubectl("delete", child.Kind, child.Name, "--ignore-not-found", "--wait=false")
}

func (w *realWorld) Evict(name string) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: name}}
	w.Expect(client.IgnoreNotFound(env.Client.SubResource("eviction").Create(w.T.Context(), pod, &policyv1.Eviction{}))).To(Succeed())
}

func (w *realWorld) RestartOperator(int) { w.Expect(w.restart()).To(Succeed()) }

func (w *realWorld) Step(int) { w.Settle() }

func (w *realWorld) Settle() { w.settleAfter(0) }

func (w *realWorld) Wait() {
	if app := w.Snapshot().App; kit.Is(app, appv1.ConditionReady) || kit.Condition(app, appv1.ConditionReady).Reason == appv1.ReasonStopped {
		return
	}
	w.settleAfter(w.Timing().Deadline)
}

// settleAfter checks each state that it sees, until one has lasted and passes as a state of rest.
func (w *realWorld) settleAfter(least time.Duration) {
	began, changed, last := time.Now(), time.Now(), ""
	w.Eventually(func() error {
		now := w.Snapshot()
		if err := w.run.Check(now, model.Anytime); err != nil {
			return StopTrying(err.Error())
		}
		if current := versionsIn(now); current != last {
			changed, last = time.Now(), current
		}
		if time.Since(changed) < quiet || time.Since(began) < least || now.App.Status.ObservedGeneration != now.App.Generation {
			return fmt.Errorf("the app does not come to rest: %s", now.App.Status.Message)
		}
		return w.run.Check(now, model.AtRest)
	}).WithTimeout(least + kit.Patience).WithPolling(300 * time.Millisecond).Should(Succeed())
}

func versionsIn(now model.Snapshot) string {
	versions := []string{now.App.ResourceVersion}
	for _, pod := range now.Pods {
		versions = append(versions, pod.ResourceVersion)
	}
	for _, child := range now.Children {
		versions = append(versions, child.GetResourceVersion())
	}
	slices.Sort(versions)
	return strings.Join(versions, " ")
}
