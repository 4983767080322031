package adoption

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/resolve"
)

// statefulSet refuses an adoption that would part the pods, or the backups, from their data.
func (c *Checker) statefulSet(set *appsv1.StatefulSet) string {
	if ordinals := set.Spec.Ordinals; ordinals != nil && ordinals.Start != 0 {
		return fmt.Sprintf("its spec.ordinals.start is %d, but an app's pods are numbered from 0, so they would start again on new, empty claims; "+
			"move the data to the claims from 0 on, and remove spec.ordinals", ordinals.Start)
	}
	main, pod, templates := c.App.Main(), &set.Spec.Template.Spec, set.Spec.VolumeClaimTemplates
	for _, storage := range main.Storage {
		switch isTemplate := slices.ContainsFunc(templates, func(t corev1.PersistentVolumeClaim) bool { return t.Name == storage.Name }); {
		case storage.PerPod && !isTemplate:
			return fmt.Sprintf("it has no claim template %s, and none can be added; name the perPod entries of spec.storage after its templates", storage.Name)
		case !storage.PerPod && isTemplate:
			return fmt.Sprintf("its data is in the claims of template %s, and spec.storage would make an empty one beside them; set perPod on that entry", storage.Name)
		}
	}
	for _, template := range templates {
		declared := slices.ContainsFunc(main.Storage, func(storage appv1.Storage) bool { return storage.Name == template.Name })
		if resolve.Mounts(template.Name, slices.Concat(pod.InitContainers, pod.Containers)...) && !declared && !resolve.Mounts(template.Name, main.Containers()...) {
			return fmt.Sprintf("its pods mount claim template %s, and would start again without that data; add it to spec.storage with perPod", template.Name)
		}
	}
	return ""
}

// IsCollectableClaim reports whether a claim was made from a template of the app's StatefulSet, and would be
// garbage-collected with that or with its pod. The claim of a pod's ephemeral volume has another form of name.
func IsCollectableClaim(app *appv1.AppService, claim metav1.Object) bool {
	name, set := claim.GetName(), app.WorkloadName()
	i := strings.LastIndex(name, "-"+set+"-")
	if i < 0 || app.Spec.WorkloadKind() != appv1.WorkloadStatefulSet || !app.IsPodClaim(appv1.Storage{Name: name[:i], PerPod: true}, name) {
		return false
	}
	if owner, labelled := claim.GetLabels()[appv1.LabelName]; labelled && owner != app.Name {
		return false
	}
	return slices.ContainsFunc(ownership.Collectors(claim), func(owner metav1.OwnerReference) bool {
		return owner.Kind == "StatefulSet" && owner.Name == set || owner.Kind == "Pod" && owner.Name == name[i+1:]
	})
}
