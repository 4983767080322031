package render

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	batchv1ac "k8s.io/client-go/applyconfigurations/batch/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/traffic"
)

// preDeleteTTL keeps a preDelete Job for someone to read. No app is left to prune it.
const preDeleteTTL = time.Hour

func hasTasks(app resolve.App) bool {
	return ptr.Deref(app.Spec.Hooks, appv1.Hooks{}) != appv1.Hooks{} || app.Spec.Backup != nil && *app.Spec.Backup != appv1.Backup{}
}

func hookJobs(in input) []object.Config {
	hook := in.Plan.Job
	if hook == nil {
		return nil
	}
	of := in.App.HooksOf(hook.Task)[hook.Index]
	if hook.Task == appv1.TaskVerify {
		of.Task = in.verifyTask(hook.Service)
	}
	return []object.Config{ofProcess(of.Process, in.hookJob(hook.Job, of.Process, hook.Task, of.Task))}
}

// verifyTask returns the verify hook with the address of the pods to test, before its own env so that this can refer to it.
func (in input) verifyTask(service string) *appv1.Task {
	task := *in.App.Spec.Verify()
	if service != "" {
		host, port := service+"."+in.App.Namespace+".svc", strconv.Itoa(int(in.mainPorts()[0].Port))
		task.Env = slices.Concat([]corev1.EnvVar{
			{Name: "VERIFY_HOST", Value: host}, {Name: "VERIFY_PORT", Value: port}, {Name: "VERIFY_URL", Value: "http://" + net.JoinHostPort(host, port)},
		}, task.Env)
	}
	return &task
}

// Hooks returns the Job of each of a release's hooks, in order, named as if the release had no name.
func Hooks(app resolve.App, routing traffic.Routing) (jobs []object.Config) {
	for _, task := range []string{appv1.TaskPreDeploy, appv1.TaskVerify, appv1.TaskPostDeploy} {
		for i, hook := range app.HooksOf(task) {
			job := &release.Hook{Job: app.JobName(hook.Name), Task: task, Index: i}
			if main, exists := app.Main().MainService(); exists && len(main.Ports) > 0 {
				job.Service = main.Name
			}
			jobs = append(jobs, input{App: app, Plan: release.Plan{Job: job}, Routing: routing}.render(hookJobs)...)
		}
	}
	return jobs
}

// PreDeleteJob returns the preDelete hook's Job. It has no owner, or a foreground
// deletion of the app would delete it at once.
func PreDeleteJob(app resolve.App, kept preserved.Values, name string) object.Config {
	job := input{App: app, Kept: kept}.hookJob(name, app.Main(), appv1.TaskPreDelete, app.Spec.PreDelete())
	job.Spec.WithTTLSecondsAfterFinished(int32(preDeleteTTL.Seconds()))
	mark(app, job)
	job.OwnerReferences = nil
	return job
}

func (in input) hookJob(name string, p resolve.Process, purpose string, task *appv1.Task) *batchv1ac.JobApplyConfiguration {
	spec := in.taskSpec(p, revision.PodSpec(p), purpose, task, appv1.HookTimeout)
	if p.TiedToNode {
		// Preferred, as there may be no pod to join, and a Job cannot be changed when one comes.
		podAffinity(spec.Template.Spec).WithPreferredDuringSchedulingIgnoredDuringExecution(
			corev1ac.WeightedPodAffinityTerm().WithWeight(100).WithPodAffinityTerm(in.besideTheApp()))
	}
	if live := in.Kept.Jobs[name]; live != nil {
		immutable := object.Convert[batchv1ac.JobSpecApplyConfiguration](live)
		spec.Template, spec.PodFailurePolicy = immutable.Template, immutable.PodFailurePolicy
	}
	return batchv1ac.Job(name, in.App.Namespace).WithLabels(map[string]string{appv1.LabelTask: purpose, appv1.LabelVeleroExclude: "true"}).WithSpec(spec)
}

// taskSpec returns the Job of a hook, a backup or a restore. No one need be watching those, so
// they outlast a disruption, and leave their log when they run out of time.
func (in input) taskSpec(p resolve.Process, pod *corev1ac.PodSpecApplyConfiguration, purpose string, task *appv1.Task, timeout time.Duration) *batchv1ac.JobSpecApplyConfiguration {
	spec := in.jobSpec(p, pod, purpose, task)
	limitTime(spec, task.Timeout(timeout))
	ignoreDisruptions(spec)
	return spec
}

