package importer

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// This file decides which app each hook Job belongs to, and when it runs.

type hookJob = source[*batchv1.Job]

// addJob keeps a Job that is a hook of the application. One that does not decode is left alone like any other object.
func (in *input) addJob(e *entry) {
	job := &batchv1.Job{}
	if e.Decode(job) == nil && hookOf(job).isHook() && !hookOf(job).isAside() && len(job.Spec.Template.Spec.Containers) > 0 {
		e.generateName = job.GenerateName
		in.hookJobs = append(in.hookJobs, &hookJob{e, job})
	}
}

// convertHooks makes each Job that runs at an upgrade a hook of an app, or records why it cannot be one.
func (in *input) convertHooks(ctx context.Context, apps []*conversion) {
	byImage := index[*conversion]{}
	for _, c := range apps {
		byImage.add(&source[*conversion]{c.workload.entry, c}, c.app.Spec.Image, repositoryKey+repositoryOf(c.app.Spec.Image), anyImage)
	}
	jobsOf := map[*conversion][]*hookJob{}
	for _, job := range lastRuns(in.hookJobs) {
		switch c := in.appOf(job, byImage); {
		case c == nil && len(in.Workloads) > 0:
		case !hookOf(job.typed).runsAt("upgrade"):
			job.skip("it runs only at the install, and a hook would run in each release")
		case c == nil:
			job.skip("no app of its release is known to be the one that it belongs to")
		default:
			jobsOf[c] = append(jobsOf[c], job)
		}
	}
	for _, c := range apps {
		c.addHooks(ctx, jobsOf[c])
	}
}

// lastRuns leaves out each of the cluster's Jobs that a later one has repeated, as a hook may get a new name each time.
func lastRuns(jobs []*hookJob) []*hookJob {
	workOf := func(job *hookJob) string {
		work := []any{job.Namespace, releaseOf(job.typed, &job.typed.Spec.Template), hookOf(job.typed).events, weightOf(job.typed)}
		for _, container := range job.typed.Spec.Template.Spec.Containers {
			work = append(work, container.Name, container.Command, container.Args)
		}
		return object.Hash(work)
	}
	last := map[string]*hookJob{}
	for _, job := range jobs {
		if other := last[workOf(job)]; other == nil || other.typed.CreationTimestamp.Before(&job.typed.CreationTimestamp) {
			last[workOf(job)] = job
		}
	}
	return slices.DeleteFunc(slices.Clone(jobs), func(job *hookJob) bool {
		later := last[workOf(job)]
		repeated := job.typed.CreationTimestamp.Before(&later.typed.CreationTimestamp) && stemOf(job.Name) == stemOf(later.Name)
		if repeated {
			job.skip("Job %s is a later run of it", later.Name)
		}
		return repeated || isControlled(job.entry, job.typed)
	})
}

// runSuffix matches what tells one run of a hook from the next, such as a revision, a time or a hash.
var runSuffix = regexp.MustCompile(`([-.][a-z]*[0-9][a-z0-9]*)+$`)

func stemOf(name string) string { return runSuffix.ReplaceAllString(name, "") }

// Each app is filed under its image, under that image's repository, and under anyImage.
const anyImage, repositoryKey = "", "repository "

// appOf returns the app of the Job's release whose image it runs, in any version, or else that release's first, or nil.
func (in *input) appOf(job *hookJob, byImage index[*conversion]) *conversion {
	release, images := releaseOf(job.typed, &job.typed.Spec.Template), imagesOf(&job.typed.Spec.Template.Spec)
	images = append(images, repositoryKey+repositoryOf(images[0]))
	// Otherwise it may belong to a workload that was not asked for, or that cannot move.
	staysWithImage := func(w *source[client.Object]) bool { return w.skipReason != "" && runsImage(w.typed, images[0]) }
	if len(in.Workloads) == 0 && (isStockImage(images[0]) || !slices.ContainsFunc(in.movable, staysWithImage)) {
		images = append(images, anyImage)
	}
	for _, image := range images {
		var apps []*conversion
		releases := map[string]bool{}
		for _, found := range byImage.find(job.Namespace, image) {
			if own := found.typed.release(); release == "" || own == release || own == "" && image != anyImage {
				apps = append(apps, found.typed)
				if own != "" {
					releases[own] = true
				}
			}
		}
		if len(releases) > 1 {
			return nil
		} else if len(apps) > 0 {
			return slices.MinFunc(apps, mainFirst)
		}
	}
	return nil
}

