package preserved

import corev1 "k8s.io/api/core/v1"

// Claim is a PersistentVolumeClaim, which can neither shrink nor change its class.
type Claim struct {
	Spec        *corev1.PersistentVolumeClaimSpec
	Terminating bool
}

func claimOf(live *corev1.PersistentVolumeClaim) Claim {
	return Claim{&live.Spec, live.DeletionTimestamp != nil}
}
