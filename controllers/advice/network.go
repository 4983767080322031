package advice

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Network warns of callers that the spec invites and its network profile shuts out, or returns "".
func Network(app *appv1.AppService) string {
	network := app.Spec.Network
	// Where a proxy or Prometheus runs is unknown, so any entry that is wider than one app may be for it.
	// Under Namespace, pods of the app's own namespace are let in already.
	widens := func(peer appv1.Peer) bool {
		local := len(peer.PodLabels) > 0 && peer.Namespace == "" && len(peer.NamespaceLabels) == 0
		return peer.App == "" && (!local || network.Profile != appv1.NetworkNamespace)
	}
	if !network.Enabled() || slices.ContainsFunc(network.AllowFrom, widens) {
		return ""
	}
	callers := invitedCallers(app)
	if len(callers) == 0 {
		return ""
	}
	where := ""
	if network.Profile == appv1.NetworkNamespace {
		where = " in another namespace"
	}
	return fmt.Sprintf("spec.network.profile %s shuts out callers%s: add to spec.network.allowFrom %s", network.Profile, where, strings.Join(callers, ", and "))
}

// invitedCallers returns an entry of allowFrom for each caller, and says whom it is for.
func invitedCallers(app *appv1.AppService) []string {
	spec := &app.Spec
	var callers []string
	if spec.Monitoring.Enabled() || spec.SelfHealing.Enabled() || len(spec.Trial().Checks) > 0 {
		callers = append(callers, "{namespace: ...} for Prometheus")
	}
	if len(resolve.Ingresses(app)) > 0 {
		callers = append(callers, "{namespace: ...} for the ingress controller")
	}
	for _, parent := range ptr.Deref(spec.Route, appv1.Route{}).ParentRefs {
		namespace := string(ptr.Deref(parent.Namespace, ""))
		if namespace == "" || namespace == app.Namespace {
			if spec.Network.Profile == appv1.NetworkNamespace {
				continue
			}
			namespace = "..."
		}
		callers = append(callers, fmt.Sprintf("{namespace: %s} for the pods of Gateway %s", namespace, parent.Name))
	}
	processes := resolve.Resolve(app, nil).Processes
	for _, process := range processes {
		for _, service := range process.Services {
			if service.Type == corev1.ServiceTypeLoadBalancer || service.Type == corev1.ServiceTypeNodePort {
				callers = append(callers, "{cidr: ...} for the clients of Service "+service.Name)
			}
		}
	}
	return slices.Compact(callers)
}
