package hold

import (
	"maps"
	"time"

	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
)

// One `kubectl apply` can change an app and its config, a moment apart and in either
// order. To make that one release, such an app is left alone until it has been quiet.
const (
	quietPeriod = 2 * time.Second
	// maxQuietWait ends the wait for config that never stops changing.
	maxQuietWait = 10 * time.Second
)

// Changes is what the last pass saw of an app's pod templates and config.
type Changes struct {
	code   string
	hashes map[string]string
	// first is when the latest series of changes began, and quietAt when it counts as over.
	first, quietAt time.Time
}

// Next returns the Changes with what this pass sees, and the Hold for one that has only just happened. held is the app's own.
func (c Changes) Next(app resolve.App, want revision.Revision, held Hold, now time.Time) (Changes, Hold) {
	switch {
	case held.Level >= StopOnly:
		return c, Hold{}
	case len(revision.AppRefs(app)) == 0 || !ptr.Deref(app.Spec.RestartOnConfigChange, true):
		return Changes{}, Hold{}
	case c.code != "" && (want.Code != c.code || !maps.Equal(want.ConfigHashes, c.hashes)):
		if !now.Before(c.quietAt) {
			c.first = now
		}
		c.quietAt = now.Add(min(quietPeriod, c.first.Add(maxQuietWait).Sub(now)))
	}
	if c.code, c.hashes = want.Code, want.ConfigHashes; app.Spec.Stopped || !now.Before(c.quietAt) {
		return c, Hold{}
	}
	return c, Hold{Level: NoStatus, Until: c.quietAt}
}
