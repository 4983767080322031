package appservice

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/status"
)

func TestAHistoryThatIsOnlyPostponedDrawsNoWarning(t *testing.T) {
	for action, warns := range map[object.Action]bool{object.Postponed: false, object.Failed: true} {
		v := values{app: resolve.Resolve(&appv1.AppService{}, nil), saved: object.Results{{Action: action, Err: errors.New("why")}}, held: hold.Hold{Level: hold.NoStatus}}
		NewWithT(t).Expect(len(v.outcome(status.Computed{}, notified{}).Events) > 0).To(Equal(warns))
	}
}
