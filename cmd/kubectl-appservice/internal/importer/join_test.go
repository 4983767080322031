package importer

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

// part returns a Deployment of the release shop, with more fields in its pod and in its container.
func part(name, pod, container string) string {
	return partWith(name, pod+` containers: [{`+container+` name: app, image: "shop:1"}]`)
}

func partWith(name, pod string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, labels: {release: shop}},
 spec: {selector: {matchLabels: {is: %[1]s}}, template: {metadata: {labels: {is: %[1]s}}, spec: {%s}}}}`+"\n---\n", name, pod)
}

func scheduled(name, labels, pod string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: %s, labels: {release: shop}}, spec: {schedule: "@daily",
 jobTemplate: {spec: {template: {metadata: {labels: {%s}}, spec: {restartPolicy: Never, %s}}}}}}`+"\n---\n", name, labels, pod)
}

func serviceOf(name, workload string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {selector: {is: %s}, ports: [{name: http, port: 80, targetPort: http}]}}\n---\n", name, workload)
}

const (
	app     = `{name: app, image: "shop:1"}`
	sidecar = `{name: proxy, image: "proxy:1"}`
	onlyApp = "containers: [" + app + "]"
)

func TestAProcessSaysOnlyHowItDiffers(t *testing.T) {
	const (
		ab     = "volumes: [{name: a, emptyDir: {}}, {name: b, emptyDir: {}}],"
		mounts = "volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /b}],"
		wait   = `initContainers: [{name: wait, image: "shop:1", command: [wait]}],`
		env    = "env: [{name: A}, {name: B}, {name: C}],"
	)
	web := part("shop", "", "")
	for name, test := range map[string]struct{ input, process string }{
		"nothing":            {part("shop", ab+wait, mounts+env) + part("shop-x", ab+wait, mounts+env), ""},
		"a volume":           {web + part("shop-x", ab, mounts), "pod: {" + ab + "}, " + mounts},
		"another volume":     {part("shop", ab, mounts) + part("shop-x", strings.Replace(ab, "emptyDir: {}", "secret: {secretName: s}", 1), mounts), "pod: {volumes: [{name: a, secret: {secretName: s}}]}"},
		"the volumes' order": {part("shop", ab, mounts) + part("shop-x", "volumes: [{name: b, emptyDir: {}}, {name: a, emptyDir: {}}],", "volumeMounts: [{name: b, mountPath: /b}],"), "omit: {volumes: [a]}, pod: {volumes: [{name: a, emptyDir: {}}]}"},
		"an init container":  {web + part("shop-x", wait, ""), "pod: {initContainers: [{name: wait, command: [wait]}]}"},
		"no init container":  {part("shop", wait, "") + part("shop-x", "", ""), "omit: {containers: [wait]}"},
		"an identity": {
			part("shop", "serviceAccountName: a,", "") + part("shop-x", "serviceAccountName: b, automountServiceAccountToken: false,", ""),
			"pod: {serviceAccountName: b, automountServiceAccountToken: false}"},
		"a security context": {web + part("shop-x", "securityContext: {fsGroup: 1},", "securityContext: {runAsUser: 1},"), "securityContext: {runAsUser: 1}, pod: {securityContext: {fsGroup: 1}}"},
		"fields that it lacks": {
			part("shop", "serviceAccountName: a, nodeSelector: {a: b},", "workingDir: /a,") + part("shop-x", "", ""), "omit: {fields: [workingDir, pod.serviceAccountName, pod.nodeSelector]}"},
		"an empty affinity": {web + part("shop-x", "affinity: {},", ""), "omit: {fields: [pod.affinity]}, pod: {affinity: {}}"},
		"the order of env":  {part("shop", "", env) + part("shop-x", "", "env: [{name: B}, {name: C}, {name: A}],"), "omit: {env: [A]}, env: [{name: A}]"},
		"no env in common":  {part("shop", "", env) + part("shop-x", "", "env: [{name: D}],"), "omit: {fields: [env]}, env: [{name: D}]"},
		"a sidecar first":   {web + partWith("shop-x", "containers: ["+sidecar+", "+app+"]"), "containerIndex: 1, pod: {extraContainers: [" + sidecar + "]}"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			result, err := importText(t, test.input+serviceOf("shop", "shop"))
			g.Expect(result, err).To(HaveField("Apps", HaveLen(1)), "%v", result.Remarks)
			g.Expect(yaml.Marshal(below([]any{Short(result.Apps[0])["spec"]}, "processes"))).To(MatchYAML("[{name: x, selectorLabels: {is: shop-x}, " + test.process + "}]"))
			expectJoined(t, test.input, result)
		})
	}
}

