package importer

import (
	"maps"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// lastingLabels returns the labels that do not follow a chart's version. Only those can be selectorLabels, which cannot change.
func (in *input) lastingLabels(all map[string]string) map[string]string {
	lasting, _ := in.withoutToolKeys(all)
	maps.DeleteFunc(lasting, func(key, _ string) bool { return key == "chart" || path.Base(key) == "version" })
	return lasting
}

// selectorLabels returns those of the app, with their default.
func (c *conversion) selectorLabels() labels.Set {
	if given := c.app.Spec.SelectorLabels; len(given) > 0 {
		return given
	}
	return labels.Set{appv1.LabelApp: c.name}
}

// narrowSelector adds to selectorLabels if they match the pods of another workload with the image,
// which no process's may. A running workload keeps its own selector, and its pods have the label already.
func (c *conversion) narrowSelector(byEntry map[*entry]*conversion) {
	spec := &c.app.Spec
	for _, selected := range c.workloads.selectedBy(c.workload.Namespace, c.selectorLabels().AsSelectorPreValidated()) {
		other, theirs := byEntry[selected.entry], selected.typed.podLabels()
		if other == nil || other == c || other.app.Spec.Image != spec.Image || !other.fitsProcess() && !c.fitsProcess() ||
			!c.selectorLabels().AsSelectorPreValidated().Matches(theirs) {
			continue
		}
		pod := ptr.Deref(spec.Pod, appv1.Pod{})
		distinct := without(c.lastingLabels(pod.Labels), theirs)
		if c.isScheduled() && distinct == nil {
			// Only its future pods gain this one.
			distinct = map[string]string{appv1.LabelApp: c.name}
			if c.selectorLabels().Has(appv1.LabelApp) {
				distinct = map[string]string{"cronjob": c.name}
			}
		}
		if distinct == nil {
			return
		}
		key := slices.Min(slices.Collect(maps.Keys(distinct)))
		spec.SelectorLabels = merged(c.selectorLabels(), map[string]string{key: distinct[key]})
		pod.Labels = without(pod.Labels, spec.SelectorLabels)
		spec.Pod = nilIfEmpty(&pod)
	}
}
