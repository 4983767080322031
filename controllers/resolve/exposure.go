package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// Ingress is one of an app's Ingresses. It has a name, and rules and tls in place of the short form.
type Ingress struct {
	appv1.Ingress
	// Field is where the spec describes it, such as "ingress".
	Field string
	// Short is set when its rules come from the short form.
	Short bool
}

// Ingresses returns an app's Ingresses, spec.ingress first.
func Ingresses(app *appv1.AppService) []Ingress {
	var all []Ingress
	if app.Spec.Ingress.Enabled() {
		all = append(all, completeIngress(app, *app.Spec.Ingress, "ingress"))
	}
	for i, extra := range app.Spec.ExtraIngresses {
		all = append(all, completeIngress(app, extra, fmt.Sprintf("extraIngresses[%d]", i)))
	}
	return all
}

func completeIngress(app *appv1.AppService, given appv1.Ingress, field string) Ingress {
	ingress := Ingress{Ingress: *given.DeepCopy(), Field: field}
	ingress.Name = cmp.Or(given.Name, app.Name)
	ingress.Short = len(given.Rules) == 0 && (len(given.Hosts)+len(given.Paths) > 0 || !given.DefaultBackend.Enabled())
	if ingress.Short {
		var paths []appv1.IngressPath
		for _, path := range orElse(given.Paths, "/") {
			paths = append(paths, appv1.IngressPath{Path: path})
		}
		for _, host := range orElse(given.Hosts, "") {
			ingress.Rules = append(ingress.Rules, appv1.IngressRule{Host: host, Paths: paths})
		}
	}
	for _, rule := range ingress.Rules {
		for i := range rule.Paths {
			path := &rule.Paths[i]
			if path.PathType = cmp.Or(path.PathType, networkingv1.PathTypePrefix); path.PathType != networkingv1.PathTypeImplementationSpecific {
				path.Path = cmp.Or(path.Path, "/")
			}
		}
	}
	if given.TLSSecretName != "" {
		ingress.TLS = append(ingress.TLS, networkingv1.IngressTLS{Hosts: given.Hosts, SecretName: given.TLSSecretName})
	}
	return ingress
}

func orElse[T any](items []T, only T) []T {
	if len(items) == 0 {
		return []T{only}
	}
	return items
}

// RouteRules returns the rules of an app's route, of which the short form makes one. They
// spell out the HTTPRoute's defaults: its rules are one atomic field, and would otherwise
// differ from the stored ones on every apply.
func RouteRules(app *appv1.AppService) []appv1.RouteRule {
	if !app.Spec.Route.Enabled() {
		return nil
	}
	var short appv1.RouteRule
	for _, path := range app.Spec.Route.Paths {
		short.Matches = append(short.Matches, gatewayv1.HTTPRouteMatch{Path: &gatewayv1.HTTPPathMatch{Value: &path}})
	}
	rules := orElse(app.Spec.Route.DeepCopy().Rules, short)
	for i := range rules {
		rule := &rules[i]
		rule.Matches = orElse(rule.Matches, gatewayv1.HTTPRouteMatch{})
		for j := range rule.Matches {
			completeMatch(&rule.Matches[j])
		}
		for _, filter := range rule.Filters {
			completeFilter(filter)
		}
	}
	return rules
}

func setDefault[T any](field **T, value T) { *field = cmp.Or(*field, &value) }

func completeMatch(match *gatewayv1.HTTPRouteMatch) {
	setDefault(&match.Path, gatewayv1.HTTPPathMatch{})
	setDefault(&match.Path.Type, gatewayv1.PathMatchPathPrefix)
	setDefault(&match.Path.Value, "/")
	for i := range match.Headers {
		setDefault(&match.Headers[i].Type, gatewayv1.HeaderMatchExact)
	}
	for i := range match.QueryParams {
		setDefault(&match.QueryParams[i].Type, gatewayv1.QueryParamMatchExact)
	}
}

