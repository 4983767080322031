package release

import (
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// upgrade fills in what a record of version 1 lacks, and only live objects can tell. It
// takes the pods to have the config that they should, so that none restarts.
func upgrade(v *view, r *record.Record) {
	lacks := r.Lacks
	if r.Lacks.Contents, r.Lacks.Config = false, false; lacks.Contents {
		r.Good.Contents = revision.Running(v.App, v.Children, r.Good.Main())
	}
	if !lacks.Config {
		return
	}
	if r.Good != nil {
		r.Config.Good = stampsIn(v, r.Good.Contents)
		notePendingConfig(v, r)
	}
	// The target's name is a hash of code and config together, and the config may have changed since.
	live, main := ptr.Deref(v.Preserved.Workloads[v.App.Main().Workload], workload.Preserved{}), resolve.MainProcess
	for _, stamp := range []revision.Stamp{firstStamps(v, r)[main], {Hash: live.ConfigHash, Annotation: live.ConfigHash}, {Hash: live.ConfigBaseline}} {
		stamps := revision.Stamps{}
		if stamps.Set(main, stamp); v.Want.IDWith(stamps) == r.Target.ID {
			r.Target.Code, r.Config.Target = v.Want.Code, stamps
			return
		}
	}
}
