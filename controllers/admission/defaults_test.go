package admission

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func TestDefaultsFillOnlyWhatTheUserLeftOut(t *testing.T) {
	g, defaults := NewWithT(t), &Defaults{}
	g.Expect(defaults.Set(`{"resources": {"requests": {"cpu": "1", "memory": "1Gi"}, "limits": {"memory": "2Gi"}},
		"imagePullSecrets": [{"name": "ours"}]}`)).To(Succeed())
	for given, want := range map[string]string{
		`{image: a}`: `{image: a, resources: {requests: {cpu: "1", memory: 1Gi}, limits: {memory: 2Gi}}, pod: {imagePullSecrets: [{name: ours}]}}`,
		`{image: a, resources: {limits: {memory: 1Mi}}, pod: {imagePullSecrets: [{name: theirs}]}}`: `{image: a,
			resources: {requests: {cpu: "1"}, limits: {memory: 1Mi}}, pod: {imagePullSecrets: [{name: theirs}]}}`,
	} {
		var spec appv1.AppServiceSpec
		g.Expect(yaml.UnmarshalStrict([]byte(given), &spec)).To(Succeed())
		defaults.fill(&spec)
		g.Expect(yaml.Marshal(spec)).To(MatchYAML(want))
	}
	g.Expect(defaults.Set(`{"resource": {}}`)).To(MatchError(ContainSubstring(`unknown field "resource"`)))
}
