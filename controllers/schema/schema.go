// Package schema defaults and validates an AppService or a class without a cluster, using the API
// server's own code for a CRD's schema and CEL rules. It reads a CRD only when that is first needed.
package schema

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/internal/reuse"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/deploy"
)

// CRD is the schema and the rules of one kind.
type CRD struct {
	singular  string
	structure *structural.Structural
	schema    validation.SchemaValidator
	rules     *cel.Validator
}

// The two CRDs.
var (
	App   = sync.OnceValue(func() *CRD { return load(deploy.CRD) })
	Class = sync.OnceValue(func() *CRD { return load(deploy.ClassCRD) })
)

// load reads a CRD that is built into the program, and so cannot fail.
func load(manifest []byte) *CRD {
	var crd apiextensionsv1.CustomResourceDefinition
	var props apiextensions.JSONSchemaProps
	utilruntime.Must(yaml.Unmarshal(manifest, &crd))
	utilruntime.Must(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil))
	structure, structureErr := structural.NewStructural(&props)
	schema, _, err := validation.NewSchemaValidator(&props)
	utilruntime.Must(errors.Join(structureErr, err))
	return &CRD{crd.Spec.Names.Singular, structure, schema, cel.NewValidator(structure, true, celconfig.PerCallLimit)}
}

// Admit makes a document what the API server would store, or says why that would refuse it. The document
// is untyped, as in the API server, because decoding into the Go type would drop unknown fields.
func (crd *CRD) Admit(ctx context.Context, document map[string]any) (faults field.ErrorList) {
	for _, path := range pruning.PruneWithOptions(document, crd.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		faults = append(faults, &field.Error{Type: UnknownField, Field: path, Detail: "unknown field; see `kubectl explain " + crd.singular + ".spec`"})
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(document, crd.structure)
	defaulting.Default(document, crd.structure)
	invalid := append(validation.ValidateCustomResource(nil, document, crd.schema), listtype.ValidateListSetsAndMaps(nil, crd.structure, document)...)
	if len(invalid) == 0 {
		invalid, _ = crd.rules.Validate(ctx, nil, crd.structure, document, nil, celconfig.RuntimeCELCostBudget)
	}
	// Fields are checked in no order, and a message that varied would rewrite status without end.
	slices.SortStableFunc(invalid, func(a, b *field.Error) int { return cmp.Compare(a.Field, b.Field) })
	return append(faults, invalid...)
}

// UnknownField is the type of a fault whose Detail says all.
const UnknownField field.ErrorType = "FieldUnknown"

// Check returns why the API server would refuse an AppService. The list is shared: never change it.
func Check(app *appv1.AppService) field.ErrorList { return checked.Of(object.Encode(app)) }

var checked = reuse.New(2<<20, func(encoded []byte) (field.ErrorList, int) {
	var document map[string]any
	utilruntime.Must(utiljson.Unmarshal(encoded, &document))
	faults := App().Admit(context.Background(), document)
	return faults, min(len(faults), 1) * len(encoded)
})

// Fix returns what a fault says of its field.
func Fix(fault *field.Error) string {
	if text, isText := fault.BadValue.(string); fault.Detail == "" || fault.Type == field.ErrorTypeInvalid && isText && text != "object" && text != "array" {
		return strings.TrimPrefix(fault.ErrorBody(), field.ErrorTypeInvalid.String()+": ")
	}
	return fault.Detail
}
