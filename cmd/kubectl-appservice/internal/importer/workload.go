package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

const (
	restartedAt    = "kubectl.kubernetes.io/restartedAt"
	operatorPrefix = "app.nebula.io/"
)

func (c *conversion) convertWorkload() error {
	from := c.workload.typed
	c.moved = append(c.moved, c.workload.entry)
	template := c.template()
	switch selector := workload.Of(from).Selector; {
	case from.GetName() == "":
		return fmt.Errorf("%s: %w", c.workload.Object, manifest.ErrNoName)
	case len(template.Spec.Containers) == 0:
		return fmt.Errorf("%s: %s.spec.containers: there is none; if this is a patch, pipe `kustomize build` in instead",
			c.workload.Object, strings.Join(c.templatePath(), "."))
	case firstOrdinal(from) != 0:
		return fmt.Errorf("%s: spec.ordinals.start: the operator does not adopt this StatefulSet, as its pods would start again from 0, on other claims; keep it as it is", c.workload.Object)
	case c.isScheduled():
	case selector == nil || len(c.selector()) == 0:
		return fmt.Errorf("%s: spec.selector: an AppService selects by matchLabels alone", c.workload.Object)
	case len(selector.MatchExpressions) > 0:
		c.remark("%s keeps its selector, but if it is ever made anew it selects by selectorLabels", c.workload.Object)
	}
	c.services = c.ownServices()
	c.normalizeTemplate()
	undefaultWorkload(from)

	spec := podOf(template, c.mainContainer())
	spec.Defaults, spec.AdoptionPolicy, spec.ContainerName = appv1.DefaultsNone, appv1.AdoptIfUnowned, ifOther(c.name, spec.ContainerName)
	if from.GetName() != c.name {
		spec.WorkloadName = from.GetName()
	}
	if ports := spec.Ports; len(ports) == 1 && ports[0] == (corev1.ContainerPort{Name: "http", ContainerPort: ports[0].ContainerPort}) {
		spec.Port, spec.Ports = &ports[0].ContainerPort, nil
	}
	if !maps.Equal(c.selector(), map[string]string{appv1.LabelApp: c.name}) {
		spec.SelectorLabels = c.selector()
	}
	spec.Pod.Labels = without(spec.Pod.Labels, c.selectedLabels())
	spec.Pod = nilIfEmpty(spec.Pod)
	c.convertKind(&spec)
	if spec.Replicas != nil && *spec.Replicas == 0 {
		spec.Replicas, spec.Stopped = nil, true
	}
	labels, annotations := c.userMetadata(c.workload.entry, from)
	spec.ChildLabels, spec.ChildAnnotations = without(labels, map[string]string{appv1.LabelApp: c.name}), annotations

	c.app = &appv1.AppService{
		TypeMeta:   metav1.TypeMeta{APIVersion: appv1.SchemeGroupVersion.String(), Kind: appv1.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: from.GetNamespace(), Name: c.name},
		Spec:       spec,
	}
	return nil
}

// podOf describes a pod template, with the main container at index. Other containers
// leave out that one's image, so that they follow it.
func podOf(template *corev1.PodTemplateSpec, index int) appv1.AppServiceSpec {
	main, pod := template.Spec.Containers[index], object.Convert[appv1.Pod](template.Spec)
	pod.Labels, pod.Annotations = without(template.Labels, nil), without(template.Annotations, nil)
	pod.ExtraContainers = slices.Concat(template.Spec.Containers[:index], template.Spec.Containers[index+1:])
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.ExtraContainers} {
		for i := range containers {
			unset(&containers[i].Image, main.Image)
		}
	}
	spec := appv1.AppServiceSpec{
		Image: main.Image, Container: *object.Convert[appv1.Container](main), ContainerName: main.Name, ContainerIndex: int32(index), Pod: pod,
	}
	spec.Resources = nilIfEmpty(spec.Resources)
	return spec
}

func (c *conversion) release() string { return releaseOf(c.workload.typed, c.template()) }

