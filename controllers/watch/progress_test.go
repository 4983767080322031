package watch

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// passes is a queue that begins each pass at once, and notes when.
type passes struct {
	queue
	progress Progress
	began    time.Time
	mu       sync.Mutex
	at       []time.Duration
}

func (p *passes) Add(request reconcile.Request) {
	p.progress.BeginPass(request.NamespacedName)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.at = append(p.at, time.Since(p.began))
}

// handler takes a change for news if it leads to the version "news".
func (p *passes) handler() handler.EventHandler {
	return p.progress.handler(OwnerOf, func(_, after client.Object) bool { return after != nil && after.GetResourceVersion() == "news" })
}

func podOf(app, version string) client.Object {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{ResourceVersion: version, Labels: map[string]string{appv1.LabelName: app}}}
}

func TestABurstOfProgressMakesOnePass(t *testing.T) {
	const gap = ProgressLag * 3 / 10
	send := map[string]func(context.Context, *passes){
		"create": func(ctx context.Context, p *passes) {
			p.handler().Create(ctx, event.CreateEvent{Object: podOf("web", "1")}, p)
		},
		"delete": func(ctx context.Context, p *passes) {
			p.handler().Delete(ctx, event.DeleteEvent{Object: podOf("web", "1")}, p)
		},
		"list": func(ctx context.Context, p *passes) {
			p.handler().Create(ctx, event.CreateEvent{Object: podOf("web", "1"), IsInInitialList: true}, p)
		},
	}
	for name, follow := range map[string]bool{"follow": true, "stop following": false} {
		send[name] = func(_ context.Context, p *passes) { p.progress.EndPass(client.ObjectKey{Name: "web"}, follow) }
	}
	for name, version := range map[string]string{"update": "2", "news": "news", "resync": "1"} {
		send[name] = func(ctx context.Context, p *passes) {
			p.handler().Update(ctx, event.UpdateEvent{ObjectOld: podOf("web", "1"), ObjectNew: podOf("web", version)}, p)
		}
	}
	for name, test := range map[string]struct {
		events []string
		want   []time.Duration
	}{
		"a burst":                                        {[]string{"create", "update", "delete"}, []time.Duration{ProgressLag}},
		"one that outlasts the lag":                      {[]string{"update", "update", "update", "update", "update"}, []time.Duration{ProgressLag, 4*gap + ProgressLag}},
		"news takes the progress along":                  {[]string{"update", "news"}, []time.Duration{gap}},
		"progress after news":                            {[]string{"news", "update"}, []time.Duration{0, gap + ProgressLag}},
		"an app that is followed":                        {[]string{"follow", "update", "stop following", "update"}, []time.Duration{gap, 3*gap + ProgressLag}},
		"progress during the pass that begins to follow": {[]string{"update", "follow"}, []time.Duration{gap}},
		"the first list and a resync":                    {[]string{"list", "resync"}, []time.Duration{0, gap}},
	} {
		t.Run(name, func(t *testing.T) {
			// The clock is simulated.
			synctest.Test(t, func(t *testing.T) {
				p := &passes{began: time.Now()}
				for _, kind := range test.events {
					send[kind](t.Context(), p)
					time.Sleep(gap)
				}
				time.Sleep(2 * ProgressLag)
				synctest.Wait()
				NewWithT(t).Expect(p.at).To(Equal(test.want))
				NewWithT(t).Expect(p.progress.timers).To(BeEmpty())
			})
		})
	}
}

func TestTheLagGrowsOnlyWhenVeryManyAppsRollOut(t *testing.T) {
	for apps, longest := range map[int]time.Duration{1: 2 * time.Second, 51: 2 * time.Second, 101: 4 * time.Second, 1000: 20 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			p := &passes{began: time.Now()}
			for i := range apps {
				p.handler().Create(t.Context(), event.CreateEvent{Object: podOf(fmt.Sprint(i), "1")}, p)
			}
			time.Sleep(time.Hour)
			synctest.Wait()
			NewWithT(t).Expect(p.at).To(HaveLen(apps))
			NewWithT(t).Expect(p.at[apps-1]).To(Equal(longest))
		})
	}
}
