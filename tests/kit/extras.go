package kit

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	storagev1ac "k8s.io/client-go/applyconfigurations/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/tests/cluster"
)

// ModuleFile returns the path of a file in a module that go.mod requires.
func ModuleFile(ctx context.Context, module, path string) (string, error) {
	list := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module)
	list.Dir = cluster.Root()
	dir, err := list.Output()
	if err != nil {
		return "", fmt.Errorf("finding %s: %w", module, err)
	}
	return filepath.Join(strings.TrimSpace(string(dir)), path), nil
}

// InstallCRD installs a CRD from the module that defines it, and waits until it is served.
func (e *Env) InstallCRD(ctx context.Context, module, path string) error {
	file, err := ModuleFile(ctx, module, path)
	if err != nil {
		return err
	}
	if _, err := e.Kubectl(ctx, "", "apply", "--server-side", "-f", file); err != nil {
		return err
	}
	_, err = e.Kubectl(ctx, "", "wait", "--for=condition=Established", "-f", file)
	return err
}

// InstallHTTPRoute installs the Gateway API's HTTPRoute CRD.
func (e *Env) InstallHTTPRoute(ctx context.Context) error {
	return e.InstallCRD(ctx, "sigs.k8s.io/gateway-api", "config/crd/standard/gateway.networking.k8s.io_httproutes.yaml")
}

// ProvideVolumes makes a default StorageClass with volumes ready to be bound, in
// place of a provisioner. Their folders are under dir on the node.
func (e *Env) ProvideVolumes(ctx context.Context, count int, dir string) error {
	const class = "standard"
	owner := client.FieldOwner("kit")
	err := e.Client.Apply(ctx, storagev1ac.StorageClass(class).WithProvisioner("example.com/none").WithAllowVolumeExpansion(true).
		WithAnnotations(map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}), owner)
	for i := 0; i < count && err == nil; i++ {
		name := fmt.Sprintf("volume-%d", i)
		err = e.Client.Apply(ctx, corev1ac.PersistentVolume(name).WithSpec(corev1ac.PersistentVolumeSpec().
			WithStorageClassName(class).
			WithCapacity(corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("100Gi")}).
			WithAccessModes(corev1.ReadWriteOnce, corev1.ReadWriteMany).
			WithHostPath(corev1ac.HostPathVolumeSource().WithPath(filepath.Join(dir, name)).WithType(corev1.HostPathDirectoryOrCreate))), owner)
	}
	return err
}
