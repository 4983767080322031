package integration

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

func TestTheFirstAppPageShowsRealOutput(t *testing.T) {
	s := parallel(t)
	page := kit.Page(s, "first-app.md")
	s.Expect(page).NotTo(ContainSubstring("```sh"), "only console blocks are run")
	r := newReader(s, page)

	r.stopBefore("shop:1.5")
	s.Expect(deployedImages(s)).To(Equal(map[string]string{"shop": "shop:1.4", "shop-worker": "shop:1.4"}))

	r.stopBefore("shop:crash")
	s.Expect(jobImages(s)).To(ContainElement("shop:1.5"))
	r.stopBefore("kubectl get appservice")
	s.Expect(deployedImages(s)).To(Equal(map[string]string{"shop": "shop:1.5", "shop-worker": "shop:1.5"}))

	r.stopBefore("rollback")
	s.Await("shop", appv1.ReasonRolledOut)
	r.stopBefore("kubectl delete")
	s.Await("shop", appv1.ReasonRolledBack)
	s.Expect(deployedImages(s)).To(Equal(map[string]string{"shop": "shop:1.4", "shop-worker": "shop:1.4"}))

	r.finish()
	s.Eventually(func() []string { return childNames(s) }).Should(BeEmpty())
}

func TestTheRecipesShowRealOutput(t *testing.T) {
	t.Parallel()
	recipes := map[string]func(s *kit.Space, markdown string){
		"From a Compose file":             followComposeRecipe,
		"Staging and production":          followPromotionRecipe,
		"A preview for each pull request": followPreviewRecipe,
		"A hotfix":                        followHotfixRecipe,
		"A night on call":                 followOnCallRecipe,
	}
	g := NewWithT(t)
	page := kit.Page(g, "recipes.md")
	// This one needs a real database, so tests/e2e runs it.
	const password = "Rotate a password"
	g.Expect(kit.Section(page, password)).To(ContainSubstring("```sh\n"))
	g.Expect(strings.Count(page, "```sh\n")).To(Equal(1), "only console blocks are run")
	g.Expect(regexp.MustCompile(`(?m)^## .*`).FindAllString(page, -1)).To(HaveLen(len(recipes)+1), "each recipe needs a test")

	for heading, follow := range recipes {
		t.Run(heading, func(t *testing.T) { follow(parallel(t), kit.Section(page, heading)) })
	}
}

func followComposeRecipe(s *kit.Space, markdown string) {
	s.Expect(env.ProvideVolumes(s.T.Context(), 1, "/simulated")).To(Succeed())
	newReader(s, markdown).finish()

	s.Expect(deployedImages(s)).To(Equal(map[string]string{"shop": "shop:1.4", "shop-worker": "shop:1.4", "cache": "redis:7"}))
	s.Expect(jobImages(s)).To(ConsistOf("shop:1.4"))
	s.Expect(kit.Get[*corev1.PersistentVolumeClaim](s, "data-db-0").Status.Phase).To(Equal(corev1.ClaimBound))
	s.Expect(kit.Get[*corev1.Secret](s, "db-password").Data).To(HaveKey("value"))
	for host, image := range map[string]string{"shop": "shop:1.4", "cache": "redis:7", "db": "postgres:17"} {
		s.Expect(imagesBehind(s, host)).To(ConsistOf(image))
	}
}

func followPromotionRecipe(s *kit.Space, markdown string) {
	s.Kubectl("apply", "--kustomize", filepath.Join(cluster.Root(), "deploy/examples/kustomize/production"))
	r := newReader(s, markdown)

	r.stopBefore("sed")
	s.Await("shop", appv1.ReasonRolledOut)
	images := map[string]string{"shop": "shop:1.4", "shop-worker": "shop:1.4", "shop-staging": "shop:1.5", "shop-staging-worker": "shop:1.5"}
	s.Expect(deployedImages(s)).To(Equal(images))

	r.finish()
	images["shop"], images["shop-worker"] = "shop:1.5", "shop:1.5"
	s.Expect(deployedImages(s)).To(Equal(images))
	s.Expect(mainContainer(kit.Get[*appsv1.Deployment](s, "shop")).Env).To(ContainElement(corev1.EnvVar{Name: "LOG_LEVEL", Value: "info"}))
}

