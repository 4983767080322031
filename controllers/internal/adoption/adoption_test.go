package adoption

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
)

func TestAWorkloadThatOnlyTheClassNamesIsNotAdopted(t *testing.T) {
	app := &appv1.AppService{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec:       appv1.AppServiceSpec{Image: "a", AdoptionPolicy: appv1.AdoptIfUnowned, Processes: []appv1.Process{{Name: "own"}}},
	}
	checker := &Checker{App: resolve.Resolve(app, &appv1.AppServiceClassSpec{Defaults: &appv1.ClassDefaults{Processes: []appv1.Process{{Name: "given"}}}})}
	for name, want := range map[string]OmegaMatcher{"web": BeEmpty(), "web-own": BeEmpty(), "web-given": ContainSubstring("only the class names it")} {
		NewWithT(t).Expect(checker.Refusal(t.Context(), &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}})).To(want)
	}
}
