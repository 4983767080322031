package appservice

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ssa"
)

// ChildKinds drives the watches, the cache and pruning. A new kind of child is a
// row here, a right below, and a file in render.
var ChildKinds = []ssa.Kind{
	{GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("Deployment")},
	{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Service")},
}

// An apply is a patch, and needs create as well when it makes the object.
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;patch;delete

// +kubebuilder:rbac:groups=app.nebula.io,resources=appservices,verbs=get;list;watch
// +kubebuilder:rbac:groups=app.nebula.io,resources=appservices/status,verbs=patch
// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch

// Some clusters ask for this before they accept blockOwnerDeletion.
// +kubebuilder:rbac:groups=app.nebula.io,resources=appservices/finalizers,verbs=update

// NewScheme returns a scheme with AppService and every kind that it leads to.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, appv1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
}
