package main

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// A class and its app each hold only a part of the spec. So the operator checks the merged
// spec against the AppService's CRD, and this file lifts the rules that a part cannot meet.

// wholeDefaults are the blocks of a class's defaults that must be right by themselves.
var wholeDefaults = []string{"rollout", "disruptionBudget", "monitoring"}

// leaveToOperator drops the rules that a placeholder or a partial block would break, and those that cost too much to run for each process.
func leaveToOperator(n node) {
	if n.root == appv1.Kind {
		if len(n.path) > 3 && n.path[1] == "processes" && n.path[3] == "pod" {
			n.schema.XValidations = nil
		}
		return
	}
	isDefault := len(n.path) > 2 && (n.path[1] == "processDefaults" || (n.path[1] == "defaults" || n.path[1] == "goodDefaults") && !slices.Contains(wholeDefaults, n.path[2]))
	if !isDefault {
		return
	}
	n.schema.XValidations = nil
	if n.goType.Kind() == reflect.String {
		n.schema.Pattern = ""
	}
	if n.goType == reflect.TypeFor[appv1.CronJob]() {
		n.schema.Required = nil
	}
}

// bulky are the types that go without a schema in the copy of a class's defaults in its status, to save room.
var bulky = []reflect.Type{
	reflect.TypeFor[appv1.Process](), reflect.TypeFor[appv1.Task](), reflect.TypeFor[appv1.Autoscaling](),
	reflect.TypeFor[corev1.Container](), reflect.TypeFor[corev1.Volume](), reflect.TypeFor[corev1.Probe](), reflect.TypeFor[corev1.Lifecycle](),
}

// keepWhole has an apply replace a value that has no schema.
func keepWhole(n node) {
	isCopy := slices.Contains(n.path, "goodDefaults")
	if n.goType == reflect.TypeFor[runtime.RawExtension]() || isCopy && slices.Contains(bulky, n.goType) {
		*n.schema = apiextensionsv1.JSONSchemaProps{Description: n.schema.Description, Type: "object", XPreserveUnknownFields: new(true), XMapType: new("atomic")}
	} else if isCopy && n.goType.Kind() == reflect.Slice && slices.Contains(bulky, n.goType.Elem()) {
		n.schema.XListType, n.schema.XListMapKeys = nil, nil
	}
}

// mayBeFilled names, by the start of its message, each rule of a block that asks for a field which a class can give.
var mayBeFilled = [][2]string{
	{"hooks.preDeploy", "give a command"}, {"hooks.verify", "give a command"}, {"hooks.postDeploy", "give a command"}, {"hooks.preDelete", "give a command"},
	{"autoscaling", "is required"}, {"verticalAutoscaling", "is required"}, {"selfHealing", "give at least one"},
	{"serviceAccount", "annotations need"}, {"backup", "schedule and save"}, {"backup", "timeZone needs"},
}

// leaveToClass moves those rules up to the spec, where they can see whether the app has a class.
func leaveToClass(crd *apiextensionsv1.CustomResourceDefinition) {
	var moved apiextensionsv1.ValidationRules
	walkCRD(crd, func(n node) {
		at := strings.Join(n.path[1:], ".")
		n.schema.XValidations = slices.DeleteFunc(n.schema.XValidations, func(rule apiextensionsv1.ValidationRule) bool {
			if !slices.ContainsFunc(mayBeFilled, func(m [2]string) bool { return m[0] == at && strings.HasPrefix(rule.Message, m[1]) }) {
				return false
			}
			for _, field := range slices.Backward(n.path[1:]) {
				rule.Rule = "!has(self." + field + ") || " + strings.ReplaceAll(rule.Rule, "self.", "self."+field+".")
			}
			rule.Rule, rule.FieldPath = rule.Rule+" || has(self.appServiceClassName)", "."+at+rule.FieldPath
			moved = append(moved, rule)
			return true
		})
	})
	slices.SortStableFunc(moved, func(a, b apiextensionsv1.ValidationRule) int { return strings.Compare(a.FieldPath, b.FieldPath) })
	walkCRD(crd, func(n node) {
		if slices.Equal(n.path, []string{"spec"}) {
			n.schema.XValidations = append(n.schema.XValidations, moved...)
		}
	})
}
