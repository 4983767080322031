package history

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// FromReplicaSets returns an entry for each revision among the main Deployment's ReplicaSets,
// newest first. The Deployment's controller has copied the Deployment's annotations to them.
func FromReplicaSets(app resolve.App, main *appsv1.Deployment, replicaSets []appsv1.ReplicaSet) []Entry {
	own := slices.DeleteFunc(slices.Clone(replicaSets), func(rs appsv1.ReplicaSet) bool {
		return !metav1.IsControlledBy(&rs, main) || rs.Annotations[appv1.AnnotationRevision] == workload.NotStarted
	})
	slices.SortFunc(own, func(a, b appsv1.ReplicaSet) int { return cmp.Compare(number(b), number(a)) })

	live := workload.Of(main).Rollout()
	known := parseOutcomes(live.Outcomes)
	known = known.with(live.Name, known.current(live))
	var entries []Entry
	for _, rs := range own {
		if entry := fromReplicaSet(app, rs); Find(entries, entry.Revision) == nil {
			entry.Outcome, _ = known.of(cmp.Or(rs.Annotations[appv1.AnnotationRevision], rs.Annotations[workload.RevisionAnnotation]))
			entries = append(entries, entry)
		}
	}
	// The change-cause stays on the Deployment, and so reaches later ReplicaSets too.
	for i := range max(len(entries)-1, 0) {
		if entries[i].ChangeCause == entries[i+1].ChangeCause {
			entries[i].ChangeCause = ""
		}
	}
	// A ReplicaSet that is used again keeps its time of creation, and gets a new number.
	for i := len(entries) - 2; i >= 0; i-- {
		if before := entries[i+1].Started; entries[i].Started.Before(before) {
			entries[i].Started = before
		}
	}
	return entries
}

func number(rs appsv1.ReplicaSet) int {
	n, _ := strconv.Atoi(rs.Annotations[workload.RevisionAnnotation])
	return n
}

func fromReplicaSet(app resolve.App, rs appsv1.ReplicaSet) Entry {
	template := revision.CopyMetadata(object.Convert[revision.Template](workload.WithoutStop(&rs.Spec.Template)))
	delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	for _, key := range []string{appv1.AnnotationConfigHash, appv1.AnnotationRestart, "kubectl.kubernetes.io/restartedAt"} {
		delete(template.Annotations, key)
	}
	contents := revision.Contents{Templates: revision.Templates{resolve.MainProcess: template}}
	entry := Entry{
		// A ReplicaSet from before the app was adopted has no revision of ours.
		Revision: cmp.Or(rs.Annotations[appv1.AnnotationRevision], rs.Labels[appsv1.DefaultDeploymentUniqueLabelKey]),
		Code:     contents.Templates.Hash(), Started: rs.CreationTimestamp.Time,
		ChangeCause: rs.Annotations[appv1.AnnotationChangeCause], Origin: originIn(rs.Annotations), Images: contents.Images(app), FromReplicaSet: true,
	}
	// A ReplicaSet holds neither the other processes nor the files.
	if rs.Annotations[appv1.AnnotationProcesses] == "" && contents.FilesConfigMap(app) == "" {
		entry.Contents = &contents
	}
	return entry
}
