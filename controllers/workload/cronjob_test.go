package workload

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	batchv1 "k8s.io/api/batch/v1"

	"nebula.io/appservice-operator/controllers/object"
)

func TestARunThatWasMissedDuringAStopDoesNotStart(t *testing.T) {
	noon := time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)
	const (
		daily     = "cronJob: {schedule: '0 3 * * *'}"
		yesterday = "status: {lastScheduleTime: '2026-01-01T03:00:00Z'}, "
		today     = "status: {lastScheduleTime: '2026-01-02T03:00:00Z'}, "
		resumed   = "metadata: {annotations: {app.nebula.io/resumed: '2026-01-01T12:00:00Z'}}, spec: {startingDeadlineSeconds: 999}"
	)
	for name, test := range map[string]struct {
		spec, live string
		want       types.GomegaMatcher
	}{
		"it is resumed":             {daily, yesterday + "spec: {suspend: true}", HaveValue(And(BeNumerically("<", 9*3600), BeNumerically(">", 4*3600)))},
		"it has missed none":        {daily, today + "spec: {suspend: true}", BeNil()},
		"it was never stopped":      {daily, yesterday, BeNil()},
		"the spec has a deadline":   {"cronJob: {schedule: '0 3 * * *', startingDeadlineSeconds: 86400}", yesterday + "spec: {suspend: true}", HaveValue(BeEquivalentTo(86400))},
		"until its next run":        {daily, yesterday + resumed, HaveValue(BeEquivalentTo(999))},
		"once that run has started": {daily, today + resumed, BeNil()},
		// Under a deadline that is shorter than its interval, it would never run again.
		"an interval is resumed":        {"cronJob: {schedule: '@every 6h'}", yesterday + "spec: {suspend: true}", BeNil()},
		"a schedule became an interval": {"cronJob: {schedule: '@every 6h'}", yesterday + resumed, BeNil()},
		"an interval's short deadline":  {"cronJob: {schedule: '@every 6h', startingDeadlineSeconds: 60}", yesterday, BeNil()},
		"an interval's long deadline":   {"cronJob: {schedule: '@every 6h', startingDeadlineSeconds: 86400}", yesterday, HaveValue(BeEquivalentTo(86400))},
	} {
		g := NewWithT(t)
		d := desired(g, test.spec)
		d.Preserved = Of(decode[batchv1.CronJob](g, test.live)).Preserved(noon)
		g.Expect(object.Convert[batchv1.CronJob](cronJobDriver{}.Render(d)).Spec.StartingDeadlineSeconds).To(test.want, name)
	}
}
