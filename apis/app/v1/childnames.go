package v1

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
)

// MainContainerName returns the main container's name.
func (a *AppService) MainContainerName() string { return cmp.Or(a.Spec.ContainerName, a.Name) }

// WorkloadName returns the name of the main process's workload.
func (a *AppService) WorkloadName() string { return cmp.Or(a.Spec.WorkloadName, a.Name) }

// ServiceName returns the main Service's name.
func (a *AppService) ServiceName() string {
	if a.Spec.Service != nil && a.Spec.Service.Name != "" {
		return a.Spec.Service.Name
	}
	return a.Name
}

// ClaimName returns the name of a storage entry's PersistentVolumeClaim.
func (a *AppService) ClaimName(storage Storage) string { return a.Name + "-" + storage.Name }

// PodClaimName returns the name that a StatefulSet gives one pod's claim of a perPod storage entry.
func (a *AppService) PodClaimName(storage Storage, ordinal int) string {
	return fmt.Sprintf("%s-%s-%d", storage.Name, a.WorkloadName(), ordinal)
}

// IsPodClaim reports whether a name is that of one pod's claim of a perPod storage entry.
func (a *AppService) IsPodClaim(storage Storage, name string) bool {
	ordinal, err := strconv.Atoi(name[strings.LastIndex(name, "-")+1:])
	return storage.PerPod && err == nil && name == a.PodClaimName(storage, ordinal)
}

// SecretName returns the name of a generated Secret.
func (a *AppService) SecretName(secret GeneratedSecret) string { return a.Name + "-" + secret.Name }

// ProcessName returns the default name of a further process's Deployment and Service.
func (a *AppService) ProcessName(process string) string { return a.derivedName(process, 63) }

// RecordName returns the name of the ConfigMap that records the app's release.
func (a *AppService) RecordName() string { return a.Name + "-release" }

// ClassPinName returns the name of the ConfigMap that pins the app to a revision of its class.
func (a *AppService) ClassPinName() string { return a.Name + "-class" }

// OutboxName returns the name of the ConfigMap that keeps the app's notifications until they are delivered.
func (a *AppService) OutboxName() string { return a.Name + ".notifications" }

// RestoreRecordName returns the name of the ConfigMap that exists from a restore's start until one has succeeded.
func (a *AppService) RestoreRecordName() string { return a.Name + ".restore" }

// RevisionName returns the name of the ConfigMap that keeps a revision in the app's history.
func (a *AppService) RevisionName(revision string) string { return a.Name + "-revision-" + revision }

// TrackName returns the name of a track's own Service, and of the canary's Deployment.
func (a *AppService) TrackName(track string) string { return a.derivedName(track, 63) }

// ProcessCanaryName returns the name of the Deployment of a further process's canary.
func (a *AppService) ProcessCanaryName(process string) string {
	return a.derivedName(process+"-"+TrackCanary, 63)
}

// JobName returns the name of the app's Job with a suffix.
func (a *AppService) JobName(suffix string) string { return a.derivedName(suffix, 63) }

// CronJobName returns the name of the CronJob of the backup, the restore or a scheduled process.
func (a *AppService) CronJobName(task string) string { return a.derivedName(task, 52) }

// derivedName cuts a name that would be too long, and adds a hash to keep it the app's own.
func (a *AppService) derivedName(suffix string, limit int) string {
	if name := a.Name + "-" + suffix; len(name) <= limit {
		return name
	}
	sum := sha256.Sum256([]byte(a.Name))
	tail := fmt.Sprintf("%x-%s", sum[:4], suffix)
	return a.Name[:limit-len(tail)] + tail
}
