package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// A table is read at a glance, so a long one keeps only what went wrong.
const (
	longSet        = 40
	mostFindings   = 40
	mostConfusions = 12
	widestMatrix   = 8
)

// Report shows a probe or a sweep.
func (t Terminal) Report(s *routing.Sweep) error {
	p := t.page()
	p.say(bold, title(s))
	if s.Simulated {
		p.say(yellow, simulatedNote)
	}
	if s.Single {
		p.probe(s)
	} else if len(s.Skills) > 0 {
		p.sweep(s)
	}
	p.explain(s)
	p.gap()
	if summary := neighbourSummary(s.Neighbours); summary != "" {
		p.say(plain, summary)
	}
	for _, line := range routing.FormatImportedSets(s.ImportedSets) {
		p.say(plain, line)
	}
	for _, alert := range alerts(s) {
		p.say(yellow, "! "+alert)
	}
	lines, passed := checks(s)
	for _, line := range lines {
		p.say(map[bool]style{true: green, false: red}[passed], line)
	}
	p.say(dim, spending(s))
	if len(s.Journals) == 1 {
		p.say(dim, "Journal: "+s.Journals[0])
	}
	return p.Flush()
}

func (p *page) probe(s *routing.Sweep) {
	r := &s.Skills[0]
	var shown []finding
	if len(r.Results) > longSet {
		shown, _ = findings(s, len(r.Results))
	} else {
		for i := range r.Results {
			shown = append(shown, finding{Result: &r.Results[i]})
		}
	}
	p.results(shown, false)
	if hidden := len(r.Results) - len(shown); hidden > 0 {
		p.say(dim, fmt.Sprintf("%d more with no failure or error; --format html or json has all", hidden))
	}
	p.gap()
	g := grid{header: []string{"", "Precision (95%)", "Recall (95%)", "Queries"}, flexible: 3}
	g.rows = append(g.rows, cells(bold, "All", figure(r.Precision, r.PrecisionInterval),
		figure(r.Recall, r.RecallInterval), counts(r.Summary)))
	for _, split := range r.Splits {
		g.rows = append(g.rows, cells(plain, split.Name, figure(split.Precision, split.PrecisionInterval),
			figure(split.Recall, split.RecallInterval), strconv.Itoa(split.Positives+split.Negatives)))
	}
	g.wraps = true
	p.table(g)
	if len(r.Leaks) > 0 {
		p.say(plain, "Leaks: "+leaks(r))
	}
}

func (p *page) results(shown []finding, bySkill bool) {
	if len(shown) == 0 {
		return
	}
	g := grid{header: []string{"", "Should", "Fired", "Query"}, flexible: 3, wraps: true}
	for i, f := range shown {
		if bySkill && (i == 0 || f.skill != shown[i-1].skill) {
			g.rows = append(g.rows, []cell{{}, {}, {}, {f.skill, bold}})
		}
		verdict, remark := green, yellow
		if f.Failed() {
			verdict, remark = red, "31"
		} else if f.Pass == nil {
			verdict = yellow
		}
		g.rows = append(g.rows, append([]cell{{status(f.Result), verdict}},
			cells(plain, wanted(f.ShouldTrigger), fired(f.Result), f.Title())...))
		for _, line := range remarks(f.Result) {
			g.rows = append(g.rows, []cell{{}, {}, {}, {"↳ " + line, remark}})
		}
	}
	p.gap()
	p.table(g)
}

func (p *page) sweep(s *routing.Sweep) {
	g := grid{header: []string{"Skill", "Precision (95%)", "Recall (95%)", "Failed"}}
	for i := range s.Skills {
		r := &s.Skills[i]
		failed := cell{fmt.Sprintf("%d of %d", r.Summary.Failed, r.Summary.Total), green}
		switch {
		case r.Unmeasured != "":
			failed = cell{"not measured", yellow}
		case r.Summary.Failed > 0:
			failed.style = red
		case r.Summary.Errored > 0:
			failed.style = yellow
		}
		g.rows = append(g.rows, append(cells(plain, r.SkillName, figure(r.Precision, r.PrecisionInterval),
			figure(r.Recall, r.RecallInterval)), failed))
	}
	p.gap()
	p.table(g)
	p.matrix(s.Matrix)
	shown, more := findings(s, mostFindings)
	p.results(shown, true)
	if more > 0 {
		p.say(dim, fmt.Sprintf("%d more; --format html or json has all", more))
	}
	if len(s.SkillsWithoutSet) > 0 {
		p.gap()
		p.say(plain, "Installed, with no eval set: "+text.Clip(strings.Join(s.SkillsWithoutSet, ", "), 600))
	}
}

// matrix draws a matrix that fits, and lists the worst cells of one that does not.
func (p *page) matrix(m routing.Matrix) {
	if len(m.Rows) == 0 {
		return
	}
	g := grid{header: slices.Concat([]string{"Expected \\ fired"}, m.Columns)}
	if len(m.Columns) <= widestMatrix && runewidth.StringWidth(strings.Join(g.header, "   "))+narrowest <= p.width {
		for _, row := range m.Rows {
			line := cells(plain, row.Expected)
			for i, runs := range row.Fired {
				switch {
				case runs == 0:
					line = append(line, cell{"·", dim})
				case m.Columns[i] == row.Expected:
					line = append(line, cell{strconv.Itoa(runs), green})
				default:
					line = append(line, cell{strconv.Itoa(runs), red})
				}
			}
			g.rows = append(g.rows, line)
		}
	} else {
		g = grid{header: []string{"Expected", "Fired instead", "Runs"}}
		worst := confusions(m)
		for _, c := range worst[:min(len(worst), mostConfusions)] {
			g.rows = append(g.rows, cells(plain, c.expected, c.fired, fmt.Sprintf("%d of %d", c.runs, c.of)))
		}
	}
	if len(g.rows) > 0 {
		p.gap()
		p.table(g)
	}
}
