package ownership

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Collectors returns the owner references by which a StatefulSet's retention policy has a claim garbage-collected.
// When the policy becomes Retain, the StatefulSet's controller removes them only from the claims of pods that exist.
func Collectors(claim metav1.Object) (owners []metav1.OwnerReference) {
	for _, owner := range claim.GetOwnerReferences() {
		if owner.APIVersion == "apps/v1" && owner.Kind == "StatefulSet" || owner.APIVersion == "v1" && owner.Kind == "Pod" {
			owners = append(owners, owner)
		}
	}
	return owners
}

// collectorFields is all that is inherited of a claim. Its other fields may be those that bind it to its data.
func collectorFields(claim *corev1.PersistentVolumeClaim) Fields {
	var roots []path
	for _, owner := range Collectors(claim) {
		roots = append(roots, path(nil).field("metadata", "ownerReferences").item("uid", string(owner.UID)))
	}
	return within(claim, roots)
}
