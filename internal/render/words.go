// Package render shows reports to people and to CI systems. Whatever came from
// a user, a model or the CLI stays text in every format.
package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

const simulatedNote = "SIMULATED: a scripted model answered, not a real one"

func number(v *float64) string {
	if v == nil {
		return "n/a"
	}
	return fmt.Sprintf("%.2f", *v)
}

// figure is like "0.80 (0.44-0.97)".
func figure(v *float64, i *routing.Interval) string {
	if v == nil || i == nil {
		return number(v)
	}
	return fmt.Sprintf("%.2f (%.2f-%.2f)", *v, i.Low, i.High)
}

func status(r *routing.Result) string {
	switch {
	case r.Pass == nil && r.ErroredRuns > 0:
		return "ERROR"
	case r.Pass == nil:
		return "NOT RUN"
	case *r.Pass:
		return "ok"
	}
	return "FAIL"
}

// noteworthy results are those that a long report cannot leave out.
func noteworthy(r *routing.Result) bool {
	return r.Failed() || r.ErroredRuns > 0 || len(r.Problems) > 0
}

func wanted(positive bool) string {
	if positive {
		return "fire"
	}
	return "stay out"
}

func fired(r *routing.Result) string {
	if r.Explicit {
		return "explicit"
	}
	return fmt.Sprintf("%d/%d", r.Triggers, r.Runs)
}

// remarks are the reason of a failure, and anything else that the rate hides.
func remarks(r *routing.Result) []string {
	var lines []string
	if r.Why != nil && r.Explicit {
		lines = append(lines, r.Why.Text)
	} else if r.Why != nil {
		lines = append(lines, fmt.Sprintf("%s, in %d of %s", r.Why.Text, r.Why.Runs, text.Count(r.Runs, "run")))
	}
	if r.AcceptedInstead > 0 {
		lines = append(lines, "another of the expected skills fired in "+text.Count(r.AcceptedInstead, "run"))
	}
	if len(r.Problems) > 0 {
		lines = append(lines, "not run as written: "+text.Clip(strings.Join(r.Problems, "; "), 300))
	}
	if r.OnThreshold {
		lines = append(lines, "exactly on the threshold")
	}
	if r.ErroredRuns > 0 {
		lines = append(lines, fmt.Sprintf("%s errored: %s", text.Count(r.ErroredRuns, "run"), r.Errors[0]))
	}
	return lines
}

// story tells what the model did in one run.
func story(run routing.Run) string {
	var steps []string
	for i, c := range run.Calls {
		step := c.Tool
		if detail := c.Name + c.Input; detail != "" {
			step += "(" + detail + ")"
		}
		if c.FoundNothing {
			step += " found nothing"
		} else if c.Refused && c.Turn != run.FiredAt && c.Action != routing.Asks {
			step += " refused"
		}
		if i == 0 || c.Turn != run.Calls[i-1].Turn {
			step = fmt.Sprintf("turn %d: %s", c.Turn, step)
		}
		steps = append(steps, step)
	}
	switch {
	case run.Error != nil:
		steps = append(steps, "error, "+run.Error.Error())
	case run.Ending == routing.Answered:
		steps = append(steps, `it answered: "`+run.Reply+`"`)
	case run.Reply != "":
		steps = append(steps, run.Ending.Text()+`: "`+run.Reply+`"`)
	default:
		steps = append(steps, run.Ending.Text())
	}
	return strings.Join(steps, "; ")
}

func counts(s routing.Summary) string {
	line := fmt.Sprintf("%d passed, %d failed", s.Passed, s.Failed)
	if s.Errored > 0 {
		line += fmt.Sprintf(", %d with no valid run", s.Errored)
	}
	if s.ModelLabelled > 0 {
		line += fmt.Sprintf("; %d model-labelled", s.ModelLabelled)
	}
	if s.FromTranscripts > 0 {
		line += fmt.Sprintf("; %d from transcripts", s.FromTranscripts)
	}
	return line
}

func leaks(r *routing.Report) string {
	var parts []string
	for _, l := range r.Leaks[:min(len(r.Leaks), 5)] {
		parts = append(parts, fmt.Sprintf("%s in %s of %s (won %d)", l.Skill, text.Count(l.Runs, "run"),
			text.Count(l.Queries, "query"), l.Won))
	}
	return strings.Join(parts, "; ")
}

func topLeak(r *routing.Report) string {
	if len(r.Leaks) == 0 {
		return ""
	}
	return r.Leaks[0].Skill
}

func title(s *routing.Sweep) string {
	if s.Single {
		return s.Skills[0].SkillName
	}
	return "Sweep of " + text.Count(len(s.Skills), "skill")
}

func spending(s *routing.Sweep) string {
	return cost(&s.Outcome) + ", model " + cmp.Or(strings.Join(s.ServedModels, ", "), "not recorded")
}

