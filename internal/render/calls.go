package render

import (
	"fmt"

	"trigger-probe/costguard"
)

// CallPlan shows the dry run of a command that puts questions to the model.
func (t Terminal) CallPlan(plan costguard.Plan) error {
	p := t.page()
	p.say(bold, "Dry run: nothing was started")
	if plan.WithinLimit {
		p.say(green, fmt.Sprintf("Calls: %d, within the limit of %d", plan.TotalAPICalls, plan.Limit))
	} else {
		p.say(red, fmt.Sprintf("Calls: %d, OVER the limit of %d; --max-calls raises it",
			plan.TotalAPICalls, plan.Limit))
	}
	p.say(plain, fmt.Sprintf("Time: at most %g min", plan.EstimatedMaxMinutes))
	return p.Flush()
}
