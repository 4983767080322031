package release

import "nebula.io/appservice-operator/controllers/record"

// verifyStable runs the verify hook's Job against the stable pods, for a release that has had
// no canary to verify. The target runs. A Job that has begun goes on, even if it has brought the pods down.
//
//	the app is stopped                             stay, with no Job
//	the Job has succeeded, or the hook is removed  Promoting
//	the Job has failed                             Failed, with VerifyFailed
//	a process runs out of time                     as in Promoting
func verifyStable(v *view, r *record.Record) decision {
	if v.App.Spec.Stopped && verifyIsDue(v, r) {
		return stay()
	}
	return stayRollingOut(v, r, runVerify(v, r, record.Promoting))
}