// jobSpec returns a Job that runs a task in the pod of a process.
func (in input) jobSpec(p resolve.Process, pod *corev1ac.PodSpecApplyConfiguration, purpose string, task *appv1.Task) *batchv1ac.JobSpecApplyConfiguration {
	pod.WithRestartPolicy(corev1.RestartPolicyNever)
	main := max(0, slices.IndexFunc(pod.Containers, func(c corev1ac.ContainerApplyConfiguration) bool { return *c.Name == p.ContainerName }))
	overrideWith(&pod.Containers[main], task)
	var sidecars []corev1ac.ContainerApplyConfiguration
	if p.Entry.Hook == nil {
		// An ordinary sidecar would keep the Job from ever ending.
		sidecars = slices.Concat(pod.Containers[:main], pod.Containers[main+1:])
		pod.Containers = pod.Containers[main : main+1]
		in.mountFirstPodsClaims(pod)
	} else {
		// The process has lost those already, and any that it has are its own.
		sidecars = slices.DeleteFunc(revision.PodSpec(in.main()).Containers, func(c corev1ac.ContainerApplyConfiguration) bool { return hasContainer(pod.Containers, *c.Name) })
	}
	omitVolumes(pod, slices.Concat(task.OmittedVolumes(), in.unmountedExclusiveClaims(pod)))
	pod.ReadinessGates, pod.Hostname, pod.HostnameOverride, pod.Subdomain, pod.SchedulingGroup = nil, nil, nil, nil, nil
	in.allowBesideTheApp(pod)
	forgetSidecars(pod, sidecars)
	own := ptr.Deref(task.Pod, appv1.TaskPod{})
	podLabels := in.taskLabels(purpose, object.Merge(p.Pod.Labels, own.Labels))
	if p.Entry.Hook != nil {
		podLabels[appv1.LabelProcess] = p.Name
	}
	in.inlineDroppedLabels(pod, podLabels)
	in.allowWithoutTheApp(pod)

	return batchv1ac.JobSpec().
		// Otherwise a pod that is being evicted would run beside its replacement.
		WithPodReplacementPolicy(batchv1.Failed).
		WithBackoffLimit(ptr.Deref(task.BackoffLimit, 0)).
		WithTemplate(corev1ac.PodTemplateSpec().
			WithLabels(podLabels).
			WithAnnotations(taskAnnotations(p.Pod.Annotations, sidecars)).
			WithAnnotations(own.Annotations).
			WithSpec(pod))
}

func overrideWith(main *corev1ac.ContainerApplyConfiguration, task *appv1.Task) {
	main.Ports, main.Lifecycle, main.RestartPolicy, main.RestartPolicyRules, main.ResizePolicy = nil, nil, nil, nil, nil
	main.ReadinessProbe, main.LivenessProbe, main.StartupProbe = nil, nil, nil
	if task.Image != "" {
		main.WithImage(task.Image)
	}
	if len(task.Command) > 0 {
		main.Command, main.Args = task.Command, nil
	}
	if len(task.Args) > 0 {
		main.Args = task.Args
	}
	if task.Resources != nil {
		main.Resources = object.Convert[corev1ac.ResourceRequirementsApplyConfiguration](task.Resources)
		revision.DropEmptyResources(main)
	}
	for _, env := range task.Env {
		config := object.Convert[corev1ac.EnvVarApplyConfiguration](env)
		if i := slices.IndexFunc(main.Env, func(e corev1ac.EnvVarApplyConfiguration) bool { return *e.Name == env.Name }); i >= 0 {
			main.Env[i] = *config
		} else {
			main.WithEnv(config)
		}
	}
}

// taskLabels are the pods' labels without any that the app selects by, so that
// a task gets no traffic and counts for no budget.
func (in input) taskLabels(purpose string, all map[string]string) map[string]string {
	return object.Merge(object.WithoutKeys(all, in.Kept.SelectingKeys(in.main())), map[string]string{
		appv1.LabelName: in.App.Name, appv1.LabelTrack: appv1.TrackTask, appv1.LabelTask: purpose, appv1.LabelVeleroExclude: "true",
	})
}