// step is one run of a Job in an upgrade.
type step struct {
	job   *hookJob
	phase appv1.HookPhase
	// event is a place in upgradeEvents.
	event int
}

// addHooks adds hooks in the order in which Helm or Argo CD would run the Jobs.
func (c *conversion) addHooks(ctx context.Context, jobs []*hookJob) {
	var steps []step
	for _, job := range jobs {
		for i, event := range upgradeEvents {
			if slices.Contains(hookOf(job.typed).events, event) {
				steps = append(steps, step{job, phaseOf(event, job.typed, c.workload.typed), i})
			}
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.event, b.event), cmp.Compare(weightOf(a.job.typed), weightOf(b.job.typed)), strings.Compare(a.job.Name, b.job.Name))
	})
	c.advanceAwaited(steps)
	for _, s := range steps {
		if s.job.skipReason != "" {
			continue
		}
		if obstacle := c.addHook(ctx, s.job, s.phase); obstacle != "" {
			s.job.skip("it cannot be a %s hook of %s, as %s", s.phase, c.name, obstacle)
			continue
		}
		c.moved = append(c.moved, s.job.entry)
		c.remarkOnce("Jobs that are hooks now, and run in each release after the move", s.job.name())
	}
}

var (
	migration = regexp.MustCompile(`(?i)migrat`)
	waiting   = regexp.MustCompile(`(?i)wait|check`)
)

// advanceAwaited moves each step that new pods need before the rollout, with those that precede it. As a postDeploy hook it would wait for those pods.
func (c *conversion) advanceAwaited(steps []step) {
	// Helm starts a post-upgrade hook at once, so a chart may have its pods wait for one.
	waiter := c.initContainerThat(func(words string) bool { return migration.MatchString(words) && waiting.MatchString(words) })
	awaited := slices.IndexFunc(steps, func(s step) bool {
		return migration.MatchString(s.job.name() + wordsOf(s.job.typed.Spec.Template.Spec.Containers[0]))
	})
	for i, s := range slices.Backward(steps) {
		var why string
		if later := slices.IndexFunc(c.parts(), s.precedes); later >= 0 {
			why = c.parts()[later].workload.Name + " is upgraded after it"
		} else if i == awaited && waiter != "" {
			why = waiter + " seems to wait for it"
		}
		if why != "" && s.phase == appv1.HookPostDeploy {
			for j := range steps[:i+1] {
				steps[j].phase = appv1.HookPreDeploy
			}
			c.remark("%s must run before the rollout, with any hook that precedes it, as %s", s.job.Object, why)
			return
		}
	}
}

// precedes reports whether a workload is in a later sync wave, or is itself a hook with more weight.
func (s step) precedes(part *conversion) bool {
	from, event := part.workload.typed, upgradeEvents[s.event]
	return weightOf(from) > weightOf(s.job.typed) && (event == duringUpgrade || slices.Contains(hookOf(from).events, event))
}

// initContainerThat names the first of the app's init containers whose name and command pass a test, or returns "".
func (c *conversion) initContainerThat(passes func(words string) bool) string {
	for _, part := range c.parts() {
		for _, container := range part.template().Spec.InitContainers {
			if passes(wordsOf(container)) {
				return fmt.Sprintf("init container %s of %s", container.Name, part.workload.Name)
			}
		}
	}
	return ""
}

func wordsOf(container corev1.Container) string {
	return strings.Join(slices.Concat([]string{container.Name}, container.Command, container.Args), " ")
}
