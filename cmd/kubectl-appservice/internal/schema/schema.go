// Package schema defaults and validates an AppService or a class without a cluster, using the API
// server's own code for a CRD's schema and CEL rules.
package schema

import (
	"cmp"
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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/deploy"
)

type validators struct {
	singular  string
	structure *structural.Structural
	schema    validation.SchemaValidator
	rules     *cel.Validator
}

var (
	forApps    = sync.OnceValue(func() *validators { return load(deploy.CRD) })
	forClasses = sync.OnceValue(func() *validators { return load(deploy.ClassCRD) })
)

// load reads a CRD that is built into the program, and so cannot fail.
func load(manifest []byte) *validators {
	var crd apiextensionsv1.CustomResourceDefinition
	var props apiextensions.JSONSchemaProps
	utilruntime.Must(yaml.Unmarshal(manifest, &crd))
	utilruntime.Must(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil))
	structure, structureErr := structural.NewStructural(&props)
	schema, _, err := validation.NewSchemaValidator(&props)
	utilruntime.Must(errors.Join(structureErr, err))
	return &validators{crd.Spec.Names.Singular, structure, schema, cel.NewValidator(structure, true, celconfig.PerCallLimit)}
}

// Admit returns an AppService as the API server would store it, or why it would not.
func Admit(ctx context.Context, data []byte) (*appv1.AppService, error) {
	app := &appv1.AppService{}
	document, err := admit(ctx, forApps(), data, app)
	if err != nil {
		return nil, err
	}
	if app.Spec.AppServiceClassName != "" {
		// Only managedFields tell a false that the app gives from one that it leaves to its class.
		app.ManagedFields = []metav1.ManagedFieldsEntry{ownership.Entry("file", document)}
	}
	return app, nil
}

// AdmitClass is Admit for an AppServiceClass.
func AdmitClass(ctx context.Context, data []byte) (*appv1.AppServiceClass, error) {
	class := &appv1.AppServiceClass{}
	_, err := admit(ctx, forClasses(), data, class)
	return class, err
}

// admit fills into, and returns the document that it came from.
func admit(ctx context.Context, a *validators, data []byte, into runtime.Object) (map[string]any, error) {
	// The document stays untyped, as in the API server, because decoding into the Go type
	// would drop unknown fields.
	var document map[string]any
	if err := utiljson.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	delete(document, "status")
	if err := checkMetadata(document["metadata"]); err != nil {
		return nil, err
	}

	var errs []error
	for _, path := range pruning.PruneWithOptions(document, a.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		errs = append(errs, fmt.Errorf("%s: unknown field; see `kubectl explain %s.spec`", path, a.singular))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(document, a.structure)
	defaulting.Default(document, a.structure)
	invalid := append(validation.ValidateCustomResource(nil, document, a.schema), listtype.ValidateListSetsAndMaps(nil, a.structure, document)...)
	if len(invalid) == 0 {
		invalid, _ = a.rules.Validate(ctx, nil, a.structure, document, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, fieldErr := range invalid {
		errs = append(errs, errors.New(strings.TrimPrefix(fieldErr.Error(), "<nil>: ")))
	}
	if len(errs) > 0 {
		// The schema's message for a value of the wrong type does not say how to fix it.
		return nil, errors.Join(append(errs, manifest.CheckFields(object.Encode(document), into))...)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(document, into); err != nil {
		return nil, cmp.Or(manifest.CheckFields(data, into), err)
	}
	return document, nil
}

// checkMetadata does what the API server does before it looks at a CRD's schema, which
// does not describe metadata. The CEL rules rely on there being a name.
func checkMetadata(metadata any) error {
	var decoded metav1.PartialObjectMetadata
	if err := (manifest.Object{JSON: object.Encode(map[string]any{"metadata": metadata})}).Decode(&decoded); err != nil {
		return err
	}
	if decoded.Name == "" {
		return manifest.ErrNoName
	}
	return nil
}
