package render

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
)

// ConfigRefs returns the ConfigMaps and Secrets whose data reaches the app's
// containers, each with whether the pods need it in order to start.
func ConfigRefs(app *appv1.AppService) map[object.Ref]bool {
	refs, pod := configRefs{}, podOf(app)
	main := corev1.Container{Env: app.Spec.Env, EnvFrom: app.Spec.EnvFrom}
	for _, container := range slices.Concat([]corev1.Container{main}, pod.InitContainers, pod.ExtraContainers) {
		refs.addContainer(container)
	}
	for _, volume := range pod.Volumes {
		refs.addVolume(volume)
	}
	return refs
}

type configRefs map[object.Ref]bool

func (r configRefs) add(kind, name string, optional *bool) {
	// The API server refuses an empty name, in better words than we could.
	if ref := (object.Ref{Kind: kind, Name: name}); name != "" {
		r[ref] = r[ref] || !ptr.Deref(optional, false)
	}
}

func (r configRefs) addContainer(container corev1.Container) {
	for _, env := range container.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if ref := from.ConfigMapKeyRef; ref != nil {
			r.add("ConfigMap", ref.Name, ref.Optional)
		}
		if ref := from.SecretKeyRef; ref != nil {
			r.add("Secret", ref.Name, ref.Optional)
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

func (r configRefs) addVolume(volume corev1.Volume) {
	if ref := volume.ConfigMap; ref != nil {
		r.add("ConfigMap", ref.Name, ref.Optional)
	}
	if ref := volume.Secret; ref != nil {
		r.add("Secret", ref.SecretName, ref.Optional)
	}
	for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if ref := source.ConfigMap; ref != nil {
			r.add("ConfigMap", ref.Name, ref.Optional)
		}
		if ref := source.Secret; ref != nil {
			r.add("Secret", ref.Name, ref.Optional)
		}
	}
}

// configHashes returns the first and the current hash of the referenced config.
// The pod template carries the current one only when the two differ.
func (in Input) configHashes() (baseline, current string) {
	if len(ConfigRefs(in.App)) == 0 {
		return "", ""
	}
	if live := in.liveDeployment(); live != nil {
		baseline, current = live.Annotations[appv1.AnnotationConfigBaseline], live.Annotations[appv1.AnnotationConfigHash]
	} else if hash := release.GoodAnnotation(in.App, in.Live, appv1.AnnotationConfigHash); hash != "" {
		// The baseline went with the Deployment. Any but the current one gives the same template, and so no release.
		baseline, current = "lost", hash
	}
	// While something is missing the old hash stays: new pods could not start.
	if ptr.Deref(in.App.Spec.RestartOnConfigChange, true) {
		current = cmp.Or(in.ConfigHash, current)
	}
	return cmp.Or(baseline, current), cmp.Or(current, baseline)
}
