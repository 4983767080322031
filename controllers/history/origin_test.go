package history

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

func TestAnOriginNamesWhatHasChanged(t *testing.T) {
	const (
		refs = "appServiceClassName: c, env: [{name: OWN, value: own}], envFrom: [{configMapRef: {name: a}}, {configMapRef: {name: b}}, {secretRef: {name: s}}], "
		zone = "env: [{name: ZONE, value: z}]"
	)
	// Of changed, each config object that it names has other data.
	originOf := func(last *Entry, spec, defaults, changed string, recorded bool) *Entry {
		stored, class := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: "web"}}, &appv1.ClassDefaults{}
		NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+refs+spec+"}"), &stored.Spec), yaml.UnmarshalStrict([]byte("{"+defaults+"}"), class)).To(Succeed())
		app, config := resolve.Resolve(stored, &appv1.AppServiceClassSpec{Defaults: class}), revision.Config{Data: map[object.Ref]*revision.Data{}}
		for ref := range revision.AppRefs(app) {
			value := map[bool]string{true: "new"}[strings.Contains(changed, ref.Name)]
			if config.Data[ref] = revision.DataOf(&corev1.ConfigMap{Data: map[string]string{"k": value}}); ref.Kind == "Secret" {
				config.Data[ref] = revision.DataOf(&corev1.Secret{Data: map[string][]byte{"k": []byte(value)}})
			}
		}
		target := revision.Of(app, preserved.Values{}, config)
		target.ID += changed
		return &Entry{Revision: target.ID, Images: target.Images(app), Origin: OriginOf(app, last, target, config, recorded)}
	}
	for _, test := range []struct {
		spec, defaults, changed string
		recorded                bool
		want                    string
	}{
		{"image: a", "", "", true, "install"},
		{"image: b", "", "", true, "image"},
		{"image: b, replicas: 9", "childLabels: {a: b}", "", true, "image"},
		{"image: a, args: [x]", "", "", true, "spec"},
		{"image: b, args: [x]", "", "", true, "image, spec"},
		{"image: a, processes: [{name: w}]", "", "", true, "spec"},
		{"image: a", "", "b", true, "ConfigMap b"},
		{"image: b", "", "ab", true, "image, ConfigMap a, ConfigMap b"},
		{"image: a", "", "s", false, "Secret s"},
		{"image: b", "", "s", true, "image"},
		{"image: a", zone, "", true, "class c"},
		{"image: b", zone, "", false, "image, class c"},
		{"image: b", "env: [{name: OWN, value: class}]", "", true, "image"},
	} {
		first := originOf(nil, "image: a", "", "", test.recorded)
		next := originOf(first, test.spec, test.defaults, test.changed, test.recorded)
		NewWithT(t).Expect(strings.Join(next.Triggers, ", ")).To(Equal(test.want), "%+v", test)
		NewWithT(t).Expect(next.IsOfClass()).To(Equal(test.want == "class c"))
	}
}

func TestAChangeCauseCountsOnlyForTheReleaseThatItWasGivenFor(t *testing.T) {
	// Each word is a pass: a new image or config, the release's end or failure, an hour's wait, or else a change-cause.
	for passes, want := range map[string]string{
		"image one end config end":                "one -",
		"image one end image end":                 "one -",
		"image one end image two end":             "one two",
		"image one end two image end":             "one two",
		"image one end two config end":            "one two",
		"image end hour two image end":            "- two",
		"image one hour two image end":            "one two",
		"image fail fix image end":                "- fix",
		"image end one":                           "one",
		"image one two end":                       "two",
		"image one end docs-only hour config end": "one -",
		"image one end docs-only image two end":   "one two",
		"image one end config end docs-only hour": "one -",
	} {
		var entries []Entry
		given, now := "", began
		for word := range strings.FieldsSeq(passes) {
			var last *Entry
			var entry Entry
			if len(entries) > 0 {
				last = new(entries[len(entries)-1])
				entry = Entry{Revision: last.Revision, Started: last.Started, Outcome: last.Outcome, Origin: last.Origin}
			}
			switch word {
			case "image", "config":
				entry = Entry{Revision: entry.Revision + "+", Started: now, Outcome: InProgress, Origin: Origin{Triggers: []string{word}}}
				entries = append(entries, entry)
			case "end":
				entry.Outcome = Succeeded
			case "fail":
				entry.Outcome = appv1.ReasonHookFailed
			case "hour":
				now = now.Add(time.Hour)
			default:
				given = word
			}
			entries[len(entries)-1] = entry.withChangeCause(given, last, now)
		}
		var causes []string
		for _, entry := range entries {
			causes = append(causes, map[bool]string{true: "-", false: entry.ChangeCause}[entry.ChangeCause == ""])
		}
		NewWithT(t).Expect(strings.Join(causes, " ")).To(Equal(want), passes)
	}
}
