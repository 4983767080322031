package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/revision"
)

// This file checks that a hook would find what its Job had around it.

// needsOf returns the objects that a pod refers to.
func needsOf(pod *corev1.PodSpec) []object.Ref {
	needs := revision.AllRefs(pod).Sorted()
	if name := cmp.Or(pod.ServiceAccountName, pod.DeprecatedServiceAccount, "default"); name != "default" {
		needs = append(needs, object.Ref{Kind: "ServiceAccount", Name: name})
	}
	for _, volume := range pod.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			needs = append(needs, object.Ref{Kind: "PersistentVolumeClaim", Name: claim.ClaimName})
		}
	}
	for _, secret := range pod.ImagePullSecrets {
		needs = append(needs, object.Ref{Kind: "Secret", Name: secret.Name})
	}
	return needs
}

// neighbour holds the few fields that are read from an object which a Job may need.
type neighbour struct {
	metav1.ObjectMeta `json:"metadata"`
	Subjects          []rbacv1.Subject               `json:"subjects"`
	RoleRef           rbacv1.RoleRef                 `json:"roleRef"`
	Spec              networkingv1.NetworkPolicySpec `json:"spec"`
}

// neighbours returns the objects of some kinds that a Job could refer to.
func (in *input) neighbours(job *hookJob, kinds ...string) (found []source[neighbour]) {
	for _, e := range in.all {
		other := source[neighbour]{entry: e}
		inReach := e.Namespace == job.Namespace || e.Namespace == "" || job.Namespace == ""
		if inReach && slices.Contains(kinds, e.Kind) && json.Unmarshal(e.JSON, &other.typed) == nil {
			found = append(found, other)
		}
	}
	return found
}

// missingForHook names what a Job needs and a running release lacks, or returns "". The first release would wait for it.
func (c *conversion) missingForHook(job *hookJob) string {
	needs := needsOf(&job.typed.Spec.Template.Spec)
	for _, binding := range c.neighbours(job, "RoleBinding", "ClusterRoleBinding") {
		if slices.ContainsFunc(binding.typed.Subjects, func(s rbacv1.Subject) bool { return slices.Contains(needs, object.Ref{Kind: s.Kind, Name: s.Name}) }) {
			needs = append(needs, object.Ref{Kind: binding.Kind, Name: binding.Name}, object.Ref{Kind: binding.typed.RoleRef.Kind, Name: binding.typed.RoleRef.Name})
		}
	}
	for _, need := range needs {
		others := slices.DeleteFunc(c.neighbours(job, need.Kind), func(other source[neighbour]) bool { return other.Name != need.Name })
		isUsed := func(part *conversion) bool { return slices.Contains(needsOf(&part.template().Spec), need) }
		switch {
		case slices.ContainsFunc(others, func(other source[neighbour]) bool { return !hookOf(&other.typed).isTransient() }):
		case len(others) > 0:
			return fmt.Sprintf("it needs %s, a hook that is deleted after each run", need)
		case job.typed.UID != "" && need.Kind != "ClusterRole" && !slices.ContainsFunc(c.parts(), isUsed):
			return fmt.Sprintf("it needs %s, which may be gone; --rest looks for it", need)
		}
	}
	return ""
}

// policyAgainstHook names a NetworkPolicy that tells the Job's pod from one with other labels, or returns "".
func (c *conversion) policyAgainstHook(job *hookJob, podLabels labels.Set) string {
	differs := func(peer networkingv1.NetworkPolicyPeer) bool {
		selector, err := metav1.LabelSelectorAsSelector(peer.PodSelector)
		return err == nil && selector.Matches(labels.Set(job.typed.Spec.Template.Labels)) != selector.Matches(podLabels)
	}
	for _, policy := range c.neighbours(job, "NetworkPolicy") {
		spec := policy.typed.Spec
		peers := []networkingv1.NetworkPolicyPeer{{PodSelector: &spec.PodSelector}}
		for _, rule := range spec.Ingress {
			peers = append(peers, rule.From...)
		}
		for _, rule := range spec.Egress {
			peers = append(peers, rule.To...)
		}
		if slices.ContainsFunc(peers, differs) {
			return fmt.Sprintf("NetworkPolicy %s would not treat its pod the same: a hook has none of the labels that select the app's pods", policy.Name)
		}
	}
	return ""
}
