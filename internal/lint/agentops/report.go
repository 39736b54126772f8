package agentops

import (
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
)

// report is the audit of one skill. The scores are absent if its file was unreadable.
type report struct {
	Verdict string       `json:"verdict"`
	Profile lint.Profile `json:"profile_id"`
	Pass1   struct {
		Status   string    `json:"status"`
		Findings []finding `json:"findings"`
	} `json:"pass1"`
	Pass2 struct {
		Checks []checkResult `json:"checks"`
	} `json:"pass2"`
	Density    *score       `json:"density,omitempty"`
	Rubric     *rubricScore `json:"rubric,omitempty"`
	Craft      *score       `json:"craft,omitempty"`
	Suspicions []finding    `json:"suspicions"`
}

type finding struct {
	Code string `json:"code"`
	lint.Location
}

type checkResult struct {
	ID       string          `json:"id"`
	Status   string          `json:"status"`
	Evidence []lint.Location `json:"evidence,omitempty"`
}

type score struct {
	Advisory bool     `json:"advisory"`
	Status   string   `json:"status,omitempty"`
	Score    int      `json:"score"`
	Max      int      `json:"max"`
	Missing  []string `json:"missing"`
}

type rubricScore struct {
	Advisory   bool       `json:"advisory"`
	Total      int        `json:"total_score"`
	Max        int        `json:"max_score"`
	Rating     string     `json:"rating"`
	Categories []category `json:"categories"`
}

type category struct {
	Category string `json:"category"`
	Score    int    `json:"score"`
	Reason   string `json:"reason"`
}

func (g groups) report(u *lint.Unit, outcomes lint.Outcomes) lint.PackReport {
	r := &report{Verdict: "PASS", Profile: lint.External, Suspicions: findings(g.suspicions, outcomes)}
	if u.Profile == lint.Canonical {
		r.Profile = lint.Canonical
	}
	for _, rule := range slices.Concat(g.pass1Fails, g.pass1Warns, g.pass2) {
		if name := outcomes[rule.ID].Severity.Name; name == fail.Name || name == warn.Name && r.Verdict == "PASS" {
			r.Verdict = name
		}
	}
	r.Pass1.Status, r.Pass1.Findings = "pass", findings(g.pass1Fails, outcomes)
	if len(r.Pass1.Findings) > 0 {
		r.Pass1.Status = "fail"
	}
	r.Pass1.Findings = append(r.Pass1.Findings, findings(g.pass1Warns, outcomes)...)
	for _, rule := range g.pass2 {
		outcome, ran := outcomes[rule.ID]
		result := checkResult{rule.ID, "n/a", outcome.Locations}
		if len(outcome.Locations) > 0 {
			result.Status = strings.ToLower(outcome.Severity.Name)
		} else if ran && outcome.Suppressed == 0 {
			result.Status = "pass"
		}
		r.Pass2.Checks = append(r.Pass2.Checks, result)
	}
	if u.File == nil {
		return r
	}
	r.Density, r.Rubric, r.Craft = tally(g.density, outcomes), rate(u), tally(g.craft, outcomes)
	r.Density.Status = "pass"
	if len(r.Density.Missing) > 0 {
		r.Density.Status = "warn"
	}
	return r
}

func findings(rules []lint.Rule, outcomes lint.Outcomes) []finding {
	all := []finding{}
	for _, rule := range rules {
		for _, at := range outcomes[rule.ID].Locations {
			all = append(all, finding{rule.ID, at})
		}
	}
	return all
}

func tally(rules []lint.Rule, outcomes lint.Outcomes) *score {
	s := &score{Advisory: true, Max: len(rules), Missing: []string{}}
	for _, rule := range rules {
		if outcome := outcomes[rule.ID]; len(outcome.Locations)+outcome.Suppressed > 0 {
			s.Missing = append(s.Missing, rule.ID)
		}
	}
	s.Score = s.Max - len(s.Missing)
	return s
}

func rate(u *lint.Unit) *rubricScore {
	s := &rubricScore{Advisory: true, Max: 3 * len(rubric)}
	for _, row := range rubric {
		n, reason := row.score(u)
		s.Categories, s.Total = append(s.Categories, category{row.id, n, reason}), s.Total+n
	}
	s.Rating = []string{"C", "B", "A", "S"}[points(s.Total > 10, s.Total > 20, s.Total > 26)]
	return s
}

// Summary implements lint.PackReport.
func (r *report) Summary() lint.Summary {
	headline := r.Verdict
	if r.Craft != nil {
		headline += fmt.Sprintf("; density %d/%d; rubric %d/%d (%s); craft %d/%d",
			r.Density.Score, r.Density.Max, r.Rubric.Total, r.Rubric.Max, r.Rubric.Rating, r.Craft.Score, r.Craft.Max)
		if len(r.Craft.Missing) > 0 {
			headline += "; missing: " + strings.Join(r.Craft.Missing, ", ")
		}
	}
	return lint.Summary{Headline: headline, Counts: map[string]int{r.Verdict: 1}}
}
