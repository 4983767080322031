package importer

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

// jobOf returns a Job that is tried once, and whose command is its name.
func jobOf(name, annotations, pod string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: shop-%s, annotations: {%s}}, spec: {backoffLimit: 0,
 template: {metadata: {labels: {}}, spec: {restartPolicy: Never, %s containers: [{name: job, image: "shop:1", command: [%[1]s]}]}}}}`+"\n---\n", name, annotations, pod)
}

const (
	preUpgrade  = "helm.sh/hook: pre-upgrade"
	postUpgrade = "helm.sh/hook: post-upgrade"
)

func edited(text string, oldNew ...string) string {
	return strings.NewReplacer(oldNew...).Replace(text)
}

// asLive returns a hook Job as a cluster has it, made in some year.
func asLive(job, year string) string {
	return edited(job, ", annotations:", "-"+year+", uid: u, creationTimestamp: '"+year+"-01-01T00:00:00Z', annotations:",
		"labels: {}", "labels: {job-name: a, controller-uid: u, batch.kubernetes.io/job-name: a}",
		"backoffLimit: 0,", "backoffLimit: 0, completions: 1, parallelism: 1, completionMode: NonIndexed, suspend: false, selector: {matchLabels: {controller-uid: u}},")
}

func TestAHookJobBecomesAHook(t *testing.T) {
	const pre, post = "hooks: {preDeploy: {command: [migrate]}}", "hooks: {postDeploy: {command: [migrate]}}"
	const wait = `initContainers: [{name: wait-for-migrations, image: "shop:1", command: [wait]}],`
	web, migrate := part("shop", "", ""), jobOf("migrate", preUpgrade, "")
	inWave := func(wave string) string {
		return edited(web, "name: shop,", "name: shop, annotations: {argocd.argoproj.io/sync-wave: '"+wave+"'},")
	}
	argo := func(name, phase, wave string) string {
		return jobOf(name, "argocd.argoproj.io/hook: "+phase+", argocd.argoproj.io/sync-wave: '"+wave+"'", "")
	}
	process := func(fields string) string {
		return "processes: [{name: migrate, hook: {phase: PreDeploy}, " + fields + "}]"
	}
	for name, test := range map[string]struct{ input, want string }{
		"pre-upgrade":             {web + migrate, pre},
		"post-upgrade":            {web + jobOf("migrate", `helm.sh/hook: "post-install, post-upgrade"`, ""), post},
		"both":                    {web + jobOf("migrate", `helm.sh/hook: "pre-upgrade,post-upgrade"`, ""), "hooks: {preDeploy: {command: [migrate]}, postDeploy: {command: [migrate]}}"},
		"PreSync in a later wave": {web + argo("migrate", "PreSync", "5"), pre},
		"PostSync":                {web + argo("migrate", "PostSync", "0"), post},
		"Sync":                    {web + argo("migrate", "Sync", "0"), pre},
		"Sync in a later wave":    {web + argo("migrate", "Sync", "5"), post},
		"Sync after an early app": {inWave("-1") + argo("migrate", "Sync", "0"), post},
		"Sync before a late app":  {inWave("10") + argo("migrate", "Sync", "5"), pre},
		"Sync in the app's wave":  {inWave("5") + argo("migrate", "Sync", "5"), pre},
		"by weight": {
			web + jobOf("a", preUpgrade+", helm.sh/hook-weight: '10'", "") + jobOf("b", preUpgrade+", helm.sh/hook-weight: '9'", "") + migrate,
			pre + ", processes: [{name: b, command: [b], hook: {phase: PreDeploy}}, {name: a, command: [a], hook: {phase: PreDeploy}}]"},
		"by phase, then wave": {web + argo("a", "Sync", "-5") + argo("migrate", "PreSync", "5"), pre + ", processes: [{name: a, command: [a], hook: {phase: PreDeploy}}]"},
		"its limits": {
			web + edited(migrate, "backoffLimit: 0,", "activeDeadlineSeconds: 90,", "Never", "OnFailure"), "hooks: {preDeploy: {command: [migrate], backoffLimit: 6, timeoutSeconds: 90}}"},
		"another image":                {web + edited(migrate, "shop:1", "flyway:1"), "hooks: {preDeploy: {image: 'flyway:1', command: [migrate]}}"},
		"the app's init container":     {part("shop", wait, "") + jobOf("migrate", preUpgrade, wait), pre},
		"without the init container":   {part("shop", wait, "") + migrate, process("command: [migrate], omit: {containers: [wait-for-migrations]}")},
		"one that the new pods await":  {part("shop", wait, "") + jobOf("migrate", postUpgrade, ""), process("command: [migrate], omit: {containers: [wait-for-migrations]}")},
		"an init container of its own": {web + jobOf("migrate", preUpgrade, wait), process("command: [migrate], pod: {initContainers: [{name: wait-for-migrations, command: [wait]}]}")},
		"a sidecar": {
			web + edited(migrate, "containers: [", "containers: ["+sidecar+", "), process("command: [migrate], containerName: job, containerIndex: 1, pod: {extraContainers: [" + sidecar + "]}")},
		"the image's entrypoint": {part("shop", "", "command: [serve],") + edited(migrate, "command:", "args:"), process("args: [migrate], omit: {command: true}")},
		"a ServiceAccount that stays": {
			web + jobOf("migrate", preUpgrade, "serviceAccountName: a,") + "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, annotations: {" + preUpgrade + "}}}",
			process("command: [migrate], pod: {serviceAccountName: a}")},
		"one that a workload comes after": {
			edited(web, "name: shop,", "name: shop, annotations: {"+postUpgrade+", helm.sh/hook-weight: '10'},") +
				jobOf("migrate", postUpgrade, "") + jobOf("seed", postUpgrade+", helm.sh/hook-weight: '20'", ""),
			"hooks: {preDeploy: {command: [migrate]}, postDeploy: {command: [seed]}}"},
		"the cluster's last run": {web + asLive(migrate, "2021") + asLive(edited(migrate, "shop:1", "shop:0"), "2020"), pre},
	} {
		t.Run(name, func(t *testing.T) {
			g, result := NewWithT(t), importWithRest(t, test.input)
			spec, _ := Short(result.Apps[0])["spec"].(map[string]any)
			g.Expect(yaml.Marshal(map[string]any{"hooks": spec["hooks"], "processes": spec["processes"]})).To(
				WithTransform(func(text []byte) string { return edited(string(text), "hooks: null\n", "", "processes: null\n", "") }, MatchYAML("{"+test.want+"}")), "%v", result.Remarks)
			g.Expect(restNames(result)).NotTo(ContainSubstring("shop-"))
			g.Expect(result.Remarks).To(ContainElement(MatchRegexp("run in each release after the move.*shop-migrate")))
			expectJoined(t, test.input, result)
		})
	}
}

func TestARemarkSaysWhyAJobIsNoHook(t *testing.T) {
	const deleted = ", annotations: {" + preUpgrade + ", helm.sh/hook-delete-policy: hook-succeeded}}"
	web, migrate := part("shop", "", ""), jobOf("migrate", preUpgrade, "")
	asAccount := jobOf("migrate", preUpgrade, "serviceAccountName: a,")
	for reason, input := range map[string]string{
		"it runs only at the install":                    web + jobOf("migrate", "helm.sh/hook: post-install", ""),
		"needs ServiceAccount a, a hook that is deleted": web + asAccount + "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a" + deleted + "}",
		"needs RoleBinding b, a hook that is deleted":    web + asAccount + "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b" + deleted + ", subjects: [{kind: ServiceAccount, name: a}]}",
		"needs Secret s, a hook that is deleted":         web + edited(migrate, "command:", "envFrom: [{secretRef: {name: s}}], command:") + "{apiVersion: v1, kind: Secret, metadata: {name: s" + deleted + "}",
		"needs ServiceAccount a, which may be gone":      web + asLive(asAccount, "2020"),
		"a hook cannot have its completions":             web + edited(migrate, "backoffLimit: 0,", "completions: 3,"),
		"a hook cannot have its suspend":                 web + edited(migrate, "backoffLimit: 0,", "suspend: true,"),
		"another version of the image of shop":           web + edited(migrate, "shop:1", "shop:0"),
		"its init container schema would not follow": web + edited(jobOf("migrate", preUpgrade, `initContainers: [{name: schema, image: "shop:1"}],`),
			`job, image: "shop:1"`, `job, image: "busybox:1"`),
		"init container wait of shop names it": part("shop", `initContainers: [{name: wait, image: "kubectl:1", args: [wait, job/shop-migrate]}],`, "") + migrate,
		"NetworkPolicy db would not treat": web + edited(migrate, "labels: {}", "labels: {is: job}") +
			"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: db}, spec: {podSelector: {matchLabels: {is: db}}, ingress: [{from: [{podSelector: {matchLabels: {is: job}}}]}]}}",
		"no app of its release": web + edited(migrate, "labels: {}", "labels: {release: other}"),
	} {
		g, result := NewWithT(t), importWithRest(t, input)
		g.Expect(result.Remarks).To(ContainElement(And(HavePrefix("Left alone: Job shop-migrate"), ContainSubstring(reason))))
		g.Expect(result.Apps).To(HaveExactElements(And(HaveField("Spec.Hooks", BeNil()), HaveField("Spec.Processes", BeEmpty()))), reason)
		if !strings.Contains(input, "uid:") {
			g.Expect(restNames(result)).To(ContainSubstring("shop-migrate"), reason)
		}
	}
}

func TestAJobGoesToTheAppWhoseImageItRuns(t *testing.T) {
	g := NewWithT(t)
	apps := part("shop", "", "") + edited(part("search", "", ""), "shop:1", "search:1")
	result := importWithRest(t, apps+edited(jobOf("index", preUpgrade, ""), "shop:1", "search:1")+edited(jobOf("old", preUpgrade, ""), "shop:1", "search:0"))
	g.Expect(result.Apps).To(HaveExactElements(HaveField("Spec.Hooks", BeNil()), HaveField("Spec.Hooks.PreDeploy.Command", ConsistOf("index"))))
	g.Expect(result.Remarks).To(ContainElement(ContainSubstring("another version of the image of search")))
}
