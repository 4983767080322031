package v1

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Storage is a PersistentVolumeClaim named <app>-<name>. The operator never
// deletes or shrinks it, and a later app of the same name takes it back.
//
// +kubebuilder:validation:XValidation:rule="!has(self.perPod) || !self.perPod || has(self.storageClassName) == has(oldSelf.storageClassName) && (!has(self.storageClassName) || self.storageClassName == oldSelf.storageClassName) && has(self.accessModes) == has(oldSelf.accessModes) && (!has(self.accessModes) || self.accessModes == oldSelf.accessModes) && has(self.labels) == has(oldSelf.labels) && (!has(self.labels) || self.labels == oldSelf.labels) && has(self.annotations) == has(oldSelf.annotations) && (!has(self.annotations) || self.annotations == oldSelf.annotations)",message="of a perPod entry only size and mountPath can change, as a StatefulSet's claim templates are fixed: restore the rest"
type Storage struct {
	// name is also the name of the volume, which other containers may mount.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	Name string `json:"name"`

	// size is the least size, such as 10Gi. Raising it grows the claim once that is bound, if its class allows.
	// Lowering it takes back a request that has not been met, if the new size is above the volume's and the cluster
	// has the feature RecoverVolumeExpansionFailure; if not, a warning says why. A volume never shrinks.
	// +required
	// +kubebuilder:validation:XValidation:rule="self != 0 && self != '0' && self != '0Mi' && self != '0Gi'",message="must be over 0, such as 10Gi"
	Size resource.Quantity `json:"size"`

	// mountPath is where the main container mounts it. Leave it out to mount it
	// with volumeMounts.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self.startsWith('/')",message="must be an absolute path, such as /data"
	MountPath string `json:"mountPath,omitempty"`

	// storageClassName names the StorageClass; by default the cluster's. A claim's
	// class cannot change.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	StorageClassName *string `json:"storageClassName,omitempty"`

	// accessModes are by default ReadWriteOnce. A claim's modes cannot change.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=4
	// +kubebuilder:validation:items:Enum=ReadWriteOnce;ReadWriteOncePod;ReadWriteMany;ReadOnlyMany
	AccessModes []corev1.PersistentVolumeAccessMode `json:"accessModes,omitempty"`

	// perPod gives each pod of a StatefulSet a claim of its own, named <name>-<app>-<ordinal>. Only size and mountPath
	// can change later. A new pod's claim starts at the old size, and is then grown. An adopted StatefulSet's
	// retention policy becomes Retain, and its claims lose their owner references.
	// +optional
	PerPod bool `json:"perPod,omitempty"`

	// labels are put on the claim, or on the claim template.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are put on the claim, or on the claim template.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}

// SingleNode reports whether pods on different nodes cannot share the claim.
func (s Storage) SingleNode() bool {
	for _, mode := range s.AccessModes {
		if mode == corev1.ReadWriteMany || mode == corev1.ReadOnlyMany {
			return false
		}
	}
	return true
}

// SinglePod reports whether not even pods on one node can share the claim.
func (s Storage) SinglePod() bool { return slices.Contains(s.AccessModes, corev1.ReadWriteOncePod) }

// StorageStatus is the state of one claim.
type StorageStatus struct {
	// name is the name in spec.storage.
	// +required
	Name string `json:"name"`

	// claimName is the PersistentVolumeClaim's name; of a perPod entry, the first pod's.
	// +optional
	ClaimName string `json:"claimName,omitempty"`

	// phase is Pending, Bound or Lost.
	// +optional
	Phase corev1.PersistentVolumeClaimPhase `json:"phase,omitempty"`

	// capacity is the size of the bound volume.
	// +optional
	Capacity string `json:"capacity,omitempty"`
}

// IsTiedToNode reports whether the main pods may write a claim that only one node can mount. It
// assumes the worst of someone else's claim, whose access modes are unknown.
func (s *AppServiceSpec) IsTiedToNode() bool {
	return slices.ContainsFunc(s.Storage, Storage.SingleNode) || s.Pod != nil && s.Pod.WritesClaim()
}
