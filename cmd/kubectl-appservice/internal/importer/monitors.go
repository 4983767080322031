package importer

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kjson "sigs.k8s.io/json"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/object"
)

// A ServiceMonitor stays as it is, and no app gets spec.monitoring. So what is scraped depends only on the Services' labels.

func (in *input) addMonitor(e *entry) error {
	var monitor struct {
		Spec struct {
			Selector metav1.LabelSelector `json:"selector"`
		} `json:"spec"`
	}
	if kjson.UnmarshalCaseSensitivePreserveInts(e.JSON, &monitor) != nil {
		return manifest.CheckFields(e.JSON, monitor)
	}
	in.monitoredBy.Insert(selectorKeys(&monitor.Spec.Selector)...)
	if selector, err := metav1.LabelSelectorAsSelector(&monitor.Spec.Selector); err == nil {
		in.monitors.add(&source[labels.Selector]{e, selector}, "")
	}
	return nil
}

func selectorKeys(selector *metav1.LabelSelector) []string {
	keys := slices.Collect(maps.Keys(selector.MatchLabels))
	for _, requirement := range selector.MatchExpressions {
		keys = append(keys, requirement.Key)
	}
	return keys
}

// remarkNewScrapes finds a Service that a ServiceMonitor selects only by the labels that it inherits from the app.
func (c *conversion) remarkNewScrapes() {
	monitors := c.monitors.find(c.workload.Namespace, "")
	if len(monitors) == 0 {
		return
	}
	children := c.render(c.app)
	for _, part := range c.parts() {
		for _, service := range part.services {
			if children[object.Ref{Kind: "Service", Name: service.Name}] == nil {
				continue
			}
			before, after := labels.Set(service.typed.Labels), labels.Set(childOf[corev1.Service](children, service.Name).Labels)
			for _, monitor := range monitors {
				if !monitor.typed.Matches(before) && monitor.typed.Matches(after) {
					c.remark("%s also selects Service %s once that has moved, as it inherits labels from %s; to keep it from being scraped, give it other values for %s",
						monitor.Object, service.Name, c.name, monitor.typed)
				}
			}
		}
	}
}