func completeFilter(filter gatewayv1.HTTPRouteFilter) {
	if redirect := filter.RequestRedirect; redirect != nil {
		setDefault(&redirect.StatusCode, 302)
	}
	if mirror := filter.RequestMirror; mirror != nil {
		setDefault(&mirror.BackendRef.Group, "")
		setDefault(&mirror.BackendRef.Kind, "Service")
		if mirror.Fraction != nil {
			setDefault(&mirror.Fraction.Denominator, 100)
		}
	}
	if cors := filter.CORS; cors != nil {
		cors.MaxAge = cmp.Or(cors.MaxAge, 5)
	}
}

// ServiceOf returns the Service that a backend leads to, and its process, if it is one of the app's own.
func (all Processes) ServiceOf(backend appv1.Backend) (Process, Service, bool) {
	if backend.Service == "" {
		p, _ := all.Named(cmp.Or(backend.Process, MainProcess))
		service, found := p.MainService()
		return p, service, found
	}
	for i := range all {
		if j := slices.IndexFunc(all[i].Services, func(s Service) bool { return s.Name == backend.Service }); j >= 0 {
			return all[i], all[i].Services[j], true
		}
	}
	return Process{}, Service{}, false
}

// Port returns the Service's port with a name or a number, or its first if none is given.
func (s Service) Port(given *intstr.IntOrString) (corev1.ServicePort, bool) {
	matches := func(port corev1.ServicePort) bool {
		return given == nil || *given == intstr.FromInt32(port.Port) || port.Name != "" && *given == intstr.FromString(port.Name)
	}
	// A TCP and a UDP port may have one number, and HTTP is led to the former.
	i := slices.IndexFunc(s.Ports, func(port corev1.ServicePort) bool {
		return given != nil && matches(port) && port.Protocol == corev1.ProtocolTCP
	})
	if i < 0 {
		i = slices.IndexFunc(s.Ports, matches)
	}
	if i < 0 {
		return corev1.ServicePort{}, false
	}
	return s.Ports[i], true
}

func (v *validator) checkIngresses() {
	taken := map[string]string{}
	for _, ingress := range Ingresses(v.app) {
		at := ingress.Field
		if holder, found := taken[ingress.Name]; found {
			v.refuse(0, at+".name", "spec.%s is named %s too: give each Ingress a name of its own", holder, ingress.Name)
		}
		taken[ingress.Name] = at
		v.checkMetadata(at, ingress.Name, ingress.Labels, nil)
		switch {
		case ingress.Short:
			// The CRD's own rule covers the fields that it names, and what that admits stays valid.
			if at != "ingress" || len(v.app.Spec.Ingress.Name)+len(ingress.Labels)+len(v.app.Spec.Ingress.TLS) > 0 || ingress.DefaultBackend != nil || v.app.Spec.Ingress.Rules != nil {
				v.checkBackend(at, appv1.Backend{})
			}
		case len(ingress.Rules) > 0 && (len(ingress.Hosts)+len(ingress.Paths) > 0 || ingress.TLSSecretName != ""):
			v.refuse(0, at+".rules", "cannot be combined with hosts, paths or tlsSecretName: move those into rules and tls")
		default:
			v.checkIngressRules(at, ingress.Rules)
		}
		if ingress.TLSSecretName != "" && len(ingress.TLS) > 1 {
			v.refuse(0, at+".tls", "cannot be combined with tlsSecretName: make that an entry of tls")
		}
		if ingress.DefaultBackend.Enabled() {
			v.checkBackend(at+".defaultBackend", *ingress.DefaultBackend)
		}
	}
}

func (v *validator) checkIngressRules(at string, rules []appv1.IngressRule) {
	for i, rule := range rules {
		for j, path := range rule.Paths {
			field := fmt.Sprintf("%s.rules[%d].paths[%d]", at, i, j)
			if path.Path != "" && !strings.HasPrefix(path.Path, "/") {
				v.refuse(0, field+".path", "must start with /")
			}
			v.checkBackend(field, path.Backend)
		}
	}
}

