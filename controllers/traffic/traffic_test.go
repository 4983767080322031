package traffic

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
)

const routedCanary = "port: 80, rollout: {canary: {steps: [{weight: 10}]}}, route: {parentRefs: [{name: g}]}"

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func newApp(t *testing.T, spec string) (resolve.App, release.Plan) {
	t.Helper()
	stored := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "web"}}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{image: web, "+spec+"}"), &stored.Spec)).To(Succeed())
	app := resolve.Resolve(stored, nil)
	return app, release.Released(app, revision.Of(app, preserved.Values{}, revision.Config{}))
}

func serving(name string) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name}, Status: appsv1.DeploymentStatus{AvailableReplicas: 1},
		Spec: appsv1.DeploymentSpec{Replicas: new(int32(1)), Selector: &metav1.LabelSelector{MatchLabels: trackLabel(appv1.TrackStable)}},
	}
}

// routed returns the children of an app whose route was applied some time ago, with the given backends.
func routed(age time.Duration, backends ...string) []client.Object {
	route := &gatewayv1.HTTPRoute{ObjectMeta: metav1.ObjectMeta{Name: "web", ManagedFields: []metav1.ManagedFieldsEntry{{
		Manager: appv1.FieldManager, Operation: metav1.ManagedFieldsOperationApply, Time: new(metav1.NewTime(now.Add(-age))),
	}}}, Spec: gatewayv1.HTTPRouteSpec{Rules: make([]gatewayv1.HTTPRouteRule, 1)}}
	for _, name := range backends {
		var ref gatewayv1.HTTPBackendRef
		ref.Name, ref.Weight = gatewayv1.ObjectName(name), new(int32(100))
		route.Spec.Rules[0].BackendRefs = append(route.Spec.Rules[0].BackendRefs, ref)
	}
	return []client.Object{route, serving("web"), &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web-stable"}}, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web-canary"}}}
}

func snap(children ...client.Object) snapshot.Snapshot {
	return snapshot.Snapshot{Children: object.NewSet(children...), Now: now}
}

func TestWhichSideTheServiceSelects(t *testing.T) {
	for exposure, track := range map[release.Exposure]string{release.Weighted: "", release.Hidden: appv1.TrackStable, release.All: appv1.TrackCanary} {
		app, plan := newApp(t, "port: 80, rollout: {blueGreen: {}}")
		plan.Exposure = exposure
		routing := Plan(app, plan, snap(serving("web")), snapshot.Signals{})
		NewWithT(t).Expect(routing.Services["web"].Selector[appv1.LabelTrack]).To(Equal(track))
		NewWithT(t).Expect(routing.Serving[appv1.LabelTrack]).To(Equal(track))
		NewWithT(t).Expect(routing.Canary.Selector[appv1.LabelTrack]).To(Equal(appv1.TrackCanary))
	}
}

func TestAServiceKeepsThePortsOfTheRevisionThatServes(t *testing.T) {
	_, good := newApp(t, "port: 80")
	app, plan := newApp(t, "port: 8080")
	NewWithT(t).Expect(Plan(app, plan, snap(), snapshot.Signals{}).Services["web"].Ports).To(ConsistOf(HaveField("Port", int32(8080))))
	plan.Stable = good.Target
	NewWithT(t).Expect(Plan(app, plan, snap(), snapshot.Signals{}).Services["web"].Ports).To(Equal(good.Target.Ports["web"]))
}

func backendsOf(routing Routing) string {
	var got []string
	for _, to := range routing.Rules[0].Backends {
		got = append(got, fmt.Sprintf("%s:%d", to.Service, to.Weight))
	}
	return strings.Join(got, " ")
}

func TestTheMainServiceStaysTheRoutesStableBackend(t *testing.T) {
	g := NewWithT(t)
	app, plan := newApp(t, routedCanary)
	plan.Target.ID, plan.Canary, plan.Exposure = "", &release.Canary{Weight: 10}, release.Routed
	routing := Plan(app, plan, snap(append(routed(time.Hour, "web-stable"), serving("web-canary"))...), snapshot.Signals{})
	g.Expect(backendsOf(routing)).To(Equal("web:90 web-canary:10"))
	g.Expect(routing.Services["web"].Selector).To(HaveKeyWithValue(appv1.LabelTrack, appv1.TrackStable))
	g.Expect(routing.Keep).To(HaveKey(object.Ref{Kind: "Service", Name: "web-stable"}), "the route of an earlier operator still leads to it")
}