func (c *conversion) template() *corev1.PodTemplateSpec {
	return workload.Of(c.workload.typed).Template
}

func (c *conversion) isScheduled() bool { return c.workload.Kind == string(appv1.WorkloadCronJob) }

func (c *conversion) templatePath(below ...string) []string {
	if c.isScheduled() {
		return append([]string{"spec", "jobTemplate", "spec", "template"}, below...)
	}
	return append([]string{"spec", "template"}, below...)
}

// selectedLabels returns the pod's labels that the workload selects by.
func (c *conversion) selectedLabels() map[string]string {
	own, selector := c.template().Labels, workload.Of(c.workload.typed).Selector
	if selector == nil {
		// A CronJob has no selector.
		return c.lastingLabels(own)
	}
	selected := maps.Clone(selector.MatchLabels)
	for _, requirement := range selector.MatchExpressions {
		if value, found := own[requirement.Key]; found {
			selected = merged(selected, map[string]string{requirement.Key: value})
		}
	}
	return selected
}

// selector returns the selected labels without the track label, which a
// workload has if an AppService created and then orphaned it.
func (c *conversion) selector() map[string]string {
	return without(c.selectedLabels(), map[string]string{appv1.LabelTrack: appv1.TrackStable})
}

// normalizeTemplate removes the parts of the pod template that do not belong in the
// AppService. Adoption leaves them on the live workload.
func (c *conversion) normalizeTemplate() {
	from, template := c.workload.typed, c.template()
	delete(template.Annotations, appv1.AnnotationConfigHash)
	// If the spec held this annotation, the operator would revert every later `kubectl
	// rollout restart`.
	if !wasDeclared(from, restartedAt) {
		delete(template.Annotations, restartedAt)
	}
	labels, labelsLeft := withoutControllerKeys(template.Labels, from, c.templatePath("metadata", "labels")...)
	annotations, annotationsLeft := withoutControllerKeys(template.Annotations, from, c.templatePath("metadata", "annotations")...)
	c.remarkControllerKeys(c.workload.entry, "the pod template's ", labelsLeft, annotationsLeft)
	template.Labels, template.Annotations = labels, annotations
	if template.Name+template.GenerateName+template.Namespace != "" {
		c.remark("%s: the name and namespace in %s have no effect; they stay as they are, outside the AppService",
			c.workload.Object, strings.Join(c.templatePath("metadata"), "."))
		template.Name, template.GenerateName, template.Namespace = "", "", ""
	}
}

func (c *conversion) checkWorkload() error {
	children, err := renderAdopting(c.app, c.workload.typed)
	if err != nil {
		return fmt.Errorf("%s: as an AppService it would be refused: %w", c.workload.Object, err)
	}
	return cannotExpress(c.workload.entry, c.workloadDifferences(children))
}

// workloadDifferences returns the paths at which the workload among children differs from the source.
func (c *conversion) workloadDifferences(children map[object.Ref]object.Config) []string {
	from := c.workload.typed
	got := kinds.New(c.workload.GroupVersionKind())
	utilruntime.Must(json.Unmarshal(object.Encode(children[object.LiveRef(from)]), got))
	template := workload.Of(got).Template
	delete(template.Annotations, appv1.AnnotationConfigHash)
	if c.isScheduled() {
		// The operator finds a CronJob's runs by labels of its own. Adding those replaces no pod.
		maps.DeleteFunc(template.Labels, func(key, _ string) bool {
			_, had := c.template().Labels[key]
			return !had && (strings.HasPrefix(key, operatorPrefix) || key == appv1.LabelApp)
		})
	}
	return differences("spec", c.comparableSpec(from), c.comparableSpec(got))
}

// nilIfEmpty keeps empty blocks out of the output.
func nilIfEmpty[T any](value *T) *T {
	if value == nil || reflect.ValueOf(*value).IsZero() || string(object.Encode(value)) == "{}" {
		return nil
	}
	return value
}
