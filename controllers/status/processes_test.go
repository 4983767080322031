package status

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

func computed(o Observation) *appv1.AppServiceStatus {
	return object.Convert[appv1.AppServiceStatus](Compute(o).Status)
}

func waitingPod(t *testing.T, reason string) workload.Group {
	t.Helper()
	return workload.Group{Pods: []*corev1.Pod{parse[corev1.Pod](t, "status: {containerStatuses: [{name: c, state: {waiting: {reason: "+reason+"}}}]}")}}
}

func TestTheWorstFaultWinsAndNamesItsProcess(t *testing.T) {
	g, o := NewWithT(t), observe(t, underWay, "")
	g.Expect(computed(o)).To(And(HaveField("Processes", BeEmpty()), HaveField("ProcessSummary", ""), HaveField("Message", Not(HavePrefix("Process")))))

	o.App.Spec.Processes = []appv1.Process{{Name: "worker"}, {Name: "idle", Stopped: true}, {Name: "fine"}}
	o.App = resolve.Resolve(o.App.AppService, nil)
	add := func(name, fields string) {
		deployment := parse[appsv1.Deployment](t, fields)
		deployment.ObjectMeta = metav1.ObjectMeta{Name: "web-" + name, UID: "uid", Generation: 2}
		o.Children[object.LiveRef(deployment)] = deployment
	}
	add("worker", "spec: {template: {spec: {containers: [{name: proxy}, {name: web, image: 'a:2'}]}}}, status: {"+underWay+"}")
	add("idle", "spec: {replicas: 0}, status: {observedGeneration: 2}")
	add("fine", "status: {readyReplicas: 1, "+done+"2}")
	o.Pods["uid"] = waitingPod(t, "ImagePullBackOff")

	status := computed(o)
	g.Expect(status).To(And(HaveField("Phase", appv1.PhaseDegraded), HaveField("Message", HavePrefix("Process worker: ")), HaveField("ProcessSummary", "1/3 (+1 stopped)")))
	g.Expect(status.Processes).To(HaveExactElements(
		And(HaveField("Name", "main"), HaveField("Reason", appv1.ReasonRollingOut)),
		And(HaveField("Workload", "Deployment/web-worker"), HaveField("Image", "a:2"), HaveField("Reason", appv1.ReasonImagePullBackOff)),
		And(HaveField("Ready", false), HaveField("Reason", appv1.ReasonStopped)),
		Equal(appv1.ProcessStatus{Name: "fine", Workload: "Deployment/web-fine", Ready: true, Replicas: 1, ReadyReplicas: 1})))
}

func TestAFailedRunShowsUntilOneSucceeds(t *testing.T) {
	cronJob := &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "cron"}}
	job := func(name, end string, day int) *batchv1.Job {
		job := parse[batchv1.Job](t, fmt.Sprintf(`status: {completionTime: '2020-01-0%dT00:00:00Z',
			conditions: [{type: %s, status: 'True', lastTransitionTime: '2020-01-0%[1]dT00:00:00Z'}]}`, day, end))
		job.ObjectMeta = metav1.ObjectMeta{Name: name, OwnerReferences: []metav1.OwnerReference{{UID: "cron", Controller: new(true)}}}
		return job
	}
	stuck, others := job("stuck", "Suspended", 5), job("others", "Failed", 5)
	stuck.UID, others.OwnerReferences = "stuck", nil
	for name, test := range map[string]struct {
		jobs []*batchv1.Job
		want string
	}{
		"no run yet":         {nil, ""},
		"the latest failure": {[]*batchv1.Job{job("a", "Failed", 3), job("b", "Failed", 2), job("c", "Complete", 1)}, "a"},
		"a success since":    {[]*batchv1.Job{job("a", "Failed", 1), job("b", "Complete", 2)}, ""},
		"the next one runs":  {[]*batchv1.Job{job("a", "Failed", 1), job("b", "Suspended", 2)}, "a"},
		"one cannot start":   {[]*batchv1.Job{job("a", "Complete", 1), stuck}, "stuck"},
		"another CronJob's":  {[]*batchv1.Job{others}, ""},
	} {
		g, app := NewWithT(t), parse[appv1.AppService](t, "spec: {cronJob: {schedule: '@daily'}}")
		app.Name = "web"
		status := computed(Observation{App: resolve.Resolve(app, nil), Children: object.NewSet(cronJob),
			Dependents: snapshot.Dependents{ScheduledJobs: test.jobs, Pods: workload.Pods{"stuck": waitingPod(t, "ImagePullBackOff")}}})
		g.Expect(status.Phase).To(Equal(appv1.PhaseReady), name)
		g.Expect(status.Processes).To(ConsistOf(And(HaveField("Ready", true), HaveField("FailedJob", test.want))), name)
		g.Expect(len(status.Warnings) > 0).To(Equal(test.want != ""), name)
	}
}
