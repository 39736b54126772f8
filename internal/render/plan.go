package render

import (
	"fmt"

	"trigger-probe/costguard"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// Plan shows a dry run.
func (t Terminal) Plan(plan costguard.Plan, importedSets []routing.ImportedSet) error {
	p := t.page()
	p.say(bold, "Dry run: nothing was started")
	p.say(plain, fmt.Sprintf("Queries: %d (%d should fire), up to %s each", plan.PlannedQueries, plan.PositiveQueries,
		text.Count(plan.RunsPerQuery, "run")))
	for _, line := range routing.FormatImportedSets(importedSets) {
		p.say(plain, line)
	}
	if plan.Variants > 0 {
		p.say(plain, fmt.Sprint("Variants: ", plan.Variants))
	}
	if plan.Sampling != "" {
		p.say(plain, plan.Sampling)
	}
	verdict, tone := "within", green
	if !plan.WithinLimit {
		verdict, tone = "OVER", red
	}
	p.say(tone, fmt.Sprintf("Calls: %d, %s the limit of %d (%s mode)", plan.TotalAPICalls, verdict, plan.Limit, plan.Mode))
	p.say(plain, fmt.Sprintf("Time: at most %g min, with %s and %g s a call", plan.EstimatedMaxMinutes,
		text.Count(plan.NumWorkers, "worker"), plan.TimeoutPerCallS))
	if plan.Likely != nil {
		p.say(plain, plan.Likely.String())
	}
	p.say(plain, "Folder: "+plan.Cwd)
	if len(plan.CLIArguments) > 0 {
		p.say(plain, fmt.Sprintf("Passed to the CLI: %q", plan.CLIArguments))
	}
	if plan.Hint != "" {
		fmt.Fprintln(p, "Hint:", text.Block(plan.Hint)) // unwrapped, so that it can be copied
	}
	return p.Flush()
}
