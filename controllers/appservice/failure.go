package appservice

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/diagnose"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/controllers/status"
)

// explainAll names every failure in one cause, or returns nil. The first gives the reason, but a
// postponed write and a missing CRD come last, as they hold nothing else up.
func explainAll(failures []error, postponed *object.Result) *status.Cause {
	var first, last []*status.Cause
	for _, failure := range failures {
		if errors.Is(failure, ssa.ErrKindNotServed) {
			last = append(last, explain(failure))
		} else {
			first = append(first, explain(failure))
		}
	}
	if postponed != nil {
		first = append(first, diagnose.Progressing(appv1.ReasonApplySlow, fmt.Sprintf("%s: %v", postponed.Ref, postponed.Err)))
	}
	if len(first)+len(last) == 0 {
		return nil
	}
	return status.Join(append(first, last...))
}

// explain turns a failed write into the cause that status shows.
func explain(failure error) *status.Cause {
	cause := &status.Cause{Phase: appv1.PhaseDegraded, Message: failure.Error(), Stalled: true}
	taken, isTaken := errors.AsType[*ssa.NameTakenError](failure)
	_, isInvalid := errors.AsType[*resolve.FieldError](failure)
	classFault, lacksClass := errors.AsType[*class.UnusableError](failure)
	_, isFight := errors.AsType[*ssa.FieldConflictError](failure)
	switch {
	case errors.Is(failure, ssa.ErrTerminating), isTaken && taken.Temporary:
		cause.Reason, cause.Phase, cause.Stalled = appv1.ReasonChildTerminating, appv1.PhaseProgressing, false
	case isTaken:
		cause.Reason = appv1.ReasonNameTaken
	case errors.Is(failure, ssa.ErrKindNotServed):
		cause.Reason = appv1.ReasonAPIMissing
	case errors.Is(failure, record.ErrUnreadable):
		cause.Reason = appv1.ReasonRecordUnreadable
	case isInvalid:
		cause.Reason, cause.Message = appv1.ReasonInvalidSpec, strings.ReplaceAll(cause.Message, "\n", "; ")
	case lacksClass:
		cause.Reason = classFault.Reason
	case isFight:
		cause.Reason = appv1.ReasonFieldConflict
	case apierrors.IsInvalid(failure), apierrors.IsForbidden(failure), apierrors.IsBadRequest(failure),
		apierrors.IsRequestEntityTooLargeError(failure):
		cause.Reason = appv1.ReasonChildRejected
	default:
		cause.Reason, cause.Stalled = appv1.ReasonApplyFailed, false
	}
	return cause
}
