package probe_test

import (
	"context"
	"fmt"
	"log"

	"trigger-probe/internal/fake"
	"trigger-probe/probe"
	"trigger-probe/probe/claude"
	"trigger-probe/routing"
)

// newDriver stands for &claude.Driver{}, which would call a real model on your login.
func newDriver() probe.Driver {
	firesPDF := []fake.Turn{{Call: fake.Call{Skill: "pdf"}}}
	return &fake.Driver{Driver: &claude.Driver{}, Scenario: &fake.Scenario{
		Skills:  []fake.Skill{{Name: "pdf", Description: "Fill and merge PDF files."}},
		Queries: []fake.Query{{Query: "Merge these scans", Runs: [][]fake.Turn{firesPDF}}},
	}}
}

func Example() {
	if err := measure(context.Background(), newDriver(), "pdf", "Merge these scans"); err != nil {
		log.Fatal(err)
	}
	// Output: pdf fired in 5 of 5 runs
}

func measure(ctx context.Context, driver probe.Driver, skill, query string) error {
	workspace, err := probe.NewWorkspace("")
	if err != nil {
		return err
	}
	defer workspace.Close()

	// This is free, and says what the model would be shown.
	launcher, err := driver.Prepare(ctx, workspace, probe.Options{})
	if err != nil {
		return err
	}
	defer launcher.Close()

	// This starts the user's session hooks and MCP servers.
	if err := launcher.Activate(ctx); err != nil {
		return err
	}
	batch := &routing.Batch{
		Settings: routing.DefaultSettings(),
		Targets:  []routing.Target{{Name: skill}},
		Cases:    []routing.Case{{ID: routing.NewCaseID(query), Query: query, Expected: skill}},
	}
	batch.Variants = []routing.Variant{{Conditions: launcher.Listing().AllConditions()}}

	// This spends.
	work := probe.Work{Ledger: routing.NewLedger(batch), Launchers: map[string]probe.Launcher{"": launcher}}
	if err := probe.Run(ctx, work); err != nil {
		return err
	}
	result := routing.Score(batch).Skills[0].Results[0]
	fmt.Printf("%s fired in %d of %d runs\n", skill, result.Triggers, result.Runs)
	return nil
}
