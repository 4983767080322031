package model

import (
	"fmt"
	"testing"

	"nebula.io/appservice-operator/controllers/object"
)

// change applies the last spec with other code.
func change(s *simulation, code Code) {
	spec := s.run.spec
	spec.Code = code
	s.run.apply(spec)
}

// These sequences are too rare for each seed to draw them.
func TestRareSequencesBreakNoInvariant(t *testing.T) {
	service, record := object.Ref{Kind: "Service", Name: AppName}, object.Ref{Kind: "ConfigMap", Name: AppName + "-release"}
	for name, test := range map[string]struct {
		gates Gates
		play  func(s *simulation)
	}{
		"the Service is deleted as a port change fails": {Gates{}, func(s *simulation) {
			s.run.delete(service)
			change(s, Code{Image: "crash:1", Port: 8080})
		}},
		"the old pods get ready only after a port change": {Gates{}, func(s *simulation) {
			s.run.evict(0)
			s.run.evict(0)
			s.runControllers()
			change(s, Code{Image: "crash:1", Port: 8080})
		}},
		"the Service and the record are deleted while a port change is held": {Gates{Canary: true}, func(s *simulation) {
			change(s, Code{Image: "web:1", Port: 8080})
			s.Settle()
			s.run.delete(service)
			s.run.delete(record)
		}},
		"a canary on another port is scaled": {Gates{Canary: true}, func(s *simulation) {
			change(s, Code{Image: "web:1", Port: 8080})
			s.Settle()
			s.run.promote(0)
		}},
		"the port changes under a canary that the route leads to": {Gates{Canary: true, Route: true}, func(s *simulation) {
			change(s, Code{Image: "web:2", Port: 80})
			s.Settle()
			change(s, Code{Image: "web:2", Port: 8080})
		}},
		"a blue/green release of another port is aborted as it goes to all pods": {Gates{BlueGreen: true}, func(s *simulation) {
			change(s, Code{Image: "web:1", Port: 8080})
			s.Settle()
			s.run.promote(0)
			s.Step(5)
			s.run.abort(0)
		}},
		"a worker crashes in a rollout, and is stopped": {Gates{Worker: true, AutoRollback: true}, func(s *simulation) {
			change(s, Code{Image: "web:2", Port: 80, CrashWorker: true})
			s.Settle()
			spec := s.run.spec
			spec.WorkerStopped = true
			s.run.apply(spec)
		}},
		"the Secret changes while a claim is refused and a worker is slow": {Gates{Worker: true}, func(s *simulation) {
			change(s, Code{Image: "web:1", Port: 80, SlowWorker: true})
			s.Settle()
			s.run.refused = "PersistentVolumeClaim"
			s.SetQuota(s.run.refused)
			change(s, Code{Image: "web:1", Port: 80, SlowWorker: true, Storage: true})
			s.Settle()
			s.run.rotate(0)
		}},
		"a revision that was kept for its users is put back and aborted": {Gates{Worker: true, Hook: true}, func(s *simulation) {
			for _, image := range []string{"web:2", "web:3", "web:2"} {
				change(s, Code{Image: image, Port: 80, CrashWorker: true})
				s.Settle()
			}
			s.run.abort(0)
		}},
		"the files change before a hook's pod has started": {Gates{Hook: true}, func(s *simulation) {
			change(s, Code{Image: "web:2", Port: 80, File: "a"})
			s.Step(2)
			change(s, Code{Image: "web:2", Port: 80, File: "b"})
		}},
		"the files change under a canary whose next pods fail": {Gates{Canary: true, Route: true}, func(s *simulation) {
			change(s, Code{Image: "web:2", Port: 80, File: "a"})
			s.Settle()
			change(s, Code{Image: "crash:1", Port: 80, File: "b"})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSimulation(t, test.gates)
			s.run.install()
			s.Settle()
			test.play(s)
			s.Settle()
			if err := s.run.recover(); err != nil {
				t.Fatal(err)
			}
		})
	}
}

// These go wrong only if the last change comes in one particular pass, so each is tried.
func TestAChangeAtAnyStepBreaksNoInvariant(t *testing.T) {
	image := func(s *simulation, image string) {
		code := s.run.spec.Code
		code.Image = image
		change(s, code)
	}
	for name, test := range map[string]struct {
		gates       Gates
		begin, last func(s *simulation)
	}{
		"a release is overtaken as it ends, and is put back": {
			Gates{Hook: true, PostDeploy: true},
			func(s *simulation) { image(s, "web:2") },
			func(s *simulation) { image(s, "web:3"); s.Step(3); image(s, "web:2") },
		},
		"the Secret changes again as a blue/green Service moves": {
			Gates{BlueGreen: true},
			func(s *simulation) { image(s, "web:2"); s.Settle(); s.run.rotate(0); s.Step(1); image(s, "web:1") },
			func(s *simulation) { s.run.rotate(0) },
		},
	} {
		for steps := range 12 {
			t.Run(fmt.Sprint(name, " ", steps), func(t *testing.T) {
				s := newSimulation(t, test.gates)
				s.run.install()
				s.Settle()
				test.begin(s)
				s.Step(steps)
				test.last(s)
				s.Wait()
			})
		}
	}
}
