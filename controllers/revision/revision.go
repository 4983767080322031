// Package revision turns an app's processes into pod templates, and names them by a hash. It is pure.
//
// What a spec renders here is API: any change restarts every such app when the
// operator is upgraded. The golden files in render/testdata pin it.
package revision

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Revision is one version of all of an app's processes.
type Revision struct {
	// ID is a hash of the pod templates, config hashes included, as they were when the release began.
	ID string `json:"id"`
	// Code is a hash of the pod templates without the config hashes and the selectors'
	// labels. It is empty for a revision that was read from running workloads.
	Code     string `json:"code,omitempty"`
	Contents `json:"-"`
	// ConfigHashes hold, for each process, a hash of the ConfigMaps and Secrets that it refers to
	// as they are now. Only the revision that the spec asks for has them.
	ConfigHashes map[string]string `json:"-"`
	// Marks are for the processes' workloads. Only that revision has them, too.
	Marks map[string]Marks `json:"-"`
}

// Contents are all that a revision needs in order to go on serving after the spec has moved on.
// Users' clusters store them, so a field can be added, but never renamed or given another meaning.
type Contents struct {
	Templates Templates `json:"templates"`
	// Processes are the entries of spec.processes, without the hooks.
	Processes []appv1.Process `json:"processes,omitempty"`
	// Ports are each Service's, by the Service's name.
	Ports map[string][]corev1.ServicePort `json:"ports,omitempty"`
	// Files is the data of the ConfigMap of configFiles.
	Files map[string]string `json:"files,omitempty"`
	// ServiceAccount is set if the operator creates the one that the pods run as.
	ServiceAccount *appv1.ServiceAccount `json:"serviceAccount,omitempty"`
}

// Template is a pod template.
type Template = corev1ac.PodTemplateSpecApplyConfiguration

// Templates holds a pod template for each process, by the process's name.
type Templates map[string]*Template

// Of returns the revision that the spec asks for.
func Of(app resolve.App, kept preserved.Values, config Config) Revision {
	r := Revision{ConfigHashes: map[string]string{}, Marks: map[string]Marks{}, Contents: Contents{
		Templates: Templates{}, Ports: map[string][]corev1.ServicePort{}, Files: resolve.FilesData(app.AppService), Processes: app.Processes.Entries(),
	}}
	if account := app.Spec.ServiceAccount; account != nil && account.Create {
		r.ServiceAccount = account
	}
	code := Templates{}
	for _, p := range app.Processes {
		// A selector is not code: it changes when an adopted workload is made anew.
		code[p.Name] = corev1ac.PodTemplateSpec().WithLabels(p.Pod.Labels).WithAnnotations(p.Pod.Annotations).WithSpec(PodSpec(p))
		r.Templates[p.Name] = CopyMetadata(code[p.Name]).WithLabels(kept.OwnLabels(p)).WithLabels(kept.PodLabels(p))
		refs := ProcessRefs(app, p)
		r.ConfigHashes[p.Name], r.Marks[p.Name] = config.Hash(app, refs), StoredMarks(kept, p).next(app, config, refs)
		if mark := r.Marks[p.Name].Template; mark != "" {
			r.Templates[p.Name].WithAnnotations(map[string]string{appv1.AnnotationConfigHash: mark})
		}
		for _, service := range p.Services {
			r.Ports[service.Name] = service.Ports
		}
	}
	r.ID, r.Code = r.Templates.Hash(), code.Hash()
	return r
}

// CodeOf returns the Code that an app's spec alone gives.
func CodeOf(app *appv1.AppService) string {
	return Of(resolve.Resolve(app, nil), preserved.Values{}, Config{}).Code
}

// OwnCodeOf changes with all that an app's team can do to its pods: with its Code, and with its options and parameters.
func OwnCodeOf(app *appv1.AppService) string {
	if len(app.Spec.ClassOptions)+len(app.Spec.ClassParameters) == 0 {
		return CodeOf(app)
	}
	return object.Hash([]any{CodeOf(app), app.Spec.ClassOptions, app.Spec.ClassParameters})
}

// Main returns the main process's pod template.
func (c Contents) Main() *Template { return c.Templates[resolve.MainProcess] }

// Hash hashes the templates. A main process alone is hashed by itself, as stored records name it so.
func (t Templates) Hash() string {
	if len(t) == 1 {
		return object.Hash(t[resolve.MainProcess])
	}
	return object.Hash(t)
}

// Images returns the image of each process's main container, by the process's name.
func (c Contents) Images(app resolve.App) map[string]string {
	names := map[string]string{resolve.MainProcess: app.MainContainerName()}
	for _, process := range c.Processes {
		names[process.Name] = cmp.Or(process.ContainerName, app.MainContainerName())
	}
	images := map[string]string{}
	for process, template := range c.Templates {
		for i, container := range template.Spec.Containers {
			if container.Image != nil && (i == 0 || ptr.Deref(container.Name, "") == names[process]) {
				images[process] = *container.Image
			}
		}
	}
	return images
}

// FilesConfigMap returns the name of the ConfigMap of configFiles that the main process mounts, or "".
func (c Contents) FilesConfigMap(app resolve.App) string {
	return resolve.FilesConfigMap(app.AppService, *object.Convert[[]corev1.Volume](c.Main().Spec.Volumes))
}

// CopyMetadata returns a template that shares its spec with the given one, and whose
// labels and annotations can be changed.
func CopyMetadata(template *Template) *Template {
	metadata := *cmp.Or(template.ObjectMetaApplyConfiguration, metav1ac.ObjectMeta())
	metadata.Labels, metadata.Annotations = maps.Clone(metadata.Labels), maps.Clone(metadata.Annotations)
	return &Template{ObjectMetaApplyConfiguration: &metadata, Spec: template.Spec}
}

// PodSpec returns the spec of a process's pods.
func PodSpec(p resolve.Process) *corev1ac.PodSpecApplyConfiguration {
	spec := object.Convert[corev1ac.PodSpecApplyConfiguration](p.Pod).
		WithContainers(object.Convert[corev1ac.ContainerApplyConfiguration](p.Container).WithName(p.ContainerName).WithImage(p.Image))
	for _, extra := range p.Pod.ExtraContainers {
		spec.WithContainers(object.Convert[corev1ac.ContainerApplyConfiguration](extra))
	}
	main := spec.Containers[0]
	spec.Containers = slices.Insert(spec.Containers[1:], min(p.ContainerIndex, len(p.Pod.ExtraContainers)), main)
	if p.CronJob != nil {
		spec.WithRestartPolicy(cmp.Or(p.CronJob.RestartPolicy, corev1.RestartPolicyNever))
	}
	for _, containers := range [][]corev1ac.ContainerApplyConfiguration{spec.InitContainers, spec.Containers} {
		for i := range containers {
			DropEmptyResources(&containers[i])
			containers[i].Image = cmp.Or(containers[i].Image, &p.Image)
		}
	}
	// The API server copies each of the two fields into the other. If we did not own
	// the deprecated one, it would bring back a name that we had removed.
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	return spec
}

// DropEmptyResources removes the `resources: {}` that every corev1.Container encodes.
func DropEmptyResources(container *corev1ac.ContainerApplyConfiguration) {
	if r := container.Resources; r != nil && r.Limits == nil && r.Requests == nil && len(r.Claims) == 0 {
		container.Resources = nil
	}
}
