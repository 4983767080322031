package release

import "nebula.io/appservice-operator/controllers/record"

// verifyCanary runs the verify hook's Job against the canary, which users cannot reach yet.
// The good revision runs. A Job that has begun goes on, even if a pod turns unready.
//
//	the app is stopped, or not split by track      stay, with no canary and no Job
//	no pods and no good revision are left          Promoting
//	the Job has succeeded, or the hook is removed  Canary
//	the Job has failed                             Failed, with VerifyFailed
func verifyCanary(v *view, r *record.Record) decision {
	if d, suspended := suspendCanary(v, r); suspended {
		return d
	}
	return runVerify(v, r, record.Canary).withCanary()
}
