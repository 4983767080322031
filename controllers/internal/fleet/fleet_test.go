package fleet

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/metrics"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

func TestAClassIsForgottenOnceItAndItsAppsAreGone(t *testing.T) {
	log.SetLogger(logr.Discard())
	env := kit.Start(t, cluster.Options{Bare: true})
	s := env.NewSpace(t)
	mgr, err := manager.New(env.Config, manager.Options{
		Scheme: env.Client.Scheme(), Metrics: server.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	})
	s.Expect(err).NotTo(HaveOccurred())
	idle := reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) { return reconcile.Result{}, nil })
	apps, err := controller.New("apps", mgr, controller.Options{Reconciler: idle})
	s.Expect(err).NotTo(HaveOccurred())
	f, err := New(t.Context(), mgr, Options{Metrics: metrics.New(nil), Apps: apps})
	s.Expect(err).NotTo(HaveOccurred())
	go func() { _ = mgr.Start(t.Context()) }()
	known := func() []string {
		f.mu.Lock()
		defer f.mu.Unlock()
		return slices.Collect(maps.Keys(f.rollouts))
	}

	s.Class("")
	s.App("web", s.OfClass("image: web"))
	s.App("typo", "image: web, appServiceClassName: typo")
	s.Eventually(known).Should(ConsistOf(s.Name, "typo"))
	late := kit.Get[*appv1.AppService](s, "web")
	s.Kubectl("delete", "appserviceclass", s.Name)
	s.Kubectl("delete", "appservices", "--all")
	s.Eventually(known).Should(BeEmpty())

	_, fault, err := f.Assign(t.Context(), late, class.Pin{}, "")
	s.Expect(fault, err).To(HaveField("Reason", appv1.ReasonClassMissing))
	s.Expect(known()).To(BeEmpty(), "a pass may still be running for an app that is gone")
}
