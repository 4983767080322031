package releases

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/follow"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// seenTimeout is how long the operator may take to see a change. It can wait 10 s for config to be quiet.
const seenTimeout = 15 * time.Second

const rollbackHelp = `Run an earlier good revision in place of the spec's, with no hook and no canary. The spec is not
changed. The rollback holds until the spec asks for other code, or until you retry. Meanwhile the
app is not Ready, and wait exits with 1.

By default it takes the newest good revision that pods have run, and whose pod templates differ from
the spec's. It asks for --to if the last change was to a ConfigMap or a Secret, or if an earlier
revision already serves because a release has failed, is under way or was rolled back.

It changes nothing if the revision is unknown, is not good, has the spec's own pod templates, or
needs a ConfigMap or a Secret that is gone.`

func rollbackCommand(p *connection.Plugin) *cobra.Command {
	var to string
	var waitForPods bool
	var timeout time.Duration
	command := p.AppCommand(&cobra.Command{
		Use:     "rollback NAME [--to REVISION]",
		Short:   "Run an earlier good revision in place of the spec's, with no hook and no canary",
		Long:    rollbackHelp,
		Example: "  kubectl appservice rollback shop\n  kubectl appservice rollback shop --to 5d41402abc",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		entry, err := askForRollback(ctx, s, app, to)
		if err != nil {
			return err
		}
		outcome := "Asked to roll %s back to revision %s.\n"
		if waitForPods {
			p.Remark("Rolling %s back to revision %s", app.Name, describeEntry(*entry))
			if err := awaitRollback(ctx, p, s, app, entry.Revision, timeout); err != nil {
				return err
			}
			outcome = "%s runs revision %s.\n"
		}
		_, err = fmt.Fprintf(p.Out, outcome+"The spec is unchanged. To go forward, apply a new spec, or: kubectl appservice retry %[1]s\n",
			app.Name, terminal.Plain(describeEntry(*entry)))
		return err
	})
	command.Flags().StringVar(&to, "to", "", "The revision, as the history shows it; by default the last good one before the spec's.")
	command.Flags().BoolVar(&waitForPods, "wait", true, "Wait until the revision's pods are rolled out.")
	command.Flags().DurationVar(&timeout, "timeout", 10*time.Minute, "Stop waiting after this long, with exit code 2.")
	return command
}

func askForRollback(ctx context.Context, s *connection.Session, app resolve.App, to string) (*history.Entry, error) {
	if app.Spec.Paused {
		return nil, fmt.Errorf("%s is paused, so it would not roll back; nothing was changed", app.Name)
	}
	app, err := onceSeen(ctx, s, app)
	if err != nil {
		return nil, err
	}
	h, err := readPast(ctx, s, app)
	if err != nil {
		return nil, err
	}
	entry, err := h.defaultTarget()
	if to != "" {
		entry, err = h.find(to)
	} else if h.serving == h.spec {
		err = cmp.Or(h.configChangedLast(ctx, s), err)
	}
	if err != nil {
		return nil, fmt.Errorf("%w. Nothing was changed", err)
	}
	command := h.spec + "/" + entry.Revision
	if h.record != nil {
		command = h.record.Name() + "/" + entry.Revision
	}
	// The operator considers each value once, so one that it has refused must first be taken back.
	if h.record != nil && h.record.Seen.Rollback == command && !h.record.IsRolledBackByHand() {
		if err := annotate(ctx, s, app.AppService, appv1.AnnotationRollback, ""); err != nil {
			return nil, err
		}
		return askForRollback(ctx, s, app, entry.Revision)
	}
	// What would the operator say to it?
	asked := app
	asked.AppService = app.DeepCopy()
	metav1.SetMetaDataAnnotation(&asked.ObjectMeta, appv1.AnnotationRollback, command)
	_, next, err := preview.Next(ctx, s, asked, nil)
	if err != nil {
		return nil, err
	}
	for _, t := range next.Transitions {
		if t.Reason == appv1.EventRollbackRefused {
			return nil, fmt.Errorf("%s. Nothing was changed. The good revisions are: %s", t.Message, terminal.ListOf(h.candidates(), describeEntry))
		}
	}
	return entry, annotate(ctx, s, app.AppService, appv1.AnnotationRollback, command)
}

// onceSeen returns the app once its status describes its spec and its commands.
func onceSeen(ctx context.Context, s *connection.Session, app resolve.App) (latest resolve.App, err error) {
	limited, cancel := context.WithTimeout(ctx, seenTimeout)
	defer cancel()
	err = follow.Until(limited, s, app.AppService, time.Second, func(ctx context.Context, _ client.Object) (bool, error) {
		latest, err = s.App(ctx, app.Name)
		return err == nil && currentReady(latest.AppService) != nil, err
	})
	if err != nil && limited.Err() != nil {
		err = fmt.Errorf("the operator has not seen the last change of %s; check that it runs. Nothing was changed", app.Name)
	}
	return latest, err
}

// candidates returns the revisions that a rollback can bring back, newest first.
func (h *past) candidates() []history.Entry {
	spec := revision.Revision{ID: h.spec, Code: revision.CodeOf(h.app.AppService)}
	return slices.DeleteFunc(slices.Clone(h.entries), func(entry history.Entry) bool { return release.CanRollBack(h.Log, entry, spec) != nil })
}

