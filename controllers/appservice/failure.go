package appservice

import (
	"errors"
	"fmt"
	"regexp"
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
	"nebula.io/appservice-operator/controllers/watch"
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
	_, isLost := errors.AsType[*lostSecretError](failure)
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
	case isLost:
		cause.Reason = appv1.ReasonSecretLost
	case errors.Is(failure, watch.ErrClusterScoped):
		cause.Reason = appv1.ReasonChildRejected
	case isFight:
		cause.Reason = appv1.ReasonFieldConflict
	case apierrors.IsInvalid(failure), apierrors.IsForbidden(failure), apierrors.IsBadRequest(failure),
		apierrors.IsRequestEntityTooLargeError(failure):
		cause.Reason, cause.Message = appv1.ReasonChildRejected, missingRight(failure)+cause.Message
	default:
		cause.Reason, cause.Stalled = appv1.ReasonApplyFailed, false
	}
	return cause
}

// lacksVerb matches the authorizer's refusal, which has no reason code of its own.
var lacksVerb = regexp.MustCompile(`cannot \w+ resource "([^"]+)" in API group "([^"]*)"`)

// missingRight names the chart value that grants a right which the operator has only if it is asked for, or returns "".
func missingRight(failure error) string {
	child, isChild := errors.AsType[*object.ChildError](failure)
	switch right := lacksVerb.FindStringSubmatch(failure.Error()); {
	case !isChild:
	case right != nil && child.Kind == "Secret":
		return "Set the chart value generatedSecrets.enabled. "
	case right != nil && child.IsCompanion():
		return fmt.Sprintf("Add {apiGroup: %q, resource: %s} to the chart value rbac.companions. ", right[2], right[1])
	case child.IsCompanion() && strings.Contains(failure.Error(), "attempting to grant RBAC permissions"):
		return "In the chart value rbac.companions, give roles the extraVerbs escalate and bind. "
	}
	return ""
}