// allowBesideTheApp drops the rules that keep the app's pods apart. With one on
// every node, they would leave a task nowhere to run.
func (in input) allowBesideTheApp(pod *corev1ac.PodSpecApplyConfiguration) {
	for _, container := range pod.InitContainers {
		for i := range container.Ports {
			container.Ports[i].HostPort, container.Ports[i].HostIP = nil, nil
		}
	}
	if pod.Affinity != nil && pod.Affinity.PodAntiAffinity != nil {
		required := &pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		*required = slices.DeleteFunc(*required, in.selectsTheApp)
	}
}

// allowWithoutTheApp turns the rules that keep the app's pods together into preferences. The
// scheduler waives such a rule for the first pod that it selects, but it does not select a task.
func (in input) allowWithoutTheApp(pod *corev1ac.PodSpecApplyConfiguration) {
	if pod.Affinity == nil || pod.Affinity.PodAffinity == nil {
		return
	}
	affinity := pod.Affinity.PodAffinity
	required := &affinity.RequiredDuringSchedulingIgnoredDuringExecution
	for _, term := range *required {
		if in.selectsTheApp(term) {
			affinity.WithPreferredDuringSchedulingIgnoredDuringExecution(corev1ac.WeightedPodAffinityTerm().WithWeight(100).WithPodAffinityTerm(&term))
		}
	}
	*required = slices.DeleteFunc(*required, in.selectsTheApp)
}

func (in input) selectsTheApp(term corev1ac.PodAffinityTermApplyConfiguration) bool {
	selector, err := metav1.LabelSelectorAsSelector(object.Convert[metav1.LabelSelector](term.LabelSelector))
	return err == nil && selector.Matches(in.servingLabels())
}

func (in input) servingLabels() labels.Set {
	return object.Merge(in.main().Pod.Labels, in.Kept.TrackLabels(in.main(), appv1.TrackStable))
}

func (in input) besideTheApp() *corev1ac.PodAffinityTermApplyConfiguration {
	selector := selecting(in.Kept.PodLabels(in.main()))
	if in.main().StatefulSet != nil {
		selector.WithMatchLabels(map[string]string{appsv1.StatefulSetPodNameLabel: in.App.WorkloadName() + "-0"})
	}
	return corev1ac.PodAffinityTerm().WithTopologyKey(corev1.LabelHostname).WithLabelSelector(selector)
}

// podAffinity makes room for a task to join the app's pods, which spreading would forbid.
func podAffinity(pod *corev1ac.PodSpecApplyConfiguration) *corev1ac.PodAffinityApplyConfiguration {
	pod.TopologySpreadConstraints = nil
	pod.Affinity = cmp.Or(pod.Affinity, corev1ac.Affinity())
	pod.Affinity.PodAffinity = cmp.Or(pod.Affinity.PodAffinity, corev1ac.PodAffinity())
	return pod.Affinity.PodAffinity
}

// TaskRun is the task label of a command that a person runs once.
const TaskRun = "run"

// RunTimeout bounds such a command, in case nothing lives to delete its Job.
const RunTimeout = time.Hour

// OneOff returns the spec of a Job that runs a command in a pod of a process, with the template that its
// workload has, whatever the spec asks for. appServes says whether the main process has an available pod.
// The pod lacks the omitted volumes. Such a command may not be safe to repeat, so a disruption ends it.
func OneOff(app resolve.App, kept preserved.Values, p resolve.Process, template *corev1.PodTemplateSpec, appServes bool, command []string, omitted ...string) *batchv1ac.JobSpecApplyConfiguration {
	p.Pod.Labels, p.Pod.Annotations = template.Labels, maps.Clone(template.Annotations)
	delete(p.Pod.Annotations, appv1.AnnotationConfigHash)
	// A task is made from the main process, so p stands in for that.
	alone := input{App: resolve.App{AppService: new(*app.AppService), Processes: resolve.Processes{p}}, Kept: kept}
	alone.App.Spec.Storage = p.Storage
	pod := object.Convert[corev1ac.PodSpecApplyConfiguration](template.Spec)
	spec := alone.jobSpec(p, pod, TaskRun, &appv1.Task{Command: command, Omit: &appv1.TaskOmit{Volumes: omitted}}).
		WithActiveDeadlineSeconds(int64(RunTimeout.Seconds()))
	if p.TiedToNode && appServes {
		podAffinity(pod).WithRequiredDuringSchedulingIgnoredDuringExecution(input{App: app, Kept: kept}.besideTheApp())
	}
	return spec
}
