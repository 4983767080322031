package admission

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/advice"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/status"
)

// validator dry-runs an app's children, so that `kubectl apply` reports what would
// otherwise appear only in status.
type validator struct {
	api client.Client
}

func (v validator) ValidateCreate(ctx context.Context, app *appv1.AppService) (admission.Warnings, error) {
	merged := app
	if resolved, err := preview.WithClass(ctx, v.api, app); err == nil {
		merged = resolved.AppService
	}
	// A class's companions may yet make the Secrets that it refers to, so only the app's own references are looked for.
	warnings := append(advice.All(merged), v.missingConfig(ctx, app)...)
	changes, err := preview.Changes(ctx, v.api, app)
	if err != nil {
		return append(warnings, fmt.Sprint("the children could not be checked: ", err)), nil
	}
	for _, change := range changes {
		if change.Err == nil {
			continue
		}
		// Only an invalid spec is denied. An exceeded quota, a missing CRD or a name
		// conflict can be fixed afterwards without a change to the app, so each is a
		// warning.
		if apierrors.IsInvalid(change.Err) || apierrors.IsBadRequest(change.Err) {
			return warnings, fmt.Errorf("its %s would be refused: %s", change.PlainKind(), status.Truncate(change.Err.Error()))
		}
		warnings = append(warnings, status.Truncate(fmt.Sprintf("%s: %v", change.Ref, change.Err)))
	}
	return warnings, nil
}

// ValidateUpdate always admits an update that only pauses, stops or prepares to delete an
// app, even if the rest of its spec is no longer valid.
func (v validator) ValidateUpdate(ctx context.Context, old, app *appv1.AppService) (admission.Warnings, error) {
	rest := app.Spec
	rest.Paused, rest.Stopped, rest.DeletionPolicy = old.Spec.Paused, old.Spec.Stopped, old.Spec.DeletionPolicy
	if app.DeletionTimestamp != nil || equality.Semantic.DeepEqual(rest, old.Spec) {
		return nil, nil
	}
	return v.ValidateCreate(ctx, app)
}

func (validator) ValidateDelete(context.Context, *appv1.AppService) (admission.Warnings, error) {
	return nil, nil
}

func (v validator) missingConfig(ctx context.Context, app *appv1.AppService) []string {
	var warnings []string
	refs := revision.AppRefs(resolve.Resolve(app, nil))
	for _, secret := range app.Spec.GeneratedSecrets {
		delete(refs, object.Ref{Kind: "Secret", Name: app.SecretName(secret)})
	}
	for _, ref := range refs.Sorted() {
		metadata := &metav1.PartialObjectMetadata{}
		metadata.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(ref.Kind))
		if refs[ref].Required && apierrors.IsNotFound(v.api.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: ref.Name}, metadata)) {
			warnings = append(warnings, ref.String()+" does not exist; the pods cannot start until it does")
		}
	}
	return warnings
}
