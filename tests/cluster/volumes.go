package cluster

import (
	"context"
	"fmt"
	"path/filepath"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	storagev1ac "k8s.io/client-go/applyconfigurations/storage/v1"
)

var volumesProvided atomic.Int64

// ProvideVolumes makes a default StorageClass with volumes ready to be bound, in
// place of a provisioner. Their folders are under dir on the node.
func (c *Cluster) ProvideVolumes(ctx context.Context, count int, dir string) error {
	const class = "standard"
	options := metav1.ApplyOptions{FieldManager: "harness"}
	_, err := c.client.StorageV1().StorageClasses().Apply(ctx, storagev1ac.StorageClass(class).WithProvisioner("example.com/none").WithAllowVolumeExpansion(true).
		WithAnnotations(map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}), options)
	for i := 0; i < count && err == nil; i++ {
		name := fmt.Sprintf("volume-%d", volumesProvided.Add(1))
		_, err = c.client.CoreV1().PersistentVolumes().Apply(ctx, corev1ac.PersistentVolume(name).WithSpec(corev1ac.PersistentVolumeSpec().
			WithStorageClassName(class).
			WithCapacity(corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("100Gi")}).
			WithAccessModes(corev1.ReadWriteOnce, corev1.ReadWriteMany).
			WithHostPath(corev1ac.HostPathVolumeSource().WithPath(filepath.Join(dir, name)).WithType(corev1.HostPathDirectoryOrCreate))), options)
	}
	return err
}
