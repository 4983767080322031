package main

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

// Pitfalls 21 and 24, for every place in the committed CRD.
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
	walkCRD(crd, func(n node) {
		at, s := strings.Join(n.path, "."), n.schema
		if !n.foreign && n.path[len(n.path)-1] != "[]" && s.Description == "" {
			t.Errorf("%s has no text for kubectl explain", at)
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
