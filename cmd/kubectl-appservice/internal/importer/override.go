package importer

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

// This file describes a pod by how it differs from the one that a process would inherit.

// mainProcessOf resolves an app without its further processes, so that each call costs the same.
func mainProcessOf(app *appv1.AppService) resolve.Process {
	alone := *app
	alone.Spec.Processes = nil
	return resolve.Resolve(&alone, nil).Main()
}

// overridePod gives a process what it needs in order to have the pod of own, which is from podOf.
// What a process cannot say is left out, for a comparison to find.
func overridePod(p *appv1.Process, app *appv1.AppService, own appv1.AppServiceSpec) {
	main, wanted, omit, pod := mainProcessOf(app), *own.Pod, &appv1.Omit{}, &appv1.ProcessPod{}
	p.Omit, p.Image, p.ContainerName = omit, ifOther(main.Image, own.Image), ifOther(main.ContainerName, own.ContainerName)

	// Volumes come first, as an omitted one takes its mounts with it.
	volumeName, containerName := func(v corev1.Volume) string { return v.Name }, func(c corev1.Container) string { return c.Name }
	pod.Volumes, omit.Volumes = overlayFor(main.Pod.Volumes, wanted.Volumes, volumeName)
	inherited := resolve.Additional(app, main, *p)

	var omittedExtras []string
	pod.InitContainers, omit.Containers = overlayFor(inherited.Pod.InitContainers, wanted.InitContainers, containerName)
	pod.ExtraContainers, omittedExtras = overlayFor(inherited.Pod.ExtraContainers, wanted.ExtraContainers, containerName)
	omit.Containers = append(omit.Containers, omittedExtras...)
	if int(own.ContainerIndex) != min(main.ContainerIndex, len(wanted.ExtraContainers)) {
		p.ContainerIndex = &own.ContainerIndex
	}
	pod.Labels, omit.PodLabels = without(wanted.Labels, inherited.Pod.Labels), lackingKeys(inherited.Pod.Labels, wanted.Labels)
	pod.Annotations, omit.PodAnnotations = without(wanted.Annotations, inherited.Pod.Annotations), lackingKeys(inherited.Pod.Annotations, wanted.Annotations)

	overrideContainer(p, inherited.Container, own.Container)
	omit.Fields = slices.Concat(
		overrideFields(&p.ProcessContainer, inherited.Container, own.Container, ""),
		overrideFields(pod, inherited.Pod, wanted, "pod.", "labels", "annotations", "volumes", "initContainers", "extraContainers"))
	if pod.Affinity != nil && *pod.Affinity == (corev1.Affinity{}) {
		// By itself an empty one means none, which is another pod template.
		omit.Fields = append(omit.Fields, "pod.affinity")
	}
	p.Pod, p.Omit = nilIfEmpty(pod), nilIfEmpty(omit)
}

func overrideContainer(p *appv1.Process, inherited, own appv1.Container) {
	p.Lifecycle, p.ReadinessProbe, p.LivenessProbe, p.StartupProbe = own.Lifecycle, own.ReadinessProbe, own.LivenessProbe, own.StartupProbe
	switch sameCommand := slices.Equal(inherited.Command, own.Command); {
	case sameCommand && slices.Equal(inherited.Args, own.Args) && p.Hook == nil:
	case sameCommand && len(own.Args) > 0:
		p.Args = own.Args
	default:
		p.Command, p.Args, p.Omit.Command = own.Command, own.Args, len(own.Command) == 0
	}
	p.Resources = override(inherited.Resources, own.Resources, corev1.ResourceRequirements{})
	p.Env, p.Omit.Env = overlayFor(inherited.Env, own.Env, func(env corev1.EnvVar) string { return env.Name })
	p.VolumeMounts, p.Omit.Mounts = overlayFor(inherited.VolumeMounts, own.VolumeMounts, func(mount corev1.VolumeMount) string { return mount.MountPath })
	if shared := len(inherited.EnvFrom); shared == 0 || len(own.EnvFrom) >= shared && same(inherited.EnvFrom, own.EnvFrom[:shared]) {
		p.EnvFrom = own.EnvFrom[shared:]
	} else {
		p.EnvFrom, p.Omit.EnvFrom = own.EnvFrom, true
	}
}

// overrideFields sets each field of into that differs between inherited and own, except
// for those that are merged. It returns the entries of omit.fields for those that own lacks.
func overrideFields(into, inherited, own any, prefix string, merged ...string) (omitted []string) {
	for field, value := range reflect.ValueOf(into).Elem().Fields() {
		name := object.JSONName(field)
		has, wanted := reflect.ValueOf(inherited).FieldByName(field.Name), reflect.ValueOf(own).FieldByName(field.Name)
		switch {
		case slices.Contains(merged, name), has.IsZero() && wanted.IsZero(), same(has.Interface(), wanted.Interface()):
		case wanted.IsZero():
			omitted = append(omitted, prefix+name)
		default:
			value.Set(wanted)
		}
	}
	return omitted
}

// omitWholeLists names a field in place of a long list of all that it holds.
func omitWholeLists(p *appv1.Process, app *appv1.AppService) {
	if p.Omit == nil {
		return
	}
	main := mainProcessOf(app)
	want := revision.PodSpec(resolve.Additional(app, main, *p))
	try := func(names *[]string, fields ...string) {
		if before := *p.Omit; len(*names) > len(fields)+1 {
			*names, p.Omit.Fields = nil, slices.Concat(fields, before.Fields)
			if !same(want, revision.PodSpec(resolve.Additional(app, main, *p))) {
				*p.Omit = before
			}
		}
	}
	try(&p.Omit.Env, "env")
	try(&p.Omit.Volumes, "volumeMounts", "pod.volumes")
}

// override returns nil if a process may inherit a value, and otherwise its own, or unset in place of none.
func override[T any](main, own *T, unset T) *T {
	if same(main, own) {
		return nil
	}
	return new(ptr.Deref(own, unset))
}

// ifOther returns a process's own value, unless it is the one that it would inherit.
func ifOther(main, own string) string {
	unset(&own, main)
	return own
}

// overlayFor returns what to add to a list, and what to omit from it, to get another in
// its exact order. An added item replaces the one with its key, or else goes last.
func overlayFor[T any](inherited, wanted []T, key func(T) string) (added []T, omitted []string) {
	places := map[string]int{}
	for i, item := range inherited {
		places[key(item)] = i
	}
	inPlace, last := 0, -1
	for _, item := range wanted {
		place, found := places[key(item)]
		if !found || place < last {
			break
		}
		if inPlace, last = inPlace+1, place; !same(item, inherited[place]) {
			added = append(added, item)
		}
	}
	return append(added, wanted[inPlace:]...), lacking(inherited, wanted[:inPlace], key)
}

// lacking returns the keys of the inherited items that own does not have.
func lacking[T any](inherited, own []T, key func(T) string) []string {
	has := sets.New[string]()
	for _, item := range own {
		has.Insert(key(item))
	}
	var keys []string
	for _, item := range inherited {
		if !has.Has(key(item)) {
			keys = append(keys, key(item))
		}
	}
	return keys
}

func lackingKeys(inherited, own map[string]string) []string {
	return lacking(slices.Sorted(maps.Keys(inherited)), slices.Collect(maps.Keys(own)), func(key string) string { return key })
}
