package faults

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/appservice"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/tests/kit"
)

// edit is one operation of a JSON patch.
type edit struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// editsOf returns a removal of every field of a desired object, and a change of every value.
func editsOf(pointer string, desired any) []edit {
	edits := []edit{{Op: "remove", Path: pointer}}
	switch desired := desired.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(desired)) {
			edits = append(edits, editsOf(pointer+"/"+strings.ReplaceAll(key, "/", "~1"), desired[key])...)
		}
	case []any:
		for i, item := range desired {
			edits = append(edits, editsOf(fmt.Sprint(pointer, "/", i), item)...)
		}
	case string:
		edits = append(edits, edit{"replace", pointer, desired + "x"})
	case float64:
		edits = append(edits, edit{"replace", pointer, desired + 1})
	case bool:
		edits = append(edits, edit{"replace", pointer, !desired})
	}
	return edits
}

// isNotOursToRestore holds the exceptions that docs/architecture.md lists.
func isNotOursToRestore(e edit) bool {
	return e.Path == "/spec/replicas" || strings.Contains(e.Path, "~1config-") || e.Path == "/metadata/annotations"
}

// holds reports whether live has all that desired has. Others may add to it.
func holds(live, desired any) bool {
	switch desired := desired.(type) {
	case map[string]any:
		fields, ok := live.(map[string]any)
		for key, value := range desired {
			// The API server leaves a false out.
			ok = ok && (holds(fields[key], value) || value == false && fields[key] == nil)
		}
		return ok
	case []any:
		items, _ := live.([]any)
		return !slices.ContainsFunc(desired, func(want any) bool {
			return !slices.ContainsFunc(items, func(item any) bool { return holds(item, want) })
		})
	}
	return reflect.DeepEqual(live, desired)
}

func TestAnyHandEditIsRepairedOrExplained(t *testing.T) {
	t.Parallel()
	for _, kind := range share(t, appservice.ChildKinds, 4) {
		t.Run(kind.Kind, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			app := r.ReadyApp("web", r.EveryFeature())
			r.awaitSilence(time.Second)
			family, err := preview.Observe(t.Context(), env.Client, app)
			r.Expect(err).NotTo(HaveOccurred())
			for _, config := range render.Objects(preview.Input(t.Context(), env.Client, app, family)) {
				if *config.GetKind() == kind.Kind {
					r.editEveryField(config)
				}
			}
		})
	}
}

func (r *rig) editEveryField(config object.Config) {
	desired, ctx := *object.Convert[any](config), r.T.Context()
	read := func() *unstructured.Unstructured {
		live := &unstructured.Unstructured{}
		live.SetGroupVersionKind(object.GVK(config))
		r.Expect(client.IgnoreNotFound(env.Client.Get(ctx, r.Key(*config.GetName()), live))).To(Succeed())
		return live
	}
	editors := 0
	patch := func(edits ...edit) error {
		// Each by someone else: one manager that keeps at a field is backed off from.
		editors++
		return env.Client.Patch(ctx, read(), client.RawPatch(types.JSONPatchType, object.Encode(edits)), client.FieldOwner(fmt.Sprint("editor-", editors)))
	}
	repaired := func() bool { return holds(*object.Convert[any](read()), desired) }
	r.Expect(repaired()).To(BeTrue(), "before any edit")
	pristine := read()

	for _, e := range share(r.T, slices.DeleteFunc(editsOf("", desired), isNotOursToRestore), 12) {
		// Much is refused: names, immutable fields, broken references.
		if patch(e) != nil {
			continue
		}
		explained := false
		r.Eventually(func() bool {
			app := kit.Get[*appv1.AppService](r.Space, "web")
			explained = kit.Is(app, appv1.ConditionStalled) && strings.HasPrefix(app.Status.Message, object.RefOf(config).String())
			return explained || repaired()
		}, "30s", "30ms").Should(BeTrue(), "%s: %+v", object.RefOf(config), e)
		count("a hand edit, " + map[bool]string{false: "repaired", true: "explained in status"}[explained])

		// What the editor added is theirs and stays, so take it away for the next edit.
		r.Eventually(func() error {
			// An edit of the owner reference has the garbage collector delete the object.
			if now := read(); now.GetUID() != pristine.GetUID() && repaired() {
				pristine = now
			}
			undo := []edit{{"add", "/metadata/labels", pristine.GetLabels()}}
			if spec := pristine.Object["spec"]; spec != nil && *config.GetKind() != "PersistentVolumeClaim" {
				undo = append(undo, edit{"add", "/spec", spec})
			}
			return patch(undo...)
		}).Should(Succeed())
		kit.Until(r.Space, "web", func(g Gomega, app *appv1.AppService) {
			g.Expect(kit.Is(app, appv1.ConditionStalled)).To(BeFalse(), app.Status.Message)
		})
	}
}
