package compat

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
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
			var defaults *appv1.AppServiceClassSpec
			if app.Spec.AppServiceClassName != "" {
				defaults = openPin(s, folder, app).Revision.Spec()
			}
			openRecord(s, folder, resolve.Resolve(app, defaults))
			openHistory(s, folder, resolve.Resolve(app, defaults))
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

// storedStages are the stages in which the records were stored, by the name of their folder.
var storedStages = map[string]record.Stage{
	"stored-v1": record.Canary, "waiting": record.Waiting, "pre-deploy": record.PreDeploy, "canary": record.Canary,
	"verify-canary": record.VerifyCanary, "switching": record.Switching, "promoting": record.Promoting, "verify-stable": record.VerifyStable,
	"post-deploy-running": record.PostDeploy, "post-deploy-failed": record.PostDeploy, "complete": record.Complete,
	"failed-before-promotion": record.Failed, "failed-after-promotion": record.Failed, "failed-by-rollback": record.Failed, "history": record.Failed,
	"version-2": record.Canary, "config-stamps": record.Canary, "class-pin": record.Complete, "class-pin-moving": record.Canary,
}

func openRecord(s *kit.Space, folder string, app resolve.App) {
	stored := load[corev1.ConfigMap](s, folder, "record.yaml")
	r, err := record.Read(app, object.NewSet(stored))
	s.Expect(r, err).To(HaveField("Stage", storedStages[filepath.Base(folder)]))

	// The table tests of package record say where each value goes. Here none may be lost.
	data, binaryData := r.Encode()
	kept := valuesIn(s, data[record.Key], string(object.Encode(revision.Decompress(binaryData[record.ContentsKey]))))
	s.Expect(kept).To(ContainElements(valuesIn(s, stored.Data[record.Key], string(object.Encode(revision.Decompress(stored.BinaryData[record.ContentsKey]))))))

	// The ID also covers the data of ConfigMaps and Secrets, which no folder has.
	if target := revision.Of(app, preserved.Values{}, revision.Config{}); len(r.Config.Target) > 0 {
		s.Expect(target.Code).To(Equal(r.Target.Code), "the pod template has changed")
	} else {
		s.Expect(target.ID).To(Equal(r.Target.ID), "the pod template has changed")
	}
}

// valuesIn returns the strings and numbers in JSON documents, once each, but for a record's version.
func valuesIn(s *kit.Space, documents ...string) []any {
	values := sets.New[any]()
	var collect func(value any)
	collect = func(value any) {
		switch value := value.(type) {
		case map[string]any:
			delete(value, "version")
			collect(slices.Collect(maps.Values(value)))
		case []any:
			for _, item := range value {
				collect(item)
			}
		case string, float64:
			values.Insert(value)
		}
	}
	for _, document := range documents {
		var decoded any
		s.Expect(json.Unmarshal([]byte(document), &decoded)).To(Succeed())
		collect(decoded)
	}
	return values.UnsortedList()
}

func openHistory(s *kit.Space, folder string, app resolve.App) {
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
	s.Expect(revision.OwnCodeOf(app)).To(Equal(pin.Code), "the app would seem to be in a release of its own")

	s.Apply(readFile(s.T, filepath.Join(folder, "class.yaml")))
	s.Expect(class.RevisionOf(kit.Get[*appv1.AppServiceClass](s, pin.Class).Spec)).To(Equal(pin.Revision), "the class would be rolled out again")
	return pin
}
