package importer

import (
	"fmt"
	"maps"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

const restartedAt = "kubectl.kubernetes.io/restartedAt"

func (c *conversion) convertDeployment() error {
	deployment := c.deployment.typed
	c.moved = append(c.moved, c.deployment.entry)
	from, template := &deployment.Spec, &deployment.Spec.Template
	switch {
	case deployment.Name == "":
		return fmt.Errorf("%s: metadata.name: there is none", c.deployment.Object)
	case len(template.Spec.Containers) == 0:
		return fmt.Errorf("%s: spec.template.spec.containers: there is none; if this is a patch, pipe `kustomize build` in instead", c.deployment.Object)
	case from.Selector == nil || len(from.Selector.MatchLabels) == 0 || len(from.Selector.MatchExpressions) > 0:
		return fmt.Errorf("%s: spec.selector: an AppService selects by matchLabels alone", c.deployment.Object)
	}
	c.normalizeTemplate()
	undefaultDeployment(from)

	main := template.Spec.Containers[0]
	spec := appv1.AppServiceSpec{
		Image: main.Image, Container: *object.Convert[appv1.Container](main), Replicas: from.Replicas,
		Defaults: appv1.DefaultsNone, AdoptionPolicy: appv1.AdoptIfUnowned,
	}
	spec.Resources = nilIfEmpty(spec.Resources)
	if main.Name != deployment.Name {
		spec.ContainerName = main.Name
	}
	if ports := spec.Ports; len(ports) == 1 && ports[0] == (corev1.ContainerPort{Name: "http", ContainerPort: ports[0].ContainerPort}) {
		spec.Port, spec.Ports = &ports[0].ContainerPort, nil
	}
	if from.Replicas != nil && *from.Replicas == 0 {
		spec.Replicas, spec.Stopped = nil, true
	}
	if !maps.Equal(c.selector(), map[string]string{appv1.LabelApp: deployment.Name}) {
		spec.SelectorLabels = c.selector()
	}

	pod := object.Convert[appv1.Pod](template.Spec)
	pod.Labels, pod.Annotations = without(template.Labels, from.Selector.MatchLabels), without(template.Annotations, nil)
	if extra := template.Spec.Containers[1:]; len(extra) > 0 {
		pod.ExtraContainers = extra
	}
	spec.Pod = nilIfEmpty(pod)
	spec.Rollout = nilIfEmpty(&appv1.Rollout{
		Strategy: nilIfEmpty(&from.Strategy), MinReadySeconds: nilIfEmpty(&from.MinReadySeconds),
		ProgressDeadlineSeconds: from.ProgressDeadlineSeconds, RevisionHistoryLimit: from.RevisionHistoryLimit,
	})
	labels, annotations := c.ownMetadata(c.deployment.entry, deployment)
	spec.ChildLabels, spec.ChildAnnotations = without(labels, map[string]string{appv1.LabelApp: deployment.Name}), annotations

	c.app = &appv1.AppService{
		TypeMeta:   metav1.TypeMeta{APIVersion: appv1.SchemeGroupVersion.String(), Kind: appv1.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: deployment.Namespace, Name: deployment.Name},
		Spec:       spec,
	}
	return nil
}

// selector returns the Deployment's selector, less the track that one of our own orphans has.
func (c *conversion) selector() map[string]string {
	return without(c.deployment.typed.Spec.Selector.MatchLabels, map[string]string{appv1.LabelTrack: appv1.TrackStable})
}

// normalizeTemplate removes what stays in the live template though no spec mentions it.
func (c *conversion) normalizeTemplate() {
	template := &c.deployment.typed.Spec.Template
	delete(template.Annotations, appv1.AnnotationConfigHash)
	// In the spec it would undo every later `kubectl rollout restart`.
	if !wasDeclared(c.deployment.typed, restartedAt) {
		delete(template.Annotations, restartedAt)
	}
	if template.Name+template.GenerateName+template.Namespace != "" {
		c.remark("%s: the name and namespace in spec.template.metadata have no effect; they stay as they are, outside the AppService", c.deployment.Object)
		template.Name, template.GenerateName, template.Namespace = "", "", ""
	}
}

func (c *conversion) checkDeployment() error {
	got := rendered[appsv1.Deployment](c, c.app, c.app.Name)
	delete(got.Spec.Template.Annotations, appv1.AnnotationConfigHash)
	undefaultDeployment(&got.Spec)
	return cannotExpress(c.deployment.entry, differences("spec", c.deployment.typed.Spec, got.Spec))
}

// nilIfEmpty keeps empty blocks out of the output.
func nilIfEmpty[T any](value *T) *T {
	if value == nil || reflect.ValueOf(*value).IsZero() || string(object.Encode(value)) == "{}" {
		return nil
	}
	return value
}
