package importer

import (
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/render"
)

func (c *conversion) convertServices() error {
	services, spec := c.ownServices(), &c.app.Spec
	if len(services) == 0 && len(render.Ports(c.app)) > 0 {
		spec.Service = &appv1.Service{ServiceSettings: appv1.ServiceSettings{Enabled: new(false)}}
	}
	var errs []error
	for i, service := range services {
		settings := c.serviceSettings(service)
		if i == 0 {
			spec.Service = &appv1.Service{ServiceSettings: settings}
			if service.Name != c.app.Name {
				spec.Service.Name = service.Name
			}
			spec.Service = nilIfEmpty(spec.Service)
		} else {
			spec.ExtraServices = append(spec.ExtraServices, appv1.ExtraService{Name: service.Name, ServiceSettings: settings})
		}
		c.moved = append(c.moved, service.entry)
		got := rendered[corev1.Service](c, c.app, service.Name)
		undefaultService(&got.Spec)
		errs = append(errs, cannotExpress(service.entry, differences("spec", service.typed.Spec, got.Spec)))
	}
	return errors.Join(errs...)
}

// ownServices returns the Services that select this Deployment's pods and no
// others, the main one first.
func (c *conversion) ownServices() []*source[*corev1.Service] {
	var own []*source[*corev1.Service]
	for _, service := range c.services {
		selector := service.typed.Spec.Selector
		selects := func(pod map[string]string) bool {
			return labels.SelectorFromValidatedSet(selector).Matches(labels.Set(pod))
		}
		if len(selector) == 0 || service.typed.Spec.Type == corev1.ServiceTypeExternalName || !service.sharesNamespace(c.deployment.entry) ||
			!selects(c.deployment.typed.Spec.Template.Labels) || isControlled(service.entry, service.typed) {
			continue
		}
		var served []string
		for _, workload := range c.workloads {
			if service.sharesNamespace(workload.entry) && selects(workload.typed.Spec.Template.Metadata.Labels) {
				served = append(served, workload.Kind+" "+workload.Name)
			}
		}
		if len(served) > 1 {
			service.leave("it is shared by %s", strings.Join(served, ", "))
			continue
		}
		own = append(own, service)
	}
	slices.SortFunc(own, func(a, b *source[*corev1.Service]) int { return strings.Compare(c.rank(a), c.rank(b)) })
	return own
}

// rank puts first the Service that is named like the app, and last the headless ones.
func (c *conversion) rank(service *source[*corev1.Service]) string {
	switch {
	case service.Name == c.app.Name:
		return ""
	case service.typed.Spec.ClusterIP == corev1.ClusterIPNone:
		return "2" + service.Name
	default:
		return "1" + service.Name
	}
}

func (c *conversion) serviceSettings(service *source[*corev1.Service]) appv1.ServiceSettings {
	from := &service.typed.Spec
	dropAllocated(service.typed)
	undefaultService(from)
	settings := *object.Convert[appv1.ServiceSettings](from)
	if maps.Equal(settings.Selector, c.selector()) {
		settings.Selector = nil
	}
	own, annotations := c.ownMetadata(service.entry, service.typed)
	inherited := map[string]string{appv1.LabelApp: c.app.Name}
	maps.Copy(inherited, c.app.Spec.ChildLabels)
	settings.Labels, settings.Annotations = without(own, inherited), without(annotations, c.app.Spec.ChildAnnotations)

	// Ports that the operator would choose anyway are left out.
	plain := c.app.DeepCopy()
	plain.Spec.Service, plain.Spec.ExtraServices = nil, nil
	automatic := rendered[corev1.Service](c, plain, plain.Name)
	if undefaultService(&automatic.Spec); len(differences("", from.Ports, automatic.Spec.Ports)) == 0 {
		settings.Ports = nil
	}
	return settings
}

// dropAllocated removes the addresses and ports that the cluster chose. It keeps
// them through the move, and another cluster could not give the same.
func dropAllocated(service *corev1.Service) {
	spec := &service.Spec
	if len(spec.ClusterIPs) > 0 && (spec.ClusterIPs[0] == spec.ClusterIP && len(spec.ClusterIPs) == 1 || !wasDeclared(service, "clusterIPs")) {
		spec.ClusterIPs = nil
	}
	if spec.ClusterIP != corev1.ClusterIPNone && !wasDeclared(service, "clusterIP") {
		spec.ClusterIP = ""
	}
	if !wasDeclared(service, "ipFamilies") {
		spec.IPFamilies = nil
	}
	if !wasDeclared(service, "healthCheckNodePort") {
		spec.HealthCheckNodePort = 0
	}
	// With no record of who chose a node port, keeping it is the safe side.
	if declaration(service) != "" && !wasDeclared(service, "nodePort") {
		for i := range spec.Ports {
			spec.Ports[i].NodePort = 0
		}
	}
}
