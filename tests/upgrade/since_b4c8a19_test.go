package upgrade

import (
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// usesSecret has a hook as well as a canary, so that a release that starts again shows as a new Job.
const usesSecret = ", envFrom: [{secretRef: {name: token}}]" + quickHook + manualCanary

const adopts = ", defaults: None, adoptionPolicy: IfUnowned"

// startWithSecret leaves an app whose Secret has never changed, so that its pod template has no config hash.
func startWithSecret(s *kit.Space) {
	setSecret(s, "first")
	s.ReadyApp(app, v1+usesSecret)
}

// startWithRotatedSecret leaves an app whose pod template has a config hash. It runs the hook twice.
func startWithRotatedSecret(s *kit.Space) {
	startWithSecret(s)
	setSecret(s, "second")
	promoteFirstStep(s)
	awaitRolledOut(s, "web:1")
	awaitNoCanary(s)
	s.Expect(kit.Get[*appsv1.Deployment](s, app).Spec.Template.Annotations).To(HaveKey(appv1.AnnotationConfigHash))
}

var sinceB4c8a19 = []scenario{
	{
		name: "every feature",
		prepare: func(s *kit.Space) {
			s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: "1"}}`)
			setSecret(s, "first")
			s.ReadyApp(app, "image: 'web:1', "+everyFeature)
		},
		images: []string{"web:1", "web:1"},
		finish: func(s *kit.Space) {
			s.App(app, "image: 'web:2', "+everyFeature)
			awaitRolledOut(s, "web:2")
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
	{
		name: "adopted",
		prepare: func(s *kit.Space) {
			s.Apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
				template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", ports: [{name: http, containerPort: 80}]}]}}}}`)
			s.Apply(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}}`)
			s.ReadyApp(app, v1+adopts)
			s.Expect(s.ReplicaSets()).To(HaveLen(1))
		},
		images: []string{"web:1"},
		finish: func(s *kit.Space) {
			s.App(app, v2+adopts)
			awaitRolledOut(s, "web:2")
		},
	},
	{
		name: "in a running hook",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+quickHook)
			s.App(app, v2+", hooks: {preDeploy: {image: 'unready:1'}}")
			awaitHookPod(s, appv1.StageHook)
		},
		images: []string{"web:1"},
		finish: func(s *kit.Space) {
			finishHook(s, appv1.StageHook)
			awaitRolledOut(s, "web:2")
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
	{
		name: "in a timed canary step with a route",
		prepare: func(s *kit.Space) {
			const routed = quickHook + ", route: {parentRefs: [{name: public}]}, rollout: {canary: {steps: [{weight: 10}, {weight: 50, hold: 1h}]}}"
			s.ReadyApp(app, v1+routed)
			s.App(app, v2+routed)
			promoteFirstStep(s)
			awaitStep(s, 2)
		},
		images: []string{"web:1", "web:2"},
		finish: func(s *kit.Space) {
			promoteToTheEnd(s, "web:2")
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
	{
		name: "aborted",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+manualCanary)
			s.App(app, v2+manualCanary)
			abortFirstStep(s)
		},
		images: []string{"web:1"},
		finish: func(s *kit.Space) { retryToTheEnd(s, "web:2") },
	},
	{
		name: "rolled back",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+", rollout: {autoRollback: true}")
			s.App(app, "image: 'web:typo', port: 80, rollout: {autoRollback: true, progressDeadlineSeconds: 6}")
			s.Await(app, appv1.ReasonRolledBack)
		},
		images: []string{"web:1"},
		finish: func(s *kit.Space) {
			s.App(app, v2+", rollout: {autoRollback: true}")
			awaitRolledOut(s, "web:2")
		},
	},
	{
		name: "aborted after a Secret was rotated",
		prepare: func(s *kit.Space) {
			startWithRotatedSecret(s)
			s.App(app, v2+usesSecret)
			abortFirstStep(s)
		},
		images: []string{"web:1"},
		finish: func(s *kit.Space) { retryToTheEnd(s, "web:2") },
	},
	{
		name: "in a canary step after a Secret was rotated",
		prepare: func(s *kit.Space) {
			startWithRotatedSecret(s)
			s.App(app, v2+usesSecret)
			awaitStep(s, 1)
		},
		images: []string{"web:1", "web:2"},
		finish: func(s *kit.Space) {
			promoteToTheEnd(s, "web:2")
			s.Expect(jobsCreated(s)).To(Equal(3))
		},
	},
	{
		name: "in a canary step of a config change",
		prepare: func(s *kit.Space) {
			startWithSecret(s)
			setSecret(s, "second")
			awaitStep(s, 1)
		},
		images: []string{"web:1", "web:1"},
		finish: func(s *kit.Space) {
			promoteToTheEnd(s, "web:1")
			s.Expect(jobsCreated(s)).To(Equal(2))
		},
	},
	{
		name: "aborted config change",
		prepare: func(s *kit.Space) {
			startWithSecret(s)
			setSecret(s, "second")
			abortFirstStep(s)
		},
		images: []string{"web:1"},
		finish: func(s *kit.Space) { retryToTheEnd(s, "web:1") },
	},
	{
		name: "aborted with changed configFiles",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+manualCanary+", configFiles: [{path: /a, content: old}]")
			s.App(app, v2+manualCanary+", configFiles: [{path: /a, content: new}]")
			abortFirstStep(s)
			s.Expect(observe(s).Files).To(ContainElement(ConsistOf("old")))
		},
		images: []string{"web:1"},
		finish: func(s *kit.Space) {
			retryToTheEnd(s, "web:2")
			s.Expect(observe(s).Files).To(ConsistOf(ConsistOf("new")))
		},
	},
	{
		name: "stopped",
		prepare: func(s *kit.Space) {
			s.ReadyApp(app, v1+quickHook)
			s.App(app, v1+quickHook+", stopped: true")
			s.Await(app, appv1.ReasonStopped)
		},
		finish: func(s *kit.Space) {
			s.App(app, v1+quickHook)
			awaitRolledOut(s, "web:1")
			s.Expect(jobsCreated(s)).To(Equal(1))
		},
	},
	{
		name: "waiting for a dependency",
		prepare: func(s *kit.Space) {
			s.App(app, v1+", dependsOn: [{name: db}]")
			s.Await(app, appv1.ReasonWaitingForDependency)
		},
		finish: func(s *kit.Space) {
			s.App("db", "image: 'db:1'")
			awaitRolledOut(s, "web:1")
		},
	},
}
