package preserved

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ownership"
)

// Claim is a PersistentVolumeClaim, which can neither shrink nor change its class. The zero Claim is one that does not exist.
type Claim struct {
	Spec        *corev1.PersistentVolumeClaimSpec
	Terminating bool

	live *corev1.PersistentVolumeClaim
}

func claimOf(live *corev1.PersistentVolumeClaim) Claim {
	return Claim{&live.Spec, live.DeletionTimestamp != nil, live}
}

// Request returns what the claim can ask for when the spec has a size.
func (c Claim) Request(size resource.Quantity) resource.Quantity {
	if c.live == nil {
		return size
	}
	switch request := *c.Spec.Resources.Requests.Storage(); {
	case c.live.Status.Phase != corev1.ClaimBound:
		// Only a bound claim's request may change.
		return request
	case len(ownership.Collectors(c.live)) > 0:
		// A size that is refused must not hold up the apply that removes those owners.
		return request
	case size.Cmp(request) >= 0:
		return size
	case size.Cmp(*c.live.Status.Capacity.Storage()) > 0 &&
		ownership.Exclusive(c.live, ownership.Field("spec", "resources", "requests", "storage"), appv1.FieldManager):
		// Until the volume has grown, we may take back a request that is only ours.
		return size
	default:
		return request
	}
}
