package previews

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
	for _, app := range apps {
		if app.Spec.AppServiceClassName == edited.Name {
			pin := class.ReadPin(app, pins[client.ObjectKey{Namespace: app.Namespace, Name: app.ClassPinName()}])
			total.add(resolve.Resolve(app, pin.Revision.Defaults()), resolve.Resolve(app, cmp.Or(edited.Spec.Defaults, &appv1.ClassDefaults{})))
		}
	}
	d.Remark("%s: %d of %d apps would change, and %d would restart", edited.Name, total.changed, total.apps, total.restarted)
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
	apps, changed, restarted int
	faults                   []string
}

func (i *impact) add(before, after resolve.App) {
	if i.apps++; bytes.Equal(object.Encode(before.Spec), object.Encode(after.Spec)) {
		return
	}
	i.changed++
	if after.Invalid != nil {
		i.faults = append(i.faults, fmt.Sprintf("%s/%s would fail: %s", after.Namespace, after.Name, terminal.Plain(after.Invalid.Error())))
		return
	}
	if !maps.Equal(runningTemplates(before), runningTemplates(after)) {
		i.restarted++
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
