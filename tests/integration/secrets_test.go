package integration

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

const withPassword = single + ", generatedSecrets: [{name: password, length: 40, env: PASSWORD}]"

func TestASecretIsGeneratedOnce(t *testing.T) {
	s := parallel(t)
	spec := withPassword + ", hooks: {preDeploy: {args: [migrate]}}"
	s.Expect(s.TryPlugin(kit.Manifest("web", spec), "diff", "-f", "-")).To(And(HaveField("Code", 1), HaveField("Remarks", Not(ContainSubstring("web-password")))))
	s.Expect(kit.Exists[*corev1.Secret](s, "web-password")).To(BeFalse())
	app := s.ReadyApp("web", spec)
	secret := kit.Get[*corev1.Secret](s, "web-password")
	value := string(secret.Data["value"])
	s.Expect(value).To(MatchRegexp(`^[A-Z0-9]{40}$`))
	s.Expect(secret).To(And(HaveField("OwnerReferences", BeEmpty()), HaveField("Immutable", HaveValue(BeTrue()))))
	s.Expect(kit.Get[*batchv1.Job](s, app.Status.Release.Job).Spec.Template.Spec.Containers[0].Env).To(ConsistOf(HaveField("ValueFrom.SecretKeyRef.Name", "web-password")))
	s.Expect(s.ReplicaSets()).To(HaveLen(1))
	for _, seen := range history.In(s.Name) {
		s.Expect(kit.Condition(seen, appv1.ConditionReady).Reason).NotTo(Equal(appv1.ReasonConfigMissing))
	}
	shown := s.Plugin("export", "web") + s.Plugin("status", "web") + s.Kubectl("get", "appservices,events,"+childResources(), "-o", "yaml") + operator.Logs()
	s.Expect(shown).NotTo(Or(ContainSubstring(value), ContainSubstring(base64.StdEncoding.EncodeToString([]byte(value)))))

	pods := s.PodUIDs(podsOfApp("web"))
	kit.Delete[*corev1.Secret](s, "web-password")
	s.Expect(s.Await("web", appv1.ReasonSecretLost).Status.Message).To(ContainSubstring("kubectl create secret generic web-password --from-literal=value="))
	s.App("web", spec+", args: [new]")
	s.Await("web", appv1.ReasonSecretLost)
	s.Expect(kit.Exists[*corev1.Secret](s, "web-password")).To(BeFalse())
	s.App("web", spec)
	s.Await("web", appv1.ReasonSecretLost)
	s.Kubectl("create", "secret", "generic", "web-password", "--from-literal=value="+value)
	s.Await("web", appv1.ReasonRolledOut)
	s.Expect(s.PodUIDs(podsOfApp("web"))).To(Equal(pods))
}

func TestNoNewSecretMeetsOldData(t *testing.T) {
	s := parallel(t)
	const claim = ", storage: [{name: data, size: 1Gi, mountPath: /data}]"
	// An app that has a claim can gain a Secret.
	s.ReadyApp("web", single+claim)
	s.ReadyApp("web", withPassword+claim)
	// Times are stored in seconds.
	awaitNextSecond := func(claim *corev1.PersistentVolumeClaim) {
		s.Eventually(func() time.Duration { return time.Since(claim.CreationTimestamp.Time) }).Should(BeNumerically(">", time.Second))
	}
	again := func() {
		kit.Delete[*appv1.AppService](s, "web")
		kit.Gone[*appsv1.Deployment](s, "web")
		awaitNextSecond(kit.Get[*corev1.PersistentVolumeClaim](s, "web-data"))
	}
	secret := kit.Get[*corev1.Secret](s, "web-password")
	again()
	s.ReadyApp("web", withPassword+claim)
	s.Expect(kit.Get[*corev1.Secret](s, "web-password")).To(Equal(secret))

	again()
	kit.Delete[*corev1.Secret](s, "web-password")
	s.App("web", withPassword+claim)
	s.Expect(s.Await("web", appv1.ReasonSecretLost).Status.Message).To(ContainSubstring("a claim that is older"))
	s.Apply("{apiVersion: app.nebula.io/v1, kind: AppService, metadata: {name: restored, labels: {velero.io/restore-name: a}}, spec: {" + withPassword + "}}")
	s.Expect(s.Await("restored", appv1.ReasonSecretLost).Status.Message).To(ContainSubstring("restored from a backup"))
	// One that the app has yet to adopt counts too.
	s.Apply("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: moved-data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}")
	awaitNextSecond(kit.Get[*corev1.PersistentVolumeClaim](s, "moved-data"))
	s.App("moved", withPassword+claim+", adoptionPolicy: IfUnowned")
	s.Expect(s.Await("moved", appv1.ReasonNameTaken).Status.Message).To(ContainSubstring("older than itself, moved-data"))
	s.Expect(kit.List(s, &corev1.SecretList{}).Items).To(BeEmpty())
	s.Eventually(s.Pods).Should(BeEmpty())
}

func TestARefusedSecretShowsNoValueAndAnotherAppsIsNotShared(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("a", "image: a, generatedSecrets: [{name: b-c}]")
	s.App("a-b", "image: a, generatedSecrets: [{name: c}]")
	s.Expect(s.Await("a-b", appv1.ReasonNameTaken).Status.Message).To(ContainSubstring(`gives it to "a"`))

	s.Admit("secrets", func(request admission.Request) admission.Response {
		_, data, _ := strings.Cut(string(request.Object.Raw), `"data":`)
		return admission.Denied("no: " + data)
	})
	s.App("web", withPassword)
	s.Expect(s.Await("web", appv1.ReasonChildRejected).Status.Message).To(ContainSubstring(`no: {"value":"***"}`))
}
