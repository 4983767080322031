package render

import (
	"cmp"
	"maps"

	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

func serviceAccounts(in input) []object.Config {
	account := in.App.Spec.ServiceAccount
	if account == nil || !account.Create {
		return nil
	}
	return []object.Config{corev1ac.ServiceAccount(in.main().Pod.ServiceAccountName, in.App.Namespace).WithAnnotations(account.Annotations)}
}

// configMaps holds configFiles in the ConfigMap that the pods mount.
func configMaps(in input) []object.Config {
	if len(in.App.Spec.ConfigFiles) == 0 {
		return nil
	}
	return []object.Config{in.filesConfigMap(resolve.FilesConfigMap(in.App.AppService, in.main().Pod.Volumes), resolve.FilesData(in.App.AppService))}
}

func (in input) filesConfigMap(name string, data map[string]string) object.Config {
	return corev1ac.ConfigMap(name, in.App.Namespace).WithImmutable(true).WithData(data)
}

// goodPrerequisites returns what the good revision's pods need, where the spec has something else by now.
func goodPrerequisites(in input) (configs []object.Config) {
	good, target := cmp.Or(in.Plan.Stable, in.Plan.Good), in.Plan.Target
	if good == nil {
		return nil
	}
	name := good.Main().Spec.ServiceAccountName
	if good.ServiceAccount != nil && name != nil && (target.ServiceAccount == nil || *name != in.main().Pod.ServiceAccountName) {
		configs = append(configs, corev1ac.ServiceAccount(*name, in.App.Namespace).WithAnnotations(good.ServiceAccount.Annotations))
	}
	if len(good.Files) > 0 && !maps.Equal(good.Files, target.Files) && good.FilesConfigMap(in.App) != "" {
		configs = append(configs, in.filesConfigMap(good.FilesConfigMap(in.App), good.Files))
	}
	return configs
}
