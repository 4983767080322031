package model

import (
	"flag"
	"os"
	"runtime/debug"
	"testing"

	"pgregory.net/rapid"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

func TestMain(m *testing.M) {
	// These are defaults, which the command line overrides.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "120", "rapid.nofailfile": "true", "rapid.shrinktime": "5s"} {
		_ = flag.Set(name, value)
	}
	// The heap is tiny, so by default much of the time would go to collecting it.
	debug.SetGCPercent(1000)
	os.Exit(m.Run())
}

func TestRandomSequencesBreakNoInvariant(t *testing.T) {
	for i, app := range []struct {
		name  string
		gates Gates
	}{
		{"plain", Gates{}},
		{"hook", Gates{Hook: true, OnConfigChange: appv1.ConfigChangeRelease}},
		{"canary", Gates{Canary: true}},
		{"rollback", Gates{AutoRollback: true}},
		{"recreate", Gates{AutoRollback: true, Recreate: true, OnConfigChange: appv1.ConfigChangeRelease}},
		{"route", Gates{Canary: true, Route: true, OnConfigChange: appv1.ConfigChangeRelease}},
		{"hook-canary", Gates{Hook: true, Canary: true, OnConfigChange: appv1.ConfigChangeRelease}},
		{"hook-rollback", Gates{Hook: true, AutoRollback: true}},
		{"restart-only", Gates{Hook: true, Canary: true, AutoRollback: true, OnConfigChange: appv1.ConfigChangeRestart}},
		{"everything", Gates{Hook: true, Canary: true, AutoRollback: true, Route: true}},
		{"blue-green", Gates{BlueGreen: true}},
		{"blue-green-rollback", Gates{Hook: true, BlueGreen: true, AutoRollback: true, Route: true}},
		{"worker", Gates{Worker: true}},
		{"worker-canary", Gates{Worker: true, Hook: true, Canary: true, AutoRollback: true, OnConfigChange: appv1.ConfigChangeRelease}},
		{"verify", Gates{Verify: true}},
		{"verify-canary", Gates{Verify: true, Canary: true, Route: true}},
		{"verify-blue-green", Gates{Verify: true, BlueGreen: true, OnConfigChange: appv1.ConfigChangeRelease}},
		{"post-deploy", Gates{Hook: true, PostDeploy: true}},
		{"check", Gates{Canary: true, Check: true}},
		{"by-hand", Gates{Hook: true, Canary: true, Rollback: true}},
		{"blue-green-by-hand", Gates{BlueGreen: true, Rollback: true, Outage: true}},
		{"worker-hook", Gates{Worker: true, Hook: true, PostDeploy: true, Outage: true}},
		{"idle", Gates{Worker: true, Hook: true, Idle: true}},
		{"restore", Gates{Worker: true, Hook: true, Canary: true, Restore: true}},
		{"class", Gates{Class: true, Hook: true, Canary: true}},
		{"platform", Gates{Class: true, Worker: true, Hook: true, Verify: true, PostDeploy: true, Canary: true, Check: true, AutoRollback: true, Rollback: true}},
		{"preview", Gates{Canary: true, Preview: true, Notify: true}},
		{"header", Gates{Canary: true, Preview: true, Route: true, Verify: true, Check: true, Compare: true}},
		{"workers-in-canary", Gates{Canary: true, Preview: true, Worker: true, WorkerCanary: true, Notify: true}},
		{"frozen-plain", Gates{Freeze: true}},
		{"frozen", Gates{Freeze: true, Hook: true, Canary: true, Check: true, Rollback: true, Notify: true}},
		{"frozen-class", Gates{Freeze: true, Class: true, BlueGreen: true, Notify: true}},
	} {
		t.Run(app.name, func(t *testing.T) {
			t.Parallel()
			sequences := Sequences(app.gates, uint64(i))
			rapid.Check(t, func(t *rapid.T) {
				if err := newSimulation(t, app.gates).run.Play(sequences.Draw(t, "actions")); err != nil {
					t.Fatal(err)
				}
			})
		})
	}
}
