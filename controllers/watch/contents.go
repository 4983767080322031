package watch

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/revision"
)

// maxContents bounds what is kept of referenced objects. One that is dropped costs one more read.
const maxContents = 50_000

type contents struct {
	resourceVersion string
	value           any
}

// Data returns what is kept of a ConfigMap or a Secret, which must not be modified, or nil if there is none.
func (r *References) Data(ctx context.Context, app types.NamespacedName, ref object.Ref) (*revision.Data, error) {
	return readOnce(ctx, r, app, corev1.SchemeGroupVersion.WithKind(ref.Kind), types.NamespacedName{Namespace: app.Namespace, Name: ref.Name},
		func(live metav1.Object, earlier *revision.Data) *revision.Data {
			return revision.DataOf(live).Succeeding(earlier)
		})
}

// OtherApp returns an app of another shard, which must not be modified, or nil if there is none.
func (r *References) OtherApp(ctx context.Context, app, key types.NamespacedName) (*appv1.AppService, error) {
	return readOnce(ctx, r, app, appv1.SchemeGroupVersion.WithKind(appv1.Kind), key, func(live metav1.Object, _ *appv1.AppService) *appv1.AppService {
		slim, _ := Slim(live)
		other, _ := slim.(*appv1.AppService)
		return other
	})
}

// readOnce returns what keep makes of an object, and reads each version of that only once. Its next change starts a pass of app.
func readOnce[T any](ctx context.Context, r *References, app types.NamespacedName, kind schema.GroupVersionKind, key types.NamespacedName, keep func(live metav1.Object, earlier T) T) (value T, _ error) {
	version, err := r.Version(ctx, app, kind, key)
	if err != nil || version == "" {
		return value, err
	}
	stored, _ := r.contents.Get(target{kind.Kind, key})
	known, _ := stored.(contents)
	if order, err := resourceversion.CompareResourceVersion(known.resourceVersion, version); err != nil || order < 0 {
		live := kinds.New(kind)
		if err := r.api.Get(ctx, key, live); err != nil {
			return value, client.IgnoreNotFound(fmt.Errorf("reading %s %s: %w", kind.Kind, key.Name, err))
		}
		earlier, _ := known.value.(T)
		known = contents{live.GetResourceVersion(), keep(live, earlier)}
		r.contents.Add(target{kind.Kind, key}, known)
	}
	value, _ = known.value.(T)
	return value, nil
}
