package kit

import (
	"context"
	"fmt"

	"github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// A class has no namespace, so each test's is named like its Space.

// ClassManifest returns the test's AppServiceClass, given the inside of its spec in YAML's flow style.
func (s *Space) ClassManifest(spec string) string {
	return fmt.Sprintf("{apiVersion: app.nebula.io/v1, kind: AppServiceClass, metadata: {name: %s}, spec: {%s}}", s.Name, spec)
}

// Class applies the whole spec of the test's class, which is deleted when the test ends.
func (s *Space) Class(spec string) {
	s.T.Helper()
	s.applyClass(s.ClassManifest(spec))
}

func (s *Space) applyClass(manifest string) {
	s.T.Helper()
	s.Apply(manifest)
	class := &appv1.AppServiceClass{}
	class.Name = s.Name
	s.T.Cleanup(func() {
		s.Expect(client.IgnoreNotFound(s.Env.Client.Delete(context.Background(), class))).To(gomega.Succeed())
	})
}

// OfClass returns an app's spec with the name of the test's class.
func (s *Space) OfClass(spec string) string { return "appServiceClassName: " + s.Name + ", " + spec }

// AwaitClass waits until the status of the test's class is current, has a phase and passes
// any further checks. kstatus and Argo CD must then read it as that phase.
func (s *Space) AwaitClass(phase appv1.ClassPhase, checks ...gomega.OmegaMatcher) appv1.AppServiceClassStatus {
	s.T.Helper()
	class := Until(s, s.Name, func(g gomega.Gomega, class *appv1.AppServiceClass) {
		g.Expect(class.Status.ObservedGeneration).To(gomega.Equal(class.Generation))
		g.Expect(class.Status.Phase).To(gomega.Equal(phase), class.Status.Message)
		g.Expect(class.Status).To(gomega.And(checks...))
	})
	argo, err := NewArgoCD()
	s.Expect(err).NotTo(gomega.HaveOccurred())
	defer argo.Close()
	want := map[appv1.ClassPhase]struct {
		kstatus kstatus.Status
		health  string
	}{
		appv1.ClassReady: {kstatus.CurrentStatus, "Healthy"}, appv1.ClassProgressing: {kstatus.InProgressStatus, "Progressing"},
		appv1.ClassPaused: {kstatus.InProgressStatus, "Healthy"}, appv1.ClassHalted: {kstatus.FailedStatus, "Degraded"},
		appv1.ClassInvalid: {kstatus.FailedStatus, "Degraded"},
	}[phase]
	if ready := meta.FindStatusCondition(class.Status.Conditions, appv1.ConditionReady); ready.Reason == appv1.ReasonFrozen {
		want.health = "Suspended"
	}
	health, _, err := argo.Health(class)
	s.Expect(health, err).To(gomega.Equal(want.health))
	s.Expect(Kstatus(class)).To(gomega.Equal(want.kstatus))
	return class.Status
}

// Updated matches the status of a class of which so many apps are updated.
func Updated(apps int) gomega.OmegaMatcher {
	return gomega.HaveField("Updated", gomega.BeEquivalentTo(apps))
}
