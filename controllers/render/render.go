// Package render turns an AppService into the typed apply configurations of its
// children. It is pure: the same input gives the same bytes, with no client.
//
// An apply configuration holds only the fields that we have an opinion on. What
// it leaves out stays with its other owners, or is removed if it was only ours.
package render

import (
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// Input is all that the children depend on.
type Input struct {
	App *appv1.AppService
	// Live are the children that exist. They settle only what cannot be
	// chosen afresh, such as a Deployment's selector.
	Live object.Set
}

// Objects returns every child that the app should have, in the order to apply them.
func Objects(in Input) []object.Config {
	var children []object.Config
	for _, render := range []func(Input) []object.Config{deployments, services} {
		children = append(children, render(in)...)
	}
	for _, child := range children {
		mark(in.App, child)
	}
	return children
}

// mark gives a child the labels and the owner reference that make it the app's.
// The app's own labels are not passed on: Argo CD would take a child that has its
// tracking label for one that is missing from Git, and prune it.
func mark(app *appv1.AppService, child object.Config) {
	metadata := object.Metadata(child)
	metadata.WithLabels(map[string]string{appv1.LabelApp: app.Name, appv1.LabelName: app.Name})
	metadata.WithOwnerReferences(metav1ac.OwnerReference().
		WithAPIVersion(appv1.SchemeGroupVersion.String()).
		WithKind(appv1.Kind).
		WithName(app.Name).
		WithUID(app.UID).
		WithController(true).
		WithBlockOwnerDeletion(true))
}
