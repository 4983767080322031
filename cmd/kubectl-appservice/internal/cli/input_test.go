package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

const (
	appYAML        = "apiVersion: app.nebula.io/v1\nkind: AppService\nmetadata:\n  name: shop\nspec:\n  image: shop:1\n  replicas: 2\n  port: 80\n"
	deploymentYAML = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
 template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "a:1", ports: [{containerPort: 80}]}]}}}}` + "\n---\n"
)

type outcome struct {
	Out, Remarks string
	Code         int
}

// runOn runs a command that needs no cluster, with text as its file.
func runOn(t *testing.T, command, text string) outcome {
	t.Helper()
	return run(t, text, command, "-f", "-")
}

func run(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var out, remarks strings.Builder
	code := Run(t.Context(), "test", args, genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &out, ErrOut: &remarks})
	return outcome{out.String(), remarks.String(), code}
}

// expect runs a subtest that checks the exit code and a part of standard error.
func expect(t *testing.T, command, text string, code int, remark string) {
	t.Helper()
	t.Run(remark, func(t *testing.T) {
		NewWithT(t).Expect(runOn(t, command, text)).To(And(HaveField("Remarks", ContainSubstring(remark)), HaveField("Code", code)))
	})
}

func objectYAML(apiVersion, kind, rest string) string {
	return fmt.Sprintf("{apiVersion: %q, kind: %q, metadata: {name: web}, %s}\n---\n", apiVersion, kind, rest)
}

func TestAMisspeltTypeIsAnError(t *testing.T) {
	for _, typo := range [][2]string{
		{"app.nebula.io/v1", "Appservice"}, {"app.nebula.io/v1", "AppServices"}, {"app.nebula.io/v1", "App"}, {"app.nebula.io/v1", "AppService\u00a0"},
		{"App.Nebula.io/v1", "Shop"}, {"apps.nebula.io/v1", "AppSevrice"}, {"app.nebula.io", "AppServce"}, {"v1", "appservice"}, {"apps/v1", "AppServce"},
	} {
		expect(t, "render", appYAML+"---\n"+objectYAML(typo[0], typo[1], ""), 1,
			fmt.Sprintf("there is no kind %+q in %+q; write apiVersion: app.nebula.io/v1 and kind: AppService", typo[1], typo[0]))
	}
	for _, other := range [][2]string{{"apiregistration.k8s.io/v1", "APIService"}, {"v1", "Service"}, {"api.nebula.io/v1", "Gateway"}} {
		expect(t, "render", appYAML+"---\n"+objectYAML(other[0], other[1], ""), 0, "Skipped: "+other[1])
	}
	expect(t, "render", appYAML+"---\n{apiVersion: v1, kind: list, items: [{apiVersion: app.nebula.io/v1, kind: Appservice}]}", 1, "there is no kind")

	for typo, want := range map[[2]string]string{
		{"v1", "service"}: "v1 and kind: Service", {"apps/v1", "Service"}: "v1 and kind: Service", {"apps/v1", "Deploymnet"}: "apps/v1 and kind: Deployment",
		{"app/v1", "Deployment"}: "apps/v1 and kind: Deployment", {"networking.k8s.io/V1", "Ingress"}: "networking.k8s.io/v1 and kind: Ingress",
		{"apps/v1", "Statefulset"}: "apps/v1 and kind: StatefulSet",
	} {
		expect(t, "import", deploymentYAML+objectYAML(typo[0], typo[1], ""), 1, "write apiVersion: "+want)
	}
	for _, other := range [][2]string{{"serving.knative.dev/v1", "Service"}, {"networking.k8s.io/v1", "IngressClass"}, {"config.openshift.io/v1", "Ingress"}} {
		expect(t, "import", deploymentYAML+objectYAML(other[0], other[1], ""), 0, "Left alone: "+other[1]+" web\n")
	}
}

func TestJSONNumbersAreReadAsKubectlReadsThem(t *testing.T) {
	for command, text := range map[string]string{
		"render": `{"apiVersion": "app.nebula.io/v1", "kind": "AppService", "metadata": {"name": "shop"}, "spec": {"image": "a:1", "replicas": N,
			"port": 80, "disruptionBudget": {"maxUnavailable": N}}}`,
		"import": `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"replicas": N, "selector": {"matchLabels": {"a": "b"}},
			"template": {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "web", "image": "a:1"}]}}}}`,
	} {
		t.Run(command, func(t *testing.T) {
			g, want := NewWithT(t), runOn(t, command, strings.ReplaceAll(text, "N", "2"))
			g.Expect(want.Out).To(ContainSubstring("replicas: 2\n"))
			for _, number := range []string{"2.0", "2e0", "0.2E1"} {
				g.Expect(runOn(t, command, strings.ReplaceAll(text, "N", number))).To(Equal(want), number)
			}
		})
		expect(t, command, strings.ReplaceAll(text, "N", "2.5"), 1, "spec.replicas")
		expect(t, command, strings.Replace(strings.Replace(text, "N", `2, "replicas": 3`, 1), "N", "1", 1), 1, `duplicate field "spec.replicas"`)
	}
}

func TestInvisibleCharactersAreShown(t *testing.T) {
	for _, test := range []struct {
		clean, typed string
		code         int
		shown        string
	}{
		{"  name", "\tname", 1, `"\tname: shop"`},
		{"  port", "\tport", 1, `"\tport: 80"`},
		{"image: ", "image:\u00a0", 1, `"  image:\u00a0shop:1"`},
		{"port: ", "port:\u3000", 1, `"  port:\u300080"`},
		{"name: ", "name:\u202f", 1, `"  name:\u202fshop"`},
		{"  port", "\u00a0\u00a0port", 1, `"\u00a0\u00a0port: 80"`},
		{"replicas", "replicas\u200b", 1, `spec.replicas\u200b: unknown field`},
		{"kind", "\u2060kind", 1, `"\u2060kind: AppService"`},
		{"port: 80", "port: 80\x1b", 1, `stdin:8: broken YAML: control characters are not allowed; the line is "  port: 80\x1b"`},
		{"port: 80", "port:\xa080", 1, `"  port:\xa080"`},
		{"shop:1", "shop:1\u200e", 0, `Warning: stdin:6: the line has an invisible character: "  image: shop:1\u200e"`},
	} {
		expect(t, "render", strings.Replace(appYAML, test.clean, test.typed, 1), test.code, test.shown)
	}
	g := NewWithT(t)
	g.Expect(runOn(t, "render", "# a\u00a0comment\n"+appYAML+"  args: [\"👩\u200d💻\"]\n")).To(And(HaveField("Code", 0), HaveField("Remarks", "")))
	g.Expect(runOn(t, "render", "apiVersion: v1\nkind: Secret\nstringData:\n\tpassword: sesame\n").Remarks).To(
		And(ContainSubstring(`"\t`), Not(ContainSubstring("sesame"))))
}

