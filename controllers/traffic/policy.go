package traffic

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
)

func (t planner) allowedPorts() (all [][]networkingv1.NetworkPolicyPort) {
	for _, peer := range ptr.Deref(t.App.Spec.Network, appv1.Network{}).AllowFrom {
		all = append(all, t.withServingPorts(peer.Ports))
	}
	return all
}

// withServingPorts adds to a rule's ports those that they replace, for as long as pods
// that listen on the old ones serve. A port replaces the one that had its name or its place.
func (t planner) withServingPorts(allowed []networkingv1.NetworkPolicyPort) []networkingv1.NetworkPolicyPort {
	ports := slices.Clone(allowed)
	for _, p := range t.App.Processes {
		wanted := wantedPorts(p)
		outgoing, _ := t.outgoingPorts(p)
		for _, old := range []declared{t.stablePorts(p), outgoing, t.retainedPorts(p)} {
			for _, rule := range allowed {
				if rule.Port == nil || old.number(*rule.Port) != 0 || wanted.number(*rule.Port) == 0 {
					continue
				}
				if before, found := old.predecessor(wanted, wanted.number(*rule.Port)); found {
					port := networkingv1.NetworkPolicyPort{Protocol: &before.Protocol, Port: new(intstr.FromInt32(before.ContainerPort))}
					if !slices.ContainsFunc(ports, func(other networkingv1.NetworkPolicyPort) bool { return ptr.Equal(other.Port, port.Port) }) {
						ports = append(ports, port)
					}
				}
			}
		}
	}
	return ports
}

// retainedPorts returns the ports to which the live Services lead while the pass has yet
// to see the pods. Those Services are left as they are until then.
func (t planner) retainedPorts(p resolve.Process) declared {
	main, _ := p.MainService()
	live := object.Get[*corev1.Service](t.Children, main.Name)
	if live == nil || !t.podsUnknown(p) {
		return nil
	}
	var ports declared
	for _, port := range live.Spec.Ports {
		ports = append(ports, corev1.ContainerPort{Name: port.Name, ContainerPort: cmp.Or(port.TargetPort.IntVal, port.Port), Protocol: port.Protocol})
	}
	return ports
}

func (t planner) peers(others map[types.NamespacedName]*appv1.AppService) map[types.NamespacedName][]map[string]string {
	if !t.App.Spec.Network.Enabled() {
		return nil
	}
	peers := map[types.NamespacedName][]map[string]string{}
	for _, key := range t.App.Peers() {
		// An app that does not exist yet is taken to have the default labels.
		other := cmp.Or(others[key], &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: key.Name}})
		peers[key] = podSelectors(resolve.Resolve(other, nil), preserved.Values{})
	}
	peers[types.NamespacedName{Namespace: t.App.Namespace, Name: t.App.Name}] = podSelectors(t.App, t.Preserved)
	return peers
}

// podSelectors returns selectors that together select all of an app's pods. Those of tasks, of additional
// processes and of `kubectl appservice run`, and isolated ones, have the app's name as a label in place
// of the serving ones' labels. Those of an adopted process have none of the operator's.
func podSelectors(app resolve.App, kept preserved.Values) []map[string]string {
	selectors := []map[string]string{kept.PodLabels(app.Main()), {appv1.LabelName: app.Name}}
	for _, p := range app.Processes[1:] {
		if !p.SelectsByName() {
			selectors = append(selectors, p.Selector)
		}
	}
	return selectors
}
