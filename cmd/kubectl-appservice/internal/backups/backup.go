// Package backups holds backup and restore.
package backups

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/follow"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// Commands returns them.
func Commands(p *connection.Plugin) []*cobra.Command {
	return []*cobra.Command{backupCommand(p), restoreCommand(p)}
}

func backupCommand(p *connection.Plugin) *cobra.Command {
	var waitForJob, force bool
	command := p.AppCommand(&cobra.Command{
		Use: "backup NAME", Short: "Run an app's backup now", Example: "  kubectl appservice backup shop",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		if app.Spec.Backup == nil || app.Spec.Backup.Save == nil {
			return fmt.Errorf("%s has no spec.backup.save", app.Name)
		}
		if unsettled, err := unsettledRestore(ctx, s, app); err != nil {
			return err
		} else if unsettled.Job != "" {
			return fmt.Errorf("job %s has not finished restoring the data of %s, so a backup could overwrite a good one; see: kubectl appservice restore --help", unsettled.Job, app.Name)
		}
		if app.Spec.Stopped && !force {
			return fmt.Errorf("%s is stopped, perhaps in the middle of a restore; --force saves its data all the same", app.Name)
		}
		running, err := runningTask(ctx, s, app)
		if err != nil {
			return err
		}
		if running != nil {
			return fmt.Errorf("job %s is still running; wait for it", running.Name)
		}
		job, err := newTask(ctx, s, app, appv1.TaskBackup)
		if err != nil {
			return err
		}
		if err := s.Create(ctx, job); err != nil {
			return err
		}
		if p.Remark("Started Job %s", job.Name); !waitForJob {
			return nil
		}
		if err := awaitJob(ctx, s, job); err != nil {
			return err
		}
		_, err = fmt.Fprintf(p.Out, "Backed up %s\n", app.Name)
		return err
	})
	command.Flags().BoolVar(&force, "force", false, "Back up a stopped app too.")
	command.Flags().BoolVar(&waitForJob, "wait", true, "Wait for the backup to end.")
	return command
}

func runningTask(ctx context.Context, s *connection.Session, app resolve.App) (*batchv1.Job, error) {
	// A scheduled process has Jobs too, but they are no tasks.
	jobs, err := s.Jobs(ctx, app.Name, client.HasLabels{appv1.LabelTask})
	if i := slices.IndexFunc(jobs, func(job *batchv1.Job) bool { return workload.JobEnd(job) == nil }); i >= 0 {
		return jobs[i], err
	}
	return nil, err
}

// newTask returns the Job of a backup or a restore, to be created.
func newTask(ctx context.Context, s *connection.Session, app resolve.App, task string) (*batchv1.Job, error) {
	cronJob := &batchv1.CronJob{}
	err := s.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: app.CronJobName(task)}, cronJob)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if cronJob.Labels[appv1.LabelName] != app.Name {
		return nil, fmt.Errorf("the operator has not made the %s CronJob; see: kubectl appservice status %s", task, app.Name)
	}
	return connection.JobFrom(cronJob), nil
}

func awaitJob(ctx context.Context, s *connection.Session, job *batchv1.Job) error {
	err := follow.Until(ctx, s, job, 5*time.Second, func(ctx context.Context, _ client.Object) (bool, error) {
		err := s.Get(ctx, client.ObjectKeyFromObject(job), job)
		return workload.JobEnd(job) != nil || apierrors.IsNotFound(err), err
	})
	if err != nil {
		return fmt.Errorf("stopped waiting for Job %s, which may still be running: %w", job.Name, err)
	}
	end := workload.JobEnd(job)
	if end.Type != batchv1.JobFailed {
		return nil
	}
	how := end.Message
	if pods, err := s.PodsOf(ctx, job); err == nil {
		var group workload.Group
		for _, pod := range pods {
			group.Pods = append(group.Pods, &pod)
		}
		how = diagnose.HowJobFailed(job, group)
	}
	return fmt.Errorf("job %s failed: %s; read: kubectl logs job/%[1]s -n %[3]s", job.Name, terminal.Plain(how), job.Namespace)
}
