package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// maxIngresses is spec.ingress and as many extraIngresses as the CRD allows.
const maxIngresses = 1 + 64

// entrance is an Ingress or an HTTPRoute. It may lead to several apps, so it is converted after them all.
type entrance struct {
	*source[client.Object]
	// services name its backends.
	services []string
	// forms returns the ways to describe it in an app's spec, the shortest first.
	forms func(exposing) []exposure
	// differences compares it with the rendered one.
	differences func(children map[object.Ref]object.Config) []string
}

// exposure has one of its two fields.
type exposure struct {
	ingress *appv1.Ingress
	route   *appv1.Route
}

// exposing is what an entrance's description depends on.
type exposing struct {
	processes           resolve.Processes
	name                string
	labels, annotations map[string]string
}

func (in *input) addEntrance(e *entrance) {
	in.entrances = append(in.entrances, e)
	in.exposed.add(&source[struct{}]{entry: e.entry}, e.services...)
}

func (in *input) isExposed(service *source[*corev1.Service]) bool {
	_, count := in.exposed.lists(service.Namespace, service.Name)
	return count > 0
}

// convertEntrances gives each Ingress and route to the first app that it leads to. One that
// leads only to Services which stay goes to an app behind those, or else to the namespace's first.
func (in *input) convertEntrances(ctx context.Context, apps []*conversion) {
	const anyApp = ""
	owning, behind := index[*conversion]{}, index[*conversion]{}
	offer := func(x index[*conversion], c *conversion, key string) {
		if _, count := x.lists(c.workload.Namespace, key); count < maxTries {
			x.add(&source[*conversion]{c.workload.entry, c}, key)
		}
	}
	for _, c := range apps {
		for _, part := range c.parts() {
			for _, service := range in.servicesOf[part.workload.entry] {
				if slices.Contains(part.moved, service.entry) {
					offer(owning, c, service.Name)
				} else {
					offer(behind, c, service.Name)
				}
			}
		}
		if len(in.Workloads) == 0 {
			offer(behind, c, anyApp)
		}
	}
	for _, e := range in.entrances {
		var candidates []*source[*conversion]
		for _, service := range e.services {
			candidates = append(candidates, owning.find(e.Namespace, service)...)
		}
		leadsToApp := len(candidates) > 0
		if !leadsToApp {
			candidates = append(behind.find(e.Namespace, e.services...), behind.find(e.Namespace, anyApp)...)
		}
		if len(candidates) == 0 || isControlled(e.entry, e.typed) {
			continue
		}
		for _, candidate := range candidates[:min(len(candidates), maxTries)] {
			if c := candidate.typed; c.tryEntrance(ctx, e, leadsToApp) {
				if !leadsToApp {
					c.remark("%s leads to no app's own Service; %s takes it, and deletes it when it is deleted", e.Object, c.name)
				}
				break
			}
		}
	}
}

// tryEntrance adds an entrance to the app, if that renders it unchanged.
func (c *conversion) tryEntrance(ctx context.Context, e *entrance, leadsToApp bool) bool {
	spec := &c.app.Spec
	if e.Kind == "HTTPRoute" && spec.Route != nil || e.Kind == "Ingress" && 1+len(spec.ExtraIngresses) == maxIngresses {
		e.skip("%s has no room for another %s", c.name, e.Kind)
		return false
	}
	// The app's other entrances are left out, so that each try costs the same.
	trial, remarks := *c.app, len(c.remarks)
	trial.Spec.Ingress, trial.Spec.ExtraIngresses, trial.Spec.Route = nil, nil, nil
	x := exposing{name: e.Name}
	x.processes = resolve.Resolve(&trial, nil).Processes
	x.labels, x.annotations = c.userMetadata(e.entry, e.typed)
	x.labels, x.annotations = without(x.labels, merged(map[string]string{appv1.LabelApp: c.name}, spec.ChildLabels)), without(x.annotations, spec.ChildAnnotations)

	for _, form := range e.forms(x) {
		trial.Spec.Ingress, trial.Spec.Route = form.ingress, form.route
		children, err := renderAdopting(&trial, c.workload.typed, e.typed)
		if err == nil {
			_, err = schema.Admit(ctx, object.Encode(&trial))
		}
		if err != nil {
			e.skip("%v", err)
			continue
		}
		if differing := e.differences(children); len(differing) > 0 {
			e.skip("an AppService cannot express its %s", strings.Join(differing, ", "))
			continue
		}
		// The operator adopts one that leads to none of the app's pods only if the spec names it.
		c.expose(form, leadsToApp && e.Name == c.name)
		c.moved = append(c.moved, e.entry)
		return true
	}
	c.remarks = c.remarks[:remarks]
	return false
}

func (c *conversion) expose(form exposure, unnamed bool) {
	switch spec := &c.app.Spec; {
	case form.route != nil:
		if spec.Route = form.route; unnamed {
			spec.Route.Name = ""
		}
	case spec.Ingress != nil:
		spec.ExtraIngresses = append(spec.ExtraIngresses, *form.ingress)
	default:
		short := *form.ingress
		if short.Name = ""; unnamed && short.Enabled() {
			form.ingress = &short
		}
		spec.Ingress = form.ingress
	}
}

// backend describes a port of a Service in as few fields as it can. A route leads to a number,
// so for one the first port is the default whatever its name.
func (x exposing) backend(name string, port intstr.IntOrString, byNumber bool) appv1.Backend {
	backend := appv1.Backend{Service: name, Port: &port}
	p, service, own := x.processes.ServiceOf(backend)
	if !own {
		return backend
	}
	if service.Main {
		backend.Service, backend.Process = "", ifOther(resolve.MainProcess, p.Name)
	}
	if first, found := service.Port(nil); found {
		byDefault := intstr.FromInt32(first.Port)
		if first.Name != "" && !byNumber {
			byDefault = intstr.FromString(first.Name)
		}
		unsetPointer(&backend.Port, byDefault)
	}
	return backend
}

// orMain keeps a default backend from being empty, which would mean that there is none.
func orMain(backend appv1.Backend) *appv1.Backend {
	return new(cmp.Or(backend, appv1.Backend{Process: resolve.MainProcess}))
}
