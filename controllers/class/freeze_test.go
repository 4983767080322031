package class

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func TestAFreezeHoldsARolloutButNotItsUndo(t *testing.T) {
	later, earlier := now.Add(time.Hour).Format(time.RFC3339), now.Format(time.RFC3339)
	frozen := func(m *Member) { m.App.Annotations[appv1.AnnotationFrozenUntil] = later }
	for name, test := range map[string]struct {
		target        Revision
		until         string
		members       []Member
		turns, reason string
		good          Revision
	}{
		"the class is frozen":            {b, later, []Member{ready(a), ready(a)}, "", appv1.ReasonFrozen, a},
		"its time does not parse":        {b, "soon", []Member{ready(a), ready(a)}, "", appv1.ReasonFrozen, a},
		"its freeze has ended":           {b, earlier, []Member{ready(a), ready(a)}, "01", appv1.ReasonRollingOut, a},
		"it has nothing to roll out":     {a, later, []Member{ready(a)}, "", appv1.ReasonRolledOut, a},
		"its apps are all passed over":   {b, later, []Member{paused(a)}, "", appv1.ReasonFrozen, a},
		"an edit is undone":              {a, later, []Member{moved(broken(b)), ready(b)}, "0", appv1.ReasonFrozen, a},
		"one app is frozen":              {b, "", []Member{with(ready(a), frozen), ready(a)}, "1", appv1.ReasonRollingOut, a},
		"the others have taken it":       {b, "", []Member{with(ready(a), frozen), ready(b)}, "", appv1.ReasonRolledOut, b},
		"no app has been free to try it": {b, "", []Member{with(ready(a), frozen)}, "", appv1.ReasonFrozen, a},
	} {
		class := edited(t, test.target, "maxConcurrent: 2")
		class.Annotations = map[string]string{appv1.AnnotationFrozenUntil: test.until}
		turns, d, status := decide(class, "", test.members...)
		NewWithT(t).Expect([]string{turns, status.Conditions[0].Reason, d.Good.ID}).To(Equal([]string{test.turns, test.reason, test.good.ID}), name)
	}
}
