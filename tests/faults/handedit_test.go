package faults

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	batchv1ac "k8s.io/client-go/applyconfigurations/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	releases "nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/traffic"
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
	var edits []edit
	// Without these there is no object, which the API server answers with no proper refusal.
	if pointer != "" && pointer != "/apiVersion" {
		edits = append(edits, edit{Op: "remove", Path: pointer})
	}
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
	// An app costs more than a few edits, so without -all the kinds share one where they can.
	groups := map[string][]string{}
	for _, kind := range kinds.Children {
		group := "shared"
		if *all || slices.Contains([]string{"Job", "StatefulSet", "DaemonSet"}, kind.Kind) {
			group = kind.Kind
		}
		groups[group] = append(groups[group], kind.Kind)
	}
	for group, edited := range groups {
		t.Run(group, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			app := r.appWith(edited[0])
			r.awaitSilence(time.Second)
			observed, err := preview.Observe(t.Context(), env.Client, app, kinds.Children)
			r.Expect(err).NotTo(HaveOccurred())
			accepted := map[string]int{}
			for _, config := range childrenWithHook(app, observed.Children) {
				if job, ok := config.(*batchv1ac.JobApplyConfiguration); ok {
					// The API server sets these, and to other values if the Job is made again.
					delete(job.Spec.Template.Labels, batchv1.ControllerUidLabel)
					delete(job.Spec.Template.Labels, "controller-uid")
				}
				if kind := *config.GetKind(); slices.Contains(edited, kind) {
					accepted[kind] += r.editFields(config)
				}
			}
			for _, kind := range edited {
				r.Expect(accepted[kind]).To(BeNumerically(">", 0), "the app has no %s, or no edit changed one", kind)
			}
		})
	}
}

// appWith returns an app that is at rest, and wants a child of that kind.
func (r *rig) appWith(kind string) *appv1.AppService {
	if kind == "StatefulSet" || kind == "DaemonSet" {
		return r.ReadyApp("web", "image: web:1, port: 80, env: [{name: A, value: a}], childAnnotations: {note: b}, workload: "+kind)
	}
	if kind != "Job" {
		return r.ReadyApp("web", r.EveryFeature())
	}
	// A Job is applied only while it runs, which this one does for ever.
	r.App("web", "image: web:1, childAnnotations: {note: b}, hooks: {preDeploy: {image: 'migrate:unready', command: [migrate]}}")
	return r.Await("web", appv1.ReasonHookRunning)
}

// isRefusal tells the API server's refusal of an edit, such as one of a name or an
// immutable field, from a failed request or a patch that does not fit the object.
func isRefusal(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	namesAField := ok && status.ErrStatus.Details != nil && len(status.ErrStatus.Details.Causes) > 0
	return apierrors.IsBadRequest(err) || apierrors.IsInvalid(err) && namesAField
}

// editFields edits a child in a random order, and returns how many edits changed a
// field of ours. Without -all, it stops after a few of those.
func (r *rig) editFields(config object.Config) (accepted int) {
	const few = 3
	desired, ctx := *object.Convert[any](config), r.T.Context()
	read := func() *unstructured.Unstructured {
		live := &unstructured.Unstructured{}
		live.SetGroupVersionKind(object.GVK(config))
		r.Expect(client.IgnoreNotFound(env.Client.Get(ctx, r.Key(*config.GetName()), live))).To(Succeed())
		return live
	}
	editors := 0
	patch := func(edits ...edit) (*unstructured.Unstructured, error) {
		// Each by someone else: one manager that keeps at a field is backed off from.
		editors++
		live := read()
		return live, env.Client.Patch(ctx, live, client.RawPatch(types.JSONPatchType, object.Encode(edits)), client.FieldOwner(fmt.Sprint("editor-", editors)))
	}
	repaired := func() bool { return holds(*object.Convert[any](read()), desired) }
	r.Eventually(repaired).Should(BeTrue(), "%s, before any edit", object.RefOf(config))
	pristine := read()

	for _, e := range shuffled(r.T, slices.DeleteFunc(editsOf("", desired), isNotOursToRestore)) {
		if accepted == few && !*all {
			break
		}
		edited, err := patch(e)
		if err != nil {
			r.Expect(err).To(Satisfy(isRefusal), "%s: %+v", object.RefOf(config), e)
			count("a hand edit, refused by the API server")
			continue
		}
		if holds(*object.Convert[any](edited), desired) {
			count("a hand edit, undone by the API server's defaults")
			continue
		}
		accepted++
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
			_, err := patch(undo...)
			return err
		}).Should(Succeed())
		kit.Until(r.Space, "web", func(g Gomega, app *appv1.AppService) {
			g.Expect(kit.Is(app, appv1.ConditionStalled)).To(BeFalse(), app.Status.Message)
			g.Expect(repaired()).To(BeTrue(), "after undoing %+v", e)
		})
	}
	return accepted
}

// childrenWithHook renders an app's children, and among them the Job of its preDeploy hook if that exists.
func childrenWithHook(stored *appv1.AppService, live object.Set) []object.Config {
	app := resolve.Resolve(stored, nil)
	snap := snapshot.New(app, live, time.Now())
	plan := releases.Released(app, revision.Of(app, snap.Preserved, revision.Config{}))
	for _, job := range object.All[*batchv1.Job](live) {
		plan.Job = &releases.Hook{Job: job.Name, Task: appv1.TaskPreDeploy}
	}
	return append(render.Prerequisites(app, snap.Preserved), render.Objects(app, plan, traffic.Plan(app, plan, snap, snapshot.Signals{}), snap.Preserved)...)
}
