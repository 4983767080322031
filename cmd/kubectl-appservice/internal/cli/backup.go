package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/workload"
)

const (
	pollEvery = 500 * time.Millisecond
	// stopTimeout is for the operator and the pods; a Job has a time limit of its own.
	stopTimeout = 10 * time.Minute
)

func (p *plugin) backupCommand() *cobra.Command {
	var waitForIt, force bool
	command := p.onApp(&cobra.Command{
		Use: "backup NAME", Short: "Run an app's backup now", Example: "  kubectl appservice backup shop",
	}, func(ctx context.Context, s *session, app *appv1.AppService) error {
		if app.Spec.Backup == nil || app.Spec.Backup.Save == nil {
			return fmt.Errorf("%s has no spec.backup.save", app.Name)
		}
		if app.Spec.Stopped && !force {
			return fmt.Errorf("%s is stopped, perhaps in the middle of a restore; --force saves its data all the same", app.Name)
		}
		running, err := s.runningTask(ctx, app)
		if err != nil {
			return err
		}
		if running != nil {
			return fmt.Errorf("job %s is still running; wait for it", running.Name)
		}
		job, err := s.startTask(ctx, app, appv1.TaskBackup)
		if err != nil {
			return err
		}
		if p.remark("Started Job %s", job.Name); !waitForIt {
			return nil
		}
		if err := s.awaitJob(ctx, job); err != nil {
			return err
		}
		_, err = fmt.Fprintf(p.Out, "Backed up %s\n", app.Name)
		return err
	})
	command.Flags().BoolVar(&force, "force", false, "Back up a stopped app too.")
	command.Flags().BoolVar(&waitForIt, "wait", true, "Wait for the backup to end.")
	return command
}

func (p *plugin) restoreCommand() *cobra.Command {
	var yes bool
	command := p.onApp(&cobra.Command{
		Use:   "restore NAME",
		Short: "Stop an app, run its restore task, and start it again",
		Long: "Stop an app, run its restore task, and start it again.\n" +
			"If the restore fails or is interrupted, the app stays stopped; run the command again to go on.",
		Example: "  kubectl appservice restore shop\n  kubectl appservice restore shop --yes",
	}, func(ctx context.Context, s *session, app *appv1.AppService) error {
		running, err := s.mayRestore(ctx, app)
		if err != nil {
			return err
		}
		if !yes && !p.confirm(ctx, fmt.Sprintf("This stops %s/%s, overwrites its data from the backup, and starts it again.", app.Namespace, app.Name)) {
			return errors.New("not confirmed, so nothing was changed; --yes skips the question")
		}
		if err := s.setStopped(ctx, app, "true"); err != nil {
			return err
		}
		if err := p.restoreStopped(ctx, s, app, running); err != nil {
			return fmt.Errorf("%w\n%s stays stopped. To go on or try again: kubectl appservice restore %[2]s -n %[3]s\n"+
				`To start it as it is: kubectl patch appservice %[2]s -n %[3]s --type merge -p '{"spec": {"stopped": null}}'`, err, app.Name, app.Namespace)
		}
		_, err = fmt.Fprintf(p.Out, "Restored %s, and started it again\n", app.Name)
		return err
	})
	command.Flags().BoolVarP(&yes, "yes", "y", false, "Do not ask first.")
	return command
}

// mayRestore returns the restore Job that an interrupted run left, if any.
func (s *session) mayRestore(ctx context.Context, app *appv1.AppService) (*batchv1.Job, error) {
	switch {
	case app.Spec.Backup == nil || app.Spec.Backup.Restore == nil:
		return nil, fmt.Errorf("%s has no spec.backup.restore; nothing was changed", app.Name)
	case app.Spec.Paused:
		return nil, fmt.Errorf("%s is paused, so it could not be stopped; nothing was changed", app.Name)
	}
	if _, err := s.taskTemplate(ctx, app, appv1.TaskRestore); err != nil {
		return nil, err
	}
	running, err := s.runningTask(ctx, app)
	if running != nil && running.Labels[appv1.LabelTask] != appv1.TaskRestore {
		return nil, fmt.Errorf("the %s Job %s is running; wait for it. Nothing was changed", running.Labels[appv1.LabelTask], running.Name)
	}
	return running, err
}

