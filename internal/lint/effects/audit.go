package effects

import (
	"slices"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
)

const notProven = "NOT_PROVEN"

// standingLimitations hold for every static scan.
var standingLimitations = []string{
	"paths that are computed at run time are not followed",
	"a file that is only named, and neither linked to nor run, is not read",
	"what external commands do is not known",
	"files that are loaded on a condition are treated as always loaded, or missed",
	"binary files are not read",
	"the permissions granted at run time are not known",
}

// audit is the skill-audit.v2 report. It has no overall score on purpose.
type audit struct {
	SchemaVersion string `json:"schema_version"`
	Target        string `json:"target"`
	Conformance   struct {
		Status     string        `json:"status"`
		Profile    lint.Profile  `json:"profile"`
		AppliesTo  string        `json:"applies_to"`
		Checked    []string      `json:"checked"`
		NotChecked []string      `json:"not_checked"`
		Findings   []Observation `json:"findings"`
	} `json:"conformance"`
	Effects struct {
		Status string `json:"status"`
		Evidence
	} `json:"effects"`
	Behavior struct {
		Status    string `json:"status"`
		TrialsRun int    `json:"trials_run"`
		Reason    string `json:"reason"`
		Owner     string `json:"owner"`
	} `json:"behavior"`
	Authoring struct {
		Gating      bool          `json:"gating"`
		Suspicions  []Observation `json:"suspicions"`
		Limitations []string      `json:"limitations"`
	} `json:"authoring"`
}

func newAudit(u *lint.Unit, conformance []lint.Rule, outcomes lint.Outcomes) *audit {
	a := &audit{SchemaVersion: "skill-audit.v2", Target: u.Show(u.Dir)}
	c := &a.Conformance
	c.Status = "PASS"
	c.Profile = u.Profile
	c.AppliesTo = "the files of the skill as they are stored"
	c.Checked = []string{}
	c.NotChecked = []string{"installation", "routing", "behavior"}
	c.Findings = []Observation{}
	for _, rule := range conformance {
		outcome, ran := outcomes[rule.ID]
		if !ran {
			c.NotChecked = append(c.NotChecked, rule.ID)
			continue
		}
		c.Checked = append(c.Checked, rule.ID)
		c.Findings = append(c.Findings, records(u, rule.ID, outcome)...)
		if outcome.Severity == fail {
			c.Status = "FAIL"
		}
	}
	a.Effects.Status = notProven
	a.Effects.Evidence = Evidence{Observations: []Observation{}, Inspected: []string{}}
	if u.File != nil {
		a.Effects.Evidence = *scan(u)
	}
	a.Effects.Limitations = slices.Concat(a.Effects.Limitations, standingLimitations)
	a.Behavior.Status = notProven
	a.Behavior.Reason = "lint runs no skill and no script"
	a.Behavior.Owner = "the skill's author"
	a.Authoring.Suspicions = records(u, genericAdvice, outcomes[genericAdvice])
	a.Authoring.Limitations = []string{"a phrase is only a hint; whether the instructions are good needs judgment"}
	return a
}

// records writes the hits of a rule in the form of observations.
func records(u *lint.Unit, id string, outcome lint.Outcome) []Observation {
	out := []Observation{}
	for _, at := range outcome.Locations {
		r := Observation{
			Kind: Kind(id), Path: check.PackagePath(u, at.Hit.File), Line: at.Line, Meaning: at.Observed,
			ReachableVia: []string{u.Name},
		}
		if u.File != nil {
			files := check.Walk(u).Files
			file := files[slices.IndexFunc(files, func(f check.Reached) bool { return f.Path == at.Hit.File })]
			lines := file.Doc().Lines
			r.Snippet = check.Snippet(lines[min(at.Line, len(lines))-1].Text)
			r.ReachableVia = file.Via
		}
		out = append(out, r)
	}
	return out
}

// Summary implements lint.PackReport.
func (a *audit) Summary() lint.Summary {
	counts := map[string]int{}
	for _, o := range a.Effects.Observations {
		counts[string(o.Kind)]++
	}
	return lint.Summary{Counts: counts}
}
