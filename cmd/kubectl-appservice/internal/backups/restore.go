package backups

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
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
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/resolve"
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
	var yes bool
	command := p.AppCommand(&cobra.Command{
		Use:   "restore NAME",
		Short: "Stop an app, run its restore task, and start it again",
		Long: "Stop an app, run its restore task, and start it again.\n" +
			"If the restore fails or is interrupted, the app stays stopped; run the command again to go on.",
		Example: "  kubectl appservice restore shop\n  kubectl appservice restore shop --yes",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		r := &restore{session: s, app: app}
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
				`To start it as it is: kubectl patch appservice %[2]s -n %[3]s --type merge -p '{"spec": {"stopped": null}}'`, err, app.Name, app.Namespace)
		}
		_, err := fmt.Fprintf(p.Out, "Restored %s, and started it again\n", app.Name)
		return err
	})
	command.Flags().BoolVarP(&yes, "yes", "y", false, "Do not ask first.")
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
	failure := awaitJob(ctx, r.session, job)
	if workload.JobEnd(job) == nil {
		return failure
	}
	return errors.Join(failure, r.onCurrentApp(ctx, func() error {
		switch {
		case r.isOvertaken():
			return nil
		case failure != nil:
			// Someone may have reset spec.stopped, and the Job no longer holds the app back.
			return r.stop(ctx)
		default:
			return r.start(ctx)
		}
	}))
}

// startJob returns the Job once it is free to run, which is when the app has no pods.
func (r *restore) startJob(ctx context.Context) (job *batchv1.Job, err error) {
	if job, err = r.job(ctx); err != nil || job != nil && !isSuspended(job) {
		return job, err
	}
	r.session.Terminal.Remark("Waiting for the pods of %s to stop", r.app.Name)
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	err = follow.Until(ctx, r.session, r.app.AppService, follow.Poll, func(ctx context.Context, _ client.Object) (bool, error) {
		if job, err = r.advance(ctx); apierrors.IsAlreadyExists(err) {
			// Another command has just made it.
			return false, nil
		}
		return err != nil || job != nil && !isSuspended(job), err
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for the pods to stop: %w", err)
	}
	return job, nil
}

// advance creates or resumes the Job if it is time to, and returns it if it exists.
func (r *restore) advance(ctx context.Context) (*batchv1.Job, error) {
	if err := r.reread(ctx); err != nil {
		return nil, err
	}
	idle, err := r.isIdle(ctx)
	if err != nil {
		return nil, err
	}
	job, err := r.job(ctx)
	switch {
	case err != nil:
		return nil, err
	case job != nil && idle && isSuspended(job):
		return job, r.session.Patch(ctx, job, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"suspend": false}}`)))
	case job != nil:
		return job, nil
	case r.isOvertaken():
		return nil, fmt.Errorf("another restore has begun, as Job %s", r.app.Annotations[appv1.AnnotationRestore])
	case !idle && r.app.Spec.Stopped:
		return nil, nil
	}
	if job, err = newTask(ctx, r.session, r.app, appv1.TaskRestore); err != nil {
		return nil, err
	}
	// If a GitOps tool has reset spec.stopped, a suspended Job has the operator stop the app all the same.
	job.Name, job.GenerateName, job.Spec.Suspend = r.jobName, "", new(!idle || !r.app.Spec.Stopped)
	return job, r.session.Create(ctx, job)
}

// isIdle reports whether no pod can write the app's data any more. Terminating pods,
// isolated pods and the pods of Jobs all count.
func (r *restore) isIdle(ctx context.Context) (bool, error) {
	children, err := r.session.PodOwners(ctx, r.app)
	if err != nil {
		return false, err
	}
	var labelled corev1.PodList
	if err := r.session.List(ctx, &labelled, client.InNamespace(r.app.Namespace), client.MatchingLabels{appv1.LabelName: r.app.Name}); err != nil {
		return false, err
	}
	pods := labelled.Items
	for _, w := range workload.All(children) {
		more, err := r.session.PodsBelow(ctx, w.Object)
		if err != nil || w.Wanted > 0 || w.Scheduled || w.ActiveJobs > 0 || !w.Observed {
			return false, err
		}
		pods = append(pods, more...)
	}
	return !slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodRunning || pod.Status.Phase == corev1.PodPending && pod.Spec.NodeName != ""
	}), nil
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
