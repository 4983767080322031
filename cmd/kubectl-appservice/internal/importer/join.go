package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

const (
	// maxProcesses is the CRD's limit.
	maxProcesses = 64
	// maxTries bounds how many apps one workload is tried against, which keeps import linear.
	maxTries = 8
)

// tie is a sign that workloads with the same image belong together.
type tie struct{ namespace, image, sign string }

// joinProcesses makes workloads that belong together processes of one app, and returns the apps that remain.
func joinProcesses(ctx context.Context, conversions []*conversion) []*conversion {
	var apps []*conversion
	byTie, byEntry := map[tie][]*conversion{}, map[*entry]*conversion{}
	for _, c := range conversions {
		byEntry[c.workload.entry] = c
	}
	for _, c := range conversions {
		c.narrowSelector(byEntry)
	}
	for _, c := range slices.SortedStableFunc(slices.Values(conversions), mainFirst) {
		ties := c.ties()
		var candidates []*conversion
		// A workload that names its release joins only that.
		sought := ties
		if c.release() != "" {
			sought = ties[:1]
		}
		for _, tie := range sought {
			for _, app := range byTie[tie] {
				if len(candidates) < maxTries && !slices.Contains(candidates, app) {
					candidates = append(candidates, app)
				}
			}
		}
		if c.joinAny(ctx, candidates) {
			continue
		}
		apps = append(apps, c)
		for _, tie := range ties {
			// The first stays, as the best main process. The last place goes to the newest, which has room.
			byTie[tie] = append(byTie[tie][:min(len(byTie[tie]), maxTries-1)], c)
		}
	}
	slices.SortFunc(apps, func(a, b *conversion) int { return cmp.Compare(a.workload.position, b.workload.position) })
	return apps
}

// mainFirst orders workloads by how well each would do as a main process, which alone can have a canary.
func mainFirst(a, b *conversion) int {
	rank := func(c *conversion) int {
		// A main process that is stopped would stop the others.
		runs := !c.app.Spec.Stopped
		return slices.Index([]bool{
			runs && slices.ContainsFunc(c.services, c.isExposed),
			runs && slices.ContainsFunc(c.services, func(s *source[*corev1.Service]) bool { return !isForMetrics(s.Name) }),
			runs && !c.isScheduled(),
			runs,
			true,
		}, true)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), kindOrder(a.workload.entry, b.workload.entry),
		cmp.Compare(len(a.name), len(b.name)), strings.Compare(a.name, b.name))
}

func (c *conversion) fitsProcess() bool {
	return c.isScheduled() || c.app.Spec.WorkloadKind() == appv1.WorkloadDeployment
}

// ties returns the workload's release, and then weaker signs for one that names none: a
// label that names the app, the first word of its name, and the config that it reads.
func (c *conversion) ties() []tie {
	spec, marks := &c.app.Spec, merged(c.template().Labels, c.workload.typed.GetLabels())
	var ties []tie
	add := func(kind, value string) {
		if value != "" {
			ties = append(ties, tie{c.workload.Namespace, spec.Image, kind + "=" + value})
		}
	}
	add("release", c.release())
	firstWord, _, _ := strings.Cut(c.workload.Name, "-")
	for _, name := range []string{marks["app.kubernetes.io/part-of"], marks["app.kubernetes.io/name"], marks[appv1.LabelApp], firstWord} {
		add("name", name)
	}
	for _, from := range spec.EnvFrom {
		add("ConfigMap", ptr.Deref(from.ConfigMapRef, corev1.ConfigMapEnvSource{}).Name)
		add("Secret", ptr.Deref(from.SecretRef, corev1.SecretEnvSource{}).Name)
	}
	for _, env := range spec.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		add("ConfigMap", ptr.Deref(from.ConfigMapKeyRef, corev1.ConfigMapKeySelector{}).Name)
		add("Secret", ptr.Deref(from.SecretKeyRef, corev1.SecretKeySelector{}).Name)
	}
	return ties
}

// joinAny makes the workload a process of the first app that can reproduce it.
func (c *conversion) joinAny(ctx context.Context, apps []*conversion) bool {
	var reason string
	for _, app := range apps {
		obstacle := app.join(ctx, c)
		if obstacle == "" {
			return true
		}
		reason = cmp.Or(reason, obstacle)
	}
	if reason != "" {
		c.remark("%s has the image of %s, but stays an app of its own: %s", c.workload.Object, apps[0].name, reason)
	}
	return false
}

