package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const (
	shopContainer  = `{name: shop, image: "shop:1"}`
	proxyContainer = `{name: proxy, image: "proxy:1"}`
	nginxContainer = `{name: nginx, image: "nginx:1", ports: [{name: http, containerPort: 80}]}`
	servingShop    = `{name: shop, image: "shop:1", ports: [{name: http, containerPort: 80}]}`
	migrate        = `containers: [{name: migrate, image: "shop:1", command: [migrate]}]`
)

func deploymentOf(name, pod string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[1]s}},"+
		" template: {metadata: {labels: {app: %[1]s}}, spec: {%s}}}}\n---\n", name, pod)
}

func containers(all ...string) string { return "containers: [" + strings.Join(all, ", ") + "]" }

// served returns a Deployment with a Service that leads to its port http.
func served(name, pod string) string {
	return deploymentOf(name, pod) +
		fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {selector: {app: %[1]s}, ports: [{name: http, port: 80, targetPort: http}]}}\n---\n", name)
}

func jobOf(annotations, pod string) string {
	return fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {%s}}, spec: {template: {spec: {restartPolicy: Never, %s}}}}\n---\n", annotations, pod)
}

func cronJobOf(pod string) string {
	return "{apiVersion: batch/v1, kind: CronJob, metadata: {name: shop-flush}, spec: {schedule: '@daily'," +
		" jobTemplate: {spec: {template: {spec: {restartPolicy: Never, " + pod + "}}}}}}\n---\n"
}

// importRest imports with no cluster, and also returns the rest.
func importRest(t *testing.T, text string) (outcome, string) {
	t.Helper()
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	file := filepath.Join(t.TempDir(), "rest.yaml")
	result := run(t, text, "import", "-f", "-", "--rest", file, "--kubeconfig", os.DevNull)
	rest, err := os.ReadFile(file)
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), result.Remarks)
	return result, string(rest)
}

