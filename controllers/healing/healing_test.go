package healing

import (
	"fmt"
	"math"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/promql"
)

var now = time.Unix(100_000, 0)

// input has a pod for each value, all of which have been failing for an hour if they fail now.
func input(values ...float64) Input {
	app, answer := &appv1.AppService{}, &promql.Answer{At: now}
	app.Spec.SelfHealing = &appv1.SelfHealing{Checks: []appv1.Check{{Name: "errors", Max: new(0.5)}}}
	app.Spec.Port = new(int32(80))
	app.Status.SelfHealing = &appv1.SelfHealingStatus{}
	in := Input{App: app, Allowed: true, Settled: true, Now: now, Answers: map[string]*promql.Answer{"": answer}}
	for i, value := range values {
		name := fmt.Sprint("pod-", i)
		in.Serving = append(in.Serving, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.PodStatus{Phase: corev1.PodRunning}})
		answer.Samples = append(answer.Samples, promql.Sample{Pod: name, Value: value})
		app.Status.SelfHealing.Failing = append(app.Status.SelfHealing.Failing, appv1.FailingPod{Pod: name, Since: metav1.NewTime(now.Add(-time.Hour))})
	}
	return in
}

func isolatedFor(d time.Duration) []*corev1.Pod {
	return []*corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "kept", Labels: map[string]string{appv1.LabelIsolatedAt: fmt.Sprint(now.Add(-d).Unix())}}}}
}

func TestWhenNoPodIsIsolated(t *testing.T) {
	with := func(in Input, change func(*Input)) Input { change(&in); return in }
	for message, in := range map[string]Input{
		"0 of 3 pods fail":                    input(0, 0, 0),
		"2 of 3 pods fail: the cause is":      input(1, 1, 0),
		"1 of 1 pods fail: the cause is":      input(1),
		"pod pod-2 gives: NaN":                input(1, 0, math.NaN()),
		"without selfHealing.enabled":         with(input(1, 0, 0), func(in *Input) { in.Allowed = false }),
		"until the app is fully rolled out":   with(input(1, 0, 0), func(in *Input) { in.Settled = false }),
		"1 of 3 pods fail a check":            with(input(1, 0, 0), func(in *Input) { in.App.Status.SelfHealing = nil }),
		"Waiting for Prometheus":              with(input(1, 0, 0), func(in *Input) { in.Answers = nil }),
		"the next is isolated once kept is g": with(input(1, 0, 0), func(in *Input) { in.Isolated = isolatedFor(time.Minute) }),
	} {
		NewWithT(t).Expect(Decide(in)).To(And(HaveField("Isolate", BeNil()), HaveField("Delete", BeEmpty()), HaveField("Status.Message", ContainSubstring(message))))
	}
}

func TestOnePodIsIsolatedAndLaterDeleted(t *testing.T) {
	g, in := NewWithT(t), input(0, 1, 1, 0, 0)
	g.Expect(Decide(in)).To(And(HaveField("Isolate.Name", "pod-1"), HaveField("Why", "check errors was 1, over the max of 0.5")))
	in.Isolated = isolatedFor(time.Hour)
	g.Expect(Decide(in)).To(And(HaveField("Isolate", BeNil()), HaveField("Delete", in.Isolated)))
}

func TestAPodIsKeptOnlyIfIsolationTakesItsWorkAway(t *testing.T) {
	for spec, kept := range map[string]bool{
		"port: 80": true,
		"ports: [{name: metrics, containerPort: 90}, {name: http, containerPort: 80}]": true,
		"port: 80, service: {enabled: false}, extraServices: [{name: more}]":           true,
		"":                                    false,
		"port: 80, service: {enabled: false}": false,
		"port: 80, service: {selector: {app: another}}":    false,
		"processes: [{name: api, port: 80}]":               false,
		"service: {clusterIP: None}":                       false,
		"ports: [{name: metrics, containerPort: 90}]":      false,
		"ports: [{name: http-metrics, containerPort: 90}]": false,
		"ports: [{containerPort: 80, hostPort: 80}]":       false,
		"port: 80, pod: {hostNetwork: true}":               false,
		"port: 80, selfHealing: {keep: 0s}":                false,
	} {
		t.Run(spec, func(t *testing.T) {
			g, in := NewWithT(t), input(1, 0, 0)
			in.App.Spec.Port = nil
			g.Expect(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &in.App.Spec)).To(Succeed())
			plan := Decide(in)
			g.Expect(plan.Isolate).To(Equal(in.Serving[0]))
			in.Isolated = isolatedFor(time.Minute)
			if kept {
				g.Expect(plan).To(And(HaveField("Delete", BeEmpty()), HaveField("Status.Isolated", "pod-0")))
				g.Expect(Decide(in).Delete).To(BeEmpty())
			} else {
				g.Expect(plan).To(And(HaveField("Delete", in.Serving[:1]), HaveField("Status.Isolated", "")))
				g.Expect(Decide(in).Delete).To(Equal(in.Isolated), "one that was isolated earlier goes too")
			}
		})
	}
}
