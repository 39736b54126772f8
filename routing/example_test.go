package routing_test

import (
	"fmt"

	"trigger-probe/routing"
)

func Example() {
	const query = "Pull the tables out of this report"
	batch := &routing.Batch{
		Settings: routing.DefaultSettings(),
		Variants: []routing.Variant{{Conditions: routing.Conditions{Kind: routing.Skills, MaxTurns: 6}}},
		Targets:  []routing.Target{{Name: "pdf"}},
		Cases:    []routing.Case{{ID: routing.NewCaseID(query), Query: query, Expected: "pdf"}},
	}

	// The ledger says which runs are due. Here a rival wins all but the first.
	ledger := routing.NewLedger(batch)
	for _, unit := range ledger.Units() {
		for _, job := range ledger.Due(unit) {
			call := routing.Call{Turn: 1, Action: routing.PicksSkill, Name: "xlsx"}
			if job.Run == 0 {
				call.Name = "pdf"
			}
			ledger.Record(&routing.Trial{Job: job, Calls: []routing.Call{call}, Ending: routing.Answered})
		}
	}

	report := routing.Score(batch).Skills[0]
	fmt.Println(*report.Recall, report.Results[0].Why.Text)
	// Output: 0.2 xlsx won
}
