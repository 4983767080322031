// Package schema admits an AppService offline, with the API server's own code for
// a CRD's defaults, schema and CEL rules.
package schema

import (
	"context"
	"errors"
	"fmt"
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
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/deploy"
)

type admitter struct {
	structure *structural.Structural
	schema    validation.SchemaValidator
	rules     *cel.Validator
}

var load = sync.OnceValues(func() (*admitter, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(deploy.CRD, &crd); err != nil {
		return nil, err
	}
	var props apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil)
	if err != nil {
		return nil, err
	}
	structure, err := structural.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	schema, _, err := validation.NewSchemaValidator(&props)
	return &admitter{structure, schema, cel.NewValidator(structure, true, celconfig.PerCallLimit)}, err
})

// Admit returns an AppService as the API server would store it, or why it would not.
func Admit(ctx context.Context, data []byte) (*appv1.AppService, error) {
	a, err := load()
	if err != nil {
		return nil, fmt.Errorf("loading the built-in CRD: %w", err)
	}
	// Untyped, as the API server has it: decoding would lose what is wrong.
	var document map[string]any
	if err := utiljson.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	delete(document, "status")

	var faults []error
	for _, path := range pruning.PruneWithOptions(document, a.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		faults = append(faults, fmt.Errorf("%s: unknown field; see `kubectl explain appservice.spec`", path))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(document, a.structure)
	defaulting.Default(document, a.structure)
	invalid := append(validation.ValidateCustomResource(nil, document, a.schema), listtype.ValidateListSetsAndMaps(nil, a.structure, document)...)
	if len(invalid) == 0 {
		invalid, _ = a.rules.Validate(ctx, nil, a.structure, document, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, fault := range invalid {
		faults = append(faults, errors.New(strings.TrimPrefix(fault.Error(), "<nil>: ")))
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	app := &appv1.AppService{}
	return app, runtime.DefaultUnstructuredConverter.FromUnstructured(document, app)
}
