package upgrade

import (
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/kit"
)

// state is what an upgrade must not change in a namespace.
type state struct {
	// UIDs holds the pods, ReplicaSets, Jobs and claims, by kind and name.
	UIDs map[string]types.UID
	// Templates holds each workload's pod template, which matters even while it has no pods.
	Templates map[string]corev1.PodTemplateSpec
	CronJobs  map[string]timing
	Services  map[string]exposure
	Routes    []gatewayv1.HTTPRouteSpec
	// Files holds the data of the ConfigMaps that the pods mount.
	Files map[string]map[string]string
	Apps  map[string]progress
}

// timing is when a CronJob runs.
type timing struct {
	Schedule string
	Suspend  *bool
}

// exposure is where a Service leads.
type exposure struct {
	Selector map[string]string
	Ports    []corev1.ServicePort
}

// progress names single fields of an app's status and of its release record, since both may gain others.
type progress struct {
	Reason, CurrentImage        string
	Class                       *appv1.ClassPin
	Revision, GoodRevision, Job string
	Stage                       appv1.ReleaseStage
	Step                        int32
	StepBegan                   time.Time
}

func observe(s *kit.Space) state {
	s.T.Helper()
	found := state{
		UIDs: map[string]types.UID{}, Templates: map[string]corev1.PodTemplateSpec{}, CronJobs: map[string]timing{},
		Services: map[string]exposure{}, Files: map[string]map[string]string{}, Apps: map[string]progress{},
	}
	for _, pod := range s.Pods() {
		found.UIDs["Pod "+pod.Name] = pod.UID
		for _, volume := range pod.Spec.Volumes {
			if source := volume.ConfigMap; source != nil {
				found.Files[source.Name] = kit.Get[*corev1.ConfigMap](s, source.Name).Data
			}
		}
	}
	for _, replicaSet := range s.ReplicaSets() {
		found.UIDs["ReplicaSet "+replicaSet.Name] = replicaSet.UID
	}
	for _, job := range kit.List(s, &batchv1.JobList{}).Items {
		found.UIDs["Job "+job.Name] = job.UID
	}
	for _, claim := range kit.List(s, &corev1.PersistentVolumeClaimList{}).Items {
		found.UIDs["PersistentVolumeClaim "+claim.Name] = claim.UID
	}
	for _, deployment := range kit.List(s, &appsv1.DeploymentList{}).Items {
		found.Templates["Deployment "+deployment.Name] = deployment.Spec.Template
	}
	for _, statefulSet := range kit.List(s, &appsv1.StatefulSetList{}).Items {
		found.Templates["StatefulSet "+statefulSet.Name] = statefulSet.Spec.Template
	}
	for _, cronJob := range kit.List(s, &batchv1.CronJobList{}).Items {
		template, when := cronJob.Spec.JobTemplate.Spec.Template, timing{cronJob.Spec.Schedule, cronJob.Spec.Suspend}
		// A task's next Job may have other guards, but runs the same containers.
		if task := template.Labels[appv1.LabelTask]; task != "" {
			delete(template.Labels, appv1.LabelVeleroExclude)
			if template.Spec = (corev1.PodSpec{Containers: template.Spec.Containers, Volumes: template.Spec.Volumes}); task == appv1.TaskRestore {
				when.Schedule = "never"
			}
		}
		found.Templates["CronJob "+cronJob.Name], found.CronJobs[cronJob.Name] = template, when
	}
	for _, service := range kit.List(s, &corev1.ServiceList{}).Items {
		if service.Name == app+"-canary" {
			// It gains a node port if the main Service has one.
			service.Spec.Ports[0].NodePort = 0
		}
		found.Services[service.Name] = exposure{service.Spec.Selector, service.Spec.Ports}
	}
	for _, route := range kit.List(s, &gatewayv1.HTTPRouteList{}).Items {
		found.Routes = append(found.Routes, route.Spec)
	}
	for _, current := range kit.List(s, &appv1.AppServiceList{}).Items {
		found.Apps[current.Name] = progressOf(s, &current)
	}
	s.Expect(found.Apps).To(HaveKey(app))
	return found
}

const stableService = app + "-stable"

// withoutStableService returns a state in which the main Service has taken the place of the stable track's own, with the same pods and weight.
func withoutStableService(before state) state {
	stable, found := before.Services[stableService]
	if !found {
		return before
	}
	if delete(before.Services, stableService); before.Apps[app].Stage == appv1.StageCanary {
		before.Services[app] = exposure{stable.Selector, before.Services[app].Ports}
	}
	backends := before.Routes[0].Rules[0].BackendRefs
	if backends[0].Name = app; len(backends) == 1 {
		backends[0].Weight = new(int32(1))
	}
	return before
}

func progressOf(s *kit.Space, current *appv1.AppService) progress {
	s.T.Helper()
	found := progress{Reason: kit.Condition(current, appv1.ConditionReady).Reason, CurrentImage: current.Status.CurrentImage, Class: current.Status.Class}
	if release := current.Status.Release; release != nil {
		found.Revision, found.GoodRevision, found.Job = release.Revision, release.GoodRevision, release.Job
		began, err := stepBegan(kit.Get[*corev1.ConfigMap](s, current.Name+"-release").Data["record.json"])
		s.Expect(err).NotTo(HaveOccurred())
		found.Stage, found.Step, found.StepBegan = release.Stage, release.Step, began
	}
	if found.Stage == appv1.StageCanary {
		s.Expect(found.StepBegan).NotTo(BeZero(), "the record does not say when the step began")
	}
	return found
}

// stepBegan reads a record as clusters store it, and not through the operator's own type.
func stepBegan(stored string) (time.Time, error) {
	var early struct {
		Version   int       `json:"version"`
		StepBegan time.Time `json:"stepBegan"`
	}
	if err := json.Unmarshal([]byte(stored), &early); err != nil || early.Version < 3 {
		return early.StepBegan, err
	}
	var record struct {
		Step struct {
			Began time.Time `json:"began"`
		} `json:"step"`
	}
	err := json.Unmarshal([]byte(stored), &record)
	return record.Step.Began, err
}

func TestAStepsBeginningIsReadFromEveryVersionOfTheRecord(t *testing.T) {
	for _, stored := range []string{
		`{"version": 1, "step": 2, "stepBegan": "2026-01-02T03:04:05Z"}`,
		`{"version": 2, "step": 2, "stepBegan": "2026-01-02T03:04:05Z"}`,
		`{"version": 3, "step": {"index": 2, "began": "2026-01-02T03:04:05Z"}}`,
	} {
		NewWithT(t).Expect(stepBegan(stored)).To(BeTemporally("==", time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)), stored)
	}
}
