package render

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
)

func preDeleteJob(t *testing.T, spec string, live object.Set) *batchv1.Job {
	t.Helper()
	app := resolve.Resolve(newApp(t, "{image: a, hooks: {preDelete: {command: [bye]}}, "+spec+"}"), nil)
	return object.Convert[batchv1.Job](PreDeleteJob(app, preserved.From(app, live, "", time.Time{}), "bye"))
}

func TestATaskNamesNothingThatItLeavesOut(t *testing.T) {
	const (
		sidecar = "extraContainers: [{name: proxy, image: b, resources: {claims: [{name: gpu}]}}]"
		limit   = "resourceFieldRef: {containerName: proxy, resource: limits.cpu}"
		items   = "downwardAPI: {items: [{path: cpu, " + limit + "}]}"
	)
	for name, test := range map[string]struct{ spec, pod, gone, kept string }{
		"env":               {"env: [{name: CPU, valueFrom: {" + limit + "}}], ", "", "proxy", "containerName: web"},
		"an init's env":     {"", "initContainers: [{name: i, env: [{name: CPU, valueFrom: {" + limit + "}}]}]", "proxy", "containerName: web"},
		"downwardAPI":       {"", "volumes: [{name: v, " + items + "}]", "proxy", "path: cpu"},
		"projected":         {"", "volumes: [{name: v, projected: {sources: [{" + items + "}]}}]", "proxy", "path: cpu"},
		"AppArmor":          {"", "annotations: {container.apparmor.security.beta.kubernetes.io/proxy: unconfined, container.apparmor.security.beta.kubernetes.io/web: unconfined}", "proxy", "io/web"},
		"default container": {"", "annotations: {kubectl.kubernetes.io/default-container: proxy, team: a}", "proxy", "team: a"},
		"an agent's checks": {"", "annotations: {ad.datadoghq.com/proxy.checks: a, example.com/proxy: b}", "proxy.checks", "example.com/proxy"},
		"scraping":          {"", "annotations: {prometheus.io/scrape: 'true', prometheus.io/port: '80'}", "prometheus", ""},
		"readiness gates":   {"", "readinessGates: [{conditionType: lb}]", "conditionType", ""},
		"a device":          {"", "resourceClaims: [{name: gpu, resourceClaimName: a}, {name: nic, resourceClaimName: b}]", "gpu", "nic"},
		"a host port":       {"", "initContainers: [{name: i, restartPolicy: Always, ports: [{containerPort: 81, hostPort: 81}]}]", "hostPort", "containerPort: 81"},
		"the host name":     {"", "hostnameOverride: shop", "hostnameOverride", ""},
		"a selecting label": {`env: [{name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}], `, "", "fieldRef", "value: web"},
		"affinity to itself": {"", "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}}",
			"required", "topologyKey: zone"},
	} {
		t.Run(name, func(t *testing.T) {
			job := preDeleteJob(t, test.spec+"pod: {"+sidecar+", "+test.pod+"}", nil)
			NewWithT(t).Expect(toYAML(t, job.Spec.Template)).To(And(Not(ContainSubstring(test.gone)), ContainSubstring(test.kept)))
		})
	}
}

func TestAJobKeepsTheImmutableFieldsThatItWasCreatedWith(t *testing.T) {
	earlier := preDeleteJob(t, "", nil)
	earlier.Spec.Template.Annotations = map[string]string{"prometheus.io/scrape": "true"}
	NewWithT(t).Expect(preDeleteJob(t, "", object.NewSet(earlier)).Spec).To(Equal(earlier.Spec))

	earlier.Spec.PodFailurePolicy = nil
	NewWithT(t).Expect(preDeleteJob(t, "", object.NewSet(earlier)).Spec).To(Equal(earlier.Spec))
}

// tasksOf returns the Job specs of a hook, a backup and a restore that are all the same task.
func tasksOf(t *testing.T, spec, task string) []batchv1.JobSpec {
	t.Helper()
	in := released(newApp(t, fmt.Sprintf("{image: a, hooks: {preDelete: {%s}}, backup: {save: {%[1]s}, restore: {%[1]s}}, %s}", task, spec)))
	specs := []batchv1.JobSpec{object.Convert[batchv1.Job](PreDeleteJob(in.App, in.Kept, "bye")).Spec}
	for _, config := range backups(in) {
		specs = append(specs, object.Convert[batchv1.CronJob](config).Spec.JobTemplate.Spec)
	}
	return specs
}

