package revision

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// Running reads a revision's contents from the children that exist, for want of a record of it.
func Running(app resolve.App, children object.Set, main *Template) Contents {
	contents := Contents{Templates: Templates{resolve.MainProcess: main}, Ports: map[string][]corev1.ServicePort{}}
	for _, p := range app.Processes[1:] {
		if w := workload.Of(children[p.Workload]); w != nil {
			contents.Templates[p.Name] = w.AppliedTemplate()
		}
	}
	for _, service := range object.All[*corev1.Service](children) {
		ports := slices.Clone(service.Spec.Ports)
		for i := range ports {
			// The API server keeps a node port that an apply leaves out.
			ports[i].NodePort = 0
		}
		contents.Ports[service.Name] = ports
	}
	if files := object.Get[*corev1.ConfigMap](children, contents.FilesConfigMap(app)); files != nil {
		contents.Files = files.Data
	}
	if account := object.Get[*corev1.ServiceAccount](children, ptr.Deref(main.Spec.ServiceAccountName, "")); account != nil {
		contents.ServiceAccount = &appv1.ServiceAccount{Create: true}
		if ours, err := corev1ac.ExtractServiceAccount(account, appv1.FieldManager); err == nil {
			contents.ServiceAccount.Annotations = ours.Annotations
		}
	}
	return contents
}
