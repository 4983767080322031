package observe

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
)

// secrets finds an app's generated Secrets. The cache is believed when it has one, and never when it lacks one.
func (o *Observer) secrets(ctx context.Context, app resolve.App) (found snapshot.Secrets, _ error) {
	found.Made = app.Annotations[appv1.AnnotationGenerated]
	for _, secret := range app.Spec.GeneratedSecrets {
		name := app.SecretName(secret)
		data, err := o.References.Data(ctx, o.key(), object.Ref{Kind: "Secret", Name: name})
		if err != nil {
			return found, err
		} else if data != nil {
			found.Present = append(found.Present, snapshot.Secret{GeneratedSecret: secret, App: data.App})
			continue
		}
		switch live, err := o.readMetadata(ctx, corev1.SchemeGroupVersion.WithKind("Secret"), name); {
		case err != nil:
			return found, err
		case live.UID != "":
			found.Uncached = true
		default:
			found.Absent = append(found.Absent, secret)
		}
	}
	if len(found.Absent) == 0 {
		return found, nil
	}
	// A claim that is about to be adopted is not in the cache.
	for _, name := range app.ClaimNames() {
		claim, err := o.readMetadata(ctx, corev1.SchemeGroupVersion.WithKind(claimKind), name)
		if err != nil {
			return found, err
		} else if claim.UID != "" && claim.CreationTimestamp.Before(&app.CreationTimestamp) {
			found.OlderClaim = name
			break
		}
	}
	// The cache may not show yet that one has been made.
	current, err := o.readMetadata(ctx, appv1.SchemeGroupVersion.WithKind(appv1.Kind), app.Name)
	found.Uncached = found.Uncached || current.UID != app.UID || current.Annotations[appv1.AnnotationGenerated] != found.Made
	return found, err
}

// readMetadata reads past the cache. The result has no UID if there is no such object.
func (o *Observer) readMetadata(ctx context.Context, kind schema.GroupVersionKind, name string) (*metav1.PartialObjectMetadata, error) {
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(kind)
	if err := o.API.Get(ctx, client.ObjectKey{Namespace: o.Stored.Namespace, Name: name}, live); client.IgnoreNotFound(err) != nil {
		return live, fmt.Errorf("reading %s %s past the cache: %w", kind.Kind, name, err)
	}
	return live, nil
}
