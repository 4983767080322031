package model

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/outbox"
)

// World is a namespace and an operator, simulated or real. While time passes in it,
// it shows its states to the Run's checks.
type World interface {
	Timing() Timing
	Snapshot() Snapshot

	Apply(spec appv1.AppServiceSpec)
	Annotate(key, value string)
	SetSecret(value string)
	// SetQuota has a quota refuse every new object of a kind, or none if kind is empty.
	SetQuota(kind string)
	Delete(child object.Ref)
	Evict(pod string)
	// RestartOperator kills the operator. A World that can does so after that many more writes.
	RestartOperator(afterWrites int)

	// Step lets the operator and Kubernetes act a few times. A World that cannot stop them settles.
	Step(times int)
	// Settle returns once nothing more happens before a hold or a deadline ends.
	Settle()
	// Wait lets a hold and a progress deadline end, and settles.
	Wait()
}

// ClassWorld is a World that can give the app a class.
type ClassWorld interface {
	ApplyClass(defaults *appv1.ClassDefaults)
}

// NodeWorld is a World that shows every pod, and whose nodes can fail.
type NodeWorld interface {
	// Restore makes a Job from the restore's CronJob, with an image.
	Restore(image string)
	// ScaleUp gives the main Deployment pods, as an autoscaler would.
	ScaleUp()
	// SetOutage takes all the nodes away, or brings them back.
	SetOutage(out bool)
}

// Snapshot is the state of a World.
type Snapshot struct {
	App      *appv1.AppService
	Children object.Set
	// Pods are those of the app's workloads that are not being deleted, oldest first. Hooks' are left out.
	Pods []*corev1.Pod
	// OtherPods are those of Jobs and those that are being deleted, and Restores the Jobs of those. Only a NodeWorld has them.
	OtherPods []*corev1.Pod
	Restores  []*batchv1.Job
	// Told are the messages that the app's destination has had.
	Told []outbox.Message
}

// QuotaResources names, for each kind that a quota may refuse, its resource in a ResourceQuota.
var QuotaResources = map[string]corev1.ResourceName{
	"ConfigMap":             corev1.ResourceConfigMaps,
	"PersistentVolumeClaim": corev1.ResourcePersistentVolumeClaims,
	"Service":               corev1.ResourceServices,
	"Deployment":            "count/deployments.apps",
	"Job":                   "count/jobs.batch",
}

var recordRef = object.Ref{Kind: "ConfigMap", Name: AppName + "-release"}
