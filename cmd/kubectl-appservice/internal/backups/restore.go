package backups

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	appv1ac "nebula.io/appservice-operator/applyconfig/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/follow"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/resolve"
	restores "nebula.io/appservice-operator/controllers/restore"
	"nebula.io/appservice-operator/controllers/workload"
)

const (
	// stopTimeout limits the wait for an app's pods to stop. A Job has its own deadline.
	stopTimeout = 10 * time.Minute
	// restoreManager does not begin with "kubectl", as Flux removes the fields of managers that do.
	restoreManager = "appservice-restore"
)

// onConflict allows many attempts, since the operator writes status often while an app stops.
var onConflict = wait.Backoff{Steps: 30, Duration: 50 * time.Millisecond, Jitter: 1}

func restoreCommand(p *connection.Plugin) *cobra.Command {
	var yes, abandon bool
	command := p.AppCommand(&cobra.Command{
		Use:   "restore NAME",
		Short: "Stop an app, run its restore task, and start it again",
		Long: "Stop an app, run its restore task, and start it again.\n" +
			"If the restore fails, the app and its backups stay down, whatever its spec says, until one succeeds or you abandon it.",
		Example: "  kubectl appservice restore shop\n  kubectl appservice restore shop --yes",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		r := &restore{session: s, app: app}
		if abandon {
			return r.abandon(ctx, p, yes)
		}
		if err := r.chooseJob(ctx); err != nil {
			return err
		}
		if !yes && !confirm(ctx, p, fmt.Sprintf("This stops %s/%s, overwrites its data from the backup, and starts it again.", app.Namespace, app.Name)) {
			return errors.New("not confirmed, so nothing was changed; --yes skips the question")
		}
		if err := r.begin(ctx); err != nil {
			return err
		}
		if err := r.run(ctx); err != nil {
			return fmt.Errorf("%w\n%s stays stopped. To go on or try again: kubectl appservice restore %[2]s -n %[3]s\n"+
				"To start it on its data as it is, add --abandon", err, app.Name, app.Namespace)
		}
		_, err := fmt.Fprintf(p.Out, "Restored %s, and started it again\n", app.Name)
		return err
	})
	command.Flags().BoolVarP(&yes, "yes", "y", false, "Do not ask first.")
	command.Flags().BoolVar(&abandon, "abandon", false, "Give up a restore that has failed or was interrupted, and start the app on its data as it is.")
	return command
}

func confirm(ctx context.Context, p *connection.Plugin, what string) bool {
	_, _ = fmt.Fprintf(p.ErrOut, "%s Go on? [y/N] ", what)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(p.In).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return false
	case word := <-answer:
		return word == "y" || word == "yes"
	}
}

// restore is one run of the command. The Job's name is written to the AppService before
// the Job is made, so commands that race or resume one another all use the same Job.
type restore struct {
	session *connection.Session
	app     resolve.App
	jobName string
}

// chooseJob checks that a restore can start, and names its Job: that of an unfinished
// restore if there is one, or else a new one.
func (r *restore) chooseJob(ctx context.Context) error {
	app := r.app
	switch {
	case app.Spec.Backup == nil || app.Spec.Backup.Restore == nil:
		return fmt.Errorf("%s has no spec.backup.restore; nothing was changed", app.Name)
	case app.Spec.Paused:
		return fmt.Errorf("%s is paused, so it could not be stopped; nothing was changed", app.Name)
	}
	fresh, err := newTask(ctx, r.session, app, appv1.TaskRestore)
	if err != nil {
		return err
	}
	if !isSuspended(fresh) {
		return errors.New("the operator is older than this plugin, so the restore could run beside the app's pods; upgrade it. Nothing was changed")
	}
	running, err := runningTask(ctx, r.session, app)
	switch {
	case err != nil:
		return err
	case running != nil && running.Labels[appv1.LabelTask] != appv1.TaskRestore:
		return fmt.Errorf("the %s Job %s is running; wait for it. Nothing was changed", running.Labels[appv1.LabelTask], running.Name)
	case running != nil:
		r.jobName = running.Name
		return nil
	}
	if r.jobName = app.Annotations[appv1.AnnotationRestore]; r.jobName != "" {
		if job, err := r.job(ctx); job == nil || r.isUnfinished(job) {
			return err
		}
	}
	r.jobName = fresh.GenerateName + rand.String(5)
	return nil
}

// isUnfinished reports whether an earlier command's Job still stands for this restore. One
// that succeeded does only if the app has been stopped ever since: whoever changes
// spec.stopped takes the field from our manager.
func (r *restore) isUnfinished(job *batchv1.Job) bool {
	end := workload.JobEnd(job)
	return end == nil || end.Type == batchv1.JobComplete && ownership.Owns(r.app, restoreManager, "spec", "stopped")
}

// begin stops the app and records the Job's name, unless the app has changed since the name was chosen.
func (r *restore) begin(ctx context.Context) error {
	return r.onCurrentApp(ctx, func() error {
		if err := r.chooseJob(ctx); err != nil {
			return err
		}
		return r.stop(ctx)
	})
}

func (r *restore) stop(ctx context.Context) error {
	config := appv1ac.AppService(r.app.Name, r.app.Namespace).WithUID(r.app.UID).WithResourceVersion(r.app.ResourceVersion).
		WithAnnotations(map[string]string{appv1.AnnotationRestore: r.jobName}).
		WithSpec(appv1ac.AppServiceSpec().WithStopped(true))
	return r.session.Apply(ctx, config, client.FieldOwner(restoreManager), client.ForceOwnership)
}

