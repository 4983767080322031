package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/workload"
)

const defaultContainer = "kubectl.kubernetes.io/default-container"

// toolImages are in many a pod and many a Job, and are nobody's app.
var toolImages = []string{"busybox", "alpine", "curl", "kubectl", "redis", "valkey", "memcached"}

// proxyWords are in the names of the servers that stand in front of an app. Only a name tells a proxy
// before an app that a CronJob runs from an app beside a sidecar that a CronJob runs.
var proxyWords = []string{"proxy", "nginx", "openresty", "envoy", "caddy", "httpd", "apache", "traefik", "varnish"}

func imageName(image string) string {
	name, _, _ := strings.Cut(strings.ReplaceAll(path.Base(image), "@", ":"), ":")
	return name
}

// repositoryOf returns an image without its tag and its digest.
func repositoryOf(image string) string { return path.Join(path.Dir(image), imageName(image)) }

// imagesOf returns the images of a pod's containers, and then those of its init containers.
func imagesOf(pod *corev1.PodSpec) []string {
	var images []string
	for _, container := range slices.Concat(pod.Containers, pod.InitContainers) {
		images = append(images, container.Image)
	}
	return images
}

func runsImage(from client.Object, image string) bool {
	w := workload.Of(from)
	return w != nil && slices.Contains(imagesOf(&w.Template.Spec), image)
}

func isProxy(name string) bool {
	return slices.ContainsFunc(proxyWords, func(word string) bool { return strings.Contains(name, word) })
}

func isStockImage(image string) bool {
	return slices.Contains(toolImages, imageName(image)) || isProxy(imageName(image))
}

// sharer is a workload or a hook Job, as a sign that an image is the app's own.
type sharer struct {
	// beside are the images that a pod must have too. A sidecar that two apps share is no such sign.
	beside []string
	// serves is set if a Service leads to it.
	serves bool
}

// anyRelease is the index key under which each sharer is also filed.
const anyRelease = "*"

func sharerKey(image, release string) string { return image + " " + release }

// releaseOf names the Helm release, or the like, that an object belongs to. The annotation
// is only on live objects, so it comes last: files must give the same result.
func releaseOf(object metav1.Object, template *corev1.PodTemplateSpec) string {
	marks := merged(template.Labels, object.GetLabels())
	return cmp.Or(marks["app.kubernetes.io/instance"], marks["release"], object.GetAnnotations()[helmRelease])
}

