package revision

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Refs are the ConfigMaps and Secrets whose data reaches some containers.
type Refs map[object.Ref]Need

// Need says what pods need of a ConfigMap or a Secret in order to start: that it exists, and has some keys.
type Need struct {
	Required bool
	Keys     []string
}

// AppRefs returns those of all of an app's processes.
func AppRefs(app resolve.App) Refs {
	refs := Refs{}
	for _, p := range app.Processes {
		refs.Merge(ProcessRefs(app, p))
	}
	return refs
}

// NeededRefs returns those of its hooks' processes too. A release waits for them, but they start none.
func NeededRefs(app resolve.App) Refs {
	refs := AppRefs(app)
	for _, p := range app.Hooks {
		if !p.Entry.Stopped {
			refs.Merge(ProcessRefs(app, p))
		}
	}
	return refs
}

// ProcessRefs returns those of one process.
func ProcessRefs(app resolve.App, p resolve.Process) Refs {
	main := corev1.Container{Env: p.Container.Env, EnvFrom: p.Container.EnvFrom}
	return PodRefs(app, &corev1.PodSpec{InitContainers: p.Pod.InitContainers, Containers: append([]corev1.Container{main}, p.Pod.ExtraContainers...), Volumes: p.Pod.Volumes})
}

// TemplateRefs returns those of a pod template, which may be an earlier revision's.
func TemplateRefs(app resolve.App, template *Template) Refs {
	return PodRefs(app, object.Convert[corev1.PodSpec](template.Spec))
}

// Refs returns those of all the revision's processes.
func (c Contents) Refs(app resolve.App) Refs {
	refs := Refs{}
	for _, template := range c.Templates {
		refs.Merge(TemplateRefs(app, template))
	}
	return refs
}

// PodRefs returns those of a pod.
func PodRefs(app resolve.App, pod *corev1.PodSpec) Refs {
	refs := AllRefs(pod)
	// The ConfigMap of configFiles is a child, and its name says what it holds.
	delete(refs, object.Ref{Kind: "ConfigMap", Name: resolve.FilesConfigMap(app.AppService, pod.Volumes)})
	return refs
}

// AllRefs returns those of any pod, which need not be an app's.
func AllRefs(pod *corev1.PodSpec) Refs {
	refs := Refs{}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		refs.addContainer(container)
	}
	for _, volume := range pod.Volumes {
		refs.addVolume(volume)
	}
	return refs
}

// Merge adds other's.
func (r Refs) Merge(other Refs) {
	for ref, need := range other {
		r.add(ref.Kind, ref.Name, new(!need.Required), need.Keys...)
	}
}

// Sorted returns them in order.
func (r Refs) Sorted() []object.Ref { return slices.SortedFunc(maps.Keys(r), object.Ref.Compare) }

func (r Refs) add(kind, name string, optional *bool, keys ...string) {
	// The API server refuses an empty name, in better words than we could.
	if name == "" {
		return
	}
	ref := object.Ref{Kind: kind, Name: name}
	need := r[ref]
	if !ptr.Deref(optional, false) {
		need = Need{true, append(need.Keys, keys...)}
	}
	r[ref] = need
}

func keysOf(items []corev1.KeyToPath) (keys []string) {
	for _, item := range items {
		keys = append(keys, item.Key)
	}
	return keys
}

func (r Refs) addContainer(container corev1.Container) {
	for _, env := range container.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if ref := from.ConfigMapKeyRef; ref != nil {
			r.add("ConfigMap", ref.Name, ref.Optional, ref.Key)
		}
		if ref := from.SecretKeyRef; ref != nil {
			r.add("Secret", ref.Name, ref.Optional, ref.Key)
		}
	}
	for _, from := range container.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			r.add("ConfigMap", ref.Name, ref.Optional)
		}
		if ref := from.SecretRef; ref != nil {
			r.add("Secret", ref.Name, ref.Optional)
		}
	}
}

func (r Refs) addVolume(volume corev1.Volume) {
	if ref := volume.ConfigMap; ref != nil {
		r.add("ConfigMap", ref.Name, ref.Optional, keysOf(ref.Items)...)
	}
	if ref := volume.Secret; ref != nil {
		r.add("Secret", ref.SecretName, ref.Optional, keysOf(ref.Items)...)
	}
	for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if ref := source.ConfigMap; ref != nil {
			r.add("ConfigMap", ref.Name, ref.Optional, keysOf(ref.Items)...)
		}
		if ref := source.Secret; ref != nil {
			r.add("Secret", ref.Name, ref.Optional, keysOf(ref.Items)...)
		}
	}
}
