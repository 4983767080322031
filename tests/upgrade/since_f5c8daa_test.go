package upgrade

import (
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

const (
	processes = ", processes: [{name: worker, command: [work], port: 81}, {name: digest, cronJob: {schedule: '@yearly'}}]"
	blueGreen = ", extraServices: [{name: inner}], rollout: {blueGreen: {}}"
	database  = ", workload: StatefulSet, replicas: 2, storage: [{name: data, size: 1Gi, mountPath: /data, perPod: true}]"
)

// hookAfterMigration gives the app a later hook. A Job of the image "unready" runs until finishHook, and one of "crash" fails.
func hookAfterMigration(name, image string) string {
	return ", hooks: {preDeploy: {command: [migrate]}, " + name + ": {image: '" + image + ":1'}}"
}

// expectProcessesRun checks the image of the worker and the scheduled job.
func expectProcessesRun(s *kit.Space, image string) {
	s.T.Helper()
	s.Eventually(func() []string { return imagesOf(s, client.MatchingLabels{appv1.LabelProcess: "worker"}) }).Should(ConsistOf(image))
	s.Expect(kit.Get[*batchv1.CronJob](s, app+"-digest").Spec.JobTemplate.Spec.Template.Spec.Containers[0].Image).To(Equal(image))
}

func zone(value string) string { return "defaults: {env: [{name: ZONE, value: " + value + "}]}" }

func zoneOf(s *kit.Space, deployment string) string {
	s.T.Helper()
	return kit.Get[*appsv1.Deployment](s, deployment).Spec.Template.Spec.Containers[0].Env[0].Value
}

var sinceF5c8daa = []scenario{
	{
		name: "with processes and a history",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+processes)
			s.ReadyApp(app, v2+processes)
			expectProcessesRun(s, "web:2")
		},
		images: []string{"web:2"},
		finish: func(s *kit.Space) {
			s.Plugin("rollback", app)
			awaitImages(s, "web:1")
			expectProcessesRun(s, "web:1")
			s.Plugin("retry", app)
			awaitRolledOut(s, "web:2")
		},
	},
	{
		name: "with processes, in a canary step",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+processes+quickHook+manualCanary)
			s.App(app, v2+processes+quickHook+manualCanary)
			awaitStep(s, 1)
			expectProcessesRun(s, "web:1")
		},
		images: []string{"web:1", "web:2"},
		finish: func(s *kit.Space) {
			promoteToTheEnd(s, "web:2")
			expectProcessesRun(s, "web:2")
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
	{
		name: "promoted, and waiting for a worker",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+quickHook+", processes: [{name: worker}]")
			s.App(app, v2+quickHook+", processes: [{name: worker, image: 'unready:2'}]")
			s.Expect(s.Await(app, appv1.ReasonPodsNotReady).Status.Release).To(HaveField("Stage", appv1.StagePromoting))
		},
		images: []string{"web:2"},
		finish: func(s *kit.Space) {
			for _, pod := range s.Pods(client.MatchingLabels{appv1.LabelProcess: "worker"}) {
				if pod.Spec.Containers[0].Image == "unready:2" {
					s.Kubectl("patch", "pod", pod.Name, "--subresource=status", "-p", `{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`)
				}
			}
			awaitRolledOut(s, "web:2")
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
	{
		name: "in the rollout of a class",
		prepare: func(s *kit.Space) {
			const oneByOne = ", rollout: {maxConcurrent: 1, waves: [{selector: {matchLabels: {wave: first}}}]}"
			s.Class(zone("a") + oneByOne)
			s.ReadyApp(app, s.OfClass(v1+quickHook+manualCanary))
			s.Kubectl("label", "appservice", app, "wave=first")
			s.ReadyApp("later", s.OfClass(v1))
			s.AwaitClass(appv1.ClassReady, kit.Updated(2))
			s.Class(zone("b") + oneByOne)
			awaitStep(s, 1)
			s.AwaitClass(appv1.ClassProgressing, HaveField("Message", ContainSubstring(appv1.ReasonAwaitingPromotion)))
			s.Expect(zoneOf(s, "later")).To(Equal("a"))
		},
		images: []string{"web:1", "web:1"},
		finish: func(s *kit.Space) {
			s.AwaitClass(appv1.ClassProgressing)
			promoteToTheEnd(s, "web:1")
			s.AwaitClass(appv1.ClassReady, kit.Updated(2))
			s.Expect([]string{zoneOf(s, app), zoneOf(s, "later")}).To(HaveEach("b"))
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
	{
		name: "in a blue-green preview",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+quickHook+blueGreen)
			s.App(app, v2+quickHook+blueGreen)
			awaitStep(s, 1)
			for service, image := range map[string]string{app: "web:1", "inner": "web:1", app + "-canary": "web:2"} {
				s.Expect(imagesBehind(s, service)).To(ConsistOf(image), service)
			}
		},
		images: []string{"web:1", "web:2"},
		finish: func(s *kit.Space) {
			promoteToTheEnd(s, "web:2")
			s.Eventually(func() []string { return imagesBehind(s, app) }).Should(ConsistOf("web:2"))
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
	{
		name: "verifying the canary",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+hookAfterMigration("verify", "smoke")+manualCanary)
			s.App(app, v2+hookAfterMigration("verify", "unready")+manualCanary)
			awaitHookPod(s, appv1.StageVerify)
			s.Expect(imagesBehind(s, app)).To(ConsistOf("web:1"))
		},
		images: []string{"web:1", "web:2"},
		finish: func(s *kit.Space) {
			finishHook(s, appv1.StageVerify)
			awaitStep(s, 1)
			promoteToTheEnd(s, "web:2")
			s.Expect(jobsCreated(s)).To(Equal(4))
		},
	},
	{
		name: "verifying the stable pods",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+hookAfterMigration("verify", "smoke"))
			s.App(app, v2+hookAfterMigration("verify", "unready"))
			awaitHookPod(s, appv1.StageVerify)
		},
		images: []string{"web:2"},
		finish: func(s *kit.Space) {
			finishHook(s, appv1.StageVerify)
			awaitRolledOut(s, "web:2")
			s.Expect(jobsCreated(s)).To(Equal(4))
		},
	},
	{
		name: "in a running postDeploy",
		prepare: func(s *kit.Space) {
			s.App(app, v1+hookAfterMigration("postDeploy", "unready"))
			awaitHookPod(s, appv1.StagePostDeploy)
		},
		images: []string{"web:1"},
		finish: func(s *kit.Space) {
			finishHook(s, appv1.StagePostDeploy)
			awaitRolledOut(s, "web:1")
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
	{
		name: "after a failed postDeploy",
		prepare: func(s *kit.Space) {
			s.App(app, v1+hookAfterMigration("postDeploy", "crash"))
			s.Await(app, appv1.ReasonHookFailed)
		},
		images: []string{"web:1"},
		finish: func(s *kit.Space) {
			s.App(app, v1+hookAfterMigration("postDeploy", "announce"))
			awaitRolledOut(s, "web:1")
			s.Expect(jobsCreated(s)).To(Equal(3))
		},
	},
	{
		name: "rolled back on command",
		prepare: func(s *kit.Space) {
			first := s.ReadyApp(app, v1+quickHook).Status.Release.Revision
			second := s.ReadyApp(app, v2+quickHook).Status.Release.Revision
			s.Kubectl("annotate", "appservice", app, "app.nebula.io/rollback="+second+"/"+first)
			s.Await(app, appv1.ReasonRolledBack)
		},
		images: []string{"web:1"},
		finish: func(s *kit.Space) {
			// This ends only a rollback that the record knows to have been a person's.
			s.Kubectl("annotate", "appservice", app, "app.nebula.io/rollback-")
			awaitRolledOut(s, "web:2")
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
	{
		name:    "a StatefulSet",
		prepare: func(s *kit.Space) { s.ReadyApp(app, v1+quickHook+database) },
		images:  []string{"web:1", "web:1"},
		finish: func(s *kit.Space) {
			s.App(app, v2+quickHook+database)
			awaitRolledOut(s, "web:2")
			awaitImages(s, "web:2", "web:2")
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
}
