package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// addJob keeps a Job that is a hook of the application. One that does not decode is left alone like any other object.
func (in *input) addJob(e *entry) {
	job := &batchv1.Job{}
	if e.Decode(job) == nil && hookOf(job).isHook() && !hookOf(job).isAside() && len(job.Spec.Template.Spec.Containers) > 0 {
		in.hookJobs = append(in.hookJobs, &source[*batchv1.Job]{e, job})
	}
}

// imagesOf returns the images of a pod's containers, and then those of its init containers.
func imagesOf(pod *corev1.PodSpec) []string {
	var images []string
	for _, container := range slices.Concat(pod.Containers, pod.InitContainers) {
		images = append(images, container.Image)
	}
	return images
}

// offerHooks words each Job that runs at an upgrade as a hook. It adds none to an
// app, as a hook that comes with the move would run at once.
func (in *input) offerHooks(apps []*conversion) {
	const anyImage = ""
	byImage := index[*conversion]{}
	for _, c := range slices.SortedStableFunc(slices.Values(apps), mainFirst) {
		for _, key := range []string{c.app.Spec.Image, anyImage} {
			if _, count := byImage.lists(c.workload.Namespace, key); count == 0 {
				byImage.add(&source[*conversion]{c.workload.entry, c}, key)
			}
		}
	}
	jobsOf := map[*conversion][]*source[*batchv1.Job]{}
	for _, job := range in.hookJobs {
		for _, key := range append(imagesOf(&job.typed.Spec.Template.Spec), anyImage) {
			if found := byImage.find(job.Namespace, key); len(found) > 0 {
				jobsOf[found[0].typed] = append(jobsOf[found[0].typed], job)
				break
			}
		}
	}
	for _, c := range apps {
		c.offerJobs(jobsOf[c])
	}
}

func (c *conversion) offerJobs(jobs []*source[*batchv1.Job]) {
	for _, when := range []struct{ event, word, hook string }{{"pre-upgrade", "before", "preDeploy"}, {"post-upgrade", "after", "postDeploy"}} {
		var offered []string
		for _, job := range jobs {
			if slices.Contains(eventsAround(job.typed, c.workload.typed), when.event) {
				c.offerHook(job, when.word, when.hook)
				offered = append(offered, "Job "+cmp.Or(job.Name, job.typed.GenerateName))
			}
		}
		if len(offered) > 1 {
			c.remark("%s has only one hooks.%s, so join these in one command: %s", c.name, when.hook, strings.Join(offered, ", "))
		}
	}
}

func (c *conversion) offerHook(job *source[*batchv1.Job], word, hook string) {
	pod := &job.typed.Spec.Template.Spec
	container := pod.Containers[0]
	task := appv1.Task{Image: ifOther(c.app.Spec.Image, container.Image), Command: container.Command, Args: container.Args}
	if obstacle := c.hookObstacle(pod); obstacle != "" {
		c.remark("%s runs %s each upgrade, but no hook can hold it: %s. %sMake it one command for hooks.%s of %s, or go on running it as a Job",
			job.Object, word, obstacle, c.inheritanceWarning(pod), hook, c.name)
	} else {
		c.remark("%s runs %s each upgrade. %sTo run it %[2]s each release of %[4]s, add this once the app is Ready, with any env and rights that it needs: hooks: {%s: %s}",
			job.Object, word, c.inheritanceWarning(pod), c.name, hook, object.Encode(task))
	}
}

// inheritanceWarning names the app's init containers that a Job's pod lacks, as a hook cannot omit them.
func (c *conversion) inheritanceWarning(pod *corev1.PodSpec) string {
	var names []string
	for _, container := range ptr.Deref(c.app.Spec.Pod, appv1.Pod{}).InitContainers {
		if !hasLike(pod.InitContainers, container) {
			names = append(names, container.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("A hook would inherit init containers that the Job lacks (%s): if one waits for the Job's work, "+
		"remove it from the app as you add the hook, or the hook never starts. ", strings.Join(names, ", "))
}

// hasLike reports whether one of the containers runs the same as another, under any name.
func hasLike(containers []corev1.Container, other corev1.Container) bool {
	return slices.ContainsFunc(containers, func(c corev1.Container) bool {
		return c.Image == other.Image && slices.Equal(c.Command, other.Command) && slices.Equal(c.Args, other.Args)
	})
}

// hookObstacle says why a hook of the app would not run what a pod runs, or returns "".
func (c *conversion) hookObstacle(pod *corev1.PodSpec) string {
	spec, main := &c.app.Spec, pod.Containers[0]
	var own []string
	for i, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		isInherited := i < len(pod.InitContainers) && hasLike(ptr.Deref(spec.Pod, appv1.Pod{}).InitContainers, container)
		if !isInherited {
			own = append(own, container.Name)
		}
	}
	switch {
	case len(own) > 1:
		return "a hook has one container of its own, and this has " + strings.Join(own, ", ")
	case len(main.Command) == 0 && (len(spec.Command) > 0 || len(main.Args) == 0 && (len(spec.Args) > 0 || main.Image == spec.Image)):
		return "it runs its image's entrypoint, where a hook would run the app's command"
	}
	return ""
}
