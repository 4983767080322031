package importer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/object"
)

// maxServices is the main Service and as many extraServices as the CRD allows.
const maxServices = 1 + 32

func (c *conversion) convertServices(ctx context.Context) error {
	services, spec := c.fitting(ctx, c.services), &c.app.Spec
	if len(services) == 0 {
		if len(appv1.Ports(spec.Port, spec.Ports)) > 0 {
			spec.Service = &appv1.Service{ServiceSettings: appv1.ServiceSettings{Enabled: new(false)}}
		}
		return nil
	}
	automatic := rendered[corev1.Service](c, c.app, c.app.Name)
	undefaultService(&automatic.Spec)
	for i, service := range services {
		settings := c.serviceSettings(service, automatic.Spec.Ports)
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
	}
	var errs []error
	children := c.render(c.app)
	for _, service := range services {
		got := childOf[corev1.Service](children, service.Name)
		undefaultService(&got.Spec)
		errs = append(errs, cannotExpress(service.entry, differences("spec", service.typed.Spec, got.Spec)))
	}
	return errors.Join(errs...)
}

// fitting returns the Services that an AppService can express. The others stay, and keep working.
func (c *conversion) fitting(ctx context.Context, services []*source[*corev1.Service]) []*source[*corev1.Service] {
	var fit []*source[*corev1.Service]
	for _, service := range services {
		if len(fit) == maxServices {
			service.skip("an AppService has at most %d Services", maxServices)
			continue
		}
		trial, candidate := *c, c.app.DeepCopy()
		candidate.Spec.Service = &appv1.Service{Name: service.Name, ServiceSettings: trial.serviceSettings(service, nil)}
		got := rendered[corev1.Service](c, candidate, service.Name)
		undefaultService(&got.Spec)
		if differing := differences("spec", service.typed.Spec, got.Spec); len(differing) > 0 {
			service.skip("an AppService cannot express its %s", strings.Join(differing, ", "))
		} else if _, err := schema.Admit(ctx, object.Encode(candidate)); err != nil {
			service.skip("%v", err)
		} else {
			fit = append(fit, service)
		}
	}
	return fit
}

// ownServices returns the Services that select this workload's pods and no
// others, the main one first.
func (c *conversion) ownServices() []*source[*corev1.Service] {
	var own []*source[*corev1.Service]
	for _, service := range c.servicesOf[c.workload.entry] {
		// A Service that many workloads share gets its reason from the first of them.
		if service.skipReason != "" || isControlled(service.entry, service.typed) || c.isShared(service.entry) {
			continue
		}
		if set, _ := c.workload.typed.(*appsv1.StatefulSet); set != nil && selectsOnePod(service.typed) && !hasPod(set, service.typed.Spec.Selector) {
			service.skip("it selects a pod that StatefulSet %s does not have", set.Name)
			continue
		}
		own = append(own, service)
	}
	slices.SortFunc(own, func(a, b *source[*corev1.Service]) int {
		return cmp.Or(cmp.Compare(c.rank(a), c.rank(b)), strings.Compare(a.Name, b.Name))
	})
	return own
}

// isShared reports whether a Service or a budget selects several workloads, and records
// that as the reason for not importing it.
func (in *input) isShared(e *entry) bool {
	var served []string
	for _, workload := range in.workloadsOf[e] {
		served = append(served, workload.Kind+" "+workload.Name)
	}
	if len(served) > 1 {
		e.skip("it is shared by %s", strings.Join(served, ", "))
	}
	return len(served) > 1
}

func selectsOnePod(service *corev1.Service) bool {
	return service.Spec.Selector[appsv1.StatefulSetPodNameLabel]+service.Spec.Selector[appsv1.PodIndexLabel] != ""
}

func hasPod(set *appsv1.StatefulSet, selector map[string]string) bool {
	ordinal, err := strconv.Atoi(cmp.Or(selector[appsv1.PodIndexLabel], strings.TrimPrefix(selector[appsv1.StatefulSetPodNameLabel], set.Name+"-")))
	return err == nil && ordinal < int(ptr.Deref(set.Spec.Replicas, 1))
}

// rank orders Services by how well each would do as the main one.
func (c *conversion) rank(service *source[*corev1.Service]) int {
	switch {
	case service.Name == c.name:
		return 0
	case c.isExposed(service):
		return 1
	case selectsOnePod(service.typed), isForMetrics(service.Name):
		return 4
	case service.typed.Spec.ClusterIP == corev1.ClusterIPNone:
		return 3
	default:
		return 2
	}
}

func isForMetrics(name string) bool {
	return strings.HasSuffix(name, "metrics") || strings.HasSuffix(name, "exporter")
}

func (c *conversion) serviceSettings(service *source[*corev1.Service], automaticPorts []corev1.ServicePort) appv1.ServiceSettings {
	from := &service.typed.Spec
	dropAllocated(service.typed)
	undefaultService(from)
	settings := *object.Convert[appv1.ServiceSettings](from)
	if maps.Equal(settings.Selector, c.selector()) {
		settings.Selector = nil
	}
	own, annotations := c.userMetadata(service.entry, service.typed)
	inherited := map[string]string{appv1.LabelApp: c.app.Name}
	maps.Copy(inherited, c.app.Spec.ChildLabels)
	settings.Labels, settings.Annotations = without(own, inherited), without(annotations, c.app.Spec.ChildAnnotations)

	// Ports that the operator would choose anyway are left out.
	if len(differences("", from.Ports, automaticPorts)) == 0 {
		settings.Ports = nil
	}
	return settings
}

// dropAllocated removes the cluster IPs and node ports that the cluster allocated.
// Adoption keeps them on the live Service, and another cluster might not have them free.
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
	// If nothing records who chose a node port, it is kept, as clients may depend on it.
	if declaration(service) != "" && !wasDeclared(service, "nodePort") {
		for i := range spec.Ports {
			spec.Ports[i].NodePort = 0
		}
	}
}
