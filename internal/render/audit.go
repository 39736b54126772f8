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

// Audit shows an audit, section by section.
func (t Terminal) Audit(r *audit.Report) error {
	p := t.page()
	p.auditVerdict(r)
	if r.Holdout == nil { // the audit could not run
		return p.Flush()
	}

	p.section("ROUTING_MATRIX", "which skill should take what", len(r.RoutingMatrix))
	for _, route := range r.RoutingMatrix {
		action := map[string]string{"trigger": "takes", "no-trigger": "stays out of"}[route.Route]
		p.sayAt("  ", plain, route.Skill+" "+cmp.Or(action, "leaves to "+route.DeferTo)+" "+route.Request)
	}

	p.section("COLLISIONS", "skills that compete with it", len(r.Collisions))
	for _, c := range r.Collisions {
		state := "suspected"
		if c.Confirmed {
			state = "confirmed"
		}
		p.sayAt("  ", plain, fmt.Sprintf("%s (%s, similarity %.2f). Winner: %s, as %s",
			c.Skill, state, c.Similarity, cmp.Or(c.Winner, "none"), c.Reason))
	}
	p.sayAt("  ", dim, fmt.Sprintf("Among %s, its most crowded trigger phrase matches %s",
		text.Count(r.Overlap.SkillCount, "skill"), text.Count(r.Overlap.MaxCandidatesPerPhrase, "description")))

	p.section("REGRESSION_CASES", "worth keeping in an eval set", len(r.RegressionCases))
	if len(r.RegressionCases) > 0 {
		if err := text.WriteJSON(p, r.RegressionCases); err != nil {
			return err
		}
	}
	p.auditHoldout(r)
	p.section("INDEX_PATCH_PLAN", "changes that it proposes, and has not made", len(r.IndexPatchPlan))
	for _, step := range r.IndexPatchPlan {
		p.sayAt("  ", plain, step)
	}
	p.section("RISK_NOTES", "lines that hint at an effect", len(r.RiskNotes))
	for _, note := range r.RiskNotes {
		p.sayAt("  ", plain, fmt.Sprintf("%s: %s, such as the %s at %s: %s",
			note.Kind, text.Count(note.Count, "line"), note.Basis, note.Location, note.Evidence))
	}
	return p.Flush()
}

func (p *page) section(name, meaning string, items int) {
	p.gap()
	p.say(bold, name+": "+meaning)
	if items == 0 {
		p.sayAt("  ", dim, "none")
	}
}

var verdictStyles = map[audit.Verdict]style{audit.Pass: green, audit.Fix: red, audit.Hold: yellow}

var runStatusWords = map[audit.RunStatus]string{
	audit.Done:             "the audit is complete",
	audit.DoneWithConcerns: "part of the audit is missing",
	audit.NeedsContext:     "it needs an eval set",
	audit.Blocked:          "BLOCKED",
}

func (p *page) auditVerdict(r *audit.Report) {
	p.say(bold, "VERDICT")
	line := fmt.Sprintf("%s: %s (%s)", r.Skill, r.Verdict, runStatusWords[r.RunStatus])
	if r.Score != nil {
		line += fmt.Sprint(", score ", *r.Score)
	}
	p.sayAt("  ", verdictStyles[r.Verdict], line)
	if r.Simulated {
		p.sayAt("  ", yellow, simulatedNote)
	}
	for _, reason := range r.Reasons {
		p.sayAt("  ", plain, "- "+reason)
	}
	if r.NextStep != "" {
		p.sayAt("  ", bold, "Next: "+r.NextStep)
	}
	if r.Policy == nil {
		return
	}
	p.sayAt("  ", plain, "How it starts: "+r.Policy.String())
	p.gap()
	p.auditFindings(r, func(c audit.Category) bool { return c != audit.HeldOutTest && c != audit.FloorTest })
	p.sayAt("  ", green, "Passed: "+cmp.Or(strings.Join(cleanAxes(r), ", "), "none"))
	for _, gap := range r.Unprocessed {
		if gap.Advice != r.NextStep || gap.ID != "holdout" { // that one was said above
			p.sayAt("  ", yellow, fmt.Sprintf("Not done: %s; %s", gap.Reason, gap.Advice))
		}
	}
	for _, gap := range r.NotJudged {
		p.sayAt("  ", dim, fmt.Sprintf("Not judged (%s): %s; %s", gap.ID, gap.Reason, gap.Advice))
	}
}

