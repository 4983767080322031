package resolve

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// generatedEnv returns the variables of generatedSecrets. They come first, so that the app's own can refer to them.
func generatedEnv(app *appv1.AppService) (env []corev1.EnvVar) {
	for _, secret := range app.Spec.GeneratedSecrets {
		if secret.Env != "" {
			ref := &corev1.SecretKeySelector{Key: appv1.GeneratedSecretKey}
			ref.Name = app.SecretName(secret)
			env = append(env, corev1.EnvVar{Name: secret.Env, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: ref}})
		}
	}
	return env
}

// ClaimNames returns the names of the claims that the app makes: those of storage, for the first pod, and its companions.
func (app App) ClaimNames() (all []string) {
	for _, storage := range app.Spec.Storage {
		if storage.PerPod {
			all = append(all, app.PodClaimName(storage, 0))
		} else {
			all = append(all, app.ClaimName(storage))
		}
	}
	for _, companion := range app.Companions {
		if *companion.Kind == "PersistentVolumeClaim" {
			all = append(all, *companion.Name)
		}
	}
	return all
}

func (v *validator) checkGeneratedSecrets() {
	taken := object.Names(v.app.Spec.Env, envName)
	for _, secret := range v.app.Spec.GeneratedSecrets {
		if secret.Env != "" && slices.Contains(taken, secret.Env) {
			v.refuse(0, "generatedSecrets["+secret.Name+"].env", "the app has a variable %s already: remove one of the two", secret.Env)
		}
		taken = append(taken, secret.Env)
	}
}