func followPreviewRecipe(s *kit.Space, markdown string) {
	s.Expect(env.ProvideVolumes(s.T.Context(), 1, "/simulated")).To(Succeed())
	r := newReader(s, markdown, "PR=42", "TAG=3f9c2ab")
	preview := *s
	preview.Name = "shop-pr-42"

	r.stopBefore("kubectl appservice wait")
	// Each of these has a finalizer, and the hook would never end.
	preview.App("hooked", "image: 'web:1', hooks: {preDelete: {image: 'unready:1'}}")
	preview.App("orphaned", "image: 'web:1', deletionPolicy: Orphan")

	r.stopBefore("kubectl delete")
	for _, name := range []string{"hooked", "orphaned"} {
		s.Expect(preview.Await(name, appv1.ReasonRolledOut).Finalizers).NotTo(BeEmpty())
	}
	s.Expect(kit.Get[*networkingv1.Ingress](&preview, "shop").Spec.Rules).To(ConsistOf(HaveField("Host", "pr-42.preview.example.com")))
	s.Expect(jobImages(&preview)).To(ConsistOf("shop:3f9c2ab"))
	s.Expect(kit.Get[*corev1.PersistentVolumeClaim](&preview, "data-db-0").Status.Phase).To(Equal(corev1.ClaimBound))

	r.finish()
	s.Expect(kit.Exists[*corev1.Namespace](s, preview.Name)).To(BeFalse())
}

func followHotfixRecipe(s *kit.Space, markdown string) {
	// The canary's step has no hold, so it would wait for a person.
	s.ReadyApp("shop", "image: 'shop:1.4', replicas: 2, port: 8080, hooks: {preDeploy: {command: [shop, migrate]}}, rollout: {canary: {steps: [{weight: 50}]}}")
	s.Plugin("freeze", "shop", "--for=72h")
	newReader(s, markdown).finish()

	s.Expect(imagesBehind(s, "shop")).To(ConsistOf("shop:1.4.1"))
	s.Eventually(func() string { return s.Plugin("history", "shop") }).Should(ContainSubstring("promoted in full by "))
	s.Expect(jobImages(s)).To(ContainElement("shop:1.4.1"))
	s.Expect(s.Writes()).NotTo(ContainElement(And(HaveField("Resource", "deployments"), HaveField("Name", "shop-canary"))))

	kit.Edit(s, "shop", func(app *appv1.AppService) { app.Spec.Image = "shop:1.5" })
	s.Await("shop", appv1.ReasonFrozen)
}

func followOnCallRecipe(s *kit.Space, markdown string) {
	for _, release := range [][2]string{{"shop:1.4", "Add coupons"}, {"shop:1.5", "Cache prices"}} {
		s.Expect(s.TryApplyAs("ci", `{apiVersion: app.nebula.io/v1, kind: AppService,
			metadata: {name: shop, annotations: {kubernetes.io/change-cause: `+release[1]+`}},
			spec: {image: '`+release[0]+`', replicas: 2, port: 8080, rollout: {autoRollback: true}}}`)).To(Succeed())
		s.Await("shop", appv1.ReasonRolledOut)
	}
	crashAll(s)
	kit.Until(s, "shop", func(g Gomega, app *appv1.AppService) { g.Expect(kit.Is(app, appv1.ConditionAvailable)).To(BeFalse()) })
	r := newReader(s, markdown)

	r.stopBefore("unfreeze")
	s.Await("shop", appv1.ReasonFrozen)
	s.Expect(deployedImages(s)).To(Equal(map[string]string{"shop": "shop:1.4"}))
	s.Expect(imagesBehind(s, "shop")).To(ConsistOf("shop:1.4"))

	r.finish()
	s.Expect(imagesBehind(s, "shop")).To(ConsistOf("shop:1.5.1"))
}

// deployedImages returns the main image of each Deployment, by name.
func deployedImages(s *kit.Space) map[string]string {
	images := map[string]string{}
	for _, deployment := range kit.List(s, &appsv1.DeploymentList{}).Items {
		images[deployment.Name] = mainContainer(&deployment).Image
	}
	return images
}

// jobImages returns the image of each Job that has succeeded.
func jobImages(s *kit.Space) (images []string) {
	for _, job := range kit.List(s, &batchv1.JobList{}).Items {
		if job.Status.Succeeded > 0 {
			images = append(images, job.Spec.Template.Spec.Containers[0].Image)
		}
	}
	return images
}
