// Package model tests the release engine with random sequences of what people and
// clusters do, and checks invariants on the way. It holds the actions and the
// invariants. Its own test runs them on a simulated cluster, and tests/faults on a real one.
//
// Half of the actions come before the last one has settled. Every third sequence ends with a corrected
// spec, which must get Ready.
//
// tests/faults plays five sequences, or 25 in `make faults`. There each action settles before the next, the
// AfterPass invariants are checked only at rest, and no app has a check, a worker, a class or a postDeploy hook.
package model

import (
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

const (
	// AppName names the one app of a sequence.
	AppName = "web"
	// SecretName names the Secret in its envFrom.
	SecretName = "token"

	// codeVariable is in the env of every pod and hook, which so tell what they run
	// without the engine's own names for revisions.
	codeVariable = "CODE"
	// zoneVariable is in the env that the class gives.
	zoneVariable = "ZONE"
	className    = "platform"
	workerName   = "worker"
)

// Gates are the settings that stay the same throughout a sequence.
type Gates struct {
	Hook, Canary, AutoRollback bool
	Route, Recreate            bool
	BlueGreen                  bool
	// OnConfigChange says whether an edit of the Secret is a release.
	OnConfigChange appv1.ConfigChangePolicy
	// With Restore, people restore the data and scale the Deployment. With Idle they scale the app to zero, and with Outage its nodes fail.
	Restore, Idle, Outage bool
	// Check gives the canary a check.
	Verify, PostDeploy, Check bool
	// Worker gives the app a second process, and Class a class. With Rollback, people use that command.
	Worker, Class, Rollback bool
	// Preview gives the canary a first step of weight 0 and, with a Route, a header. With WorkerCanary the worker has a canary too.
	Preview, WorkerCanary bool
	// Compare has the check go by the stable pods' value, and tolerate a failure.
	Compare bool
	// With Freeze, people freeze the app and promote in full. Notify gives it a destination.
	Freeze, Notify bool
}

// Recorded reports whether the app has a release record.
func (g Gates) Recorded() bool {
	return g.Hook || g.Verify || g.PostDeploy || g.Canary || g.BlueGreen || g.AutoRollback || g.Notify
}

// judges reports whether anything can tell that an image misbehaves.
func (g Gates) judges() bool { return g.Verify || g.PostDeploy || g.Check }

// Code is what a person can edit that reaches the pod template.
type Code struct {
	// Image runs well, unless it starts with "crash". One that starts with "bad" gets
	// ready, but fails its checks and the hooks that come after it has started.
	Image    string
	Port     int32
	PortName string
	File     string
	Storage  bool
	// SlowWorker makes the worker take long to start, and CrashWorker makes it crash.
	SlowWorker, CrashWorker bool
	// Zone comes from the revision of the class that the app has. With "crash", its pods do.
	Zone string
}

// code returns the text by which pods tell what they run.
func (c Code) code() string { return c.ownCode() + c.Zone }

func (c Code) ownCode() string {
	return fmt.Sprintf("%s port=%s:%d file=%s storage=%t slow=%t broken=%t zone=", c.Image, c.PortName, c.Port, c.File, c.Storage, c.SlowWorker, c.CrashWorker)
}

// Crashes reports whether the pods of an image or of a Code's text fail, as on the simulated nodes.
func Crashes(image string) bool { return strings.HasPrefix(image, "crash") }

func misbehaves(pod *corev1.PodSpec) bool { return strings.HasPrefix(codeOf(pod), "bad") }

// Spec is the app as a person last applied it.
type Spec struct {
	Gates
	Code
	Replicas int32
	Stopped  bool
	// WorkerIdle gives the worker no replicas.
	WorkerIdle, WorkerStopped bool
}

// workers returns how many pods the worker should have.
func (s Spec) workers() int {
	if !s.Worker || s.WorkerIdle || s.WorkerStopped {
		return 0
	}
	return 1
}

// Timing holds the durations in the spec, which a real cluster needs short.
type Timing struct{ Hold, Deadline time.Duration }

// AppServiceSpec returns the spec to apply.
func (s Spec) AppServiceSpec(timing Timing) appv1.AppServiceSpec {
	spec := appv1.AppServiceSpec{Image: s.Image, Replicas: &s.Replicas, Stopped: s.Stopped}
	spec.Ports = []corev1.ContainerPort{{Name: s.PortName, ContainerPort: s.Port, Protocol: corev1.ProtocolTCP}}
	spec.Env = []corev1.EnvVar{{Name: codeVariable, Value: s.ownCode()}}
	spec.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: SecretName}}}}
	spec.Rollout = &appv1.Rollout{AutoRollback: s.AutoRollback, OnConfigChange: s.OnConfigChange, ProgressDeadlineSeconds: new(int32(timing.Deadline.Seconds()))}
	if s.File != "" {
		spec.ConfigFiles = []appv1.ConfigFile{{Path: "/etc/web.conf", Content: s.File}}
	}
	if s.Storage {
		spec.Storage = []appv1.Storage{{
			Name: "data", MountPath: "/data", Size: resource.MustParse("1Gi"), AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany},
		}}
	}
	if s.Hook || s.Verify || s.PostDeploy {
		spec.Hooks = s.hooks()
	}
	if s.Worker {
		spec.Processes = []appv1.Process{s.worker()}
	}
	if s.Class {
		spec.AppServiceClassName = className
	}
	if s.Canary {
		spec.Rollout.Canary = &appv1.Canary{Steps: []appv1.CanaryStep{{Weight: 20}, {Weight: 50, Hold: &metav1.Duration{Duration: timing.Hold}}}}
	}
	if s.Check {
		spec.Rollout.Canary.Checks = []appv1.Check{{Name: "errors", Query: "errors{pod=~$pods}", Max: new(0.5)}}
	}
	if s.Compare {
		spec.Rollout.Canary.Checks = []appv1.Check{{Name: "errors", Metric: "error-rate", MaxIncreasePercent: new(20.0), MinRequests: 10, FailureLimit: 1}}
	}
	if s.Preview {
		if spec.Rollout.Canary.Steps[0].Weight = 0; s.Route {
			spec.Rollout.Canary.Header = &appv1.CanaryHeader{Name: "X-Canary", Value: "always"}
		}
	}
	if s.WorkerCanary {
		spec.Rollout.Canary.Processes = []string{workerName}
	}
	if s.Notify {
		spec.Notify = []string{"team"}
	}
	if s.BlueGreen {
		spec.Rollout.BlueGreen = &appv1.BlueGreen{}
	}
	if s.Route {
		spec.Route = &appv1.Route{ParentRefs: []gatewayv1.ParentReference{{Name: "public"}}}
	}
	if s.Recreate {
		spec.Rollout.Strategy = &appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	}
	if s.Restore {
		spec.Backup = &appv1.Backup{Restore: &appv1.Task{Command: []string{"load"}}}
	}
	return spec
}

