// Package releases holds the commands that follow and steer a release.
package releases

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Commands returns them.
func Commands(p *connection.Plugin) []*cobra.Command {
	commands := []*cobra.Command{waitCommand(p), restartCommand(p), historyCommand(p), rollbackCommand(p), freezeCommand(p), unfreezeCommand(p), promoteCommand(p)}
	return append(commands, releaseCommand(p, &abort), releaseCommand(p, &retry))
}

// releaseAction is a command that sets one annotation on the AppService, which the
// operator then acts on.
type releaseAction struct {
	name, short, annotation string
	// stages are the release stages in which the command is allowed.
	stages []appv1.ReleaseStage
	value  func(*appv1.ReleaseStatus) string
	// waivesGates is set if it passes a freeze.
	waivesGates bool
}

var (
	promote = releaseAction{
		"promote", "End the canary's current step or the blue/green preview, once its checks pass", appv1.AnnotationPromote,
		[]appv1.ReleaseStage{appv1.StageCanary},
		func(release *appv1.ReleaseStatus) string { return fmt.Sprintf("%s/%d", release.Revision, release.Step) }, false,
	}
	promoteFully = releaseAction{
		"promote", "", appv1.AnnotationPromote,
		[]appv1.ReleaseStage{appv1.StageWaiting, appv1.StageHook, appv1.StageVerify, appv1.StageCanary},
		func(release *appv1.ReleaseStatus) string { return release.Revision + "/" + appv1.PromoteFull }, true,
	}
	abort = releaseAction{
		"abort", "Give up the current release, and go back to the last good pod template", appv1.AnnotationAbort,
		[]appv1.ReleaseStage{appv1.StageWaiting, appv1.StageHook, appv1.StageVerify, appv1.StageCanary, appv1.StagePromoting},
		func(release *appv1.ReleaseStatus) string { return release.Revision }, false,
	}
	retry = releaseAction{
		"retry", "Try a failed release again", appv1.AnnotationRetry,
		[]appv1.ReleaseStage{appv1.StageFailed, appv1.StagePostDeploy},
		func(*appv1.ReleaseStatus) string { return time.Now().UTC().Format(time.RFC3339Nano) }, false,
	}
)

func promoteCommand(p *connection.Plugin) *cobra.Command {
	var full bool
	action := promote
	command := releaseCommand(p, &action)
	command.Example += "\n  kubectl apply -f hotfix.yaml && kubectl appservice promote shop --full"
	command.Flags().BoolVar(&full, "full", false, "Skip all the remaining steps, holds and checks of this revision, and a freeze. Hooks still run.")
	command.PreRun = func(*cobra.Command, []string) {
		if full {
			action = promoteFully
		}
	}
	return command
}

func releaseCommand(p *connection.Plugin, action *releaseAction) *cobra.Command {
	return p.AppCommand(&cobra.Command{
		Use: action.name + " NAME", Short: action.short, Example: "  kubectl appservice " + action.name + " shop",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		// It often follows an apply at once.
		if action.waivesGates {
			var err error
			if app, err = onceSeen(ctx, s, app); err != nil {
				return err
			}
		}
		release := app.Status.Release
		switch {
		case release == nil:
			return fmt.Errorf("%s has no release to %s: it has no hook, canary, blueGreen or autoRollback, and is not frozen", app.Name, action.name)
		case app.Status.ObservedGeneration != app.Generation:
			return fmt.Errorf("the operator has not seen the current spec of %s; try again in a moment", app.Name)
		case action.name == promote.name && !action.waivesGates && release.Stage == appv1.StageWaiting && app.Freeze != nil:
			return fmt.Errorf("%s; to release revision %s all the same, add --full", app.Freeze, release.Revision)
		case !slices.Contains(action.stages, release.Stage), release.Stage == appv1.StagePostDeploy && app.Status.Phase != appv1.PhaseDegraded:
			return fmt.Errorf("there is nothing to %s: revision %s of %s is at stage %s", action.name, release.Revision, app.Name, release.Stage)
		case action.annotation == appv1.AnnotationAbort && slices.Contains([]appv1.ReleaseStage{appv1.StagePromoting, appv1.StageVerify}, release.Stage) && release.GoodRevision == "":
			return fmt.Errorf("%s has no good revision to go back to; fix the spec, or set spec.stopped", app.Name)
		}
		if err := annotate(ctx, s, app.AppService, action.annotation, action.value(release)); err != nil {
			return err
		}
		if app.Freeze != nil && action.name != abort.name && !action.waivesGates {
			p.Remark("%s, so the release waits until then.", app.Freeze)
		}
		_, err := fmt.Fprintf(p.Out, "Asked to %s revision %s. Follow it with: kubectl appservice status %s --watch\n", action.name, release.Revision, app.Name)
		return err
	})
}

// restartTime has a fixed width, so that the later of two times is also the greater string.
const restartTime = "2006-01-02T15:04:05.000000000Z07:00"

func restartCommand(p *connection.Plugin) *cobra.Command {
	var name string
	command := p.AppCommand(&cobra.Command{
		Use: "restart NAME", Short: "Replace an app's pods, with no hook and no canary",
		Example: "  kubectl appservice restart shop && kubectl appservice wait shop\n  kubectl appservice restart shop --process worker",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		process, err := connection.ProcessNamed(app, name)
		key, what := appv1.AnnotationRestart, app.Name
		switch {
		case err != nil:
			return err
		case app.Spec.Paused:
			return fmt.Errorf("%s is paused, so it would not restart; remove spec.paused", app.Name)
		case process.CronJob != nil && (name != "" || len(app.Spec.Processes) == 0):
			return fmt.Errorf("process %s runs on a schedule, so there is nothing to restart; to run it now: kubectl appservice run %s --process %[1]s", process.Name, app.Name)
		case name != "":
			key, what = key+"."+name, "process "+name+" of "+app.Name
		}
		if err := annotate(ctx, s, app.AppService, key, time.Now().UTC().Format(restartTime)); err != nil {
			return err
		}
		_, err = fmt.Fprintf(p.Out, "Asked to restart %s. Follow it with: kubectl appservice wait %s\n", what, app.Name)
		return err
	})
	command.Flags().StringVar(&name, "process", "", "Restart only this process; main is the one at the top of the spec.")
	return command
}
