package resolve

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func BenchmarkAnAppOfThePlatformExample(b *testing.B) {
	g, app, class := NewWithT(b), &appv1.AppService{}, &appv1.AppServiceClass{}
	for file, into := range map[string]any{"app.yaml": app, "class.yaml": class} {
		text, err := os.ReadFile("../../deploy/examples/platform/" + file)
		g.Expect(yaml.UnmarshalStrict(text, into), err).To(Succeed())
	}
	g.Expect(Resolve(app, &class.Spec).Invalid).NotTo(HaveOccurred())
	for b.Loop() {
		Resolve(app, &class.Spec)
	}
}
