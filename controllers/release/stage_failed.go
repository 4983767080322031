package release

import "nebula.io/appservice-operator/controllers/record"

// failed is the end of a release that has failed. The good revision runs, and a canary drains and then
// goes. Only an event leads on from here: new code or config, a retry, an edit of the hook
// that failed, a rollbackWindow that now covers the code, or a rollback.
func failed(r *record.Record) decision {
	return waitFor(r.Failure.Reason, "%s", r.Failure.Message).stalled()
}
