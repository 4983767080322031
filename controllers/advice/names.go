package advice

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// Names warns, in an app that is merged with its class, of a name that seems meant for something which
// the class does not give. That is no fault, as a class must be able to stop giving it.
func Names(app *appv1.AppService) (warnings []string) {
	if app.Spec.AppServiceClassName == "" {
		return nil
	}
	const fix = "if the class should give it, check its name and the app's classOptions"
	pod := ptr.Deref(app.Spec.Pod, appv1.Pod{})
	containers := slices.Concat(pod.InitContainers, pod.ExtraContainers)
	for _, c := range containers {
		if c.Image == "" && len(c.Command)+len(c.Args) == 0 {
			warnings = append(warnings, fmt.Sprintf("container %s has no image, command or args, and so runs the app a second time; %s", c.Name, fix))
		}
	}
	for _, p := range app.Spec.Processes {
		if p.Image == "" && len(p.Command)+len(p.Args)+len(p.Env) == 0 && !ptr.Deref(p.Omit, appv1.Omit{}).Command {
			warnings = append(warnings, fmt.Sprintf("process %s has no image, command, args or env, and so runs what the main process does; %s", p.Name, fix))
		}
		for _, name := range ptr.Deref(p.Omit, appv1.Omit{}).Containers {
			if app.Spec.CronJob == nil && !slices.ContainsFunc(containers, func(c corev1.Container) bool { return c.Name == name }) {
				warnings = append(warnings, fmt.Sprintf("process %s omits container %s, which the app does not have; %s", p.Name, name, fix))
			}
		}
	}
	return warnings
}
