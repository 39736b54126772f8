package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// alikeRuns stands for the runs that went alike.
type alikeRuns struct {
	Numbers string // like "Runs 1, 3"
	Story   string
	Wrong   bool
}

func foldRuns(r *routing.Result, runs []routing.Run) []alikeRuns {
	var folded []alikeRuns
	for _, run := range runs {
		told := story(run)
		i := slices.IndexFunc(folded, func(alike alikeRuns) bool { return alike.Story == told })
		if i < 0 {
			folded = append(folded, alikeRuns{fmt.Sprint("Run ", run.Index+1), told, run.Error != nil || r.Wrong(run)})
		} else {
			folded[i].Numbers = strings.Replace(folded[i].Numbers, "Run ", "Runs ", 1) + fmt.Sprint(", ", run.Index+1)
		}
	}
	return folded
}

// rivalDescriptions are the two between which the model chose. It is empty unless the report was explained.
func rivalDescriptions(skill string, r *routing.Result) []string {
	if r.Why == nil || r.Why.Description+r.Why.RivalDescription == "" {
		return nil
	}
	return []string{
		skill + " says: " + cmp.Or(r.Why.Description, "(not recorded)"),
		r.Why.Skill + " says: " + cmp.Or(r.Why.RivalDescription, "(not recorded)"),
	}
}

// explanation is what went wrong in one query.
type explanation struct {
	heading string
	lines   []string
}

func explanations(s *routing.Sweep) []explanation {
	var all []explanation
	for _, report := range s.Skills {
		for i := range report.Results {
			r := &report.Results[i]
			if len(r.Explain) == 0 {
				continue
			}
			e := explanation{heading: fmt.Sprintf("%s should %s: %s",
				report.SkillName, wanted(r.ShouldTrigger), text.Clip(r.Title(), 300))}
			for _, alike := range foldRuns(r, r.Explain) {
				e.lines = append(e.lines, strings.ToLower(alike.Numbers)+", "+alike.Story)
			}
			e.lines = append(e.lines, rivalDescriptions(report.SkillName, r)...)
			all = append(all, e)
		}
	}
	return all
}

func (p *page) explain(s *routing.Sweep) {
	for _, e := range explanations(s) {
		p.gap()
		p.say(bold, e.heading)
		for _, line := range e.lines {
			p.sayAt("  ", plain, line)
		}
	}
}

func (d *Document) explain(s *routing.Sweep) {
	for _, e := range explanations(s) {
		d.heading(s.Variant + ": " + e.heading)
		d.say(plain, e.lines...)
	}
}
