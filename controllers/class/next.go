package class

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/merge"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// State is what an app needs to know of its class. It is zero for a class that does not exist.
type State struct {
	// Target is the revision that the class's spec asks for, unless that is invalid.
	Target Revision
	// Good is the last revision that was rolled out to the end.
	Good   Revision
	Halted bool
	// Retry is the class's retry annotation, and FrozenUntil that of its freeze while that lasts.
	Retry, FrozenUntil string
	// Generation is the class's.
	Generation int64
	Now        time.Time
}

// StateOf returns a class's State as its status last showed it, for programs that do not see all its apps.
func StateOf(class *appv1.AppServiceClass, now time.Time) State {
	state := State{
		Halted: class.Status.Failed > 0 || len(class.Status.Failures) > 0,
		Retry:  class.Annotations[appv1.AnnotationRetry], FrozenUntil: frozenUntil(class, now), Generation: class.Generation, Now: now,
	}
	if Validate(class, nil) == nil {
		state.Target = RevisionOf(class.Spec)
	}
	if state.Good = state.Target; class.Status.GoodRevision != "" {
		state.Good = goodRevision(class.Status)
	}
	return state
}

// HasQuery reports whether a query is one of the class's. An app's pin cannot tell, as its team may edit that.
func (s State) HasQuery(query string) bool {
	return slices.ContainsFunc([]Revision{s.Target, s.Good}, func(revision Revision) bool {
		return revision.Spec() != nil && slices.ContainsFunc(rollouts(revision.Spec()), func(spec appv1.AppServiceSpec) bool {
			return slices.ContainsFunc(spec.Trial().Checks, func(check appv1.Check) bool { return check.Query == query })
		})
	})
}

// rollouts returns the rollout of a class's defaults and of each option's, as written.
func rollouts(class *appv1.AppServiceClassSpec) []appv1.AppServiceSpec {
	all := []appv1.AppServiceSpec{{Rollout: class.Defaults.Rollout}}
	for _, option := range class.Options {
		var spec appv1.AppServiceSpec
		_ = json.Unmarshal(object.Encode(option.Defaults), &spec)
		all = append(all, spec)
	}
	return all
}

// HasCompanionsOf reports whether a revision's companions are the class's. They are made with the
// operator's rights, which those who may edit an app's pin may well lack.
func (s State) HasCompanionsOf(revision Revision) bool {
	return revision.Extras == "" || revision.Extras == s.Target.Extras || revision.Extras == s.Good.Extras
}

// frozenUntil returns a class's annotation for as long as that is in force.
func frozenUntil(class *appv1.AppServiceClass, now time.Time) string {
	const room = 64
	if value := class.Annotations[appv1.AnnotationFrozenUntil]; resolve.FreezeOf(value, now) != nil {
		return fmt.Sprintf("%.*s", room, strings.TrimSpace(value))
	}
	return ""
}

// UnusableError says why an app's class cannot be used. It holds an app that has no pin, and leaves one that has as it is.
type UnusableError struct {
	Reason, Message string
}

func (f *UnusableError) Error() string { return f.Message }

// Missing returns the error for a class that does not exist.
func Missing(name string) *UnusableError {
	return &UnusableError{appv1.ReasonClassMissing,
		fmt.Sprintf("AppServiceClass %s does not exist: create it, or correct spec.appServiceClassName", name)}
}

// Invalid returns the error for a class that Validate refuses.
func Invalid(name string, why error) *UnusableError {
	return &UnusableError{appv1.ReasonClassInvalid, fmt.Sprintf("AppServiceClass %s is invalid: %v", name, why)}
}

