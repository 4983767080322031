package revision

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

const withSecret = "image: a, envFrom: [{secretRef: {name: s}}]"

func secretOf(uid types.UID, password string) *Data {
	return DataOf(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{UID: uid}, Data: map[string][]byte{"password": []byte(password)}})
}

func configOf(data *Data) Config {
	return Config{Namespace: "shop", Data: map[object.Ref]*Data{secret: data}}
}

func TestAConfigHashConfirmsNoGuessWithoutTheSecretsUID(t *testing.T) {
	g, app := NewWithT(t), newApp(t, withSecret)
	hash := func(data *Data) string { return configOf(data).Hash(app, AppRefs(app)) }
	g.Expect(hash(secretOf("one", "1234"))).To(And(
		Equal(hash(secretOf("one", "1234"))), Not(Equal(hash(secretOf("other", "1234")))), Not(Equal(hash(secretOf("one", "1235")))),
		Not(ContainSubstring(configOf(secretOf("one", "1234")).digest(app, []object.Ref{secret})))))
}

func TestOnlyNewDataChangesThePodTemplate(t *testing.T) {
	app := newApp(t, withSecret)
	restored := newApp(t, withSecret)
	restored.Labels = map[string]string{appv1.LabelVeleroRestore: "r"}
	first, second := secretOf("one", "a"), secretOf("one", "b")
	hash := func(data *Data) string { return configOf(data).Hash(app, AppRefs(app)) }
	plain := func(data *Data) string { return configOf(data).digest(app, []object.Ref{secret}) }
	for name, test := range map[string]struct {
		app            resolve.App
		baseline, last string
		now            *Data
		restarts       bool
	}{
		"an upgrade":                        {app, plain(first), plain(first), first, false},
		"an upgrade after a change":         {app, plain(first), plain(second), second, false},
		"a change during an upgrade":        {app, plain(first), plain(first), second, true},
		"the Secret is made again":          {app, hash(first), hash(second), secretOf("two", "b").Succeeding(second), false},
		"it is made again, with other data": {app, hash(first), hash(second), secretOf("two", "c").Succeeding(second), true},
		"Velero restores both":              {restored, hash(first), hash(second), secretOf("two", "b"), false},
		"a change in a restored app":        {restored, hash(first), hash(first), second, true},
	} {
		g, live := NewWithT(t), &workload.Preserved{ConfigBaseline: test.baseline, ConfigHash: test.last}
		kept := preserved.Values{Workloads: map[object.Ref]*workload.Preserved{app.Main().Workload: live}}
		before, got := StoredMarks(kept, app.Main()), Of(test.app, kept, configOf(test.now)).Marks[resolve.MainProcess]
		g.Expect(got.Template != before.Template).To(Equal(test.restarts), name)
		g.Expect([]string{got.Baseline, got.Hash}).NotTo(ContainElement(BeElementOf(plain(first), plain(second))), name)

		// An operator that has restarted since finds the same.
		stored := got.Annotations("shop")
		*live = workload.Preserved{ConfigBaseline: stored[appv1.AnnotationConfigBaseline], ConfigHash: stored[appv1.AnnotationConfigHash], ConfigMark: stored[appv1.AnnotationConfigMark]}
		test.now.EarlierTags = nil
		g.Expect(Of(test.app, kept, configOf(test.now)).Marks[resolve.MainProcess]).To(Equal(got), name)
	}
}

func TestAKeyThatPodsNeedCanBeMissing(t *testing.T) {
	for spec, want := range map[string]string{
		"env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: password}}}]":                    "[]",
		"env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: other}}}]":                       "[key other of Secret s]",
		"env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: other, optional: true}}}]":       "[]",
		"pod: {volumes: [{name: v, secret: {secretName: s, items: [{key: other, path: other}]}}]}": "[key other of Secret s]",
	} {
		g, app, config := NewWithT(t), newApp(t, spec), configOf(secretOf("uid", "a"))
		g.Expect(fmt.Sprint(config.Missing(AppRefs(app)))).To(Equal(want), spec)
		g.Expect(config.Hash(app, AppRefs(app)) != "").To(Equal(want == "[]"), spec)
	}
}
