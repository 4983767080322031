package previews

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// readEffects says what applying an app would do to its pods. changes are those of its
// children, and digests those of the config that would change with it.
func readEffects(ctx context.Context, s *connection.Session, app resolve.App, changes object.Results, digests map[object.Ref]*revision.Data) ([]string, error) {
	if app.Spec.Paused || app.Spec.Stopped {
		return []string{effectOnPods(changes, nil)}, nil
	}
	var reconfigured []string
	for _, change := range changes {
		w := workload.Of(change.Live)
		for ref := range refsOf(app, w) {
			if digests[ref] != nil && ptr.Deref(app.Spec.RestartOnConfigChange, true) {
				reconfigured = append(reconfigured, w.Process())
			}
		}
	}
	effects := []string{effectOnPods(changes, reconfigured)}
	in, next, err := preview.Next(ctx, s, app, digests)
	if err != nil || next.Record == nil || in.Record != nil && in.Record.Name() == next.Record.Name() {
		return effects, err
	}
	if app.Freeze != nil && !next.Record.SkipGates {
		effects = append(effects, "the release would wait. "+app.Freeze.String())
	}
	if len(next.Plan.Ahead) == 0 {
		return effects, nil
	}
	var gates []string
	for _, stage := range next.Plan.Ahead {
		gates = append(gates, describeGate(app, stage))
	}
	return append(effects, "the release would run "+strings.Join(gates, ", then ")), nil
}

// refsOf returns the config that a workload's pods refer to. w may be nil.
func refsOf(app resolve.App, w *workload.Workload) revision.Refs {
	if w == nil {
		return nil
	}
	return revision.PodRefs(app, &w.Template.Spec)
}

func describeGate(app resolve.App, stage record.Stage) string {
	switch task := stage.Traits().Hook; {
	case task != "":
		return "the " + release.HookNames[task] + " hook"
	case app.Spec.BlueGreen() != nil:
		return "a blue/green switch"
	}
	canary := app.Spec.Trial()
	text := "a canary at " + terminal.ListOf(canary.Steps, func(step appv1.CanaryStep) string { return fmt.Sprintf("%d%%", step.Weight) })
	if canary.Header != nil {
		text += ", which also gets the requests with the header " + canary.Header.Name
	}
	if len(canary.Processes) > 0 {
		text += ", with pods of " + strings.Join(canary.Processes, ", ")
	}
	return text
}

// The effects that a change can have on a process. Each takes the names of the processes.
const (
	restarts = "the pods of %s would restart"
	starts   = "new pods of %s would start"
	stops    = "the pods of %s would stop"
	nextRun  = "the next run of %s would change"
	firstRun = "%s would be scheduled"
	lastRun  = "%s would no longer be scheduled"
)

// effectOnPods names the processes, unless the app has only a long-running main one.
// reconfigured are the processes whose config would change.
func effectOnPods(changes object.Results, reconfigured []string) string {
	affected, named := map[string][]string{}, false
	for _, change := range changes {
		before, after := workload.Of(change.Before), workload.Of(change.Live)
		if w := cmp.Or(after, before); w != nil && change.Err == nil {
			effect := effectOn(before, after, slices.Contains(reconfigured, w.Process()))
			affected[effect] = append(affected[effect], w.Process())
			named = named || w.Process() != resolve.MainProcess || w.Selector == nil
		}
	}
	var effects []string
	switch {
	case !named && affected[restarts] != nil:
		return "the pods would restart"
	case !named && affected[starts] != nil:
		return "new pods would start"
	case affected[restarts] == nil:
		effects = []string{"no pod would restart"}
	}
	for _, effect := range []string{restarts, starts, stops, nextRun, firstRun, lastRun} {
		if named && affected[effect] != nil {
			effects = append(effects, fmt.Sprintf(effect, strings.Join(affected[effect], ", ")))
		}
	}
	return strings.Join(effects, "; ")
}

func effectOn(before, after *workload.Workload, reconfigured bool) string {
	added, removed, changed := starts, stops, restarts
	if cmp.Or(after, before).Selector == nil {
		added, removed, changed = firstRun, lastRun, nextRun
	}
	switch {
	case before == nil:
		return added
	case after == nil:
		return removed
	case reconfigured, !equality.Semantic.DeepEqual(before.Template, after.Template):
		return changed
	}
	return ""
}
