package render

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	networkingv1ac "k8s.io/client-go/applyconfigurations/networking/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

type policyPeer = networkingv1ac.NetworkPolicyPeerApplyConfiguration

func networkPolicies(in Input) []object.Config {
	if !in.App.Spec.Network.Enabled() {
		return nil
	}
	policies := []object.Config{
		networkingv1ac.NetworkPolicy(in.App.Name, in.App.Namespace).WithSpec(in.policy().WithPodSelector(selecting(in.appLabels()))),
	}
	if hasPodsAside(in.App) {
		// A policy has one selector, and these pods have none of the serving ones' labels.
		policies = append(policies, networkingv1ac.NetworkPolicy(in.App.Name+".aside", in.App.Namespace).
			WithSpec(in.policy().WithPodSelector(podsAside(in.App))))
	}
	return policies
}

// hasPodsAside reports whether the app may have pods that serve no traffic.
func hasPodsAside(app *appv1.AppService) bool {
	return app.Spec.PreDeploy() != nil || app.Spec.PreDelete() != nil || app.Spec.SelfHealing.Enabled() ||
		app.Spec.Backup != nil && *app.Spec.Backup != appv1.Backup{}
}

func podsAside(app *appv1.AppService) *metav1ac.LabelSelectorApplyConfiguration {
	return selecting(map[string]string{appv1.LabelName: app.Name})
}

func (in Input) policy() *networkingv1ac.NetworkPolicySpecApplyConfiguration {
	network := in.App.Spec.Network
	insiders := []*policyPeer{networkingv1ac.NetworkPolicyPeer().WithPodSelector(metav1ac.LabelSelector())}
	if network.Profile == appv1.NetworkIsolated {
		insiders = podsOfApp(in)
	}

	spec := networkingv1ac.NetworkPolicySpec().
		WithPolicyTypes(networkingv1.PolicyTypeIngress).
		WithIngress(networkingv1ac.NetworkPolicyIngressRule().WithFrom(insiders...))
	for _, peer := range network.AllowFrom {
		spec.WithIngress(networkingv1ac.NetworkPolicyIngressRule().WithFrom(in.resolve(peer)...).WithPorts(policyPorts(peer.Ports)...))
	}
	if network.Profile != appv1.NetworkIsolated && len(network.AllowTo) == 0 {
		return spec
	}

	// To any address: where DNS lives differs by cluster, and a node-local cache is no pod.
	dns := policyPorts([]networkingv1.NetworkPolicyPort{
		{Protocol: new(corev1.ProtocolUDP), Port: new(intstr.FromInt32(53))}, {Port: new(intstr.FromInt32(53))},
	})
	spec.WithPolicyTypes(networkingv1.PolicyTypeEgress).WithEgress(
		networkingv1ac.NetworkPolicyEgressRule().WithTo(insiders...),
		networkingv1ac.NetworkPolicyEgressRule().WithPorts(dns...))
	for _, peer := range network.AllowTo {
		spec.WithEgress(networkingv1ac.NetworkPolicyEgressRule().WithTo(in.resolve(peer)...).WithPorts(policyPorts(peer.Ports)...))
	}
	return spec
}

// PeerApps returns the AppServices that an app's network rules name.
func PeerApps(app *appv1.AppService) []types.NamespacedName {
	if app.Spec.Network == nil {
		return nil
	}
	var keys []types.NamespacedName
	for _, peer := range slices.Concat(app.Spec.Network.AllowFrom, app.Spec.Network.AllowTo) {
		if peer.App != "" {
			keys = append(keys, peerKey(app, peer))
		}
	}
	return keys
}

func peerKey(app *appv1.AppService, peer appv1.Peer) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(peer.Namespace, app.Namespace), Name: peer.App}
}

// resolve returns no peers for "anyone".
func (in Input) resolve(peer appv1.Peer) []*policyPeer {
	var peers []*policyPeer
	switch {
	case peer.CIDR != "":
		return []*policyPeer{networkingv1ac.NetworkPolicyPeer().WithIPBlock(networkingv1ac.IPBlock().WithCIDR(peer.CIDR))}
	case peer.App != "":
		// An app that does not exist yet is taken to have the default labels.
		unknown := &appv1.AppService{}
		unknown.Name = peer.App
		peers = podsOfApp(Input{App: cmp.Or(in.Peers[peerKey(in.App, peer)], unknown)})
	case peer.Namespace != "":
		peers = []*policyPeer{networkingv1ac.NetworkPolicyPeer()}
	}
	if peer.Namespace != "" {
		for _, p := range peers {
			p.WithNamespaceSelector(selecting(map[string]string{corev1.LabelMetadataName: peer.Namespace}))
		}
	}
	return peers
}

func podsOfApp(in Input) []*policyPeer {
	return []*policyPeer{
		networkingv1ac.NetworkPolicyPeer().WithPodSelector(selecting(in.appLabels())),
		networkingv1ac.NetworkPolicyPeer().WithPodSelector(podsAside(in.App)),
	}
}

func policyPorts(ports []networkingv1.NetworkPolicyPort) []*networkingv1ac.NetworkPolicyPortApplyConfiguration {
	var configs []*networkingv1ac.NetworkPolicyPortApplyConfiguration
	for _, port := range ports {
		port.Protocol = cmp.Or(port.Protocol, new(corev1.ProtocolTCP))
		configs = append(configs, object.Convert[networkingv1ac.NetworkPolicyPortApplyConfiguration](port))
	}
	return configs
}

func selecting(labels map[string]string) *metav1ac.LabelSelectorApplyConfiguration {
	return metav1ac.LabelSelector().WithMatchLabels(labels)
}
