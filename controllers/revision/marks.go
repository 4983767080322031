package revision

import (
	"cmp"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Marks are what a workload's annotations say of its process's config.
type Marks struct {
	// Baseline is the hash of the config that it began with, and Hash that of the config as it is.
	Baseline, Hash string
	// Template is the config hash in the pod template, which changes only when the data does.
	Template string
}

// usual returns what the pod template has unless Hash has been rewritten. Config that has never
// changed leaves no mark there, so that an app can be adopted with no restart.
func (m Marks) usual() string {
	if m.Hash == m.Baseline {
		return ""
	}
	return m.Hash
}

// Annotations returns the marks as a workload has them.
func (m Marks) Annotations(namespace string) map[string]string {
	if m.Hash == "" {
		return nil
	}
	annotations := map[string]string{appv1.AnnotationConfigBaseline: m.Baseline, appv1.AnnotationConfigHash: m.Hash, appv1.AnnotationConfigNamespace: namespace}
	if m.Template != m.usual() {
		annotations[appv1.AnnotationConfigMark] = m.Template
	}
	return annotations
}

// StoredMarks returns the marks that a process's workload has.
func StoredMarks(kept preserved.Values, p resolve.Process) (m Marks) {
	if live := kept.Workloads[p.Workload]; live != nil {
		m = Marks{cmp.Or(live.ConfigBaseline, live.ConfigHash), cmp.Or(live.ConfigHash, live.ConfigBaseline), live.ConfigMark}
	} else if kept.GoodConfigHash != "" && p.IsMain() {
		// The baseline went with the Deployment. Any but the current one gives the same template, and so no release.
		m = Marks{Baseline: "lost", Hash: kept.GoodConfigHash}
	}
	m.Template = cmp.Or(m.Template, m.usual())
	return m
}

// next returns the marks for the config as it is now. While something is missing they stay: new pods could not start.
func (m Marks) next(app resolve.App, config Config, refs Refs) Marks {
	if len(refs) == 0 {
		return Marks{}
	}
	m.Baseline, m.Hash = config.Rewrite(app, refs, m.Baseline), config.Rewrite(app, refs, m.Hash)
	if now := config.Hash(app, refs); now != "" && now != m.Hash {
		m.Baseline, m.Hash = cmp.Or(m.Baseline, now), now
		m.Template = m.usual()
	}
	return m
}