func TestBlueGreenMovesTheRouteFirstAndMovesItBackLast(t *testing.T) {
	main := func(track string, age time.Duration) client.Object {
		return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web", CreationTimestamp: metav1.NewTime(now.Add(-age))}, Spec: corev1.ServiceSpec{Selector: trackLabel(track)}}
	}
	for name, test := range map[string]struct {
		exposure       release.Exposure
		children       []client.Object
		backends, side string
	}{
		"the preview":               {release.Hidden, append(routed(time.Hour, "web"), main("stable", time.Hour)), "web:1", "stable"},
		"the switch":                {release.All, append(routed(time.Hour, "web"), main("stable", time.Hour)), "web:0 web-canary:100", "stable"},
		"the gateway needs time":    {release.All, append(routed(time.Minute, "web-canary"), main("stable", time.Hour)), "web:0 web-canary:100", "stable"},
		"it has had that":           {release.All, append(routed(3*time.Minute, "web-canary"), main("stable", time.Hour)), "web:0 web-canary:100", "canary"},
		"the stable pods are new":   {release.Hidden, append(routed(time.Hour, "web-canary"), main("canary", time.Hour)), "web:0 web-canary:100", "stable"},
		"they have yet to register": {release.Hidden, append(routed(time.Hour, "web-canary"), main("stable", time.Minute)), "web:0 web-canary:100", "stable"},
		"they have registered":      {release.Hidden, append(routed(time.Hour, "web-canary"), main("stable", 3*time.Minute)), "web:1", "stable"},
	} {
		app, plan := newApp(t, "port: 80, rollout: {blueGreen: {}, trafficDelaySeconds: 120}, route: {parentRefs: [{name: g}]}")
		plan.Exposure = test.exposure
		routing := Plan(app, plan, snap(append(test.children, serving("web-canary"))...), snapshot.Signals{Endpoints: map[string]time.Time{"web-canary": now.Add(-time.Hour)}})
		NewWithT(t).Expect([]string{backendsOf(routing), routing.Services["web"].Selector[appv1.LabelTrack]}).To(Equal([]string{test.backends, test.side}), name)
	}
}

func TestAnAbortGivesShrunkenStablePodsTheirTrafficBackInSteps(t *testing.T) {
	for _, test := range []struct {
		before int32
		since  time.Duration
		want   string
	}{{4, 0, "web:25 web-canary:75"}, {4, time.Minute, "web:63 web-canary:37"}, {4, 2 * time.Minute, "web:1"}, {1, 0, "web:1"}, {0, 0, "web:1"}} {
		app, plan := newApp(t, routedCanary)
		plan.FailedAt, plan.StableBefore = now.Add(-test.since), test.before
		routing := Plan(app, plan, snap(append(routed(time.Second, "web", "web-canary"), serving("web-canary"))...), snapshot.Signals{})
		NewWithT(t).Expect(backendsOf(routing)).To(Equal(test.want), "%+v", test)
		NewWithT(t).Expect(routing.Draining).To(BeTrue(), "%+v", test)
	}
}

func TestACanaryThatHasEndedStaysWhileAGatewayMayUseIt(t *testing.T) {
	for name, test := range map[string]struct {
		children []client.Object
		failed   time.Duration
		drains   bool
	}{
		"in the route":                       {routed(time.Hour, "web", "web-canary"), time.Second, true},
		"in a route that cannot be changed":  {routed(time.Hour, "web", "web-canary"), time.Minute, false},
		"just out of the route":              {routed(time.Second, "web"), time.Minute, true},
		"out of the route for every gateway": {routed(time.Minute, "web"), time.Minute, false},
	} {
		app, plan := newApp(t, routedCanary)
		plan.FailedAt = now.Add(-test.failed)
		routing := Plan(app, plan, snap(append(test.children, serving("web-canary"))...), snapshot.Signals{})
		kept := routing.Keep[object.Ref{Kind: "Deployment", Name: "web-canary"}] != ""
		NewWithT(t).Expect([]bool{routing.Draining, kept, !routing.RequeueAt.IsZero()}).To(HaveEach(test.drains), name)
	}
}
