package releases

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/follow"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/inspect"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/resolve"
)

// classFollower waits for the rollout of one class.
type classFollower struct {
	waiter
	session     *connection.Session
	name, shown string
}

func (f *classFollower) run(ctx context.Context) (connection.ExitError, error) {
	limited, cancel := f.withTimeout(ctx)
	defer cancel()
	class, err := f.session.Class(ctx, f.name)
	if err != nil {
		return 0, err
	}
	var outcome verdict
	heldSince := time.Now()
	err = follow.Until(limited, f.session, class, time.Second, func(ctx context.Context, _ client.Object) (bool, error) {
		latest, err := f.session.Class(ctx, f.name)
		if err != nil {
			return false, err
		}
		// A class hears of its apps late, so one that has just been promoted or unfrozen may still show.
		if class, outcome = latest, f.judge(latest); outcome != needsPerson {
			heldSince = time.Now()
		}
		if outcome != underWay && (outcome != needsPerson || time.Since(heldSince) >= stallGrace) {
			return true, nil
		}
		f.progress(terminal.Plain(inspect.ReportClass(class).Message))
		return false, nil
	})
	switch report := inspect.ReportClass(class); {
	case err != nil && limited.Err() != nil && ctx.Err() == nil:
		f.progress(f.Colourize(terminal.Yellow, "is not ready after "+f.options.timeout.String()) + "\n" + report.Cause())
		return errTimedOut, nil
	case err != nil:
		return 0, err
	case outcome == succeeded:
		f.progress(f.Colourize(terminal.Green, "Done") + ": " + terminal.Plain(report.Message))
		return 0, nil
	case outcome == needsPerson:
		f.progress(f.Colourize(terminal.Yellow, "waits for a person") + "\n" + report.Cause())
		return errNeedsPerson, nil
	default:
		f.progress(f.Colourize(terminal.Red, "has failed") + "\n" + report.Cause())
		return errReleaseFailed, nil
	}
}

func (f *classFollower) judge(class *appv1.AppServiceClass) verdict {
	freeze := resolve.FreezeOf(class.Annotations[appv1.AnnotationFrozenUntil], time.Now())
	isForgiven := func(failure appv1.ClassFailure) bool {
		return failure.Retry != class.Annotations[appv1.AnnotationRetry]
	}
	switch report := inspect.ReportClass(class); {
	case report.Phase == appv1.ClassReady:
		return succeeded
	case report.Phase == appv1.ClassInvalid, report.Phase == appv1.ClassHalted && !slices.ContainsFunc(report.Failures, isForgiven):
		return failed
	case report.Reason == appv1.ReasonFrozen && freeze != nil && f.outlasts(freeze):
		return underWay
	case report.Phase == appv1.ClassPaused, report.AwaitsPromotion():
		return needsPerson
	}
	return underWay
}

func (f *classFollower) progress(text string) {
	if text != f.shown {
		f.shown = text
		f.print(fmt.Sprintf("%5s appserviceclass/%s: %s\n", time.Since(f.began).Round(time.Second), f.name, strings.TrimSuffix(text, "\n")))
	}
}
