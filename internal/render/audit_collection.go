package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/audit"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// Audits is the verdicts of a collection, the worst first. withChecks adds each failed check,
// and the notes too if there is only one skill.
func Audits(c *audit.Collection, withChecks bool) *Document {
	d := &Document{title: auditsTitle(c.Skills)}
	if c.Simulated {
		d.say(yellow, simulatedNote)
	}
	d.table(verdicts(c.Skills))
	if withChecks {
		d.table(auditChecks(c.Skills))
	}
	var notes []string // these hold for all the skills
	var importedSets []routing.ImportedSet
	for _, r := range c.Skills {
		if r.Holdout != nil {
			importedSets = append(importedSets, r.Holdout.ImportedSets...)
		}
		for _, gap := range r.Unprocessed {
			note := gap.Reason + "; " + gap.Advice
			if gap.ID == "neighbours" && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	d.say(plain, routing.FormatImportedSets(importedSets)...)
	d.say(yellow, notes...)
	d.say(dim, auditSpending(c.Spending)...)
	d.say(dim, "Audit one skill by its name to see all of its report; --format json has them all.")
	return d
}

func auditsTitle(reports []*audit.Report) string {
	counts := map[string]int{}
	faulty := 0
	for _, r := range reports {
		counts[verdictCell(r).text]++
		faulty += min(len(r.Faults()), 1)
	}
	return fmt.Sprintf("Audit of %s: %s; %d with a failed check",
		text.Count(len(reports), "skill"), text.Tally(counts), faulty)
}

// verdicts gives each skill a row, except that many unmeasured ones with the same reason share one.
func verdicts(reports []*audit.Report) grid {
	const mostRows = 5
	alike := map[string][]string{}
	for _, r := range reports {
		if r.Score == nil && r.Verdict == audit.Hold {
			alike[mainReason(r)] = append(alike[mainReason(r)], r.Skill)
		}
	}
	table := grid{header: []string{"Skill", "Verdict", "Score", "Why"}, flexible: 3, wraps: true}
	shown := map[string]bool{}
	for _, r := range reports {
		name, score, why := r.Skill, "-", mainReason(r)
		names := alike[why]
		switch {
		case r.Score != nil:
			score = fmt.Sprint(*r.Score)
		case r.Verdict != audit.Hold:
		case shown[why]:
			continue
		case len(names) > mostRows:
			shown[why] = true
			name = text.Count(len(names), "skill")
			why += " (" + strings.Join(names[:mostRows], ", ") + " and others)"
		}
		table.rows = append(table.rows, []cell{{name, plain}, verdictCell(r), {score, plain}, {why, dim}})
	}
	return table
}

func verdictCell(r *audit.Report) cell {
	switch {
	case r.Holdout == nil: // the audit could not run
		return cell{string(audit.Blocked), red}
	case len(r.Faults()) > 0:
		return cell{string(r.Verdict), red}
	}
	return cell{string(r.Verdict), verdictStyles[r.Verdict]}
}

// mainReason puts a failed check before a measurement that is merely lacking.
func mainReason(r *audit.Report) string {
	if r.Holdout == nil {
		return r.NextStep
	}
	var reasons []string
	for _, c := range r.Faults() {
		reasons = append(reasons, checkSubject(c)+": "+c.Evidence)
	}
	if r.Verdict == audit.Hold && (r.Holdout.Status == audit.Measured || len(reasons) == 0) {
		reasons = slices.Insert(reasons, 0, strings.TrimPrefix(r.Reasons[0], "the held-out test did not run: "))
	}
	if len(reasons) > 1 {
		return fmt.Sprintf("%s (and %d more)", reasons[0], len(reasons)-1)
	}
	return cmp.Or(reasons...)
}

func auditChecks(reports []*audit.Report) grid {
	table := grid{header: []string{"Skill", "Check", "Evidence", "To do"}, flexible: 2}
	for _, r := range reports {
		for _, c := range remarkable(r) {
			// The CLI's failure is the same for every skill, and is said once.
			if c.Category != audit.Preflight && (!c.Advisory || len(reports) == 1) {
				table.rows = append(table.rows, cells(plain, r.Skill, checkTitle(c), c.Evidence, c.Advice))
			}
		}
	}
	return table
}