func (r *restore) start(ctx context.Context) error {
	patch := fmt.Appendf(nil, `{"metadata": {"resourceVersion": %q, "annotations": {%q: null}}, "spec": {"stopped": null}}`,
		r.app.ResourceVersion, appv1.AnnotationRestore)
	return r.session.Patch(ctx, r.app.AppService, client.RawPatch(types.MergePatchType, patch), client.FieldOwner(restoreManager))
}

func (r *restore) run(ctx context.Context) error {
	job, err := r.startJob(ctx)
	if err != nil {
		return err
	}
	r.session.Terminal.Remark("Waiting for Job %s", job.Name)
	if err := awaitJob(ctx, r.session, job); err != nil {
		return err
	}
	return r.onCurrentApp(ctx, func() error {
		if r.isOvertaken() {
			return nil
		}
		return r.start(ctx)
	})
}

// abandon lets the app start although no restore has succeeded. It names the one that has failed, and so not a later one.
func (r *restore) abandon(ctx context.Context, p *connection.Plugin, yes bool) error {
	app := r.app
	running, err := runningTask(ctx, r.session, app)
	if err != nil {
		return err
	} else if running != nil {
		return fmt.Errorf("job %s has not ended; wait for it, or delete it. Nothing was changed", running.Name)
	}
	failed, err := unsettledRestore(ctx, r.session, app)
	switch {
	case err != nil:
		return err
	case failed.UID == "" && app.Annotations[appv1.AnnotationRestore] == "":
		return fmt.Errorf("%s has no restore to abandon", app.Name)
	case !yes && !confirm(ctx, p, fmt.Sprintf("This starts %s/%s on data that may be half restored, and its backups will save that.", app.Namespace, app.Name)):
		return errors.New("not confirmed, so nothing was changed; --yes skips the question")
	}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: null, %q: %q}}, "spec": {"stopped": null}}`, appv1.AnnotationRestore, appv1.AnnotationAbandonRestore, failed.UID)
	if err := r.session.Patch(ctx, app.AppService, client.RawPatch(types.MergePatchType, patch), client.FieldOwner(restoreManager)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(p.Out, "Abandoned the restore. Follow the start with: kubectl appservice wait %s\n", app.Name)
	return err
}

// unsettledRestore returns the record of a restore that has begun and has not succeeded, or a zero one.
func unsettledRestore(ctx context.Context, s *connection.Session, app resolve.App) (restores.Record, error) {
	children, err := s.Children(ctx, app, kinds.Workloads("ConfigMap"))
	if err != nil {
		return restores.Record{}, err
	}
	jobs, err := s.Jobs(ctx, app.Name, client.HasLabels{appv1.LabelTask})
	return restores.Of(app, children, jobs, nil).Record, err
}

// startJob makes the Job unless it exists, and returns it once the operator has let it start.
func (r *restore) startJob(ctx context.Context) (*batchv1.Job, error) {
	job, err := r.job(ctx)
	if err == nil && job == nil {
		job, err = r.createJob(ctx)
	}
	if err != nil || !isSuspended(job) {
		return job, err
	}
	r.session.Terminal.Remark("Waiting for the pods of %s to stop", r.app.Name)
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	err = follow.Until(ctx, r.session, job, follow.Poll, func(ctx context.Context, _ client.Object) (bool, error) {
		err := r.session.Get(ctx, client.ObjectKeyFromObject(job), job)
		return apierrors.IsNotFound(err) || err == nil && !isSuspended(job), err
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for the pods to stop: %w; see: kubectl appservice status %s", err, r.app.Name)
	}
	return job, nil
}

func (r *restore) createJob(ctx context.Context) (*batchv1.Job, error) {
	if err := r.reread(ctx); err != nil {
		return nil, err
	}
	if r.isOvertaken() {
		return nil, fmt.Errorf("another restore has begun, as Job %s", r.app.Annotations[appv1.AnnotationRestore])
	}
	job, err := newTask(ctx, r.session, r.app, appv1.TaskRestore)
	if err != nil {
		return nil, err
	}
	job.Name, job.GenerateName = r.jobName, ""
	// Another command may have just made it.
	return job, client.IgnoreAlreadyExists(r.session.Create(ctx, job))
}

// isOvertaken reports whether a later restore has begun.
func (r *restore) isOvertaken() bool {
	name := r.app.Annotations[appv1.AnnotationRestore]
	return name != "" && name != r.jobName
}

// job returns the restore's Job, or nil if it does not exist.
func (r *restore) job(ctx context.Context) (*batchv1.Job, error) {
	job := &batchv1.Job{}
	if err := r.session.Get(ctx, client.ObjectKey{Namespace: r.app.Namespace, Name: r.jobName}, job); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return job, nil
}

func isSuspended(job *batchv1.Job) bool { return ptr.Deref(job.Spec.Suspend, false) }

// onCurrentApp reads the app and calls write, again for as long as that meets a conflict.
func (r *restore) onCurrentApp(ctx context.Context, write func() error) error {
	return retry.RetryOnConflict(onConflict, func() error {
		if err := r.reread(ctx); err != nil {
			return err
		}
		return write()
	})
}

func (r *restore) reread(ctx context.Context) error {
	app, err := r.session.App(ctx, r.app.Name)
	if err == nil {
		r.app = app
	}
	return err
}
