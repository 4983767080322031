package render_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/resolve"
)

func appWith(t *testing.T, spec string) *appv1.AppService {
	t.Helper()
	app := &appv1.AppService{}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{metadata: {name: shop}, spec: "+spec+"}"), app)).To(Succeed())
	return app
}

func renderSpec(t *testing.T, spec string) map[string]object.Config {
	t.Helper()
	app, byRef := resolve.Resolve(appWith(t, "{image: 'shop:2', defaults: None, "+spec+"}"), nil), map[string]object.Config{}
	NewWithT(t).Expect(app.Invalid).NotTo(HaveOccurred())
	children, _ := preview.Render(app, nil, nil)
	for _, child := range children {
		byRef[object.RefOf(child).Kind+" "+object.RefOf(child).Name[len(app.Name):]] = child
	}
	return byRef
}

func podOf(child object.Config) corev1.PodSpec {
	return object.Convert[appsv1.Deployment](child).Spec.Template.Spec
}

func TestAProcessHasAPodOfItsOwn(t *testing.T) {
	children := renderSpec(t, `containerName: app, workingDir: /app, securityContext: {runAsUser: 1},
  pod: {serviceAccountName: web, hostIPC: true, volumes: [{name: a, emptyDir: {}}], initContainers: [{name: prepare}]},
  processes: [{name: w, image: 'work:3', securityContext: {runAsGroup: 2}, omit: {fields: [workingDir, pod.hostIPC]}, containerIndex: 1,
    pod: {serviceAccountName: work, volumes: [{name: a, secret: {}}, {name: b, emptyDir: {}}], extraContainers: [{name: side}, {name: other, image: o}]}}]`)
	g := NewWithT(t)
	g.Expect(podOf(children["Deployment "]).InitContainers).To(ConsistOf(HaveField("Image", "shop:2")))
	g.Expect(object.Encode(podOf(children["Deployment -w"]))).To(MatchYAML(`{serviceAccountName: work, serviceAccount: work,
  volumes: [{name: a, secret: {}}, {name: b, emptyDir: {}}], initContainers: [{name: prepare, image: 'work:3', resources: {}}],
  containers: [{name: side, image: 'work:3', resources: {}}, {name: app, image: 'work:3', securityContext: {runAsGroup: 2}, resources: {}}, {name: other, image: o, resources: {}}]}`))
}

func TestAFileGoesToTheContainersThatItNames(t *testing.T) {
	children := renderSpec(t, `containerName: app, pod: {extraContainers: [{name: proxy}]}, processes: [{name: w, pod: {initContainers: [{name: init}]}}],
  configFiles: [{path: /main, content: a}, {path: /proxy, content: b, containers: [proxy]}, {path: /both, content: c, containers: [app, init]}]`)
	paths, worker := map[string]string{}, podOf(children["Deployment -w"])
	for _, container := range append(worker.InitContainers, worker.Containers...) {
		for _, mount := range container.VolumeMounts {
			paths[container.Name] += mount.MountPath
		}
	}
	NewWithT(t).Expect(paths).To(Equal(map[string]string{"app": "/main/both", "proxy": "/proxy", "init": "/both"}))
}

func TestEachProcessWithTheMetricsPortIsScraped(t *testing.T) {
	const port = "ports: [{name: metrics, containerPort: 9}]"
	children := renderSpec(t, fmt.Sprintf(`monitoring: {port: metrics}, processes: [{name: a, %[1]s}, {name: b, %[1]s, service: {enabled: false}},
  {name: c, port: 80}, {name: d, %[1]s, cronJob: {schedule: '@daily'}}]`, port))
	var scraped []string
	for name, child := range children {
		if object.Metadata(child).Labels["app.nebula.io/process-monitored"] != "" {
			scraped = append(scraped, name)
		}
	}
	g := NewWithT(t)
	g.Expect(scraped).To(ConsistOf("Service -a", "Service -b-scrape"))
	g.Expect(string(object.Encode(children["ServiceMonitor .processes"]))).To(And(ContainSubstring(`"port":"metrics"`), ContainSubstring("process-monitored")))
}

func TestAFaultOfAProcessOrAFileIsNamed(t *testing.T) {
	for spec, fault := range map[string]string{
		"configFiles: [{path: /a, content: a, containers: [prxy]}], pod: {extraContainers: [{name: proxy}]}": "spec.configFiles[/a].containers: the app has no container prxy: name one of proxy",
		"processes: [{name: a, omit: {fields: [pod.user]}}]":                                                 "spec.processes[a].omit.fields: there is no field pod.user",
		"processes: [{name: a, hook: {phase: PreDeploy}}]":                                                   "spec.processes[a].hook: give a command",
		"processes: [{name: verify, args: [a], hook: {phase: PreDeploy}}]":                                   "spec.processes[verify].name",
		"generatedSecrets: [{name: a, env: A}], env: [{name: A}]":                                            "spec.generatedSecrets[a].env: the app has a variable A already",
		"monitoring: {port: metrics}, processes: [{name: a}]":                                                "spec.monitoring: needs a Service to scrape",
		"port: 80, rollout: {canary: {steps: [{weight: 1}], header: {name: a, value: b}}}":                   "needs a spec.route",
	} {
		app := resolve.Resolve(appWith(t, "{image: a, "+spec+"}"), nil)
		NewWithT(t).Expect(app.Invalid).To(MatchError(ContainSubstring(fault)))
		// An invalid app is rendered too, in order to stop it.
		children, _ := preview.Render(app, nil, nil)
		NewWithT(t).Expect(children).NotTo(BeEmpty())
	}
}

func TestASidecarsFilesDoNotReachAProcessWithoutIt(t *testing.T) {
	children := renderSpec(t, "pod: {extraContainers: [{name: proxy}]}, configFiles: [{path: /a, content: a, containers: [proxy]}], processes: [{name: w, omit: {containers: [proxy]}}]")
	NewWithT(t).Expect(podOf(children["Deployment "]).Volumes).To(HaveLen(1))
	NewWithT(t).Expect(podOf(children["Deployment -w"]).Volumes).To(BeEmpty())
}
