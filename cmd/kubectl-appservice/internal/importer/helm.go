package importer

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

const (
	helmPrefix  = "helm.sh/"
	helmRelease = "meta.helm.sh/release-name"

	helmWarning = `Warning: Helm manages these objects. Do not run "helm uninstall" or "helm upgrade", which would delete or overwrite them. To leave Helm:
  1. { helm get manifest RELEASE; helm get hooks RELEASE; } | kubectl appservice import -f - --rest rest.yaml > apps.yaml
  2. kubectl apply -f apps.yaml && kubectl wait --for=condition=Ready -f apps.yaml
  3. kubectl delete secret -l owner=helm,name=RELEASE    # only Helm's own records
  4. Keep apps.yaml and rest.yaml in place of the chart.`
)

// hook is when Helm creates an object, and when it deletes it. Both are empty for an ordinary object.
type hook struct{ events, deletions []string }

func hookOf(object metav1.Object) hook {
	list := func(key string) []string {
		return strings.Fields(strings.ToLower(strings.ReplaceAll(object.GetAnnotations()[key], ",", " ")))
	}
	return hook{list("helm.sh/hook"), list("helm.sh/hook-delete-policy")}
}

func (h hook) isHook() bool { return len(h.events) > 0 }

// runsAt reports whether Helm creates the object before or after an action, such as "install".
func (h hook) runsAt(action string) bool {
	return slices.ContainsFunc(h.events, func(event string) bool { return strings.HasSuffix(event, "-"+action) })
}

// isAside reports whether the object is only for a test, a rollback or the deletion, and so no part of the application.
func (h hook) isAside() bool { return h.isHook() && !h.runsAt("install") && !h.runsAt("upgrade") }

// isTransient reports whether the object is absent from a release that runs.
func (h hook) isTransient() bool {
	return h.isAside() || h.isHook() && slices.Contains(h.deletions, "hook-succeeded")
}

// offerHooks words each Job that Helm runs at an upgrade as a preDeploy hook. It adds
// none to an app, as a hook that comes with the move would run at once.
func (in *input) offerHooks(apps []*conversion) {
	byImage := index[*conversion]{}
	for _, c := range slices.SortedStableFunc(slices.Values(apps), mainFirst) {
		for _, key := range []string{c.app.Spec.Image, ""} {
			if _, count := byImage.lists(c.workload.Namespace, key); count == 0 {
				byImage.add(&source[*conversion]{c.workload.entry, c}, key)
			}
		}
	}
	for _, e := range in.all {
		job := &batchv1.Job{}
		// A Job that does not decode is left alone like any other object, and gets no offer.
		if e.Kind != "Job" || e.Decode(job) != nil || !hookOf(job).runsAt("upgrade") || len(job.Spec.Template.Spec.Containers) == 0 {
			continue
		}
		container := job.Spec.Template.Spec.Containers[0]
		for _, key := range []string{container.Image, ""} {
			if found := byImage.find(e.Namespace, key); len(found) > 0 {
				c := found[0].typed
				task := appv1.Task{Image: ifOther(c.app.Spec.Image, container.Image), Command: container.Command, Args: container.Args}
				c.remark(`%s runs at each Helm upgrade. To run it before each release of %s, add this once the app is Ready, with any env and rights that it needs: hooks: {preDeploy: %s}`,
					e.Object, c.name, object.Encode(task))
				break
			}
		}
	}
}
