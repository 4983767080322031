package connection

import (
	"errors"
	"fmt"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// ExitError ends a command that has already said what there is to say.
type ExitError int

// ErrInterrupted is what a shell gives a program that Ctrl-C has ended.
const ErrInterrupted ExitError = 130

func (c ExitError) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// refusal matches the authorizer's message, which alone has the verb. Streams pass on no more than the text.
var refusal = regexp.MustCompile(`cannot (\w+) resource "([^"]+)" in API group "([^"]*)" (?:in the namespace "([^"]+)"|at the cluster scope)`)

// LackingRight returns the right whose lack caused an error, or "".
func LackingRight(err error) string {
	match := refusal.FindStringSubmatch(fmt.Sprint(err))
	if match == nil {
		return ""
	}
	right := match[1] + " " + match[2]
	if group := match[3]; group != "" {
		right += " of " + group
	}
	if namespace := match[4]; namespace != "" {
		return right + " in namespace " + namespace
	}
	return right + " in all namespaces"
}

// FinalError is one that another attempt would not mend.
type FinalError struct{ Err error }

func (e FinalError) Error() string { return e.Err.Error() }
func (e FinalError) Unwrap() error { return e.Err }

// IsFinal reports whether trying again would not mend an error.
func IsFinal(err error) bool {
	_, final := errors.AsType[FinalError](err)
	return final || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
}
