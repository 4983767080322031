package faults

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// An operator that reads classes watches all namespaces, so these cases run alone, before the parallel tests.
func TestAClassRollsOutHaltsAndIsUndoneThroughCrashes(t *testing.T) {
	type fleet struct{ apps, maxConcurrent, crashEvery int }
	fleets := []fleet{{apps: 6, maxConcurrent: 2, crashEvery: 7}}
	if *all {
		fleets = []fleet{{apps: 4, maxConcurrent: 2, crashEvery: 1}, {apps: 200, maxConcurrent: 20}, {apps: 200, maxConcurrent: 20, crashEvery: 101}}
	}
	for _, f := range fleets {
		t.Run(fmt.Sprintf("%d apps, a crash every %d writes", f.apps, f.crashEvery), func(t *testing.T) {
			r := newClusterRig(t, env.NewSpace(t))
			edit := func(defaults string) {
				r.Class(fmt.Sprintf("defaults: {%s}, rollout: {maxConcurrent: %d}", defaults, f.maxConcurrent))
			}
			edit("")
			for i := range f.apps {
				r.App(fmt.Sprint("app-", i), r.OfClass("image: shop:1"))
			}
			for i := range f.apps {
				r.Await(fmt.Sprint("app-", i), appv1.ReasonRolledOut)
			}
			rollouts := followRollouts(r)
			if f.crashEvery > 0 {
				crashAfterEvery(r, int64(f.crashEvery))
			}
			// Each of the waits is for one more batch, so that a large fleet needs no more patience than a small one.
			const good = "env: [{name: ZONE, value: a}]"
			edit(good)
			for done := f.maxConcurrent; done < f.apps; done += f.maxConcurrent {
				kit.Until(r.Space, r.Name, func(g Gomega, class *appv1.AppServiceClass) {
					g.Expect(class.Status).To(And(HaveField("ObservedGeneration", class.Generation), HaveField("Updated", BeNumerically(">=", done))))
				})
			}
			r.AwaitClass(appv1.ClassReady, kit.Updated(f.apps))
			r.Eventually(r.Pods).Should(And(HaveLen(f.apps), HaveEach(HaveField("Spec.Containers", HaveEach(HaveField("Env", HaveLen(1)))))))
			touched, most := rollouts.take()
			r.Expect(touched).To(Equal(f.apps))
			r.Expect(most).To(BeNumerically("<=", f.maxConcurrent))
			t.Logf("the edit reached %d apps, at most %d at once", touched, most)

			pods := r.PodUIDs()
			edit(good + ", pod: {nodeSelector: {none: such}}, rollout: {progressDeadlineSeconds: 2}")
			r.AwaitClass(appv1.ClassHalted, HaveField("Updating", BeZero()))
			r.Consistently(r.Pods).Should(WithTransform(func(all []corev1.Pod) int { return len(all) }, BeNumerically("<=", f.apps+f.maxConcurrent)))
			edit(good)
			r.AwaitClass(appv1.ClassReady, kit.Updated(f.apps))
			r.Eventually(func() []types.UID { return r.PodUIDs() }).Should(Equal(pods))
			touched, _ = rollouts.take()
			r.Expect(touched).To(And(BeNumerically(">", 0), BeNumerically("<=", f.maxConcurrent)))
			t.Logf("the bad edit touched %d apps; the operator crashed %d times in all", touched, r.proxy.injected.Load())
			r.Expect(r.proxy.injected.Load() > 0).To(Equal(f.crashEvery > 0))
			count("a class's rollout")
		})
	}
}

// crashAfterEvery kills the operator at every nth write that changes something. A restarted operator
// repeats its earlier writes, and crashing at those would keep it from ever getting further.
func crashAfterEvery(r *rig, nth int64) {
	var writes atomic.Int64
	r.proxy.reset(&fault{skipRepeats: true, landed: func(write) bool {
		if writes.Add(1)%nth != 0 {
			return false
		}
		if err := r.restart(); err != nil && r.T.Context().Err() == nil {
			r.T.Error(err)
		}
		return true
	}})
}

// rollouts counts, from the main Deployments alone, how many apps change and how many do so at once.
type rollouts struct {
	mu                sync.Mutex
	changing, touched sets.Set[string]
	most              int
	// began lists those that were touched, in order.
	began []string
}

func followRollouts(r *rig) *rollouts {
	seen := &rollouts{changing: sets.New[string](), touched: sets.New[string]()}
	informers, err := cache.New(env.Config, cache.Options{DefaultNamespaces: map[string]cache.Config{r.Name: {}}})
	r.Expect(err).NotTo(HaveOccurred())
	informer, err := informers.GetInformer(r.T.Context(), &appsv1.Deployment{})
	r.Expect(err).NotTo(HaveOccurred())
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{UpdateFunc: seen.updated})
	r.Expect(err).NotTo(HaveOccurred())
	go func() { _ = informers.Start(r.T.Context()) }()
	r.Expect(informers.WaitForCacheSync(r.T.Context())).To(BeTrue())
	return seen
}

func (r *rollouts) updated(_, object any) {
	d, _ := object.(*appsv1.Deployment)
	if d.Labels[appv1.LabelProcess] != "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := d.Status; s.ObservedGeneration == d.Generation && s.Replicas == 1 && s.UpdatedReplicas == 1 && s.AvailableReplicas == 1 {
		r.changing.Delete(d.Name)
		return
	}
	if !r.touched.Has(d.Name) {
		r.began = append(r.began, d.Name)
	}
	r.touched.Insert(d.Name)
	r.most = max(r.most, r.changing.Insert(d.Name).Len())
}

func (r *rollouts) order() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.began)
}

// take returns the counts since it was last called.
func (r *rollouts) take() (touched, most int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	touched, most = r.touched.Len(), r.most
	r.touched, r.most = sets.New[string](), 0
	return touched, most
}
