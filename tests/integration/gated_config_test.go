package integration

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// These tests change the ConfigMaps and Secrets of an app that has a hook, a canary or autoRollback.

func TestEditingASecretDuringACanaryRestartsBothSidesAndKeepsTheStep(t *testing.T) {
	s := parallel(t)
	setToken(s, "1")
	canary := startCanary(s, usesSecret)
	revision := kit.Get[*appv1.AppService](s, "web").Status.Release.Revision

	rotateAndAwaitRestart(s)
	s.Eventually(func() any { return s.PodUIDs(canaryPods) }).Should(ConsistOf(Not(Equal(canary.UID))))
	s.Expect(atStep(s, 1, appv1.ReasonAwaitingPromotion).Status.Release.Revision).To(Equal(revision))
	awaitImages(s, "web:1", "web:1", "web:2")
}

func TestACanaryOfAConfigChangeNamesItsCause(t *testing.T) {
	s := parallel(t)
	setSettings(s, "1")
	s.ReadyApp("web", canaried("web:1", oneStep)+usesSettings)
	pods := s.PodUIDs()
	setSettings(s, "2")
	kit.Until(s, "web", hasCause(appv1.ReasonAwaitingPromotion, "ConfigMap settings"))
	s.Expect(s.PodUIDs(stablePods)).To(Equal(pods))
}

func TestARotatedSecretPassesNoGate(t *testing.T) {
	s := parallel(t)
	setToken(s, "1")
	s.ReadyApp("web", web+usesSecret+", hooks: {preDeploy: {command: [migrate]}}, rollout: {canary: {"+oneStep+"}}")
	rotateAndAwaitRestart(s)
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(jobsCreated(s)).To(Equal(1))
	s.Expect(s.ReplicaSets()).To(HaveLen(2), "there was no canary")
}

func TestOneApplyOfConfigAndImageIsOneRelease(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		gate     string
		appFirst bool
		jobs     int
	}{
		"config first":           {"", false, 0},
		"app first":              {"", true, 0},
		"config first, and hook": {", hooks: {preDeploy: {command: [migrate]}}", false, 2},
		"app first, and hook":    {", hooks: {preDeploy: {command: [migrate]}}", true, 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			apply := func(version int) {
				documents := []string{
					fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {version: v%d}}", version),
					kit.Manifest("web", fmt.Sprintf("image: 'web:%d', port: 80, envFrom: [{configMapRef: {name: settings}}]", version)+test.gate),
				}
				if test.appFirst {
					documents[0], documents[1] = documents[1], documents[0]
				}
				// On a busy machine, a client-side apply can take longer between two documents than the operator waits.
				applyText(s, "---\n"+strings.Join(documents, "\n---\n"), "--server-side")
				s.Await("web", appv1.ReasonRolledOut)
			}
			apply(1)
			apply(2)
			s.AwaitSilence()
			s.Expect(s.ReplicaSets()).To(HaveLen(2))
			s.Expect(jobsCreated(s)).To(Equal(test.jobs))
		})
	}
}

// The Secrets Store CSI driver makes its Secret only when a pod first mounts the volume.
func TestAFirstPodStartsBeforeASecretThatItsVolumeCreates(t *testing.T) {
	s := parallel(t)
	s.App("web", "image: 'web:1', volumeMounts: [{name: vault, mountPath: /vault}], "+
		"pod: {volumes: [{name: vault, csi: {driver: secrets-store.csi.k8s.io, readOnly: true}}]}"+usesSecret+rollsBack)
	awaitImages(s, "web:1")
	setToken(s, "1")
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(kit.Get[*appsv1.Deployment](s, "web").Status.AvailableReplicas).To(BeEquivalentTo(1))
}

const usesSettings = ", envFrom: [{configMapRef: {name: settings}}]"

func setSettings(s *kit.Space, value string) {
	s.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {value: '" + value + "'}}")
}

func TestAnAppsOwnRecordIsNoConfig(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", hooked("web:1", "migrate:1")+", envFrom: [{configMapRef: {name: web-release, optional: true}}]")
	s.AwaitSilence()
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(jobsCreated(s)).To(BeNumerically("<=", 2))
}

func TestTheOnlyPodStaysWhileItsReplacementCouldNotStart(t *testing.T) {
	s := parallel(t)
	const spec = "image: 'web:1', storage: [{name: data, size: 1Gi, mountPath: /data}]"
	s.ReadyApp("web", spec)
	pods := s.PodUIDs()
	s.App("web", spec+usesSecret)
	s.Expect(s.Await("web", appv1.ReasonConfigMissing).Status.Phase).To(Equal(appv1.PhaseProgressing), "the Secret may only be late")
	s.App("web", spec+", env: [{name: A, valueFrom: {secretKeyRef: {name: token, key: other}}}]")
	setToken(s, "1")
	kit.Until(s, "web", hasCause(appv1.ReasonConfigMissing, "key other of Secret token"))
	s.Expect(s.PodUIDs()).To(Equal(pods))

	s.ReadyApp("web", spec+usesSecret)
	pods = s.PodUIDs()
	kit.Delete[*corev1.Secret](s, "token")
	s.Await("web", appv1.ReasonConfigMissing)
	s.Plugin("restart", "web")
	s.Consistently(s.PodUIDs).Should(Equal(pods))
}

func TestTheOnlyPodStaysWhileAClaimOrAServiceAccountIsMissing(t *testing.T) {
	s := parallel(t)
	const spec = "image: 'web:1', rollout: {strategy: {type: Recreate}}"
	s.ReadyApp("web", spec)
	pods := s.PodUIDs()
	s.App("web", spec+", pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: typo}}]}")
	kit.Until(s, "web", hasCause(appv1.ReasonConfigMissing, "PersistentVolumeClaim typo"))
	s.App("web", spec+", pod: {serviceAccountName: late}")
	kit.Until(s, "web", hasCause(appv1.ReasonConfigMissing, "ServiceAccount late"))
	s.Expect(s.PodUIDs()).To(Equal(pods))

	s.Kubectl("create", "serviceaccount", "late")
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(s.Pods()).To(ConsistOf(HaveField("Spec.ServiceAccountName", "late")))
}

func TestEqualSecretsDoNotShowAsEqualAndOneThatIsMadeAgainRestartsNothing(t *testing.T) {
	s := parallel(t)
	hash := func() string { return kit.Get[*appsv1.Deployment](s, "web").Annotations[appv1.AnnotationConfigHash] }
	setToken(s, "1")
	s.ReadyApp("web", "image: 'web:1'"+usesSecret)
	before, pods := hash(), s.PodUIDs()
	kit.Delete[*corev1.Secret](s, "token")
	setToken(s, "1")
	s.Eventually(hash).ShouldNot(Equal(before), "the name, the namespace and a guess must not give the hash")
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(s.PodUIDs()).To(Equal(pods))
}
