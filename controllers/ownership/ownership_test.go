package ownership

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/controllers/object"
)

// owned returns an object with alternating managers and their FieldsV1. The manager "us" applies.
func owned(managersAndFields ...string) *metav1.ObjectMeta {
	live := &metav1.ObjectMeta{}
	for i := 0; i < len(managersAndFields); i += 2 {
		entry := metav1.ManagedFieldsEntry{
			Manager: managersAndFields[i], Operation: metav1.ManagedFieldsOperationUpdate, FieldsV1: metav1.NewFieldsV1(managersAndFields[i+1]),
		}
		if entry.Manager == "us" {
			entry.Operation = metav1.ManagedFieldsOperationApply
		}
		live.ManagedFields = append(live.ManagedFields, entry)
	}
	return live
}

const a, b, ab = `{"f:a":{}}`, `{"f:b":{}}`, `{"f:a":{},"f:b":{}}`

func TestTakenBack(t *testing.T) {
	for name, test := range map[string]struct {
		before, after *metav1.ObjectMeta
		repeated      bool
		want          []object.Change
	}{
		"their own field":      {owned("us", a, "them", b), owned("us", a, "them", b), true, nil},
		"a field we share":     {owned("us", a, "them", b), owned("us", ab, "them", b), false, nil},
		"a field they changed": {owned("us", a, "them", b), owned("us", ab), true, []object.Change{{Manager: "them", Fields: []string{"b"}}}},
		"a field removed":      {owned("us", a), owned("us", ab), true, []object.Change{{Manager: "", Fields: []string{"b"}}}},
		"a field new to us":    {owned("us", a), owned("us", ab), false, nil},
		"a whole item": {owned("them", `{"f:ports":{"k:{\"port\":81}":{".":{},"f:name":{}}}}`), owned(), true,
			[]object.Change{{Manager: "them", Fields: []string{"ports[port=81]"}}}},
	} {
		NewWithT(t).Expect(TakenBack(test.before, test.after, "us", test.repeated)).To(Equal(test.want), name)
	}
}

func TestAdoptionMovesOnlyTheFieldsOfTheManagersThatItReplaces(t *testing.T) {
	g := NewWithT(t)
	live := owned("helm", ab, "injector", `{"f:c":{}}`)
	inherited := Inherited(live, owned("us", a), "us")
	g.Expect(Exclusive(live, inherited, "us")).To(BeFalse())

	entries := Move(live, inherited, "us", "v1")
	g.Expect(entries).To(HaveExactElements(HaveField("Manager", "injector"), HaveField("Manager", "us")))
	g.Expect(Of(entries[1]).Paths()).To(Equal([]string{"a", "b"}))
	g.Expect(Exclusive(&metav1.ObjectMeta{ManagedFields: entries}, inherited, "us")).To(BeTrue())
}

func TestBlockers(t *testing.T) {
	for _, test := range []struct{ live, desired, want string }{
		{`env: [{name: A, value: x}]`, `env: [{name: A, valueFrom: {fieldRef: {}}}]`, "env[name=A].value"},
		{`env: [{name: A, valueFrom: {fieldRef: {}}}]`, `env: [{name: A, valueFrom: {secretKeyRef: {}}}]`, "env[name=A].valueFrom.fieldRef"},
		{`env: [{name: INJECTED, value: x}]`, `env: [{name: A, value: x}]`, ""},
		{`livenessProbe: {exec: {}, periodSeconds: 3}`, `livenessProbe: {grpc: {}}`, "livenessProbe.exec"},
		{`livenessProbe: {exec: {}}`, `readinessProbe: {grpc: {}}`, ""},
		{`ports: [{name: a, containerPort: 1, protocol: TCP}]`, `ports: [{name: a, containerPort: 2}]`, "ports[containerPort=1,protocol=TCP]"},
		{`ports: [{name: b, containerPort: 1, protocol: TCP}]`, `ports: [{name: a, containerPort: 2}]`, ""},
	} {
		g := NewWithT(t)
		deployment := func(container string) (d *appsv1.Deployment) {
			g.Expect(yaml.UnmarshalStrict([]byte(`{spec: {template: {spec: {containers: [{name: c, `+container+`}]}}}}`), &d)).To(Succeed())
			return d
		}
		var want []string
		if test.want != "" {
			want = []string{"spec.template.spec.containers[name=c]." + test.want}
		}
		g.Expect(Blockers(deployment(test.live), deployment(test.desired)).Paths()).To(Equal(want), test.live)
	}
}

func TestControllerKeysAreThoseThatNoAuthorOwns(t *testing.T) {
	label := func(key, spec string) string {
		return `{"f:metadata":{"f:labels":{"f:` + key + `":{}}},"f:spec":{` + spec + `}}`
	}
	live := owned(
		"agent", label("shared", ""), "pipeline", label("shared", `"f:selector":{}`), "kubectl-label", label("by-hand", ""),
		"updater", label("updated", `"f:replicas":{}`), "balancer", label("pool", `"f:ports":{"k:{\"port\":80}":{"f:nodePort":{}}}`),
		"creator", label("first", `"f:ports":{"k:{\"port\":81}":{".":{},"f:port":{}}}`),
	)
	g := NewWithT(t)
	g.Expect(ControllerKeys(live, "metadata", "labels")).To(Equal(map[string]string{"updated": "updater", "pool": "balancer"}))
	g.Expect(Inherited(live, owned("us", `{"f:spec":{"f:replicas":{}}}`), "us").Paths()).To(Equal([]string{"spec.replicas"}))
}
