package observe

import (
	"testing"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
)

func TestAPassThatNeverSeesCurrentChildrenEndsWithOneThatSaysSo(t *testing.T) {
	o, app := &Observer{Sources: &Sources{}}, resolve.Resolve(&appv1.AppService{}, nil)
	var last snapshot.Snapshot
	err := o.UntilCurrent(t.Context(), func() (*object.Result, error) {
		last, o.outdated = o.Snapshot(t.Context(), app, nil), true
		return nil, nil
	})
	NewWithT(t).Expect([]error{err, last.Err}).To(HaveEach(MatchError(ContainSubstring("keep changing"))))
}
