package hold

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

type apps = map[types.NamespacedName]*appv1.AppService

// HasRun reports whether an app with dependsOn has been allowed pods. The app's
// annotation remembers that through the loss of its workloads.
func HasRun(app resolve.App, children object.Set) bool {
	return len(app.Spec.DependsOn) > 0 &&
		(app.Annotations[appv1.AnnotationStarted] == string(app.UID) || workload.Of(children[app.Main().Workload]).HasStarted())
}

// ofDependencies says what an app's first start waits for.
func ofDependencies(app *appv1.AppService, others apps) Hold {
	if cycle := findCycle([]string{app.Name}, app, others, map[string]bool{}); cycle != nil {
		return Hold{Level: NoAdvance, Stalled: true, Reason: appv1.ReasonDependencyCycle,
			Message: "These apps wait for each other: " + strings.Join(cycle, " -> ") + "; remove one dependsOn"}
	}
	var awaited []string
	for _, key := range resolve.Dependencies(app) {
		if others[key] == nil {
			awaited = append(awaited, key.Name+" (does not exist)")
		} else if !resolve.IsAvailable(others[key]) {
			awaited = append(awaited, key.Name)
		}
	}
	if len(awaited) == 0 {
		return Hold{}
	}
	return Hold{Level: NoAdvance, Reason: appv1.ReasonWaitingForDependency, Message: "Waiting for these AppServices to be Available: " + strings.Join(awaited, ", ")}
}

// findCycle returns a way from path's last app back to its first, through apps that are still waiting.
func findCycle(path []string, app *appv1.AppService, others apps, seen map[string]bool) []string {
	for _, key := range resolve.Dependencies(app) {
		longer := append(slices.Clip(path), key.Name)
		if key.Name == path[0] {
			return longer
		}
		if others[key] == nil || resolve.IsAvailable(others[key]) || seen[key.Name] {
			continue
		}
		seen[key.Name] = true
		if cycle := findCycle(longer, others[key], others, seen); cycle != nil {
			return cycle
		}
	}
	return nil
}
