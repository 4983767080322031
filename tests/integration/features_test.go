package integration

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// childResources names every kind of child for kubectl.
func childResources() string {
	var names []string
	for _, kind := range kinds.Children {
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
			app := s.ReadyApp("web", s.EveryFeature())
			s.Expect(app.Status.URL).To(Equal("https://" + s.Name + ".example.com"))
			s.Expect(app.Status.Autoscaling).NotTo(BeNil())
			s.Expect(app.Status.Storage).To(ConsistOf(HaveField("ClaimName", "web-data")))
			for _, kind := range kinds.Children {
				// An app has one kind of main workload.
				if kind.Kind != "StatefulSet" && kind.Kind != "DaemonSet" {
					s.Expect(childNames(s)).To(ContainElement(HavePrefix(kind.Kind + "/")))
				}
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
