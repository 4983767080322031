package releases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/files"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/resolve"
)

// The exit codes of `wait`.
const (
	errReleaseFailed connection.ExitError = 1
	errTimedOut      connection.ExitError = 2
	errNeedsPerson   connection.ExitError = 3
)

type waitOptions struct {
	timeout  time.Duration
	failFast bool
	tail     int64
}

const waitHelp = `Follow the current spec of each app, or the rollout of a class, and print each stage as it passes.
It exits with 0 once all are Ready, 1 as soon as one has failed for good, 2 on --timeout, and 3 when
one waits for a person: it needs promoting, is paused or stopped, or is frozen past the timeout. If
one app times out and another waits for a person, it exits with 2.

It is safe to run straight after a change. It ignores any status that is older than the spec, the
last command such as retry, or the data of the app's ConfigMaps and Secrets, which it reads and
hashes. It keeps waiting if a watch is dropped or the API server is down.

A crash loop or a failed pull is waited out until the progress deadline, unless you give
--fail-fast. ConfigMissing, APIMissing, ClassMissing and FieldConflict can end with no change to the
app, so they are waited out too.

On a failure it prints the log of the pod that the cause names. That is read while the pod exists,
so you get it even if a rollback then deletes the pod, but not if the pod was gone before the wait.
If a release has failed and no pod serves, "Cause" gives the pods' fault and "Also" the release's.`

func waitCommand(p *connection.Plugin) *cobra.Command {
	var o waitOptions
	var input files.Flags
	var selector string
	command := &cobra.Command{
		Use:     "wait (NAME | appserviceclass/NAME)... | -f FILE | -k DIR | -l SELECTOR",
		Short:   "Follow a release to its end, and exit with how it went",
		Long:    waitHelp,
		Example: "  kubectl apply -f shop.yaml && kubectl appservice wait -f shop.yaml\n  kubectl appservice wait shop db --timeout 5m --fail-fast",
		ValidArgsFunction: func(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
			return p.CompleteApp(command, nil, prefix)
		},
		RunE: func(command *cobra.Command, args []string) error {
			if o.timeout < 0 || o.tail < 0 {
				return errors.New("--timeout and --tail cannot be negative")
			}
			s, err := p.Connect()
			if err != nil {
				return err
			}
			apps, classes, err := choose(command.Context(), p, s, args, input, selector)
			if err != nil {
				return err
			}
			return await(command.Context(), p, s, o, apps, classes)
		},
	}
	command.Flags().DurationVar(&o.timeout, "timeout", 30*time.Minute, "Give up after this long, with exit code 2; 0 means never.")
	command.Flags().BoolVar(&o.failFast, "fail-fast", false, "Also give up on a crash loop, or an image that cannot be pulled.")
	command.Flags().Int64Var(&o.tail, "tail", 20, "Lines to print from the failing container's log; 0 reads no log.")
	input.AddFlags(command)
	command.Flags().StringVarP(&selector, "selector", "l", "", "Wait for the AppServices that have these labels.")
	return command
}

// choose returns the apps to wait for, and the names of the classes.
func choose(ctx context.Context, p *connection.Plugin, s *connection.Session, args []string, input files.Flags, selector string) (apps []*appv1.AppService, classes []string, err error) {
	var keys []client.ObjectKey
	switch byName, byFile, byLabel := len(args) > 0, input.Given(), selector != ""; {
	case byLabel && !byName && !byFile:
		if apps, err = s.ListApps(ctx, selector); err == nil && len(apps) == 0 {
			err = fmt.Errorf("no AppService in namespace %s matches %s", s.Namespace, selector)
		}
		return apps, nil, err
	case byFile && !byName && !byLabel:
		written, err := files.Read(ctx, p, input, func(manifest.Object) bool { return true })
		if err == nil && len(written.Apps)+len(written.Classes) == 0 {
			err = errors.New("the input has no AppService and no class")
		}
		if err != nil {
			return nil, nil, err
		}
		for _, file := range written.Apps {
			keys = append(keys, client.ObjectKey{Namespace: cmp.Or(file.App.Namespace, s.Namespace), Name: file.App.Name})
		}
		for _, file := range written.Classes {
			classes = append(classes, file.Class.Name)
		}
	case byName && !byFile && !byLabel:
		classes, args = connection.ClassNames(args)
		names, err := connection.AppNames(args)
		if err != nil {
			return nil, nil, err
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			keys = append(keys, client.ObjectKey{Namespace: s.Namespace, Name: name})
		}
	default:
		return nil, nil, errors.New("give the AppServices in one way: by name, with -f or with -l")
	}
	for _, key := range keys {
		app, err := s.In(key.Namespace).StoredApp(ctx, key.Name)
		if err != nil {
			return nil, nil, err
		}
		apps = append(apps, app)
	}
	return apps, classes, nil
}

// waiter is what the followers of one command share.
type waiter struct {
	*connection.Plugin
	options waitOptions
	began   time.Time
	output  *sync.Mutex
}

func (w waiter) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if w.options.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, w.options.timeout)
}

// outlasts reports whether the wait will go on after a freeze has ended. That is nil if it has.
func (w waiter) outlasts(freeze *resolve.Freeze) bool {
	return freeze == nil || freeze.Fault == nil && (w.options.timeout == 0 || freeze.Until.Before(w.began.Add(w.options.timeout)))
}

func (w waiter) print(text string) {
	w.output.Lock()
	defer w.output.Unlock()
	_, _ = fmt.Fprint(w.Out, text)
}

// await follows apps and classes side by side. The first failure ends it; a timeout or a wait for a person does not.
func await(ctx context.Context, p *connection.Plugin, s *connection.Session, o waitOptions, apps []*appv1.AppService, classes []string) error {
	group, shared := errgroup.WithContext(ctx)
	w := waiter{Plugin: p, options: o, began: time.Now(), output: &sync.Mutex{}}
	var followers []func(context.Context) (connection.ExitError, error)
	for _, app := range apps {
		followers = append(followers, (&follower{waiter: w, session: s.In(app.Namespace), first: app, app: app}).run)
	}
	for _, name := range classes {
		followers = append(followers, (&classFollower{waiter: w, session: s, name: name}).run)
	}
	codes := make([]connection.ExitError, len(followers))
	for i, run := range followers {
		group.Go(func() (err error) {
			if codes[i], err = run(shared); err == nil && codes[i] == errReleaseFailed {
				return errReleaseFailed
			}
			return err
		})
	}
	switch err := group.Wait(); {
	case ctx.Err() != nil:
		p.Remark("Stopped waiting; the operator goes on.")
		return connection.ErrInterrupted
	case err != nil:
		return err
	case slices.Contains(codes, errTimedOut):
		return errTimedOut
	case slices.Contains(codes, errNeedsPerson):
		return errNeedsPerson
	}
	return nil
}
