package releases

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/controllers/resolve"
)

func freezeCommand(p *connection.Plugin) *cobra.Command {
	var until string
	var length time.Duration
	freeze := func(ctx context.Context, s *connection.Session, about client.Object, name string) error {
		end, err := endOfFreeze(until, length, time.Now())
		if err == nil {
			err = annotate(ctx, s, about, appv1.AnnotationFrozenUntil, end)
		}
		if err == nil {
			_, err = fmt.Fprintf(p.Out, "No release of %s starts or advances until %s. To end that sooner: kubectl appservice unfreeze %[1]s\n", name, end)
		}
		return err
	}
	command := appOrClassCommand(p, &cobra.Command{
		Use: "freeze (NAME | appserviceclass/NAME) (--for DURATION | --until TIME)", Short: "Hold the releases of an app, or of all a class's apps, for a time",
		Long: "Hold the releases of an app, or of all a class's apps, for a time. What has waited then goes ahead by itself.\n" +
			"Rollback, abort, restart, scaling, repair and a rotated Secret still work, and `promote --full` lets one release through.",
		Example: "  kubectl appservice freeze shop --for 48h\n  kubectl appservice freeze appserviceclass/standard --until 2030-01-02T08:00:00+01:00",
	}, freeze)
	command.Flags().DurationVar(&length, "for", 0, "How long the freeze lasts, such as 90m or 48h.")
	command.Flags().StringVar(&until, "until", "", "When it ends, as an RFC 3339 time with its zone.")
	return command
}

func endOfFreeze(until string, length time.Duration, now time.Time) (string, error) {
	switch freeze := resolve.FreezeOf(until, now); {
	case (strings.TrimSpace(until) == "") == (length == 0):
		return "", errors.New("say how long in one way: --for 48h, or --until 2030-01-31T09:00:00Z")
	case length < 0:
		return "", errors.New("--for cannot be negative")
	case length > 0:
		// Rounded up, as the annotation has whole seconds.
		return now.Add(length + time.Second - 1).UTC().Format(time.RFC3339), nil
	case freeze == nil:
		return "", fmt.Errorf("--until %s has passed: give a later time", until)
	case freeze.Fault != nil:
		return "", fmt.Errorf("--until %q is no RFC 3339 time: give the date, the time and the zone, as in 2030-01-31T09:00:00Z or 2030-01-31T09:00:00+01:00", until)
	default:
		return freeze.Until.Format(time.RFC3339), nil
	}
}

func unfreezeCommand(p *connection.Plugin) *cobra.Command {
	return appOrClassCommand(p, &cobra.Command{
		Use: "unfreeze (NAME | appserviceclass/NAME)", Short: "End a freeze now", Example: "  kubectl appservice unfreeze shop",
	}, func(ctx context.Context, s *connection.Session, about client.Object, name string) error {
		if err := annotate(ctx, s, about, appv1.AnnotationFrozenUntil, ""); err != nil {
			return err
		}
		if _, isApp := about.(*appv1.AppService); isApp {
			app, err := s.App(ctx, name)
			if err != nil {
				return err
			} else if app.Freeze != nil {
				return fmt.Errorf("%s. Let one release through by: kubectl appservice promote %s --full", app.Freeze, name)
			}
		}
		_, err := fmt.Fprintf(p.Out, "%s is not frozen.\n", name)
		return err
	})
}

// appOrClassCommand gives run either, and the name by which the plugin takes it.
func appOrClassCommand(p *connection.Plugin, command *cobra.Command, run func(context.Context, *connection.Session, client.Object, string) error) *cobra.Command {
	p.AppCommand(command, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		return run(ctx, s, app.AppService, app.Name)
	})
	return p.OrClass(command, func(ctx context.Context, s *connection.Session, class *appv1.AppServiceClass) error {
		return run(ctx, s, class, "appserviceclass/"+class.Name)
	})
}
