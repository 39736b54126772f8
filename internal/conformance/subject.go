package conformance

import (
	"os"
	"slices"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

const (
	target               = "pdf"
	installedDescription = "Fill and merge PDF files."
	maxTurns             = 3
)

// script is one case, with what the model does on it.
type script struct {
	query    string
	positive bool
	turns    []fake.Turn
}

// subject is a driver under test. Set the first fields before open.
type subject struct {
	*testing.T
	setup        Setup
	options      probe.Options
	inProject    bool
	onlyIfListed string
	input        probe.Input // of every case

	world    *testkit.World
	launcher probe.Launcher
	batch    *routing.Batch
	work     probe.Work
}

// open gets ready to run each script once. When the test ends, it checks that nothing is left behind.
func (s *subject) open(scripts []script) {
	scenario := &fake.Scenario{Model: "served-1", Skills: []fake.Skill{
		{Name: target, Description: installedDescription},
		{Name: "docx", Description: "Edit Word documents."},
	}}
	s.batch = &routing.Batch{Settings: routing.DefaultSettings(), Targets: []routing.Target{{Name: target}}}
	s.batch.Settings.RunsPerQuery = 1
	inputs := map[routing.CaseID]probe.Input{}
	for i, one := range scripts {
		query := fake.Query{Query: one.query, IfListed: s.onlyIfListed, Runs: [][]fake.Turn{one.turns}}
		scenario.Queries = append(scenario.Queries, query)
		c := routing.Case{ID: routing.NewCaseID(one.query), Position: i, Query: one.query, Exclusive: true}
		if one.positive {
			c.Expected = target
		}
		s.batch.Cases = append(s.batch.Cases, c)
		inputs[c.ID] = s.input
	}
	s.launch(scenario)
	s.batch.Variants = []routing.Variant{{Conditions: s.launcher.Listing().AllConditions()}}
	s.work = probe.Work{
		Ledger:    routing.NewLedger(s.batch),
		Launchers: map[string]probe.Launcher{"": s.launcher},
		Inputs:    inputs,
		Workers:   3,
	}
}

func (s *subject) launch(scenario *fake.Scenario) {
	world, driver := s.setup(s.T, scenario)
	s.world = world
	world.Enter()
	project := ""
	if s.inProject {
		project = world.Dir
	}
	world.Must(driver.Find())
	workspace, err := probe.NewWorkspace(project)
	world.Must(err)
	s.Cleanup(func() {
		workspace.Close()
		world.Eventually("no process is left", func() bool { return len(world.Processes()) == 0 })
		if _, err := os.Stat(workspace.Scratch); err == nil {
			s.Error("the scratch folder is still there")
		}
	})
	s.options.MaxTurns = maxTurns
	s.launcher, err = driver.Prepare(s.Context(), workspace, s.options.WithDefaults())
	world.Must(err)
	s.Cleanup(s.launcher.Close)
	world.Must(s.launcher.Activate(s.Context()))
	if world.API != nil && len(world.API.Requests()) > 0 {
		s.Error("the model was called before any run")
	}
}

func (s *subject) mustRun() {
	s.Helper()
	s.world.Must(probe.Run(s.Context(), s.work))
}

func (s *subject) result(query string) routing.Result {
	results := routing.Score(s.batch).Skills[0].Results
	return results[slices.IndexFunc(results, func(r routing.Result) bool { return r.Query == query })]
}