func (s Spec) hooks() *appv1.Hooks {
	hooks := &appv1.Hooks{}
	if s.Hook {
		// With autoRollback the hook has an image of its own, so that a crashing app gets past it.
		if hooks.PreDeploy = (&appv1.Task{Command: []string{"migrate"}}); s.AutoRollback {
			hooks.PreDeploy.Image = "migrate:1"
		}
	}
	if s.Verify {
		hooks.Verify = &appv1.Task{Command: []string{"test"}}
	}
	if s.PostDeploy {
		hooks.PostDeploy = &appv1.Task{Command: []string{"announce"}}
	}
	return hooks
}

func (s Spec) worker() appv1.Process {
	worker := appv1.Process{Name: workerName, Command: []string{"work"}, Replicas: new(int32(1)), Stopped: s.WorkerStopped}
	if s.WorkerIdle {
		*worker.Replicas = 0
	}
	if s.SlowWorker {
		worker.Image = "slow:1"
	}
	if s.CrashWorker {
		worker.Image = "crash:9"
	}
	return worker
}

// classDefaults returns the defaults of a class that gives a Zone.
func classDefaults(zone string) *appv1.ClassDefaults {
	return &appv1.ClassDefaults{Env: []corev1.EnvVar{{Name: zoneVariable, Value: zone}}}
}

// codeOf returns the text of the Code that a pod runs.
func codeOf(pod *corev1.PodSpec) string {
	values := map[string]string{}
	for _, variable := range pod.Containers[0].Env {
		values[variable.Name] = variable.Value
	}
	return values[codeVariable] + values[zoneVariable]
}
