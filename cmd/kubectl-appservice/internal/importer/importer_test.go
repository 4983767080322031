package importer

import (
	"errors"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/object"
)

// deployment returns one with more fields in its spec, its pod and its container.
func deployment(spec, pod, container string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {` + spec + ` selector: {matchLabels: {app: web}},
 template: {metadata: {labels: {app: web}}, spec: {` + pod + ` containers: [{` + container + ` name: web, image: "a:1"}]}}}}` + "\n---\n"
}

const (
	httpPort = "ports: [{name: http, containerPort: 80}],"
	service  = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}}\n---\n"
)

func importText(t *testing.T, text string) (*Result, error) {
	t.Helper()
	objects, err := manifest.Read("app.yaml", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return Import(t.Context(), objects, Options{})
}

func TestImport(t *testing.T) {
	for name, test := range map[string]struct{ input, spec, remark string }{
		"the usual pair":  {deployment("", "", httpPort) + service, "port: 80", ""},
		"no Service":      {deployment("", "", httpPort), "port: 80, service: {enabled: false}", ""},
		"scaled to zero":  {deployment("replicas: 0,", "", ""), "stopped: true", ""},
		"server defaults": {deployment("revisionHistoryLimit: 10,", "dnsPolicy: ClusterFirst, securityContext: {},", "imagePullPolicy: IfNotPresent, resources: {},"), "", ""},
		"a Service shared with a StatefulSet": {
			deployment("", "", "") + service + "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {template: {metadata: {labels: {app: web}}}}}",
			"", "Left alone: Service web: it is shared by Deployment web, StatefulSet db"},
		"a VerticalPodAutoscaler": {
			deployment("", "", "") + "{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: v}}",
			"", "Left alone: VerticalPodAutoscaler v: if its workload moves, make the AppService its targetRef"},
		"KEDA": {
			deployment("", "", "") + "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: s}, spec: {scaleTargetRef: {name: web}}}",
			"autoscaling: {external: true}", "Left alone: ScaledObject s"},
		"a selector with an expression": {
			strings.Replace(deployment("", "", ""), "matchLabels: {app: web}", "matchExpressions: [{key: app, operator: Exists}]", 1),
			"", "keeps its selector, but if it is ever made anew"},
		"an Ingress that would change": {
			deployment("", "", httpPort) + service + `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web},
 spec: {rules: [{http: {paths: [{path: /a, pathType: Prefix, backend: {resource: {kind: Bucket, name: a}}}]}}]}}`,
			"port: 80", "Left alone: Ingress web: an AppService cannot express its spec.rules[0].http.paths[0].backend"},
		"an Ingress with an exact path": {
			deployment("", "", httpPort) + service + `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web},
 spec: {rules: [{http: {paths: [{path: /a, pathType: Exact, backend: {service: {name: web, port: {number: 80}}}}]}}]}}`,
			"port: 80, ingress: {rules: [{paths: [{path: /a, pathType: Exact, port: 80}]}]}", ""},
	} {
		g := NewWithT(t)
		result, err := importText(t, test.input)
		g.Expect(result, err).To(HaveField("Apps", HaveLen(1)), name)
		g.Expect(yaml.Marshal(result.Apps[0].Spec)).To(MatchYAML("{image: 'a:1', defaults: None, adoptionPolicy: IfUnowned, "+test.spec+"}"), name)
		g.Expect(strings.Join(result.Remarks, "\n")).To(ContainSubstring(test.remark), name)
	}
}

func TestAVerticalAutoscalerIsToldWhatToTarget(t *testing.T) {
	g := NewWithT(t)
	const autoscaler = "{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, spec: {targetRef: {kind: Deployment, name: web}}}\n---\n"
	text := deployment("", "", httpPort) + service + autoscaler + strings.ReplaceAll(deployment("", "", "")+autoscaler, "web", "web-worker")
	objects, err := manifest.Read("app.yaml", strings.NewReader(text))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(Import(t.Context(), objects, Options{})).To(And(HaveField("Apps", HaveLen(1)), HaveField("Remarks", ContainElements(
		MatchRegexp(`VerticalPodAutoscaler web: .* kind: AppService, name: web}`),
		ContainSubstring("VerticalPodAutoscaler web-worker: it stops working")))))
}

func TestNothingIsDroppedSilently(t *testing.T) {
	for input, path := range map[string]string{
		deployment("paused: true,", "", ""):                "spec.paused",
		deployment("", "activeDeadlineSeconds: 5,", ""):    "spec.template.spec.activeDeadlineSeconds",
		deployment("", "", "imagePullPolcy: Always,"):      "spec.template.spec.containers[0].imagePullPolcy",
		deployment("replicas: two,", "", ""):               "spec.replicas",
		deployment("", "", "env: [{name: A}, {name: A}],"): "spec.env[1]",
		strings.Replace(deployment("", "", ""), "matchLabels: {app: web}", "matchExpressions: [{key: tier, operator: DoesNotExist}]", 1): "spec.selector",
		strings.Replace(deployment("", "", ""), "apps/v1", "extensions/v1beta1", 1):                                                      "apiVersion",
	} {
		result, err := importText(t, input)
		if err == nil {
			err = errors.Join(result.Unfit...)
		}
		NewWithT(t).Expect(err).To(MatchError(And(HavePrefix("app.yaml:1: Deployment web: "), ContainSubstring(path))))
	}
}

// FuzzImport checks that any input gives an error or AppServices that a cluster would admit.
func FuzzImport(f *testing.F) {
	awkward, err := os.ReadFile("../../../../tests/integration/testdata/awkward.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(awkward))
	f.Add(deployment("", "", httpPort) + service)
	f.Add(`{"kind": "List", "apiVersion": "v1", "items": [null, {}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		result, err := importText(t, text)
		if err != nil {
			return
		}
		for _, app := range result.Apps {
			if _, err := schema.Admit(t.Context(), object.Encode(app)); err != nil {
				t.Errorf("the imported %s is refused: %v", app.Name, err)
			}
		}
	})
}
