package upgrade

import "nebula.io/appservice-operator/tests/kit"

// scenario is one app's way through the upgrade, in a namespace of its own.
type scenario struct {
	name string
	// prepare runs under the released operator, so it can use only what that release has.
	prepare func(*kit.Space)
	// images are those of the app's stable and canary pods at the time of the upgrade.
	images []string
	// finish runs under today's operator, and takes the app to a complete rollout.
	finish func(*kit.Space)
}

// scenariosSince holds the scenarios that each release made possible. They run from every later release too.
var scenariosSince = map[string][]scenario{
	"b4c8a19": sinceB4c8a19,
	"f5c8daa": sinceF5c8daa,
}

// The parts that specs are made of.
const (
	v1, v2 = "image: 'web:1', port: 80", "image: 'web:2', port: 80"

	manualCanary = ", rollout: {canary: {steps: [{weight: 50}]}}"
	quickHook    = ", hooks: {preDeploy: {command: [migrate]}}"
)
