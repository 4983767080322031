package integration

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/appservice"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// everyFeature returns the spec of an app that uses all that the operator offers,
// and makes what it refers to.
func everyFeature(s *kit.Space) string {
	s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: "1"}}`)
	s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {token: hunter2}}`)
	return web + `,
		env: [{name: B, value: b}, {name: A, value: $(B)}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}],
		envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: token}}],
		resources: {requests: {cpu: "0.1", memory: 1024Mi}},
		pod: {labels: {team: a}, annotations: {note: b}, securityContext: {}, volumes: [{name: tmp, emptyDir: {}}],
			initContainers: [{name: init, image: "busybox:1"}], extraContainers: [{name: side, image: "busybox:1"}]},
		childLabels: {team: a}, childAnnotations: {note: b},
		serviceAccount: {create: true, annotations: {role: x}},
		service: {type: NodePort}, extraServices: [{name: pods, clusterIP: None}],
		configFiles: [{path: /etc/a.conf, content: a}],
		ingress: {hosts: [a.example.com], tlsSecretName: tls},
		route: {parentRefs: [{name: public}], hostnames: [a.example.com]},
		autoscaling: {minReplicas: 2, maxReplicas: 4, targetCPUUtilization: 50, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}},
		disruptionBudget: {maxUnavailable: 1},
		network: {profile: Isolated, allowFrom: [{app: other, ports: [{port: 80}]}], allowTo: [{cidr: 192.0.2.0/24}]},
		storage: [{name: data, size: 1Gi, mountPath: /data, accessModes: [ReadWriteMany]}],
		monitoring: {alerts: true}, verticalAutoscaling: {mode: Recommend},
		selfHealing: {checks: [{name: up, query: up, min: 1}]},
		backup: {schedule: "@yearly", save: {command: [save]}, restore: {command: [restore]}},
		hooks: {preDeploy: {command: [migrate]}},
		rollout: {revisionHistoryLimit: 5, autoRollback: true, canary: {steps: [{weight: 50, hold: 0s}]}}`
}

// childResources names every kind of child for kubectl.
func childResources() string {
	var names []string
	for _, kind := range appservice.ChildKinds {
		names = append(names, kind.Kind+"."+kind.Version+"."+kind.Group)
	}
	return strings.Join(names, ",")
}

func childNames(s *kit.Space) []string {
	return strings.Fields(s.Kubectl("get", childResources(), "-l", appv1.LabelName, "-o", `jsonpath={range .items[*]}{.kind}/{.metadata.name} {end}`))
}

func TestEveryExampleBecomesReady(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(filepath.Join(cluster.Root(), "deploy/examples/*.yaml"))
	NewWithT(t).Expect(files, err).NotTo(BeEmpty())
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			s := parallel(t)
			s.Kubectl("apply", "-f", file)
			apps := kit.List(s, &appv1.AppServiceList{}).Items
			s.Expect(apps).NotTo(BeEmpty())
			for _, app := range apps {
				s.Await(app.Name, appv1.ReasonRolledOut)
			}
		})
	}
}

// Pitfall 8.
func TestTurningFeaturesOffRemovesTheirChildrenAndStatus(t *testing.T) {
	t.Parallel()
	for name, off := range map[string]string{
		"left out": web,
		"emptied": web + `, pod: {}, resources: {}, serviceAccount: {}, service: {}, ingress: {}, route: {}, autoscaling: {},
			disruptionBudget: {}, network: {}, rollout: {}, hooks: {}, monitoring: {}, verticalAutoscaling: {}, selfHealing: {}, backup: {},
			childLabels: {}, storage: [], configFiles: [], extraServices: []`,
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			app := s.ReadyApp("web", everyFeature(s))
			s.Expect(app.Status.URL).To(Equal("https://a.example.com"))
			s.Expect(app.Status.Autoscaling).NotTo(BeNil())
			s.Expect(app.Status.Storage).To(ConsistOf(HaveField("ClaimName", "web-data")))
			for _, kind := range appservice.ChildKinds {
				s.Expect(childNames(s)).To(ContainElement(HavePrefix(kind.Kind + "/")))
			}

			app = s.ReadyApp("web", off)
			s.Eventually(func() []string { return childNames(s) }).Should(ConsistOf("Deployment/web", "Service/web", "PersistentVolumeClaim/web-data"))
			s.Expect(app.Status.URL).To(Equal(fmt.Sprintf("http://web.%s.svc:80", s.Name)))
			s.Expect(app.Status.Autoscaling).To(BeNil())
			s.Expect(app.Status).To(And(HaveField("Storage", BeEmpty()), HaveField("Release", BeNil()), HaveField("Backup", BeNil()),
				HaveField("SelfHealing", BeNil()), HaveField("VerticalAutoscaling", BeNil())))
		})
	}
}

func TestChildMetadataRestartsNoPod(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", web)
	pods := s.PodUIDs()
	s.ReadyApp("web", web+", childLabels: {team: a}, childAnnotations: {note: b}")

	deployment := kit.Get[*appsv1.Deployment](s, "web")
	s.Expect(deployment.Labels).To(HaveKeyWithValue("team", "a"))
	s.Expect(deployment.Annotations).To(HaveKeyWithValue("note", "b"))
	s.Expect(s.PodUIDs()).To(Equal(pods))
}
