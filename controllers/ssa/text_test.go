package ssa_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ssa"
	"nebula.io/appservice-operator/tests/cluster"
)

// awkward is what YAML forbids, folds or gives a meaning to.
var awkward = []string{
	"\x7f", "\u0080", "\u0085", " \u0085 ", "\u009f", "\u00a0", "\u2028", "\u2029", "\ufeff", "\ufffd", "\ufffe", "\uffff", "\U0001f600", "\U0010ffff",
	"\x00", "\x1b", "\t", "\r\n", "\n---\n", " ", `"`, `\`, `\"`, `\u0085`, `":`, "'", "<<", "~", "null", "1e3", "? ", " #", "&a", strings.Repeat("k", 1100),
}

func randomText(random *rand.Rand) string {
	var text strings.Builder
	for range 1 + random.IntN(6) {
		if random.IntN(2) == 0 {
			text.WriteString(awkward[random.IntN(len(awkward))])
		} else {
			text.WriteRune(random.Int32N(1 << (7 + random.IntN(14))))
		}
	}
	return text.String()
}

func TestAnyTextArrivesUnchanged(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	log.SetLogger(logr.Discard())
	server, err := cluster.Start(ctx, cluster.Options{Bare: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(server.Stop()).To(Succeed()) })
	c, err := client.New(server.Config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	newApplier := func() *ssa.Applier {
		return &ssa.Applier{Client: c, Manager: manager, Memo: &ssa.Memo{}, Kinds: object.Kinds{
			{GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("Deployment")}, {GroupVersionKind: corev1.SchemeGroupVersion.WithKind("ConfigMap")},
		}}
	}

	texts, random := awkward, rand.New(rand.NewPCG(1, 1))
	for range 100 {
		texts = append(texts, randomText(random))
	}
	for i, text := range texts {
		// A volume's attributes are a map whose keys may be anything.
		name, labels, attributes := fmt.Sprint("text-", i), map[string]string{"a": "b"}, map[string]string{text: text}
		desired := []object.Config{appsv1ac.Deployment(name, "default").WithSpec(appsv1ac.DeploymentSpec().
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(corev1ac.PodTemplateSpec().WithLabels(labels).WithSpec(corev1ac.PodSpec().
				WithContainers(corev1ac.Container().WithName("a").WithImage("a").WithArgs(text)).
				WithVolumes(corev1ac.Volume().WithName("a").WithCSI(corev1ac.CSIVolumeSource().WithDriver("a").WithVolumeAttributes(attributes))))))}
		applier := newApplier()
		for _, result := range append(applier.DryRun(ctx, desired), applier.Apply(ctx, desired)...) {
			if result.Err != nil {
				t.Errorf("%+.40q: %v", text, result.Err)
				continue
			}
			applier.Owner = result.Live
			if pod := result.Live.(*appsv1.Deployment).Spec.Template.Spec; pod.Containers[0].Args[0] != text || pod.Volumes[0].CSI.VolumeAttributes[text] != text {
				t.Errorf("%+.40q arrived as %+.40q and %+.40q", text, pod.Containers[0].Args, pod.Volumes[0].CSI.VolumeAttributes)
			}
		}
		if applier.Owner == nil {
			continue
		}
		result := applier.ApplyStatus(ctx, appsv1ac.Deployment(name, "default").WithStatus(appsv1ac.DeploymentStatus().
			WithConditions(appsv1ac.DeploymentCondition().WithType("A").WithMessage(text))))
		if result.Err != nil || result.Live.(*appsv1.Deployment).Status.Conditions[0].Message != text {
			t.Errorf("%+.40q did not arrive in status: %v", text, result.Err)
		}
	}

	// Escaped as encoding/json does by default, this would outgrow the limit of a request.
	markup := map[string]string{"page": strings.Repeat("<&>", 300_000)}
	result := newApplier().Apply(ctx, []object.Config{corev1ac.ConfigMap("markup", "default").WithData(markup)})[0]
	g.Expect(result.Err).NotTo(HaveOccurred())
	g.Expect(result.Live.(*corev1.ConfigMap).Data["page"] == markup["page"]).To(BeTrue())
}
