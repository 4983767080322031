package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

const maxProcessName = 40

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// appNames gives each workload's app a name: the workload's own, if that is valid and no other app's.
func (in *input) appNames(workloads []*source[client.Object]) map[*entry]string {
	names, taken := map[*entry]string{}, index[struct{}]{}
	take := func(e *entry, name string) { taken.add(&source[struct{}]{entry: e}, name) }
	isFree := func(e *entry, name string) bool { _, count := taken.lists(e.Namespace, name); return count == 0 }
	for _, w := range in.movable {
		// Applying an app of this name would overwrite one that has already moved in.
		if owner := metav1.GetControllerOf(w.typed); owner != nil && owner.Kind == appv1.Kind {
			take(w.entry, owner.Name)
		}
	}
	for _, w := range workloads {
		// An app keeps these two names for its own backup, so under its workload's name it could not have such a process.
		for _, task := range []string{appv1.TaskBackup, appv1.TaskRestore} {
			if name, found := strings.CutSuffix(w.Name, "-"+task); found && w.Kind == "CronJob" && in.sharesImage(w, name) {
				take(w.entry, name)
			}
		}
	}
	var renamed []*entry
	for _, w := range slices.SortedStableFunc(slices.Values(workloads), func(a, b *source[client.Object]) int { return kindOrder(a.entry, b.entry) }) {
		if len(validation.IsDNS1035Label(w.Name)) == 0 && isFree(w.entry, w.Name) {
			names[w.entry] = w.Name
			take(w.entry, w.Name)
		} else {
			renamed = append(renamed, w.entry)
		}
	}
	for _, e := range renamed {
		name := asLabel(e.Name, validation.DNS1035LabelMaxLength)
		if !isFree(e, name) {
			name = asLabel(e.Name+"-"+strings.ToLower(e.Kind), validation.DNS1035LabelMaxLength)
		}
		for n := e.position; !isFree(e, name); n++ {
			name = asLabel(e.Name+"-"+strconv.Itoa(n), validation.DNS1035LabelMaxLength)
		}
		names[e] = name
		take(e, name)
	}
	return names
}

// sharesImage reports whether the workload of a name runs the image of another's first container.
func (in *input) sharesImage(w *source[client.Object], name string) bool {
	images := imagesOf(&workload.Of(w.typed).Template.Spec)
	return len(images) > 0 && slices.ContainsFunc(in.movable, func(other *source[client.Object]) bool {
		return other.Name == name && runsImage(other.typed, images[0])
	})
}

// asLabel turns a name into a DNS label that starts with a letter. A hash keeps names apart that have to be cut.
func asLabel(name string, limit int) string {
	label := strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if label == "" || label[0] < 'a' {
		label = strings.TrimSuffix("app-"+label, "-")
	}
	if len(label) <= limit {
		return label
	}
	hash := "-" + object.ShortHash([]byte(name))
	return label[:limit-len(hash)] + hash
}

// processName names a process by the words of its workload's name that the app's name lacks.
func processName(app *appv1.AppService, name string, limit int, reserved ...string) string {
	words, appWords := strings.Split(name, "-"), strings.Split(app.Name, "-")
	for len(words) > 1 && len(appWords) > 0 && words[0] == appWords[0] {
		words, appWords = words[1:], appWords[1:]
	}
	reserved = append(reserved, resolve.MainProcess, appv1.TrackCanary, appv1.TrackStable, appv1.TaskBackup, appv1.TaskRestore)
	base := strings.Join(words, "-")
	for n, name := 2, asLabel(base, limit); ; n++ {
		if !slices.Contains(reserved, name) && !slices.ContainsFunc(app.Spec.Processes, func(p appv1.Process) bool { return p.Name == name }) {
			return name
		}
		name = asLabel(base+"-"+strconv.Itoa(n), limit)
	}
}
