package main

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/deploy"
)

// One stored value that Go cannot decode would stop the operator for every app, so this checks
// every place in the committed CRD.
func TestEveryFieldIsDecodableBoundedAndExplained(t *testing.T) {
	raw, err := os.ReadFile("../chart/files/crd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.UnmarshalStrict(raw, crd); err != nil {
		t.Fatal(err)
	}
	quantities := 0
	// A type that is embedded several times is explained once.
	explained := map[string]bool{}
	walkCRD(crd, func(n node) {
		at, s := strings.Join(n.path, "."), n.schema
		if !n.foreign && n.declaredIn != nil {
			field := n.declaredIn.Name() + "." + n.field
			explained[field] = explained[field] || s.Description != ""
		}
		_, decodesItself := reflect.PointerTo(n.goType).MethodByName("UnmarshalJSON")
		switch {
		case n.path[0] != "spec":
		case n.goType == reflect.TypeFor[resource.Quantity]() && s.Pattern == quantityPattern:
			quantities++
		case n.goType == reflect.TypeFor[metav1.Duration]() && s.Pattern == durationPattern:
		case s.XIntOrString && s.Minimum != nil && s.Maximum != nil:
		case decodesItself:
			t.Errorf("%s: the schema may admit a %s that cannot be decoded", at, n.goType)
		case s.Format == "int32" && (s.Minimum == nil || s.Maximum == nil),
			s.Type == "array" && s.MaxItems == nil,
			s.Type == "string" && s.MaxLength == nil && s.Enum == nil:
			t.Errorf("%s has no bounds", at)
		}
	})
	for field, hasText := range explained {
		if !hasText {
			t.Errorf("%s has no text for kubectl explain", field)
		}
	}
	if quantities < 20 {
		t.Errorf("the walk found only %d quantities", quantities)
	}
}

func TestWhatThePatternsAdmitCanBeParsed(t *testing.T) {
	for pattern, parse := range map[string]func(string) error{
		quantityPattern: func(s string) error { _, err := resource.ParseQuantity(s); return err },
		durationPattern: func(s string) error { _, err := time.ParseDuration(s); return err },
	} {
		admitted := rapid.StringMatching(pattern)
		for seed := range 2000 {
			if value := admitted.Example(seed); parse(value) != nil {
				t.Errorf("%q is admitted, but: %v", value, parse(value))
			}
		}
	}
}

// maxCRDSize is in bytes of compact JSON. The CRDs are applied server-side, so the 256 KiB of an annotation
// do not bind. The next limits are 1 MiB for Helm's release Secret and for OLM's bundle ConfigMap, each of
// which holds both CRDs compressed, and 1.5 MiB for an object in etcd.
const maxCRDSize = 512 << 10

func TestTheCRDsAreValidAndLeaveRoom(t *testing.T) {
	for name, manifest := range map[string][]byte{"AppService": deploy.CRD, "AppServiceClass": deploy.ClassCRD} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var crd apiextensionsv1.CustomResourceDefinition
			g.Expect(yaml.UnmarshalStrict(manifest, &crd)).To(Succeed())
			encoded, err := json.Marshal(crd)
			g.Expect(len(encoded), err).To(BeNumerically("<", maxCRDSize))
			t.Logf("the CRD takes %d bytes of %d", len(encoded), maxCRDSize)
			g.Expect(crd.Annotations).To(HaveKeyWithValue("argocd.argoproj.io/sync-options", "ServerSideApply=true"), "Argo CD applies client-side by default")
			expectValid(t, crd)
		})
	}
}

// expectValid runs the API server's own checks, which include the cost of the CEL rules.
func expectValid(t *testing.T, crd apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	g := NewWithT(t)
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(&crd)
	var internal apiextensions.CustomResourceDefinition
	g.Expect(apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&crd, &internal, nil)).To(Succeed())
	for _, fault := range validation.ValidateCustomResourceDefinition(t.Context(), &internal) {
		t.Errorf("%s: %s", fault.Field, fault.Detail)
	}
}
