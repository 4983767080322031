package kit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
)

// ArgoCD runs the scripts of deploy/argocd in Argo CD's interpreter, with only the
// libraries that Argo CD gives them. It is for one goroutine.
type ArgoCD struct {
	state                          *lua.LState
	health, classHealth, discovery *lua.LFunction
	actions                        map[string]*lua.LFunction
}

// NewArgoCD compiles the scripts.
func NewArgoCD() (*ArgoCD, error) {
	manifest, err := os.ReadFile(filepath.Join(cluster.Root(), "deploy/argocd/argocd-cm.yaml"))
	if err != nil {
		return nil, err
	}
	var config corev1.ConfigMap
	if err := yaml.UnmarshalStrict(manifest, &config); err != nil {
		return nil, err
	}
	var actions struct {
		Discovery   string `json:"discovery.lua"`
		Definitions []struct {
			Name   string `json:"name"`
			Script string `json:"action.lua"`
		} `json:"definitions"`
	}
	const kind = "app.nebula.io_AppService"
	if err := yaml.UnmarshalStrict([]byte(config.Data["resource.customizations.actions."+kind]), &actions); err != nil {
		return nil, err
	}
	a := &ArgoCD{state: newSandbox(), actions: map[string]*lua.LFunction{}}
	if a.health, err = a.state.Load(strings.NewReader(config.Data["resource.customizations.health."+kind]), "health"); err != nil {
		return nil, err
	}
	if a.classHealth, err = a.state.Load(strings.NewReader(config.Data["resource.customizations.health."+kind+"Class"]), "health"); err != nil {
		return nil, err
	}
	if a.discovery, err = a.state.Load(strings.NewReader(actions.Discovery), "discovery"); err != nil {
		return nil, err
	}
	for _, action := range actions.Definitions {
		if a.actions[action.Name], err = a.state.Load(strings.NewReader(action.Script), action.Name); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// Close frees the interpreter.
func (a *ArgoCD) Close() { a.state.Close() }

func newSandbox() *lua.LState {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	for _, open := range []lua.LGFunction{lua.OpenPackage, lua.OpenBase, lua.OpenTable} {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	// Of os, Argo CD offers two functions, and only to a script that requires it.
	state.PreloadModule(lua.OsLibName, func(state *lua.LState) int {
		full, offered := lua.NewState(), state.NewTable()
		defer full.Close()
		for _, name := range []string{"date", "time"} {
			offered.RawSetString(name, full.GetField(full.GetGlobal(lua.OsLibName), name))
		}
		state.Push(offered)
		return 1
	})
	return state
}

// Health returns the health that Argo CD shows for an app or a class, and its message.
func (a *ArgoCD) Health(object runtime.Object) (health, message string, err error) {
	script := a.health
	if _, isClass := object.(*appv1.AppServiceClass); isClass {
		script = a.classHealth
	}
	result, err := a.run(script, object)
	if err != nil {
		return "", "", err
	}
	return lua.LVAsString(result.RawGetString("status")), lua.LVAsString(result.RawGetString("message")), nil
}

// Actions returns the actions in an app's menu, and whether each is enabled.
func (a *ArgoCD) Actions(app *appv1.AppService) (map[string]bool, error) {
	result, err := a.run(a.discovery, app)
	if err != nil {
		return nil, err
	}
	enabled := map[string]bool{}
	result.ForEach(func(name, action lua.LValue) {
		enabled[name.String()] = a.state.GetField(action, "disabled") != lua.LTrue
	})
	return enabled, nil
}

// Act runs an action, and returns the annotations that it leaves the app with.
func (a *ArgoCD) Act(action string, app *appv1.AppService) (map[string]string, error) {
	result, err := a.run(a.actions[action], app)
	if err != nil {
		return nil, err
	}
	annotations := map[string]string{}
	if table, ok := a.state.GetField(result.RawGetString("metadata"), "annotations").(*lua.LTable); ok {
		table.ForEach(func(key, value lua.LValue) { annotations[key.String()] = value.String() })
	}
	return annotations, nil
}

func (a *ArgoCD) run(script *lua.LFunction, object runtime.Object) (*lua.LTable, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	a.state.SetGlobal("obj", a.toLua(fields))
	if err := a.state.CallByParam(lua.P{Fn: script, NRet: 1, Protect: true}); err != nil {
		return nil, err
	}
	defer a.state.Pop(1)
	result, ok := a.state.Get(-1).(*lua.LTable)
	if !ok {
		return nil, fmt.Errorf("the script returned %s, not a table", a.state.Get(-1))
	}
	return result, nil
}

func (a *ArgoCD) toLua(value any) lua.LValue {
	switch value := value.(type) {
	case map[string]any:
		table := a.state.CreateTable(0, len(value))
		for key, field := range value {
			table.RawSetString(key, a.toLua(field))
		}
		return table
	case []any:
		table := a.state.CreateTable(len(value), 0)
		for _, item := range value {
			table.Append(a.toLua(item))
		}
		return table
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case float64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	}
	return lua.LNil
}

// healthKey tells statuses apart by all but their counts, times and messages.
type healthKey struct {
	observed, deleted bool
	phase             appv1.Phase
	conditions        string
}

func healthKeyOf(app *appv1.AppService) healthKey {
	key := healthKey{observed: app.Status.ObservedGeneration == app.Generation, deleted: app.DeletionTimestamp != nil, phase: app.Status.Phase}
	for _, c := range app.Status.Conditions {
		key.conditions += fmt.Sprintln(c.Type, c.Status, c.Reason)
	}
	return key
}

// healthFault says how the health script misjudges an app, or returns "".
func (a *ArgoCD) healthFault(app *appv1.AppService) string {
	health, message, err := a.Health(app)
	if err != nil {
		return "Argo CD's health script fails: " + err.Error()
	}
	want, reason := "Progressing", Condition(app, appv1.ConditionReady).Reason
	switch {
	case app.Status.ObservedGeneration != app.Generation || app.DeletionTimestamp != nil:
	case Is(app, appv1.ConditionReady):
		want = "Healthy"
	case Is(app, appv1.ConditionStalled) || app.Status.Phase == appv1.PhaseDegraded:
		want = "Degraded"
	case reason == appv1.ReasonRestoring:
	case reason == appv1.ReasonAwaitingPromotion, reason == appv1.ReasonFrozen:
		want = "Suspended"
	case reason == appv1.ReasonPaused && Condition(app, appv1.ConditionAvailable).Reason == appv1.ReasonDeploymentUnavailable:
		want = "Degraded"
	case !Is(app, appv1.ConditionReconciling):
		want = "Healthy"
	}
	if health != want || message == "" {
		return fmt.Sprintf("Argo CD says %s (%q), not %s", health, message, want)
	}
	return ""
}
