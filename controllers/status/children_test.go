package status

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// verdict returns the Ready condition's reason, and then each warning's.
func verdict(o Observation) (reasons []string, messages string) {
	status := Compute(o).Status
	reasons, messages = []string{*status.Conditions[0].Reason}, *status.Message
	for _, warning := range status.Warnings {
		reasons, messages = append(reasons, *warning.Reason), messages+"\n"+*warning.Message
	}
	return reasons, messages
}

func TestWhatAChildSaysShowsOnTheApp(t *testing.T) {
	condition := func(kind, status, reason string) string {
		return fmt.Sprintf("{type: %s, status: %q, reason: %q, message: its own words}", kind, status, reason)
	}
	conditions := func(kind, status, reason string) string {
		return "conditions: [" + condition(kind, status, reason) + "]"
	}
	route := func(conditions string) client.Object {
		return parse[gatewayv1.HTTPRoute](t, "spec: {parentRefs: [{name: public}]}, status: {parents: [{parentRef: {name: public}, conditions: ["+conditions+"]}]}")
	}
	claim := func(status string) client.Object {
		return parse[corev1.PersistentVolumeClaim](t, "spec: {resources: {requests: {storage: 2Gi}}}, status: {"+status+"}")
	}
	balancer := func(status string) client.Object {
		return parse[corev1.Service](t, "spec: {type: LoadBalancer}, status: {"+status+"}")
	}
	hpa := func(kind, status, reason string) client.Object {
		return parse[autoscalingv2.HorizontalPodAutoscaler](t, "status: {"+conditions(kind, status, reason)+"}")
	}
	vpa := func(kind string) client.Object {
		return parse[vpav1.VerticalPodAutoscaler](t, "status: {"+conditions(kind, "True", "")+"}")
	}
	const (
		own       = "its own words"
		address   = "loadBalancer: {ingress: [{ip: 192.0.2.1}]}"
		portError = "loadBalancer: {ingress: [{ip: 192.0.2.1, ports: [{port: 80, protocol: TCP, error: example.com/InUse}]}]}"
		bound     = "phase: Bound, capacity: {storage: 1Gi}, "
	)
	accepted := condition("Accepted", "True", "Accepted") + ", "
	binding := "status: {bindings: [{resource: prometheuses, name: main, " + conditions("Accepted", "False", "InvalidConfiguration") + "}]}"
	for name, test := range map[string]struct {
		child                   client.Object
		fault, warning, message string
	}{
		"route accepted":     {route(accepted), "", "", ""},
		"route refused":      {route(condition("Accepted", "False", "NotAllowedByListeners")), "RouteRejected", "", own},
		"route pending":      {route(condition("Accepted", "False", "Pending")), "", "RoutePending", "public"},
		"route unseen":       {route(""), "", "RoutePending", "public"},
		"an earlier refusal": {route("{type: Accepted, status: 'False', reason: NoMatchingParent, observedGeneration: 1}"), "", "RoutePending", "public"},
		"route unresolved":   {route(accepted + condition("ResolvedRefs", "False", "BackendNotFound")), "RouteUnresolved", "", own},
		"route half valid":   {route(accepted + condition("PartiallyInvalid", "True", "UnsupportedValue")), "RouteRejected", "", own},
		"a second gateway": {parse[gatewayv1.HTTPRoute](t, "spec: {parentRefs: [{name: a}, {name: a, namespace: edge}]}, status: {parents: [{parentRef: {name: a}, conditions: ["+accepted+"]}]}"),
			"", "RoutePending", "edge/a"},
		"claim bound":         {claim("phase: Bound, capacity: {storage: 3Gi}"), "", "", ""},
		"claim pending":       {claim("phase: Pending"), "", "ClaimPending", "kubectl describe"},
		"claim lost":          {claim("phase: Lost"), "ClaimLost", "", "PersistentVolume"},
		"claim growing":       {claim(bound), "", "ClaimResizing", "1Gi"},
		"claim needs restart": {claim(bound + conditions("FileSystemResizePending", "True", "")), "", "ClaimResizing", own},
		"resize error":        {claim(bound + conditions("ControllerResizeError", "True", "")), "ClaimResizeFailed", "", own},
		"resize infeasible":   {claim(bound + "allocatedResourceStatuses: {storage: NodeResizeInfeasible}"), "ClaimResizeFailed", "", "NodeResizeInfeasible"},
		"modify infeasible":   {claim(bound + "modifyVolumeStatus: {status: Infeasible, targetVolumeAttributesClassName: fast}"), "ClaimResizeFailed", "", "fast"},
		"plain Service":       {&corev1.Service{}, "", "", ""},
		"balancer up":         {balancer(address), "", "", ""},
		"balancer missing":    {balancer(""), "", "NoAddress", "load balancer"},
		"balancer port":       {balancer(portError), "LoadBalancerFailed", "", "example.com/InUse"},
		"balancer ports":      {balancer(conditions("LoadBalancerPortsError", "True", "Mixed")), "LoadBalancerFailed", "", own},
		"Ingress up":          {parse[networkingv1.Ingress](t, "spec: {ingressClassName: a}, status: {"+address+"}"), "", "", ""},
		"Ingress unseen":      {parse[networkingv1.Ingress](t, "spec: {ingressClassName: a}"), "", "NoAddress", "controller"},
		"Ingress port":        {parse[networkingv1.Ingress](t, "spec: {ingressClassName: a}, status: {"+portError+"}"), "LoadBalancerFailed", "", "example.com/InUse"},
		"Ingress no class":    {parse[networkingv1.Ingress](t, "status: {"+address+"}"), "", "NoIngressClass", "spec.ingress.className"},
		"Ingress annotated":   {parse[networkingv1.Ingress](t, "metadata: {annotations: {kubernetes.io/ingress.class: a}}, status: {"+address+"}"), "", "", ""},
		"cannot scale":        {hpa("AbleToScale", "False", "FailedUpdateScale"), "AutoscalerFailed", "", own},
		"two autoscalers":     {hpa("ScalingActive", "False", "AmbiguousSelector"), "AutoscalerFailed", "", own},
		"no metrics":          {hpa("ScalingActive", "False", "FailedGetResourceMetric"), "", "NoMetrics", own},
		"scaled to zero":      {hpa("ScalingActive", "False", "ScalingDisabled"), "", "", ""},
		"at the maximum":      {hpa("ScalingLimited", "True", "TooManyReplicas"), "", "AtMaxReplicas", "maxReplicas"},
		"at the minimum":      {hpa("ScalingLimited", "True", "TooFewReplicas"), "", "", ""},
		"budget broken":       {parse[policyv1.PodDisruptionBudget](t, "status: {"+conditions("DisruptionAllowed", "False", "SyncFailed")+"}"), "BudgetFailed", "", own},
		"budget spent":        {parse[policyv1.PodDisruptionBudget](t, "status: {"+conditions("DisruptionAllowed", "False", "InsufficientPods")+"}"), "", "", ""},
		"monitor refused":     {parse[monitoringv1.ServiceMonitor](t, binding), "MonitorRejected", "", own},
		"rules refused":       {parse[monitoringv1.PrometheusRule](t, binding), "MonitorRejected", "", own},
		"VPA unsupported":     {vpa("ConfigUnsupported"), "AutoscalerFailed", "", own},
		"VPA without pods":    {vpa("NoPodsMatched"), "", "NoRecommendation", own},
	} {
		t.Run(name, func(t *testing.T) {
			g, o := NewWithT(t), observe(t, done+"2", "")
			o.App.Spec.Storage = []appv1.Storage{{Name: "data"}}
			test.child.SetName("web-data")
			test.child.SetGeneration(2)
			o.Children[object.LiveRef(test.child)] = test.child
			want := []string{appv1.ReasonRolledOut}
			if test.fault != "" {
				want[0] = test.fault
			}
			if test.warning != "" {
				want = append(want, test.warning)
			}
			reasons, messages := verdict(o)
			g.Expect(reasons).To(Equal(want))
			g.Expect(messages).To(ContainSubstring(test.message))

			if o.App.Spec.Paused = true; test.fault != "" {
				reasons, _ = verdict(o)
				g.Expect(reasons).To(Equal([]string{appv1.ReasonPaused, test.fault}), "another root cause must not hide it")
			}
		})
	}
}

