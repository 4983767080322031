package integration

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

func TestTheHistorySaysWhatStartedEachReleaseAndBlamesNoOldCommit(t *testing.T) {
	t.Parallel()
	for name, gates := range map[string]string{"ReplicaSets": "", "a record": ", hooks: {preDeploy: {command: [migrate]}}"} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			spec := func(image, more string) string {
				return s.OfClass(fmt.Sprintf("image: %q, port: 80, envFrom: [{configMapRef: {name: other}}, {configMapRef: {name: settings}}]%s%s", image, gates, more))
			}
			latest := func(row string) {
				t.Helper()
				s.Eventually(func() string { return s.Plugin("history", "web", "--limit=1") }).Should(MatchRegexp(`Succeeded +serving,spec +` + row))
			}
			s.Class("defaults: {" + zone("a") + "}")
			s.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}")
			setSettings(s, "a")
			s.ReadyApp("web", spec("web:1", ""))
			latest("web:1 +install +user")
			s.App("web", spec("web:2", ""))
			kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
				g.Expect(app.Status.ObservedGeneration).To(Equal(app.Generation))
			})
			annotate(s, appv1.AnnotationChangeCause, "commit 1a2b")
			latest("web:2 +commit 1a2b +image +user")
			kit.EditAs(s, "flux", "settings", func(settings *corev1.ConfigMap) { settings.Data["value"] = "b" })
			latest("web:2 +ConfigMap settings +flux")
			s.Class("defaults: {" + zone("b") + "}")
			latest("web:2 +class " + s.Name)
			s.App("web", spec("web:2", ", args: [x]"))
			latest("web:2 +spec +user")
			s.Expect(strings.Count(s.Plugin("history", "web"), "commit 1a2b")).To(Equal(1))
		})
	}
}

func TestTheHistorySaysWhoEndedAReleaseAndEachDecisionIsOneEvent(t *testing.T) {
	s := parallel(t)
	person, name := s.As("edit"), "system:serviceaccount:"+s.Name+":edit"
	spec := func(image, migration string) string {
		return canaried(image, "steps: [{weight: 10}, {weight: 50}]") + ", hooks: {preDeploy: {image: " + migration + "}}"
	}
	s.ReadyApp("web", spec("web:1", "migrate:1"))
	s.App("web", spec("web:2", "crash:1"))
	s.Await("web", appv1.ReasonHookFailed)
	s.App("web", spec("web:3", "migrate:1"))
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	person.Plugin("abort", "web")
	s.Await("web", appv1.ReasonReleaseAborted)
	s.App("web", spec("web:4", "migrate:1"))
	person.Plugin("promote", "web", "--full")
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(jobsCreated(s)).To(Equal(4), "a hook still runs")
	person.Plugin("rollback", "web")
	s.Await("web", appv1.ReasonRolledBack)

	s.Expect(s.Plugin("history", "web")).To(And(
		MatchRegexp(`RolledBack +spec +web:4 +image +user +after \S+, promoted in full by %[1]s, rolled back by %[1]s\n`, name),
		MatchRegexp(`ReleaseAborted +web:3 +image +user +after \S+, aborted by %s\n`, name),
		MatchRegexp(`HookFailed +web:2 +image +user +after \S+, aborted by itself\n`),
		MatchRegexp(`\(web:2\) failed: its preDeploy hook did not succeed; read: kubectl logs job/`)))
	warnings := func() (reasons []string) {
		for _, event := range kit.List(s, &corev1.EventList{}, client.MatchingFields{"type": corev1.EventTypeWarning, "involvedObject.kind": appv1.Kind}).Items {
			reasons = append(reasons, event.Reason)
		}
		return reasons
	}
	s.Eventually(warnings).Should(ConsistOf(appv1.EventReleaseFailed, appv1.EventReleaseFailed, appv1.ReasonRolledBack))
}

func TestTheDiffOfAClassCountsMigrationsPeopleAndFreezes(t *testing.T) {
	s := parallel(t)
	s.Class("defaults: {" + zone("a") + "}")
	s.App("plain", s.OfClass(single))
	s.App("migrates", s.OfClass(hooked("web:1", "migrate:1")))
	s.App("timed", s.OfClass(canaried("web:1", "steps: [{weight: 10, hold: 1m}]")))
	s.App("manual", s.OfClass(canaried("web:1", "steps: [{weight: 10}]")))
	s.AwaitClass(appv1.ClassReady, kit.Updated(4))
	s.Plugin("freeze", "plain", "--for", "1h")
	s.Expect(s.TryPlugin(s.ClassManifest("defaults: {"+zone("b")+"}"), "diff", "-f", "-")).To(
		exitsWith(1, "1 would run a migration, 1 would wait for a person, and 1 for a freeze"))
	s.Await("plain", appv1.ReasonRolledOut)
	s.Expect(s.TryPlugin(kit.Manifest("plain", s.OfClass("image: 'web:2', port: 80")), "diff", "-f", "-")).To(exitsWith(1, "the release would wait. Releases are frozen until"))
}
