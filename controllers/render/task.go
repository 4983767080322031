package render

import (
	"cmp"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	batchv1ac "k8s.io/client-go/applyconfigurations/batch/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// farewellTTL keeps a preDelete Job for someone to read. No app is left to prune it.
const farewellTTL = time.Hour

func hookJobs(in Input) []object.Config {
	if in.Plan.Hook == "" {
		return nil
	}
	return []object.Config{in.hookJob(in.Plan.Hook, appv1.TaskPreDeploy, in.App.Spec.PreDeploy())}
}

// PreDeleteJob returns the preDelete hook's Job. It has no owner, or a foreground
// deletion of the app would delete it at once.
func PreDeleteJob(in Input, name string) object.Config {
	job := in.hookJob(name, appv1.TaskPreDelete, in.App.Spec.PreDelete())
	job.Spec.WithTTLSecondsAfterFinished(int32(farewellTTL.Seconds()))
	mark(in.App, job)
	job.OwnerReferences = nil
	return job
}

func (in Input) hookJob(name, purpose string, task *appv1.Task) *batchv1ac.JobApplyConfiguration {
	spec := in.taskSpec(podSpec(in.App), purpose, task, appv1.HookTimeout)
	if in.usesSingleNodeClaim() {
		// Preferred, as there may be no pod to join, and a Job cannot be changed when one comes.
		podAffinity(spec.Template.Spec).WithPreferredDuringSchedulingIgnoredDuringExecution(
			corev1ac.WeightedPodAffinityTerm().WithWeight(100).WithPodAffinityTerm(in.besideTheApp()))
	}
	return batchv1ac.Job(name, in.App.Namespace).WithLabels(map[string]string{appv1.LabelTask: purpose}).WithSpec(spec)
}

// taskSpec returns a Job that runs a task in the app's own pod.
func (in Input) taskSpec(pod *corev1ac.PodSpecApplyConfiguration, purpose string, task *appv1.Task, timeout time.Duration) *batchv1ac.JobSpecApplyConfiguration {
	pod.WithRestartPolicy(corev1.RestartPolicyNever)
	// An ordinary sidecar would keep the Job from ever ending.
	pod.Containers = pod.Containers[:1]
	pod.ReadinessGates, pod.Hostname, pod.Subdomain = nil, nil, nil
	in.allowBesideTheApp(pod)
	overrideWith(&pod.Containers[0], task)

	return batchv1ac.JobSpec().
		// Otherwise a pod that is being evicted would run beside its replacement.
		WithPodReplacementPolicy(batchv1.Failed).
		WithBackoffLimit(ptr.Deref(task.BackoffLimit, 0)).
		WithActiveDeadlineSeconds(int64(task.Timeout(timeout).Seconds())).
		WithTemplate(corev1ac.PodTemplateSpec().
			WithLabels(in.taskLabels(purpose)).
			WithAnnotations(podOf(in.App).Annotations).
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
		dropEmptyResources(main)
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
func (in Input) taskLabels(purpose string) map[string]string {
	kept := merge(podOf(in.App).Labels)
	for _, key := range in.selectingKeys() {
		delete(kept, key)
	}
	return merge(kept, map[string]string{appv1.LabelName: in.App.Name, appv1.LabelTrack: appv1.TrackTask, appv1.LabelTask: purpose})
}

// selectingKeys returns the label keys by which any child selects the app's pods.
func (in Input) selectingKeys() []string {
	keys := merge(in.appLabels())
	for _, service := range wantedServices(in.App) {
		keys = merge(keys, service.Selector)
	}
	return slices.Sorted(maps.Keys(keys))
}

// allowBesideTheApp drops the rules that keep the app's pods apart. With one on
// every node, they would leave a task nowhere to run.
func (in Input) allowBesideTheApp(pod *corev1ac.PodSpecApplyConfiguration) {
	if pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil {
		return
	}
	own, required := labels.Set(merge(podOf(in.App).Labels, in.trackLabels(appv1.TrackStable))), &pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	*required = slices.DeleteFunc(*required, func(term corev1ac.PodAffinityTermApplyConfiguration) bool {
		selector, err := metav1.LabelSelectorAsSelector(object.Convert[metav1.LabelSelector](term.LabelSelector))
		return err == nil && selector.Matches(own)
	})
}

// usesSingleNodeClaim assumes the worst of a claim that is not ours, whose modes we do not see.
func (in Input) usesSingleNodeClaim() bool {
	return slices.ContainsFunc(in.App.Spec.Storage, appv1.Storage.SingleNode) || podOf(in.App).WritesClaim()
}

func (in Input) besideTheApp() *corev1ac.PodAffinityTermApplyConfiguration {
	return corev1ac.PodAffinityTerm().WithTopologyKey(corev1.LabelHostname).WithLabelSelector(selecting(in.appLabels()))
}

// podAffinity makes room for a task to join the app's pods, which spreading would forbid.
func podAffinity(pod *corev1ac.PodSpecApplyConfiguration) *corev1ac.PodAffinityApplyConfiguration {
	pod.TopologySpreadConstraints = nil
	pod.Affinity = cmp.Or(pod.Affinity, corev1ac.Affinity())
	pod.Affinity.PodAffinity = cmp.Or(pod.Affinity.PodAffinity, corev1ac.PodAffinity())
	return pod.Affinity.PodAffinity
}
