package preview

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/traffic"
)

// Running is Render for the revision that the workloads have, whatever the spec asks for. The main process's workload
// must exist. good are the good revision's processes. It also returns the processes, with those that the spec has dropped but that still run.
func Running(app resolve.App, good []appv1.Process, children object.Set, peers map[types.NamespacedName]*appv1.AppService) ([]object.Config, resolve.Processes) {
	snap := snapshot.New(app, children, time.Now())
	plan := release.Released(app, revision.Of(app, snap.Preserved, revision.Config{}))
	serving := app
	serving.Processes = runningProcesses(app, good, children)
	main := snap.Workload(app.Main().Workload)
	stable := &revision.Revision{ID: main.Revision(), Contents: revision.Running(serving, children, main.AppliedTemplate())}
	if app.Spec.Paused {
		// A field that someone has edited meanwhile is no longer the operator's.
		for _, p := range serving.Processes {
			if w := snap.Workload(p.Workload); w != nil {
				stable.Templates[p.Name] = object.Convert[revision.Template](w.Template)
			}
		}
	}
	plan.Processes, plan.Stable = serving.Processes, stable
	prerequisites := slices.DeleteFunc(render.Prerequisites(app, snap.Preserved), func(config object.Config) bool {
		ref := object.RefOf(config)
		return ref.Kind == "ConfigMap" && ref.Name != stable.FilesConfigMap(app)
	})
	routing := traffic.Plan(app, plan, snap, snapshot.Signals{Apps: peers})
	return slices.Concat(prerequisites, render.Companions(app), render.Objects(app, plan, routing, snap.Preserved)), plan.Processes
}

// runningProcesses puts the good revision's processes in place of those of the spec that have no workload.
func runningProcesses(app resolve.App, good []appv1.Process, children object.Set) resolve.Processes {
	all := slices.Clone(app.Processes)
	for _, entry := range good {
		earlier := resolve.Additional(app.AppService, app.Main(), entry)
		switch i := slices.IndexFunc(all, func(p resolve.Process) bool { return p.Name == entry.Name }); {
		case children[earlier.Workload] == nil:
		case i < 0:
			all = append(all, earlier)
		case children[all[i].Workload] == nil:
			all[i] = earlier
		}
	}
	return all
}
