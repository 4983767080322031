package v1

import (
	"cmp"
	"crypto/sha256"
	"fmt"
)

// MainContainerName returns the main container's name.
func (a *AppService) MainContainerName() string { return cmp.Or(a.Spec.ContainerName, a.Name) }

// ServiceName returns the main Service's name.
func (a *AppService) ServiceName() string {
	if a.Spec.Service != nil && a.Spec.Service.Name != "" {
		return a.Spec.Service.Name
	}
	return a.Name
}

// ClaimName returns the name of a storage entry's PersistentVolumeClaim.
func (a *AppService) ClaimName(storage Storage) string { return a.Name + "-" + storage.Name }

// RecordName returns the name of the ConfigMap that records the app's release.
func (a *AppService) RecordName() string { return a.Name + "-release" }

// TrackName returns the name of a track's own Service, and of the canary's Deployment.
func (a *AppService) TrackName(track string) string { return a.derivedName(track, 63) }

// JobName returns the name of the app's Job with a suffix.
func (a *AppService) JobName(suffix string) string { return a.derivedName(suffix, 63) }

// CronJobName returns the name of the backup's or the restore's CronJob.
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
