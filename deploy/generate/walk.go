package main

import (
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// node is one place in the schema, with the Go type that decodes it.
type node struct {
	schema *apiextensionsv1.JSONSchemaProps
	goType reflect.Type
	// root is the kind that the schema is of.
	root string
	// path leads to the node; "[]" is a list's item or a map's value.
	path []string
	// field is the last field name in path.
	field    string
	required bool
	// foreign is set inside a type that Kubernetes defines.
	foreign bool
	// declaredIn is the struct that has the field. It is nil for a list's item or a map's value.
	declaredIn reflect.Type
}

func isOurs(t reflect.Type) bool { return t.PkgPath() == reflect.TypeFor[appv1.AppService]().PkgPath() }

var goTypes = map[string]reflect.Type{
	appv1.Kind:      reflect.TypeFor[appv1.AppService](),
	appv1.ClassKind: reflect.TypeFor[appv1.AppServiceClass](),
}

// walkCRD visits spec and status, parents first and in the Go types' order.
func walkCRD(crd *apiextensionsv1.CustomResourceDefinition, visit func(node)) {
	root := node{schema: crd.Spec.Versions[0].Schema.OpenAPIV3Schema, goType: goTypes[crd.Spec.Names.Kind], root: crd.Spec.Names.Kind}
	root.walkFields(root.goType, func(n node) {
		if n.path[0] == "spec" || n.path[0] == "status" {
			visit(n)
		}
	})
}

func (n node) walk(visit func(node)) {
	for n.goType.Kind() == reflect.Pointer {
		n.goType = n.goType.Elem()
	}
	visit(n)
	inner := node{root: n.root, path: append(slices.Clip(n.path), "[]"), field: n.field, foreign: true}
	switch {
	case n.schema.Items != nil:
		inner.schema = n.schema.Items.Schema
	case n.schema.AdditionalProperties != nil:
		inner.schema = n.schema.AdditionalProperties.Schema
	case n.goType.Kind() == reflect.Struct:
		n.walkFields(n.goType, visit)
	}
	if inner.schema != nil {
		inner.goType = n.goType.Elem()
		inner.foreign = !isOurs(inner.goType)
		inner.walk(visit)
	}
}

func (n node) walkFields(structType reflect.Type, visit func(node)) {
	for field := range structType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct {
			n.walkFields(field.Type, visit)
		}
		if schema, found := n.schema.Properties[name]; found {
			node{
				root: n.root, schema: &schema, goType: field.Type, path: append(slices.Clip(n.path), name), field: name,
				required: slices.Contains(n.schema.Required, name), foreign: !isOurs(structType), declaredIn: structType,
			}.walk(visit)
			n.schema.Properties[name] = schema
		}
	}
}
