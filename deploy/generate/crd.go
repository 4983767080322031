package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// Limits of whatever has none of its own.
const (
	maxItems        = 1000
	maxProperties   = 256
	maxStringLength = 256 << 10
	maxQuantity     = 1e18
)

// Strings that CEL rules compare need tighter limits, to fit the rules' cost budget.
var maxLengthByField = map[string]int64{"name": 253, "mountPath": 512, "labels": 63, "selectorLabels": 63, "childLabels": 63}

// The API server quotes a pattern when it refuses a value, so each group's name gives the fix.
const (
	quantityPattern = `^(?<a_quantity_such_as_500m_or_2Gi>\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?)$`
	durationPattern = `^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$`
)

// readCRDs returns controller-gen's CRDs, finished, by kind.
func readCRDs(raw []byte) (map[string]*apiextensionsv1.CustomResourceDefinition, error) {
	crds := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for document := range bytes.SplitSeq(bytes.TrimPrefix(raw, []byte("---\n")), []byte("\n---\n")) {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.UnmarshalStrict(document, crd); err != nil {
			return nil, fmt.Errorf("reading a generated CRD: %w", err)
		}
		finishCRD(crd)
		crds[crd.Spec.Names.Kind] = crd
	}
	return crds, nil
}

// finishCRD does to controller-gen's CRD what markers cannot: they do not reach
// into Kubernetes' own types.
func finishCRD(crd *apiextensionsv1.CustomResourceDefinition) {
	walkCRD(crd, func(n node) {
		// Kubernetes' own descriptions would take up most of the CRD's room.
		if n.foreign {
			n.schema.Description = ""
		}
		// A class's status holds a copy of its defaults.
		if n.path[0] == "spec" || slices.Contains(n.path, "goodDefaults") {
			leaveToHTTPRoute(n)
			leaveToOperator(n)
			makeDecodable(n)
			limit(n)
			allowEmptying(n)
		}
		keepWhole(n)
		dropImplied(n)
	})
	if crd.Spec.Names.Kind == appv1.Kind {
		leaveToClass(crd)
	}
}

// leaveToHTTPRoute keeps the shape and the bounds of the Gateway API's types in a route's rules.
// Their defaults would rewrite what the user stored, and their CEL rules, which rely on those
// defaults, run when the HTTPRoute is applied.
func leaveToHTTPRoute(n node) {
	if !strings.HasPrefix(strings.Join(n.path, "."), "spec.route.rules.[].") {
		return
	}
	n.schema.Default, n.schema.XValidations = nil, nil
	// Only the Gateway API's experimental channel has this filter.
	delete(n.schema.Properties, "externalAuth")
}

// dropImplied saves room by leaving out what the API server assumes: that a list is atomic, and
// that an int-or-string is one of the two.
func dropImplied(n node) {
	if ptr.Deref(n.schema.XListType, "") == "atomic" {
		n.schema.XListType = nil
	}
	if n.schema.XIntOrString {
		n.schema.AnyOf = nil
	}
}

// shortenDescriptions keeps a field's description only at the field's shortest path, since
// some of our types are embedded several times. docs/api.md is written before this.
func shortenDescriptions(crd *apiextensionsv1.CustomResourceDefinition) {
	type field struct {
		of   reflect.Type
		name string
	}
	shortest := map[field][]string{}
	walkCRD(crd, func(n node) {
		if path, seen := shortest[field{n.declaredIn, n.field}]; !seen || len(n.path) < len(path) {
			shortest[field{n.declaredIn, n.field}] = n.path
		}
	})
	walkCRD(crd, func(n node) {
		n.schema.Description = strings.Join(strings.Fields(n.schema.Description), " ")
		// A list's own description says what its items are.
		if n.declaredIn == nil || !slices.Equal(n.path, shortest[field{n.declaredIn, n.field}]) {
			n.schema.Description = ""
		}
	})
}

