package routing

import (
	"fmt"
	"slices"
	"strings"
)

// NeighbourReport is the result of the neighbours' positives.
type NeighbourReport struct {
	Changed []string          `json:"changed"`
	Skills  []NeighbourResult `json:"skills"`
	Taken   []MisroutedQuery  `json:"taken"`
	// LeftOut are the queries with runs that were never made. Only those that are required fail a check.
	LeftOut  []NeighbourQuery `json:"left_out"`
	NotTried int              `json:"skills_not_tried"`
	// Check is set under --check.
	Check *NeighbourCheck `json:"check,omitempty"`

	// requirements hold the evidence on each required query, and on each shard's search.
	requirements []Requirement
	missingRuns  int
}

// NeighbourCheck is the verdict on the neighbours.
type NeighbourCheck struct {
	Passed  bool     `json:"passed"`
	Reasons []string `json:"reasons"`
}

// NeighbourResult counts one neighbour's positives that have a valid run.
type NeighbourResult struct {
	Skill   string `json:"skill"`
	Queries int    `json:"queries"`
	Passed  int    `json:"passed"`
}

// NeighbourQuery is one positive of a neighbour.
type NeighbourQuery struct {
	Skill string `json:"skill"`
	Query string `json:"query"`
	About
}

// Title is as that of a Result.
func (q NeighbourQuery) Title() string { return q.title(q.Query) }

// MisroutedQuery is a neighbour's positive of whose runs the changed skills won most.
type MisroutedQuery struct {
	NeighbourQuery
	// By names the changed skill, or several as "a or b".
	By   string `json:"by"`
	Won  int    `json:"won"`
	Runs int    `json:"runs"`
	// PassesAtBase is null if the runs under the base descriptions were not all made.
	PassesAtBase *bool `json:"passes_at_base"`
	WonAtBase    int   `json:"won_at_base"`
	RunsAtBase   int   `json:"runs_at_base"`
	// Proven is set if it passes at the base, and By wins significantly more runs than there.
	Proven bool `json:"proven"`
}

// Text describes the query in one sentence.
func (q MisroutedQuery) Text() string {
	var atBase string
	switch {
	case q.Proven:
		atBase = "it passes under the base description"
	case q.PassesAtBase == nil:
		atBase = "its runs under the base description were not all made, so raise the cap or --resume"
	case !*q.PassesAtBase:
		atBase = "it fails under the base description too"
	default:
		atBase = fmt.Sprintf("that is not significantly more than %d of %d under the base description",
			q.WonAtBase, q.RunsAtBase)
	}
	return fmt.Sprintf("%s wins %d of %d runs of %.80q, a query of %s; %s",
		q.By, q.Won, q.Runs, q.Title(), q.Skill, atBase)
}

// buildNeighbourReport returns nil for a batch without neighbours. It adds the errored runs to errored.
func (l *Ledger) buildNeighbourReport(errored map[runKey]bool) *NeighbourReport {
	neighbours := l.batch.Neighbours
	if neighbours == nil {
		return nil
	}
	report := &NeighbourReport{
		Changed: neighbours.Changed, NotTried: neighbours.NotTried,
		Skills: []NeighbourResult{}, Taken: []MisroutedQuery{}, LeftOut: []NeighbourQuery{},
	}
	required, optional := l.partitionNeighbourCases()
	for _, c := range required {
		outcome := l.evaluateNeighbour(c)
		noteErrors(errored, outcome.head.unit, outcome.head.runs)
		noteErrors(errored, outcome.base.unit, outcome.base.runs)
		report.addRequiredQuery(c, &outcome, l.batch.Settings)
	}
	for _, c := range optional {
		report.LeftOut = append(report.LeftOut, NeighbourQuery{c.Expected, c.Query, c.About})
	}
	isUntried := map[string]bool{}
	for _, query := range report.LeftOut {
		isUntried[query.Skill] = true
	}
	for _, result := range report.Skills {
		delete(isUntried, result.Skill)
	}
	report.NotTried += len(isUntried)
	for _, shard := range l.batch.Shards.listPresent() {
		if !slices.ContainsFunc(l.batch.NeighbourSearches, func(s NeighbourSearch) bool { return s.Shard == shard }) {
			requirement := l.batch.Shards.newRequirement(shard)
			requirement.Record(EvidenceMissing, "its journal does not show that the neighbour runs were finished; "+
				"continue it with --resume")
			report.requirements = append(report.requirements, requirement)
		}
	}
	return report
}

func (r *NeighbourReport) addRequiredQuery(c *Case, outcome *neighbourOutcome, settings Settings) {
	query := NeighbourQuery{c.Expected, c.Query, c.About}
	missingRuns := 0
	for _, gap := range slices.Concat(outcome.head.gaps, outcome.base.gaps) {
		if !gap.hasTrial {
			missingRuns++
		}
	}
	if missingRuns > 0 {
		r.missingRuns += missingRuns
		r.LeftOut = append(r.LeftOut, query)
	}
	if outcome.head.validCount > 0 {
		r.countQuery(c.Expected, settings.triggers(outcome.head.passCount, outcome.head.validCount))
	}
	requirement := c.NeighbourRequirement()
	if outcome.hasMajority {
		by := strings.Join(slices.Sorted(slices.Values(outcome.head.winningSkills)), " or ")
		misrouted := MisroutedQuery{
			NeighbourQuery: query, By: by, Won: outcome.head.winCount, Runs: outcome.head.validCount,
			PassesAtBase: outcome.passesAtBase, WonAtBase: outcome.base.winCount, RunsAtBase: outcome.base.validCount,
			Proven: outcome.isProven,
		}
		r.Taken = append(r.Taken, misrouted)
		if outcome.isProven {
			requirement.Record(EvidenceFailed, misrouted.Text())
		}
	}
	switch {
	case outcome.isComplete():
		requirement.Record(EvidenceMet, "")
	case outcome.isSuspected:
		requirement.Record(EvidenceMissing, "a changed skill triggered on it, and the runs that would confirm that "+
			"errored or were not made; continue with --resume")
	default:
		requirement.Record(EvidenceMissing, "its run errored or was not made; continue with --resume")
	}
	r.requirements = append(r.requirements, requirement)
}

func (r *NeighbourReport) countQuery(skill string, passed bool) {
	i := slices.IndexFunc(r.Skills, func(n NeighbourResult) bool { return n.Skill == skill })
	if i < 0 {
		i = len(r.Skills)
		r.Skills = append(r.Skills, NeighbourResult{Skill: skill})
	}
	r.Skills[i].Queries++
	if passed {
		r.Skills[i].Passed++
	}
}

// ListHarmedSkills names the neighbours that have a proven misrouted query. It accepts a nil report.
func (r *NeighbourReport) ListHarmedSkills() []string {
	if r == nil {
		return nil
	}
	var names []string
	for _, query := range r.Taken {
		if query.Proven {
			names = appendNew(names, query.Skill)
		}
	}
	return names
}

// Verdict passes if every required query has its runs and none is proven to be misrouted.
func (r *NeighbourReport) Verdict() *NeighbourCheck {
	check := &NeighbourCheck{Reasons: []string{}}
	for _, requirement := range r.requirements {
		if requirement.Status != EvidenceMet {
			check.Reasons = append(check.Reasons, requirement.String())
		}
	}
	check.Passed = len(check.Reasons) == 0
	return check
}
