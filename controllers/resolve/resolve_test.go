package resolve

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func newApp(t *testing.T, spec string) *appv1.AppService {
	t.Helper()
	app := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{image: 'shop:1', "+spec+"}"), &app.Spec)).To(Succeed(), spec)
	return app
}

func TestTheMainProcessIsComplete(t *testing.T) {
	for spec, want := range map[string]OmegaMatcher{
		"":                                    And(HaveField("Services", BeEmpty()), HaveField("Replicas", int32(1)), HaveField("Selector", HaveKeyWithValue("app", "shop"))),
		"port: 80":                            And(HaveField("Services", ConsistOf(HaveField("Name", "shop"))), HaveField("Container.ReadinessProbe", Not(BeNil()))),
		"port: 80, defaults: None":            HaveField("Container.ReadinessProbe", BeNil()),
		"port: 80, service: {enabled: false}": HaveField("Services", BeEmpty()),
		"service: {clusterIP: None}":          HaveField("Services", HaveLen(1)),
		"selectorLabels: {a: b}":              And(HaveField("Selector", HaveKey("a")), HaveField("SelectorIsDefault", false)),
		"serviceAccount: {create: true}":      HaveField("Pod.ServiceAccountName", "shop"),
		"storage: [{name: a, size: 1}]":       And(HaveField("Pod.Volumes", HaveLen(1)), HaveField("TiedToNode", true)),
		"storage: [{name: a, size: 1, accessModes: [ReadWriteMany]}]": HaveField("TiedToNode", false),
	} {
		resolved := Resolve(newApp(t, spec), nil)
		NewWithT(t).Expect(resolved.Processes, resolved.Invalid).To(ConsistOf(want), spec)
	}
}

// The operator resolves the very object that its cache holds.
func TestResolveLeavesTheAppAsItIs(t *testing.T) {
	app := newApp(t, `ports: [{containerPort: 80}], lifecycle: {}, service: {ports: [{port: 1}]}, serviceAccount: {create: true},
		pod: {volumes: [{name: v}]}, configFiles: [{path: /a, content: a}], storage: [{name: a, size: 1, mountPath: /b}], env: [{name: A}],
		processes: [{name: w, env: [{name: A, value: a}], pod: {labels: {a: b}}, omit: {volumes: [a, v]}}]`)
	before := app.DeepCopy()
	err := Resolve(app, nil).Invalid
	NewWithT(t).Expect(app, err).To(Equal(before))
}

func worker(t *testing.T, app, process string) Process {
	t.Helper()
	resolved := Resolve(newApp(t, app+", processes: [{name: worker, "+process+"}]"), nil)
	NewWithT(t).Expect(resolved.Invalid).NotTo(HaveOccurred(), app)
	return resolved.Processes[1]
}

func TestWhatAProcessInherits(t *testing.T) {
	const sidecar = "pod: {extraContainers: [{name: side, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v}]}"
	for _, test := range []struct {
		app, process string
		want         OmegaMatcher
	}{
		{"port: 80", "", And(HaveField("Image", "shop:1"), HaveField("Workload.Name", "shop-worker"), HaveField("Services", BeEmpty()))},
		{"port: 80", "", And(HaveField("Container.Ports", BeEmpty()), HaveField("Container.ReadinessProbe", BeNil()), HaveField("Container.Lifecycle", BeNil()))},
		{"replicas: 3, autoscaling: {maxReplicas: 4}", "", And(HaveField("Replicas", int32(1)), HaveField("Autoscaling", BeNil()))},
		{"port: 80", "port: 81", And(HaveField("Services", ConsistOf(HaveField("Name", "shop-worker"))), HaveField("Container.ReadinessProbe", Not(BeNil())))},
		{"args: [a]", "command: [b]", HaveField("Container.Args", BeEmpty())},
		{"env: [{name: A}, {name: B}, {name: C}]", "env: [{name: D}, {name: A, value: x}], omit: {env: [B]}",
			HaveField("Container.Env", HaveExactElements(HaveField("Value", "x"), HaveField("Name", "C"), HaveField("Name", "D")))},
		{"pod: {labels: {app: shop, team: a}}", "pod: {labels: {b: c}}", HaveField("Pod.Labels", Equal(map[string]string{"team": "a", "b": "c"}))},
		{"port: 80, service: {selector: {tier: web}}, pod: {labels: {tier: web}}", "", HaveField("Pod.Labels", BeEmpty())},
		{sidecar, "omit: {volumes: [v]}", And(HaveField("Pod.Volumes", BeEmpty()), HaveField("Pod.ExtraContainers", ConsistOf(HaveField("VolumeMounts", BeEmpty()))))},
		{sidecar, "cronJob: {schedule: '@daily'}", And(HaveField("Workload.Kind", "CronJob"), HaveField("Pod.ExtraContainers", BeEmpty()))},
		{"storage: [{name: a, size: 1, mountPath: /a}]", "omit: {volumes: [a]}", HaveField("Container.VolumeMounts", BeEmpty())},
		{"workload: StatefulSet, storage: [{name: a, size: 1, mountPath: /a, perPod: true}]", "", HaveField("Container.VolumeMounts", BeEmpty())},
		{"configFiles: [{path: /a, content: a}]", "", HaveField("Container.VolumeMounts", HaveLen(1))},
		{"stopped: true", "", HaveField("Stopped", true)},
		{"rollout: {autoRollback: true}", "", HaveField("Rollout.MinReadySeconds", HaveValue(Equal(int32(5))))},
	} {
		NewWithT(t).Expect(worker(t, test.app, test.process)).To(test.want, "%s; %s", test.app, test.process)
	}
}

func TestFaultsNameTheFieldAndTheFix(t *testing.T) {
	for spec, want := range map[string]string{
		"storage: [{name: data, size: 1}], processes: [{name: w}]":                          "spec.processes[w].omit.volumes: the process would share the ReadWriteOnce claim",
		"processes: [{name: w, omit: {env: [TYPO]}}]":                                       "spec.processes[w].omit.env: the app has no TYPO",
		"processes: [{name: w, volumeMounts: [{name: v, mountPath: /v}]}]":                  "spec.processes[w].volumeMounts: it has no volume v",
		"processes: [{name: w, workloadName: shop}]":                                        "Deployment shop already belongs to process main",
		"processes: [{name: w, workloadName: shop-canary}]":                                 "already belongs to the canary",
		"port: 1, extraServices: [{name: shop-w}], processes: [{name: w, port: 2}]":         "spec.processes[w].service.name: Service shop-w already belongs",
		"processes: [{name: a, selectorLabels: {x: z}}, {name: b, selectorLabels: {x: z}}]": "spec.processes[b].selectorLabels: process b selects x=z",
		"processes: [{name: w, pod: {labels: {app: shop}}}]":                                "process main selects app=shop, which the pods of process w have too",
		"processes: [{name: w, pod: {labels: {app.nebula.io/track: canary}}}]":              "spec.processes[w].pod.labels: keys under app.nebula.io/",
		"processes: [{name: w, cronJob: {schedule: '61 * * * *'}}]":                         "spec.processes[w].cronJob.schedule: end of range (61)",
		"cronJob: {schedule: '@daily', timeZone: Mars/Olympus}":                             "spec.cronJob.timeZone",
		"containerIndex: 1": "spec.containerIndex: is past the end",
	} {
		err := Resolve(newApp(t, spec), nil).Invalid
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), spec)
	}
}
