package routing

import (
	"maps"
	"slices"
	"sync"
)

// Sweep is the measurement of one variant of a batch. A single probe is a sweep of one target.
type Sweep struct {
	SchemaVersion int      `json:"schema_version"`
	Variant       string   `json:"variant,omitempty"`
	ServedModels  []string `json:"served_models"`
	Outcome
	Matrix           Matrix           `json:"matrix"`
	SkillsWithoutSet []string         `json:"skills_without_set"`
	Skills           []Report         `json:"skills"`
	Neighbours       *NeighbourReport `json:"neighbours,omitempty"`
	// UnmetRequirements are those that failed or have no evidence, apart from the targets' own checks.
	UnmetRequirements []Requirement `json:"unmet_requirements,omitempty"`
	// QualityGate is set by Judge.
	QualityGate *QualityGate `json:"quality_gate,omitempty"`

	Single bool `json:"-"` // asked for as a probe of one target: Skills[0] is the whole report

	listing      map[string]Listed
	requirements []Requirement // with the evidence on all but the targets
}

// Score computes every report of a batch's first variant.
func Score(b *Batch) *Sweep { return NewLedger(b).score(&b.Variants[0]) }

func (l *Ledger) score(variant *Variant) *Sweep {
	b := l.batch
	sweep := &Sweep{
		Variant:          variant.Name,
		SchemaVersion:    SchemaVersion,
		ServedModels:     []string{},
		Outcome:          b.outcome(),
		SkillsWithoutSet: append([]string{}, b.WithoutSet...),
		Skills:           make([]Report, len(b.Targets)),
		Single:           !b.Sweep,
		listing:          variant.Conditions.Listing,
	}
	labels := l.labels.byTarget()
	listed := slices.Sorted(maps.Keys(variant.Conditions.Listing))
	var scoring sync.WaitGroup
	for i, target := range b.Targets {
		s := &scorer{batch: b, ledger: l, variant: variant, target: target, intervals: map[tally]*Interval{}}
		scoring.Go(func() { sweep.Skills[i] = s.report(labels[target.Name], listed) })
	}
	sweep.Matrix = l.matrix(variant)
	scoring.Wait()

	for i := range sweep.Skills {
		sweep.ServedModels = appendNew(sweep.ServedModels, sweep.Skills[i].ServedModels...)
	}
	slices.Sort(sweep.ServedModels)
	for _, trial := range b.Trials {
		if trial.Variant == variant.Name || b.isBase(trial.Variant) {
			sweep.spend(trial)
		}
	}
	errored := map[runKey]bool{}
	sweep.countGaps(variant, errored)
	sweep.Neighbours = l.buildNeighbourReport(errored)
	if sweep.Neighbours != nil {
		sweep.MissingRuns += sweep.Neighbours.missingRuns
	}
	sweep.requirements = b.evaluateRequirements(variant, sweep.Neighbours)
	sweep.UnmetRequirements = slices.DeleteFunc(slices.Clone(sweep.requirements), func(r Requirement) bool {
		return r.Status == EvidenceMet || r.Kind == SkillRequirement && r.Status == ""
	})
	sweep.ErroredRuns = len(errored)
	sweep.Warnings = append(sweep.Warnings, b.warnings(variant, sweep.ServedModels)...)
	if sweep.Single {
		sweep.Skills[0].Warnings = append(sweep.Skills[0].Warnings, sweep.Warnings...)
	}
	return sweep
}

// runKey names one run of a batch.
type runKey struct {
	unit Unit
	run  int
}

func noteErrors(errored map[runKey]bool, unit Unit, runs []Run) {
	for i := range runs {
		if runs[i].Error != nil {
			errored[runKey{unit, runs[i].Index}] = true
		}
	}
}

// countGaps counts missing runs and notes errored ones once, however many targets lack them.
func (s *Sweep) countGaps(variant *Variant, errored map[runKey]bool) {
	missing := map[CaseID]int{}
	for i := range s.Skills {
		for j := range s.Skills[i].Results {
			result := &s.Skills[i].Results[j]
			if result.MissingRuns > 0 {
				missing[result.Case] = max(missing[result.Case], result.MissingRuns)
			}
			noteErrors(errored, Unit{variant.Name, result.Case}, result.Observed)
		}
	}
	for _, runs := range missing {
		s.MissingRuns += runs
	}
}

// Explain adds to each result the runs that went against its label or errored,
// and both descriptions where a rival won.
func (s *Sweep) Explain() {
	for _, report := range s.Skills {
		for i := range report.Results {
			r := &report.Results[i]
			for _, run := range r.Observed {
				if run.Error != nil || r.Wrong(run) {
					r.Explain = append(r.Explain, run)
				}
			}
			if r.Why != nil && r.Why.Reason == RivalWon {
				r.Why.Description = s.listing[report.SkillName].Description
				r.Why.RivalDescription = s.listing[r.Why.Skill].Description
			}
		}
	}
}