func (p *plugin) confirm(ctx context.Context, what string) bool {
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

func (p *plugin) restoreStopped(ctx context.Context, s *session, app *appv1.AppService, job *batchv1.Job) (err error) {
	if job == nil {
		p.remark("Waiting for the pods of %s to stop", app.Name)
		err = wait.PollUntilContextTimeout(ctx, pollEvery, stopTimeout, true, func(ctx context.Context) (bool, error) { return s.isIdle(ctx, app) })
		if err != nil {
			return fmt.Errorf("waiting for the pods to stop: %w", err)
		}
		if job, err = s.startTask(ctx, app, appv1.TaskRestore); err != nil {
			return err
		}
	}
	p.remark("Waiting for Job %s", job.Name)
	if err := s.awaitJob(ctx, job); err != nil {
		return err
	}
	return s.setStopped(ctx, app, "null")
}

// isIdle reports whether nothing of the app can write its data any more: no pod,
// not even one that is ending or isolated, and no task.
func (s *session) isIdle(ctx context.Context, app *appv1.AppService) (bool, error) {
	var deployments appsv1.DeploymentList
	var aside corev1.PodList
	own := []client.ListOption{client.InNamespace(app.Namespace), client.MatchingLabels{appv1.LabelName: app.Name}}
	if err := errors.Join(s.List(ctx, &deployments, own...), s.List(ctx, &aside, own...)); err != nil {
		return false, err
	}
	pods := aside.Items
	for _, deployment := range deployments.Items {
		more, err := s.podsOf(ctx, &deployment)
		if err != nil || workload.Wanted(&deployment) > 0 || !workload.Observed(&deployment) {
			return false, err
		}
		pods = append(pods, more...)
	}
	return !slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodRunning || pod.Status.Phase == corev1.PodPending && pod.Spec.NodeName != ""
	}), nil
}

func (s *session) setStopped(ctx context.Context, app *appv1.AppService, value string) error {
	return s.Patch(ctx, app, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"stopped": `+value+`}}`)))
}

func (s *session) runningTask(ctx context.Context, app *appv1.AppService) (*batchv1.Job, error) {
	var jobs batchv1.JobList
	err := s.List(ctx, &jobs, client.InNamespace(app.Namespace), client.MatchingLabels{appv1.LabelName: app.Name})
	if i := slices.IndexFunc(jobs.Items, func(job batchv1.Job) bool { return workload.JobEnd(&job) == nil }); i >= 0 {
		return &jobs.Items[i], err
	}
	return nil, err
}

func (s *session) taskTemplate(ctx context.Context, app *appv1.AppService, task string) (*batchv1.CronJob, error) {
	cronJob := &batchv1.CronJob{}
	err := s.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: app.CronJobName(task)}, cronJob)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if cronJob.Labels[appv1.LabelName] != app.Name {
		return nil, fmt.Errorf("the operator has not made the %s CronJob; see: kubectl appservice status %s", task, app.Name)
	}
	return cronJob, nil
}

// startTask does what `kubectl create job --from` does, so the CronJob cleans up after it.
func (s *session) startTask(ctx context.Context, app *appv1.AppService, task string) (*batchv1.Job, error) {
	cronJob, err := s.taskTemplate(ctx, app, task)
	if err != nil {
		return nil, err
	}
	job := &batchv1.Job{ObjectMeta: cronJob.Spec.JobTemplate.ObjectMeta, Spec: cronJob.Spec.JobTemplate.Spec}
	job.Namespace, job.GenerateName = app.Namespace, cronJob.Name+"-now-"
	metav1.SetMetaDataAnnotation(&job.ObjectMeta, "cronjob.kubernetes.io/instantiate", "manual")
	job.OwnerReferences = []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "CronJob", Name: cronJob.Name, UID: cronJob.UID, Controller: new(true)}}
	return job, s.Create(ctx, job)
}

func (s *session) awaitJob(ctx context.Context, job *batchv1.Job) error {
	err := wait.PollUntilContextCancel(ctx, pollEvery, true, func(ctx context.Context) (bool, error) {
		err := s.Get(ctx, client.ObjectKeyFromObject(job), job)
		return workload.JobEnd(job) != nil, err
	})
	if err != nil {
		return fmt.Errorf("stopped waiting for Job %s, which may still be running: %w", job.Name, err)
	}
	if end := workload.JobEnd(job); end.Type == batchv1.JobFailed {
		return fmt.Errorf("job %s failed: %s; read: kubectl logs job/%[1]s -n %[3]s", job.Name, plain(end.Message), job.Namespace)
	}
	return nil
}