func (v *validator) checkRoute() {
	route := v.app.Spec.Route
	if route == nil {
		return
	}
	if !route.Enabled() && route.IsAskedFor() {
		v.refuse(0, "route.parentRefs", "name a Gateway, such as parentRefs: [{name: public}]")
	}
	if len(route.Rules) > 0 && len(route.Paths) > 0 {
		v.refuse(0, "route.rules", "cannot be combined with paths: make those the matches of a rule")
	}
	v.checkMetadata("route", v.app.RouteName(), route.Labels, route.Annotations)
	for i, rule := range route.Rules {
		at := fmt.Sprintf("route.rules[%d]", i)
		_, _, own := v.all.ServiceOf(rule.Backend)
		switch {
		case rule.Redirects() && rule.Enabled():
			v.refuse(0, at, "a rule that redirects has no backend: remove process, service and port")
		case rule.Redirects():
		case rule.Service != "" && !own && (rule.Port == nil || rule.Port.Type == intstr.String):
			v.refuse(0, at+".port", "Service %s is not the app's own, and a route cannot name a port: give its number", rule.Service)
		default:
			v.checkBackend(at, rule.Backend)
		}
	}
}

func (v *validator) checkMetadata(at, name string, labels, annotations map[string]string) {
	if name != v.app.Name && len(validation.IsDNS1123Subdomain(name)) > 0 {
		v.refuse(0, at+".name", "%q is not a name: use lower-case letters, digits, '-' and '.'", name)
	}
	for i, keys := range []map[string]string{labels, annotations} {
		if HasReservedKey(keys) {
			v.refuse(0, at+[]string{".labels", ".annotations"}[i], ReservedKeyFault)
		}
	}
}

func (v *validator) checkBackend(at string, backend appv1.Backend) {
	p, service, own := v.all.ServiceOf(backend)
	_, hasPort := service.Port(backend.Port)
	switch {
	case backend.Process != "" && backend.Service != "":
		v.refuse(0, at+".service", "give process or service, not both")
	case backend.Service != "" && !own:
		v.checkOthersBackend(at, backend)
	case p.Name == "":
		v.refuse(0, at+".process", "the app has no process %s: give one of %s", backend.Process,
			strings.Join(object.Names(v.all, func(p Process) string { return p.Name }), ", "))
	case len(service.Ports) == 0:
		v.refuse(0, at, "process %s has no Service with a port to lead to: give it a port and leave its Service enabled, or name another process", p.Name)
	case !hasPort:
		v.refuse(0, at+".port", "Service %s has no port %s: give one of %s", service.Name, quoted(*backend.Port), strings.Join(object.Names(service.Ports, describePort), ", "))
	}
}

// checkOthersBackend checks what can be known of a Service that the spec does not describe.
func (v *validator) checkOthersBackend(at string, backend appv1.Backend) {
	switch port := backend.Port; {
	case len(validation.IsDNS1123Label(backend.Service)) > 0:
		v.refuse(0, at+".service", "%q is not the name of a Service in this namespace: use lower-case letters, digits and '-'", backend.Service)
	case port == nil:
		v.refuse(0, at+".port", "Service %s is not the app's own, so its ports are unknown: give the name or the number of one", backend.Service)
	case port.Type == intstr.Int && len(validation.IsValidPortNum(port.IntValue())) > 0,
		port.Type == intstr.String && len(validation.IsValidPortName(port.StrVal)) > 0:
		v.refuse(0, at+".port", "%s is not a port: give a name, or a number from 1 to 65535 with no quotes", quoted(*port))
	}
}

// quoted shows that a number in quotes is taken for a name.
func quoted(port intstr.IntOrString) string {
	if port.Type == intstr.String {
		return strconv.Quote(port.StrVal)
	}
	return port.String()
}

func describePort(port corev1.ServicePort) string {
	if port.Name == "" {
		return strconv.Itoa(int(port.Port))
	}
	return fmt.Sprintf("%s (%d)", port.Name, port.Port)
}
