// Package kinds lists the kinds of child that an app can have, and the rights that the operator needs.
package kinds

import (
	"errors"
	"slices"
	"strings"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// Children drives the watches, the cache and pruning. A new kind of child is a
// row here, a right below, and a file in render.
var Children = object.Kinds{
	{GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("Deployment"), Referenced: true, Independent: true},
	{GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("StatefulSet"), Referenced: true, Independent: true},
	{GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("DaemonSet"), Referenced: true, Independent: true},
	{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Service"), Referenced: true},
	{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("ServiceAccount"), Prerequisite: true},
	{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Prerequisite: true, Independent: true},
	{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"), Prerequisite: true, HoldsData: true},
	{GroupVersionKind: batchv1.SchemeGroupVersion.WithKind("Job"), ForegroundDelete: true},
	{GroupVersionKind: batchv1.SchemeGroupVersion.WithKind("CronJob"), Independent: true},
	{GroupVersionKind: networkingv1.SchemeGroupVersion.WithKind("Ingress")},
	{GroupVersionKind: networkingv1.SchemeGroupVersion.WithKind("NetworkPolicy")},
	{GroupVersionKind: autoscalingv2.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler")},
	{GroupVersionKind: policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget")},
	{GroupVersionKind: schema.GroupVersion(gatewayv1.GroupVersion).WithKind("HTTPRoute"), Optional: true},
	{GroupVersionKind: monitoringv1.SchemeGroupVersion.WithKind("ServiceMonitor"), Optional: true},
	{GroupVersionKind: monitoringv1.SchemeGroupVersion.WithKind("PrometheusRule"), Optional: true},
	{GroupVersionKind: vpav1.SchemeGroupVersion.WithKind("VerticalPodAutoscaler"), Optional: true},
}

// Workloads returns the kinds of workload, and any further ones that are named.
func Workloads(further ...string) object.Kinds {
	return slices.DeleteFunc(slices.Clone(Children), func(kind object.Kind) bool {
		return workload.DriverFor(kind.Kind) == nil && !slices.Contains(further, kind.Kind)
	})
}

// Companion returns the row of a kind that a class has named.
func Companion(kind schema.GroupVersionKind) object.Kind {
	return object.Kind{GroupVersionKind: kind, Companion: true, Optional: true, Independent: true, HoldsData: HoldsData(object.Ref{Kind: object.CompanionKind(kind.GroupKind())})}
}

// HoldsData reports whether a child is a claim, be it a companion or the app's own.
func HoldsData(child object.Ref) bool {
	return strings.TrimSuffix(child.Kind, ".core") == "PersistentVolumeClaim"
}

// An apply is a patch, and needs create as well when it makes the object.
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets;daemonsets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=services;serviceaccounts;configmaps,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingresses;networkpolicies,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=autoscaling,resources=horizontalpodautoscalers,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=batch,resources=jobs;cronjobs,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=httproutes,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=monitoring.coreos.com,resources=servicemonitors;prometheusrules,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=autoscaling.k8s.io,resources=verticalpodautoscalers,verbs=get;list;watch;create;patch;delete

// No claim is ever deleted. Some clusters ask for this before an owner reference may be removed from one.
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=delete

// Secrets are watched by name, and read only to hash those that an app refers to.
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch

// Patch sets the finalizer, and delete turns a deletion into one that orphans.
// +kubebuilder:rbac:groups=app.nebula.io,resources=appservices,verbs=get;list;watch;patch;delete
// +kubebuilder:rbac:groups=app.nebula.io,resources=appservices/status,verbs=patch
// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch

// +kubebuilder:rbac:groups=app.nebula.io,resources=appserviceclasses,verbs=get;list;watch
// +kubebuilder:rbac:groups=app.nebula.io,resources=appserviceclasses/status,verbs=patch

// A StatefulSet's rollout can be blocked by a pod that only a deletion replaces.
// +kubebuilder:rbac:groups="",resources=pods,verbs=delete

// Status warns of a policy that leaves a canary's Service out.
// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=backendtlspolicies,verbs=list

// A route leads to a Service only once that has endpoints.
// +kubebuilder:rbac:groups=discovery.k8s.io,resources=endpointslices,verbs=list

// A Job tells only in an Event why its pods were refused.
// +kubebuilder:rbac:groups="",resources=events,verbs=list

// Some clusters ask for this before they accept blockOwnerDeletion.
// +kubebuilder:rbac:groups=app.nebula.io,resources=appservices/finalizers,verbs=update

// Scheme has AppService and every kind that it leads to.
var Scheme = runtime.NewScheme()

func init() {
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(Scheme), appv1.AddToScheme(Scheme), gatewayv1.Install(Scheme),
		monitoringv1.AddToScheme(Scheme), vpav1.AddToScheme(Scheme)))
}

// New returns an empty object of a kind that the Scheme has.
func New(kind schema.GroupVersionKind) client.Object {
	empty, _ := Scheme.New(kind)
	typed, _ := empty.(client.Object)
	return typed
}

// NewChild returns an empty child.
func NewChild(kind object.Kind) client.Object {
	if !kind.Companion {
		return New(kind.GroupVersionKind)
	}
	empty := &unstructured.Unstructured{}
	empty.SetGroupVersionKind(kind.GroupVersionKind)
	return empty
}

// NewList returns an empty list of such objects.
func NewList(kind schema.GroupVersionKind) client.ObjectList {
	empty, _ := Scheme.New(kind.GroupVersion().WithKind(kind.Kind + "List"))
	typed, _ := empty.(client.ObjectList)
	return typed
}
