package object

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Action is what became of a write.
type Action string

// The last three are no failures of the object's own.
const (
	Applied Action = "Applied"
	// Adopted is the first apply to an object that someone else has made.
	Adopted Action = "Adopted"
	// Unchanged means that the apply was known to change nothing, and was not sent.
	Unchanged Action = "Unchanged"
	Deleted   Action = "Deleted"
	Failed    Action = "Failed"
	// Conflict means that this object, or an earlier one, is not as the pass observed it. The pass must begin again.
	Conflict Action = "Conflict"
	// Skipped means that it relies on a child whose name someone else has.
	Skipped Action = "Skipped"
	// Postponed means that the pass had no time left for it.
	Postponed Action = "Postponed"
)

// Result is what became of one object.
type Result struct {
	Ref
	Action Action
	// Before is the object as the pass observed it, and Live as it is now. Either is nil if there was none.
	Before, Live client.Object
	// Sent is set if an apply went to the API server.
	Sent bool
	// Reverted are the edits of other field managers that the apply has undone.
	Reverted []Change
	// Err says why it has failed, or what has postponed it.
	Err error
}

// Accepted reports whether the object is now as desired.
func (r Result) Accepted() bool { return r.Err == nil && r.Action != Conflict && r.Action != Skipped }

// Failure returns a *ChildError if the write has failed, and otherwise nil.
func (r Result) Failure() error {
	if r.Action != Failed {
		return nil
	}
	return &ChildError{r.Ref, r.Err}
}

// Results hold a Result for each write, in order.
type Results []Result

// Accepted reports whether every object is now as desired.
func (results Results) Accepted() bool {
	return !slices.ContainsFunc(results, func(r Result) bool { return !r.Accepted() })
}

// First returns the first Result with an Action, or nil.
func (results Results) First(action Action) *Result {
	if i := slices.IndexFunc(results, func(r Result) bool { return r.Action == action }); i >= 0 {
		return &results[i]
	}
	return nil
}

// Failures returns a *ChildError for each write that has failed.
func (results Results) Failures() []error {
	var failures []error
	for _, result := range results {
		if failure := result.Failure(); failure != nil {
			failures = append(failures, failure)
		}
	}
	return failures
}

// ChildError says which child could not be written, and why.
type ChildError struct {
	Ref
	Err error
}

func (e *ChildError) Error() string { return fmt.Sprintf("%s: %v", e.Ref, e.Err) }
func (e *ChildError) Unwrap() error { return e.Err }

// Change is an edit that one other field manager made to fields that we apply.
type Change struct {
	// Manager is empty for removed fields: nothing records who removes one.
	Manager string
	Fields  []string
}

func (c Change) String() string {
	if c.Manager == "" {
		return "someone removed " + strings.Join(c.Fields, ", ")
	}
	return fmt.Sprintf("%s changed %s", c.Manager, strings.Join(c.Fields, ", "))
}

// Keep holds the children that must not be pruned, each with the reason.
type Keep map[Ref]string

// Add keeps children for a reason.
func (k Keep) Add(reason string, children ...Ref) {
	for _, child := range children {
		k[child] = reason
	}
}
