package audit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// HoldoutStatus says what stands for the held-out test.
type HoldoutStatus string

// The held-out test's statuses.
const (
	Measured   HoldoutStatus = "measured"
	NotRun     HoldoutStatus = "not_run"
	NeverShown HoldoutStatus = "explicit_only"
)

// Holdout sums up the held-out test.
type Holdout struct {
	Status HoldoutStatus `json:"status"`
	Set    string        `json:"eval_set,omitempty"`
	Split  string        `json:"split,omitempty"`
	routing.Figures
	Lifted       []string `json:"lifted_queries"`
	ServedModels []string `json:"served_models"`
	Journals     []string `json:"journals"`
	Notes        []string `json:"notes"`
	// ImportedSets say how the eval sets were read, if they are not in the documented format.
	ImportedSets []routing.ImportedSet `json:"imported_sets,omitempty"`
}

// measurement is the target's report on the held-out cases alone.
type measurement struct {
	*routing.Report
	cases    *Cases
	position map[routing.CaseID]int // among the cases
	drift    drift
	failed   []*routing.Result
}

func (m *measurement) number(r *routing.Result) int { return m.position[r.Case] + 1 }

func (m *measurement) place(r *routing.Result) string {
	c := m.cases.Cases[m.position[r.Case]]
	return place(cmp.Or(c.Path, m.cases.Path), c.Line)
}

// judgeHeldOut returns nil if there is no valid measurement.
func (a *Audit) judgeHeldOut(r *Report, e Evidence) *measurement {
	r.Holdout = &Holdout{
		Status: NotRun, Lifted: []string{}, ServedModels: []string{}, Journals: []string{}, Notes: []string{},
	}
	notRun := func(reason, next string) *measurement {
		r.leave("holdout", reason, next)
		r.hold(heldOutRequirement, routing.EvidenceMissing, "the held-out test did not run: "+reason, next)
		return nil
	}
	switch {
	case a.Target.Hidden && a.around.listing == nil:
		return notRun("only the CLI can confirm that the model is not shown the skill", fmt.Sprint(a.around.NoListing))
	case a.Target.Hidden:
		r.Holdout.Status = NeverShown
		r.recordMet(heldOutRequirement)
		r.pass(Check{
			ID: "holdout", Category: HeldOutTest,
			Evidence: "the CLI does not show the skill to the model, so it fires on no query",
		})
		return nil
	case a.Target.File.PathGated():
		return notRun("with `paths` set, the model is shown the skill only after touching a matching file",
			"audit a copy without `paths`")
	case errors.Is(e.CasesErr, evalset.ErrNotFound):
		r.RunStatus = NeedsContext
		return notRun("there is no eval set", e.CasesErr.Error())
	case e.Cases == nil:
		return notRun("the eval set gives no held-out cases", fmt.Sprint(e.CasesErr))
	}
	r.Holdout.Set = e.Cases.Path
	r.Holdout.Split = e.Cases.Split
	r.Holdout.ImportedSets = e.ImportedSets
	for i, c := range e.Cases.Lifted {
		r.Holdout.Lifted = append(r.Holdout.Lifted, c.Query)
		r.advise(Check{
			ID: fmt.Sprint("lifted-", i+1), Category: HeldOutTest, Token: "NOT_HELD_OUT",
			Location: place(cmp.Or(c.Path, e.Cases.Path), c.Line),
			Evidence: quote(c.Query) + " stands in the skill's own text, so it was left out",
			Advice:   "ask for the same thing in other words",
		})
	}
	for i, c := range e.Cases.Selection {
		r.advise(Check{
			ID: fmt.Sprint("selection-", i+1), Category: HeldOutTest, Token: "NOT_HELD_OUT",
			Location: place(cmp.Or(c.Path, e.Cases.Path), c.Line),
			Evidence: quote(c.Query) + " was used to select the description, so it was left out",
			Advice:   "add cases that no tuning has used, in a split named heldout",
		})
	}
	switch {
	case e.HeldOut == nil && e.Cases.Shortfall() != "":
		return notRun(e.Cases.Shortfall(), "add cases to "+e.Cases.Path+", then run with --measure")
	case e.HeldOut == nil:
		return notRun("nothing was measured", "run with --dry-run for the cost, then with --measure")
	case e.HeldOut.Declined:
		return notRun("it was declined", "run with --measure again")
	}
	m, err := a.measured(e.HeldOut, e.Cases)
	if err != nil {
		const next = "measure again with --measure"
		r.add(Check{ID: "holdout", Category: HeldOutTest, Location: r.Path, Evidence: err.Error(), Advice: next}, Errored)
		r.hold(heldOutRequirement, routing.EvidenceMissing, "the held-out test has no valid results: "+err.Error(), next)
		return nil
	}
	m.drift.report(r)
	m.judge(r)
	return m
}

