package resolve

import (
	"slices"
	"strings"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// Hook is one Job of a release: an entry of spec.hooks, or a process that is a hook.
type Hook struct {
	// Name is the process's or, for an entry of spec.hooks, its task label.
	Name string
	// Process has the pod that it runs in, and Task what it changes of that.
	Process Process
	Task    *appv1.Task
}

// HooksOf returns the hooks that have a task label, in the order in which they run.
func (app App) HooksOf(task string) (hooks []Hook) {
	var own *appv1.Task
	var phase appv1.HookPhase
	switch task {
	case appv1.TaskPreDeploy:
		own, phase = app.Spec.PreDeploy(), appv1.HookPreDeploy
	case appv1.TaskVerify:
		own = app.Spec.Verify()
	case appv1.TaskPostDeploy:
		own, phase = app.Spec.PostDeploy(), appv1.HookPostDeploy
	}
	if own != nil {
		hooks = append(hooks, Hook{task, app.Main(), own})
	}
	for _, p := range app.Hooks {
		if hook := p.Entry.Hook; hook.Phase == phase && !p.Entry.Stopped {
			hooks = append(hooks, Hook{p.Name, p, &appv1.Task{TimeoutSeconds: hook.TimeoutSeconds, BackoffLimit: hook.BackoffLimit}})
		}
	}
	return hooks
}

// Hash changes when a hook is edited. Records store it.
func (h Hook) Hash() string {
	if h.Process.IsMain() {
		return object.Hash(h.Task)
	}
	return object.Hash(h.Process.Entry)
}

// MaxHookName leaves room in a Job's name for the app's and the release's.
const MaxHookName = 30

// TakenHookNames are those of the Jobs of spec.hooks.
var TakenHookNames = []string{"deploy", appv1.TaskPreDeploy, appv1.TaskVerify, appv1.TaskPostDeploy, appv1.TaskPreDelete}

func (v *validator) checkHook(p Process) {
	if len(p.Name) > MaxHookName || slices.Contains(TakenHookNames, p.Name) {
		v.refuseIn(p, "name", "also names the hook's Jobs: use at most %d characters, and none of %s", MaxHookName, strings.Join(TakenHookNames, ", "))
	}
	if entry := p.Entry; entry.Image == "" && len(entry.Command)+len(entry.Args) == 0 && (entry.Omit == nil || !entry.Omit.Command) {
		v.refuseIn(p, "hook", "give a command, args or an image: as it is, the hook would run the app itself")
	}
}
