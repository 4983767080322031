package appservice

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/ssa"
)

// Adoption returns an app's rule for taking over objects that have no controller.
// Other people's Deployments are not cached, so api must read past the cache.
func Adoption(api client.Reader, app *appv1.AppService) ssa.AdoptFunc {
	return func(ctx context.Context, live client.Object) (string, error) {
		// These come and go with releases, and would take someone's own canary with them.
		if release.IsTransient(app, object.LiveRef(live)) {
			return "someone else made it, and a release needs its name", nil
		}
		if app.Spec.AdoptionPolicy != appv1.AdoptIfUnowned {
			return "someone else made it; to take it over, set spec.adoptionPolicy to IfUnowned", nil
		}
		service, isService := live.(*corev1.Service)
		if !isService || len(service.Spec.Selector) == 0 {
			return "", nil
		}
		var deployments appsv1.DeploymentList
		if err := api.List(ctx, &deployments, client.InNamespace(app.Namespace)); err != nil {
			return "", fmt.Errorf("looking for Deployments that share it: %w", err)
		}
		for _, other := range deployments.Items {
			ours := other.Name == app.Name || other.Labels[appv1.LabelName] == app.Name
			if !ours && labels.SelectorFromValidatedSet(service.Spec.Selector).Matches(labels.Set(other.Spec.Template.Labels)) {
				return "it also serves Deployment " + other.Name + "; set spec.service.enabled to false", nil
			}
		}
		return "", nil
	}
}
