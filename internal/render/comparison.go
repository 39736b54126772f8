package render

import (
	"fmt"
	"io"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

func verdict(v routing.Verdict) string { return strings.ReplaceAll(string(v), "_", " ") }

func change(c routing.Change) string {
	if c.Delta == nil {
		return number(c.A) + " → " + number(c.B)
	}
	return fmt.Sprintf("%.2f → %.2f, %+.2f (%+.2f to %+.2f)", *c.A, *c.B, *c.Delta, c.Interval.Low, c.Interval.High)
}

// reach says what a comparison rests on and, when it cannot tell, what it could have seen.
func reach(s *routing.SkillChange) string {
	line := "Paired on " + text.Count(s.PairedQueries, "query")
	if s.UnpairedQueries > 0 {
		line += fmt.Sprintf(", leaving out %d", s.UnpairedQueries)
	}
	switch {
	case s.Verdict != routing.CannotTell:
		return line
	case s.SmallestLoss == nil:
		return line + ". Too few runs to see any loss of recall"
	}
	return line + fmt.Sprintf(". The smallest loss of recall that this would likely see is %.2f", *s.SmallestLoss)
}

func flipped(f routing.Flip) (now, rates string) {
	now = "now FAILS"
	if f.PassesNow {
		now = "now passes"
	}
	return now, fmt.Sprintf("%.2f → %.2f", f.RateA, f.RateB)
}

func comparisonAlerts(c *routing.Comparison) []string {
	var lines []string
	if c.Simulated {
		lines = append(lines, simulatedNote)
	}
	for _, d := range c.Differences[:min(len(c.Differences), mostFindings)] {
		lines = append(lines, "Differs: "+d.String())
	}
	return append(lines, c.Warnings...)
}

// Comparison shows batch B against batch A.
func (t Terminal) Comparison(c *routing.Comparison) error {
	p := t.page()
	for i := range c.Skills {
		s := &c.Skills[i]
		p.say(tones[s.Verdict], s.SkillName+": "+verdict(s.Verdict))
		p.sayAt("  ", plain, "Precision "+change(s.Precision))
		p.sayAt("  ", plain, "Recall "+change(s.Recall))
		p.sayAt("  ", dim, reach(s))
		g := grid{header: []string{"Flipped", "Should", "Rate", "Query"}, flexible: 3, wraps: true}
		for _, f := range s.Flips[:min(len(s.Flips), mostFindings)] {
			now, rates := flipped(f)
			g.rows = append(g.rows, append([]cell{{now, map[bool]style{true: green, false: red}[f.PassesNow]}},
				cells(plain, wanted(f.ShouldTrigger), rates, f.Title())...))
			if f.Why != nil {
				g.rows = append(g.rows, []cell{{}, {}, {}, {"↳ " + f.Why.Text, dim}})
			}
		}
		if len(g.rows) > 0 {
			p.gap()
			p.table(g)
		}
		if more := len(s.Flips) - mostFindings; more > 0 {
			p.say(dim, fmt.Sprintf("%d more; --format json has all", more))
		}
		p.gap()
	}
	for _, line := range comparisonAlerts(c) {
		p.say(yellow, "! "+line)
	}
	p.say(tones[c.Verdict], "Verdict on B: "+verdict(c.Verdict))
	return p.Flush()
}

// ComparisonMarkdown writes a comparison as a pull-request comment.
func ComparisonMarkdown(w io.Writer, c *routing.Comparison) error {
	var m markdown
	m.heading("Comparison: " + verdict(c.Verdict))
	m.quote(comparisonAlerts(c))
	var skills, flips [][]string
	for i := range c.Skills {
		s := &c.Skills[i]
		skills = append(skills, []string{
			code(s.SkillName), verdict(s.Verdict), change(s.Precision), change(s.Recall), reach(s),
		})
		for _, f := range s.Flips {
			now, rates := flipped(f)
			flips = append(flips, []string{code(s.SkillName), now, wanted(f.ShouldTrigger), rates, code(f.Title())})
		}
	}
	m.table([]string{"Skill", "Verdict", "Precision (95%)", "Recall (95%)", "Basis"}, skills)
	m.table([]string{"Skill", "Flipped", "Should", "Rate", "Query"}, flips)
	return m.writeTo(w)
}
