package audit

import (
	"errors"
	"fmt"
	"strings"

	"trigger-probe/probe"
	"trigger-probe/routing"
)

// FloorStatus is how the smallest measurement went.
type FloorStatus string

// The floor's statuses.
const (
	FloorConsistent    FloorStatus = "consistent"
	FloorDiverged      FloorStatus = "DIVERGED"
	FloorDeclined      FloorStatus = "DECLINED_BY_USER"
	FloorSkipped       FloorStatus = "SKIPPED"
	FloorNotApplicable FloorStatus = "N/A"
)

// Measurable reports whether the model can be shown the target at the start of a run.
func (a *Audit) Measurable() bool { return !a.Target.Hidden && !a.Target.File.PathGated() }

func (a *Audit) judgeFloor(r *Report, e Evidence) {
	required := e.Change != nil && e.Change.Widened != ""
	const next = "run with --floor"
	attempt := e.Floor
	switch {
	case !a.Measurable() || attempt == nil && !required:
		return
	case attempt == nil:
		r.EmpiricalFloor = FloorSkipped
		r.FloorDetail = "not-requested"
		r.leave("floor", "the floor was not asked for", next)
	case attempt.Declined:
		r.EmpiricalFloor = FloorDeclined
		r.leave("floor", "the floor was declined", next)
	case errors.Is(attempt.Err, probe.ErrNoCLI):
		r.EmpiricalFloor = FloorSkipped
		r.FloorDetail = "cli-missing"
		r.leave("floor", "the floor needs the CLI", attempt.Err.Error())
	default:
		a.judgeFloorRuns(r, attempt, e.Cases)
	}
	if required && r.EmpiricalFloor != FloorConsistent && r.EmpiricalFloor != FloorDiverged {
		r.hold(floorRequirement, routing.EvidenceMissing, "the floor is required, as "+e.Change.Widened, next)
	}
}

func (a *Audit) judgeFloorRuns(r *Report, attempt *Attempt, cases *Cases) {
	const again = "mend the cause, and run with --floor again"
	m, err := a.measured(attempt, cases)
	if err != nil {
		r.EmpiricalFloor = FloorSkipped
		r.FloorDetail = "errored: " + err.Error()
		r.add(Check{ID: "floor", Category: FloorTest, Location: r.Path, Evidence: err.Error(), Advice: again}, Errored)
		return
	}
	r.Simulated = r.Simulated || m.Simulated
	var diverged, errored []string
	for i := range m.Results {
		result := &m.Results[i]
		r.addResult(Check{
			ID: fmt.Sprint("floor-", i+1), Category: FloorTest, Location: m.place(result), Advice: again,
		}, result, m.SkillName)
		if c := r.Checks[len(r.Checks)-1]; c.Status == Failed {
			diverged = append(diverged, c.Evidence)
		} else if c.Status == Errored || result.Explicit {
			errored = append(errored, c.Evidence)
		}
	}
	switch {
	case len(diverged) > 0:
		r.EmpiricalFloor = FloorDiverged
		r.FloorDetail = strings.Join(diverged, ". ")
		r.hold(floorRequirement, routing.EvidenceFailed, "the floor diverged",
			"read the floor's failed case, then measure with --measure")
	case len(errored) > 0:
		r.EmpiricalFloor = FloorSkipped
		r.FloorDetail = "errored: " + errored[0]
	default:
		r.EmpiricalFloor = FloorConsistent
		r.recordMet(floorRequirement)
	}
}
