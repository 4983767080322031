package render

import (
	"strconv"
	"time"

	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
)

// isolatedValue has dots, so that it is no app's name.
const isolatedValue = "isolated.by.appservice"

// Isolation returns the labels that take a pod out of its Services, and out of its
// ReplicaSet, which then replaces it. An apply cannot remove another manager's
// label, but it can take it over with another value.
func Isolation(app resolve.App, kept preserved.Values, pod string, podLabels map[string]string, now time.Time) object.Config {
	labels := map[string]string{
		// The name puts the pod under the app's second network policy.
		appv1.LabelName:       app.Name,
		appv1.LabelTrack:      appv1.TrackIsolated,
		appv1.LabelIsolatedAt: strconv.FormatInt(now.Unix(), 10),
	}
	for _, key := range kept.SelectingKeys(app.Main()) {
		if _, has := podLabels[key]; has && labels[key] == "" {
			labels[key] = isolatedValue
		}
	}
	// Owned, so that it goes with the app; not controlled, as its ReplicaSet has yet to let go.
	return corev1ac.Pod(pod, app.Namespace).WithLabels(labels).WithOwnerReferences(ownerReference(app))
}

// IsolatedPod returns the operator's fields of a pod that is isolated, once its ReplicaSet has
// let go. The app becomes its controller, as `kubectl drain` refuses a pod that has none.
func IsolatedPod(app resolve.App, pod string, podLabels map[string]string) object.Config {
	labels := map[string]string{}
	for key, value := range podLabels {
		if value == isolatedValue || key == appv1.LabelName || key == appv1.LabelTrack || key == appv1.LabelIsolatedAt {
			labels[key] = value
		}
	}
	return corev1ac.Pod(pod, app.Namespace).WithLabels(labels).WithOwnerReferences(ownerReference(app).WithController(true))
}