func TestADisruptedTaskRunsAgainButAPersonsCommandDoesNot(t *testing.T) {
	g := NewWithT(t)
	for _, spec := range tasksOf(t, "", "command: [a]") {
		g.Expect(toYAML(t, spec.PodFailurePolicy)).To(MatchYAML("rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}]"))
		g.Expect(spec.PodReplacementPolicy).To(HaveValue(Equal(batchv1.Failed)))
	}
	app := resolve.Resolve(newApp(t, "{image: a}"), nil)
	run := OneOff(app, preserved.Values{}, app.Main(), &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "web"}}}}, true, []string{"a"})
	g.Expect(run.PodFailurePolicy).To(BeNil())
	g.Expect(run.Template.Spec.ActiveDeadlineSeconds).To(BeNil(), "--timeout changes only the Job's limit")
}

func TestTheKubeletStopsATaskBeforeItsJobWouldDeleteThePod(t *testing.T) {
	for _, test := range []struct {
		pod, task               string
		podLimit, grace, jobEnd int64
	}{
		{"", "timeoutSeconds: 2", 2, 3, 12},
		{"", "timeoutSeconds: 100", 100, 10, 117},
		{"", "timeoutSeconds: 3600", 3600, 30, 3637},
		{"terminationGracePeriodSeconds: 1", "timeoutSeconds: 600", 600, 1, 608},
		{"terminationGracePeriodSeconds: 3600", "timeoutSeconds: 600", 600, 3600, 667},
		{"", "timeoutSeconds: 600, backoffLimit: 2", 600, 3, 610},
		{"terminationGracePeriodSeconds: 60", "timeoutSeconds: 600, backoffLimit: 2", 600, 60, 610},
	} {
		for _, spec := range tasksOf(t, "pod: {"+test.pod+"}", test.task) {
			pod := spec.Template.Spec
			got := []int64{ptr.Deref(pod.ActiveDeadlineSeconds, 0), ptr.Deref(pod.TerminationGracePeriodSeconds, 30), *spec.ActiveDeadlineSeconds}
			NewWithT(t).Expect(got).To(Equal([]int64{test.podLimit, test.grace, test.jobEnd}), "%s; %s", test.pod, test.task)
		}
	}
}

func TestATaskLeavesOutVolumes(t *testing.T) {
	const (
		omit      = "omit: {volumes: [data]}"
		exclusive = "storage: [{name: data, size: 1, accessModes: [ReadWriteOncePod]"
		mounts    = "{name: c, volumeMounts: [{name: data, mountPath: /data}]}"
	)
	for name, test := range map[string]struct {
		spec, task string
		kept       bool
	}{
		"a claim":                      {"storage: [{name: data, size: 1, mountPath: /data}]", omit, false},
		"a pod's claim":                {"workload: StatefulSet, storage: [{name: data, size: 1, mountPath: /data, perPod: true}]", omit, false},
		"an init container's":          {"pod: {volumes: [{name: data}], initContainers: [" + mounts + "]}", omit, false},
		"a device":                     {"pod: {volumes: [{name: data}]}, volumeDevices: [{name: data, devicePath: /data}]", omit, false},
		"a sidecar's ReadWriteOncePod": {exclusive + "}], pod: {extraContainers: [" + mounts + "]}", "command: [a]", false},
		"never one that it mounts":     {exclusive + ", mountPath: /data}]", "command: [a]", true},
	} {
		t.Run(name, func(t *testing.T) {
			for _, spec := range tasksOf(t, test.spec, test.task) {
				pod := toYAML(t, spec.Template.Spec)
				NewWithT(t).Expect(strings.Contains(pod, "name: data")).To(Equal(test.kept), pod)
			}
		})
	}
}

func TestOnlyABackupWithFixedTimesCanBeTooLate(t *testing.T) {
	for schedule, want := range map[string]*int64{"0 3 * * *": new(int64(300)), "@daily": new(int64(300)), "@every 6h": nil, "@every 5m": nil} {
		save := backups(released(newApp(t, "{image: a, backup: {save: {command: [a]}, schedule: '"+schedule+"'}}")))[0]
		NewWithT(t).Expect(object.Convert[batchv1.CronJob](save).Spec.StartingDeadlineSeconds).To(Equal(want), schedule)
	}
}
