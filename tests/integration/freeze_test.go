package integration

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestUnderAFreezeChangesWaitAndThenGoAheadByThemselves(t *testing.T) {
	t.Parallel()
	for _, frozen := range []string{"the apps", "the class"} {
		t.Run(frozen, func(t *testing.T) {
			s := parallel(t)
			const gates = ", hooks: {preDeploy: {command: [migrate]}}, rollout: {canary: {steps: [{weight: 50, hold: 0s}]}}"
			specs := map[string]string{"image": "", "gated": gates, "config": usesSettings, "restarts": usesSettings + ", rollout: {onConfigChange: Restart}", "back": ""}
			apply := func(name, image string) {
				s.App(name, s.OfClass(fmt.Sprintf("image: %q, port: 80%s", image, specs[name])))
			}
			freeze := func(length string) {
				if frozen == "the class" {
					s.Plugin("freeze", "appserviceclass/"+s.Name, "--for", length)
					return
				}
				for name := range specs {
					s.Plugin("freeze", name, "--for", length)
				}
			}
			s.Class("rollout: {maxConcurrent: 5}, defaults: {" + zone("a") + "}")
			setSettings(s, "a")
			for name := range specs {
				apply(name, "web:1")
			}
			s.Await("back", appv1.ReasonRolledOut)
			apply("back", "web:2")
			for name := range specs {
				s.Await(name, appv1.ReasonRolledOut)
			}
			freeze("1h")
			templates := len(s.ReplicaSets())

			apply("image", "web:2")
			apply("gated", "web:2")
			setSettings(s, "b")
			s.Class("rollout: {maxConcurrent: 5}, defaults: {" + zone("b") + "}")
			for _, name := range []string{"image", "gated", "config", "restarts"} {
				s.Expect(s.Await(name, appv1.ReasonFrozen).Status.FrozenUntil).NotTo(BeNil())
			}
			s.AwaitClass(appv1.ClassPaused, kit.Updated(0), HaveField("Message", MatchRegexp("[Ff]rozen")))
			s.Expect(waitFor(s, "image")).To(exitsWith(3, "is frozen\nCause: Frozen: Releases are frozen (by class .* )?until .*promote image --full"))

			s.Plugin("rollback", "back")
			s.Expect(imageOf(s, "back")).To(Equal("web:1"))
			s.Kubectl("scale", "appservice/image", "--replicas=3")
			kit.Until(s, "image", func(g Gomega, d *appsv1.Deployment) { g.Expect(d.Status.AvailableReplicas).To(BeEquivalentTo(3)) })
			s.Expect(slices.DeleteFunc(s.ReplicaSets(), func(rs appsv1.ReplicaSet) bool { return rs.Labels[appv1.LabelTrack] != appv1.TrackStable })).To(HaveLen(templates))
			s.Expect([]string{imageOf(s, "image"), imageOf(s, "gated"), zoneOf(s, "image")}).To(Equal([]string{"web:1", "web:1", "a"}))
			s.Expect(jobsCreated(s)).To(Equal(1))

			freeze("3s")
			s.AwaitClass(appv1.ClassReady, kit.Updated(4))
			for name, image := range map[string]string{"image": "web:2", "gated": "web:2", "config": "web:1", "restarts": "web:1"} {
				s.Expect(s.Await(name, appv1.ReasonRolledOut).Status).To(And(HaveField("CurrentImage", image), HaveField("FrozenUntil", BeNil())))
				s.Expect(zoneOf(s, name)).To(Equal("b"))
			}
			s.Expect(kit.Get[*appsv1.Deployment](s, "config").Spec.Template.Annotations).To(HaveKey(appv1.AnnotationConfigHash))
			kit.Gone[*corev1.ConfigMap](s, "image-release")
			s.Await("back", appv1.ReasonRolledBack)
		})
	}
}

func TestWhatPassesAFreeze(t *testing.T) {
	s := parallel(t)
	spec := func(image string) string {
		return "image: " + image + ", port: 80, env: [{name: T, valueFrom: {secretKeyRef: {name: token, key: token}}}]" + usesSettings
	}
	replaced := func(cause string, act func()) {
		t.Helper()
		before := s.PodUIDs()
		act()
		s.Eventually(s.PodUIDs).Should(And(HaveLen(1), Not(Equal(before))), cause)
		s.Expect(imageOf(s, "web")).To(Equal("web:1"), cause)
	}
	setSettings(s, "a")
	setSecret(s, "a")
	s.ReadyApp("web", spec("web:1"))
	s.App("web", spec("crash:2"))
	s.Await("web", appv1.ReasonCrashLoopBackOff)
	s.Plugin("freeze", "web", "--for", "1h")
	kit.Appears[*corev1.ConfigMap](s, "web-release")
	s.Expect(s.ReadyApp("web", spec("web:1")).Status.FrozenUntil).NotTo(BeNil(), "a revert passes")

	s.App("web", spec("web:2"))
	s.Await("web", appv1.ReasonFrozen)
	s.Expect(s.TryPlugin("", "promote", "web").Remarks).To(ContainSubstring("add --full"))
	replaced("a rotated Secret", func() { setSecret(s, "b") })
	replaced("a restart", func() { s.Plugin("restart", "web") })
	replaced("a repair", func() { kit.Delete[*appsv1.Deployment](s, "web") })

	s.Plugin("abort", "web")
	s.Await("web", appv1.ReasonReleaseAborted)
	s.Plugin("unfreeze", "web")
	s.Expect(waitFor(s, "web")).To(exitsWith(1, "ReleaseAborted"))
	s.Expect(imageOf(s, "web")).To(Equal("web:1"), "an abort outlasts the freeze")

	annotate(s, appv1.AnnotationFrozenUntil, "Monday")
	s.App("web", spec("web:3"))
	kit.Until(s, "web", hasCause(appv1.ReasonFrozen, `"Monday" is no RFC 3339 time: write it as`))
	s.Plugin("promote", "web", "--full")
	s.Expect(s.Await("web", appv1.ReasonRolledOut).Status).To(And(HaveField("CurrentImage", "web:3"), HaveField("Warnings", ConsistOf(HaveField("Reason", appv1.WarningInvalidFreeze)))))
	s.Expect(s.TryPlugin("", "freeze", "web", "--until", "2030-01-31 09:00")).To(exitsWith(1, "is no RFC 3339 time"))
}