// indexSharers files each workload that could be a process under its likely main image, and each hook Job under all but its native sidecars'.
func (in *input) indexSharers() {
	add := func(e *entry, image, release string, s sharer) {
		if !isStockImage(image) {
			in.sharers.add(&source[sharer]{e, s}, sharerKey(image, release), sharerKey(image, anyRelease))
		}
	}
	for _, from := range in.movable {
		w := workload.Of(from.typed)
		if w == nil || len(w.Template.Spec.Containers) == 0 || from.Kind != "Deployment" && from.Kind != "CronJob" {
			continue
		}
		containers, served := w.Template.Spec.Containers, servedContainer(from, in.servicesOf[from.entry])
		s, main := sharer{serves: served >= 0}, namedContainer(w.Template.Annotations[defaultContainer], containers)
		if main < 0 {
			main = max(0, served)
			if !s.serves {
				s.beside = imagesOf(&corev1.PodSpec{Containers: containers})
			}
		}
		add(from.entry, containers[main].Image, releaseOf(from.typed, w.Template), s)
	}
	for _, job := range in.hookJobs {
		pod := job.typed.Spec.Template.Spec
		s := sharer{beside: slices.DeleteFunc(imagesOf(&corev1.PodSpec{Containers: pod.Containers}), isStockImage)}
		for _, container := range slices.Concat(pod.Containers, pod.InitContainers) {
			if ptr.Deref(container.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways {
				add(job.entry, container.Image, releaseOf(job.typed, &job.typed.Spec.Template), s)
			}
		}
	}
}

// mainContainer returns the place of the container that runs the app's own code, which hooks and further processes run too.
func (c *conversion) mainContainer() int {
	containers := c.template().Spec.Containers
	for _, name := range []string{c.MainContainers[c.workload.Name], c.MainContainers[""], c.template().Annotations[defaultContainer]} {
		if i := namedContainer(name, containers); i >= 0 {
			return i
		}
	}
	if len(containers) == 1 {
		return 0
	}
	served := servedContainer(c.workload, c.services)
	main, why := served, "a Service leads to it"
	if served < 0 {
		main, why = 0, "it is the first"
	}
	// That container stays the choice if its image is shared too, or if it serves and is no proxy.
	candidates := slices.Concat(containers[main:main+1], containers)
	if served >= 0 && !isProxy(containers[served].Name) && !isProxy(imageName(containers[served].Image)) {
		candidates = candidates[:1]
	}
	for _, container := range candidates {
		if other := c.sharerOf(container.Image, served); other != nil {
			main, why = max(0, namedContainer(container.Name, containers)), strings.TrimSpace(other.Kind+" "+other.Name)+" runs its image"
			break
		}
	}
	c.remark("%s: the main container is %s, as %s; --main-container chooses another", c.workload.Object, containers[main].Name, why)
	return main
}

// sharerOf returns a worker or a hook Job of the workload's release that runs an image, or nil. For
// a workload that is a worker itself, one that serves will do. served is the place of its container that serves.
func (c *conversion) sharerOf(image string, served int) *entry {
	keys, own := []string{sharerKey(image, anyRelease)}, imagesOf(&c.template().Spec)
	if release := c.release(); release != "" {
		keys = []string{sharerKey(image, release), sharerKey(image, "")}
	}
	lists, _ := c.sharers.lists(c.workload.Namespace, keys...)
	for _, list := range lists {
		for _, other := range list[:min(len(list), maxTries)] {
			s := other.typed
			isApart := slices.ContainsFunc(s.beside, func(image string) bool { return !slices.Contains(own, image) })
			// A worker that has the serving image too only lists its containers in another order.
			agrees := served < 0 || own[served] == image || !slices.Contains(s.beside, own[served])
			if other.entry != c.workload.entry && !isApart && agrees && (!s.serves || served < 0) {
				return other.entry
			}
		}
	}
	return nil
}

func namedContainer(name string, containers []corev1.Container) int {
	if name == "" {
		return -1
	}
	return slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name })
}

// servedContainer returns the place of the container that a Service leads to, or -1.
func servedContainer(from *source[client.Object], services []*source[*corev1.Service]) int {
	containers := workload.Of(from.typed).Template.Spec.Containers
	for _, service := range services {
		for _, port := range service.typed.Spec.Ports {
			// A worker's only Service often leads to a sidecar that exports its metrics.
			if isForMetrics(service.Name) && service.Name != from.Name || isForMetrics(port.Name) {
				continue
			}
			// A container need not declare its ports.
			if i := listeningOn(containers, cmp.Or(port.TargetPort, intstr.FromInt32(port.Port))); i >= 0 || len(containers) == 1 {
				return max(0, i)
			}
		}
	}
	return -1
}

func listeningOn(containers []corev1.Container, target intstr.IntOrString) int {
	return slices.IndexFunc(containers, func(container corev1.Container) bool {
		return slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool {
			return target == intstr.FromString(port.Name) || target == intstr.FromInt32(port.ContainerPort)
		})
	})
}

// checkMainContainers refuses a choice that fits no workload, which is likely a misspelling.
func (in *input) checkMainContainers(chosen []*source[client.Object]) error {
	for name, container := range in.MainContainers {
		if !slices.ContainsFunc(chosen, func(w *source[client.Object]) bool {
			return (name == "" || w.Name == name) && namedContainer(container, workload.Of(w.typed).Template.Spec.Containers) >= 0
		}) {
			return fmt.Errorf("--main-container %s: no workload has such a container; give CONTAINER or WORKLOAD=CONTAINER", strings.TrimPrefix(name+"="+container, "="))
		}
	}
	return nil
}
