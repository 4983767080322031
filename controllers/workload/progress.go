package workload

// standing is what a workload's status says, besides how many pods it has.
type standing struct {
	rolledOut, hasPods, serves, noNodes, gaveUp bool
	partition                                   int32
	refusal, templateRefusal                    string
}

func (w *Workload) standing() standing {
	return standing{
		rolledOut: w.RolledOut, noNodes: w.NoNodes, gaveUp: w.GaveUp, partition: w.Partition, refusal: w.Refusal, templateRefusal: w.TemplateRefusal,
		// A stop waits for the last pod to go, and those who depend on an app for its first to serve. A canary's first is no such event.
		hasPods: w.Replicas > 0 || w.Wanted > 0, serves: w.Serves() || w.IsCanary(),
	}
}

// OnlyCountsMoved reports whether its status differs from an earlier one, of the same spec, as it does
// all through a healthy rollout. A CronJob has no such counts.
func (w *Workload) OnlyCountsMoved(before *Workload) bool {
	lostPods := w.Available < before.Available && w.Available < max(w.MinAvailable, min(w.Wanted, 1))
	// Until its controller has seen the spec, a pass cannot tell that it is paused, or which unready pods are in the way.
	showsObstacle := w.Observed && !before.Observed && (w.Paused || before.Ready < before.Replicas)
	return w.Selector != nil && !lostPods && !showsObstacle && w.standing() == before.standing()
}
