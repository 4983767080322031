// Package follow is the one loop in which the plugin's commands wait.
package follow

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/controllers/kinds"
)

// Poll is how often a command looks at what it cannot watch, such as an app's pods.
const Poll = 500 * time.Millisecond

// Look reads what a command waits for, and reports whether the wait is over. changed is the
// watched object if its change is the cause of this look, and otherwise nil.
type Look func(ctx context.Context, changed client.Object) (done bool, err error)

// Until calls look at once, after each change of the watched object, and at an interval. It returns
// once look is done, with its error. Any other error is tried again, unless that could not mend it.
func Until(ctx context.Context, s *connection.Session, watched client.Object, every time.Duration, look Look) error {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	watcher := watch.NewEmptyWatch()
	defer func() { watcher.Stop() }()
	var events <-chan watch.Event
	var changed client.Object
	for failing, mayWatch := false, true; ; {
		done, err := look(ctx, changed)
		if done || connection.IsFinal(err) {
			return err
		}
		if err != nil && !failing && ctx.Err() == nil {
			s.Terminal.Remark("Trying again: %v", err)
		}
		// A watch that has ended, or is refused, is opened again only after an interval, which alone is enough to go on.
		if events == nil && mayWatch {
			kind, _ := s.GroupVersionKindFor(watched)
			opened, err := s.Watch(ctx, kinds.NewList(kind), client.InNamespace(watched.GetNamespace()), client.MatchingFields{"metadata.name": watched.GetName()})
			if err == nil {
				watcher, events = opened, opened.ResultChan()
			}
		}
		failing, mayWatch, changed = err != nil, false, nil
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			mayWatch = true
		case event, isOpen := <-events:
			if changed, _ = event.Object.(client.Object); !isOpen {
				events = nil
			}
		}
	}
}
