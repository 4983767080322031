// Command classic is the benchmark's reference: a get/compare/update operator for
// three-field AppServices, written as fairly as that style allows. It reads from
// caches, compares only the fields that it sets, and writes only on a difference.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func main() {
	probes := flag.String("health-probe-bind-address", "0", "Address of /readyz.")
	workers := flag.Int("workers", 1, "How many AppServices are worked on at once.")
	flag.Parse()
	if err := run(*probes, *workers); err != nil {
		fmt.Fprintln(os.Stderr, "classic:", err)
		os.Exit(1)
	}
}

func run(probes string, workers int) error {
	ctrl.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), appv1.AddToScheme(scheme)); err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Scheme: scheme, HealthProbeBindAddress: probes, Metrics: metricsserver.Options{BindAddress: "0"},
	})
	if err != nil {
		return err
	}
	err = ctrl.NewControllerManagedBy(mgr).For(&appv1.AppService{}).Owns(&appsv1.Deployment{}).Owns(&corev1.Service{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).Complete(reconciler{mgr.GetClient()})
	if err := errors.Join(err, mgr.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}

type reconciler struct{ client.Client }

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	app := &appv1.AppService{}
	if err := r.Get(ctx, request.NamespacedName, app); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	name := metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name}
	deployment, service := &appsv1.Deployment{ObjectMeta: name}, &corev1.Service{ObjectMeta: name}
	if err := r.keep(ctx, app, deployment, func() { setDeployment(app, &deployment.Spec) }); err != nil {
		return ctrl.Result{}, err
	}
	err := r.keep(ctx, app, service, func() {
		service.Spec.Selector = map[string]string{appv1.LabelApp: app.Name}
		service.Spec.Ports = []corev1.ServicePort{{Name: "http", Protocol: corev1.ProtocolTCP, Port: *app.Spec.Port, TargetPort: intstr.FromString("http")}}
	})
	if err != nil {
		return ctrl.Result{}, err
	}
	before := app.Status.DeepCopy()
	if setStatus(app, deployment); equality.Semantic.DeepEqual(before, &app.Status) {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, r.Status().Update(ctx, app)
}

func (r reconciler) keep(ctx context.Context, app *appv1.AppService, child client.Object, set func()) error {
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, child, func() error {
		set()
		child.SetLabels(map[string]string{appv1.LabelApp: app.Name, appv1.LabelName: app.Name})
		return ctrl.SetControllerReference(app, child, r.Scheme())
	})
	return err
}

func setDeployment(app *appv1.AppService, spec *appsv1.DeploymentSpec) {
	labels := map[string]string{appv1.LabelApp: app.Name, appv1.LabelTrack: appv1.TrackStable}
	spec.Replicas, spec.Selector, spec.Template.Labels = app.Spec.Replicas, &metav1.LabelSelector{MatchLabels: labels}, labels
	if len(spec.Template.Spec.Containers) == 0 {
		spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxUnavailable: new(intstr.FromInt32(0))}
		spec.Template.Spec.Containers = []corev1.Container{{
			Name: app.Name, ReadinessProbe: &corev1.Probe{},
			Lifecycle: &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 5}}},
		}}
	}
	container := &spec.Template.Spec.Containers[0]
	container.Image = app.Spec.Image
	container.Ports = []corev1.ContainerPort{{Name: "http", Protocol: corev1.ProtocolTCP, ContainerPort: *app.Spec.Port}}
	container.ReadinessProbe.TCPSocket = &corev1.TCPSocketAction{Port: intstr.FromInt32(*app.Spec.Port)}
}

func setStatus(app *appv1.AppService, deployment *appsv1.Deployment) {
	status := &app.Status
	status.ObservedGeneration, status.ReadyReplicas = app.Generation, deployment.Status.ReadyReplicas
	status.Selector = metav1.FormatLabelSelector(deployment.Spec.Selector)
	status.Phase, status.Message = appv1.PhasePending, "Waiting for the Deployment to start"
	ready := status.ReadyReplicas == *app.Spec.Replicas
	if ready {
		status.Phase, status.Message = appv1.PhaseReady, "All replicas are ready"
	}
	for condition, holds := range map[string]bool{
		appv1.ConditionReady: ready, appv1.ConditionAvailable: status.ReadyReplicas > 0, appv1.ConditionReconciling: !ready, appv1.ConditionStalled: false,
	} {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: condition, Status: map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[holds],
			Reason: string(status.Phase), Message: status.Message, ObservedGeneration: app.Generation,
		})
	}
}