// Next returns the pin that an app should have now. code is a hash of the app's pod
// templates without its class and of its options and parameters, and turn says whether Decide lets the app move.
func Next(app *appv1.AppService, pin Pin, code string, class State, turn bool) Pin {
	retry := app.Annotations[appv1.AnnotationRetry]
	if pin.Revision.ID == "" {
		if class.Good.ID == "" {
			return Pin{}
		}
		return Pin{Class: app.Spec.AppServiceClassName, Revision: class.fitting(app, class.Good, Revision{}), Code: code, Retry: retry, FrozenUntil: class.FrozenUntil}
	}
	member := Member{App: app, Pin: pin}
	next := member.withOutcome(class)
	if app.Spec.Paused {
		return next
	}
	next.Code, next.Retry = code, retry
	ready, retried := member.shows(appv1.PhaseReady), retry != pin.Retry
	switch {
	case code != pin.Code, retried && !next.isMoving():
		// The team's release takes the good revision, unless the app has shown that it is well on the target.
		isProven := pin.Revision.ID == class.Target.ID && !class.Halted && !next.HasFailed(class) && (ready || !next.isMoving())
		if next.Previous, next.WasReady = (Revision{}), false; !isProven && class.Good.ID != "" {
			next.Revision = class.fitting(app, class.Good, pin.Revision)
		}
	case retried:
		// What is tried again is still the class's release, and it is judged afresh.
		next.Failure = Failure{}
	case turn && member.standing(class).mayMove(class):
		// If an edit has overtaken a rollout, the app never settled on the revision in between.
		next.Previous, next.Revision = cmp.Or(next.Previous, pin.Revision), class.Target
		// An app that an undo does not mend must not hold up the undo for the others.
		next.WasReady = ready || next.WasReady && class.Target.ID != class.Good.ID
		if !next.WasReady {
			next.Failure = Failure{}
		}
	default:
		next.Revision = class.fitting(app, pin.Revision, pin.Revision)
	}
	return next
}

// fitting returns the Target in place of a revision if the app's options and parameters fit only that. Its team has
// then asked for it, and the app could take no other. In a halt, that holds only for an app whose own it is already.
func (s State) fitting(app *appv1.AppService, revision, own Revision) Revision {
	fits := func(r Revision) bool { return r.Spec() != nil && len(merge.CheckChoices(app, r.Spec())) == 0 }
	if revision.ID != s.Target.ID && (!s.Halted || own.ID == s.Target.ID) && !fits(revision) && fits(s.Target) {
		return s.Target
	}
	return revision
}

// withOutcome returns the pin with what the app's status says of the revision that it was moved to, and with the class's freeze.
func (m Member) withOutcome(class State) Pin {
	pin, ready := m.Pin, m.shows(appv1.PhaseReady)
	if pin.Revision.ID != "" {
		pin.FrozenUntil = class.FrozenUntil
	}
	// Once the class has left a revision, the same edit can be tried again.
	isStale := class.Target.ID != "" && pin.Failure.Revision != class.Target.ID && (ready || !pin.WasReady)
	switch {
	case m.IsFailing() && pin.Revision.ID == class.Target.ID && !pin.HasFailed(class):
		pin.Failure = Failure{Revision: pin.Revision.ID, Reason: m.reason(), Message: m.App.Status.Message, Retry: class.Retry}
	case isStale, pin.Failure.Revision == pin.Revision.ID && m.hasRecovered(class):
		pin.Failure = Failure{}
	}
	// Until the whole rollout has ended, a later crash of a Ready app still halts it.
	if ready && pin.Revision.ID == class.Good.ID && !pin.HasFailed(class) || !pin.WasReady && m.isAtRest() {
		pin.Previous, pin.WasReady = Revision{}, false
	}
	return pin
}

// HasNews reports whether the app's next pass would note an outcome in its pin.
func (m Member) HasNews(class State) bool { return m.withOutcome(class) != m.Pin }

// HasFailed reports whether the app halts the class's rollout.
func (p Pin) HasFailed(class State) bool {
	return p.Failure.Revision != "" && p.Failure.Revision == class.Target.ID && p.Failure.Retry == class.Retry
}