// join adds another workload to the app as a process, or returns what prevents that.
func (c *conversion) join(ctx context.Context, other *conversion) (obstacle string) {
	switch {
	case !other.fitsProcess():
		return "a process cannot be a " + other.workload.Kind
	case len(c.joined) == maxProcesses:
		return fmt.Sprintf("an app has at most %d processes", maxProcesses)
	}
	whole, process := *c.app, other.asProcessOf(c.app)

	// The other processes are left out, so that each try costs the same.
	pair := whole
	pair.Spec.Processes = []appv1.Process{process}
	admitted, err := schema.Admit(ctx, object.Encode(&pair))
	if err != nil {
		return "as a process " + refusal(err)
	}
	children, err := renderAdopting(admitted, c.workload.typed, other.workload.typed)
	if err != nil {
		return "as a process " + refusal(err)
	}
	if differing := other.processDifferences(children); len(differing) > 0 {
		return "a process cannot have its own " + strings.Join(differing, ", ")
	}
	whole.Spec.Processes = append(slices.Clip(c.app.Spec.Processes), process)
	if err := resolve.Resolve(&whole, nil).Invalid; err != nil {
		return "as a process " + refusal(err)
	}
	c.app, c.joined = &whole, append(c.joined, other)
	// A process can give these another value, but cannot omit them.
	for _, key := range slices.Concat(lackingKeys(whole.Spec.ChildLabels, other.workload.typed.GetLabels()), lackingKeys(whole.Spec.ChildAnnotations, other.app.Spec.ChildAnnotations)) {
		c.remarkOnce("Labels and annotations that further workloads and their Services gain from their app's main workload", key)
	}
	for _, e := range other.moved {
		if reason := other.noRoomFor(e); reason != "" {
			e.skip("%s", reason)
		}
	}
	other.moved = slices.DeleteFunc(other.moved, func(e *entry) bool { return other.noRoomFor(e) != "" })
	return ""
}

// noRoomFor says why an object could move with the workload as an app but not as a process, or returns "". It then stays, and keeps working.
func (c *conversion) noRoomFor(e *entry) string {
	switch {
	case e.Kind == "Service" && c.isScheduled():
		return "a scheduled process has no Service"
	case e.Kind == "Service" && e.Name != c.app.ServiceName():
		return "a process has only one Service"
	}
	return ""
}

// remarkSharedImages finds the further containers that run another app's image, which a release of that app leaves behind.
func remarkSharedImages(apps []*conversion) {
	byImage := map[tie]*conversion{}
	for _, c := range slices.Backward(slices.SortedStableFunc(slices.Values(apps), mainFirst)) {
		byImage[tie{c.workload.Namespace, c.app.Spec.Image, c.release()}] = c
	}
	for _, c := range apps {
		for _, part := range c.parts() {
			pod := part.template().Spec
			for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
				other := byImage[tie{c.workload.Namespace, container.Image, c.release()}]
				if other != nil && container.Image != c.app.Spec.Image && c.release() != "" {
					c.remark("%s: container %s has the image of %s, and keeps it when that app gets another", part.workload.Object, container.Name, other.name)
				}
			}
		}
	}
}

// refusal words the first fault of a process or a hook. Its field and its fix are about a spec that the user never sees.
func refusal(err error) string {
	fault, _, _ := strings.Cut(err.Error(), "\n")
	if invalid, ok := errors.AsType[*resolve.FieldError](err); ok {
		fault, _, _ = strings.Cut(invalid.Fix, ": ")
	}
	return "it would be refused, since " + fault
}

// processDifferences compares the workload's children as a process with those that it has as an app of its own.
func (c *conversion) processDifferences(children map[object.Ref]object.Config) []string {
	var paths []string
	own := c.render(c.app)
	for _, e := range c.moved {
		ref := object.Ref{Kind: e.Kind, Name: e.Name}
		if c.noRoomFor(e) != "" {
			continue
		} else if e != c.workload.entry {
			paths = append(paths, differences(e.Kind+" spec", object.Convert[specOnly](own[ref]).Spec, object.Convert[specOnly](children[ref]).Spec)...)
			continue
		}
		// The count of an autoscaled workload comes from its autoscaler.
		for _, path := range c.workloadDifferences(children) {
			if path != "spec.replicas" || !c.app.Spec.Autoscaling.Enabled() {
				paths = append(paths, strings.TrimPrefix(path, strings.Join(c.templatePath("spec."), ".")))
			}
		}
	}
	return paths
}

// specOnly is an object of any kind.
type specOnly struct {
	Spec any `json:"spec"`
}
