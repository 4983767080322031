package model

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// installed returns a simulation whose app has settled, and a function that does something and lets it settle again.
func installed(t *testing.T, gates Gates) (*simulation, func(action func(int) string)) {
	s := newSimulation(t, gates)
	s.run.install()
	s.Settle()
	return s, func(action func(int) string) {
		s.now = s.now.Add(time.Minute)
		action(0)
		s.Settle()
	}
}

func (s *simulation) configHash() string {
	return object.Get[*appsv1.Deployment](s.children, AppName).Spec.Template.Annotations[appv1.AnnotationConfigHash]
}

func TestASecretIsReleasedInAFreeze(t *testing.T) {
	s, do := installed(t, Gates{Hook: true, OnConfigChange: appv1.ConfigChangeRelease})
	before := s.configHash()
	do(s.run.freeze)
	do(s.run.rotate)
	NewWithT(t).Expect(s.configHash()).NotTo(Equal(before))
}

func TestASecretReachesThePodsInAFreezeAfterAFailedRelease(t *testing.T) {
	s, do := installed(t, Gates{Hook: true, OnConfigChange: appv1.ConfigChangeRelease})
	change(s, Code{Image: "crash:1", Port: 80})
	s.Settle()
	before := s.configHash()
	do(s.run.freeze)
	do(s.run.rotate)
	NewWithT(t).Expect(s.configHash()).NotTo(Equal(before))
}

func TestAnAppWithNoGatesRemembersThatAFreezeWasOverridden(t *testing.T) {
	s, do := installed(t, Gates{})
	do(s.run.freeze)
	change(s, Code{Image: "web:2", Port: 80})
	s.Settle()
	do(s.run.promoteFully)
	do(s.run.freeze)
	NewWithT(t).Expect(history.Summaries(resolve.App{AppService: s.app}, s.children)).To(ContainElement(HaveField("Promotion.Full", true)))
}
