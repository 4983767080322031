package merge

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	strictjson "sigs.k8s.io/json"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
)

// Layer is a class, or one of its options, with the placeholders filled.
type Layer struct {
	// Option is the option's name, or empty, and Path its place in the class.
	Option string
	Path   *field.Path
	// Spec and Process are its defaults and its processDefaults, which have the same fields.
	Spec       *appv1.AppServiceSpec
	Process    *appv1.Process
	Companions []*object.Untyped
	// given are the fields that it has, under "defaults" and "processDefaults".
	given ownership.Fields
}

// Layers returns the class, and then each option that is on for an app.
func Layers(app *appv1.AppService, class *appv1.AppServiceClassSpec) ([]Layer, field.ErrorList) {
	f, at := newFiller(app, class), field.NewPath("spec")
	layers := []Layer{f.layer(at, class.Defaults, class.ProcessDefaults, class.Companions)}
	for _, option := range class.Options {
		if IsOn(app, option) {
			layers = append(layers, f.layer(at.Child("options").Key(option.Name), option.Defaults, option.ProcessDefaults, option.Companions))
			layers[len(layers)-1].Option = option.Name
		}
	}
	return layers, f.faults
}

// IsOn reports whether an app has an option.
func IsOn(app *appv1.AppService, option appv1.ClassOption) bool {
	on, chosen := app.Spec.ClassOptions[option.Name]
	return on || !chosen && option.Default
}

func (f *filler) layer(at *field.Path, defaults, processDefaults any, companions []runtime.RawExtension) Layer {
	layer, written := Layer{Path: at, Spec: &appv1.AppServiceSpec{}}, map[string]any{}
	written["defaults"] = f.decode(defaults, layer.Spec, at.Child("defaults"))
	// A team can edit the revision in its app's pin, and must not reach a field such as adoptionPolicy that way.
	for field, value := range reflect.ValueOf(layer.Spec).Elem().Fields() {
		if _, isDefault := reflect.TypeFor[appv1.ClassDefaults]().FieldByName(field.Name); !isDefault && !field.Anonymous {
			value.SetZero()
		}
	}
	written["processDefaults"] = f.decode(processDefaults, &layer.Process, at.Child("processDefaults"))
	// A parameter can give two items of a list one key.
	if err := errors.Join(asTyped(layer.Spec, layer.given).Validate(), asTyped(cmp.Or(layer.Process, &appv1.Process{}), layer.given).Validate()); err != nil {
		f.faults = append(f.faults, field.Invalid(at, field.OmitValueType{}, "with the class's placeholders filled, "+err.Error()))
		layer.Spec, layer.Process = &appv1.AppServiceSpec{}, nil
	}
	layer.given = ownership.OfDocument(written)
	// The app's variables mean nothing to a companion.
	variables := f.variables
	f.variables = nil
	for i, raw := range companions {
		layer.Companions = append(layer.Companions, f.companion(raw, at.Child("companions").Index(i)))
	}
	f.variables = variables
	return layer
}

// decode fills a part of a class, and returns it as a document too.
func (f *filler) decode(part, into any, at *field.Path) (filled any) {
	err := utiljson.Unmarshal(object.Encode(part), &filled)
	if filled = f.document(filled, at); err == nil && into != nil {
		err = json.Unmarshal(object.Encode(filled), into)
	}
	if err != nil {
		f.faults = append(f.faults, field.Invalid(at, field.OmitValueType{}, err.Error()))
	}
	return filled
}

// companionHead is all that a companion may have besides its own fields.
type companionHead struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name        string            `json:"name"`
		Namespace   string            `json:"namespace"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
}

func (f *filler) companion(raw runtime.RawExtension, at *field.Path) *object.Untyped {
	fields, _ := f.decode(raw, nil, at).(map[string]any)
	var head companionHead
	unknown, err := strictjson.UnmarshalStrict(object.Encode(map[string]any{"apiVersion": fields["apiVersion"], "kind": fields["kind"], "metadata": fields["metadata"]}), &head)
	for _, fault := range slices.DeleteFunc(append(unknown, err), func(err error) bool { return err == nil }) {
		f.faults = append(f.faults, field.Invalid(at, field.OmitValueType{}, fault.Error()+": its metadata can have a name, labels and annotations, all as text"))
	}
	metadata := metav1ac.ObjectMeta().WithName(head.Metadata.Name).WithNamespace(head.Metadata.Namespace).WithLabels(head.Metadata.Labels).WithAnnotations(head.Metadata.Annotations)
	return &object.Untyped{
		TypeMetaApplyConfiguration: *metav1ac.TypeMeta().WithAPIVersion(head.APIVersion).WithKind(head.Kind), ObjectMetaApplyConfiguration: metadata, Fields: fields, Companion: true,
	}
}
