package revision

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

var secret = object.Ref{Kind: "Secret", Name: "s"}

func newApp(t *testing.T, spec string) resolve.App {
	t.Helper()
	app := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &app.Spec)).To(Succeed())
	return resolve.Resolve(app, nil)
}

func TestTheConfigHashReachesTheTemplateOnlyOnceItChanges(t *testing.T) {
	app := newApp(t, "image: a, envFrom: [{secretRef: {name: s}}]")
	// The empty data stands for a Secret that is missing.
	with := func(data string) Config {
		config := Config{Data: map[object.Ref]*Data{secret: nil}}
		if data != "" {
			config.Data[secret] = secretOf("uid", data)
		}
		return config
	}
	hash := func(data string) string { return with(data).Hash(app, AppRefs(app)) }
	for name, test := range map[string]struct{ baseline, last, now, want string }{
		"first sight":        {"", "", "a", ""},
		"unchanged":          {"a", "a", "a", ""},
		"changed":            {"a", "a", "b", "b"},
		"missing after that": {"a", "b", "", "b"},
		"changed back":       {"a", "b", "a", ""},
	} {
		kept := preserved.Values{Workloads: map[object.Ref]*workload.Preserved{
			app.Main().Workload: {ConfigBaseline: hash(test.baseline), ConfigHash: hash(test.last)},
		}}
		NewWithT(t).Expect(ConfigAnnotation(Of(app, kept, with(test.now)).Main())).To(Equal(hash(test.want)), name)
	}
	NewWithT(t).Expect(hash("b")).NotTo(BeElementOf("", hash("a")))
}

func TestConfigThatCouldNotBeReadIsNeitherMissingNorHashed(t *testing.T) {
	required, optional := newApp(t, "envFrom: [{secretRef: {name: s}}]"), newApp(t, "envFrom: [{secretRef: {name: s, optional: true}}]")
	absent := Config{Data: map[object.Ref]*Data{secret: nil}}
	for name, test := range map[string]struct {
		app             resolve.App
		config          Config
		missing, hashed bool
	}{
		"not read":            {required, Config{}, false, false},
		"absent":              {required, absent, true, false},
		"absent and optional": {optional, absent, false, true},
		"optional, not read":  {optional, Config{}, false, false},
	} {
		g, refs := NewWithT(t), AppRefs(test.app)
		g.Expect(len(test.config.Missing(refs)) > 0).To(Equal(test.missing), name)
		g.Expect(test.config.Hash(test.app, refs) != "").To(Equal(test.hashed), name)
	}
}
