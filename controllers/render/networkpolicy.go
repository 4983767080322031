package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	networkingv1ac "k8s.io/client-go/applyconfigurations/networking/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

type policyPeer = networkingv1ac.NetworkPolicyPeerApplyConfiguration

func networkPolicies(in input) []object.Config {
	if !in.App.Spec.Network.Enabled() {
		return nil
	}
	policies := []object.Config{
		networkingv1ac.NetworkPolicy(in.App.Name, in.App.Namespace).WithSpec(in.policy().WithPodSelector(selecting(in.Kept.PodLabels(in.main())))),
		// A policy has one selector, and the app's other pods have its name as a label in place of the serving ones' labels.
		networkingv1ac.NetworkPolicy(in.App.Name+".aside", in.App.Namespace).WithSpec(in.policy().WithPodSelector(selecting(map[string]string{appv1.LabelName: in.App.Name}))),
	}
	for _, p := range in.App.Processes[1:] {
		// The pods of an adopted process have none of the operator's labels.
		if !p.SelectsByName() {
			policies = append(policies, ofProcess(p, networkingv1ac.NetworkPolicy(in.App.Name+".process."+p.Name, in.App.Namespace).
				WithSpec(in.policy().WithPodSelector(selecting(p.Selector)))))
		}
	}
	return policies
}

func (in input) policy() *networkingv1ac.NetworkPolicySpecApplyConfiguration {
	network := in.App.Spec.Network
	insiders := []*policyPeer{networkingv1ac.NetworkPolicyPeer().WithPodSelector(metav1ac.LabelSelector())}
	if network.Profile == appv1.NetworkIsolated {
		insiders = in.policyPeers(appv1.Peer{App: in.App.Name})
	}

	spec := networkingv1ac.NetworkPolicySpec().
		WithPolicyTypes(networkingv1.PolicyTypeIngress).
		WithIngress(networkingv1ac.NetworkPolicyIngressRule().WithFrom(insiders...))
	for i, peer := range network.AllowFrom {
		spec.WithIngress(networkingv1ac.NetworkPolicyIngressRule().WithFrom(in.policyPeers(peer)...).WithPorts(policyPorts(in.Routing.AllowedPorts[i])...))
	}
	if network.Profile != appv1.NetworkIsolated && len(network.AllowTo) == 0 {
		return spec
	}

	// To any address: where DNS lives differs by cluster, and a node-local cache is no pod.
	dns := func(port int32) []*networkingv1ac.NetworkPolicyPortApplyConfiguration {
		number := new(intstr.FromInt32(port))
		return policyPorts([]networkingv1.NetworkPolicyPort{{Protocol: new(corev1.ProtocolUDP), Port: number}, {Port: number}})
	}
	spec.WithPolicyTypes(networkingv1.PolicyTypeEgress).WithEgress(
		networkingv1ac.NetworkPolicyEgressRule().WithTo(insiders...),
		networkingv1ac.NetworkPolicyEgressRule().WithPorts(dns(53)...))
	for _, peer := range network.AllowTo {
		spec.WithEgress(networkingv1ac.NetworkPolicyEgressRule().WithTo(in.policyPeers(peer)...).WithPorts(policyPorts(peer.Ports)...))
	}
	// A policy sees the port behind the Service, which for OpenShift's DNS is not 53.
	return spec.WithEgress(networkingv1ac.NetworkPolicyEgressRule().WithTo(in.policyPeers(appv1.Peer{Namespace: "openshift-dns"})...).WithPorts(dns(5353)...))
}

// policyPeers returns no peers for "anyone".
func (in input) policyPeers(peer appv1.Peer) []*policyPeer {
	var peers []*policyPeer
	switch {
	case peer.CIDR != "":
		return []*policyPeer{networkingv1ac.NetworkPolicyPeer().WithIPBlock(networkingv1ac.IPBlock().WithCIDR(peer.CIDR))}
	case peer.App != "":
		for _, selector := range in.Routing.Peers[in.App.PeerKey(peer)] {
			peers = append(peers, networkingv1ac.NetworkPolicyPeer().WithPodSelector(selecting(selector)))
		}
	case len(peer.PodLabels) > 0:
		peers = []*policyPeer{networkingv1ac.NetworkPolicyPeer().WithPodSelector(selecting(peer.PodLabels))}
	case peer.Namespace != "" || len(peer.NamespaceLabels) > 0:
		peers = []*policyPeer{networkingv1ac.NetworkPolicyPeer()}
	}
	namespaces := peer.NamespaceLabels
	if peer.Namespace != "" {
		namespaces = map[string]string{corev1.LabelMetadataName: peer.Namespace}
	}
	if len(namespaces) > 0 {
		for _, p := range peers {
			p.WithNamespaceSelector(selecting(namespaces))
		}
	}
	return peers
}

func policyPorts(ports []networkingv1.NetworkPolicyPort) []*networkingv1ac.NetworkPolicyPortApplyConfiguration {
	var configs []*networkingv1ac.NetworkPolicyPortApplyConfiguration
	for _, port := range ports {
		port.Protocol = cmp.Or(port.Protocol, new(corev1.ProtocolTCP))
		configs = append(configs, object.Convert[networkingv1ac.NetworkPolicyPortApplyConfiguration](port))
	}
	return configs
}
