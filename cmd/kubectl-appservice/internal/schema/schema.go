// Package schema admits the AppServices and classes in a file, as the API server would.
package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/schema"
)

// Admit returns an AppService as the API server would store it, or why it would not.
func Admit(ctx context.Context, data []byte) (*appv1.AppService, error) {
	app := &appv1.AppService{}
	written, err := admit(ctx, schema.App(), data, app)
	if err != nil {
		return nil, err
	}
	if app.Spec.AppServiceClassName != "" {
		// Only managedFields tell a false that the app gives from one that it leaves to its class.
		app.ManagedFields = []metav1.ManagedFieldsEntry{written}
	}
	return app, nil
}

// AdmitClass is Admit for an AppServiceClass.
func AdmitClass(ctx context.Context, data []byte) (*appv1.AppServiceClass, error) {
	class := &appv1.AppServiceClass{}
	_, err := admit(ctx, schema.Class(), data, class)
	return class, err
}

// admit fills into, and returns the fields that the data has.
func admit(ctx context.Context, crd *schema.CRD, data []byte, into runtime.Object) (written metav1.ManagedFieldsEntry, _ error) {
	var document map[string]any
	if err := utiljson.Unmarshal(data, &document); err != nil {
		return written, err
	}
	delete(document, "status")
	if err := checkMetadata(document["metadata"]); err != nil {
		return written, err
	}
	written = ownership.Entry("file", document)

	var errs []error
	for _, fault := range crd.Admit(ctx, document) {
		if fault.Type == schema.UnknownField {
			errs = append(errs, fmt.Errorf("%s: %s", fault.Field, fault.Detail))
		} else {
			errs = append(errs, errors.New(strings.TrimPrefix(fault.Error(), "<nil>: ")))
		}
	}
	if len(errs) > 0 {
		// The schema's message for a value of the wrong type does not say how to fix it.
		return written, errors.Join(append(errs, manifest.CheckFields(object.Encode(document), into))...)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(document, into); err != nil {
		return written, cmp.Or(manifest.CheckFields(data, into), err)
	}
	return written, nil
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
