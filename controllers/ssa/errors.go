package ssa

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"nebula.io/appservice-operator/controllers/ownership"
)

var (
	// ErrStale means that a child was not as observed. The Family now has the
	// current one: work out the desired objects again.
	ErrStale = errors.New("a child changed during the pass")
	// ErrOwnerChanged means that the owner was changed or deleted. End the pass:
	// the owner's event starts the next.
	ErrOwnerChanged = errors.New("the owner changed during the pass")
	// ErrTerminating means that a desired child is still being deleted.
	ErrTerminating = errors.New("it is being deleted, and will be made again once it is gone")
	// ErrKindNotServed means that the cluster lacks the child's API.
	ErrKindNotServed = errors.New("the cluster does not serve this kind; install its CRD")
)

// ChildError says which child could not be written, and why.
type ChildError struct {
	GVK  schema.GroupVersionKind
	Name string
	Err  error
}

func (e *ChildError) Error() string { return fmt.Sprintf("%s %s: %v", e.GVK.Kind, e.Name, e.Err) }
func (e *ChildError) Unwrap() error { return e.Err }

// NameTakenError means that an object that is not ours has a child's name.
type NameTakenError struct {
	Why string
	// Temporary is set when the object is about to go.
	Temporary bool
}

func (e *NameTakenError) Error() string { return "already exists and is left alone: " + e.Why }

// FightError means that another controller keeps changing fields of ours.
type FightError struct {
	Change  ownership.Change
	RetryAt time.Time
}

func (e *FightError) Error() string {
	return e.Change.String() + ", again after each repair; stop it, or give the spec the same value"
}

// maxCatchUps bounds the rounds of one pass. Each round has read one more child
// afresh, and an owner can adopt dozens that the cache lacks.
const maxCatchUps = 100

// UntilCurrent repeats converge while it finds that it worked from a stale child.
func UntilCurrent(converge func() error) error {
	err := converge()
	for range maxCatchUps {
		if !errors.Is(err, ErrStale) {
			break
		}
		err = converge()
	}
	return err
}
