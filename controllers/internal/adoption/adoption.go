// Package adoption decides whether an app may take over an object that someone else
// made. An adopted object is rewritten for the app and deleted with it, so it must
// already serve the app's pods, and no others.
package adoption

import (
	"context"
	"fmt"
	"slices"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
)

const servesNone = "it does not serve this app's pods"

// Checker applies the rules for one app. It reads the namespace's pods at most once,
// so make a new one for each pass.
type Checker struct {
	// API must read past the cache, which holds no one else's objects.
	API client.Reader
	App resolve.App

	surveyed *survey
}

// Refusal returns why an object that has no controller may not be adopted, or "" if it may.
func (c *Checker) Refusal(ctx context.Context, live client.Object) (string, error) {
	ref := object.LiveRef(live)
	isPodClaim := func(storage appv1.Storage) bool { return c.App.IsPodClaim(storage, ref.Name) }
	switch {
	case release.IsTransient(c.App, ref):
		// These come and go with releases, and would take someone's own canary with them.
		return "someone else made it, and a release needs its name", nil
	case ref.Kind == "PersistentVolumeClaim" && slices.ContainsFunc(c.App.Spec.Storage, isPodClaim):
		// The app's own StatefulSet makes these, or mounts them whoever made them.
		return "", nil
	case c.App.Spec.AdoptionPolicy != appv1.AdoptIfUnowned:
		return "someone else made it; to take it over, set spec.adoptionPolicy to IfUnowned", nil
	case c.isWorkload(ref) && !(&Checker{App: resolve.Resolve(c.App.Own, nil)}).isWorkload(ref):
		// The admission policy sees only the app's own spec, and so has not asked whether its author may take this one.
		return fmt.Sprintf("someone else made it, and only the class names it; to take it over, give it the label %s=%s", appv1.LabelName, c.App.Name), nil
	case c.isWorkload(ref):
		if set, isSet := live.(*appsv1.StatefulSet); isSet {
			return c.statefulSet(set), nil
		}
		return "", nil
	}
	refusal, err := c.servesTheApp(ctx, live)
	if refusal != "" && ref == (object.Ref{Kind: "Service", Name: c.App.ServiceName()}) {
		refusal += "; set spec.service.enabled to false, or choose another spec.service.name"
	}
	return refusal, err
}

// servesTheApp has a case for each kind that can be adopted, apart from a process's own
// workload. A PrometheusRule has none, as its queries may be about anything.
func (c *Checker) servesTheApp(ctx context.Context, live client.Object) (refusal string, err error) {
	switch live := live.(type) {
	case *corev1.Service:
		return c.service(ctx, live)
	case *networkingv1.NetworkPolicy:
		return c.selectsAlone(ctx, &live.Spec.PodSelector)
	case *policyv1.PodDisruptionBudget:
		return c.selectsAlone(ctx, live.Spec.Selector)
	case *corev1.ServiceAccount, *corev1.ConfigMap, *corev1.PersistentVolumeClaim:
		return c.used(ctx, object.LiveRef(live))
	case *autoscalingv2.HorizontalPodAutoscaler:
		return c.scales(ctx, object.Ref{Kind: live.Spec.ScaleTargetRef.Kind, Name: live.Spec.ScaleTargetRef.Name})
	case *vpav1.VerticalPodAutoscaler:
		return c.verticalAutoscaler(ctx, live)
	case *networkingv1.Ingress:
		return c.ingress(ctx, live)
	case *gatewayv1.HTTPRoute:
		return c.route(ctx, live)
	case *monitoringv1.ServiceMonitor:
		return c.monitor(ctx, live)
	case *batchv1.CronJob:
		return c.task(ctx, live)
	}
	return "nothing ties a " + object.LiveRef(live).Kind + " to one app's pods", nil
}

func (c *Checker) isWorkload(ref object.Ref) bool {
	return slices.ContainsFunc(c.App.Processes, func(p resolve.Process) bool { return p.Workload == ref })
}

// servesAlone returns a refusal unless serves is true of some of the app's pods, and of no others.
func (c *Checker) servesAlone(ctx context.Context, serves func(pods) bool) (string, error) {
	found, err := c.survey(ctx)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(found.others, serves); i >= 0 {
		return "it also serves " + found.others[i].of.String(), nil
	}
	if !slices.ContainsFunc(found.own, serves) {
		return servesNone, nil
	}
	return "", nil
}

func (c *Checker) selectsAlone(ctx context.Context, given *metav1.LabelSelector) (string, error) {
	selector, err := metav1.LabelSelectorAsSelector(given)
	if err != nil {
		return fmt.Sprintf("its selector is not valid: %v", err), nil
	}
	// It would cover the next app too, even if there is no other today.
	if selector.Matches(labels.Set{}) {
		return "it selects pods of any app", nil
	}
	return c.servesAlone(ctx, func(p pods) bool { return selector.Matches(p.labels) })
}

func (c *Checker) service(ctx context.Context, service *corev1.Service) (string, error) {
	if len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName {
		return "it has no selector in use, so " + servesNone, nil
	}
	return c.selectsAlone(ctx, &metav1.LabelSelector{MatchLabels: service.Spec.Selector})
}

func (c *Checker) used(ctx context.Context, ref object.Ref) (string, error) {
	if ref == (object.Ref{Kind: "ServiceAccount", Name: defaultAccount}) {
		return "it serves every pod that names no ServiceAccount", nil
	}
	return c.servesAlone(ctx, func(p pods) bool { return slices.Contains(p.uses, ref) })
}

func (c *Checker) verticalAutoscaler(ctx context.Context, autoscaler *vpav1.VerticalPodAutoscaler) (string, error) {
	target := autoscaler.Spec.TargetRef
	if target == nil {
		return servesNone, nil
	}
	if target.Kind == appv1.Kind && target.Name == c.App.Name {
		return "", nil
	}
	return c.scales(ctx, object.Ref{Kind: target.Kind, Name: target.Name})
}

func (c *Checker) scales(ctx context.Context, target object.Ref) (string, error) {
	if !c.isWorkload(target) {
		return "it scales " + target.String(), nil
	}
	// The workload of that name may be another controller's.
	return c.servesAlone(ctx, func(p pods) bool { return p.of == target })
}

// task judges a CronJob that has the name of the backup's or the restore's.
func (c *Checker) task(ctx context.Context, cronJob *batchv1.CronJob) (string, error) {
	found, err := c.survey(ctx)
	if err != nil || found.isOwn[object.LiveRef(cronJob)] {
		return "", err
	}
	return "it does not work on this app's claims alone", nil
}

// isTask reports whether a CronJob has the name of a task that the spec declares.
func (c *Checker) isTask(ref object.Ref) bool {
	backup := ptr.Deref(c.App.Spec.Backup, appv1.Backup{})
	return ref.Kind == "CronJob" && (backup.Save != nil && ref.Name == c.App.CronJobName(appv1.TaskBackup) ||
		backup.Restore != nil && ref.Name == c.App.CronJobName(appv1.TaskRestore))
}
