package appservice

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/outbox"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/status"
)

// notifyRecheck is how often an app looks again while a message waits, or a destination is at fault. No watch tells of a mended one.
const notifyRecheck = 30 * time.Second

// notified is what a pass has to tell.
type notified struct {
	pending []outbox.Pending
	// unsaved is the outbox, if that could not be written. Its messages are sent all the same.
	unsaved   *unsavedOutbox
	requeueAt time.Time
}

type unsavedOutbox struct {
	outbox.Outbox
	err error
}

// notifyWarnings say which of the app's destinations are not told. That holds nothing back.
func (p Pass) notifyWarnings(app resolve.App) (warnings []appv1.Warning) {
	warn := func(kind, name, message string) {
		warnings = append(warnings, appv1.Warning{Kind: kind, Name: name, Reason: appv1.WarningNotNotified, Message: message})
	}
	for _, destination := range app.Spec.Notify {
		if fault := p.Notifier.Fault(app.Namespace, destination); fault != "" {
			warn(appv1.Kind, app.Name, fault)
		}
	}
	if unsaved := p.Memory.outbox; unsaved != nil && unsaved.err != nil && len(app.Spec.Notify) > 0 {
		warn("ConfigMap", app.OutboxName(), "A restart of the operator may lose or repeat notifications: "+unsaved.err.Error())
	}
	return warnings
}

// notify applies the app's outbox, with any news. It does so for a held app too, which can go down as well as any.
func (v *values) notify(ctx context.Context, computed status.Computed) notified {
	app, p := v.app, v.pass
	if len(app.Spec.Notify) == 0 || app.DeletionTimestamp != nil {
		return notified{}
	} else if v.held.Level >= hold.NoStatus || v.pods.Err != nil || v.snap.Err != nil {
		return notified{unsaved: p.Memory.outbox}
	}
	in := outbox.Input{
		App: new(*app.AppService), Record: v.snap.Record, Transitions: v.rel.Transitions,
		History: slices.Concat(v.past.Write, v.snap.History.Stored), Pin: v.pin.Pin, Class: v.pin.class, Now: v.snap.Now,
	}
	if in.App.Status = *object.Convert[appv1.AppServiceStatus](computed.Status); v.recorded.Accepted() {
		in.Record = cmp.Or(v.rel.Record, in.Record)
	}
	for _, r := range []*record.Record{v.snap.Record, v.rel.PendingRecord, in.Record} {
		if r != nil {
			in.Failures = append(in.Failures, r.LastFailure)
		}
	}
	last := outbox.Read(object.Get[*corev1.ConfigMap](v.live, app.OutboxName()))
	if p.Memory.outbox != nil {
		last = p.Memory.outbox.Outbox
	}
	next, newsAt := outbox.Next(last, in)
	next = next.Without(p.Notifier.IsDone)
	result := notified{pending: next.Pending, requeueAt: newsAt}
	if saved := p.Applier.Apply(ctx, render.Outbox(app, next.Data())); !saved.Accepted() {
		result.unsaved = &unsavedOutbox{Outbox: next}
		if saved.First(object.Failed) != nil {
			result.unsaved.err = cmp.Or(saved.Failures()...)
		}
	}
	if len(next.Pending) > 0 || result.unsaved != nil || len(p.notifyWarnings(app)) > 0 {
		result.requeueAt = object.NextTime(v.snap.Now, newsAt, v.snap.Now.Add(notifyRecheck))
	}
	return result
}
