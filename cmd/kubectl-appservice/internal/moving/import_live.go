package moving

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/importer"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
)

// optionalKinds are read where the cluster serves them, and the user may list them.
var optionalKinds = []schema.GroupVersionKind{
	{Group: "batch", Version: "v1", Kind: "Job"},
	{Group: "networking.k8s.io", Version: "v1", Kind: "NetworkPolicy"},
	{Group: "autoscaling.k8s.io", Version: "v1", Kind: "VerticalPodAutoscaler"},
	{Group: "gateway.networking.k8s.io", Version: "v1", Kind: "HTTPRoute"},
	{Group: "monitoring.coreos.com", Version: "v1", Kind: "ServiceMonitor"},
}

// liveObjects lists the kinds that can be imported. For --rest it lists every kind.
func liveObjects(ctx context.Context, p *connection.Plugin, o importOptions) ([]manifest.Object, error) {
	s, err := p.Connect()
	if err != nil {
		return nil, err
	}
	further, err := furtherKinds(p, o)
	if err != nil {
		return nil, err
	}
	var objects []manifest.Object
	listed := sets.New(appv1.SchemeGroupVersion.WithKind(appv1.Kind).GroupKind())
	for i, kind := range slices.Concat(importer.Kinds, further) {
		if listed.Has(kind.GroupKind()) {
			continue
		}
		listed.Insert(kind.GroupKind())
		list, required := client.ObjectList(&unstructured.UnstructuredList{}), i < len(importer.Kinds)
		if required {
			list = kinds.NewList(kind)
		}
		kind.Kind += "List"
		list.GetObjectKind().SetGroupVersionKind(kind)
		switch err := s.List(ctx, list, client.InNamespace(s.Namespace)); {
		case apierrors.IsForbidden(err) && !required:
			p.Remark("Warning: not read, as you may not list it: %s", strings.TrimSuffix(kind.Kind, "List"))
		case err != nil && !meta.IsNoMatchError(err):
			return nil, err
		}
		// Decoding into a Go type clears it.
		list.GetObjectKind().SetGroupVersionKind(kind)
		items, err := manifest.Unpack("", object.Encode(list), metav1.TypeMeta{})
		if objects = append(objects, items...); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func furtherKinds(p *connection.Plugin, o importOptions) ([]schema.GroupVersionKind, error) {
	if o.rest == "" {
		return optionalKinds, nil
	}
	p.Remark("The rest is all else in the namespace. It lacks cluster-scoped objects, such as ClusterRoles; import from files to keep those")
	discoverer, err := p.Flags.ToDiscoveryClient()
	if err != nil {
		return nil, err
	}
	discoverer.Invalidate()
	groups, err := discoverer.ServerPreferredNamespacedResources()
	if discovery.IsGroupDiscoveryFailedError(err) {
		p.Remark("Warning: %v", err)
	} else if err != nil {
		return nil, err
	}
	var served []schema.GroupVersionKind
	for _, group := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "create"}}, groups) {
		for _, resource := range group.APIResources {
			served = append(served, schema.FromAPIVersionAndKind(group.GroupVersion, resource.Kind))
		}
	}
	slices.SortFunc(served, func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) })
	return served, nil
}
