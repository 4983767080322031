package merge

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/kube-openapi/pkg/util"
	"sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/applyconfig"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// whole are the types that the API server would merge field by field, though a mix of two is
// invalid or means what neither did: a probe with two handlers, or a volume with two sources.
var whole = []string{
	"EnvVar", "Probe", "LifecycleHandler", "Volume", "VolumeMount", "ContainerPort", "ServicePort",
	"NodeAffinity", "PodAffinity", "PodAntiAffinity", "TopologySpreadConstraint",
	"SELinuxOptions", "SeccompProfile", "AppArmorProfile", "WindowsSecurityContextOptions",
	"DeploymentStrategy", "StatefulSetUpdateStrategy", "DaemonSetUpdateStrategy", "Canary", "BlueGreen",
}

// types is the schema that the CRD is generated with, and so has its list keys.
var types = sync.OnceValue(func() *schema.Schema {
	scheme := runtime.NewScheme()
	utilruntime.Must(appv1.AddToScheme(scheme))
	app := &appv1.AppService{TypeMeta: metav1.TypeMeta{APIVersion: appv1.SchemeGroupVersion.String(), Kind: appv1.Kind}}
	generated, err := applyconfig.NewTypeConverter(scheme).ObjectToTyped(app)
	utilruntime.Must(err)
	own := &schema.Schema{Types: slices.Clone(generated.Schema().Types)}
	for i, t := range own.Types {
		if slices.Contains(whole, t.Name[strings.LastIndex(t.Name, ".")+1:]) {
			own.Types[i].Map = &schema.Map{Fields: t.Fields, ElementRelationship: schema.Atomic}
		} else if t.Map != nil && !strings.HasSuffix(t.Name, "Omit") {
			own.Types[i].Map = &schema.Map{Fields: replacingSets(t.Fields), ElementType: t.Map.ElementType, ElementRelationship: t.Map.ElementRelationship}
		}
	}
	return own
})

// replacingSets has a list of plain values replace another, as the union of two lists of hosts or of access modes would give what neither asks for.
func replacingSets(fields []schema.StructField) []schema.StructField {
	fields = slices.Clone(fields)
	for i, field := range fields {
		if list := field.Type.Inlined.List; list != nil && len(list.Keys) == 0 && field.Name != "notify" {
			fields[i].Type.Inlined.List = &schema.List{ElementType: list.ElementType, ElementRelationship: schema.Atomic}
		}
	}
	return fields
}

// over merges two values of an API type as the API server merges what two field managers have applied, and
// upper wins. given are the fields that upper's author has written, which tells a false from a field left out.
func over[T any](lower, upper *T, given ownership.Fields) *T {
	if lower == nil {
		return upper
	} else if upper == nil {
		return lower
	}
	merged, err := asTyped(lower, ownership.Fields{}).Merge(asTyped(upper, given))
	// The CRD has checked the keys of an app's lists, and Layers those of a class's.
	utilruntime.Must(err)
	return object.Convert[T](merged.AsValue().Unstructured())
}

// asTyped returns a value as its author wrote it.
func asTyped[T any](of *T, given ownership.Fields) *typed.TypedValue {
	name := util.ToRESTFriendlyName(reflect.TypeFor[T]().PkgPath() + "." + reflect.TypeFor[T]().Name())
	written, err := runtime.DefaultUnstructuredConverter.ToUnstructured(of)
	utilruntime.Must(err)
	restoreEmpty(reflect.ValueOf(of), written, given)
	//nolint:staticcheck // AsTyped would also refuse a fault inside a whole value, which is for the API server to name.
	return typed.AsTypedUnvalidated(value.NewValueInterface(written), types(), schema.TypeRef{NamedType: &name})
}

// restoreEmpty puts back what omitempty has left out: empty lists and maps, and a false, 0 or "" that is given.
func restoreEmpty(of reflect.Value, in any, given ownership.Fields) {
	of = reflect.Indirect(of)
	switch written := in.(type) {
	case []any:
		for i, item := range written {
			restoreEmpty(of.Index(i), item, ownership.Fields{})
		}
	case map[string]any:
		if of.Kind() != reflect.Struct {
			return
		}
		for field, content := range of.Fields() {
			name, kind := object.JSONName(field), content.Kind()
			switch inner, found := written[name]; {
			case name == "":
				restoreEmpty(content, written, given)
			case found:
				restoreEmpty(content, inner, given.Below(name))
			case kind == reflect.Slice && !content.IsNil():
				written[name] = []any{}
			case kind == reflect.Map && !content.IsNil():
				written[name] = map[string]any{}
			case (kind == reflect.Bool || kind == reflect.Int32 || kind == reflect.String) && given.Has(name):
				written[name] = *object.Convert[any](content.Interface())
			}
		}
	}
}
