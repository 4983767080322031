package compat

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// Each folder holds an AppService and its release record, as a cluster stored them.
func TestStoredAppsOpenWholeAndRestartNoPod(t *testing.T) {
	folders, err := filepath.Glob("testdata/stored-*")
	NewWithT(t).Expect(folders, err).NotTo(BeEmpty())
	env := kit.Start(t, cluster.Options{Bare: true})
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			s := env.NewSpace(t)
			read := func(name string, into any) []byte {
				text, err := os.ReadFile(filepath.Join(folder, name))
				s.Expect(err).NotTo(HaveOccurred())
				s.Expect(yaml.UnmarshalStrict(text, into)).To(Succeed())
				return text
			}
			app, stored := &appv1.AppService{}, &corev1.ConfigMap{}
			s.Apply(string(read("appservice.yaml", app)))
			s.Expect(object.Encode(kit.Get[*appv1.AppService](s, app.Name).Spec)).To(MatchJSON(object.Encode(app.Spec)))

			read("record.yaml", stored)
			record, err := release.ReadRecord(app, object.NewSet(stored))
			s.Expect(object.Encode(record), err).To(MatchJSON(stored.Data[release.RecordKey]))
			s.Expect(render.Target(render.Input{App: app}).ID).To(Equal(record.Target), "the pod template has changed")
		})
	}
}
