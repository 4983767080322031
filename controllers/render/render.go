package render

import (
	"strings"

	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/traffic"
)

// input is all that the children depend on. It holds no live object.
type input struct {
	// App has the Plan's processes.
	App     resolve.App
	Plan    release.Plan
	Routing traffic.Routing
	Kept    preserved.Values
}

// renderers are in the order of applying: what pods need, the pods, then what
// selects or exposes them. If someone else has a workload's name, none of the
// last group is applied, so nothing of ours acts on their pods. Optional Deployments
// and Services come last, so that a name conflict on one cannot block the rest.
var renderers = []func(input) []object.Config{
	goodPrerequisites,
	workloads,
	networkPolicies, mainServices, canaryServices, autoscalers, disruptionBudgets, ingresses, routes,
	hookJobs, backups, verticalAutoscalers, serviceMonitors, processMonitors, prometheusRules,
	canaries, extraServices,
}

// Prerequisites returns what the spec's pods need in order to start. These are applied
// first, as a release must know whether they exist.
func Prerequisites(app resolve.App, kept preserved.Values) []object.Config {
	return input{App: app, Kept: kept}.render(serviceAccounts, configMaps, claims)
}

// Objects returns every other child that the app should have, in the order to apply them.
func Objects(app resolve.App, plan release.Plan, routing traffic.Routing, kept preserved.Values) []object.Config {
	if plan.Target == nil {
		return nil
	}
	app.Processes = plan.Processes
	return input{app, plan, routing, kept}.render(renderers...)
}

func (in input) render(renderers ...func(input) []object.Config) []object.Config {
	var children []object.Config
	for _, render := range renderers {
		children = append(children, render(in)...)
	}
	for _, child := range children {
		mark(in.App, child)
	}
	return children
}

func (in input) main() resolve.Process { return in.App.Main() }

// mark gives a child the labels and the owner reference that make it the app's.
// The app's own labels are not passed on: Argo CD would take a child that has its
// tracking label for one that is missing from Git, and prune it.
func mark(app resolve.App, child object.Config) {
	metadata := object.Metadata(child)
	metadata.Labels = object.Merge(map[string]string{appv1.LabelApp: app.Name}, app.Spec.ChildLabels, metadata.Labels,
		map[string]string{appv1.LabelName: app.Name})
	metadata.Annotations = object.Merge(app.Spec.ChildAnnotations, metadata.Annotations)

	// What must outlive the app gets no owner reference. A foreground deletion, which is
	// Argo CD's default, deletes every dependent before any finalizer can step in.
	// A restore's record says what state the data is in, and so stays as the data does. So does its password.
	if ref := object.RefOf(child); app.Spec.DeletionPolicy == appv1.DeletionOrphan || kinds.HoldsData(ref) ||
		ref == app.RestoreRecord() || ref.Kind == "Secret" {
		protectFromArgoCD(metadata.Annotations)
		return
	}
	metadata.WithOwnerReferences(ownerReference(app).WithController(true).WithBlockOwnerDeletion(true))
}

// protectFromArgoCD adds to any options that a child has. Argo CD takes an object that has its
// tracking label and no owner for one that is missing from Git, and would prune it.
func protectFromArgoCD(annotations map[string]string) {
	for key, options := range map[string][]string{
		"argocd.argoproj.io/sync-options":    {"Prune=false", "Delete=false"},
		"argocd.argoproj.io/compare-options": {"IgnoreExtraneous"},
	} {
		for _, option := range options {
			if name, _, _ := strings.Cut(option, "="); !strings.Contains(annotations[key], name) {
				annotations[key] = strings.TrimPrefix(annotations[key]+","+option, ",")
			}
		}
	}
}

func ownerReference(app resolve.App) *metav1ac.OwnerReferenceApplyConfiguration {
	return metav1ac.OwnerReference().
		WithAPIVersion(appv1.SchemeGroupVersion.String()).
		WithKind(appv1.Kind).
		WithName(app.Name).
		WithUID(app.UID)
}

func selecting(labels map[string]string) *metav1ac.LabelSelectorApplyConfiguration {
	return metav1ac.LabelSelector().WithMatchLabels(labels)
}