// makeDecodable refuses what the schema would admit and Go could not decode. One
// such object would fail the list of all AppServices.
func makeDecodable(n node) {
	switch {
	case n.goType == reflect.TypeFor[resource.Quantity]():
		n.schema.Pattern, n.schema.MaxLength = quantityPattern, new(int64(64))
		// CEL rules read these two, and cannot see a field that has no type.
		if !slices.Contains(n.path, "storage") && !slices.Contains(n.path, "verticalAutoscaling") {
			allowFractions(n.schema)
		}
	case n.goType == reflect.TypeFor[metav1.Duration]():
		n.schema.Pattern, n.schema.MaxLength = durationPattern, new(int64(64))
	case n.goType == reflect.TypeFor[intstr.IntOrString]():
		n.schema.Minimum, n.schema.Maximum, n.schema.MaxLength = new(0.0), new(float64(math.MaxInt32)), new(int64(64))
	case n.goType.Kind() == reflect.Int32:
		n.schema.Maximum = cmp.Or(n.schema.Maximum, new(float64(math.MaxInt32)))
		n.schema.Minimum = cmp.Or(n.schema.Minimum, new(float64(math.MinInt32)))
	}
}

// allowFractions admits `cpu: 0.5`, as a Deployment does. No CRD type is "number or
// string", so this drops the type, and sets bounds that no other value can meet.
func allowFractions(s *apiextensionsv1.JSONSchemaProps) {
	s.XIntOrString, s.AnyOf, s.XPreserveUnknownFields = false, nil, new(true)
	s.Minimum, s.Maximum = new(0.0), new(float64(maxQuantity))
	s.MinProperties, s.MaxProperties = new(int64(1)), new(int64(0))
	s.MinItems, s.MaxItems = new(int64(1)), new(int64(0))
	s.Not = &apiextensionsv1.JSONSchemaProps{Enum: []apiextensionsv1.JSON{{Raw: []byte("true")}, {Raw: []byte("false")}}}
}

func limit(n node) {
	switch s := n.schema; {
	case s.Type == "array":
		s.MaxItems = cmp.Or(s.MaxItems, new(int64(maxItems)))
	case s.AdditionalProperties != nil:
		s.MaxProperties = cmp.Or(s.MaxProperties, new(int64(maxProperties)))
	case s.Type == "string" && len(s.Enum) == 0:
		s.MaxLength = cmp.Or(s.MaxLength, new(cmp.Or(maxLengthByField[n.field], maxStringLength)))
	}
	if strings.HasSuffix(strings.Join(n.path, "."), "ports.[].name") {
		n.schema.MaxLength = new(int64(63))
	}
	// These cannot be changed afterwards, so a typo must not get in.
	if n.field == "selectorLabels" && n.schema.Type == "string" {
		n.schema.Pattern = `^(?<a_label_value_such_as_front_end>([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?)$`
	}
	if n.goType == reflect.TypeFor[corev1.Protocol]() {
		n.schema.MaxLength, n.schema.Enum = nil, []apiextensionsv1.JSON{{Raw: []byte(`"TCP"`)}, {Raw: []byte(`"UDP"`)}, {Raw: []byte(`"SCTP"`)}}
	}
}

// allowEmptying lets a feature be turned off with `{}`. Applied over a block that
// had fields, that arrives as null.
func allowEmptying(n node) {
	isBlock := len(n.path) == 2 || n.declaredIn == reflect.TypeFor[appv1.ClassDefaults]()
	if isBlock && n.schema.Type == "object" {
		n.schema.Nullable = true
	}
}

func writeCRD(path string, crd *apiextensionsv1.CustomResourceDefinition) error {
	manifest, err := yaml.Marshal(crd)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", path, err)
	}
	// The status is the API server's to write.
	manifest, _, _ = bytes.Cut(manifest, []byte("\nstatus:\n"))
	return write(path, append(manifest, '\n'))
}
