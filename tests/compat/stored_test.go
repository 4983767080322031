package compat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// Each folder holds an AppService and its release record, as a cluster stored them. Some also
// have entries of its history, or its class and its pin.
func TestStoredAppsOpenWholeAndRestartNoPod(t *testing.T) {
	env := kit.Start(t, cluster.Options{Bare: true})
	for _, folder := range storedFolders(t) {
		t.Run(strings.TrimPrefix(folder, "testdata/"), func(t *testing.T) {
			s := env.NewSpace(t)
			app := load[appv1.AppService](s, folder, "appservice.yaml")
			s.Apply(readFile(t, filepath.Join(folder, "appservice.yaml")))
			s.Expect(object.Encode(kit.Get[*appv1.AppService](s, app.Name).Spec)).To(MatchJSON(object.Encode(app.Spec)))
			if app.Spec.AppServiceClassName != "" {
				app = openPin(s, folder, app).Fill(app)
			}
			openRecord(s, folder, app)
			openHistory(s, folder, app)
		})
	}
}

// storedFolders returns each folder that has an app. The first release has one, and later ones have one for each case.
func storedFolders(t *testing.T) []string {
	t.Helper()
	var folders []string
	for _, pattern := range []string{"testdata/stored-*/appservice.yaml", "testdata/stored-*/*/appservice.yaml"} {
		files, err := filepath.Glob(pattern)
		NewWithT(t).Expect(files, err).NotTo(BeEmpty(), pattern)
		for _, file := range files {
			folders = append(folders, filepath.Dir(file))
		}
	}
	return folders
}

func load[T any](s *kit.Space, folder, name string) *T {
	s.T.Helper()
	loaded := new(T)
	s.Expect(yaml.UnmarshalStrict([]byte(readFile(s.T, filepath.Join(folder, name))), loaded)).To(Succeed())
	return loaded
}

func openRecord(s *kit.Space, folder string, app *appv1.AppService) {
	stored := load[corev1.ConfigMap](s, folder, "record.yaml")
	record, err := release.ReadRecord(app, object.NewSet(stored))
	s.Expect(record, err).NotTo(BeNil())
	data, _ := record.Encode()
	s.Expect(data[release.RecordKey]).To(MatchJSON(stored.Data[release.RecordKey]))

	// The ID also covers the data of ConfigMaps and Secrets, which no folder has.
	if target := render.Target(render.Input{App: app}); record.Config != nil && len(record.Config.Target) > 0 {
		s.Expect(target.Code).To(Equal(record.Code), "the pod template has changed")
	} else {
		s.Expect(target.ID).To(Equal(record.Target), "the pod template has changed")
	}
}

func openHistory(s *kit.Space, folder string, app *appv1.AppService) {
	files, err := os.ReadDir(folder)
	s.Expect(err).NotTo(HaveOccurred())
	for _, file := range files {
		if strings.HasPrefix(file.Name(), "history-") {
			stored := load[corev1.ConfigMap](s, folder, file.Name())
			entries := history.Read(app, object.NewSet(stored))
			s.Expect(entries).To(ConsistOf(HaveField("Contents", Not(BeNil()))))
			s.Expect(object.Encode(entries[0])).To(MatchJSON(stored.Data["release.json"]))
			s.Expect(entries[0].Contents.Templates.Hash()).To(Equal(entries[0].Revision))
		}
	}
}

func openPin(s *kit.Space, folder string, app *appv1.AppService) class.Pin {
	stored := load[corev1.ConfigMap](s, folder, "pin.yaml")
	pin := class.ReadPin(app, stored)
	s.Expect(pin.Data()).To(Equal(stored.Data))
	s.Expect(render.OwnCode(app)).To(Equal(pin.Code), "the app would seem to be in a release of its own")

	s.Apply(readFile(s.T, filepath.Join(folder, "class.yaml")))
	s.Expect(class.RevisionOf(kit.Get[*appv1.AppServiceClass](s, pin.Class).Spec.Defaults)).To(Equal(pin.Revision), "the class would be rolled out again")
	return pin
}