func TestWhatAProcessCannotHoldDoesNotKeepItApart(t *testing.T) {
	const ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: %s}, spec: {defaultBackend: {service: {name: %[1]s, port: {number: 80}}}}}` + "\n---\n"
	const monitor = "{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: m}, spec: {selector: {matchLabels: {tier: front}}}}\n---\n"
	web, worker := part("shop", "", httpPort)+serviceOf("shop", "shop"), part("shop-x", "", httpPort)+serviceOf("shop-x", "shop-x")
	inFront := strings.NewReplacer("labels: {release: shop}", "labels: {release: shop, tier: front}", "metadata: {name: shop}", "metadata: {name: shop, labels: {tier: front}}")
	for name, test := range map[string]struct{ input, rest, remark string }{
		"a second Service": {web + worker + serviceOf("metrics", "shop-x"), "metrics", "Left alone: Service metrics: a process has only one Service"},
		"Ingresses to each Service": {
			web + worker + serviceOf("admin", "shop-x") + fmt.Sprintf(ingress, "shop") + fmt.Sprintf(ingress, "shop-x") + fmt.Sprintf(ingress, "admin"), "admin", "shop takes it"},
		"a CronJob's Service":       {web + scheduled("shop-x", "is: x", onlyApp) + serviceOf("x", "x"), "x", "Left alone: Service x: a scheduled process has no Service"},
		"a CronJob's sidecar":       {web + scheduled("shop-x", "", "containers: ["+sidecar+", "+app+"]"), "", ""},
		"a CronJob with no labels":  {web + strings.Replace(scheduled("shop-x", "", onlyApp), ", labels: {release: shop}", "", 1), "", ""},
		"a CronJob with its labels": {web + scheduled("shop-x", "is: shop", onlyApp), "shop", "Service shop: it is shared"},
		"a CronJob named backup":    {web + scheduled("shop-backup", "", onlyApp), "", ""},
		"CronJobs that look alike":  {scheduled("shop-a", "is: cron", onlyApp) + scheduled("shop-b", "is: cron", onlyApp) + scheduled("shop-c", "is: cron", onlyApp), "", ""},
		"a selector that matches both": {
			edited(web, "template: {metadata: {labels: {", "template: {metadata: {labels: {role: web, ") + edited(part("shop-x", "", ""), "is: shop-x", "is: shop, role: x"), "shop", "Service shop: it is shared"},
		"a web process at zero": {strings.Replace(web, "spec: {selector: {matchLabels", "spec: {replicas: 0, selector: {matchLabels", 1) + worker, "", ""},
		"an annotation of the main process": {
			edited(web, "name: shop, labels", "name: shop, annotations: {scrape: 'true'}, labels") + worker, "", "gain from their app's main workload: scrape"},
		"a label of the main process": {
			inFront.Replace(web) + worker + monitor, "m", "ServiceMonitor m also selects Service shop-x once that has moved"},
	} {
		t.Run(name, func(t *testing.T) {
			g, result := NewWithT(t), importWithRest(t, test.input)
			g.Expect(result.Apps).To(HaveExactElements(HaveField("Spec.Stopped", false)), "%v", result.Remarks)
			g.Expect(restNames(result)).To(Equal(test.rest))
			g.Expect(strings.Join(result.Remarks, "\n")).To(ContainSubstring(test.remark))
			expectJoined(t, test.input, result)
		})
	}
}

func TestARemarkSaysWhereTheImageIsWrittenAgain(t *testing.T) {
	web := part("shop", "", httpPort) + serviceOf("shop", "shop")
	for remark, other := range map[string]string{
		"a process cannot be a StatefulSet":                  strings.Replace(part("shop-x", "", ""), "Deployment", "StatefulSet", 1),
		"which the pods of process main have too":            edited(part("shop-x", "", ""), "is: shop-x", "is: shop"),
		"container copy has the image of shop, and keeps it": partWith("dex", `initContainers: [{name: copy, image: "shop:1"}], containers: [{name: dex, image: "dex:1"}]`),
	} {
		NewWithT(t).Expect(importWithRest(t, web+other)).To(And(HaveField("Apps", HaveLen(2)), HaveField("Remarks", ContainElement(ContainSubstring(remark)))))
	}
}
