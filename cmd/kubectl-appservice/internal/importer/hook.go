package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// argoHook is an annotation, and the start of the one for its deletion policy.
const argoHook = "argocd.argoproj.io/hook"

// duringUpgrade is Argo CD's Sync phase, for which Helm has no name.
const duringUpgrade = "during-upgrade"

// argoEvents gives Argo CD's phases Helm's names.
var argoEvents = map[string]string{"presync": "pre-upgrade", "sync": duringUpgrade, "postsync": "post-upgrade"}

// hook is when Helm or Argo CD creates an object, and when it deletes it. Both are empty for an ordinary object.
type hook struct{ events, deletions []string }

func hookOf(object metav1.Object) hook {
	list := func(key string) []string {
		return strings.Fields(strings.ToLower(strings.ReplaceAll(object.GetAnnotations()[key], ",", " ")))
	}
	h := hook{list("helm.sh/hook"), slices.Concat(list("helm.sh/hook-delete-policy"), list(argoHook+"-delete-policy"))}
	if len(h.events) > 0 {
		// A chart that has both was written for Helm, and its Argo CD hook may be Skip.
		return h
	}
	for _, phase := range list(argoHook) {
		if event, found := argoEvents[phase]; found {
			phase = event
		}
		h.events = append(h.events, phase)
	}
	return h
}

// upgradeEvents are in the order in which they happen.
var upgradeEvents = []string{"pre-upgrade", duringUpgrade, "post-upgrade"}

// phaseOf places one of upgradeEvents before or after a workload's rollout. A sync in the
// workload's own wave counts as before, as it does not wait for the new pods.
func phaseOf(event string, job, workload metav1.Object) appv1.HookPhase {
	if event == "post-upgrade" || event == duringUpgrade && weightOf(job) > weightOf(workload) {
		return appv1.HookPostDeploy
	}
	return appv1.HookPreDeploy
}

// weightOf returns Helm's hook weight or Argo CD's sync wave, which is 0 unless a number is given.
func weightOf(object metav1.Object) int {
	annotations := object.GetAnnotations()
	weight, _ := strconv.Atoi(cmp.Or(annotations["helm.sh/hook-weight"], annotations["argocd.argoproj.io/sync-wave"]))
	return weight
}

func (h hook) isHook() bool { return len(h.events) > 0 }

// runsAt reports whether the object is created before or after an action, such as "install".
func (h hook) runsAt(action string) bool {
	return slices.ContainsFunc(h.events, func(event string) bool { return strings.HasSuffix(event, "-"+action) })
}

// isAside reports whether the object is only for a test, a failure, a rollback or the deletion, and so no part of the application.
func (h hook) isAside() bool { return h.isHook() && !h.runsAt("install") && !h.runsAt("upgrade") }

// isTransient reports whether the object is absent from a release that runs.
func (h hook) isTransient() bool {
	return h.isAside() || h.isHook() && (slices.Contains(h.deletions, "hook-succeeded") || slices.Contains(h.deletions, "hooksucceeded"))
}
