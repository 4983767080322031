package advice

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func TestBudget(t *testing.T) {
	for spec, warns := range map[string]bool{
		`{}`: false,
		`{disruptionBudget: {maxUnavailable: 1}}`:                                                           false,
		`{disruptionBudget: {maxUnavailable: 0}}`:                                                           true,
		`{disruptionBudget: {maxUnavailable: 10%}}`:                                                         false,
		`{disruptionBudget: {minAvailable: 1}}`:                                                             true,
		`{replicas: 2, disruptionBudget: {minAvailable: 1}}`:                                                false,
		`{replicas: 3, disruptionBudget: {minAvailable: 70%}}`:                                              true,
		`{replicas: 9, autoscaling: {minReplicas: 2, maxReplicas: 9}, disruptionBudget: {minAvailable: 2}}`: true,
	} {
		g, app := NewWithT(t), &appv1.AppService{}
		g.Expect(yaml.UnmarshalStrict([]byte(spec), &app.Spec)).To(Succeed())
		g.Expect(Budget(app) != "").To(Equal(warns), spec)
	}
}

func TestImage(t *testing.T) {
	for image, warns := range map[string]bool{
		"nginx": true, "nginx:latest": true, "registry.example:5000/nginx": true,
		"nginx:1.25": false, "nginx@sha256:abc": false, "nginx:latest@sha256:abc": false,
	} {
		NewWithT(t).Expect(Image(&appv1.AppService{Spec: appv1.AppServiceSpec{Image: image}}) != "").To(Equal(warns), image)
	}
}
