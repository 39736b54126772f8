package routing

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Trend is each skill's measurements over time.
type Trend struct {
	SchemaVersion int          `json:"schema_version"`
	Skills        []SkillTrend `json:"skills"`
	Warnings      []string     `json:"warnings"`
}

// SkillTrend holds one skill's measurements, the oldest first.
type SkillTrend struct {
	SkillName string  `json:"skill_name"`
	Points    []Point `json:"measurements"`
}

// Point is one skill in one variant of one batch.
type Point struct {
	Started   time.Time `json:"started,omitzero"`
	Commit    string    `json:"commit,omitempty"`
	CLI       string    `json:"cli"`
	Model     string    `json:"model"`
	Variant   string    `json:"variant,omitempty"`
	Journals  []string  `json:"journals"`
	Simulated bool      `json:"simulated"`
	Figures
	Summary    Summary `json:"summary"`
	Incomplete bool    `json:"incomplete"`
	// Change is nil if no earlier measurement shares a query with this one.
	Change *Step `json:"change,omitempty"`

	batch   *Batch
	variant *Variant
	report  *Report
}

// Step compares a measurement with an earlier one.
type Step struct {
	Since       int          `json:"since"` // the index of that one
	Verdict     Verdict      `json:"verdict"`
	Flips       []Flip       `json:"flips"`
	Differences []Difference `json:"differences"`
}

// NewTrend takes batches, the oldest first, and follows the skills that keep accepts.
// It leaves out tunings, candidate descriptions and ad hoc queries, none of which measures a skill on its eval set.
func NewTrend(batches []*Batch, keep func(skill string) bool) *Trend {
	bySkill := map[string][]Point{}
	for _, b := range batches {
		if b.HeldOut != "" || b.AdHoc {
			continue
		}
		ledger := NewLedger(b)
		for _, variant := range ledger.variants {
			if variant.Candidate != "" {
				continue
			}
			sweep := ledger.score(variant)
			for i := range sweep.Skills {
				report := &sweep.Skills[i]
				if keep(report.SkillName) && report.Positives+report.Negatives > 0 {
					point := newPoint(b, variant, report)
					point.Change = point.stepFrom(bySkill[report.SkillName])
					bySkill[report.SkillName] = append(bySkill[report.SkillName], point)
				}
			}
		}
	}
	trend := &Trend{SchemaVersion: SchemaVersion, Skills: []SkillTrend{}, Warnings: []string{}}
	for _, name := range slices.Sorted(maps.Keys(bySkill)) {
		trend.Skills = append(trend.Skills, SkillTrend{name, bySkill[name]})
	}
	return trend
}

func newPoint(b *Batch, variant *Variant, report *Report) Point {
	model := variant.Conditions.Model
	if len(report.ServedModels) == 1 {
		model = report.ServedModels[0]
	}
	return Point{
		Started: b.Started, Commit: b.Commit, CLI: variant.Conditions.CLI, Model: model, Variant: variant.Name,
		Journals: report.Journals, Simulated: report.Simulated, Figures: report.Figures, Summary: report.Summary,
		Incomplete: report.Incomplete() || len(report.MissingShards) > 0,
		batch:      b, variant: variant, report: report,
	}
}

// stepFrom compares with the latest measurement of the same cases, or else of the most similar cases. Among the
// variants of one batch it prefers the one with the same conditions. It never compares simulated and real ones.
func (p *Point) stepFrom(earlier []Point) *Step {
	var best *Step
	bestOverlap := 0.0
	for i, was := range slices.Backward(earlier) {
		isSameBatch := best != nil && was.batch == earlier[best.Since].batch
		if bestOverlap == 1 && !isSameBatch {
			break
		}
		if was.batch == p.batch || was.Simulated != p.Simulated {
			continue
		}
		change := pair(was.report, p.report, pairedByCertainRuns)
		pairedCount := change.PairedQueries
		overlap := float64(pairedCount) / float64(was.Positives+was.Negatives+p.Positives+p.Negatives-pairedCount)
		if pairedCount == 0 || overlap < bestOverlap || overlap == bestOverlap && !isSameBatch {
			continue
		}
		change.test(alphaOfEach(1))
		step := &Step{Since: i, Verdict: change.Verdict, Flips: change.Flips, Differences: p.differencesFrom(&was)}
		if overlap > bestOverlap || len(step.Differences) <= len(best.Differences) {
			best = step
			bestOverlap = overlap
		}
	}
	return best
}

func (p *Point) differencesFrom(was *Point) []Difference {
	name := p.report.SkillName
	scope := Scope{Targets: map[string]bool{name: true}}
	all := differences(was.variant.Conditions.Differences(&p.variant.Conditions, scope))
	if was.variant.Conditions.Model == p.variant.Conditions.Model {
		all.add(Difference{What: "served model"}, was.Model, p.Model)
	}
	all.add(Difference{What: "eval set"}, was.report.Conditions.SetDigest, p.report.Conditions.SetDigest)
	ofOtherSkill := func(d Difference) int {
		if d.Skill != "" && d.Skill != name {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b Difference) int { return cmp.Compare(ofOtherSkill(a), ofOtherSkill(b)) })
	return all
}
