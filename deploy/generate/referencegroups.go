package main

import (
	"errors"
	"fmt"
	"slices"
)

// group is the fields of the spec that serve one task.
type group struct {
	title string
	// intro leads to the task's page of the manual.
	intro  string
	fields []string
}

// specGroups gives each field of the spec its place in the reference.
var specGroups = []group{
	{
		"What most apps need", "[The guide](guide.md#run-a-container) starts with these.",
		[]string{"image", "port", "replicas", "command", "args", "env", "envFrom", "resources", "readinessProbe", "ingress"},
	},
	{
		"Configure", "See [configure it](guide.md#configure-it).",
		[]string{"configFiles", "generatedSecrets", "restartOnConfigChange", "serviceAccount", "childLabels", "childAnnotations", "defaults"},
	},
	{
		"Expose", "See [expose it](guide.md#expose-it) and [limit its traffic](guide.md#limit-its-traffic).",
		[]string{"ports", "service", "extraServices", "extraIngresses", "route", "network"},
	},
	{
		"Scale", "See [scale it](guide.md#scale-it) and [right-sizing](operations.md#right-sizing).",
		[]string{"autoscaling", "disruptionBudget", "verticalAutoscaling"},
	},
	{
		"Run workers and other workloads", "See [processes](processes.md).",
		[]string{"processes", "workload", "cronJob", "statefulSet", "daemonSet"},
	},
	{
		"Release", "See [releases](releases.md) and [notifications](notifications.md).",
		[]string{"rollout", "hooks", "dependsOn", "notify"},
	},
	{
		"Keep data", "See [keep data](guide.md#keep-data) and [backup and restore](operations.md#backup-and-restore).",
		[]string{"storage", "backup"},
	},
	{
		"Operate", "See [operations](operations.md) and [pause, stop or delete it](guide.md#pause-stop-or-delete-it).",
		[]string{"monitoring", "selfHealing", "paused", "stopped", "deletionPolicy"},
	},
	{
		"Use a class", "See [classes](classes.md).",
		[]string{"appServiceClassName", "classOptions", "classParameters"},
	},
	{
		"Adopt a running workload", "See [moving in and out](moving.md).",
		[]string{"adoptionPolicy", "workloadName", "selectorLabels", "containerName", "containerIndex"},
	},
	{
		"Other fields of the pod and the container", "These have [the names that Kubernetes gives them](guide.md#run-a-container).",
		[]string{
			"pod", "livenessProbe", "startupProbe", "lifecycle", "securityContext", "volumeMounts", "volumeDevices", "workingDir",
			"imagePullPolicy", "resizePolicy", "restartPolicy", "restartPolicyRules", "terminationMessagePath",
			"terminationMessagePolicy", "stdin", "stdinOnce", "tty",
		},
	},
}

// splitByGroup returns the rows of each group, in the group's order. Each row must be in exactly one.
func splitByGroup(rows []row, groups []group) ([][]row, error) {
	var faults []error
	split := make([][]row, len(groups))
	placedIn := map[string]string{}
	for i, g := range groups {
		if len(g.fields) == 0 {
			faults = append(faults, fmt.Errorf("the group %q has no fields: remove it from specGroups", g.title))
		}
		for _, field := range g.fields {
			switch at := slices.IndexFunc(rows, func(r row) bool { return r.field == field }); {
			case at < 0:
				faults = append(faults, fmt.Errorf("the group %q names spec.%s, which does not exist: remove it from specGroups", g.title, field))
			case placedIn[field] != "":
				faults = append(faults, fmt.Errorf("spec.%s is in the groups %q and %q: keep one in specGroups", field, placedIn[field], g.title))
			default:
				split[i], placedIn[field] = append(split[i], rows[at]), g.title
			}
		}
	}
	for _, r := range rows {
		if placedIn[r.field] == "" {
			faults = append(faults, fmt.Errorf("spec.%s is in no group: add it to specGroups in deploy/generate/referencegroups.go", r.field))
		}
	}
	return split, errors.Join(faults...)
}
