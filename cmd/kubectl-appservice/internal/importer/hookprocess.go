package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

// This file describes a Job as a hook.

// addHook adds a Job to the app as the last hook of a phase, or returns what prevents that.
func (c *conversion) addHook(ctx context.Context, job *hookJob, phase appv1.HookPhase) (obstacle string) {
	spec := job.typed.Spec.DeepCopy()
	hook, lost := takeLimits(spec, phase)
	if len(lost) > 0 {
		return "a hook cannot have its " + strings.Join(lost, ", ")
	}
	template, main := &spec.Template, mainProcessOf(c.app)
	index := max(0, slices.IndexFunc(template.Spec.Containers, func(c corev1.Container) bool { return c.Image == main.Image }))
	normalizeHookPod(template, index, main.ContainerName)
	own := podOf(template, index)
	own.Pod.Labels, own.Pod.Annotations = c.hookMetadata(template, main)

	p := appv1.Process{Name: hookName(c.app, job), Hook: hook}
	overridePod(&p, c.app, own)
	resolved := resolve.Additional(c.app, main, p)
	got := object.Convert[corev1.PodSpec](revision.PodSpec(resolved))
	undefaultPod(got)
	if differing := differences("spec", template.Spec, got); len(differing) > 0 {
		return "a hook cannot have its " + strings.Join(differing, ", ")
	}
	inherited := withoutKeys(resolved.Pod.Labels, main.SelectingKeys())
	if obstacle := c.hookObstacle(job, own, inherited); obstacle != "" {
		return obstacle
	}

	whole := c.app.DeepCopy()
	if task := asTask(p, main); task != nil && !whole.Spec.HasHook(phase) {
		whole.Spec.Hooks = cmp.Or(whole.Spec.Hooks, &appv1.Hooks{})
		if phase == appv1.HookPreDeploy {
			whole.Spec.Hooks.PreDeploy = task
		} else {
			whole.Spec.Hooks.PostDeploy = task
		}
	} else {
		omitWholeLists(&p, c.app)
		whole.Spec.Processes = append(whole.Spec.Processes, p)
	}
	if _, err := schema.Admit(ctx, object.Encode(whole)); err != nil {
		return refusal(err)
	} else if err := resolve.Resolve(whole, nil).Invalid; err != nil {
		return refusal(err)
	}
	c.app = whole
	return ""
}

// takeLimits returns when a Job gives up, and those of its other fields that decide how it runs.
func takeLimits(spec *batchv1.JobSpec, phase appv1.HookPhase) (hook *appv1.ProcessHook, lost []string) {
	const jobsBackoffLimit = 6
	hook = &appv1.ProcessHook{Phase: phase, BackoffLimit: nilIfEmpty(new(ptr.Deref(spec.BackoffLimit, jobsBackoffLimit)))}
	if seconds := cmp.Or(spec.ActiveDeadlineSeconds, spec.Template.Spec.ActiveDeadlineSeconds); seconds != nil {
		hook.TimeoutSeconds = new(int32(min(*seconds, math.MaxInt32)))
	}
	other := *spec
	other.BackoffLimit, other.ActiveDeadlineSeconds, other.Template = nil, nil, corev1.PodTemplateSpec{}
	other.TTLSecondsAfterFinished, other.Selector, other.ManualSelector, other.PodReplacementPolicy = nil, nil, nil, nil
	unsetPointer(&other.Completions, 1)
	unsetPointer(&other.Parallelism, 1)
	unsetPointer(&other.CompletionMode, batchv1.NonIndexedCompletion)
	unsetPointer(&other.Suspend, false)
	for _, path := range differences("", batchv1.JobSpec{}, other) {
		lost = append(lost, strings.TrimPrefix(path, "."))
	}
	return hook, lost
}

// normalizeHookPod removes what a hook does in its own way, and what makes no difference to it.
func normalizeHookPod(template *corev1.PodTemplateSpec, index int, inheritedName string) {
	pod, main := &template.Spec, &template.Spec.Containers[index]
	pod.RestartPolicy, pod.ActiveDeadlineSeconds, main.Ports = "", nil, nil
	undefaultPod(pod)
	// An annotation or a resourceFieldRef may refer to the container.
	text := string(object.Encode(template))
	isNamed := strings.Contains(text, `"containerName":`) || strings.Contains(text, "/"+main.Name+`":`)
	if len(pod.Containers) == 1 && !isNamed && namedContainer(inheritedName, pod.InitContainers) < 0 {
		main.Name = inheritedName
	}
}

