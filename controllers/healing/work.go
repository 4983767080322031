package healing

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/resolve"
)

// isFedByServices reports whether the main process's pods get their work through its Services, so that
// one which has left those is idle. Any other pod fetches its work, or is sent it by way of its node.
func isFedByServices(app *appv1.AppService) bool {
	main := resolve.Resolve(app, nil).Main()
	if ptr.Deref(main.Pod.HostNetwork, false) || slices.ContainsFunc(main.Container.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 }) {
		return false
	}
	// A worker often has a port only to be scraped, as its checks need.
	bringsWork := func(port corev1.ServicePort) bool { return !slices.Contains(strings.Split(port.Name, "-"), "metrics") }
	return slices.ContainsFunc(main.Services, func(service resolve.Service) bool {
		return main.SelectsOwnPods(service) && slices.ContainsFunc(service.Ports, bringsWork)
	})
}
