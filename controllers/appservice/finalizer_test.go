package appservice

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/restore"
	"nebula.io/appservice-operator/controllers/snapshot"
)

// recorder notes the app's metadata, and accepts every child.
type recorder struct {
	Applier
	jobs     int
	released bool
}

func (r *recorder) Apply(context.Context, []object.Config, ...object.Ref) object.Results {
	r.jobs++
	return nil
}

func (r *recorder) ApplyMetadata(_ context.Context, config object.Config, _ string) object.Result {
	r.released = len(object.Metadata(config).Finalizers) == 0
	return object.Result{Action: object.Applied}
}

func TestADeletionWaitsForItsHookOnlyUntilTheDeadline(t *testing.T) {
	deleted, failure := metav1.Now(), errors.New("the Events cannot be read")
	app := resolve.Resolve(&appv1.AppService{
		ObjectMeta: metav1.ObjectMeta{Name: "web", DeletionTimestamp: &deleted, Finalizers: []string{appv1.Finalizer}},
		Spec:       appv1.AppServiceSpec{Image: "web", Hooks: &appv1.Hooks{PreDelete: &appv1.Task{Command: []string{"tidy"}}}},
	}, nil)
	for name, test := range map[string]struct {
		snap snapshot.Snapshot
		want recorder
	}{
		"the hook runs":                   {snapshot.Snapshot{Now: deleted.Time}, recorder{jobs: 1}},
		"a restore holds it":              {snapshot.Snapshot{Now: deleted.Time, Restore: restore.State{Job: "restore", Running: true}}, recorder{}},
		"so does a failed read":           {snapshot.Snapshot{Now: deleted.Time, Err: failure}, recorder{}},
		"but not once the time has ended": {snapshot.Snapshot{Now: deleted.Add(appv1.HookTimeout + time.Second), Err: failure}, recorder{released: true}},
	} {
		var got recorder
		Pass{Applier: &got}.applyMetadata(t.Context(), app, test.snap)
		NewWithT(t).Expect(got).To(Equal(test.want), name)
	}
}