func cost(s *routing.Outcome) string {
	line := text.Count(s.TotalAPICalls, "run")
	if s.ErroredRuns > 0 {
		line += fmt.Sprintf(" (%d errored)", s.ErroredRuns)
	}
	line += ", " + s.Cost.String()
	if t := s.Tokens; t.Total() > 0 {
		size := fmt.Sprintf("%.0fk", float64(t.Total())/1e3)
		if t.Total() >= 1e6 {
			size = fmt.Sprintf("%.1fM", float64(t.Total())/1e6)
		}
		line += fmt.Sprintf(", %s tokens (%d%% from cache)", size, 100*t.CacheRead/t.Total())
	}
	return line
}

// Troubles are the reasons for which a report may end a command with a failure.
func Troubles(s *routing.Sweep) []string {
	lines := OutcomeTroubles(&s.Outcome)
	if failed, passed := checks(s); !passed {
		lines = append(lines, failed...)
	}
	return lines
}

// OutcomeTroubles say why a batch is incomplete.
func OutcomeTroubles(o *routing.Outcome) []string {
	lines := gaps(o)
	if o.ErroredRuns > 0 {
		lines = append(lines, text.Count(o.ErroredRuns, "run")+" errored and stayed out of the rates; --resume tries again")
	}
	return lines
}

func gaps(s *routing.Outcome) []string {
	var lines []string
	if s.Stopped != "" {
		lines = append(lines, "The batch stopped early: "+s.Stopped)
	}
	if s.MissingRuns > 0 {
		lines = append(lines, text.Count(s.MissingRuns, "planned run")+" never started; --resume makes them")
	}
	if len(s.MissingShards) > 0 {
		lines = append(lines, "This is only part of the batch. Missing shards: "+strings.Trim(fmt.Sprint(s.MissingShards),
			"[]"))
	}
	return lines
}

// alerts are what makes a report less than it seems, gravest first.
func alerts(s *routing.Sweep) []string {
	lines := gaps(&s.Outcome)
	if len(s.Skills) == 0 && s.Neighbours == nil && len(s.UnmetRequirements) == 0 {
		lines = append(lines, "No skill's description or eval set changed, so nothing was run")
	}
	if s.QualityGate == nil {
		lines = append(lines, formatUnmetRequirements(s)...)
	}
	lines = append(lines, neighbourAlerts(s.Neighbours)...)
	if !s.Single {
		lines = append(lines, s.Warnings...)
	}
	var causes text.Causes
	for i := range s.Skills {
		r := &s.Skills[i]
		if r.Unmeasured != "" {
			causes.Add(r.SkillName, "Not measured: "+r.Unmeasured)
		}
		for _, warning := range r.Warnings {
			causes.Add(r.SkillName, warning)
		}
	}
	return append(lines, causes.Lines()...)
}

// checks words each verdict of the gate. Passes of a sweep are only counted.
func checks(s *routing.Sweep) (lines []string, passed bool) {
	passes := 0
	for i := range s.Skills {
		switch r := &s.Skills[i]; {
		case r.Check == nil:
		case len(r.Check.Reasons) > 0:
			lines = append(lines, fmt.Sprintf("Check FAILED for %s: %s", r.SkillName,
				strings.Join(slices.Concat(r.Check.Reasons, r.Check.Notes), "; ")))
		case s.Single && r.Check.Passed:
			return []string{strings.Join(append([]string{"Check passed"}, r.Check.Notes...), "; ")}, true
		default:
			passes++
		}
	}
	if s.QualityGate != nil {
		for _, line := range formatUnmetRequirements(s) {
			lines = append(lines, "Check FAILED: "+line)
		}
	}
	passed = len(lines) == 0
	switch {
	case passes > 0 && passed:
		lines = append(lines, "Check passed for "+text.Count(passes, "skill"))
	case passes > 0:
		lines = append(lines, "Precision and recall reach their minimums for "+text.Count(passes, "skill"))
	case passed && s.Neighbours != nil && s.Neighbours.Check != nil:
		lines = append(lines, "Check passed: no query that was run is newly misrouted")
	}
	return lines, passed
}

// confusion is a cell of the matrix in which one skill fired where another, or none, should have.
type confusion struct {
	expected, fired string
	runs, of        int
}

func confusions(m routing.Matrix) []confusion {
	var found []confusion
	for _, row := range m.Rows {
		for i, runs := range row.Fired {
			if runs > 0 && m.Columns[i] != row.Expected {
				found = append(found, confusion{row.Expected, m.Columns[i], runs, row.Runs})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b confusion) int { return b.runs - a.runs })
	return found
}

// finding is a noteworthy result of one skill.
type finding struct {
	skill string
	*routing.Result
}

// findings takes up to limit noteworthy results, sharing them fairly among the skills, and counts the rest.
func findings(s *routing.Sweep, limit int) (shown []finding, more int) {
	each := make([][]finding, len(s.Skills))
	for i := range s.Skills {
		for j := range s.Skills[i].Results {
			if r := &s.Skills[i].Results[j]; noteworthy(r) {
				each[i] = append(each[i], finding{s.Skills[i].SkillName, r})
				more++
			}
		}
	}
	taken := make([]int, len(each))
	for limit = min(limit, more); limit > 0; {
		for i := range each {
			if limit > 0 && taken[i] < len(each[i]) {
				taken[i]++
				limit--
				more--
			}
		}
	}
	for i := range each {
		shown = append(shown, each[i][:taken[i]]...)
	}
	return shown, more
}