// measured scores the part of a batch that is about the target and the cases.
func (a *Audit) measured(attempt *Attempt, cases *Cases) (*measurement, error) {
	if attempt.Err != nil {
		return nil, attempt.Err
	}
	b := *attempt.Batch
	meant := skillname.Best(b.Targets, func(t routing.Target) skillname.Match {
		return max(skillname.Fit(t.Name, a.Target.Name), skillname.Fit(a.Target.Name, t.Name))
	})
	if len(meant) == 0 || b.Conditions().Kind != routing.Skills {
		return nil, fmt.Errorf("the journal did not measure %s", a.Target.Name)
	}
	target := meant[0]
	a.keepPresentVariant(&b, target.Name)
	if cause := b.Variants[0].Unlisted[target.Name]; cause != "" {
		return nil, errors.New(cause)
	}
	m := &measurement{cases: cases, position: map[routing.CaseID]int{}, drift: a.driftSince(&b, target.Name)}
	if m.drift.invalid != nil {
		return nil, m.drift.invalid
	}
	for i, c := range cases.Cases {
		m.position[routing.NewCaseID(c.Query, c.Context()...)] = i
	}
	b.Sweep = false
	b.Neighbours = nil
	b.Requirements = nil
	b.Targets = []routing.Target{target}
	b.Cases = slices.DeleteFunc(slices.Clone(b.Cases), func(c routing.Case) bool {
		_, heldOut := m.position[c.ID]
		selectedDescription := b.HeldOut != "" && !attempt.Batch.IsHeldOut(c) // in a tuning
		return !heldOut || selectedDescription
	})
	b.HeldOut = ""
	m.Report = &routing.Score(&b).Skills[0]
	for i := range m.Results {
		result := &m.Results[i]
		c := cases.Cases[m.position[result.Case]]
		if result.ShouldTrigger != cases.positive(c) {
			return nil, fmt.Errorf("%s was measured under another label than %s gives it", quote(c.Query), m.place(result))
		}
		result.Class = c.Class
		if result.Failed() {
			m.failed = append(m.failed, result)
		}
	}
	return m, nil
}

func (m *measurement) judge(r *Report) {
	checked := routing.DefaultMinimums().Check(m.Report)
	h := r.Holdout
	h.Status = Measured
	h.Figures = m.Figures
	h.ServedModels = m.ServedModels
	h.Journals = m.Journals
	h.Notes = append(h.Notes, slices.Concat(checked.Notes, m.Warnings)...)
	r.Simulated = r.Simulated || m.Simulated
	if m.Precision != nil && m.Recall != nil && m.Negatives > 0 {
		r.Score = new(int(math.Round(100 * min(*m.Precision, *m.Recall))))
	} else if m.Recall != nil && *m.Recall == 0 { // it never fired, so there is no precision
		r.Score = new(0)
	}
	if short := shortfall(m.Positives, m.Negatives); short != "" && !m.Incomplete() {
		r.hold(heldOutRequirement, routing.EvidenceMissing, short, "add cases to "+m.cases.Path+", then measure again")
	}
	next := "read the failed cases, change the description or the labels, then measure again"
	status := routing.EvidenceFailed
	if m.Incomplete() {
		next = finishRuns
		status = routing.EvidenceMissing
	}
	for _, reason := range checked.Reasons {
		r.hold(heldOutRequirement, status, "held-out test: "+reason, next)
	}
	if m.Stopped != "" {
		r.hold(heldOutRequirement, routing.EvidenceMissing, "the held-out test stopped early: "+m.Stopped, finishRuns)
	}
	r.recordMet(heldOutRequirement)

	results := make([]*routing.Result, len(m.cases.Cases))
	for i := range m.Results {
		results[m.position[m.Results[i].Case]] = &m.Results[i]
	}
	for i, result := range results {
		c := Check{
			ID: fmt.Sprint("holdout-", i+1), Category: HeldOutTest, Location: place(m.cases.Path, m.cases.Cases[i].Line),
		}
		if result == nil {
			c.Evidence = quote(m.cases.Cases[i].Query) + " is not in the journal"
			c.Advice = finishRuns
			r.add(c, Errored)
			continue
		}
		r.addResult(c, result, m.SkillName)
	}
}

const finishRuns = "make the runs that are lacking with --measure --resume"

// addResult maps a result to a check as it is.
func (r *Report) addResult(c Check, result *routing.Result, target string) {
	c.Evidence = describe(result, target)
	switch {
	case result.Pass == nil || result.ErroredRuns > 0 || result.MissingRuns > 0:
		c.Advice = cmp.Or(c.Advice, finishRuns)
		r.add(c, Errored)
	case result.Failed() && result.ShouldTrigger:
		c.Advice = "have the description cover requests of this kind, or correct the label"
		r.fail(c)
	case result.Failed():
		c.Advice = "have the description rule out requests of this kind, or correct the label"
		r.fail(c)
	default:
		c.Advice = ""
		r.pass(c)
	}
	if result.Failed() || slices.ContainsFunc(result.Observed, result.Wrong) {
		r.keepForRegression(RegressionCase{result.Query, result.ShouldTrigger, result.ExpectedSkill, result.Class})
	}
}

func describe(r *routing.Result, target string) string {
	parts := []string{quote(r.Title()) + " should fire"}
	if !r.ShouldTrigger {
		parts[0] = quote(r.Title()) + " should not fire"
	}
	if r.Explicit {
		parts[0] += ", and calls a command by name"
	} else if r.TriggerRate != nil {
		parts[0] += fmt.Sprintf(": rate %.2f (%d of %d)", *r.TriggerRate, r.Triggers, r.Runs)
	}
	if r.Why != nil {
		parts = append(parts, r.Why.Text)
	}
	if others := invoked(r, target); others != "" {
		parts = append(parts, "other skills: "+others)
	}
	if r.ErroredRuns > 0 {
		parts = append(parts, text.Count(r.ErroredRuns, "run")+" errored: "+r.Errors[0])
	}
	if r.MissingRuns > 0 {
		parts = append(parts, text.Count(r.MissingRuns, "run")+" never started")
	}
	if r.Runs > 0 {
		parts = append(parts, "model "+cmp.Or(strings.Join(r.ServedModels, ", "), "not recorded"))
	}
	return strings.Join(parts, "; ")
}

// invoked words the skills that a query fired, but for one.
func invoked(r *routing.Result, except string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(r.InvokedSkills)) {
		if name != except {
			parts = append(parts, name+" in "+text.Count(r.InvokedSkills[name], "run"))
		}
	}
	return listed(parts)
}
