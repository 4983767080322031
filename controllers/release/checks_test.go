package release

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
	"nebula.io/appservice-operator/controllers/record"
)

// none stands for an answer with no series.
var none = math.Inf(-1)

// measured answers all that a pass reads, with a value for the canary, one for the stable pods, and a count of requests.
func measured(s *scene, canary, stable, requests float64) {
	reads := Reads(s.App, s.Snapshot, s.held)
	s.Signals.Answers = map[string]*promql.Answer{}
	for _, query := range append(reads.Queries, reads.TrustedQueries...) {
		value := canary
		if strings.HasPrefix(query, "sum(") {
			value = requests
		} else if strings.Contains(query, "a|b") {
			value = stable
		}
		if s.Signals.Answers[query] = (&promql.Answer{At: s.Now}); value != none {
			s.Signals.Answers[query].Samples = []promql.Sample{{Value: value}}
		}
	}
}

func atStep(t *testing.T, weight int, check string) *scene {
	t.Helper()
	s := newScene(t, record.Canary, fmt.Sprintf("rollout: {canary: {steps: [{weight: %d, hold: 5m}], checks: [{name: c, metric: latency-p99, %s}]}}", weight, check))
	begunAgo(time.Hour)(s)
	return s
}

func TestWhatAChecksAnswersDecide(t *testing.T) {
	const compared, counted = "maxIncreasePercent: 20", "max: 1, minRequests: 100"
	for name, test := range map[string]struct {
		weight                   int
		check                    string
		canary, stable, requests float64
		want                     string
	}{
		"as fast":                          {10, compared, 1, 1, 0, "Promoting"},
		"at the limit":                     {10, compared, 1.2, 1, 0, "Promoting"},
		"slower":                           {10, compared, 3, 1, 0, "ReleaseAborted.*check c was 3, more than 20% over the stable pods' 1"},
		"slower, but fast":                 {10, compared + ", ignoreBelow: 0.05", 0.03, 0.01, 0, "Promoting"},
		"errors where stable has none":     {10, compared, 0.1, 0, 0, "ReleaseAborted"},
		"no errors on either side":         {10, compared, 0, 0, 0, "Promoting"},
		"as slow, but over the max":        {10, compared + ", max: 2", 3, 3, 0, "ReleaseAborted.*over the max"},
		"the stable pods have no data":     {10, compared, 1, none, 0, "CheckUnknown.*but for the stable pods: no series"},
		"too few requests":                 {10, counted, 0, 0, 12, "AwaitingTraffic.*12 of 100 requests"},
		"too few, and they failed":         {10, counted, 5, 0, 12, "AwaitingTraffic"},
		"no request at all":                {10, counted, none, 0, none, "AwaitingTraffic.*0 of 100 requests"},
		"enough, but none of late":         {10, counted, math.NaN(), 0, 100, "AwaitingTraffic"},
		"enough":                           {10, counted, 0, 0, 100, "Promoting"},
		"enough, and they failed":          {10, counted, 5, 0, 100, "ReleaseAborted"},
		"weight 0 waits for no requests":   {0, counted, none, 0, none, "Promoting"},
		"weight 0 is judged by those sent": {0, "max: 1", 5, 0, 0, "ReleaseAborted"},
	} {
		s := atStep(t, test.weight, test.check)
		// Only a check that has no value is at the end of its time.
		if s.Record.Step.StuckSince = now.Add(-time.Hour); strings.HasPrefix(test.want, "CheckUnknown") {
			s.Record.Step.StuckSince = now
		}
		measured(s, test.canary, test.stable, test.requests)
		result := s.next()
		NewWithT(t).Expect(fmt.Sprint(result.Record.Stage, result.Plan.Wait)).To(MatchRegexp(test.want), name)
	}
}

func TestAFixForStablePodsThatAreDownHasNothingToBeComparedWith(t *testing.T) {
	s := newScene(t, record.Canary, strings.Replace(triedWorker, "20}]", "20, hold: 5m}], checks: [{name: c, metric: latency-p99, maxIncreasePercent: 20}]", 1))
	s.run("web-worker", "old", 4)
	all(runsTheWorkersCanary, begunAgo(time.Hour))(s)
	for _, pod := range s.Pods["web"].Pods {
		pod.Status.Conditions = nil
	}
	measured(s, 1, none, 0)
	NewWithT(t).Expect(s.next().Record.Stage).To(Equal(record.Promoting))
}

func TestOnlySoManyFailuresInARowAreTolerated(t *testing.T) {
	for answers, want := range map[string]record.Stage{"F": record.Canary, "FF": record.Canary, "FFF": record.Failed, "FFpFF": record.Canary, "FF?F": record.Failed} {
		g, s := NewWithT(t), atStep(t, 10, "max: 1, failureLimit: 2")
		s.Record.Step.Began = now.Add(-time.Second)
		for _, answer := range answers {
			s.Now = s.Now.Add(10 * time.Second)
			measured(s, map[rune]float64{'F': 2, 'p': 0, '?': none}[answer], 0, 0)
			// An answer counts once, however many passes see it.
			for range 3 {
				s.Record = s.next().Record
			}
		}
		g.Expect(s.Record.Stage).To(Equal(want), answers)
	}
}

func TestAStepDoesNotEndOnAToleratedFailure(t *testing.T) {
	s := atStep(t, 10, "max: 1, failureLimit: 2")
	measured(s, 2, 0, 0)
	NewWithT(t).Expect(s.next()).To(And(HaveField("Record.Stage", record.Canary), HaveField("Plan.Wait.Message", ContainSubstring("failure 1 in a row")),
		HaveField("Plan.Checks", ConsistOf(HaveField("Result", appv1.CheckFailed)))))
}
