package render

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// verticalAutoscalerConfig is the apply configuration that the VPA's module lacks.
// Its own spec type will do, as every field of it is left out when unset.
type verticalAutoscalerConfig struct {
	metav1ac.TypeMetaApplyConfiguration    `json:",inline"`
	*metav1ac.ObjectMetaApplyConfiguration `json:"metadata"`

	Spec vpav1.VerticalPodAutoscalerSpec `json:"spec"`
}

func (*verticalAutoscalerConfig) IsApplyConfiguration()    {}
func (c *verticalAutoscalerConfig) GetAPIVersion() *string { return c.APIVersion }
func (c *verticalAutoscalerConfig) GetKind() *string       { return c.Kind }
func (c *verticalAutoscalerConfig) GetNamespace() *string  { return c.Namespace }

func verticalAutoscalers(in input) []object.Config {
	vertical := in.App.Spec.VerticalAutoscaling
	if !vertical.Enabled() {
		return nil
	}
	mode := vpav1.UpdateModeOff
	if vertical.Mode == appv1.VerticalApply {
		mode = vpav1.UpdateModeRecreate
	}
	main := vpav1.ContainerResourcePolicy{ContainerName: in.App.MainContainerName(), MinAllowed: vertical.MinAllowed, MaxAllowed: vertical.MaxAllowed}
	if len(vertical.ControlledResources) > 0 {
		main.ControlledResources = &vertical.ControlledResources
	}
	return []object.Config{&verticalAutoscalerConfig{
		TypeMetaApplyConfiguration:   *metav1ac.TypeMeta().WithAPIVersion(vpav1.SchemeGroupVersion.String()).WithKind("VerticalPodAutoscaler"),
		ObjectMetaApplyConfiguration: metav1ac.ObjectMeta().WithName(in.App.Name).WithNamespace(in.App.Namespace),
		Spec: vpav1.VerticalPodAutoscalerSpec{
			TargetRef:    in.topmostController(),
			UpdatePolicy: &vpav1.PodUpdatePolicy{UpdateMode: &mode},
			ResourcePolicy: &vpav1.PodResourcePolicy{ContainerPolicies: []vpav1.ContainerResourcePolicy{
				main, {ContainerName: vpav1.DefaultContainerResourcePolicy, Mode: new(vpav1.ContainerScalingModeOff)},
			}},
		},
	}}
}

// topmostController is the only target that a VerticalPodAutoscaler accepts. It finds the
// main process's pods through the AppService's scale subresource.
func (in input) topmostController() *autoscalingv1.CrossVersionObjectReference {
	if in.App.Spec.DeletionPolicy != appv1.DeletionOrphan {
		return &autoscalingv1.CrossVersionObjectReference{APIVersion: appv1.SchemeGroupVersion.String(), Kind: appv1.Kind, Name: in.App.Name}
	}
	kind := workload.DriverFor(in.main().Workload.Kind).Kind()
	return &autoscalingv1.CrossVersionObjectReference{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: in.main().Workload.Name}
}
