package release

import (
	"cmp"
	"maps"
	"strings"

	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// A release is about code: the pod templates without their config hashes. The data of the
// ConfigMaps and Secrets that the pods refer to is followed separately, by a stamp for each side.

// secretChanged gives each side its Secrets as they are now, with no gate: the old password may be revoked at
// any moment. With onConfigChange: Release, the functions below treat them as they do ConfigMaps.
func secretChanged(v *view, r *record.Record) decision {
	if r.Good != nil {
		r.Config.Good = followSecrets(v, r.Config.Good, *r.Good)
	}
	if before := r.Config.Target; r.Target.Code == v.Want.Code {
		switch r.Config.Target = followSecrets(v, before, v.Want); {
		case r.Config.Target.SameAs(before):
		case r.Stage.Traits().InStep:
			restartStep(r)
		case r.Stage == record.Promoting:
			r.RanWell = r.RanWell || runsWell(v, r)
		}
	}
	return stay()
}

func followSecrets(v *view, stamps revision.Stamps, of revision.Revision) revision.Stamps {
	next, restart := maps.Clone(stamps), v.App.Main().Rollout.OnConfigChange != appv1.ConfigChangeRelease
	for process, stamp := range stamps {
		if p, inSpec := v.App.Processes.Named(process); inSpec && of.Code == v.Want.Code {
			next[process] = v.Signals.Config.Follow(v.App, revision.ProcessRefs(v.App, p), stamp, restart)
		} else if template := of.Templates[process]; template != nil {
			next[process] = v.Signals.Config.Follow(v.App, revision.TemplateRefs(v.App, template), stamp, restart)
		}
	}
	return next
}

// followGoodCodesConfig is for a spec that has the good code, so that only config can differ. That
// is a release of its own or, with onConfigChange: Restart, just a restart. That waits for a freeze as a release does.
func followGoodCodesConfig(v *view, r *record.Record) decision {
	config, isTarget := &r.Config, r.Target.Code == v.Want.Code
	config.Good = config.Good.WithoutPending()
	if v.App.Main().Rollout.OnConfigChange == appv1.ConfigChangeRestart && v.App.Freeze == nil {
		config.Good = restamp(v, config.Good, nil, v.Want.ConfigHashes)
	}
	from := config.Good
	if isTarget {
		from = config.Target
	}
	stamps := restamp(v, from, config.Good, v.Want.ConfigHashes)
	switch isGood := stamps.SameAs(config.Good); {
	case isTarget && isGood && r.Stage.Traits().Promoted && r.Target.ID == r.Good.ID:
		config.Target, config.Good = stamps, stamps
	case isTarget && !isGood && stamps.SameAs(config.Target):
		config.Target = stamps
	default:
		return startRelease(v, r, stamps)
	}
	return stay()
}

// restampBothSides is for config that changes during a release of other code. The stage, the name and any failure stay.
// In a freeze no pod restarts for a ConfigMap, whose edit becomes a part of a release that has no pods yet.
func restampBothSides(v *view, r *record.Record) {
	waits := v.App.Freeze != nil && r.Config.Target.HasSecretsOf(v.Want.ConfigHashes)
	if waits && (r.Stage != record.Waiting && r.Stage != record.PreDeploy || r.Good == nil) {
		return
	}
	before := r.Config.Target
	if r.Config.Target = restamp(v, before, nil, v.Want.ConfigHashes); !r.Config.Target.SameAs(before) {
		restartStep(r)
	}
	if waits {
		notePendingConfig(v, r)
	} else if r.Good != nil {
		r.Config.Good = restamp(v, r.Config.Good, nil, v.Signals.Config.Hashes(v.App, r.Good.Contents))
	}
}

// restamp returns stamps as they are once the pods have the config of hashes. A process
// whose config is that of the good pods gets their stamp, so that it does not restart.
func restamp(v *view, stamps, good revision.Stamps, hashes map[string]string) revision.Stamps {
	next := revision.Stamps{}
	maps.Copy(next, stamps)
	for process, hash := range hashes {
		old := stamps[process]
		if hash == "" || hash == old.Hash || hash == old.Pending {
			continue
		}
		stamp := revision.Stamp{Hash: hash, Annotation: hash}
		// Only a template that changes restarts its pods.
		taken := func(s revision.Stamp) bool { return s.Hash != "" && s.Annotation == "" }
		if first := baseline(v, process); hash == good[process].Hash {
			stamp.Annotation = good[process].Annotation
		} else if (first == hash || first == "") && !taken(old) && !taken(good[process]) {
			stamp.Annotation = ""
		}
		next[process] = stamp
	}
	return next
}

// baseline returns the hash of the config that a process's workload began with.
func baseline(v *view, process string) string { return preservedOf(v, process).ConfigBaseline }

func preservedOf(v *view, process string) workload.Preserved {
	p, _ := v.App.Processes.Named(process)
	return ptr.Deref(v.Preserved.Workloads[p.Workload], workload.Preserved{})
}

// stampsIn reads the stamps of a revision that has none on record.
func stampsIn(v *view, contents revision.Contents) revision.Stamps {
	stamps := revision.Stamps{}
	for process, template := range contents.Templates {
		annotation := revision.ConfigAnnotation(template)
		stamp := revision.Stamp{Hash: cmp.Or(annotation, baseline(v, process)), Annotation: annotation}
		if live := preservedOf(v, process); annotation != "" && annotation == live.ConfigMark {
			stamp.Hash = live.ConfigHash
		}
		stamps.Set(process, stamp)
	}
	return stamps
}

// firstStamps returns the stamps with which a release of new code begins.
func firstStamps(v *view, r *record.Record) revision.Stamps {
	stamps := revision.Stamps{}
	for process, template := range v.Want.Templates {
		stamp := revision.Stamp{Hash: v.Want.ConfigHashes[process], Annotation: revision.ConfigAnnotation(template)}
		if good := r.Config.Good[process]; good.Hash != "" && good.Hash == stamp.Hash {
			stamp.Annotation = good.Annotation
		}
		stamps.Set(process, stamp)
	}
	return stamps
}

// notePendingConfig makes the config as it is now a part of the release, so that the good pods do not restart for it.
func notePendingConfig(v *view, r *record.Record) {
	r.Config.Good = r.Config.Good.WithoutPending()
	for process, hash := range v.Signals.Config.Hashes(v.App, r.Good.Contents) {
		if stamp := r.Config.Good[process]; hash != stamp.Hash {
			stamp.Pending = hash
			r.Config.Good.Set(process, stamp)
		}
	}
}

// describeConfigRelease returns a sentence to add to a message if the release is of nothing but a change of config.
func describeConfigRelease(v *view, r *record.Record) string {
	var names []string
	for _, ref := range revision.AppRefs(v.App).Sorted() {
		if ref.Kind == "ConfigMap" || v.App.Main().Rollout.OnConfigChange == appv1.ConfigChangeRelease {
			names = append(names, ref.String())
		}
	}
	if r.Good == nil || r.Good.Code != r.Target.Code || len(names) == 0 || r.Config.Target.SameAs(r.Config.Good) {
		return ""
	}
	sentence := ". This release is for a change of the data in " + strings.Join(names, " or ") + ", which the stable pods do not have yet"
	if v.App.Freeze != nil {
		return sentence
	}
	return sentence + "; rollout.onConfigChange: Restart would just restart them"
}
