package render

import (
	"cmp"

	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

func serviceAccounts(in Input) []object.Config {
	if !createsServiceAccount(in.App) {
		return nil
	}
	return []object.Config{
		corev1ac.ServiceAccount(serviceAccountName(in.App), in.App.Namespace).WithAnnotations(in.App.Spec.ServiceAccount.Annotations),
	}
}

func createsServiceAccount(app *appv1.AppService) bool {
	return app.Spec.ServiceAccount != nil && app.Spec.ServiceAccount.Create
}

func serviceAccountName(app *appv1.AppService) string {
	if createsServiceAccount(app) {
		return cmp.Or(podOf(app).ServiceAccountName, app.Name)
	}
	return podOf(app).ServiceAccountName
}
