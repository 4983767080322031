package releases

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/follow"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/inspect"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/status"
)

const (
	// lookEvery is how often the app and its pods are read afresh, so that a dropped watch loses nothing.
	lookEvery = 5 * time.Second
	// lookTimeout gives up on a connection that has died in silence.
	lookTimeout = 30 * time.Second
	// stallGrace is how long a stall must last in order to count as a failure.
	stallGrace = 5 * time.Second
)

// follower waits for one app.
type follower struct {
	waiter
	session *connection.Session

	// first is the app as it was when the wait began, and app as it was last read, with its class's defaults.
	first, app *appv1.AppService
	shown      string
	verdict    verdict
	// nextLook is when to read afresh, unless the verdict or the phase changes first.
	nextLook, stalledSince time.Time
	culprit                *culprit
}

func (f *follower) run(ctx context.Context) (code connection.ExitError, err error) {
	limited, cancel := f.withTimeout(ctx)
	defer cancel()
	err = follow.Until(limited, f.session, f.first, follow.Poll, func(ctx context.Context, changed client.Object) (done bool, err error) {
		if f.isNews(changed) || !time.Now().Before(f.nextLook) {
			code, done, err = f.look(ctx)
		}
		return done, err
	})
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		f.conclude(terminal.Yellow, fmt.Sprintf("is not ready after %s", f.options.timeout))
		return errTimedOut, nil
	}
	return code, err
}

// isNews prints the stage of a version of the app, and reports whether its verdict or its phase has changed.
func (f *follower) isNews(changed client.Object) bool {
	app, isApp := changed.(*appv1.AppService)
	if !isApp {
		return false
	}
	// Only its status is news, as its spec lacks the class's defaults.
	app.Spec = f.app.Spec
	verdict := judge(app, f.options.failFast)
	if verdict == underWay {
		f.showStage(app)
	}
	return verdict != f.verdict || app.Status.Phase != f.app.Status.Phase
}

// look reads the app, and concludes if it can.
func (f *follower) look(ctx context.Context) (code connection.ExitError, done bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	f.nextLook = time.Now().Add(follow.Poll)
	app, err := f.session.StoredApp(ctx, f.first.Name)
	if err != nil {
		return 0, false, err
	}
	if f.app = app; f.isSuperseded() {
		f.print(fmt.Sprintf("%s was given another pod template meanwhile, in generation %d, so generation %d will not be released\n",
			app.Name, app.Generation, f.first.Generation))
		return errReleaseFailed, true, nil
	}
	resolved, err := f.session.Resolved(ctx, app)
	if err != nil {
		return 0, false, err
	}
	verdict := judge(resolved.AppService, f.options.failFast)
	if f.app, f.verdict = resolved.AppService, verdict; verdict != stalled && verdict != frozen {
		f.stalledSince = time.Time{}
	} else if f.stalledSince.IsZero() {
		f.stalledSince = time.Now()
	}
	if verdict != succeeded {
		f.noteCulprit(ctx)
	}
	if verdict == underWay || time.Since(f.stalledSince) < stallGrace || verdict == frozen && f.outlasts(resolved.Freeze) {
		f.showStage(app)
		f.nextLook = time.Now().Add(lookEvery)
		return 0, false, nil
	}
	if lag, err := f.lag(ctx, resolved); err != nil || lag != "" {
		f.progress(lag)
		return 0, false, err
	}
	switch verdict {
	case succeeded:
		summary := fmt.Sprint("Ready ", app.Status.ReplicaSummary, " ", app.Status.CurrentImage, " ", app.Status.URL)
		if ready := currentReady(app); ready.Reason != appv1.ReasonRolledOut {
			f.showStage(app)
		}
		f.progress(f.Colourize(terminal.Green, "Done") + ": " + strings.Join(strings.Fields(summary), " "))
		return 0, true, nil
	case frozen:
		f.conclude(terminal.Yellow, "is frozen")
		return errNeedsPerson, true, nil
	case needsPerson:
		f.conclude(terminal.Yellow, "waits for a person")
		return errNeedsPerson, true, nil
	default:
		f.conclude(terminal.Red, "has failed")
		return errReleaseFailed, true, nil
	}
}

