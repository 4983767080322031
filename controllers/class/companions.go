package class

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/merge"
	"nebula.io/appservice-operator/controllers/object"
)

// checkCompanions takes the layers of an app that has every option.
func checkCompanions(class *appv1.AppServiceClass, layers []merge.Layer, isClusterScoped func(schema.GroupVersionKind) bool) (faults field.ErrorList) {
	kinds := sets.New[schema.GroupVersionKind]()
	for i, layer := range layers {
		written, seen := class.Spec.Companions, sets.New[object.Ref]()
		if i > 0 {
			written = class.Spec.Options[i-1].Companions
		}
		for j, companion := range layer.Companions {
			at, kind := layer.Path.Child("companions").Index(j), object.GVK(companion)
			switch own := checkCompanion(written[j], companion, at); {
			case len(own) > 0:
				faults = append(faults, own...)
			case seen.Has(object.RefOf(companion)):
				faults = append(faults, field.Forbidden(at.Child("metadata", "name"), "an earlier "+kind.Kind+" has this name: rename one"))
			case !kinds.Has(kind) && len(kinds) == MaxKinds:
				faults = append(faults, field.Forbidden(at.Child("kind"), fmt.Sprintf("a class can have %d kinds of companion: split it", MaxKinds)))
			case !kinds.Has(kind) && isClusterScoped != nil && isClusterScoped(kind):
				faults = append(faults, field.Forbidden(at.Child("kind"), "a "+kind.Kind+" has no namespace, and a companion lives in its app's: create it apart from the class"))
			default:
				kinds.Insert(kind)
			}
			seen.Insert(object.RefOf(companion))
		}
	}
	return faults
}

func checkCompanion(raw runtime.RawExtension, filled *object.Untyped, at *field.Path) field.ErrorList {
	var written metav1.PartialObjectMetadata
	_ = json.Unmarshal(raw.Raw, &written)
	faults := checkMetadata(filled.Labels, at.Child("metadata", "labels"), filled.Annotations, at.Child("metadata", "annotations"))
	refuse := func(holds bool, at *field.Path, fix string) {
		if holds {
			faults = append(faults, field.Forbidden(at, fix))
		}
	}
	version, err := schema.ParseGroupVersion(written.APIVersion)
	refuse(err != nil || len(validation.IsDNS1035Label(version.Version)) > 0 || version.Group != "" && len(validation.IsDNS1123Subdomain(version.Group)) > 0,
		at.Child("apiVersion"), "is required, with no placeholder: give one such as v1 or rbac.authorization.k8s.io/v1")
	refuse(len(validation.IsDNS1035Label(strings.ToLower(written.Kind))) > 0, at.Child("kind"), "is required, with no placeholder: give one such as Role")
	refuse(written.Name == "" || len(content.IsPathSegmentName(*filled.Name)) > 0, at.Child("metadata", "name"), "is required, with no slash: give one such as $(app.name)")
	refuse(written.Namespace != "" && written.Namespace != "$(app.namespace)", at.Child("metadata", "namespace"), "a companion lives in its app's namespace: remove it")
	refuse(filled.Fields["status"] != nil, at.Child("status"), "is its controller's to write: remove it")
	spec, _ := filled.Fields["spec"].(map[string]any)
	refuse(written.Kind == appv1.Kind && spec["appServiceClassName"] != nil, at.Child("spec", "appServiceClassName"), "its class could make apps without end: remove it")
	return faults
}