func TestABackupThatDoesNotRunIsAWarning(t *testing.T) {
	const backup = "metadata: {name: b, labels: {app.nebula.io/task: backup}}"
	for want, test := range map[string]struct{ schedule, job string }{
		"is overdue":          {"0 3 * * *", ""},
		"never comes":         {"0 3 31 2 *", ""},
		"kubectl logs job/b":  {"0 3 1 6 *", backup + ", status: {conditions: [{type: Failed, status: 'True', lastTransitionTime: '2020-01-01T00:00:00Z'}]}"},
		"cannot be scheduled": {"0 3 1 6 *", backup},
	} {
		g, o := NewWithT(t), withPods(t, unschedulable("no node"))
		deploymentOf(o).Status.Replicas = 1
		o.App.Spec.Backup = &appv1.Backup{Save: &appv1.Task{}}
		cronJob := parse[batchv1.CronJob](t, "metadata: {name: web-backup, creationTimestamp: '2019-12-01T00:00:00Z'}, spec: {schedule: '"+test.schedule+"'}")
		o.Children[object.LiveRef(cronJob)] = cronJob
		if test.job != "" {
			o.BackupJobs = []*batchv1.Job{parse[batchv1.Job](t, test.job)}
		}
		reasons, messages := verdict(o)
		g.Expect(reasons).To(Equal([]string{"RolledOut", "BackupFailing"}), want)
		g.Expect(messages).To(ContainSubstring(want))
	}
}

func TestAStuckPodBesideReadyOnesIsAWarning(t *testing.T) {
	o := withPods(t, stuck)
	deploymentOf(o).Status.Replicas = 1
	reasons, _ := verdict(o)
	NewWithT(t).Expect(reasons).To(Equal([]string{"RolledOut", "PodsTerminating"}))
}

func TestAClaimThatIsNoLongerUsedSaysNothing(t *testing.T) {
	o, claim := observe(t, done+"2", ""), parse[corev1.PersistentVolumeClaim](t, "metadata: {name: web-data}, status: {phase: Lost}")
	o.Children[object.LiveRef(claim)] = claim
	reasons, _ := verdict(o)
	NewWithT(t).Expect(reasons).To(Equal([]string{"RolledOut"}))
}