// isSuperseded tells new code from an edit, such as of replicas, after which the same release goes on.
func (f *follower) isSuperseded() bool {
	return (f.app.UID != f.first.UID || f.app.Generation != f.first.Generation) && revision.OwnCodeOf(f.app) != revision.OwnCodeOf(f.first)
}

// lag says what the app's status does not describe yet, or returns "". A change of config moves no
// generation, so the data is hashed here and compared with what the operator last wrote on the workloads.
func (f *follower) lag(ctx context.Context, app resolve.App) (string, error) {
	refs, ready := revision.AppRefs(app), currentReady(app.AppService)
	if ready == nil || app.DeletionTimestamp != nil || app.Spec.Paused || app.Spec.Stopped || !ptr.Deref(app.Spec.RestartOnConfigChange, true) ||
		len(refs) == 0 || isRefusal(ready.Reason) {
		return "", nil
	}
	const lagging = "Waiting for the operator to act on a change of config"
	o, err := preview.Observe(ctx, f.session, app.AppService, kinds.Workloads("ConfigMap"))
	if err != nil {
		return "", err
	}
	snap := snapshot.New(app, o.Children, o.Now)
	in := o.Gather(ctx, snapshot.Reads{Config: refs, ConfigNamespace: snap.Preserved.ConfigNamespace})
	if len(in.Problems) > 0 {
		return "", in.Problems[0]
	}
	for _, process := range app.Processes {
		own, w := revision.ProcessRefs(app, process), snap.Workload(process.Workload)
		switch hash := in.Config.Hash(app, own); {
		case w == nil:
		case hash != "" && hash != w.Preserved(time.Now()).ConfigHash, !w.Observed && w.TemplateRefusal == "",
			ready.Reason == appv1.ReasonRolledOut && (len(in.Config.Missing(own)) > 0 || !w.RolledOut):
			return lagging, nil
		}
	}
	// A pass writes the record before the workloads, and status after them.
	if r, shown := snap.Record, app.Status.Release; r != nil && shown != nil && (r.Name() != shown.Revision || r.Stage.Traits().Shown != shown.Stage) {
		return lagging, nil
	}
	latest, err := f.session.App(ctx, app.Name)
	if err == nil && judge(latest.AppService, f.options.failFast) != f.verdict {
		return lagging, nil
	}
	return "", err
}

// isRefusal reports whether a reason says that the operator cannot write the children.
func isRefusal(reason string) bool {
	return reason == appv1.ReasonInvalidSpec || reason == appv1.ReasonChildRejected || reason == appv1.ReasonNameTaken || reason == appv1.ReasonRecordUnreadable
}

func (f *follower) showStage(app *appv1.AppService) {
	if ready := currentReady(app); ready != nil {
		f.progress(ready.Reason + ": " + terminal.Plain(ready.Message))
	} else {
		f.progress("Waiting for the operator to see the change")
	}
}

func (f *follower) progress(text string) {
	if text != "" && text != f.shown {
		f.shown = text
		f.print(fmt.Sprintf("%5s %s: %s\n", time.Since(f.began).Round(time.Second), f.app.Name, text))
	}
}

// conclude says why the app is not ready.
func (f *follower) conclude(colour int, outcome string) {
	var text strings.Builder
	fmt.Fprintf(&text, "%5s %s %s\n", time.Since(f.began).Round(time.Second), f.app.Name, f.Colourize(colour, outcome))
	switch ready := currentReady(f.app); {
	case f.app.DeletionTimestamp != nil:
		text.WriteString("Cause: it is being deleted\n")
	case ready == nil || f.app.Status.Phase == appv1.PhaseReady:
		text.WriteString("Cause: the operator has not acted on the last change\nNext:  check that it runs and watches this namespace\n")
	default:
		fmt.Fprintf(&text, "Cause: %s: %s\n", ready.Reason, terminal.Plain(ready.Message))
		if f.culprit.explains(ready) {
			text.WriteString(f.culprit.String())
		}
		if next := status.NextStep(f.app, ready); next != "" {
			fmt.Fprintf(&text, "Next:  %s\n", next)
		}
		if inspect.HidesFailedRelease(f.app, ready) {
			fmt.Fprintf(&text, "Also:  release %s has failed; see: kubectl appservice history %s\n", f.app.Status.Release.Revision, f.app.Name)
		}
	}
	f.print(text.String())
}
