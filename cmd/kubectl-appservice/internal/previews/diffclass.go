package previews

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/files"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/watch"
)

// class shows how a class would change, and what that would do to its apps once it has reached them all. It
// takes two lists, however many apps there are. The apps in the same input are then compared as if the class had been applied.
func (d *diff) class(ctx context.Context, file files.Class) error {
	edited, change, err := dryRunApply(ctx, d.session, file.Class, file.JSON)
	if err != nil {
		return err
	}
	err = class.Validate(edited, func(kind schema.GroupVersionKind) bool {
		namespaced, err := apiutil.IsGVKNamespaced(kind, d.session.RESTMapper())
		return err == nil && !namespaced
	})
	if err != nil {
		return err
	}
	d.print(change)
	d.session.WithWatch = asIfApplied{d.session.WithWatch, edited}
	apps, appsErr := d.session.In("").ListApps(ctx, "")
	configMaps, err := watch.List[*corev1.ConfigMap](ctx, d.session, &corev1.ConfigMapList{}, client.MatchingLabels{appv1.LabelClass: edited.Name})
	if err = cmp.Or(appsErr, err); err != nil {
		return err
	}
	pins, total := map[client.ObjectKey]*corev1.ConfigMap{}, impact{}
	for _, configMap := range configMaps {
		pins[client.ObjectKeyFromObject(configMap)] = configMap
	}
	target := class.RevisionOf(edited.Spec).Spec()
	for _, app := range apps {
		if app.Spec.AppServiceClassName == edited.Name {
			pin := class.ReadPin(app, pins[client.ObjectKey{Namespace: app.Namespace, Name: app.ClassPinName()}])
			after := resolve.Resolve(app, target).FrozenAt(time.Now(), edited.Annotations[appv1.AnnotationFrozenUntil])
			total.add(resolve.Resolve(app, pin.Revision.Spec()), after)
		}
	}
	d.Remark("%s: %d of %d apps would change, and %d would restart", edited.Name, total.changed, total.apps, total.restarted)
	if total.changed > 0 {
		d.Remark("%s: %d would run a migration, %d would wait for a person, and %d for a freeze", edited.Name, total.migrated, total.awaitPerson, total.frozen)
	}
	for _, fault := range total.faults {
		d.Remark("%s: %s", edited.Name, fault)
	}
	return nil
}

// asIfApplied is a client to which one class looks as it would after an apply.
type asIfApplied struct {
	client.WithWatch
	class *appv1.AppServiceClass
}

func (c asIfApplied) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if class, ok := into.(*appv1.AppServiceClass); ok && key.Name == c.class.Name {
		c.class.DeepCopyInto(class)
		return nil
	}
	return c.WithWatch.Get(ctx, key, into, options...)
}

// impact is what a class's defaults would do to its apps.
type impact struct {
	apps, changed, restarted      int
	migrated, awaitPerson, frozen int
	faults                        []string
}

func (i *impact) add(before, after resolve.App) {
	if i.apps++; bytes.Equal(object.Encode([]any{before.Spec, before.Companions, before.Invalid == nil}), object.Encode([]any{after.Spec, after.Companions, after.Invalid == nil})) {
		return
	}
	i.changed++
	if after.Invalid != nil {
		i.faults = append(i.faults, fmt.Sprintf("%s/%s would fail: %s", after.Namespace, after.Name, terminal.Plain(after.Invalid.Error())))
		return
	}
	if after.Freeze != nil {
		i.frozen++
	}
	old, next := runningTemplates(before), runningTemplates(after)
	if !maps.Equal(old, next) {
		i.restarted++
	}
	if after.Spec.HasHook(appv1.HookPreDeploy) && revision.CodeOf(before.AppService) != revision.CodeOf(after.AppService) {
		i.migrated++
	}
	trial := after.Spec.Trial()
	isTried := slices.ContainsFunc(append([]string{resolve.MainProcess}, trial.Processes...), func(process string) bool { return old[process] != next[process] })
	if isTried && slices.ContainsFunc(trial.Steps, func(step appv1.CanaryStep) bool { return step.Hold == nil }) {
		i.awaitPerson++
	}
}

// runningTemplates returns the pod template of each process that has pods to restart.
func runningTemplates(app resolve.App) map[string]string {
	templates, all := map[string]string{}, revision.Of(app, preserved.Values{}, revision.Config{}).Templates
	for _, process := range app.Processes {
		if !process.Stopped && process.CronJob == nil {
			templates[process.Name] = string(object.Encode(all[process.Name]))
		}
	}
	return templates
}
