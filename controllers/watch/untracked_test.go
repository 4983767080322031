package watch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// A real API server usually lists before the pass gets this far, so a slow one stands in for it.
func TestTheFirstPassSeesTheAdoptedPods(t *testing.T) {
	const list = `{"apiVersion": %q, "kind": %q, "items": [{"metadata": {"name": %[3]q, "uid": %[3]q, "ownerReferences": [{"uid": %q, "controller": true}]}}]}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("watch") {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		time.Sleep(100 * time.Millisecond)
		w.Header().Set("Content-Type", "application/json")
		if strings.HasSuffix(r.URL.Path, "/pods") {
			_, _ = fmt.Fprintf(w, list, "v1", "PodList", "pod", "web-new")
		} else {
			_, _ = fmt.Fprintf(w, list, "apps/v1", "ReplicaSetList", "web-new", "web")
		}
	}))
	t.Cleanup(server.Close)
	g, queue := NewWithT(t), workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	t.Cleanup(queue.ShutDown)
	p := &Pods{untracked: &untracked{
		api: kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL}), watches: map[types.NamespacedName]map[types.UID]*untrackedWatch{},
	}}
	g.Expect(p.untracked.Start(t.Context(), queue)).To(Succeed())
	adopted := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{
		Name: "web", UID: "web", ManagedFields: []metav1.ManagedFieldsEntry{{Manager: appv1.FieldManager, Operation: metav1.ManagedFieldsOperationApply}},
	}}
	adopted.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}

	lookup := p.For(t.Context(), &appv1.AppService{})
	pods := lookup.Of(object.NewSet(adopted))
	g.Expect(lookup.Err).NotTo(HaveOccurred())
	g.Expect(pods["web"].ReplicaSet).To(Equal("web-new"))
	g.Expect(pods["web"].Pods).To(HaveLen(1))
}