func TestAWrongOrMissingFieldIsNamedWithItsFix(t *testing.T) {
	for typed, want := range map[string]string{
		"namespace: a":                        "AppService: metadata.name: is missing; add a name",
		"name: 7":                             "metadata.name: must be a string, not 7; put it in quotes",
		"name: a\n  labels: {version: 1.5}":   "metadata.labels.version: must be a string, not 1.5; put it in quotes",
		"name: a\n  lables: {version: first}": `unknown field "metadata.lables"`,
	} {
		expect(t, "render", strings.Replace(appYAML, "name: shop", typed, 1), 1, want)
	}
	expect(t, "render", strings.Replace(appYAML, "80", `"80"`, 1), 1, `spec.port: must be a whole number, not "80"; remove the quotes`)
	expect(t, "render", "```yaml\n"+appYAML, 1, "the line is \"```yaml\"")
	expect(t, "render", appYAML+`  resources: {limits: {cpu: "1e-999999999"}}`, 1, "spec.resources.limits.cpu")
	const container = "spec.template.spec.containers[0]."
	for typed, want := range map[string]string{
		`ports: [{containerPort: "80"}]`:             `ports[0].containerPort: must be a whole number, not "80"; remove the quotes`,
		`ports: [{containerPort: 8000000000}]`:       `ports[0].containerPort: must be a whole number of at most 32 bits, not 8000000000`,
		`env: [{name: A, value: yes}]`:               `env[0].value: must be a string, not true; put it in quotes`,
		`env: {A: b}`:                                `env: must be a list, not a map; start each item with "- "`,
		`tty: "true"`:                                `tty: must be true or false, not "true"; remove the quotes`,
		`resources: {limits: {memory: 1GB}}`:         `resources.limits.memory: must be a quantity such as 500m or 128Mi, not "1GB"`,
		`resources: {limits: {cpu: "1e-999999999"}}`: `resources.limits.cpu: must be a quantity`,
		`livenessProbe: {httpGet: {port: [1]}}`:      `livenessProbe.httpGet.port: must be a whole number or a string, not a list`,
	} {
		expect(t, "import", strings.Replace(deploymentYAML, "ports: [{containerPort: 80}]", typed, 1), 1, container+want)
	}
	for text, want := range map[string]string{
		objectYAML("v1", "Service", `spec: {ports: [{port: 1}, {port: "80"}]}`):                 `Service web: spec.ports[1].port: must be a whole number, not "80"; remove the quotes`,
		objectYAML("v1", "Service", `spec: {ports: [{port: 1, targetPort: "80"}]}`):             `spec.ports[0].targetPort: must be a whole number, not "80"; remove the quotes`,
		objectYAML("autoscaling/v1", "HorizontalPodAutoscaler", `spec: {maxReplicas: many}`):    `spec.maxReplicas: must be a whole number, not "many"`,
		objectYAML("policy/v1", "PodDisruptionBudget", `spec: {selector: web}`):                 `spec.selector: must be a map, not "web"`,
		objectYAML("networking.k8s.io/v1", "Ingress", `spec: {rules: [{http: {paths: /}}]}`):    `spec.rules[0].http.paths: must be a list, not "/"`,
		objectYAML("apps/v1", "StatefulSet", `spec: {template: {metadata: {labels: {v: 1}}}}`):  `spec.template.metadata.labels.v: must be a string`,
		`{apiVersion: v1, kind: Service, spec: {selector: {app: web}, ports: [{port: 80}]}}   `: `Service: metadata.name: is missing; add a name`,
	} {
		expect(t, "import", deploymentYAML+text, 1, want)
	}
}