func TestTheMainContainerIsTheOneThatWorkersAndHooksShare(t *testing.T) {
	behindNginx, worker := served("shop", containers(nginxContainer, shopContainer)), deploymentOf("shop-worker", containers(shopContainer))
	withProxy := served("shop", containers(servingShop, proxyContainer))
	const flyway, agent, redis = `{name: flyway, image: "flyway:1"}`, `{name: agent, image: "agent:1"}`, `{name: redis, image: "redis:7"}`
	hook := func(pod string) string { return jobOf("helm.sh/hook: pre-upgrade", pod) }
	native := func(sidecar string) string {
		return "initContainers: [" + strings.Replace(sidecar, "}", ", restartPolicy: Always}", 1) + "], "
	}
	for name, test := range map[string]struct {
		input, flag, images, remark string
	}{
		"a worker":           {behindNginx + worker, "", "shop:1", "the main container is shop, as Deployment shop-worker runs its image; --main-container"},
		"a Helm hook":        {behindNginx + jobOf("helm.sh/hook: pre-upgrade", migrate), "", "shop:1", "Jobs that are hooks now"},
		"an Argo CD hook":    {behindNginx + jobOf("argocd.argoproj.io/hook: PreSync", migrate), "", "shop:1", "as Job migrate runs its image"},
		"nothing shared":     {behindNginx, "", "nginx:1", "the main container is nginx, as a Service leads to it"},
		"the flag":           {behindNginx + worker, "nginx", "nginx:1 shop:1", ""},
		"the flag, by name":  {behindNginx, "shop=shop", "shop:1", ""},
		"a shared sidecar":   {withProxy + deploymentOf("mail", containers(proxyContainer, `{name: mail, image: "mail:1", ports: [{containerPort: 25}]}`)), "", "shop:1 proxy:1", ""},
		"a sidecar's server": {withProxy + served("proxy", containers(strings.ReplaceAll(servingShop, "shop", "proxy"))), "", "shop:1 proxy:1", ""},
		"a sidecar in both": {
			served("shop", containers(nginxContainer, shopContainer, proxyContainer)) + deploymentOf("shop-worker", containers(shopContainer, proxyContainer)), "", "shop:1", ""},
		"a worker that starts with its sidecar": {withProxy + deploymentOf("other", containers(proxyContainer, shopContainer)), "", "shop:1 shop:1", ""},
		"a hook's sidecar":                      {withProxy + hook(containers(flyway, proxyContainer)), "", "shop:1", "as a Service leads to it"},
		"a hook's native sidecar":               {withProxy + hook(native(proxyContainer)+containers(flyway)), "", "shop:1", ""},
		"a hook's sidecar, with no Service":     {deploymentOf("shop", containers(shopContainer, agent)) + hook(containers(agent, flyway)), "", "shop:1", ""},
		"a hook's native sidecar, behind nginx": {
			served("shop", containers(nginxContainer, agent, shopContainer)) + hook(native(agent)+migrate), "", "shop:1", ""},
		"a hook with a proxy, behind nginx": {behindNginx + hook(containers(proxyContainer, shopContainer)), "", "shop:1", ""},
		"a CronJob in redis":                {served("shop", containers(servingShop, redis)) + cronJobOf(containers(redis)), "", "shop:1 redis:7", ""},
		"a CronJob in any sidecar":          {served("shop", containers(servingShop, agent)) + cronJobOf(containers(agent)), "", "shop:1 agent:1", ""},
		"a CronJob in redis, behind nginx": {
			served("shop", containers(nginxContainer, redis, shopContainer)) + cronJobOf(containers(redis)) + hook(migrate), "", "shop:1 redis:7", ""},
		"a CronJob behind nginx":       {behindNginx + cronJobOf(containers(shopContainer)), "", "shop:1", "as CronJob shop-flush runs its image"},
		"nginx in an image of its own": {strings.Replace(behindNginx, "nginx:1", "assets:1", 1) + worker, "", "shop:1", ""},
		"a hook in a toolbox": {
			served("shop", containers(servingShop, `{name: tail, image: "busybox:1"}`)) + jobOf("helm.sh/hook: pre-upgrade", `containers: [{name: a, image: "busybox:1"}]`), "", "shop:1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			g, args := NewWithT(t), []string{"import", "-f", "-"}
			if test.flag != "" {
				args = append(args, "--main-container", test.flag)
			}
			result := run(t, test.input, args...)
			var images []string
			for line := range strings.Lines(result.Out) {
				if image, found := strings.CutPrefix(line, "  image: "); found {
					images = append(images, strings.TrimSpace(image))
				}
			}
			g.Expect(images).To(Equal(strings.Fields(test.images)), result.Remarks)
			g.Expect(result.Remarks).To(And(ContainSubstring(test.remark), Not(ContainSubstring("Left alone: Service"))))
		})
	}
	NewWithT(t).Expect(run(t, behindNginx, "import", "-f", "-", "--main-container", "shpo")).To(
		And(HaveField("Code", 1), HaveField("Remarks", ContainSubstring("--main-container shpo: no workload has such a container"))))
}

func TestAJobThatIsAHookNowIsNotInTheRest(t *testing.T) {
	g, app := NewWithT(t), served("shop", containers(servingShop))
	result, rest := importRest(t, app+strings.Replace(jobOf("argocd.argoproj.io/hook: PreSync", migrate), "name: migrate,", "generateName: migrate-,", 1))
	g.Expect(result.Out).To(ContainSubstring("  hooks:\n    preDeploy:\n      backoffLimit: 6\n      command:\n      - migrate\n"))
	g.Expect(rest).To(BeEmpty())

	result = runOn(t, "import", app+jobOf("argocd.argoproj.io/hook: SyncFail", migrate))
	g.Expect(result).To(And(HaveField("Out", Not(ContainSubstring("hook"))), HaveField("Remarks", ContainSubstring("Left alone: Job migrate"))))
}

func TestApplyingTheRestRunsNoArgoCDHook(t *testing.T) {
	g, app := NewWithT(t), served("shop", containers(servingShop))
	hook := jobOf("argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded", migrate)
	// No hook can run twice, so this stays a Job.
	hook = strings.Replace(hook, "}}}}\n", "}}, completions: 2}}\n", 1)
	for _, job := range []string{hook, strings.Replace(hook, "name: migrate,", "generateName: migrate-,", 1)} {
		_, rest := importRest(t, app+job)
		g.Expect(rest).To(And(ContainSubstring("metadata:\n  name: migrate\nspec:\n  completions: 2\n  suspend: true"), Not(ContainSubstring("argocd"))))
	}
	for _, aside := range []string{
		jobOf("argocd.argoproj.io/hook: SyncFail", migrate), jobOf("argocd.argoproj.io/hook: PostDelete", migrate), jobOf("argocd.argoproj.io/hook: Skip", migrate),
		strings.Replace(hook, "batch/v1, kind: Job", "argoproj.io/v1alpha1, kind: Workflow", 1),
	} {
		result, rest := importRest(t, app+aside)
		g.Expect(rest).To(BeEmpty())
		g.Expect(result.Remarks).To(ContainSubstring("Not in the rest"))
	}
}

