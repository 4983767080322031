package v1

import (
	"cmp"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// Ingress leads HTTP traffic to the app. Its short form (hosts, paths and tlsSecretName)
// leads to the main Service's first port, and rules lead anywhere.
type Ingress struct {
	// name names the Ingress; by default like the app.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// labels are put on the Ingress, over childLabels.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// className names the IngressClass; by default the cluster's.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ClassName string `json:"className,omitempty"`

	// annotations are put on the Ingress, over childAnnotations.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('app.nebula.io/'))",message="keys under app.nebula.io/ are the operator's own: use another prefix"
	Annotations map[string]string `json:"annotations,omitempty"`

	// hosts are the host names to answer for; by default any.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^(?<a_lower_case_host_such_as_shop_example_com>(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$`
	Hosts []string `json:"hosts,omitempty"`

	// paths are the path prefixes to answer for; by default /.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.all(path, path.startsWith('/'))",message="each path must start with /"
	Paths []string `json:"paths,omitempty"`

	// tlsSecretName turns TLS on, with this Secret's certificate for all the
	// hosts.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	TLSSecretName string `json:"tlsSecretName,omitempty"`

	// rules give each host its own paths and backends, instead of hosts and paths.
	// +optional
	// +listType=atomic
	Rules []IngressRule `json:"rules,omitempty"`

	// tls gives each certificate its own hosts, instead of tlsSecretName.
	// +optional
	// +listType=atomic
	TLS []networkingv1.IngressTLS `json:"tls,omitempty"`

	// defaultBackend takes the requests that match no path, such as {process: main}.
	// +optional
	DefaultBackend *Backend `json:"defaultBackend,omitempty"`
}

// IngressRule is the paths of one host.
type IngressRule struct {
	// host is the host name to answer for; by default any.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^(?<a_lower_case_host_such_as_shop_example_com>(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$`
	Host string `json:"host,omitempty"`

	// paths lead to backends. With none, the host's requests go to the default backend.
	// +optional
	// +listType=atomic
	Paths []IngressPath `json:"paths,omitempty"`
}

// IngressPath leads one path to a backend.
type IngressPath struct {
	// path is by default /, or empty if pathType is ImplementationSpecific.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Path string `json:"path,omitempty"`

	// pathType says how the path is matched; by default Prefix.
	// +optional
	// +kubebuilder:validation:Enum=Prefix;Exact;ImplementationSpecific
	PathType networkingv1.PathType `json:"pathType,omitempty"`

	Backend `json:",inline"`
}

// Backend is a port of a Service; by default the main Service's first.
type Backend struct {
	// process leads to that process's Service; by default main. The main process needs no port if nothing leads to it.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Process string `json:"process,omitempty"`

	// service names any Service in the namespace, instead of process. Someone else's needs a port, which in a route
	// must be a number.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Service string `json:"service,omitempty"`

	// port is the name or number of a port of the Service; by default its first. An Ingress keeps a name as a name,
	// and a number as a number.
	// +optional
	Port *intstr.IntOrString `json:"port,omitempty"`
}

// Route is a Gateway API HTTPRoute. Without rules, it leads to the main Service's first port.
type Route struct {
	// name names the HTTPRoute; by default like the app.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// labels are put on the HTTPRoute, over childLabels.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are put on the HTTPRoute, over childAnnotations.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// parentRefs name the Gateways to attach to.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	ParentRefs []gatewayv1.ParentReference `json:"parentRefs,omitempty"`

	// hostnames are the host names to answer for; by default the Gateway's.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^(?<a_lower_case_host_such_as_shop_example_com>(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$`
	Hostnames []string `json:"hostnames,omitempty"`

	// paths are the path prefixes to answer for; by default /.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.all(path, path.startsWith('/'))",message="each path must start with /"
	Paths []string `json:"paths,omitempty"`

	// rules give requests their own filters and backends, instead of paths. A canary weighs each rule that leads to
	// the main Service.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Rules []RouteRule `json:"rules,omitempty"`
}

// RouteRule is a rule of an HTTPRoute, with one backend.
type RouteRule struct {
	// name lets a Gateway's policies refer to the rule.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// matches choose the requests; by default all.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Matches []gatewayv1.HTTPRouteMatch `json:"matches,omitempty"`

	// filters change requests and responses. A rule with a RequestRedirect has no backend.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Filters []gatewayv1.HTTPRouteFilter `json:"filters,omitempty"`

	// timeouts limit how long a request may take.
	// +optional
	Timeouts *gatewayv1.HTTPRouteTimeouts `json:"timeouts,omitempty"`

	Backend `json:",inline"`
}

// Enabled reports whether there is an Ingress. An empty block asks for none.
func (i *Ingress) Enabled() bool {
	return i != nil && (i.Name != "" || i.ClassName != "" || i.TLSSecretName != "" || i.DefaultBackend.Enabled() ||
		len(i.Labels)+len(i.Annotations)+len(i.Hosts)+len(i.Paths)+len(i.Rules)+len(i.TLS) > 0)
}

// Enabled reports whether there is a route. An empty block asks for none.
func (r *Route) Enabled() bool { return r != nil && len(r.ParentRefs) > 0 }

// IsAskedFor reports whether the block has any field, though it may leave parentRefs to a class.
func (r *Route) IsAskedFor() bool {
	return r != nil && len(r.Name)+len(r.Labels)+len(r.Annotations)+len(r.ParentRefs)+len(r.Hostnames)+len(r.Paths)+len(r.Rules) > 0
}

// Enabled reports whether any of the backend's fields is given.
func (b *Backend) Enabled() bool { return b != nil && *b != Backend{} }

// Redirects reports whether the rule answers requests itself, and so has no backend.
func (r RouteRule) Redirects() bool {
	return slices.ContainsFunc(r.Filters, func(filter gatewayv1.HTTPRouteFilter) bool { return filter.RequestRedirect != nil })
}

// RouteName returns the name of the app's HTTPRoute.
func (a *AppService) RouteName() string {
	if a.Spec.Route == nil {
		return a.Name
	}
	return cmp.Or(a.Spec.Route.Name, a.Name)
}

// IsMainService reports whether a backend is a port of the app's main Service.
func (a *AppService) IsMainService(backend Backend) bool {
	if backend.Service != "" {
		return backend.Service == a.ServiceName()
	}
	return backend.Process == "" || backend.Process == "main"
}

// RoutesToMainService reports whether the app has a route that leads any request to its main Service.
func (a *AppService) RoutesToMainService() bool {
	route := a.Spec.Route
	return route.Enabled() && (len(route.Rules) == 0 || slices.ContainsFunc(route.Rules, a.LeadsToMainService))
}

// LeadsToMainService reports whether a rule of the route does.
func (a *AppService) LeadsToMainService(rule RouteRule) bool {
	return !rule.Redirects() && a.IsMainService(rule.Backend)
}
