package watch

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestOnlyTheEchoOfAWriteStartsNoPass(t *testing.T) {
	at := func(version string) client.Object {
		return &corev1.Service{ObjectMeta: metav1.ObjectMeta{UID: "a", ResourceVersion: version}}
	}
	for name, test := range map[string]struct {
		during, after []string
		want          []string
	}{
		"before the response":      {during: []string{"2"}},
		"after the pass":           {after: []string{"2"}},
		"someone's edit meanwhile": {during: []string{"1", "2", "3"}, want: []string{"1", "3"}},
		"someone's edit later":     {after: []string{"2", "3"}, want: []string{"3"}},
		"a resync":                 {after: []string{"2", "2"}, want: []string{"2"}},
		"no echo":                  {want: []string{"missed"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var passes []string
				app := types.NamespacedName{Name: "web"}
				echoes := &Echoes{Missed: func(types.NamespacedName) { passes = append(passes, "missed") }}
				hear := func(versions []string) {
					for _, version := range versions {
						echoes.route(app, at(version), func() { passes = append(passes, version) })
					}
				}
				echoes.BeginPass(app)
				hear(test.during)
				echoes.EndPass(app, []client.Object{at("2")})
				hear(test.after)
				// The clock is simulated.
				time.Sleep(2 * CacheLag)
				synctest.Wait()
				NewWithT(t).Expect(passes).To(Equal(test.want))
				NewWithT(t).Expect(echoes.byApp).To(BeEmpty())
			})
		})
	}
}