// defaultTarget returns the newest candidate with other code than the one that serves.
func (h *past) defaultTarget() (*history.Entry, error) {
	name := h.app.Name
	others := slices.DeleteFunc(h.candidates(), func(entry history.Entry) bool { return h.SameCode(entry.Revision, h.serving) })
	// What a freeze holds has not begun, so it is the serving revision that the user means to undo.
	isFrozen := h.app.Freeze != nil && h.record != nil && h.record.Stage == record.Waiting
	if h.record != nil && h.serving != "" && h.serving != h.spec && !isFrozen {
		state := fmt.Sprintf("the release of %s is under way, and `kubectl appservice abort %[1]s` ends it", name)
		if h.record.IsRolledBackByHand() {
			state = name + " is already rolled back"
		} else if h.record.Stage == record.Failed {
			state = "the last release of " + name + " has failed"
		}
		return nil, fmt.Errorf("%s; the good revision %s already serves. To go further back, give --to one of: %s", state, h.serving, terminal.ListOf(others, describeEntry))
	}
	switch i := slices.IndexFunc(others, history.Entry.Proven); {
	case len(others) == 0:
		return nil, fmt.Errorf("%s has no earlier good revision with other code; see: kubectl appservice history %[1]s", name)
	case i > 0 && slices.ContainsFunc(others[:i], func(entry history.Entry) bool { return entry.Outcome == "" }):
		return nil, fmt.Errorf("it is not known whether the revision before this one of %s has run. Choose with --to: %s", name, terminal.ListOf(others, describeEntry))
	case i < 0:
		return nil, fmt.Errorf("%s has no earlier revision that is known to have run. If you know of one, give it as --to: %s", name, terminal.ListOf(others, describeEntry))
	default:
		return &others[i], nil
	}
}

// configChangedLast returns an error if the pods were last replaced for the data of a ConfigMap or a Secret. An earlier image would get that too.
func (h *past) configChangedLast(ctx context.Context, s *connection.Session) error {
	in, _, err := preview.Next(ctx, s, h.app, nil)
	i := slices.IndexFunc(h.entries, func(e history.Entry) bool { return e.Revision == h.serving })
	if err != nil || i < 0 {
		return err
	}
	since := h.entries[i].Started
	if i+1 < len(h.entries) && h.SameCode(h.entries[i+1].Revision, h.serving) {
		since = h.entries[i+1].Started
	} else if r := h.record; r == nil || r.SkipGates || in.Want.IDWith(r.Config.Target) == r.Target.ID {
		return nil
	}
	var changed []string
	var last time.Time
	for _, ref := range revision.AppRefs(h.app).Sorted() {
		// One that the user may not read counts as changed, for want of another.
		switch at := lastWritten(ctx, s, h.app.Namespace, ref); {
		case at.Before(since.Truncate(time.Second)) && !at.IsZero():
		case at.After(last):
			changed, last = []string{ref.String()}, at
		case at.Equal(last):
			changed = append(changed, ref.String())
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return fmt.Errorf("the last change of %s was to the data of %s, which a rollback does not bring back: put that right. To run an earlier image all the same, give --to one of: %s",
		h.app.Name, strings.Join(changed, " or "), terminal.ListOf(h.candidates(), describeEntry))
}

func lastWritten(ctx context.Context, s *connection.Session, namespace string, ref object.Ref) (last time.Time) {
	config := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: ref.Kind}}
	if s.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, config) != nil {
		return last
	}
	for _, entry := range config.ManagedFields {
		if entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}
func awaitRollback(ctx context.Context, p *connection.Plugin, s *connection.Session, app resolve.App, to string, timeout time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var shown string
	err := follow.Until(limited, s, app.AppService, follow.Poll, func(ctx context.Context, _ client.Object) (bool, error) {
		waiting, err := rollbackWaitsFor(ctx, s, app.Name, to)
		if err == nil && waiting != "" && waiting != shown {
			shown = waiting
			p.Remark("Waiting for %s", terminal.Plain(waiting))
		}
		return err == nil && waiting == "", err
	})
	switch {
	case ctx.Err() != nil:
		p.Remark("Stopped waiting; the rollback goes on.")
		return connection.ErrInterrupted
	case err != nil && limited.Err() != nil:
		p.Remark("The rollback goes on, but has not finished after %s; see: kubectl appservice status %s", timeout, app.Name)
		return errTimedOut
	}
	return err
}

// rollbackWaitsFor says what has yet to happen, or returns "" once only the revision's pods run.
func rollbackWaitsFor(ctx context.Context, s *connection.Session, name, to string) (string, error) {
	app, err := s.App(ctx, name)
	if err != nil || currentReady(app.AppService) == nil {
		return "the operator", err
	}
	children, err := s.Children(ctx, app, kinds.Workloads("ConfigMap"))
	if err != nil {
		return "", err
	}
	if r, _ := record.Read(app, children); !r.IsRolledBackByHand() || r.Good == nil || r.Good.ID != to {
		return "", connection.FinalError{Err: fmt.Errorf("the operator refused the rollback, or a later change has ended it; see: kubectl events --for appservice/%s", name)}
	}
	for _, w := range workload.All(children) {
		if w.IsCanary() {
			return "the canary to end", nil
		}
		if w.Revision() != to || !w.RolledOut && w.Partition == 0 {
			pods, err := s.PodsOf(ctx, w.Object)
			return fmt.Sprintf("%s: %d of %d pods are updated", w.Ref, w.Updated, w.Wanted) + describeFault(pods), err
		}
	}
	return "", nil
}

// describeFault returns a sentence on what is wrong with the newest pod, if anything is.
func describeFault(pods []corev1.Pod) string {
	if len(pods) == 0 {
		return ""
	}
	if cause := diagnose.Pod(new(slices.MaxFunc(pods, connection.OldestFirst))); cause != nil && cause.Phase == appv1.PhaseDegraded {
		return ". " + cause.Message
	}
	return ""
}
