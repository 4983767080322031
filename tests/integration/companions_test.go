package integration

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/tests/kit"
)

const (
	roleCompanion = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: $(app.name)}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]}`
	optionalRole  = "options: [{name: role, default: true, defaults: {env: [{name: ROLE}]}, companions: [" + roleCompanion + "]}]"
)

func TestACompanionIsRepairedAndStaysWhileAnEarlierRevisionServes(t *testing.T) {
	s := parallel(t)
	s.Class(optionalRole)
	spec := func(more string) string {
		return s.OfClass("rollout: {canary: {steps: [{weight: 50}]}}, " + single + more)
	}
	app := s.ReadyApp("web", spec(""))
	role := kit.Get[*rbacv1.Role](s, "web")
	s.Expect(role.OwnerReferences).To(ConsistOf(HaveField("UID", app.UID)))
	s.Expect(role.ManagedFields).To(ConsistOf(HaveField("Manager", appv1.FieldManager)))
	for _, edit := range []func(*rbacv1.Role){
		func(r *rbacv1.Role) { r.Rules[0].Verbs = []string{"list"} }, func(r *rbacv1.Role) { r.Labels = nil },
	} {
		kit.Edit(s, "web", edit)
		kit.Until(s, "web", func(g Gomega, r *rbacv1.Role) {
			g.Expect(r).To(And(HaveField("Rules", role.Rules), HaveField("Labels", role.Labels)))
		})
	}
	kit.Delete[*rbacv1.Role](s, "web")
	kit.Appears[*rbacv1.Role](s, "web")

	s.App("web", spec(", classOptions: {role: false}"))
	s.Await("web", appv1.ReasonAwaitingPromotion)
	s.Expect(kit.Exists[*rbacv1.Role](s, "web")).To(BeTrue(), "the stable pods may need it")
	s.Plugin("promote", "web")
	kit.Gone[*rbacv1.Role](s, "web")
	kit.Until(s, "web-class", func(g Gomega, pin *corev1.ConfigMap) { g.Expect(class.ReadKinds(pin)).To(BeEmpty()) })

	s.ReadyApp("left", s.OfClass(single))
	s.Expect(kit.Exists[*rbacv1.Role](s, "left")).To(BeTrue())
	s.ReadyApp("left", single)
	kit.Gone[*rbacv1.Role](s, "left")
	kit.Gone[*corev1.ConfigMap](s, "left-class")
}

func TestACompanionTakesOverNothing(t *testing.T) {
	s := parallel(t)
	s.Apply("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: web}}")
	theirs := kit.Get[*rbacv1.Role](s, "web")
	s.Class(optionalRole)
	s.App("web", s.OfClass(single+", adoptionPolicy: IfUnowned"))
	s.Expect(s.Await("web", appv1.ReasonNameTaken).Status.Message).To(ContainSubstring("Role web: already exists and is left alone"))
	s.Expect(kit.Get[*rbacv1.Role](s, "web")).To(Equal(theirs))
	s.Kubectl("label", "role", "web", appv1.LabelName+"=web")
	s.ReadyApp("web", s.OfClass(single))
	s.Expect(kit.Get[*rbacv1.Role](s, "web").Rules).To(HaveLen(1))

	// Nor one of the app's own children.
	s.Class("companions: [{apiVersion: v1, kind: Service, metadata: {name: $(app.name)}, spec: {ports: [{port: 1}]}}]")
	s.Expect(s.Await("web", appv1.ReasonNameTaken).Status.Message).To(ContainSubstring("the app's own spec makes it"))
	s.Expect(kit.Get[*corev1.Service](s, "web").Spec.Ports).To(ConsistOf(HaveField("Port", BeEquivalentTo(80))))
}

func TestCompanionsOfTheOperatorsOwnKindsAreKeptApart(t *testing.T) {
	s := parallel(t)
	withValue := func(value string) string {
		return `defaults: {envFrom: [{configMapRef: {name: $(app.name)-env}}]}, companions: [{apiVersion: v1, kind: ConfigMap, metadata: {name: $(app.name)-env}, data: {A: ` + value + `}},
			{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: $(app.name)-data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}},
			{apiVersion: apps/v1, kind: Deployment, metadata: {name: $(app.name)-cache}, spec: {selector: {matchLabels: {cache: $(app.name)}},
				template: {metadata: {labels: {cache: $(app.name)}}, spec: {containers: [{name: cache, image: 'cache:1'}]}}}}]`
	}
	s.Class(withValue("a"))
	s.Expect(s.ReadyApp("web", s.OfClass(single)).Status.Companions).To(HaveLen(3))
	s.Expect(kit.Get[*appsv1.Deployment](s, "web-cache").Status.AvailableReplicas).To(BeEquivalentTo(1), "it is part of Ready")
	pods := s.PodUIDs(podsOfApp("web"))
	s.Class(withValue("b"))
	s.Eventually(s.PodUIDs).WithArguments(podsOfApp("web")).Should(And(HaveLen(1), Not(Equal(pods))))
	s.AwaitClass(appv1.ClassReady, kit.Updated(1))

	s.Class("rollout: {maxConcurrent: 1}")
	kit.Gone[*appsv1.Deployment](s, "web-cache")
	kit.Gone[*corev1.ConfigMap](s, "web-env")
	s.Expect(kit.Get[*corev1.PersistentVolumeClaim](s, "web-data")).To(And(HaveField("OwnerReferences", BeEmpty()), HaveField("DeletionTimestamp", BeNil())))
}

func TestStatusNamesWhatACompanionLacks(t *testing.T) {
	s := parallel(t)
	group := s.Name + ".example.com"
	s.Class(fmt.Sprintf("companions: [{apiVersion: %s/v1, kind: Bucket, metadata: {name: $(app.name)}, spec: {size: 1}}]", group))
	s.App("web", s.OfClass(single+", rollout: {progressDeadlineSeconds: 3}"))
	s.Expect(s.Await("web", appv1.ReasonAPIMissing).Status.Message).To(ContainSubstring("Bucket web: the cluster does not serve this kind"))
	kit.Appears[*appsv1.Deployment](s, "web")

	s.InstallCRD(group, "Bucket")
	s.Expect(s.Await("web", appv1.ReasonChildRejected).Status.Message).To(HavePrefix(`Add {apiGroup: "` + group + `", resource: buckets} to the chart value rbac.companions`))
	s.Kubectl("create", "clusterrole", s.Name, "--verb=get,list,watch,create,patch,delete", "--resource=buckets."+group)
	s.Kubectl("create", "clusterrolebinding", s.Name, "--clusterrole="+s.Name, "--serviceaccount=appservice-system:appservice-operator")
	s.Await("web", appv1.ReasonRolledOut)

	report := func(condition string) {
		s.Kubectl("patch", "buckets."+group, "web", "--subresource=status", "--type=merge", "-p", `{"status": {"conditions": [`+condition+`]}}`)
	}
	report(`{"type": "Ready", "status": "False", "message": "over quota"}`)
	s.Expect(s.Await("web", appv1.ReasonCompanionNotReady).Status.Message).To(Equal("Bucket web is not ready: over quota"))
	kit.Until(s, "web", func(g Gomega, app *appv1.AppService) { g.Expect(app.Status.Phase).To(Equal(appv1.PhaseDegraded)) })
	report(`{"type": "Stalled", "status": "True", "message": "no such region"}`)
	s.Await("web", appv1.ReasonCompanionFailed)
	report("")
	s.Await("web", appv1.ReasonRolledOut)

	requests, err := env.Requests()
	s.Expect(err).NotTo(HaveOccurred())
	reads := 0
	for _, r := range requests {
		if r.Resource == "buckets" && (r.Verb == "list" || r.Verb == "watch") {
			reads++
			s.Expect(r.Query.Get("labelSelector")).To(Equal(appv1.LabelCompanion))
		}
	}
	s.Expect(reads).NotTo(BeZero())
}

func TestAnEditOfThePinMakesNoCompanion(t *testing.T) {
	s := parallel(t)
	s.Class(optionalRole)
	s.ReadyApp("web", s.OfClass(single))
	s.AwaitClass(appv1.ClassReady, kit.Updated(1))
	// While the rollout is paused, nothing moves the pin back.
	s.Class(optionalRole + ", rollout: {paused: true}")
	s.AwaitClass(appv1.ClassReady, kit.Updated(1))

	var own appv1.AppServiceClassSpec
	s.Expect(yaml.Unmarshal([]byte("companions: ["+strings.Replace(roleCompanion, "$(app.name)", "mine", 1)+"]"), &own)).To(Succeed())
	forged := class.RevisionOf(own)
	kit.Edit(s, "web-class", func(pin *corev1.ConfigMap) {
		pin.Data["revision"], pin.Data["defaults"], pin.Data["extras"] = forged.ID, forged.JSON, forged.Extras
	})
	kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status).To(And(HaveField("Phase", appv1.PhaseReady), HaveField("Warnings", ContainElement(HaveField("Reason", appv1.WarningCompanionsHeld)))))
	})
	s.Expect(kit.List(s, &rbacv1.RoleList{}).Items).To(ConsistOf(HaveField("Name", "web")))
}

func TestCompanionsFollowTheirAppToAnotherShard(t *testing.T) {
	s := alone(t)
	s.Expect(operator.Stop()).To(Succeed())
	for _, shard := range []string{"a", "b"} {
		env.StartOperatorFor(t, "--watch-label-selector="+shardSelector(shard))
	}
	s.Class(optionalRole)
	appInShard(s, "web", "a", s.OfClass(single))
	s.Await("web", appv1.ReasonRolledOut)
	role := kit.Get[*rbacv1.Role](s, "web")

	moveToShard(s, "web", "b")
	kit.Until(s, "web", func(g Gomega, r *rbacv1.Role) {
		g.Expect(r).To(And(HaveField("UID", role.UID), HaveField("Labels", HaveKeyWithValue(appv1.LabelShard, "b"))))
	})
	kit.Edit(s, "web", func(r *rbacv1.Role) { r.Rules = nil })
	kit.Until(s, "web", func(g Gomega, r *rbacv1.Role) { g.Expect(r.Rules).To(Equal(role.Rules)) })

	t.Log("A move and an option that is turned off, in one edit")
	appInShard(s, "web", "a", s.OfClass(single+", classOptions: {role: false}"))
	kit.Gone[*rbacv1.Role](s, "web")
	s.Await("web", appv1.ReasonRolledOut)
}
