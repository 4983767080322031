package history

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/merge"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// What can start a release, besides a ConfigMap or a Secret, which is given by its kind and name.
const (
	byInstall = "install"
	byImage   = "image"
	bySpec    = "spec"
	// byClass is followed by the class's name.
	byClass = "class"
)

// withClass is the source that is the spec with its class's defaults, and without its images.
const withClass = "pods"

// Origin says what has started a release. Users' clusters store it. It is empty for a release from before it was kept.
type Origin struct {
	// Triggers are what had changed since the release before, and By is the field manager that had written it.
	Triggers []string `json:"triggers,omitempty"`
	By       string   `json:"by,omitempty"`
	// Sources holds a hash of all that can start the next release.
	Sources map[string]string `json:"sources,omitempty"`
}

// IsOfClass reports whether nothing but an edit of the app's class has started the release.
func (o Origin) IsOfClass() bool {
	return len(o.Triggers) == 1 && strings.HasPrefix(o.Triggers[0], byClass+" ")
}

// isOfSpec reports whether an edit of the AppService may have.
func (o Origin) isOfSpec() bool {
	return len(o.Triggers) == 0 || slices.ContainsFunc(o.Triggers, func(t string) bool { return t == byInstall || t == byImage || t == bySpec })
}

// Last returns the latest release, or nil for an app that has had none. main is its workload, which may be nil.
func Last(app resolve.App, stored []Entry, main *workload.Workload) *Entry {
	if len(stored) > 0 {
		return &stored[0]
	} else if !main.HasStarted() || main.Revision() == "" {
		return nil
	}
	annotations := main.Object.GetAnnotations()
	last := &Entry{Revision: main.Revision(), Origin: originIn(annotations), ChangeCause: shortened(annotations[appv1.AnnotationChangeCause])}
	last.isInstall = main.Object.GetGeneration() == 1 || annotations[workload.RevisionAnnotation] == "1"
	for _, container := range main.Template.Spec.Containers {
		if container.Name == app.MainContainerName() {
			last.Images = map[string]string{resolve.MainProcess: container.Image}
		}
	}
	return last
}

// OriginOf returns the origin of the target's release, given the Last one.
func OriginOf(app resolve.App, last *Entry, target revision.Revision, config revision.Config, recorded bool) Origin {
	sources := configSources(app, config, recorded)
	// A crash can come between the first workload and the first entry.
	if last != nil && last.Revision == target.ID && last.isInstall && last.Sources == nil && IsStored(app, recorded) {
		last = nil
	}
	if last != nil && last.Revision == target.ID {
		origin := last.Origin
		// Config that the pods get during a release is not what starts the next.
		if recorded && origin.Sources != nil {
			origin.Sources = object.Merge(origin.Sources, sources)
		}
		return origin
	}
	maps.Copy(sources, codeSources(app, target))
	origin := Origin{Sources: sources}
	differs := func(source string) bool { return sources[source] != last.Sources[source] }
	add := func(trigger, by string) {
		if origin.Triggers = append(origin.Triggers, trigger); origin.By == "" {
			origin.By = by
		}
	}
	switch {
	case last == nil:
		add(byInstall, ownership.LastManager(app, "spec"))
		return origin
	case last.Sources == nil && last.Images[resolve.MainProcess] == app.Spec.Image:
		return origin
	case last.Images[resolve.MainProcess] != app.Spec.Image:
		add(byImage, ownership.LastManager(app, "spec", "image"))
	case differs(byImage):
		add(byImage, ownership.LastManager(app, "spec", "processes"))
	}
	if last.Sources == nil {
		return origin
	}
	if differs(bySpec) {
		add(bySpec, ownership.LastManager(app, "spec"))
	}
	for _, ref := range revision.AppRefs(app).Sorted() {
		if source := ref.String(); sources[source] != "" && last.Sources[source] != "" && differs(source) {
			add(source, config.Data[ref].Manager)
		}
	}
	switch {
	case !differs(byClass) || !differs(withClass):
		// The app may override what its class has changed.
	case app.Class != nil:
		add(byClass+" "+app.Spec.AppServiceClassName, "")
	case !differs(bySpec):
		add(bySpec, ownership.LastManager(app, "spec"))
	}
	return origin
}

// codeSources divides the code into the images, the rest of the app's own spec, and what its class gives to any pod.
func codeSources(app resolve.App, target revision.Revision) map[string]string {
	images := target.Images(app)
	// A process that is added or removed is no new image.
	maps.DeleteFunc(images, func(process, image string) bool { return process != resolve.MainProcess && image == app.Spec.Image })
	sources := map[string]string{byImage: object.Hash(images), bySpec: codeWithoutImages(*app.Own)}
	sources[withClass] = codeWithoutImages(*app.AppService)
	if app.Class != nil {
		blank := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: app.Name}}
		if code := revision.CodeOf(merge.Of(blank, app.Class).App); code != revision.CodeOf(blank) {
			sources[byClass] = code
		}
		// A blank app has no process, and only some of the options.
		if app.Class.ProcessDefaults != nil || len(app.Class.Options) > 0 {
			sources[byClass] = object.Hash([]any{sources[byClass], app.Class.ProcessDefaults, app.Class.Options, app.Class.Parameters})
		}
	}
	return sources
}

func codeWithoutImages(app appv1.AppService) string {
	app.Spec.Image, app.Spec.Processes = "", slices.Clone(app.Spec.Processes)
	for i := range app.Spec.Processes {
		app.Spec.Processes[i].Image = ""
	}
	return revision.OwnCodeOf(&app)
}

// configSources leaves out what only restarts the pods. A Secret is known by its Tag, which confirms no guess at its values.
func configSources(app resolve.App, config revision.Config, recorded bool) map[string]string {
	sources, policy := map[string]string{}, app.Main().Rollout.OnConfigChange
	if !ptr.Deref(app.Spec.RestartOnConfigChange, true) || recorded && policy == appv1.ConfigChangeRestart {
		return sources
	}
	for ref := range revision.AppRefs(app) {
		switch data := config.Data[ref]; {
		case data == nil:
		case ref.Kind == "ConfigMap":
			sources[ref.String()] = object.ShortHash(data.Digest)
		case !recorded || policy == appv1.ConfigChangeRelease:
			sources[ref.String()] = data.Tag
		}
	}
	return sources
}

// annotatedOrigin names its revision, as a Deployment keeps the annotation if it moves on with a stored history.
type annotatedOrigin struct {
	Revision string `json:"revision"`
	Origin
}

// Annotation returns the value of AnnotationOrigin for a revision, or "" for an empty Origin.
func (o Origin) Annotation(id string) string {
	if o.Sources == nil {
		return ""
	}
	return string(object.Encode(annotatedOrigin{id, o}))
}

func originIn(annotations map[string]string) Origin {
	var found annotatedOrigin
	if json.Unmarshal([]byte(annotations[appv1.AnnotationOrigin]), &found) != nil || found.Revision != annotations[appv1.AnnotationRevision] {
		return Origin{}
	}
	return found.Origin
}
