package render

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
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

// GeneratedSecret returns a Secret with a new value. It is immutable, so that not even a mistake of ours could replace that.
func GeneratedSecret(app resolve.App, secret appv1.GeneratedSecret, value string) object.Config {
	config := corev1ac.Secret(app.SecretName(secret), app.Namespace).WithType(corev1.SecretTypeOpaque).WithImmutable(true).
		WithData(map[string][]byte{appv1.GeneratedSecretKey: []byte(value)})
	mark(app, config)
	return config
}

// Companions returns those of the app's class. They are applied before a hook runs, as one may produce a Secret that it needs.
func Companions(app resolve.App) (configs []object.Config) {
	for _, companion := range app.Companions {
		config, metadata := object.WithOwnMetadata(companion)
		metadata.Labels = object.Merge(metadata.Labels, map[string]string{appv1.LabelCompanion: "true"})
		mark(app, config)
		configs = append(configs, config)
	}
	return configs
}