func TestAnAPIVersionThatIsNoLongerServedIsGivenAsTheReason(t *testing.T) {
	for _, test := range [][3]string{
		{"policy/v1beta1", "PodDisruptionBudget", "; convert it to policy/v1"},
		{"extensions/v1beta1", "Ingress", "; convert it to networking.k8s.io/v1"},
		{"networking.k8s.io/v1beta1", "Ingress", "; convert it to networking.k8s.io/v1"},
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler", "; convert it to autoscaling/v2"},
		{"policy/v1beta1", "PodSecurityPolicy", "\n"},
	} {
		expect(t, "import", deploymentYAML+objectYAML(test[0], test[1], ""), 0,
			fmt.Sprintf("Left alone: %s web: apiVersion: %s is no longer served%s", test[1], test[0], test[2]))
	}
	// A workload is a part of the app, so it is not left behind.
	expect(t, "import", deploymentYAML+objectYAML("batch/v1beta1", "CronJob", ""), 1,
		"CronJob web: apiVersion: batch/v1beta1 is no longer served; convert it to batch/v1")
}

// BenchmarkImport runs the whole command on sets of a Deployment, a Service and an Ingress.
func BenchmarkImport(b *testing.B) {
	const set = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {selector: {matchLabels: {app: NAME, tier: web}},
 template: {metadata: {labels: {app: NAME, tier: web}}, spec: {containers: [{name: web, image: "a:1", ports: [{name: http, containerPort: 80}]}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {selector: {app: NAME, tier: web}, ports: [{name: http, port: 80, targetPort: http}]}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: NAME}, spec: {rules: [{host: NAME.example.com,
 http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: NAME, port: {number: 80}}}}]}}]}}
---
`
	for _, sets := range []int{100, 300, 1000} {
		var text strings.Builder
		for i := range sets {
			text.WriteString(strings.ReplaceAll(set, "NAME", fmt.Sprint("app-", i)))
		}
		b.Run(fmt.Sprint(sets), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				var remarks strings.Builder
				streams := genericiooptions.IOStreams{In: strings.NewReader(text.String()), Out: io.Discard, ErrOut: &remarks}
				if code := Run(b.Context(), "test", []string{"import", "-f", "-"}, streams); code != 0 || remarks.Len() > 0 {
					b.Fatalf("not everything was imported: %s", &remarks)
				}
			}
		})
	}
}

func TestRenderTakesClassesFromItsInput(t *testing.T) {
	class := func(defaults string) string {
		return objectYAML("app.nebula.io/v1", "AppServiceClass", "spec: {defaults: {"+defaults+"}}")
	}
	const app = appYAML + "  appServiceClassName: web\n"
	g, alerts := NewWithT(t), class("monitoring: {alerts: true}, pod: {labels: {team: a}}")
	g.Expect(runOn(t, "render", alerts+app+"  monitoring: {path: /a}").Out).To(And(ContainSubstring("team: a"), ContainSubstring("PrometheusRule")))
	g.Expect(runOn(t, "render", alerts+app+"  monitoring: {path: /a, alerts: false}").Out).To(And(ContainSubstring("team: a"), Not(ContainSubstring("PrometheusRule"))))
	expect(t, "render", app, 1, "its class web is not in the input")
	expect(t, "render", class("imgae: a"), 1, "spec.defaults.imgae: unknown field")
	expect(t, "render", class("pod: {labels: {a: b c}}"), 1, "spec.defaults.pod.labels")
	expect(t, "render", objectYAML("app.nebula.io/v1", "AppserviceClass", ""), 1, "kind: AppServiceClass")
}