// cleanAxes names the axes that have only plain passes.
func cleanAxes(r *audit.Report) []string {
	hasRemark := map[audit.Category]bool{}
	for _, c := range remarkable(r) {
		hasRemark[c.Category] = true
	}
	var axes []string
	for _, c := range r.Checks {
		if name := axisName(c.Category); c.Category.IsAxis() && !hasRemark[c.Category] && !slices.Contains(axes, name) {
			axes = append(axes, name)
		}
	}
	return axes
}

func axisName(c audit.Category) string {
	special := map[audit.Category]string{
		audit.BuiltIns: "built-in commands", audit.HeldOutTest: "held-out test", audit.Disclosure: "length",
		audit.Cascade: "chains of calls",
	}
	return cmp.Or(special[c], strings.ReplaceAll(string(c), "_", " "))
}

// remarkable returns the checks that are more than a plain pass, the gravest first.
func remarkable(r *audit.Report) []audit.Check {
	notes := slices.DeleteFunc(r.With(audit.Passed), func(c audit.Check) bool { return !c.Advisory })
	return slices.Concat(r.With(audit.Failed), r.With(audit.Errored), notes)
}

// checkTitle is like "FAIL (risk gate) at skills/pdf/SKILL.md:9".
func checkTitle(c audit.Check) string {
	status := string(c.Status)
	if c.Advisory {
		status = "note"
	}
	return fmt.Sprintf("%s (%s) at %s", status, checkSubject(c), c.Location)
}

func checkSubject(c audit.Check) string {
	if c.ModelJudged {
		return axisName(c.Category) + ", model-judged"
	}
	return axisName(c.Category)
}

func (p *page) auditFindings(r *audit.Report, wanted func(audit.Category) bool) {
	for _, c := range remarkable(r) {
		if !wanted(c.Category) {
			continue
		}
		tone := red
		if c.Advisory {
			tone = yellow
		}
		p.sayAt("  ", tone, checkTitle(c))
		p.sayAt("    ", plain, c.Evidence)
		p.sayAt("    ", dim, "To do: "+c.Advice)
	}
}

func auditSpending(s audit.Spending) []string {
	var lines []string
	if s.Judge != nil {
		lines = append(lines, "Judge: "+s.Judge.String())
	}
	if s.TotalAPICalls > 0 {
		lines = append(lines, fmt.Sprintf("This audit made %s, %s", text.Count(s.TotalAPICalls, "run"), s.Cost))
	}
	return lines
}

var floorWords = map[audit.FloorStatus]string{
	audit.FloorConsistent: "passed", audit.FloorDiverged: "failed",
	audit.FloorDeclined: "was declined", audit.FloorSkipped: "was skipped",
}

func (p *page) auditHoldout(r *audit.Report) {
	h := r.Holdout
	p.section("HOLDOUT_TEST", "the measurement", 1)
	switch h.Status {
	case audit.Measured:
		p.sayAt("  ", plain, fmt.Sprintf("Precision %s, recall %s, on %s and %s of %s (%s)",
			figure(h.Precision, h.PrecisionInterval), figure(h.Recall, h.RecallInterval),
			text.Count(h.Positives, "positive"), text.Count(h.Negatives, "negative"),
			h.Set, cmp.Or(h.Split, "the whole set")))
		models := cmp.Or(strings.Join(h.ServedModels, ", "), "not recorded")
		p.sayAt("  ", dim, "Model: "+models+". Journal: "+strings.Join(h.Journals, ", "))
	case audit.NeverShown:
		p.sayAt("  ", plain, "Nothing to run: the CLI confirms that the model is not shown the skill")
	default:
		p.sayAt("  ", plain, "Not run")
	}
	for _, line := range routing.FormatImportedSets(h.ImportedSets) {
		p.sayAt("  ", plain, line)
	}
	p.auditFindings(r, func(c audit.Category) bool { return c == audit.HeldOutTest || c == audit.FloorTest })
	for _, note := range h.Notes {
		p.sayAt("  ", yellow, "! "+note)
	}
	if outcome := floorWords[r.EmpiricalFloor]; outcome != "" {
		p.sayAt("  ", plain, strings.TrimSuffix("The floor "+outcome+": "+r.FloorDetail, ": "))
	}
	for _, line := range auditSpending(r.Spending) {
		p.sayAt("  ", dim, line)
	}
}