// hookMetadata returns the labels and annotations for a hook's pod. Those that only mark
// a version are left as the app has them, which takes no line.
func (c *conversion) hookMetadata(template *corev1.PodTemplateSpec, main resolve.Process) (labels, annotations map[string]string) {
	labels = merged(without(main.Pod.Labels, c.lastingLabels(main.Pod.Labels)), c.lastingLabels(template.Labels))
	labels = withoutKeys(labels, append(main.SelectingKeys(), "job-name", "controller-uid", batchv1.JobNameLabel, batchv1.ControllerUidLabel))

	annotations, _ = c.withoutToolKeys(template.Annotations)
	checksums := maps.Clone(main.Pod.Annotations)
	maps.DeleteFunc(annotations, func(key, _ string) bool { return strings.HasPrefix(key, "checksum/") })
	maps.DeleteFunc(checksums, func(key, _ string) bool { return !strings.HasPrefix(key, "checksum/") })
	return labels, merged(annotations, checksums)
}

// asTask returns the entry of spec.hooks that runs the same pod as a process, or nil if there is none.
func asTask(p appv1.Process, main resolve.Process) *appv1.Task {
	pod, omit := ptr.Deref(p.Pod, appv1.ProcessPod{}), ptr.Deref(p.Omit, appv1.Omit{})
	expressed := appv1.Process{
		Name: p.Name, Hook: p.Hook, Image: p.Image, Command: p.Command, Args: p.Args, Env: p.Env, Resources: p.Resources,
		Pod: nilIfEmpty(&appv1.ProcessPod{Labels: pod.Labels, Annotations: pod.Annotations}), Omit: nilIfEmpty(&appv1.Omit{Volumes: omit.Volumes}),
	}
	// Unlike a process, a task mounts a StatefulSet's claims, and leaves the init containers the app's image.
	if !same(p, expressed) || len(main.Storage) > 0 || p.Image != "" && len(main.Pod.InitContainers) > 0 {
		return nil
	}
	return &appv1.Task{
		Image: p.Image, Command: p.Command, Args: p.Args, Env: p.Env, Resources: p.Resources,
		Pod: nilIfEmpty(&appv1.TaskPod{Labels: pod.Labels, Annotations: pod.Annotations}), Omit: nilIfEmpty(&appv1.TaskOmit{Volumes: omit.Volumes}),
		TimeoutSeconds: p.Hook.TimeoutSeconds, BackoffLimit: p.Hook.BackoffLimit,
	}
}

func hookName(app *appv1.AppService, job *hookJob) string {
	name := cmp.Or(stemOf(strings.TrimRight(cmp.Or(job.typed.GenerateName, job.Name), "-.")), "hook")
	return processName(app, name, resolve.MaxHookName, resolve.TakenHookNames...)
}

// hookObstacle says why a hook with the Job's pod, and with the given labels, would still not do the Job's work, or returns "".
func (c *conversion) hookObstacle(job *hookJob, own appv1.AppServiceSpec, podLabels map[string]string) string {
	image := c.app.Spec.Image
	if own.Image != image && repositoryOf(own.Image) == repositoryOf(image) && !isStockImage(image) {
		return fmt.Sprintf("it runs another version of the image of %s, and would go on running that", c.name)
	}
	if i := slices.IndexFunc(own.Pod.InitContainers, func(c corev1.Container) bool { return c.Image == image }); i >= 0 {
		return fmt.Sprintf("its init container %s would not follow spec.image; give its main container that image too", own.Pod.InitContainers[i].Name)
	}
	namesJob := func(words string) bool {
		return job.Name != "" && strings.Contains(words, "job") && strings.Contains(job.Name, "-") && strings.Contains(words, job.Name)
	}
	if waiter := c.initContainerThat(namesJob); waiter != "" {
		return waiter + " names it, and a hook's Job has another name"
	}
	return cmp.Or(c.missingForHook(job), c.policyAgainstHook(job, podLabels))
}