func TestApplyingTheRestStartsNoJob(t *testing.T) {
	const suspended = "Jobs that are suspended in the rest"
	for name, test := range map[string]struct{ job, remark string }{
		"a plain Job":           {jobOf("", migrate), suspended},
		"one that Argo CD runs": {jobOf("argocd.argoproj.io/sync-options: 'Replace=true,Force=true'", migrate), suspended},
		"one that Flux runs":    {jobOf("kustomize.toolkit.fluxcd.io/force: enabled", migrate), suspended},
		"suspend: false":        {strings.Replace(jobOf("", migrate), "spec: {", "spec: {suspend: false, ", 1), suspended},
		"a hook of the install": {jobOf("helm.sh/hook: post-install", migrate), suspended},
		"another API's Job":     {strings.Replace(jobOf("", migrate), "batch/v1", "batch.volcano.sh/v1alpha1", 1), "Not in the rest"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			result, rest := importRest(t, served("shop", containers(servingShop))+test.job)
			g.Expect(result.Remarks).To(MatchRegexp(test.remark + ".*: Job migrate\n"))
			if test.remark == suspended {
				g.Expect(rest).To(ContainSubstring("\n  suspend: true\n"))
			} else {
				g.Expect(rest).To(BeEmpty())
			}
		})
	}
}

func TestWithNoClusterTheRestHoldsNoSecretValue(t *testing.T) {
	g := NewWithT(t)
	result, rest := importRest(t, deploymentYAML+objectYAML("v1", "Secret", "stringData: {password: generated}")+
		"{apiVersion: v1, kind: Secret, metadata: {name: encoded}, data: {password: Z2VuZXJhdGVk}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: empty}}")
	g.Expect(rest).To(Equal("apiVersion: v1\nkind: Secret\nmetadata:\n  name: empty\n"))
	g.Expect(result.Remarks).To(MatchRegexp(`Not in the rest, .*no cluster is configured.*: Secret encoded, Secret web\n`))
}

func TestImportSaysPlainlyWhatCannotMove(t *testing.T) {
	expect(t, "import", served("shop", containers(servingShop))+strings.Replace(deploymentOf("shop-worker", containers(shopContainer)), "Deployment", "DaemonSet", 1), 0,
		"stays an app of its own: a process cannot be a DaemonSet\n")

	numbered := strings.NewReplacer("Deployment", "StatefulSet", "spec: {selector", "spec: {ordinals: {start: 5}, selector").Replace(deploymentOf("db", containers(shopContainer)))
	expect(t, "import", numbered, 1, "spec.ordinals.start: the operator does not adopt this StatefulSet, as its pods would start again from 0, on other claims; keep it as it is")
	NewWithT(t).Expect(runOn(t, "import", strings.Replace(numbered, "start: 5", "start: 0", 1))).To(HaveField("Code", 0))
}

func TestAKustomizationIsBuiltAsKubectlBuildsIt(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for name, text := range map[string]string{"kustomization.yaml": "namespace: prod\nresources: [all.yaml]", "all.yaml": deploymentYAML + appYAML} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	for _, command := range []string{"render", "import"} {
		g.Expect(run(t, "", command, "-k", dir)).To(And(HaveField("Code", 0), HaveField("Out", ContainSubstring("namespace: prod"))))
		g.Expect(run(t, "", command, "-k", dir, "-f", "-").Remarks).To(ContainSubstring("-k cannot be used with -f or -R"))
		g.Expect(run(t, "", command, "-k", t.TempDir()).Remarks).To(ContainSubstring("unable to find one of 'kustomization.yaml'"))
	}
	for _, flag := range []string{"-k", "-f"} {
		g.Expect(run(t, "", "import", flag, dir, "--rest", filepath.Join(dir, "all.yaml")).Remarks).To(ContainSubstring("name another file"))
	}
}
