package resolve

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestWhatCanNeverWorkIsRefusedAndNothingElse(t *testing.T) {
	const (
		claim     = "storage: [{name: data, size: 1, accessModes: [ReadWriteOncePod]}], "
		exclusive = claim + "volumeMounts: [{name: data, mountPath: /data}], "
		mounts    = "[{name: c, volumeMounts: [{name: data, mountPath: /data}]}]"
		migrates  = "hooks: {preDeploy: {command: [a]}}"
		unnamed   = "service: {ports: [{port: 80, targetPort: 8080}]}, "
	)
	for spec, want := range map[string]string{
		exclusive + migrates:                                                  "spec.hooks.preDeploy.omit.volumes: only one pod can mount the ReadWriteOncePod claim of storage data",
		exclusive + "hooks: {verify: {command: [a]}}":                         "spec.hooks.verify.omit.volumes",
		exclusive + "hooks: {postDeploy: {command: [a]}}":                     "spec.hooks.postDeploy.omit.volumes",
		exclusive + "backup: {save: {command: [a]}}":                          "spec.backup.save.omit.volumes",
		claim + "pod: {initContainers: " + mounts + "}, " + migrates:          "spec.hooks.preDeploy.omit.volumes",
		claim + "pod: {extraContainers: " + mounts + "}, " + migrates:         "",
		exclusive + "hooks: {preDeploy: {omit: {volumes: [data]}}}":           "",
		exclusive + "backup: {restore: {command: [a]}}":                       "",
		exclusive + "hooks: {preDelete: {command: [a]}}":                      "",
		exclusive + "cronJob: {schedule: '@daily'}, " + migrates:              "",
		exclusive + "replicas: 0, " + migrates:                                "",
		exclusive + "autoscaling: {external: true}, " + migrates:              "",
		exclusive + "replicas: 0, autoscaling: {maxReplicas: 1}, " + migrates: "spec.hooks.preDeploy.omit.volumes",
		"backup: {restore: {omit: {volumes: [typo]}}}":                        "spec.backup.restore.omit.volumes: the app has no typo",

		"workload: DaemonSet, disruptionBudget: {maxUnavailable: 1}":                         "spec.disruptionBudget.maxUnavailable: Kubernetes cannot",
		"workload: DaemonSet, disruptionBudget: {minAvailable: 50%}":                         "spec.disruptionBudget.minAvailable: Kubernetes cannot",
		"workload: DaemonSet, disruptionBudget: {minAvailable: 2}":                           "",
		"workload: DaemonSet, processes: [{name: w, disruptionBudget: {maxUnavailable: 1}}]": "",

		unnamed + "monitoring: {path: /m}":             "spec.monitoring: Prometheus cannot find port 8080",
		unnamed + "monitoring: {port: 80}":             "give that entry of spec.service.ports a name",
		unnamed + "monitoring: {port: 8080}":           "spec.monitoring.port: Prometheus cannot find port 8080",
		unnamed + "monitoring: {path: /m}, port: 8080": "",
		unnamed + "monitoring: {alerts: true}":         "",
		unnamed + "monitoring: {port: 15090}":          "", // An injected sidecar may declare it.
		unnamed + "monitoring: {path: /m}, pod: {extraContainers: [{name: c, ports: [{containerPort: 8080}]}]}": "",
		"service: {ports: [{name: web, port: 80}]}, monitoring: {path: /m}":                                     "",
		"service: {ports: [{port: 80}], selector: {of: another}}, monitoring: {path: /m}":                       "",
	} {
		t.Run(spec, func(t *testing.T) {
			if err := Resolve(newApp(t, spec), nil).Invalid; want == "" {
				NewWithT(t).Expect(err).NotTo(HaveOccurred())
			} else {
				NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
			}
		})
	}
}
